"""`analyse`, `repair`, `diagnose` and the studies under a tolerant learnt layer, against trying every label table."""

from functools import cache
from itertools import combinations, product
from random import Random

import in_process
import oracle
import pandas as pd
import pytest
from learnt_oracle import ARCHITECTURES, renames

import rs_sat
from rs_sat.analyses.diagnose import learnt as diagnosing
from rs_sat.analyses.measures import learnt as measuring
from rs_sat.engines.valid import ValidMappings
from rs_sat.formats.predictions.reader import read_predictions
from rs_sat.formats.predictions.sources import portable
from rs_sat.runtime.job import Job


@cache
def fewest_errors(examples):
    """`examples` are triples of a predicted world, a label and a count. Every table is tried."""
    seen, labels = sorted({world for world, _, _ in examples}), {label for _, label, _ in examples}
    tables = (dict(zip(seen, given, strict=True)) for given in product(labels, repeat=len(seen)))
    return min(sum(count for world, label, count in examples if table[world] != label) for table in tables)


class Case:
    """A random Task with noisy rows, its valid mappings and its shortcuts."""

    def __init__(self, seed):
        rng, architecture = Random(seed), ["per-slot", *ARCHITECTURES][seed % 5]
        values, slots = {"shared": (3, 2), "per-slot": (2, 3), "rewired": (2, 3), "permuted": (2, 2)}[architecture]
        worlds = rng.sample(list(product(range(values), repeat=slots)), 4)
        self.rows = [(world, sum(world) % 3, rng.randint(2, 6)) for world in worlds]
        self.rows += [(world, (sum(world) + 1) % 3, rng.randint(1, 4)) for world in worlds[: rng.randrange(3)]]
        self.tolerance = rng.choice([0, 2, 4, 7])
        self.plain = {"types": {"t": f"0..{values - 1}"}, "slots": {"x": f"t[{slots}]"}, "label": "sum(x) % 3"}
        self.plain |= {"architecture": architecture, "label_layer": "learnt", "support": list(map(list, worlds))}
        self.plain["pins"] = rng.sample(oracle.outputs(self.plain), rng.choice([0, 0, 1]))
        support = [{"world": list(world), "label": label, "count": count} for world, label, count in self.rows]
        self.spec = self.plain | {"support": support, "tolerance": self.tolerance}
        self.predict, self.intended = oracle.predictor(self.plain), oracle.intended(self.plain)
        self.noise = self.errors(tuple)
        allowed = filter(oracle.supervisor(self.plain), oracle.all_mappings(self.plain))
        self.valid = [mapping for mapping in allowed if self.extra_errors(mapping) <= self.tolerance]
        self.shortcuts = [mapping for mapping in self.valid if not renames(self.plain, mapping)]

    def errors(self, seen):
        return fewest_errors(tuple((seen(world), label, count) for world, label, count in self.rows))

    def extra_errors(self, mapping):
        return self.errors(lambda world: self.predict(mapping, world)) - self.noise

    def suffice(self, kept):
        return self.errors(lambda world: tuple(world[slot] for slot in kept)) - self.noise <= self.tolerance

    def loses(self, mapping, slot):
        worlds = list(oracle.worlds(self.plain))
        rest = [world[:slot] + world[slot + 1 :] for world in worlds]
        return len({(r, self.predict(mapping, w)) for r, w in zip(rest, worlds, strict=True)}) == len(set(rest))


case_of = cache(Case)


def test_the_fewest_and_the_needed_slots(load, seeds):
    for case in map(case_of, seeds(25)):
        found, valid = {}, ValidMappings(load(case.spec), Job())
        for measure in (measuring._slots, measuring._counts, measuring._structure):
            for fields in measure(valid, Job()):
                found |= fields
        names = list(oracle.slots(case.plain))
        kept, slots = list(map(names.index, found["fewest_slots"])), range(len(names))
        assert case.suffice(kept) and found["fewest_slots_optimal"]
        assert not kept or not any(map(case.suffice, combinations(slots, len(kept) - 1)))
        needed = [names[slot] for slot in slots if not any(case.loses(mapping, slot) for mapping in case.valid)]
        assert list(found["needed_slots"]) == needed
        others = set(slots).difference(kept)
        assert found["others_can_be_lost"] == any(all(case.loses(m, slot) for slot in others) for m in case.valid)
        assert found["valid"] == len(case.valid)
        assert found["ambiguity"] == max(sum(a[o] != b[o] for o in a) for a, b in product(case.valid, repeat=2))
        assert 0 <= found.get("from_data", 0) <= len(case.shortcuts)


def smallest_cover(candidates, rules_out, shortcuts):
    choices = (chosen for size in range(len(candidates) + 1) for chosen in combinations(candidates, size))
    covers = (chosen for chosen in choices if all(any(rules_out(c, s) for c in chosen) for s in shortcuts))
    return next(map(len, covers), None)


@pytest.mark.parametrize("by", ["pins", "annotations", "library"])
def test_a_repair_is_the_smallest_and_leaves_no_shortcut(load, seeds, by):
    for case in map(case_of, seeds(15)):
        spec, candidates = case.spec, oracle.outputs(case.plain)
        if by == "annotations":
            candidates = list(oracle.support(case.plain))
        elif by == "library":
            candidates = candidates[1:]
            spec = spec | {"candidates": [{"name": f"c{i}", "pins": [pin]} for i, pin in enumerate(candidates)]}

        def rules_out(candidate, mapping, case=case):
            if by == "annotations":
                return case.predict(mapping, candidate) != candidate
            return mapping[candidate] != case.intended[candidate]

        cost = smallest_cover(candidates, rules_out, case.shortcuts)
        result = in_process.repair(load(spec), Job(), by=by)
        assert result.status == ("impossible" if cost is None else "repaired")
        if cost is not None:
            assert (result.cost, result.optimal) == (cost, True)
            assert in_process.verify(result.repaired, Job()).status == "shortcut-free"


def test_a_diagnosis_weighs_what_was_lost_against_the_tolerance(load, seeds, monkeypatch):
    monkeypatch.setattr(diagnosing, "minimum_repair", lambda *_: None)
    monkeypatch.setattr(diagnosing, "_nearest", diagnosing._fitted)
    statuses = set()
    for case in map(case_of, seeds(10)):
        task, rng, worlds = load(case.spec), Random(0), list(oracle.worlds(case.plain))
        for kind in filter(None, (case.valid, case.shortcuts, list(oracle.all_mappings(case.plain)))):
            mapping, columns = rng.choice(kind), {}
            for i, slot in enumerate(oracle.slots(case.plain)):
                columns[f"true_{slot}"] = [world[i] for world in worlds]
                columns[f"pred_{slot}"] = [case.predict(mapping, world)[i] for world in worlds]
            result = in_process.diagnose(task, Job(), read_predictions(portable(pd.DataFrame(columns)), task))
            found, extra = result.mapping, case.extra_errors(result.mapping)
            status = "invalid" if found not in case.valid else "shortcut" if found in case.shortcuts else "renaming"
            assert result.status == ("intended" if found == case.intended else status)
            assert (result.extra_errors, result.mislabelled_rows) == (extra, case.noise + extra)
            assert ("beyond the tolerance" in result.summary().headline) == (extra > case.tolerance)
            assert result.nearest in case.valid
            statuses.add(result.status)
    assert statuses >= {"renaming", "shortcut", "invalid"}


def examples(folder, copies):
    """The class is the parity of the concepts, so that the rows need every one of them."""
    rows = [",".join(map(str, ["ab"[sum(world) % 2], *world])) for world in product([0, 1], repeat=3)]
    (path := folder / "examples.csv").write_text("\n".join(["class,p,q,r", *rows * copies]))
    return rs_sat.load(path)


@pytest.mark.parametrize("copies", [1, 2])
def test_unique_rows_are_said_to_be_memorised(tmp_path, copies):
    task, unique = examples(tmp_path, copies), copies == 1
    for command in (in_process.verify, in_process.count, in_process.repair, in_process.analyse):
        result = command(task, Job())
        assert result.summary().headline.count("only memorises") == unique
    assert (result.to_json()["memorises"], result.needed_slots) == (unique, () if unique else ("p", "q", "r"))


def test_the_studies_take_a_table_of_examples(tmp_path):
    task = examples(tmp_path, 1)
    report = rs_sat.report(task, tolerance="50%")
    assert report.status == "shortcuts" and "only memorises" in report.headline and not report.partial
    comparison = rs_sat.compare(task, tolerance="50%", architecture="per-slot")
    found = {cell.mitigation: cell.count.shortcuts for cell in comparison.cells}
    assert (found["none"], found["reconstruction"]) == (4**3 - 2**3, 0)
    assert any("only memorises" in note for note in comparison.notes)
    swept = rs_sat.sweep(task, tmp_path / "sweep.csv", tolerance="50%", workers=1)
    assert swept.rows[0]["shortcuts"] == str(found["none"]) and "only memorises" in swept.summary().headline


RARE = {"slots": {"a": "bool", "b": "bool"}, "label": "a * b", "architecture": "per-slot", "label_layer": "learnt"}
RARE["support"] = [{"world": world, "count": 1 if world == [1, 0] else 100} for world in ([0, 1], [1, 0], [1, 1])]
RARE["support"].append({"world": [0, 0], "count": 100})


@pytest.mark.parametrize("by", ["pins", "annotations"])
def test_a_plain_repair_leaves_no_near_shortcut(load, by):
    task = load(RARE)
    assert in_process.verify(task, Job()).status == "near-shortcut"
    result = in_process.repair(task, Job(), by=by)
    assert (result.cost, result.optimal) == (2, True)  # only one row needs b, so both its values have to be labelled
    assert in_process.verify(result.repaired, Job()).status == "shortcut-free"


def test_a_report_does_not_clear_a_near_shortcut(load):
    report = rs_sat.report(load(RARE))
    assert report.status == "near-shortcut" and "No concept can be lost" not in report.html
    assert "at worst" in report.html.lower()


def test_auxiliary_labels_share_the_tolerance(load):
    """Losing b costs 2 rows under either extra label, and 4 under both."""
    spec = {"slots": {"a": "bool", "b": "bool"}, "label": "a", "architecture": "per-slot", "label_layer": "learnt"}
    spec["support"] = [{"world": [a, b], "count": 2 if b else 9} for a in (0, 1) for b in (0, 1)]
    spec["candidates"] = [{"name": "with_a", "label": "a * b"}, {"name": "without_a", "label": "(1 - a) * b"}]
    results = [in_process.repair(load(spec | {"tolerance": rows}), Job()) for rows in (1, 3, 4)]
    assert [(each.status, each.cost) for each in results] == [("repaired", 1), ("repaired", 2), ("impossible", None)]


def test_a_budget_is_enough_just_if_it_pays_for_the_repair(load):
    task = load(RARE | {"tolerance": 1})
    short, enough = (in_process.repair(task, Job(), budget=budget) for budget in (1, 2))
    assert (short.status, len({"b(0)", "b(1)"}.intersection(short.open))) == ("impossible", 1)
    assert (enough.status, {step.name for step in enough.plan}) == ("repaired", {"b(0)", "b(1)"})
