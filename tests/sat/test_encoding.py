"""The clauses have exactly the solutions of the expressions, and stay small."""

from math import comb

import draw
import oracle
import pytest

from rs_sat import tuning
from rs_sat.model import ops
from rs_sat.model.presolve import system_of
from rs_sat.sat.cnf import Cnf
from rs_sat.sat.encoder import Encoder
from rs_sat.sat.solver import Sat
from rs_sat.sat.system import encode


def solutions(encoder, counted):
    solver, found = Sat(encoder), []
    while solver.solve():
        found.append(solver.values(range(counted)))
        encoder.cnf.add(*[-encoder.one_hot[i].equal[value] for i, value in enumerate(found[-1])])
    return found


def check_label(task, spec):
    """In every world the clauses can be satisfied, and only with the right value of the label."""
    encoder, expr = Encoder(), task.labels[0].value.expr
    slots = [encoder.declare(slot) for slot in task.slots]
    solver, number = Sat(encoder), encoder.number(expr)
    for world in oracle.worlds(spec):
        [value] = oracle.label(spec, world)
        given = [slot.equal[v] for slot, v in zip(slots, world, strict=True)]
        right = [encoder._has(number, value), encoder.literal(ops.eq(expr, ops.const(value)))]
        if not expr.named:
            right += [
                encoder.literal(ops.le(expr, ops.const(value))),
                encoder.literal(ops.lt(ops.const(value - 1), expr)),
            ]
        assert solver.solve(given), world
        assert not any(solver.solve([*given, -lit]) for lit in right), world


@pytest.fixture(params=["as chosen", "binary"])
def arithmetic(request, monkeypatch):
    """Small inputs reach the circuits for wide numbers only if the thresholds are lowered."""
    if request.param == "binary":
        for threshold in ("UNARY_SUM_VALUES", "UNARY_PAIRS", "DIVISION_PAIRS", "SMALL_MODULUS"):
            monkeypatch.setattr(tuning, threshold, 0)


def test_circuits_compute_their_expressions(load, seeds, arithmetic):
    for seed in seeds(100):
        spec = draw.formula(seed)
        check_label(load(spec), spec)


@pytest.mark.parametrize(
    "label",
    [
        "(1000 * a + 37 * b - c) // -7",
        "(1000 * a + 37 * b - c) % -7",
        "(a * 999 - b * 101) // (-1 - abs(300 * b + 7 * c + a))",
        "(a * 999 - b * 101) % (-1 - abs(300 * b + 7 * c + a))",
        "(100 * a + 10 * b + c) * (100 * c - 10 * b + a)",
        "(2**70 * a + 3**40 * b + c) % 1000003",
        "max(500 * a + b + 9 * c, 300 * b - c + 11 * a, 7)",
        "distinct(500 * a + b + 9 * c, 500 * b + a + 9 * c, 500 * c + a + 9 * b)",
        "'none' if a == b else 100 * a + 10 * b + c",
    ],
)
def test_wide_arithmetic(load, label):
    spec = {"types": {"n": "-2..2"}, "slots": dict.fromkeys("abc", "n"), "label": label}
    check_label(load(spec), spec)


def test_a_problem_has_the_same_solutions_once_encoded(load, seeds, arithmetic):
    for seed in seeds(120):
        spec = draw.problem(seed, limit=300)
        system = system_of(load(spec))
        expected = [tuple(mapping.values()) for mapping in oracle.valid_mappings(spec)]
        assert sorted(solutions(encode(system), system.counted)) == sorted(expected)


def test_a_guard_switches_conditions_on(load, seeds):
    for seed in seeds(60):
        spec = draw.problem(seed, "all", limit=100)
        problem, encoder = load(spec), Encoder()
        outputs = [encoder.declare(variable) for variable in problem.variables][: len(problem.outputs)]
        guard, solver, valid = encoder.cnf.fresh(), Sat(encoder), oracle.validator(spec)
        encoder.require([constraint.expr for constraint in problem.constraints], guard)
        for mapping in oracle.all_mappings(spec):
            given = [output.equal[concept] for output, concept in zip(outputs, mapping.values(), strict=True)]
            assert solver.solve([*given, -guard])
            assert solver.solve([*given, guard]) == valid(mapping)


@pytest.mark.parametrize("size", [1, 2, 3, 16, 17, 50, 300])
def test_a_one_hot_variable_takes_each_value_once(load, size):
    system = system_of(load({"outputs": ["a"], "concepts": f"1..{size}"}))
    encoder = encode(system)
    assert sorted(solutions(encoder, 1)) == [(value,) for value in range(1, size + 1)]
    solver = Sat(encode(system))
    lits = list(solver.encoder.one_hot[0].equal.values())[:50]
    assert not any(solver.solve([a, b]) for i, a in enumerate(lits) for b in lits[:i])


def test_at_most_one_of_many_is_not_quadratic():
    cnf = Cnf()
    cnf.one_hot(2000)
    assert len(cnf.clauses) < 10 * 2000


def sum_of(count, concepts, total):
    outputs = [f"o{i}" for i in range(count)]
    return {
        "outputs": outputs,
        "concepts": concepts,
        "intended": [0] * count,
        "constraints": [f"{' + '.join(outputs)} == {total}"],
    }


def test_a_sum_of_thirty_outputs_is_compact(load):
    encoder = encode(system_of(load(sum_of(30, "0..9", 135))))
    assert len(encoder.cnf.clauses) < 10_000
    solver = Sat(encoder)
    assert solver.solve()
    assert sum(solver.values(range(30))) == 135


@pytest.mark.parametrize("concepts", ["0..1", "0..9"])
def test_a_sum_of_thirty_outputs_has_all_its_solutions(load, concepts):
    found = solutions(encode(system_of(load(sum_of(30, concepts, 2)))), 30)
    assert len(found) == (comb(30, 2) if concepts == "0..1" else comb(31, 2))


def test_the_largest_of_many_wide_numbers(load):
    spec = {"types": {"n": "0..5"}, "slots": {"x": "n[302]"}}
    task = load(spec | {"label": "max(36 * x[i] + 6 * x[i + 1] + x[i + 2] for i in range(300))"})
    encoder = Encoder()
    given = [encoder.declare(slot).equal[{100: 4, 101: 2}.get(slot.index, 1)] for slot in task.slots]
    right = encoder.literal(ops.eq(task.labels[0].value.expr, ops.const(36 * 4 + 6 * 2 + 1)))
    solver = Sat(encoder)
    assert solver.solve(given)
    assert not solver.solve([*given, -right])
