"""A learnt label layer, against a brute force that tries the layer's tables."""

from itertools import combinations
from math import factorial

import in_process
import learnt_oracle
import oracle
import pytest
import repair_oracle

import rs_sat
from rs_sat.engines.valid import ValidMappings
from rs_sat.runtime.job import Job

PARITY = {"types": {"digit": "0..3"}, "slots": {"a": "digit", "b": "digit"}, "label": "(a + b) % 2"}


@pytest.fixture(params=["listed", "symbolic"])
def supports(request, monkeypatch):
    """A small support is listed. "Symbolic" sends it to the solver, as a huge one would be."""
    if request.param == "symbolic":
        monkeypatch.setattr("rs_sat.tuning.LISTED_COLLISION_WORLDS", -1)
        monkeypatch.setattr("rs_sat.tuning.FIRST_COLLISION_ROWS", 2)
        monkeypatch.setattr("rs_sat.tuning.SUBSET_MERGES", 0)


def rows(mappings):
    return sorted(sorted(mapping.items()) for mapping in mappings)


def test_counts_verdicts_and_listings(load, seeds, supports):
    for spec, valid, shortcuts in learnt_oracle.tasks(seeds(60)):
        task = load(spec)
        count = in_process.count(task, Job())
        assert (count.kind, count.valid, count.shortcuts) == ("exact", len(valid), len(shortcuts))
        verdict = in_process.verify(task, Job())
        assert verdict.status == count.status == ("shortcuts" if shortcuts else "shortcut-free")
        assert (verdict.witness in shortcuts and verdict.loses) or not shortcuts
        runs = ValidMappings(task, Job()).shortcuts()
        assert rows(dict(zip(names, each, strict=True)) for names, run in runs for each in run) == rows(shortcuts)
        assert ValidMappings(ValidMappings(task, Job()).as_problem(), Job()).size == (len(valid), "exact")


@pytest.mark.parametrize("by", ["pins", "annotations", "library"])
def test_a_repair_is_the_cheapest_that_leaves_only_renamings(load, seeds, by):
    for spec, _, shortcuts in learnt_oracle.tasks(seeds(16), limit=100):
        if by == "library":
            first = next(iter(oracle.slots(spec)))
            spec["candidates"] = [{"name": "show", "cost": 2, "label": first}]
            spec["candidates"] += [{"name": name, "pins": [name]} for name in oracle.outputs(spec)[:4]]
        offers = list(repair_oracle.offers(spec, by).values())
        if len(offers) <= 7:
            subsets = (subset for size in range(len(offers) + 1) for subset in combinations(offers, size))
            costs = [
                sum(map(repair_oracle.price, subset))
                for subset in subsets
                if not any(map(learnt_oracle.validator(repair_oracle.extended(spec, subset)), shortcuts))
            ]
            repair = in_process.repair(load(spec), Job(), by=by)
            assert (repair.status, repair.cost) == (("repaired", min(costs)) if costs else ("impossible", None))


def test_a_pinned_slot_can_be_lost_through_the_table_of_another(load):
    spec = {"slots": {"a": "bool", "b": "bool"}, "label": "a", "architecture": "permuted", "label_layer": "learnt"}
    assert in_process.verify(load(spec | {"pins": ["b(0)", "b(1)"]}), Job()).status == "shortcuts"
    assert in_process.repair(load(spec), Job()).cost == 3


def test_bounds_and_estimates_stand_in_for_an_exact_count(load, monkeypatch):
    spec = {"slots": {"x": "bool[5]"}, "label": "x[0] + 2 * x[1]", "architecture": "per-slot", "label_layer": "learnt"}
    spec["support"] = [[0, 0, 0, 0, 1], [1, 0, 1, 1, 0], [0, 1, 1, 0, 0], [1, 1, 0, 1, 1]]
    valid = sum(map(learnt_oracle.validator(spec), oracle.all_mappings(spec)))
    assert in_process.count(load(spec), Job()).valid == valid
    monkeypatch.setattr("rs_sat.tuning.SUBSET_MERGES", 0)
    assert in_process.count(load(spec), Job()).valid == valid
    monkeypatch.setattr("rs_sat.tuning.PARTITION_UNITS", 0)
    monkeypatch.setattr("rs_sat.tuning.RACED_MERGES", 0)
    estimate = in_process.count(load(spec), Job(), epsilon=0.1, delta=0.01)
    assert estimate.kind == "approximate" and valid / 1.1 <= estimate.valid <= valid * 1.1
    monkeypatch.setattr("rs_sat.tuning.CHECKED_HITS", 0)
    monkeypatch.setattr("rs_sat.limits.COLLIDING_PAIRS", 0)
    bound = in_process.count(load(spec), Job())
    assert (bound.kind, bound.status, bound.renamings) == ("lower-bound", "shortcuts", 32) and 33 < bound.valid <= valid


def test_large_types_are_counted_without_listing_their_pairs(load):
    spec = PARITY | {"types": {"digit": "0..299"}, "label": "a + b", "label_layer": "learnt"}
    assert rs_sat.count_solutions(load(spec)).to_json()["renamings"] == str(factorial(300))


def test_from_the_flag_to_exports_samples_and_plans(load, tmp_path):
    task = load(PARITY)
    valid = list(filter(learnt_oracle.validator(PARITY), oracle.all_mappings(PARITY)))
    for target, suffix in (("yaml", "yaml"), ("asp", "lp")):
        (path := tmp_path / f"out.{suffix}").write_text(rs_sat.export(task, to=target, label_layer="learnt"))
        assert rs_sat.count_solutions(path).shortcuts == len(valid) - factorial(4)
    assert all(mapping in valid for mapping in rs_sat.sample(task, samples=50, label_layer="learnt"))
    assert rs_sat.count_solutions(task, method="enumerate", label_layer="learnt").valid == len(valid)
    assert sum(step.times for step in rs_sat.find_repair(task, budget=9, label_layer="learnt").plan) == 9
    assert (
        rs_sat.count_solutions(tmp_path / "out.yaml", label_layer="given").valid == rs_sat.count_solutions(task).valid
    )


@pytest.mark.parametrize(
    "analysis, options, named",
    [
        (rs_sat.count_solutions, {"architecture": "joint"}, "`joint`"),
        (rs_sat.count_solutions, {"parts": 2}, "not split"),
        (rs_sat.find_repair, {"by": "examples"}, "--by examples"),
        (rs_sat.plan_labels, {}, "learnt label layer"),
    ],
)
def test_what_has_no_meaning_or_no_engine_is_refused_by_name(load, analysis, options, named):
    with pytest.raises(rs_sat.InputError, match=named):
        analysis(load(PARITY), label_layer="learnt", **options)
