"""Counting by structure, against brute force and closed forms."""

from collections import Counter
from itertools import permutations
from math import comb, factorial, inf, perm
from random import Random

import draw
import oracle
import pytest

from rs_sat.diagrams.budget import Budget
from rs_sat.diagrams.classes import classes_of
from rs_sat.diagrams.count import Part, count_by_structure, diagrams_of
from rs_sat.diagrams.frontier import count_by_frontier
from rs_sat.diagrams.sieve import count_by_sieve
from rs_sat.errors import GaveUp
from rs_sat.model import ops
from rs_sat.model.expr import Variable
from rs_sat.model.presolve import presolve, system_of

UNITS = 20_000_000


def forced(system, counter):
    """The count with every group, however small, left to one counter. The sieve takes one; the rest are inlined."""
    if system.contradictory:
        return 0
    whole = Part(list(range(len(system.variables))), list(system.conditions), list(system.groups))
    diagrams = diagrams_of(system, whole, Budget(inf), system.groups[1:] if counter == "sieve" else [])
    if not all(diagram.leaves for diagram in diagrams):
        return 0
    if counter == "sieve":
        return count_by_sieve(diagrams, system.groups[0] if system.groups else (), Budget(inf))
    return count_by_frontier(diagrams, system.groups, Budget(inf))


def check(system, expected):
    found = [count_by_structure(system, UNITS), forced(system, "frontier"), forced(system, "sieve")]
    assert found == [expected] * 3


def bijection(n, constraints, concepts=None):
    outputs = [f"o{i}" for i in range(n)]
    return {
        "outputs": outputs,
        "concepts": f"0..{(concepts or n) - 1}",
        "mappings": "bijective",
        "constraints": constraints,
    }


@pytest.mark.parametrize("mappings", draw.MAPPINGS)
def test_every_counter_agrees_with_brute_force(load, seeds, mappings):
    for seed in seeds(120):
        spec = draw.problem(seed, mappings, limit=700)
        check(system_of(load(spec)), len(oracle.valid_mappings(spec)))


def test_large_groups_with_local_constraints(load, seeds):
    for seed in seeds(25):
        rng = Random(seed)
        spec = bijection(6, [], concepts=rng.choice([6, 6, 7]))
        concepts = oracle.domain(spec["concepts"])
        for _ in range(rng.randint(1, 4)):
            local = dict.fromkeys(rng.sample(spec["outputs"], rng.randint(1, 3)), concepts)
            spec["constraints"].append(draw.Expressions(rng, local).condition(rng.randint(0, 1)))
        rows = (dict(zip(spec["outputs"], row, strict=True)) for row in permutations(concepts, 6))
        check(system_of(load(spec)), sum(all(oracle.evaluate(c, row) for c in spec["constraints"]) for row in rows))


def test_two_groups_that_a_condition_links():
    variables = [Variable(i, f"v{i}", range(6)) for i in range(12)]
    link = ops.lt(ops.var(variables[0]), ops.var(variables[6]))
    check(presolve(variables, [link], [range(6), range(6, 12)]), comb(6, 2) * factorial(5) ** 2)


@pytest.mark.parametrize("n", [2, 7, 20, 60])
def test_derangements(load, n):
    system = system_of(load(bijection(n, [f"o{i} != {i}" for i in range(n)])))
    assert count_by_structure(system, UNITS) == sum((-1) ** k * perm(n, n - k) for k in range(n + 1))


@pytest.mark.parametrize("n", [3, 7, 14, 40])
def test_menage_numbers(load, n):
    system = system_of(load(bijection(n, [f"o{i} not in ({i}, {(i + 1) % n})" for i in range(n)])))
    touchard = sum((-1) ** k * (2 * n * comb(2 * n - k, k) // (2 * n - k)) * factorial(n - k) for k in range(n + 1))
    assert count_by_structure(system, UNITS) == touchard
    if n < 20:
        check(system, touchard)


@pytest.mark.parametrize("seed", range(3))
def test_twenty_outputs_that_each_avoid_one_or_two_concepts(load, seed):
    rng = Random(seed)
    avoided = [rng.sample(range(20), rng.randint(1, 2)) for _ in range(20)]
    rooks = Counter({0: 1})  # the ways to break rules, by the set of concepts that this takes
    for concepts in avoided:
        for taken, ways in list(rooks.items()):
            for concept in concepts:
                if not taken >> concept & 1:
                    rooks[taken | 1 << concept] += ways
    expected = sum(
        (-1) ** taken.bit_count() * ways * factorial(20 - taken.bit_count()) for taken, ways in rooks.items()
    )
    check(system_of(load(bijection(20, [f"o{i} not in {concepts}" for i, concepts in enumerate(avoided)]))), expected)


def test_counts_past_64_bits_with_spare_concepts(load):
    spec = bijection(24, [f"o{i} % 2 == {i % 2}" for i in range(20)] + ["o20 % 2 != o21 % 2"], concepts=30)
    check(system_of(load(spec)), perm(15, 10) ** 2 * 2 * 5 * 5 * perm(8, 2))


def test_a_sum_of_thirty_digits(load):
    outputs = [f"o{i}" for i in range(30)]
    spec = {
        "outputs": outputs,
        "concepts": "0..9",
        "intended": [0] * 30,
        "constraints": ["+".join(outputs) + " == 135"],
    }
    expected = sum((-1) ** k * comb(30, k) * comb(135 - 10 * k + 29, 29) for k in range(14))
    system = system_of(load(spec))
    assert count_by_structure(system, UNITS) == expected
    with pytest.raises(GaveUp):
        count_by_structure(system, 100)


def test_classes_are_the_coarsest_partition():
    assert classes_of([0b00111, 0b11110]) == [0b00001, 0b00110, 0b11000]
