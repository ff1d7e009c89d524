"""A budget has to do what its plan says: rows under a tolerance, masks, and values that never occur."""

from itertools import combinations_with_replacement, product
from random import Random

import numpy as np
import oracle
import pytest
from in_process import repair

import rs_sat
from rs_sat.runtime.job import Job

FEW_ROWS = {
    "types": {"d": [2, 0, 5]},
    "slots": {"a": "d", "b": "d"},
    "architecture": "per-slot",
    "label": "min(a, b + b)",
    "tolerance": 1,
    "support": [
        {"a": 5, "b": 0, "count": 2},
        {"a": 2, "b": 0},
        {"a": 2, "b": 0, "count": 2, "label": 2},
        {"a": 5, "b": 5},
        {"a": 5, "b": 5, "label": 0},
    ],
}
PAIRS = list(product(range(3), repeat=2))


def test_the_minimum_of_a_budget_is_the_fewest_rows(load):
    results = [repair(load(FEW_ROWS), Job(), by="examples", budget=budget) for budget in (7, 8)]
    assert [(r.status, r.cost, r.optimal) for r in results] == [("impossible", 8, True), ("repaired", 8, True)]


def is_repaired(rows, label, share):
    """Whether every other table of three values gets more than this share of the rows wrong."""
    tables = set(product(range(3), repeat=3)) - {(0, 1, 2)}
    return all(sum(label(t[a], t[b]) != label(a, b) for a, b in rows) > len(rows) * share // 100 for t in tables)


@pytest.mark.parametrize(("text", "label"), [("a", lambda a, b: a), ("a + b", lambda a, b: a + b)])
def test_a_budget_repairs_exactly_if_so_many_rows_or_fewer_can(text, label, load, seeds):
    for seed in seeds(3):
        random = Random(seed)
        rows, share = random.choices(PAIRS[3:], k=5), random.choice([20, 25])
        spec = {"types": {"d": "0..2"}, "slots": {"a": "d", "b": "d"}, "label": text, "tolerance": f"{share}%"}
        task = load(spec | {"support": list(map(list, rows))})
        sizes = []
        for budget in range(8):
            if any(is_repaired([*rows, *new], label, share) for new in combinations_with_replacement(PAIRS, budget)):
                sizes.append(budget)
            result = repair(task, Job(), by="examples", budget=budget)
            assert result.status == ("repaired" if sizes else "impossible")
            if sizes:
                new = [world for world in PAIRS for s in result.plan if s.name == str(world) for _ in range(s.times)]
                assert is_repaired([*rows, *new], label, share)
                assert (len(new), result.cost) == (sizes[-1], sizes[0])
                assert ("not spent" in result.to_text()) == (len(new) < budget)


def test_a_budget_that_only_the_minimum_fits_is_not_lost_to_a_quick_strategy(load):
    library = [{"name": name, "cost": 2, "pins": [name]} for name in "ab"] + [
        {"name": "ab", "cost": 3, "pins": [*"ab"]}
    ]
    problem = load({"outputs": ["a", "b"], "concepts": "0..1", "constraints": [], "candidates": library})
    assert repair(problem, Job(), strategy="greedy").cost == 4
    statuses = [repair(problem, Job(), strategy="greedy", budget=budget).status for budget in (2, 3)]
    assert statuses == ["impossible", "repaired"]


@pytest.mark.parametrize("architecture", ["rewired", "permuted"])
@pytest.mark.parametrize("mappings", ["all", "bijective"])
def test_the_labels_of_a_mask_leave_no_shortcut(architecture, mappings, load, seeds):
    worlds = list(map(list, product(range(2), repeat=3)))
    rows = [[0, 0, 0], [1, 1, 1]] * 45 + worlds
    spec = {"slots": dict.fromkeys("abc", "bool"), "label": "a + b + c", "support": worlds}
    spec |= {"architecture": architecture, "mappings": mappings}
    plan, shortcuts = repair(load(spec), Job(), budget=5), oracle.shortcuts(spec)
    assert shortcuts
    for seed in seeds(6):
        marked = np.argwhere(plan.mask(rows, seed=seed))
        assert len(marked) == 5
        for shortcut in shortcuts:
            assert any(oracle.apply(spec, shortcut, tuple(rows[row]))[slot] != rows[row][slot] for row, slot in marked)


def test_a_mask_that_cannot_repair_within_the_budget_says_what_it_takes():
    rows = [[0, 0, 1, 1], [0, 1, 0, 1], [0, 1, 1, 0]]
    task = rs_sat.make_task(slots={"x": "bool[4]"}, label="sum(x) >= 0", support=rows, architecture="rewired")
    with pytest.raises(rs_sat.InputError, match="8 labels are enough"):
        rs_sat.find_repair(task, budget=4).mask(rows)
    assert rs_sat.find_repair(task, budget=8).mask(rows).sum() == 8


def test_a_value_that_never_occurs_is_named_and_gets_no_label():
    task = rs_sat.make_task(types={"d": range(3)}, slots={"a": "d", "b": "d"}, label="a + b", support=[[0, 0], [0, 1]])
    assert rs_sat.find_repair(task).advice[0].startswith("d = 2 never occurs")
    assert "no example to label for d(2)" in rs_sat.plan_labels(task).to_text()
    plan = rs_sat.find_repair(task, budget=6)
    assert {step.name: step.times for step in plan.plan} == {"d(0)": 3, "d(1)": 3}
    assert (plan.status, plan.open) == ("impossible", ("d(2)",)) and "never occurs" in plan.to_text()


@pytest.mark.parametrize("shown", range(2))
def test_a_value_that_occurs_is_labelled_in_place_of_one_that_does_not(shown, load):
    spec = {"slots": {"a": "bool"}, "label": "a >= 0", "support": [[shown]], "mappings": "bijective"}
    plan = repair(load(spec | {"architecture": "shared"}), Job(), budget=1)
    assert (plan.status, [step.name for step in plan.plan]) == ("repaired", [f"bool({shown})"])


def test_a_plan_leaves_no_near_shortcut_or_does_not_count_as_a_repair(load):
    support = [{"a": 0, "b": 1, "count": 999}, {"a": 0, "b": 0}]  # one row in 1,000 tells 0 from 1
    spec = {"types": {"d": "0..1"}, "slots": {"a": "d", "b": "d"}, "label": "a + b", "support": support}
    small, large = (repair(load(spec), Job(), by="examples", budget=budget) for budget in (9, 10))
    assert (small.status, small.survivor_is_near, small.lower_bound) == ("impossible", True, 10)
    assert (large.status, large.cost) == ("repaired", 10)
    assert rs_sat.verify(large.repaired).status == "shortcut-free"
