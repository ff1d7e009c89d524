"""`analyse`, `diagnose` and the studies with a learnt label layer, against a brute force that tries its tables."""

import csv
from collections import Counter
from itertools import combinations, islice, product
from random import Random

import in_process
import learnt_oracle
import oracle
import pandas as pd
import pytest

import rs_sat
from rs_sat.analyses.diagnose import learnt as diagnosing
from rs_sat.analyses.measures import learnt as measuring
from rs_sat.engines.learnt.fewest import fewest_slots
from rs_sat.engines.valid import ValidMappings
from rs_sat.formats.predictions.reader import read_predictions
from rs_sat.formats.predictions.sources import portable
from rs_sat.runtime.job import Job

SPARE = {"slots": {"a": "bool", "b": "bool", "c": "bool"}, "label": "a + 2 * b", "architecture": "per-slot"}
SPARE["support"] = [[0, 0, 0], [1, 0, 1], [0, 1, 1], [1, 1, 1]]


def separates(spec, kept):
    places = [list(oracle.slots(spec)).index(slot) for slot in kept]
    seen = [(tuple(w[i] for i in places), oracle.label(spec, w, supervised=True)) for w in oracle.support(spec)]
    return not any(
        a == b and any(None not in (y, z) and y != z for y, z in zip(ys, zs, strict=True))
        for (a, ys), (b, zs) in combinations(seen, 2)
    )


def lost(spec, mapping):
    """The slots that no prediction depends on."""
    predict, worlds = oracle.predictor(spec), list(oracle.worlds(spec))
    return {
        slot
        for i, slot in enumerate(oracle.slots(spec))
        if len({(w[:i] + w[i + 1 :], predict(mapping, w)) for w in worlds}) == len({w[:i] + w[i + 1 :] for w in worlds})
    }


def measured(task):
    """Each measure in this process, which is quicker than a race."""
    fields, valid = {}, ValidMappings(task, Job())
    for measure in (measuring._slots, measuring._counts, measuring._structure):
        for found in measure(valid, Job()):
            fields |= found
    return rs_sat.Analysis(**fields)


@pytest.mark.parametrize("listed", [True, False])
def test_every_measure(load, seeds, monkeypatch, listed):
    monkeypatch.setattr("rs_sat.tuning.LISTED_COLLISION_WORLDS", 1000 if listed else -1)
    for spec, valid, shortcuts in learnt_oracle.tasks(seeds(20)):
        found, slots, outputs = measured(load(spec)), list(oracle.slots(spec)), oracle.outputs(spec)
        assert (found.valid, found.shortcuts) == (len(valid), len(shortcuts))
        kept = found.fewest_slots
        assert separates(spec, kept) and found.fewest_slots_optimal and found.fewest_slots_lower_bound == len(kept)
        assert not kept or not any(separates(spec, fewer) for fewer in combinations(slots, len(kept) - 1))
        losses = [lost(spec, mapping) for mapping in valid]
        assert set(found.needed_slots) == set(slots).difference(*losses)
        assert found.others_can_be_lost == any(set(slots) - set(kept) <= each for each in losses)
        for name in outputs:
            counts = dict(zip(found.possible[name], found.marginals[name], strict=True))
            assert counts == Counter(mapping[name] for mapping in valid)
        assert found.ambiguity == max(sum(a[o] != b[o] for o in outputs) for a, b in product(valid, valid))
        everywhere = learnt_oracle.validator(spec | {"support": "all"})
        assert found.from_rules == sum(map(everywhere, shortcuts)) == len(shortcuts) - found.from_data
        if spec.get("mappings", "all") == "all" and spec["architecture"] != "permuted":
            parts = [{tuple(mapping[o] for o in part) for mapping in valid} for part in found.components]
            assert len(list(product(*parts))) == len(valid)


def table(rng, classes, concepts):
    rows = sorted({tuple(int(rng.random() < 0.3) for _ in range(concepts)) for _ in range(classes)})
    label = " + ".join(f"{2**i} * x[{i}]" for i in range(concepts))
    spec = {"slots": {"x": f"bool[{concepts}]"}, "label": label, "support": list(map(list, rows))}
    return spec | {"architecture": "per-slot", "label_layer": "learnt"}, rows


@pytest.mark.parametrize("swaps", [0, 20])
def test_every_answer_on_the_way_brackets_the_fewest_slots(load, seeds, monkeypatch, swaps):
    monkeypatch.setattr("rs_sat.tuning.FEWEST_SWAPS", swaps)
    for seed in seeds(12):
        spec, rows = table(Random(seed), 14, 11)
        subsets = (subset for size in range(12) for subset in combinations(range(11), size))
        apart = [s for s in subsets if len({tuple(row[i] for i in s) for row in rows}) == len(rows)]
        answers = list(fewest_slots(ValidMappings(load(spec), Job()).lowering, seed))
        assert all(kept in apart and bound <= len(apart[0]) for kept, bound in answers)
        assert len(answers[-1].slots) == answers[-1].lower_bound


def test_the_answer_starts_with_the_slots(load):
    result = rs_sat.analyse(load(SPARE), label_layer="learnt")
    assert result.to_text().startswith("A learnt label layer needs only 2 of the 3 slots, so a model may lose")
    found = result.to_json()
    assert (found["valid"], found["renamings"], found["shortcuts"], result.exit_code()) == ("16", "8", "8", 0)
    assert (found["fewest_slots"], found["needed_slots"]) == (["a", "b"], ["a", "b"])
    assert set(found["omitted"]) == {"discriminative", "automorphisms", "query_bounds"}
    shared = rs_sat.analyse(load(SPARE), label_layer="learnt", architecture="shared")
    assert shared.to_text().startswith("Shortcut-free") and shared.needed_slots == ("a", "b", "c")


def test_the_match_of_a_class_table_plays_no_part():
    assert rs_sat.analyse("animals", label_layer="learnt").from_data == 0
    assert any("--match" in note for note in rs_sat.load("animals").source.notes)
    assert not any("--match" in note for note in rs_sat.load("animals", label_layer="learnt").source.notes)


def test_an_unproved_set_comes_with_its_bound(load, monkeypatch):
    def unproved(lowering, seed):
        yield (0, 1, 2), 2

    monkeypatch.setattr("rs_sat.engines.learnt.fewest.fewest_slots", unproved)
    result = in_process.analyse(load(SPARE | {"label_layer": "learnt"}), Job())
    assert (result.fewest_slots_optimal, result.fewest_slots_lower_bound, result.exit_code()) == (False, 2, 3)
    assert "not proved smallest: at least 2" in result.to_text()


def test_dropping_the_invalid_draws_leaves_uniform_samples(load):
    spec = SPARE | {"label": "a * b", "support": [[0, 0, 0], [1, 1, 0], [0, 1, 1]], "label_layer": "learnt"}
    spec["pins"] = ["c(0)"]
    valid = [tuple(each.values()) for each in filter(learnt_oracle.validator(spec), oracle.all_mappings(spec))]
    method, _, rows = ValidMappings(load(spec), Job()).samples()
    drawn = Counter(islice(rows, 200 * len(valid)))
    assert (method, set(drawn)) == ("rejection", set(valid)) and all(140 < times < 260 for times in drawn.values())


def diagnosed(task, spec, mapping, worlds):
    slots, predict = list(oracle.slots(spec)), oracle.predictor(spec)
    columns = {f"true_{slot}": [w[i] for w in worlds] for i, slot in enumerate(slots)}
    columns |= {f"pred_{slot}": [predict(mapping, w)[i] for w in worlds] for i, slot in enumerate(slots)}
    return in_process.diagnose(task, Job(), read_predictions(portable(pd.DataFrame(columns)), task))


def test_a_diagnosis_tells_renamings_from_losses_and_collisions(load, seeds, monkeypatch):
    monkeypatch.setattr(diagnosing, "minimum_repair", lambda *_: None)
    statuses = set()
    for spec, valid, shortcuts in learnt_oracle.tasks(seeds(24)):
        task, rng, worlds = load(spec), Random(0), list(oracle.worlds(spec))
        harmless = [mapping for mapping in valid if mapping not in shortcuts]
        for kind in filter(None, (harmless, shortcuts, list(oracle.all_mappings(spec)))):
            result = diagnosed(task, spec, mapping := rng.choice(kind), worlds)
            assert result.unexplained == 0 and (result.ties or result.mapping == mapping)
            found, headline = result.mapping, result.summary().headline
            status = "invalid" if found not in valid else "shortcut" if found in shortcuts else "renaming"
            assert result.status == ("intended" if found == oracle.intended(spec) else status)
            assert result.status != "invalid" or mapping not in valid
            assert bool(result.loses) != learnt_oracle.renames(spec, found)
            assert ("renaming" in headline) == (result.status == "renaming") == bool(result.renaming)
            assert result.ties or bool(result.advice) == (result.status in ("shortcut", "invalid"))
            unpinned = spec | {"pins": [], "annotated": [], "constraints": [], "mappings": "all"}
            assert (result.collision is None) == learnt_oracle.validator(unpinned)(found)
            statuses.add(result.status)
    assert statuses == {"intended", "renaming", "shortcut", "invalid"}


def test_a_value_that_no_prediction_shows_is_not_counted_as_lost(load):
    spec = SPARE | {"label_layer": "learnt"}
    flipped = oracle.intended(spec) | {"c(1)": 0, "c(0)": 1}
    result = diagnosed(load(spec), spec, flipped, [(0, 1, 1), (1, 0, 1)])
    assert (result.status, result.mapping, result.label_accuracy) == ("inconclusive", flipped, 1)
    assert result.untested == ("c(0)",)
    blind = diagnosed(load(spec), spec, flipped | {"a(1)": 0}, list(map(tuple, spec["support"])))
    assert (blind.status, blind.loses, blind.label_next) == ("invalid", ("a altogether",), ("a(0)", "a(1)"))
    assert blind.label_accuracy == 0.75


def test_compare_has_a_row_for_it_and_takes_a_learnt_task(load):
    def shortcuts(spec):
        valid = filter(learnt_oracle.validator(spec), oracle.all_mappings(spec))
        return sum(not learnt_oracle.renames(spec, mapping) for mapping in valid)

    cells = rs_sat.compare(load(SPARE), architecture="per-slot").cells
    assert (cells[-1].mitigation, cells[-1].count.shortcuts) == ("learnt label layer", shortcuts(SPARE))
    spec = SPARE | {"label": "a", "label_layer": "learnt"}
    found = {(cell.architecture, cell.mitigation): cell.count.shortcuts for cell in rs_sat.compare(load(spec)).cells}
    assert {architecture for architecture, _ in found} == set(learnt_oracle.ARCHITECTURES)
    for architecture in learnt_oracle.ARCHITECTURES:
        own = spec | {"architecture": architecture}
        assert (found[architecture, "none"], found[architecture, "bijective"]) == (shortcuts(own), 0)
        assert found[architecture, "reconstruction"] == shortcuts(own | {"label": "a + 2 * b + 4 * c"})


def test_reports_say_what_the_layer_needs(load):
    given, learnt = (rs_sat.report(load(SPARE), label_layer=layer).html for layer in ("given", "learnt"))
    assert "If the label layer is learnt" in given and "needs only 2 of the 3 slots" in given
    assert "needs only 2 of the 3 slots" in learnt and "leaves out" not in learnt
    assert "label layer: learnt; mappings: all) and found exactly 8 reasoning shortcuts" in learnt


def test_a_sweep_leaves_out_the_renamings_and_resumes_only_itself(load, tmp_path):
    task, path = load(SPARE), tmp_path / "sweep.csv"
    rs_sat.sweep(task, path, label_layer="learnt", workers=1)
    assert [(row["valid"], row["shortcuts"]) for row in csv.DictReader(path.read_text().splitlines())] == [("16", "8")]
    with pytest.raises(rs_sat.InputError, match="another input"):
        rs_sat.sweep(task, path)
    with pytest.raises(rs_sat.InputError, match="`joint`"):
        rs_sat.sweep(task, path, label_layer="learnt", architectures="shared,joint")
