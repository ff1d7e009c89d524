"""A tolerance under a learnt label layer, against a brute force that tries the layer's tables and every renaming."""

from itertools import islice

import in_process
import learnt_oracle
import oracle
import pytest

import rs_sat
from rs_sat.engines.valid import ValidMappings
from rs_sat.lowering.lower import lower
from rs_sat.runtime.job import Job

RARELY_NEEDED = {
    "slots": {"a": "bool", "b": "bool"},
    "label": "a + 2 * (a and b)",
    "architecture": "per-slot",
    "label_layer": "learnt",
    "support": [{"world": world, "count": n} for world, n in (([0, 0], 99), ([0, 1], 99), ([1, 0], 99), ([1, 1], 3))],
}


def rows(mappings):
    return sorted(sorted(mapping.items()) for mapping in mappings)


def test_counts_verdicts_listings_samples_and_risk(load, seeds, monkeypatch):
    monkeypatch.setattr("rs_sat.tuning.FIRST_COLLISION_ROWS", 3)
    for seed in seeds(48):
        spec = learnt_oracle.noisy_task(seed)
        task, (noise, scores) = load(spec), learnt_oracle.scores(spec)
        valid = [mapping for mapping, extra, _ in scores if extra <= spec["tolerance"]]
        shortcuts = [mapping for mapping in valid if not learnt_oracle.renames(spec, mapping)]
        margin = min([extra for _, extra, wrong in scores if wrong], default=None)

        count = in_process.count(task, Job())
        assert (count.kind, count.valid, count.shortcuts) == ("exact", len(valid), len(shortcuts)), seed
        verdict = in_process.verify(task, Job())
        assert verdict.status == ("shortcuts" if shortcuts else "shortcut-free"), seed
        assert verdict.witness in shortcuts or not shortcuts
        assert (verdict.noise, verdict.margin) == (noise, margin), seed
        assert sum(row.count for row in verdict.suspect_rows) == noise
        runs = ValidMappings(task, Job()).shortcuts()
        assert rows(dict(zip(names, each, strict=True)) for names, run in runs for each in run) == rows(shortcuts)
        assert ValidMappings(ValidMappings(task, Job()).as_problem(), Job()).size == (len(valid), "exact"), seed
        sampler = ValidMappings(task, Job()).samples()
        assert all(dict(zip(sampler.outputs, each, strict=True)) in valid for each in islice(sampler.rows, 5))

        risk = in_process.risk(task, Job())
        points = [(point.extra_errors, point.concept_errors) for point in risk.frontier]
        wanted = oracle.frontier({(extra, wrong) for _, extra, wrong in scores}, spec["tolerance"])
        assert (risk.optimal, risk.margin, points) == (True, margin, wanted), seed
        assert all((point.mapping, point.extra_errors, point.concept_errors) in scores for point in risk.frontier)


def test_the_status_near_shortcut_is_given_just_when_there_is_one(load, seeds):
    for seed in seeds(32):
        spec = learnt_oracle.noisy_task(seed)
        del spec["tolerance"]
        spec["support"] = [{"world": row["world"], "count": row["count"] ** 2} for row in spec["support"]]
        total, scores = sum(row["count"] for row in spec["support"]), learnt_oracle.scores(spec)[1]
        concepts = total * len(oracle.slots(spec))
        near = any(100 * extra <= total and 20 * wrong >= concepts for _, extra, wrong in scores)
        exact = any(extra == 0 and not learnt_oracle.renames(spec, mapping) for mapping, extra, _ in scores)
        wanted = "shortcuts" if exact else "near-shortcut" if near else "shortcut-free"
        assert in_process.verify(load(spec), Job()).status == wanted, seed


def test_a_renaming_may_give_a_merged_slot_the_place_of_another(load):
    spec = {"types": {"t": "0..2"}, "slots": {"x": "t[2]"}, "label": {"y": "x[0]"}, "architecture": "permuted"}
    worlds = [[0, 0], [1, 0], [2, 1], [2, 2], [1, 2]]
    spec["support"] = [{"world": world, "count": n} for world, n in zip(worlds, [5, 4, 3, 3, 1], strict=True)]
    spec |= {"label_layer": "learnt", "tolerance": 0, "pins": ["x[0]"]}
    lowering = lower(load(spec))
    for mapping, *score in learnt_oracle.scores(spec)[1]:
        assert list(lowering.score(tuple(map(mapping.get, lowering.names)))) == score


def test_a_block_of_three_values_is_counted_once(load):
    spec = {"types": {"t": "0..3"}, "slots": {"x": "t"}, "label": "x", "label_layer": "learnt", "tolerance": 2}
    assert in_process.count(load(spec), Job()).valid == 4**4 - 4  # only the constant tables lose three rows


def test_a_slot_that_few_rows_need_is_a_near_shortcut(load):
    verdict = rs_sat.verify(load(RARELY_NEEDED))
    assert (verdict.status, verdict.margin, verdict.near_shortcut.concept_errors) == ("near-shortcut", 3, 102)
    assert [(rare.world, rare.count) for rare in verdict.near_shortcut.given_up] == [({"a": 1, "b": 1}, 3)]
    assert rs_sat.verify(load(RARELY_NEEDED), tolerance=2).status == "shortcut-free"
    assert rs_sat.count_solutions(load(RARELY_NEEDED), tolerance="1%").shortcuts == 4
    assert "after the best renaming" in str(rs_sat.risk(load(RARELY_NEEDED)).summary())


def test_worlds_too_wide_for_one_number_are_still_told_apart(load):
    spec = {"slots": {"x": "bool[70]"}, "label": "x[0] + 2 * x[69]", "architecture": "per-slot", "tolerance": 0}
    spec["support"] = [[first, *[0] * 68, last] for first in (0, 1) for last in (0, 1)]
    assert in_process.count(load(spec | {"label_layer": "learnt"}), Job()).valid == 2**2 * 4**68


def test_an_estimate_or_a_bound_stands_in_for_a_count_that_takes_too_long(load, monkeypatch):
    spec = {"slots": {"x": "bool[5]"}, "label": {"y": "x[0] + 2 * x[1]"}, "architecture": "per-slot", "tolerance": 1}
    worlds = [[0, 0, 0, 0, 1], [1, 0, 0, 0, 1], [0, 1, 1, 0, 0], [0, 0, 1, 1, 1]]
    spec |= {"label_layer": "learnt", "support": [{"world": world, "count": 2} for world in worlds]}
    valid = sum(map(learnt_oracle.validator(spec), oracle.all_mappings(spec)))  # no world can be given up
    assert in_process.count(load(spec), Job()).valid == valid
    monkeypatch.setattr("rs_sat.tuning.PARTITION_UNITS", 100)
    bound = in_process.count(load(spec), Job())
    assert bound.kind == "lower-bound" and 32 < bound.valid <= valid
    monkeypatch.setattr("rs_sat.tuning.DRAWING_PARTS", 1e-6)
    estimate = in_process.count(load(spec), Job(), epsilon=0.1, delta=0.01)
    assert estimate.kind == "approximate" and valid / 1.1 <= estimate.valid <= valid * 1.1


@pytest.mark.parametrize("units", [0, 700, 1500])
def test_a_search_that_runs_out_claims_nothing(load, monkeypatch, units):
    for name in ("LEARNT_RISK_UNITS", "LEARNT_NEAR_SHORTCUT_UNITS"):
        monkeypatch.setattr(f"rs_sat.tuning.{name}", units)
    risk = in_process.risk(load(RARELY_NEEDED | {"tolerance": "50%"}), Job())
    assert (risk.status, risk.optimal) == ("unknown", False) and risk.most_concept_errors in (None, 204)
    verdict = in_process.verify(load(RARELY_NEEDED), Job())
    assert verdict.status == "near-shortcut" or "were not ruled out" in verdict.summary().headline


def test_risk_on_single_examples_reaches_as_far_as_on_any_other_table(tmp_path):
    lines = ["class,a,b", *["cat,0,0"] * 49, *["cat,0,1"] * 49, *["dog,1,0"] * 98, *["fox,1,1"] * 3, "dog,0,0"]
    (path := tmp_path / "pets.csv").write_text("\n".join(lines))
    risk = rs_sat.risk(rs_sat.load(path, format="classes"))
    assert (risk.scope.tolerance, risk.noise) == (10, 1)
    assert [(point.extra_errors, point.concept_errors) for point in risk.frontier] == [(0, 0), (3, 52)]
    assert rs_sat.risk(rs_sat.load(path, format="classes", tolerance=0)).scope.tolerance == 0
