"""Tests for the breaks of scripts/mutate.py that the tests of each layer would let through."""

import sys
from itertools import permutations, product
from math import factorial
from pathlib import Path
from random import Random

import pytest

from rs_sat.diagrams.count import count_by_structure
from rs_sat.engines.joint.count import count_joint
from rs_sat.engines.risk.by_knapsack import by_knapsack
from rs_sat.lowering.lower import lower
from rs_sat.model import ops
from rs_sat.model.equations import eliminated
from rs_sat.model.evaluate import Evaluator
from rs_sat.model.expr import Variable
from rs_sat.model.presolve import presolve
from rs_sat.runtime.job import Job
from rs_sat.sat import counters
from rs_sat.sat.cnf import TRUE, Cnf
from rs_sat.sat.encoder import Encoder
from rs_sat.sat.simplify import simplified
from rs_sat.sat.solver import Sat

ROOT = Path(__file__).parents[2]
sys.path.insert(0, str(ROOT))  # the scripts are not installed

from scripts.mutate import BREAKS, Break, trial  # noqa: E402


def random_cnf(random):
    cnf = Cnf()
    variables = [cnf.fresh() for _ in range(7)]
    for _ in range(random.randint(1, 10)):
        cnf.add(*[random.choice((v, -v)) for v in random.sample(variables, random.choice([1, 2, 2, 2, 3]))])
    return cnf, variables


def models(cnf):
    rows = product(*[(v, -v) for v in range(1, cnf.top + 1)])
    return {row for row in rows if all(set(row) & set(clause) for clause in cnf.clauses)}


def test_simplifying_keeps_the_models(seeds):
    for seed in seeds(60):
        cnf, variables = random_cnf(random := Random(seed))
        assumed = random.choice([TRUE, *variables])
        assert models(simplified(cnf, [assumed], variables)) == {row for row in models(cnf) if assumed in row}, seed


def test_ganak_counts_the_projection(seeds):
    for seed in seeds(15):
        cnf, variables = random_cnf(Random(seed))
        assert counters.ganak(cnf, variables[:4]) == len({row[1:5] for row in models(cnf)}), seed


def test_approxmc_is_near_a_count_that_needs_hashing():
    cnf = Cnf()
    variables = [cnf.fresh() for _ in range(16)]
    for pair in zip(variables[::2], variables[1::2], strict=True):
        cnf.add(*pair)
    assert 3**8 / 1.8 <= counters.approxmc(cnf, variables, 0.8, 0.2) <= 3**8 * 1.8


@pytest.mark.parametrize("modulus", [2, 3, 5])
def test_the_residue_of_a_sum_with_a_constant(modulus):
    encoder, variables = Encoder(), [Variable(i, f"v{i}", range(4)) for i in range(3)]
    slots = [encoder.declare(variable) for variable in variables]
    total = ops.linear([(1, ops.const(7)), *zip((1, 2, -1), map(ops.var, variables), strict=True)])
    solver, residue = Sat(encoder), encoder.number(ops.mod(total, ops.const(modulus)))
    for a, b, c in product(range(4), repeat=3):
        given = [slot.equal[x] for slot, x in zip(slots, (a, b, c), strict=True)]
        assert [r for r, lit in residue.equal.items() if solver.solve([*given, lit])] == [(7 + a + 2 * b - c) % modulus]


def test_worlds_with_crossing_annotations_may_share_a_cell(load):
    support = [[0, 0, 0, 0], [0, 1, 0, 0], [0, 0, 1, 0]]
    annotated = [{"world": world, "slots": [slot]} for world, slot in zip(support, "aab", strict=True)]
    spec = {"slots": dict.fromkeys("abcd", "bool"), "label": "d", "support": support, "annotated": annotated}
    task = load(spec | {"architecture": "joint", "mappings": "bijective"})
    images = permutations(product((0, 1), repeat=3), 3)  # each keeps d at 0
    assert count_joint(task).expanded() == sum(u[0] == v[0] == w[1] == 0 for u, v, w in images)


def check_elimination(variables, conditions, holds):
    """Whether the conditions were rewritten."""
    after = eliminated(conditions)
    evaluate = Evaluator(after)
    for row in product(*[variable.domain for variable in variables]):
        assert all(evaluate(row)) == holds(row), row
    return after != conditions


@pytest.mark.parametrize("modulus", [0, 3, 4, 6])
def test_elimination_keeps_the_solutions_of_sums(seeds, modulus):
    def total(weights, row):
        value = sum(w * x for w, x in zip(weights, row, strict=True))
        return value % modulus if modulus else value

    rewritten = 0
    for seed in seeds(12):
        random = Random(seed)
        variables = [Variable(i, f"v{i}", random.choice([(0, 1, 2), (1, 2, 3), (-1, 0), (0, 2, 5)])) for i in range(5)]
        solution = [random.choice(variable.domain) for variable in variables]
        first = [random.choice([1, -1, 2]) for _ in variables]
        rows = [first, *[[w + random.choice([0, 0, 0, 2]) for w in first] for _ in range(2)]]
        sums = [ops.linear(zip(weights, map(ops.var, variables), strict=True)) for weights in rows]
        sums = [ops.mod(each, ops.const(modulus)) if modulus else each for each in sums]
        wanted = [total(weights, solution) for weights in rows]
        conditions = [ops.eq(each, ops.const(value)) for each, value in zip(sums, wanted, strict=True)]
        rewritten += check_elimination(
            variables, conditions, lambda row, rows=rows, wanted=wanted: [total(w, row) for w in rows] == wanted
        )
    assert rewritten >= 6


def test_elimination_keeps_the_solutions_of_parities():
    variables = [Variable(i, f"v{i}", (0, 1)) for i in range(6)]
    bits = [ops.var(variable) for variable in variables]
    conditions = [ops.xor(*bits), ops.not_(ops.xor(*bits[:5]))]
    assert check_elimination(variables, conditions, lambda row: sum(row) % 2 == 1 and sum(row[:5]) % 2 == 0)


def test_a_small_group_linked_to_a_large_one_is_still_one_to_one():
    variables = [Variable(i, f"v{i}", range(6 if i < 6 else 3)) for i in range(9)]
    link = ops.lt(ops.var(variables[0]), ops.var(variables[6]))
    system = presolve(variables, [link], [range(6), range(6, 9)])
    assert count_by_structure(system, 1e7) == 3 * factorial(5) * factorial(2)  # 0 < 1, 0 < 2 and 1 < 2


def test_only_a_test_that_the_break_makes_fail_counts(tmp_path):
    for folder in ("rs_sat", "tests", "tests/toys"):
        (tmp_path / folder).mkdir()
    (tmp_path / "rs_sat/__init__.py").touch()
    (tmp_path / "rs_sat/toy.py").write_text("SEEN = 1\nUNSEEN = 2\n")
    (tmp_path / "tests/toys/test_toy.py").write_text("from rs_sat import toy\ndef test_it(): assert toy.SEEN == 1\n")
    caught = [trial(tmp_path, Break("toy", "", "toy", old, "7"))[0] for old in ("1", "2", "absent")]
    assert caught == [True, False, False]


def test_each_break_names_a_module_and_a_test_file():
    for change in BREAKS:
        assert (ROOT / f"rs_sat/{change.module}.py").is_file()
        assert any(ROOT.glob(f"tests/*/test_{change.tests}.py"))


def test_what_a_better_fit_saves_can_be_spent_on_other_worlds(load):
    """Predicting 1 for 0 mends five wrong labels, which pays for giving up the rows of 1, of 2, or of both."""
    rows = [{"world": [0], "label": 1, "count": 5}, {"world": [1], "count": 1}, {"world": [2], "count": 2}]
    spec = {"types": {"v": "0..2"}, "slots": {"a": "v"}, "label": "a", "architecture": "joint"}
    frontier = by_knapsack(lower(load(spec | {"support": rows, "tolerance": 0})), Job())
    assert [point[:2] for point in frontier.points] == [(-5, 5), (-4, 6), (-3, 7), (-2, 8)]
