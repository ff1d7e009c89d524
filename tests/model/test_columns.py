"""Expressions on NumPy columns mean what they do in Python."""

import draw
import oracle
import pytest

from rs_sat.model.columns import evaluate_columns, places_of


def check(task, spec):
    worlds = oracle.worlds(spec)
    roots = [label.value.expr for label in task.labels]
    columns = evaluate_columns(roots, places_of(task.slots, worlds), len(worlds))
    assert list(zip(*[column.tolist() for column in columns], strict=True)) == [oracle.label(spec, w) for w in worlds]


def test_random_expressions(load, seeds):
    for seed in seeds(150):
        check(load(spec := draw.formula(seed)), spec)


@pytest.mark.parametrize("size", [2**7, 2**31, 2**32, 2**61, 2**62 - 1, 2**62, 2**63, 2**64])
def test_nothing_overflows(load, size):
    rules = ["a + b", "a - b", "a * b", "a * b % 7", "a // (abs(b) + 1)", "a + b < a * b", "a if a < b else -b"]
    rules += [f"{size} * (a < b) + {size} * (a == 1) + {size} * (b == 1)", "max(a, b, a == b)", "distinct(a, b, 1)"]
    spec = {"types": {"n": [-size, -1, 0, 1, size]}, "slots": {"a": "n", "b": "n"}, "label": rules}
    check(load(spec), spec)
