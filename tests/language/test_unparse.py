"""Graphs written as text read back to the same values."""

import random
from itertools import product

import pytest

from rs_sat import limits
from rs_sat.language.names import Names
from rs_sat.language.parse import parse_formula
from rs_sat.language.unparse import brief, unparse
from rs_sat.model import ops
from rs_sat.model.evaluate import Evaluator
from rs_sat.model.expr import Op, Variable, node, postorder

DIGITS = [Variable(i, name, range(10)) for i, name in enumerate("xyz")]
PLAIN = [*DIGITS, Variable(3, "p", (0, 1)), Variable(4, "q", (0, 1)), Variable(5, "c", ("red", "green", "blue"))]
X, Y, Z = map(ops.var, DIGITS)


def read_back(roots, variables, taken=()):
    defines, texts = unparse(roots, taken)
    names = Names(variables, defines)
    return [parse_formula(text, names).expr for text in texts]


def random_graph(rng, variables):
    numbers = [ops.const(rng.randint(-4, 4)) for _ in range(2)]
    named = [ops.const("red"), ops.const("it's")]
    for variable in variables:
        for results in ([0, 1], range(-3, 6), ["red", "blue", "a#b", 2], None):
            leaf = ops.table(variable, [rng.choice(results) for _ in variable.domain] if results else variable.domain)
            (named if leaf.named else numbers).append(leaf)
    for _ in range(30):
        a, b, c = (rng.choice(numbers) for _ in range(3))
        u, v, w = (rng.choice(numbers + named * 2) for _ in range(3))
        divisor = ops.mul(ops.const(rng.choice([-1, 1])), ops.add(ops.abs_(b), ops.TRUE))
        made = rng.choice(
            [
                ops.linear([(rng.randint(-3, 3), term) for term in (a, b, c)], rng.randint(-3, 3)),
                *(make(a, b) for make in (ops.mul, ops.le, ops.lt, ops.eq, ops.ne)),
                *(make(a, b, c) for make in (ops.min_, ops.max_, ops.and_, ops.or_, ops.xor, ops.ite)),
                *(make(a, divisor) for make in (ops.floordiv, ops.mod)),
                *(make(a) for make in (ops.abs_, ops.not_, ops.neg)),
                *(make(u, v) for make in (ops.eq, ops.ne)),
                ops.distinct(u, v, w),
                ops.ite(a, u, v),
                ops.select(ops.mod(a, ops.const(3)), [u, v, w]),
            ]
        )
        (named if made.named else numbers).append(made)
    return numbers + named


@pytest.mark.parametrize("seed", range(100))
def test_random_graphs_keep_their_values(seed):
    rng = random.Random(seed)
    domains = [(0, 1), (3, -2, 0, 1), range(1, 9), ("red", "green", 2)]
    variables = [Variable(i, name, domains[i]) for i, name in enumerate(["b[0]", "if", "t(-1)", "part1"])]
    roots = random_graph(rng, variables)
    before, after = Evaluator(roots), Evaluator(read_back(roots, variables))
    for assignment in product(*domains):
        assert before(assignment) == after(assignment)


@pytest.mark.parametrize(
    "text",
    [
        *["x", "x == 3", "x != 3", "x in (1, 2)", "x not in (1, 5)", "not p", "10 * x", "9 - x", "-x", "x % 3"],
        *["x // 2", "x * x", "x <= 4", "x >= 5", "3 <= x <= 6", "x % 2 == 1", "c == 'red'", "5 * (x == 2)"],
        *["10 * x + y", "x - y", "x + y == 7", "x <= y", "x > y + 2", "x != y", "(x + y) % 3", "p and not q"],
        *["x if p else y", "distinct(x, y, z)", "{'red': x, 'green': y, 'blue': 4}[c]", "xor(p, q)"],
    ],
)
def test_plain_expressions_are_written_as_a_person_would(text):
    expr = parse_formula(text, Names(PLAIN)).expr
    assert unparse([expr]) == ([], [text])
    assert brief(expr) == text


def test_any_name_can_be_written():
    spellings = ["a b", "a`b", "`", "class", "(0, 1)", "ﬁ", "fi", "x#y", "a\nb", "it's", "1", "d(03)", "d(3)", "d(if)"]
    spellings += ["a", "a[0]", "m[1][2]", "m[1][2](red)", "abs(1)", "sum", "true", "None", "_0", "k[00]", "n(a)"]
    variables = [Variable(i, name, (-1, 0, 1)) for i, name in enumerate(spellings)]
    roots = [ops.var(variable) for variable in variables]
    roots += [ops.add(*roots), ops.abs_(ops.var(variables[spellings.index("a")]))]
    assert read_back(roots, variables) == roots


def test_shared_and_deep_graphs_stay_linear_and_avoid_taken_names():
    shared = deep = X
    for i in range(1000):
        shared = ops.ite(ops.le(shared, Y), ops.max_(shared, Z), ops.mod(ops.add(shared, Y), ops.const(10)))
        deep = ops.mod(ops.linear([(-2, ops.floordiv(ops.add(deep, Y), ops.const(2))), (1, Z)]), ops.const(50 + i))
    roots = [shared, deep]
    defines, texts = unparse(roots, ["part1", "part2[0]"])
    assert not {"part1", "part2"} & dict(defines).keys()
    assert sum(map(len, [*dict(defines).values(), *texts])) < 20 * len(list(postorder(roots)))
    before, after = Evaluator(roots), Evaluator(read_back(roots, DIGITS))
    for assignment in [(1, 2, 3), (9, 4, 0), (5, 7, 7)]:
        assert before(assignment) == after(assignment)
    for root in roots:
        assert len(brief(root, 60)) <= 60
        assert "..." in brief(root, 60)


@pytest.mark.parametrize("make", [ops.add, ops.or_, ops.distinct])
def test_a_node_too_wide_for_one_text_is_split(make):
    variables = [Variable(i, f"{'v' * 600}{i}", (0, 1)) for i in range(2000)]
    root = make(*map(ops.var, variables))
    assert sum(len(variable.name) for variable in variables) > limits.EXPRESSION_CHARACTERS
    assert read_back([root], variables) == [root]


def test_a_long_product_reads_back():
    variables = [Variable(i, f"s{i}", (-1, 1)) for i in range(4000)]
    root = ops.mul(*map(ops.var, variables))
    assert read_back([root], variables) == [root]


def test_an_index_whose_bounds_are_loose_reads_back():
    index = ops.sub(ops.max_(X, Y), ops.min_(X, Y))
    root = node(Op.SELECT, (index, *[ops.const(i * i) for i in range(10)]))
    after = Evaluator(read_back([root], DIGITS))
    assert all(after((x, y, 0)) == ((x - y) ** 2,) for x in range(10) for y in range(10))
