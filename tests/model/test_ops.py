"""The normal form, substitution and presolving keep the meaning of expressions."""

import pickle
from itertools import product
from random import Random

import draw
import oracle
import pytest

from rs_sat.model import ops
from rs_sat.model.evaluate import Evaluator
from rs_sat.model.expr import Op, Variable, postorder
from rs_sat.model.presolve import overlapping, presolve, system_of
from rs_sat.model.rewrite import conjuncts, substitute

DIGITS = [Variable(i, name, range(4)) for i, name in enumerate("abcd")]
A, B, C, D = map(ops.var, DIGITS)


@pytest.mark.parametrize(
    ("architecture", "valid"), [("shared", 1), ("per-slot", 4), ("rewired", 6), ("permuted", 24), ("joint", 256)]
)
def test_the_oracle_knows_parity(architecture, valid):
    spec = {"slots": {"x": "bool[3]"}, "label": "xor(x)", "architecture": architecture}
    if architecture == "joint":  # four worlds, each with four of its label
        spec["support"] = {"where": "x[0] == 0"}
    assert len(oracle.valid_mappings(spec)) == valid


def test_the_normal_form_means_what_python_does_and_stays_within_its_bounds(load, seeds):
    for seed in seeds(400):
        spec = draw.formula(seed)
        expr = load(spec).labels[0].value.expr
        nodes = list(postorder([expr]))
        evaluate = Evaluator(nodes)
        for world in oracle.worlds(spec):
            values = evaluate(world)
            assert values[-1:] == oracle.label(spec, world), world
            assert all(node.named or node.lo <= value <= node.hi for node, value in zip(nodes, values, strict=True))
        assert all(node.scope.bit_count() > 1 for node in nodes if node.args)
        assert pickle.loads(pickle.dumps(expr)) is expr


def replacement(rng, variable, variables):
    """A constant, a table or a choice, that stays within the variable's domain."""

    def table(values):
        source = rng.choice(variables)
        return ops.table(source, rng.choices(values, k=len(source.domain)))

    options = [table(variable.domain) for _ in range(3)]
    forms = [ops.const(rng.choice(variable.domain)), options[0], ops.select(table(range(3)), options)]
    forms.append(ops.select(ops.add(table(range(2)), table(range(2))), options))
    if not isinstance(variable.domain[0], str):
        forms.append(ops.max_(*options))
    return rng.choice(forms)


def test_substitution_is_composition(load, seeds):
    for seed in seeds(300):
        spec, rng = draw.formula(seed), Random(seed)
        task = load(spec)
        new = {slot.index: replacement(rng, slot, task.slots) for slot in task.slots if rng.random() < 0.7}
        inner = Evaluator([new.get(slot.index, ops.var(slot)) for slot in task.slots])
        composed = Evaluator(substitute([task.labels[0].value.expr], new))
        for world in oracle.worlds(spec):
            assert composed(world) == oracle.label(spec, inner(world)), (seed, world)


def test_presolving_keeps_exactly_the_valid_mappings(load, seeds):
    for seed in seeds(200):
        spec = draw.problem(seed, limit=300)
        system = system_of(load(spec))
        holds = Evaluator(system.conditions)
        found = {
            row[: system.counted]
            for row in product(*map(system.values, range(len(system.variables))))
            if all(holds(row)) and all(len({row[i] for i in group}) == len(group) for group in system.groups)
        }
        assert found == {tuple(mapping.values()) for mapping in oracle.valid_mappings(spec)}
        assert system.contradictory or all(condition.scope.bit_count() > 1 for condition in system.conditions)


def test_presolving_follows_a_chain_through_a_group():
    conditions = [ops.eq(A, ops.const(1)), ops.eq(ops.add(A, B), ops.const(3)), ops.distinct(A, B, C, D)]
    system = presolve(DIGITS, conditions)
    assert [system.values(i) for i in range(4)] == [[1], [2], [0, 3], [0, 3]]
    assert (system.conditions, system.groups) == ((), ((2, 3),))


def test_equal_rules_are_one_node():
    assert ops.add(A, ops.add(B, C)) is ops.add(ops.add(C, A), B)
    assert ops.sub(ops.add(A, B), B) is A
    assert ops.mul(A, B) is ops.mul(B, A)
    assert ops.abs_(ops.sub(A, B)) is ops.abs_(ops.sub(B, A))
    assert ops.xor(ops.not_(A), ops.not_(B)) is ops.xor(A, B)
    assert ops.mod(ops.mul(A, ops.add(A, ops.TRUE)), ops.const(5)).op is Op.TABLE


def test_conjunctions_split_through_negation():
    p, q, r = ops.eq(A, B), ops.eq(B, C), ops.eq(C, D)
    assert set(conjuncts([ops.and_(p, ops.not_(ops.or_(q, r))), ops.TRUE, p])) == {p, ops.not_(q), ops.not_(r)}


def test_overlapping_masks_form_connected_sets():
    found = overlapping([0b00011, 0b01100, 0b10000, 0, 0b00110], lambda mask: mask)
    assert sorted(map(sorted, found)) == [[0], [0b00011, 0b00110, 0b01100], [0b10000]]
