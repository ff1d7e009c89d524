"""Repairs of every kind, against brute force."""

from dataclasses import replace
from functools import cache
from itertools import pairwise

import draw
import oracle
import pytest
import repair_oracle
from in_process import repair
from ruamel.yaml import YAML

from rs_sat.errors import InputError
from rs_sat.formats import registry
from rs_sat.formats.yaml.writer import dump
from rs_sat.runtime.job import Job

TASK_CASES = [(kind, by) for kind in draw.ARCHITECTURES for by in ("pins", "library", "annotations", "examples")]
PROBLEM_CASES = [("problem", "pins"), ("problem", "library")]
FREE = {"outputs": ["a", "b", "c", "d"], "concepts": "0..3", "constraints": []}


@cache
def drawn(seed, kind, by):
    """A spec whose intended mapping is valid. Most have a shortcut."""
    mappings = draw.MAPPINGS[seed % 2]
    for attempt in range(1000 * seed, 1000 * seed + 1000):
        if kind == "problem":
            spec = draw.problem(attempt, mappings, limit=130)
        elif seed % 3 == 2 and (kind, mappings, by) != ("joint", "bijective", "examples"):  # refused with `when`
            spec = draw.symmetric_task(attempt, kind, mappings, limit=300)
        else:
            spec = draw.task(attempt, kind, mappings, limit=300)
        status = oracle.status(spec, oracle.valid_mappings(spec))
        if status == "shortcuts" or (status == "shortcut-free" and seed % 8 == 7):
            return spec | {"candidates": draw.library(seed, spec)} if by == "library" else spec
    raise AssertionError("no spec with a shortcut was drawn")


def number(cost):
    return int(cost) if cost == int(cost) else float(cost)


def chosen(spec, by, names):
    return [repair_oracle.offers(spec, by)[name] for name in names]


def check(result, spec, by, least, load):
    if least is None:
        assert (result.status, result.repaired, result.optimal) == ("impossible", None, False)
        survivor = oracle.intended(spec) | result.survivor
        assert survivor in repair_oracle.survivors(
            spec, list(repair_oracle.offers(spec, by).values()), oracle.shortcuts(spec)
        )
        return
    assert (result.status, result.stopped) == ("repaired", None)
    added = chosen(spec, by, result.added)
    cost = sum(map(repair_oracle.price, added))
    assert oracle.valid_mappings(repair_oracle.extended(spec, added)) == [oracle.intended(spec)]
    assert len(result.advice) == len(set(result.added)) == len(added)
    assert result.cost == number(cost)
    assert result.lower_bound <= number(least) <= result.cost
    assert cost == least or not result.optimal
    written = YAML(typ="safe", pure=True).load(dump(result.repaired))
    load(written)
    assert oracle.valid_mappings(written) == [oracle.intended(spec)]


def check_minimum(spec, by, load):
    least = repair_oracle.minimum_cost(spec, by)
    result = repair(load(spec), Job(), by=by)
    check(result, spec, by, least, load)
    if least is not None:
        assert result.optimal
        assert result.cost == result.lower_bound == number(least)


@pytest.mark.parametrize("by", ["pins", "library"])
def test_a_problem_gets_its_minimum_repair(by, load, seeds):
    for seed in seeds(30):
        check_minimum(drawn(seed, "problem", by), by, load)


@pytest.mark.parametrize(("kind", "by"), TASK_CASES)
def test_a_task_gets_its_minimum_repair(kind, by, load, seeds, lowering):
    for seed in seeds(4):
        check_minimum(drawn(seed, kind, by), by, load)


@pytest.mark.parametrize("by", ["annotations", "examples"])
@pytest.mark.parametrize("kind", ["shared", "per-slot", "rewired", "permuted"])
def test_worlds_that_are_not_listed_give_the_same_minimum(kind, by, load, seeds, monkeypatch):
    monkeypatch.setattr("rs_sat.tuning.LISTED_CANDIDATE_WORLDS", 0)
    for seed in seeds(6):
        check_minimum(drawn(seed + 6, kind, by), by, load)


@pytest.mark.parametrize("strategy", ["greedy", "random"])
@pytest.mark.parametrize(("kind", "by"), PROBLEM_CASES + TASK_CASES)
def test_theorem_3_every_step_removes_a_shortcut_and_keeps_the_intended_mapping(kind, by, strategy, load, seeds):
    for seed in seeds(2):
        spec = drawn(seed + 12, kind, by)
        result = repair(load(spec), Job(seed=seed), strategy=strategy, by=by)
        check(result, spec, by, repair_oracle.minimum_cost(spec, by), load)
        steps = chosen(spec, by, [step.added for step in result.trace])
        valid, meant = oracle.valid_mappings(spec), oracle.intended(spec)
        stages = [repair_oracle.survivors(spec, steps[:i], valid) for i in range(len(steps) + 1)]
        for step, (before, after) in zip(result.trace, pairwise(stages), strict=True):
            assert meant | step.shortcut in before
            assert meant | step.shortcut not in after
            assert meant in after
        if result.status == "repaired" and kind != "joint":  # which can have a closed form, and then no steps
            assert stages[-1] == [meant]


def test_the_minimum_can_be_cheaper_than_greedy(load):
    singles = [{"name": output, "cost": 2, "pins": [output]} for output in FREE["outputs"]]
    model = load(FREE | {"candidates": [*singles, {"name": "all", "cost": 3, "pins": FREE["outputs"]}]})
    best, greedy = repair(model, Job()), repair(model, Job(), strategy="greedy")
    assert (best.by, best.added, best.cost, best.optimal) == ("library", ("all",), 3, True)
    assert (greedy.cost, greedy.optimal) == (8, False)


def test_a_seed_repeats_its_repair_and_other_seeds_differ():
    model = registry.load("mnist-evenodd")

    def trace(seed):
        return repair(model, Job(seed=seed), strategy="random", by="annotations").trace

    assert trace(1) == trace(1)
    assert any(trace(seed) != trace(1) for seed in range(2, 6))


@pytest.mark.parametrize("strategy", ["greedy", "random"])
def test_max_iterations_stops_only_a_repair_that_needs_more(strategy, load):
    for most in range(4):
        result = repair(load(FREE), Job(), strategy=strategy, max_iterations=most)
        assert (result.status, result.stopped, result.repaired, len(result.trace)) == ("timeout", "cap", None, most)
    result = repair(load(FREE), Job(), strategy=strategy, max_iterations=4)
    assert (result.status, result.stopped, result.cost) == ("repaired", None, 4)


def test_one_round_of_minimum_gives_a_true_repair_and_a_true_bound(load, seeds):
    for seed in seeds(12):
        spec = drawn(seed, "problem", "library")
        least = repair_oracle.minimum_cost(spec, "library")
        assert repair(load(spec), Job(), max_iterations=0).stopped == "cap"
        result = repair(load(spec), Job(), max_iterations=1)
        check(replace(result, stopped=None), spec, "library", least, load)
        assert least is None or result.optimal != (result.stopped == "cap")


@pytest.mark.parametrize(
    ("spec", "constraint"),
    [
        (FREE, "a == 1"),
        (FREE | {"hidden": {"h": "0..1"}, "constraints": ["h == a % 2"]}, "h == 1"),
        ({"slots": {"x": "bool[2]"}, "label": "xor(x)"}, "`bool(0)` == 1"),
        ({"slots": {"x": "bool[2]"}, "label": "xor(x)", "architecture": "joint"}, "`(0, 0)` == '(1, 1)'"),
    ],
)
def test_a_candidate_that_the_intended_mapping_violates_is_an_error(spec, constraint, load):
    with pytest.raises(InputError, match="violates the candidate 'wrong'"):
        repair(load(spec | {"candidates": [{"name": "wrong", "constraint": constraint}]}), Job())


@pytest.mark.parametrize("by", ["library", "annotations", "examples"])
def test_a_kind_of_candidate_that_the_input_lacks_is_an_error(by, load):
    with pytest.raises(InputError, match="--by pins"):
        repair(load(FREE), Job(), by=by)


def test_an_invalid_intended_mapping_is_not_repaired(load):
    result = repair(load(FREE | {"constraints": ["a == 1"]}), Job())
    assert (result.status, result.repaired) == ("intended-invalid", None)
    assert "a == 1" in result.violation
