"""A traced function has the labels of real calls. One that could tell a stand-in from a number is not traced."""

import json
import math
from itertools import product

import numpy as np
import pytest

import rs_sat
from rs_sat import tuning
from rs_sat.model.evaluate import Evaluator
from rs_sat.model.oracle import NO_LABEL

RARE = [2, 1, 0, 2, 1] * 4


def early_return(x):
    for place, value in enumerate(x):
        if value == 2:
            return place
    return None


def euclid(x):
    a, b = x[0] + 1, x[1] + 1
    while b:
        a, b = b, a % b
    return a


def catches(x):
    try:
        json.dumps(x)
    except TypeError:
        return 0
    return int(x == RARE)


def tally(x):
    evens = score = 0
    best, kind = x[0], "none"
    for value in x:
        if value % 2 == 0 and not value > 1:
            evens += 1
            score -= evens > 1
        elif value > best or value == 1:
            score += 2 * value
            kind = "some"
        else:
            score += 5
    return evens, kind, score if x[0] else 0


def appends(x):
    shared = ones = []
    if x[0]:
        ones += x[1:2]
    return len(shared)


def guards(x):
    share = 0
    if x[1] and x[0] // x[1] > 0:
        share = 6 // x[1]
    return share


TRACEABLE = [
    tally,
    lambda x: [sum(v * 3**i for i, v in enumerate(x)), x[0] * x[1]],
    appends,
    guards,
    lambda x: sum(2 * v for v in x if v > 0 if v != x[0]) + sum([1 for v in x if not v]),
    lambda x: (len(set(x[:3])) == 3, len({v % 2 for v in x}) != 1, len(set(x)) == x[0] + 1),
    early_return,
    lambda x: (sum(x) % 3, max(x) - min(x[1:]), any(v > 1 for v in x), all(x)),
    lambda x: [5, 7, 9][x[0]] * abs(x[1] - x[2]) ** 2 // (x[3] + 1),
    lambda x: {"a": f"{x[0]}{x[1] == 1}", "b": {0: "no"}.get(x[2], "yes")},
    lambda x: x[0] // x[1] if x[1] else math.inf,
    lambda x: sorted(x[:3])[1] + len(set(x[2:4])) + isinstance(x[0], int),
    lambda x: (x[0] > 0) ^ (x[1] > 0) | (x[2] & x[3]),
]
TELLING = [
    catches,
    lambda x: int(type(x[0]) is int and x == RARE),
    lambda x: int(x[0].__class__ in (int, str) and x == RARE),
    lambda x: int(x[0] is RARE[0] and x == RARE),
    lambda x: int(np.array(x).dtype != object and x == RARE),
]


def task_of(label, size):
    return rs_sat.make_task(types={"d": range(3)}, slots={"x": f"d[{size}]"}, label=label)


@pytest.mark.parametrize("function", [*TRACEABLE, euclid])
def test_labels_are_those_of_real_calls(function, monkeypatch):
    called = Evaluator([label.value.expr for label in task_of(function, 5).labels])
    monkeypatch.setattr(tuning, "TABULATED_FUNCTION_WORLDS", 0)
    monkeypatch.setattr(tuning, "TRACED_CHECKS", 0)  # so that a fault in tracing is not hidden by the fallback
    traced = Evaluator([label.value.expr for label in task_of(function, 5).labels])
    assert all(traced(world) == called(world) for world in product(range(3), repeat=5))


@pytest.mark.parametrize("function", TRACEABLE)
def test_the_limit_on_worlds_does_not_apply(function):
    assert not task_of(function, 20).is_opaque


def test_a_loop_that_counts_becomes_a_sum():
    def evens(x):
        found = 0
        for value in x:
            if value % 2 == 0:
                found += 1
        return found

    assert rs_sat.count_solutions(task_of(evens, 40)).valid == 4


@pytest.mark.parametrize("function", TELLING)
def test_a_function_that_can_tell_is_not_traced(function):
    with pytest.raises(rs_sat.InputError, match="could not be traced"):
        task_of(function, 20)


@pytest.mark.parametrize("nothing", [math.inf, math.nan, np.float32("inf")])
def test_infinity_and_nan_are_no_label(nothing):
    label = Evaluator([task_of(lambda x: x[0] or nothing, 1).labels[0].value.expr])
    assert (label([0]), label([2])) == ((NO_LABEL,), (2,))


def test_an_untraced_function_is_analysed_diagnosed_and_swept_on_its_rows(tmp_path):
    rows = np.random.default_rng(0).integers(2, size=(6, 22))
    task = rs_sat.make_task(slots={"x": "bool[22]"}, label=lambda x: sum(x) % 2 * (type(x) is list), support=rows)
    assert task.is_opaque and rs_sat.analyse(task).stopped is None
    found = rs_sat.diagnose(task, (rows, 1 - rows))
    assert (found.status, found.mislabelled_rows, found.mislabelled_worlds) == ("shortcut", 0, None)
    swept = rs_sat.sweep(task, tmp_path / "sweep.csv", sizes=[2, "all"], workers=1)
    assert [row["status"] for row in swept.rows] == ["shortcuts"] * 2
