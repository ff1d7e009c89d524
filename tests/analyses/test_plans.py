"""Budgets, alternatives and masks, against brute force."""

from collections import Counter
from itertools import combinations, product
from random import Random

import draw
import numpy as np
import oracle
import pytest
from in_process import repair

import rs_sat
from rs_sat.runtime.job import Job

EVEN_ODD = np.array([[0, 6], [2, 8], [4, 6], [4, 8], [1, 5], [3, 7], [1, 9], [3, 9]] * 50)


def minimum_pins(spec):
    shortcuts, meant = oracle.shortcuts(spec), oracle.intended(spec)
    for size in range(len(meant) + 1):
        sets = [s for s in combinations(meant, size) if all(any(m[o] != meant[o] for o in s) for m in shortcuts)]
        if sets:
            return set(map(frozenset, sets))


@pytest.mark.parametrize("architecture", ["shared", "per-slot", "rewired", "permuted"])
def test_alternatives_are_all_the_minimum_repairs_and_a_plan_holds_one(architecture, load, seeds):
    for seed in seeds(8):
        spec = draw.task(f"plans {seed}", architecture, draw.MAPPINGS[seed % 2], 300)
        if oracle.intended(spec) not in oracle.valid_mappings(spec):
            continue
        wanted, task = minimum_pins(spec), load(spec)
        result = repair(task, Job(), by="pins", alternatives=10_000)
        assert result.alternatives[0] == result.added
        assert Counter(map(frozenset, result.alternatives)) == Counter(wanted)
        for budget in (max(result.cost - 1, 0), result.cost, result.cost + 7):
            planned = repair(task, Job(), by="pins", budget=budget)
            names = {step.name for step in planned.plan}
            assert sum(step.times for step in planned.plan) == budget or not names
            meant = oracle.intended(spec)
            left = [m for m in oracle.shortcuts(spec) if all(m[name] == meant[name] for name in names)]
            assert planned.status == ("repaired" if budget >= result.cost else "impossible")
            assert set(planned.open or ()) == {name for m in left for name in m if m[name] != meant[name]}


def margin(counts, pinned):
    """Of the distance of two values from 0 to 3, where these values are pinned."""
    tables = (table for table in product(range(4), repeat=4) if all(table[v] == v for v in pinned))
    harmful = (t for t in tables if any((t[a], t[b]) != (a, b) for a, b in counts))
    return min(
        (sum(n for (a, b), n in counts.items() if abs(t[a] - t[b]) != abs(a - b)) for t in harmful),
        default=float("inf"),
    )


def test_among_equal_repairs_the_widest_margin_wins_and_a_budget_widens_it(load, seeds):
    differed = 0
    for seed in seeds(25):
        random = Random(seed)
        counts = {world: random.randint(1, 50) for world in random.sample(list(product(range(4), repeat=2)), 5)}
        support = [{"world": list(world), "count": rows} for world, rows in counts.items()]
        task = load({"types": {"d": "0..3"}, "slots": {"a": "d", "b": "d"}, "label": "abs(a - b)", "support": support})
        result = repair(task, Job(), alternatives=100)
        margins = [margin(counts, [int(name[2]) for name in names]) for names in result.alternatives]
        assert margins[0] == max(margins)
        differed += len(set(margins)) > 1
        pinned = [pin.value for pin in result.pins]
        one_more = [pin.value for pin in repair(task, Job(), budget=result.cost + 1).pins]
        assert margin(counts, one_more) == max(margin(counts, [*pinned, value]) for value in range(4))
    assert differed


@pytest.mark.parametrize("by", ["pins", "annotations", "examples"])
def test_every_kind_of_candidate_spends_the_whole_budget(by):
    result = rs_sat.find_repair("mnist-evenodd", by=by, budget=40)
    assert sum(step.times for step in result.plan) == 40
    assert set(result.added) <= {step.name for step in result.plan}
    assert rs_sat.verify(result.repaired).status == "shortcut-free"
    if by == "examples":
        assert rs_sat.verify(result.repaired).margin > 1
    else:
        assert max(step.times for step in result.plan) - min(step.times for step in result.plan) <= 1


def test_a_library_is_paid_for_at_its_costs(load):
    library = [{"name": "both", "cost": 3, "pins": ["a", "b"]}, {"name": "one", "cost": 2, "pins": ["a"]}]
    problem = load({"outputs": ["a", "b"], "concepts": "0..1", "constraints": ["a != b"], "candidates": library})
    assert [(step.name, step.times) for step in repair(problem, Job(), budget=7).plan] == [("both", 1), ("one", 2)]


def test_a_mask_marks_the_plan():
    plan = rs_sat.find_repair("mnist-evenodd", budget=20)
    assert {(pin.type, pin.slot, pin.value) for pin in plan.pins} == {("digit", None, value) for value in range(10)}
    mask = plan.mask(EVEN_ODD, seed=1)
    assert Counter(EVEN_ODD[mask].tolist()) == dict.fromkeys(range(10), 2)
    assert (mask == plan.mask(EVEN_ODD.tolist(), seed=1)).all() and (mask != plan.mask(EVEN_ODD, seed=2)).any()
    rare = np.concatenate([EVEN_ODD[:8], *[EVEN_ODD[1:2]] * 20])  # 0, 5 and 7 occur once
    assert plan.mask(rare).sum() == 20
    with pytest.raises(rs_sat.InputError, match=r"digit\(1\)"):
        plan.mask(EVEN_ODD[:4])
    with pytest.raises(rs_sat.InputError, match="shape"):
        plan.mask(EVEN_ODD[:, :1])


def test_a_mask_takes_a_tensor_and_names_as_their_positions():
    class Tensor:
        detach = cpu = lambda self: self

        def numpy(self):
            return np.array([[0, 1], [1, 0], [1, 1]])

    slots = {"a": "colour", "b": "colour"}
    task = rs_sat.make_task(types={"colour": ["red", "blue"]}, slots=slots, label="a == b", architecture="per-slot")
    result = rs_sat.find_repair(task)
    [pin] = result.pins
    wanted = np.zeros((3, 2), bool)
    wanted[:, "ab".index(pin.slot)] = Tensor().numpy()[:, "ab".index(pin.slot)] == ["red", "blue"].index(pin.value)
    assert (result.mask(Tensor()) == wanted).all()


def test_annotations_name_the_rows_of_the_table():
    result = rs_sat.find_repair("mnist-evenodd", support=EVEN_ODD[::-1], by="annotations")
    assert [tuple(EVEN_ODD[::-1][row]) for row in result.rows] == list(result.worlds)
    marked = EVEN_ODD[result.mask(EVEN_ODD).all(axis=1)]
    assert sorted(map(tuple, marked)) == sorted(result.worlds)


def test_the_words_point_to_a_budget_and_say_what_a_small_one_leaves():
    assert "--budget" in rs_sat.find_repair("mnist-evenodd").to_text()
    small = rs_sat.find_repair("mnist-evenodd", budget=1)
    assert small.exit_code() == 1 and len(small.open) == 5
    assert "leaves shortcuts: the proved minimum takes 2" in small.to_text() and "stays open" in small.to_text()
