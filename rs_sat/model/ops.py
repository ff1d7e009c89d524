"""Constructors that keep expressions in a normal form.

Constants fold, a function of one variable becomes one table, sums are flat and the arguments of commutative nodes
are sorted. So a symmetry of a rule usually maps it to the very same node, and equal residual constraints merge.
Callers see to types: arithmetic takes no `named` argument, and a divisor's range excludes 0.
"""

from __future__ import annotations

from collections.abc import Callable, Iterable, Sequence
from math import gcd
from operator import attrgetter
from typing import Any

from rs_sat.model.expr import MEANING, Expr, Op, Value, Variable, node
from rs_sat.model.oracle import Oracle

_RANK = attrgetter("rank")


def const(value: Value) -> Expr:
    return node(Op.CONST, (), value if isinstance(value, str) else int(value))


FALSE, TRUE = const(0), const(1)


def table(variable: Variable, results: Iterable[Value]) -> Expr:
    """The function of `variable` that has these results, in the order of its domain. They are never `bool`."""
    values = tuple(results)
    if values.count(values[0]) == len(values):
        return const(values[0])
    return node(Op.TABLE, (), (variable, values))


def var(variable: Variable) -> Expr:
    return table(variable, variable.domain)


def straight_line(xs: Sequence[Any], ys: Sequence[Any], modulus: int = 0) -> tuple[int, int] | None:
    """The integer slope and intercept of a line through all the points, if there is one (modulo `modulus`)."""
    if str in map(type, xs) or str in map(type, ys):
        return None
    slope = (ys[1] - ys[0]) // (xs[1] - xs[0])
    intercept = ys[0] - slope * xs[0]
    gaps = (slope * x + intercept - y for x, y in zip(xs, ys, strict=True))
    return None if any(gap % modulus if modulus else gap for gap in gaps) else (slope, intercept)


def _make(op: Op, args: Sequence[Expr], data: Any = None) -> Expr:
    """Makes a node. One that reads a single variable becomes a table, and one with a single value a constant."""
    scope = 0
    for arg in args:
        scope |= arg.scope
    if scope & (scope - 1):
        made = node(op, tuple(args), data)
        return const(made.lo) if made.lo == made.hi and not made.named else made
    meaning = MEANING[op]
    if not scope:
        return const(meaning([arg.data for arg in args], data))
    variable = next(arg.data[0] for arg in args if arg.scope)
    columns = [arg.data[1] if arg.scope else (arg.data,) * len(variable.domain) for arg in args]
    return table(variable, [meaning(row, data) for row in zip(*columns, strict=True)])


def _map(leaf: Expr, function: Callable[[Any], Value]) -> Expr:
    return table(leaf.data[0], map(function, leaf.data[1]))


# Arithmetic


def linear(terms: Iterable[tuple[int, Expr]], offset: int = 0) -> Expr:
    """`offset` plus the sum of weight times term. Each variable's terms merge into one table whose least entry is 0."""
    weights: dict[Expr, int] = {}
    for weight, term in terms:
        if term.op is Op.CONST:
            offset += weight * term.data
        elif term.op is Op.SUM:
            offset += weight * term.data[0]
            for inner, arg in zip(term.data[1], term.args, strict=True):
                weights[arg] = weights.get(arg, 0) + weight * inner
        else:
            weights[term] = weights.get(term, 0) + weight
    merged: dict[Expr, int] = {}
    leaves: dict[int, list[Expr]] = {}
    for term, weight in weights.items():
        if term.op is Op.TABLE:
            leaves.setdefault(term.scope, []).append(term)
        elif weight:
            merged[term] = weight
    for same in leaves.values():
        leaf = same[0]
        if len(same) > 1 or weights[leaf] != 1 or leaf.lo:
            columns = [[weights[term] * value for value in term.data[1]] for term in same]
            totals = [sum(row) for row in zip(*columns, strict=True)]
            least = min(totals)
            offset += least
            leaf = table(leaf.data[0], [total - least for total in totals])
        if leaf.scope:
            merged[leaf] = 1
    args = sorted(merged, key=_RANK)
    if len(args) == 1 and merged[args[0]] == 1 and not offset:
        return args[0]
    if len(args) == 1 and args[0].op is Op.TABLE:  # as `_make` would, but this is the inner loop of a diagram
        return node(Op.TABLE, (), (args[0].data[0], tuple([value + offset for value in args[0].data[1]])))
    return _make(Op.SUM, args, (offset, tuple([merged[arg] for arg in args])))


def add(*terms: Expr) -> Expr:
    return linear([(1, term) for term in terms])


def sub(a: Expr, b: Expr) -> Expr:
    return linear([(1, a), (-1, b)])


def neg(a: Expr) -> Expr:
    return linear([(-1, a)])


def mul(*factors: Expr) -> Expr:
    weight = 1
    rest: list[Expr] = []
    for factor in factors:
        if factor.op is Op.SUM and len(factor.args) == 1 and not factor.data[0]:
            weight *= factor.data[1][0]
            factor = factor.args[0]
        if factor.op is Op.CONST:
            weight *= factor.data
        else:
            rest += factor.args if factor.op is Op.PRODUCT else [factor]
    if all(factor.boolean for factor in rest):
        return linear([(weight, and_(*rest))])
    return linear([(weight, rest[0] if len(rest) == 1 else _make(Op.PRODUCT, sorted(rest, key=_RANK)))])


def power(base: Expr, exponent: int) -> Expr:
    """`base ** exponent` for an exponent of at least 0. The caller bounds the size of the result."""
    if base.op is Op.CONST:
        return const(base.data**exponent)
    if base.op is Op.TABLE:
        return _map(base, lambda value: int(value**exponent))
    if exponent > 2 and base.lo >= -1 and base.hi <= 1:
        exponent = 2 - exponent % 2
    return mul(*[base] * exponent)


def floordiv(a: Expr, b: Expr) -> Expr:
    return a if b is TRUE else _make(Op.DIV, (a, b))


def mod(a: Expr, b: Expr) -> Expr:
    if b.op is Op.CONST and b.data > 0 and a.args:
        a = _reduced(a, b.data)
        if a.lo // b.data == a.hi // b.data:
            return linear([(1, a)], -(a.lo // b.data) * b.data)
    return _make(Op.MOD, (a, b))


def _reduced(a: Expr, modulus: int, depth: int = 4) -> Expr:
    """An expression congruent to `a`, with small constants. `depth` bounds the work on nested polynomials."""
    if a.op is Op.TABLE:
        return _map(a, lambda value: value % modulus)
    if a.op is Op.MOD and a.args[1].op is Op.CONST and a.args[1].data % modulus == 0 and depth:
        return _reduced(a.args[0], modulus, depth - 1)
    if a.op is Op.PRODUCT and depth:
        return mul(*[_reduced(arg, modulus, depth - 1) for arg in a.args])
    if a.op is not Op.SUM or not depth:
        return a
    offset, terms = a.data[0], []
    for weight, arg in zip(a.data[1], a.args, strict=True):
        if arg.op is Op.TABLE:
            first = arg.data[1][0]
            offset += first
            terms.append((1, table(arg.data[0], [(value - first) % modulus for value in arg.data[1]])))
        else:
            terms.append((weight % modulus, _reduced(arg, modulus, depth - 1)))
    return linear(terms, offset % modulus)


def abs_(a: Expr) -> Expr:
    if a.lo >= 0:
        return a
    return neg(a) if a.hi <= 0 else _make(Op.ABS, (min(a, neg(a), key=_RANK),))


def min_(*args: Expr) -> Expr:
    best = min(args, key=lambda arg: arg.hi)
    return _extreme(Op.MIN, [best, *[arg for arg in args if arg.lo < best.hi]])


def max_(*args: Expr) -> Expr:
    best = max(args, key=lambda arg: arg.lo)
    return _extreme(Op.MAX, [best, *[arg for arg in args if arg.hi > best.lo]])


def _extreme(op: Op, args: list[Expr]) -> Expr:
    flat = sorted({inner for arg in args for inner in (arg.args if arg.op is op else [arg])}, key=_RANK)
    return flat[0] if len(flat) == 1 else _make(op, flat)


# Comparisons


def eq(a: Expr, b: Expr) -> Expr:
    if a is b:
        return TRUE
    if a.op is Op.CONST or b.op is Op.CONST:
        return _equals(b, a.data) if a.op is Op.CONST else _equals(a, b.data)
    if not (a.named or b.named):
        if a.hi < b.lo or b.hi < a.lo:
            return FALSE
        if a.boolean and b.boolean:
            return not_(xor(a, b))
        if Op.SUM in (a.op, b.op):
            return _equals(min(sub(a, b), sub(b, a), key=_RANK), 0)
    return _make(Op.EQ, sorted(_without_shared_renaming([a, b]), key=_RANK))


def _equals(a: Expr, value: Value) -> Expr:
    if a.op is Op.TABLE:
        return table(a.data[0], [1 if result == value else 0 for result in a.data[1]])
    if a.op is Op.CONST:
        return const(a.data == value)
    if a.op is Op.SELECT and not any(option.args for option in a.args[1:]):
        return select(a.args[0], [_equals(option, value) for option in a.args[1:]])
    if not a.named:
        if isinstance(value, str) or not a.lo <= value <= a.hi:
            return FALSE
        if a.boolean:
            return a if value else not_(a)
        if a.op is Op.SUM:
            offset, weights = a.data
            if (value - offset) % gcd(*weights):
                return FALSE
            if value in (a.lo, a.hi):  # every term is at its own extreme
                ends = [
                    arg.lo if (w > 0) == (value == a.lo) else arg.hi for w, arg in zip(weights, a.args, strict=True)
                ]
                return and_(*map(_equals, a.args, ends))
            if len(weights) == 1:
                return _equals(a.args[0], (value - offset) // weights[0])
            a, value = node(Op.SUM, a.args, (0, weights)), value - offset
    return _make(Op.EQ, (a, const(value)))


def _without_shared_renaming(args: list[Expr]) -> list[Expr]:
    """Drop a one-to-one renaming that all the arguments share: it changes no equality among them."""
    if all(arg.op is Op.TABLE for arg in args):
        variable, results = args[0].data
        alike = all(arg.data[1] == results and arg.data[0].domain == variable.domain for arg in args)
        if alike and len(set(results)) == len(results):
            return [var(arg.data[0]) for arg in args]
    return args


def ne(a: Expr, b: Expr) -> Expr:
    return not_(eq(a, b))


def le(a: Expr, b: Expr) -> Expr:
    gap, bound = (a, b.data) if b.op is Op.CONST else (sub(a, b), 0)
    if gap.hi <= bound or gap.lo > bound:
        return const(gap.hi <= bound)
    if gap.boolean:
        return not_(gap)
    if gap.op is Op.SUM and gap.data[0]:
        gap, bound = linear([(1, gap)], -gap.data[0]), bound - gap.data[0]
    return _make(Op.LE, (gap, const(bound)))


def lt(a: Expr, b: Expr) -> Expr:
    return not_(le(b, a))


def member(a: Expr, values: Iterable[Value]) -> Expr:
    wanted = dict.fromkeys(values)
    if a.op is Op.TABLE:
        return table(a.data[0], [1 if result in wanted else 0 for result in a.data[1]])
    return or_(*[_equals(a, value) for value in wanted])


def distinct(*args: Expr) -> Expr:
    if len(set(args)) < len(args):
        return FALSE
    taken = [arg.data for arg in args if arg.op is Op.CONST]
    rest = [arg for arg in args if arg.op is not Op.CONST]
    if len(rest) > 2:
        apart = _make(Op.DISTINCT, sorted(_without_shared_renaming(rest), key=_RANK))
    else:
        apart = ne(*rest) if len(rest) == 2 else TRUE
    return and_(apart, *[not_(member(arg, taken)) for arg in rest]) if taken else apart


# Logic. Any number other than 0 is true.


def truth(a: Expr) -> Expr:
    return a if a.boolean else not_(_equals(a, 0))


def not_(a: Expr) -> Expr:
    if not a.boolean:
        return _equals(a, 0)
    if a.op is Op.TABLE:
        return node(Op.TABLE, (), (a.data[0], tuple([1 - result for result in a.data[1]])))
    return a.args[0] if a.op is Op.NOT else _make(Op.NOT, (a,))


def and_(*args: Expr) -> Expr:
    return _connective(Op.AND, args, TRUE, FALSE)


def or_(*args: Expr) -> Expr:
    return _connective(Op.OR, args, FALSE, TRUE)


def _connective(op: Op, args: Iterable[Expr], neutral: Expr, decisive: Expr) -> Expr:
    kept: set[Expr] = set()
    leaves: dict[int, Expr] = {}
    for outer in map(truth, args):
        for arg in outer.args if outer.op is op else (outer,):
            if arg.op is Op.TABLE:
                other = leaves.get(arg.scope, arg)
                arg = leaves[arg.scope] = arg if other is arg else _make(op, (other, arg))
            elif arg is not neutral:
                kept.add(arg)
            if arg is decisive:
                return decisive
    if any(arg.op is Op.NOT and arg.args[0] in kept for arg in kept):
        return decisive
    flat = sorted([*kept, *leaves.values()], key=_RANK)
    return neutral if not flat else flat[0] if len(flat) == 1 else _make(op, flat)


def implies(a: Expr, b: Expr) -> Expr:
    return or_(not_(a), b)


def xor(*args: Expr) -> Expr:
    """Odd parity. Negations move outside, so flipping two arguments gives the same node."""
    odd: set[Expr] = set()
    flipped = False
    for arg in map(truth, args):
        if arg is TRUE or arg.op is Op.NOT or (arg.op is Op.TABLE and arg.data[1][0]):
            arg, flipped = not_(arg), not flipped
        if arg is not FALSE:
            odd.symmetric_difference_update(arg.args if arg.op is Op.XOR else (arg,))
    flat = sorted(odd, key=_RANK)
    parity = flat[0] if len(flat) == 1 else _make(Op.XOR, flat)
    return not_(parity) if flipped else parity


# Choice


def select(index: Expr, options: Sequence[Expr]) -> Expr:
    """`options[index]`. The index stays within the options."""
    if index.op is Op.CONST:
        return options[int(index.data)]
    if index.op is Op.TABLE:
        position: dict[Expr, int] = {}
        index = _map(index, lambda i: position.setdefault(options[i], len(position)))
        options = list(position)
    if len(set(options)) == 1:
        return options[0]
    if len(options) == 2 and all(option.boolean for option in options):
        no, yes = options
        if no.op is Op.CONST:
            return implies(index, yes) if no.data else and_(index, yes)
        if yes.op is Op.CONST:
            return or_(index, no) if yes.data else and_(not_(index), no)
    return _make(Op.SELECT, (index, *options))


def ite(condition: Expr, yes: Expr, no: Expr) -> Expr:
    return select(truth(condition), (no, yes))


def call(oracle: Oracle, args: Sequence[Expr]) -> Expr:
    return _make(Op.CALL, args, oracle)
