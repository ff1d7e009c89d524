"""The methods for many values or slots give what brute force does, when tiny Tasks are sent their way."""

from collections import Counter
from itertools import combinations
from math import factorial
from random import Random

import draw
import oracle
import pytest
from in_process import count, repair
from test_group import AMPLE, check

from rs_sat import tuning
from rs_sat.engines.group.interchangeable import Interchangeable
from rs_sat.engines.group.pins import group_pins
from rs_sat.engines.valid import ValidMappings
from rs_sat.lowering.task import TaskLowering
from rs_sat.runtime.job import Job


@pytest.fixture(params=["tables", "diagrams"])
def everything_is_large(request, monkeypatch):
    monkeypatch.setattr(tuning, "BLOCK_VALUES", 2)
    monkeypatch.setattr(tuning, "TWIN_SLOTS", 2)
    monkeypatch.setattr(tuning, "SMALL_SUPPORT_STEPS", 0)
    monkeypatch.setattr(tuning, "WINDOW_VALUES", 2)
    if request.param == "tables":
        monkeypatch.setattr(tuning, "TABULATED_LABEL_VALUES", 2)
        monkeypatch.setattr(tuning, "WINDOW_WORLDS", 6)


def comparing_task(seed):
    """Slots that are mostly compared for equality, with now and then a constant, an order or a pin."""
    rng = Random(seed)
    architecture, mappings = rng.choice(["shared", "per-slot"]), rng.choice(draw.MAPPINGS)
    size, slots = {
        ("shared", "all"): (4, "abc"),
        ("shared", "bijective"): (5, "abc"),
        ("per-slot", "all"): (3, "ab"),
        ("per-slot", "bijective"): rng.choice([(4, "ab"), (3, "abc")]),
    }[architecture, mappings]

    def test():
        (x, y), z, value = rng.sample(slots, 2), rng.choice(slots), rng.randrange(size)
        rare = [f"{x} == {value}", f"{x} < {value}", f"{x} % 2 == {y} % 2", f"{x} + 1 == {y}"]
        rare += [f"({x} if {z} == {value} else {y}) == {z}", f"min({x}, {y}) == {z}"]
        return rng.choice([f"{x} == {y}", f"{x} != {y}", f"distinct({', '.join(slots)})"] * 3 + rare)

    labels = [rng.choice([" and ", " or "]).join(test() for _ in range(rng.randint(1, 2))) for _ in range(2)]
    spec = {"types": {"kind": f"0..{size - 1}"}, "slots": dict.fromkeys(slots, "kind"), "support": "all"}
    spec |= {"label": labels[: rng.randint(1, 2)], "architecture": architecture, "mappings": mappings}
    if rng.random() < 0.15:
        spec["support"] = {"where": "a != b"}
    return spec | {"pins": rng.sample(list(oracle.outputs(spec)), rng.choice([0, 0, 1, 2]))}


def twin_task(seed):
    rng = Random(seed)
    mappings = rng.choice(draw.MAPPINGS)
    size, slots = (3, 4) if mappings == "bijective" and rng.random() < 0.4 else (2, rng.randint(3, 5))
    rules = ["xor(x)", f"sum(x) % {size}", "sum(x) > 1", "xor(x[1:]) or x[0]", "any(x)", "sum(x[1:]) % 2 + 2 * x[0]"]
    spec = {"types": {"kind": f"0..{size - 1}"}, "slots": {"x": f"kind[{slots}]"}, "label": rng.choice(rules)}
    spec |= {"architecture": "per-slot", "mappings": mappings, "support": "all"}
    return spec | {"pins": rng.sample(list(oracle.outputs(spec)), rng.choice([0, 0, 1, 2]))}


@pytest.mark.parametrize("family", [comparing_task, twin_task])
def test_counts_verdicts_and_repairs_against_brute_force(load, seeds, everything_is_large, family):
    used = Counter()
    specs = list(map(family, seeds(14)))
    for spec in specs:
        task = load(spec)
        check(task, spec, AMPLE)
        lowering, intended = TaskLowering(task), oracle.intended(spec)
        changes = [{name for name in found if found[name] != intended[name]} for found in oracle.shortcuts(spec)]
        assert (ValidMappings(task, Job()).find_shortcut() is not None) == bool(changes), spec
        repaired = repair(task, Job())
        assert (repaired.cost, repaired.optimal) == (fewest_pins(changes), True), spec
        known = Interchangeable(lowering.knowledge, lowering.layout)
        used["symmetry"] += bool(known.blocks or known.twins)
        if pins := group_pins(lowering, Job()):
            assert sum(len(clique) - 1 for clique in pins.cliques) <= repaired.cost, spec
            used["cliques"] += bool(pins.cliques)
    assert used["symmetry"] >= len(specs) / 2
    assert used["cliques"] >= len(specs) / 5


def fewest_pins(changes):
    """The size of a smallest set that meets all these sets."""
    if not changes:
        return 0
    return 1 + min(fewest_pins([c for c in changes if pin not in c]) for pin in min(changes, key=len))


@pytest.mark.parametrize("architecture", ["shared", "per-slot", "rewired", "permuted"])
def test_other_symmetric_tasks_against_brute_force(load, seeds, everything_is_large, architecture):
    specs = [draw.symmetric_task(seed, architecture, mappings) for seed in seeds(4) for mappings in draw.MAPPINGS]
    assert sum(check(load(spec), spec, AMPLE) for spec in specs) > 0


def test_an_unseen_value_does_not_hide_that_an_annotation_forbids_a_merge(load):
    spec = {"types": {"d": "0..3"}, "slots": {"x": "d"}, "label": "x % 2", "architecture": "shared", "mappings": "all"}
    spec |= {"support": [[0], [2], [3]], "annotated": [[3]]}
    assert check(load(spec), spec, AMPLE)


@pytest.mark.parametrize(
    ("label", "more", "movable"),
    [
        ("a == b == c", {}, 120),
        ("distinct(a, b, c)", {"architecture": "per-slot"}, 120),
        ("[a == b, b == c, a == 7, c == 3]", {"mappings": "bijective"}, 118),
        ("[a == b, b == c]", {"pins": ["kind(5)"]}, 119),
    ],
)
def test_values_that_are_only_compared(load, label, more, movable):
    task = load({"types": {"kind": "0..119"}, "slots": dict.fromkeys("abc", "kind"), "label": label} | more)
    assert count(task, Job(), method="group").valid == factorial(movable)
    repaired = repair(task, Job())
    assert (repaired.cost, repaired.optimal) == (movable - 1, True)


def test_any_one_of_the_compared_values_may_stay_unpinned(load):
    task = load({"types": {"kind": "0..12"}, "slots": {"a": "kind", "b": "kind"}, "label": "a == b"})
    found = repair(task, Job(), alternatives=20).alternatives
    assert sorted(map(sorted, found)) == sorted(map(sorted, combinations([f"kind({v})" for v in range(13)], 12)))


def test_a_parity_of_more_slots_than_python_can_recurse_through(load):
    task = load({"slots": {"x": "bool[1200]"}, "label": "xor(x)", "architecture": "per-slot"})
    assert count(task, Job(), method="group").valid == 2**1199
    found = ValidMappings(task, Job()).find_shortcut()
    assert len(found.lowering.changes(found.closest())) == 4
    repaired = repair(task, Job())
    assert (repaired.cost, repaired.optimal) == (1199, True)
