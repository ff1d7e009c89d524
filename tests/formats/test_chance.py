"""Summing out random choices, against a sum over all their outcomes."""

from fractions import Fraction
from itertools import product
from math import prod
from random import Random

import pytest

from rs_sat.errors import InputError, Location
from rs_sat.formats.logic.chance import outcome_name, sum_out
from rs_sat.model import ops
from rs_sat.model.evaluate import Evaluator
from rs_sat.model.expr import Variable

VARIABLES = [Variable(index, name, range(3)) for index, name in enumerate("abuvw")]
HERE = Location("program")


def condition(random, depth=3):
    if not depth:
        return ops.le(*map(ops.var, random.sample(VARIABLES, 2)))
    return random.choice([ops.and_, ops.or_, ops.xor])(condition(random, depth - 1), condition(random, depth - 1))


@pytest.mark.parametrize("slots", [2, 3], ids=["more outcomes", "more worlds"])
def test_probabilities_are_exact(seeds, slots):
    for seed in seeds(10):
        random = Random(seed)
        weights = [random.sample(range(6), 3) for _ in VARIABLES[slots:]]
        chances = {v: [Fraction(w, sum(row)) for w in row] for v, row in zip(VARIABLES[slots:], weights, strict=True)}
        conditions = [condition(random) for _ in range(3)]
        numerators, denominator = sum_out(conditions, chances, HERE)
        holds = Evaluator(conditions)
        for world in product(range(3), repeat=slots):
            expected = [0, 0, 0]
            for outcome in product(range(3), repeat=len(chances)):
                likelihood = prod(row[value] for row, value in zip(chances.values(), outcome, strict=True))
                expected = [p + likelihood * on for p, on in zip(expected, holds(world + outcome), strict=True)]
            assert [Fraction(n, denominator) for n in Evaluator(numerators)(world)] == expected


def test_too_many_cases_are_refused(monkeypatch):
    monkeypatch.setattr("rs_sat.limits.CHANCE_CASES", 1)
    a, _, u, *_ = VARIABLES
    with pytest.raises(InputError, match="random choices"):
        sum_out([ops.eq(ops.var(a), ops.var(u))], {u: [Fraction(1, 3)] * 3}, HERE)


def test_names():
    assert outcome_name({7: 1, 8: 0}) == 7
    assert outcome_name({"b": 1, 10: 1, 9: 1}) == "{9, 10, b}"
    assert outcome_name({1: Fraction(1, 10), 0: Fraction(9, 10)}) == "{0: 9/10, 1: 1/10}"
