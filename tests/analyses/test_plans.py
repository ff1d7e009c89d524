"""Budgets, alternatives and masks, against brute force."""

from collections import Counter
from itertools import combinations, product
from random import Random

import draw
import numpy as np
import oracle
import pandas as pd
import pytest
from in_process import repair

import rs_sat
from rs_sat.runtime.job import Job

EVEN_ODD = np.array([[0, 6], [2, 8], [4, 6], [4, 8], [1, 5], [3, 7], [1, 9], [3, 9]] * 50)


def outputs_that_occur(spec):
    kinds, style = oracle.slots(spec), oracle.architecture(spec)
    shown = set(kinds)
    for world in oracle.support(spec):
        for (slot, kind), value in zip(kinds.items(), world, strict=True):
            peers = [peer for peer in kinds if kinds[peer] == kind]
            shown |= {f"{table}({value})" for table in {"shared": [kind], "per-slot": [slot]}.get(style, peers)}
    return [output for output in oracle.intended(spec) if output in shown]


def minimum_pins(spec, among=None):
    shortcuts, meant = oracle.shortcuts(spec), oracle.intended(spec)
    for size in range(len(meant) + 1):
        sets = [
            s
            for s in combinations(meant if among is None else among, size)
            if all(any(m[o] != meant[o] for o in s) for m in shortcuts)
        ]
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
        occurring = outputs_that_occur(spec)
        least = min(map(len, minimum_pins(spec, occurring) or ()), default=float("inf"))
        for budget in (max(result.cost - 1, 0), result.cost, result.cost + 7):
            planned = repair(task, Job(), by="pins", budget=budget)
            names = {step.name for step in planned.plan}
            assert sum(step.times for step in planned.plan) == budget or not names
            assert names <= set(occurring)
            meant = oracle.intended(spec)
            left = [m for m in oracle.shortcuts(spec) if all(m[name] == meant[name] for name in names)]
            assert planned.status == ("repaired" if budget >= least else "impossible")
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
    differed = thin = 0
    for seed in seeds(25):
        random = Random(seed)
        counts = {world: random.randint(1, 7) ** 3 for world in random.sample(list(product(range(4), repeat=2)), 5)}
        support = [{"world": list(world), "count": rows} for world, rows in counts.items()]
        task = load({"types": {"d": "0..3"}, "slots": {"a": "d", "b": "d"}, "label": "abs(a - b)", "support": support})
        result = repair(task, Job(), alternatives=100)
        margins = [margin(counts, [int(name[2]) for name in names]) for names in result.alternatives]
        assert margins[0] == max(margins)
        differed += len(set(margins)) > 1
        pinned = [pin.value for pin in result.pins]
        one_more = [pin.value for pin in repair(task, Job(), budget=result.cost + 1).pins]
        if margins[0] <= 0.05 * sum(counts.values()):
            thin += 1
            assert margin(counts, one_more) == max(margin(counts, [*pinned, value]) for value in range(4))
    assert differed and thin


def test_beyond_a_wide_margin_the_commonest_values_come_first():
    concepts = np.concatenate([EVEN_ODD, *[[[4, 8], [3, 9]]] * 20])  # no world has under 5% of the rows
    plan = rs_sat.find_repair("mnist-evenodd", support=concepts, budget=6)
    needed = {int(name[6]) for name in plan.added}
    shown = Counter(value for value in concepts.flat if value not in needed)
    assert sorted(shown[pin.value] for pin in plan.pins if pin.value not in needed) == sorted(shown.values())[-4:]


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


def test_a_mask_finds_the_columns_of_a_table_by_name():
    concepts = np.concatenate([EVEN_ODD, EVEN_ODD[:, ::-1]])
    plan = rs_sat.find_repair("mnist-evenodd", architecture="per-slot", budget=14)
    wanted = plan.mask(concepts)
    frame = pd.DataFrame({"b": concepts[:, 1], "file": "x.png", "A": concepts[:, 0].astype(str)})
    for table in (frame, frame.to_dict("list"), frame.to_dict("records"), frame.to_records(index=False)):
        assert plan.mask(table).tolist() == [[b, False, a] for a, b in wanted.tolist()]


def test_a_mask_spreads_out_a_column_of_arrays():
    task = rs_sat.make_task(types={"d": range(10)}, slots={"x": "d[2]"}, label="sum(x)", support=EVEN_ODD)
    plan = rs_sat.find_repair(task, budget=12)
    mask = plan.mask(pd.DataFrame({"x": EVEN_ODD.tolist(), "file": "x.png"}))
    assert mask.tolist() == [[*row, False] for row in plan.mask(EVEN_ODD).tolist()]


def test_a_mask_passes_over_unknown_concepts_and_refuses_foreign_ones():
    plan, fours = rs_sat.find_repair("mnist-evenodd", budget=20), EVEN_ODD == 4
    nullable = pd.DataFrame(EVEN_ODD, dtype="Int64").mask(fours)
    for concepts in (np.where(fours, -1, EVEN_ODD), np.where(fours, np.nan, EVEN_ODD), nullable):
        mask = plan.mask(concepts)
        assert mask.sum() == 20 and not mask[fours].any()
    for concepts, cause in [
        (EVEN_ODD + 1, "row 6: 10 is not a value of the slot 'b'"),
        (np.eye(10)[EVEN_ODD], "argmax"),
        ([[0, 6], [1]], "shape"),
        ([], "no examples"),
    ]:
        with pytest.raises(rs_sat.InputError, match=cause):
            plan.mask(concepts)
    with pytest.raises(rs_sat.InputError, match="seed"):
        plan.mask(EVEN_ODD, seed=-1)


def test_a_plan_of_which_nothing_occurs_gives_no_empty_mask():
    plan = rs_sat.find_repair("mnist-evenodd", support="all", by="annotations", budget=1)
    with pytest.raises(rs_sat.InputError, match="support"):
        plan.mask([[a, b] for a, b in product(range(10), repeat=2) if f"({a}, {b})" != plan.plan[0].name])


def test_a_problem_s_mask_tells_outputs_of_one_concept_apart_by_name():
    keys = {"outputs": ["top", "middle", "bottom"], "concepts": ["red", "green"], "intended": ["red", "red", "green"]}
    result = rs_sat.find_repair(rs_sat.make_problem(**keys, constraints=["top == red", "bottom == green"]))
    assert result.mask(["top", "middle", "green", 1]).tolist() == [False, True, False, False]
    with pytest.raises(rs_sat.InputError, match="both top and middle"):
        result.mask(["red", "green"])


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
