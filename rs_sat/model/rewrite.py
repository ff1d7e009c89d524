"""Putting expressions in the place of variables and of calls, and splitting conjunctions."""

from __future__ import annotations

from collections.abc import Callable, Iterable, Mapping, Sequence
from math import prod
from typing import Any

from rs_sat.model import ops
from rs_sat.model.expr import Expr, Op, Value, Variable, postorder, variables_of

REBUILD: dict[Op, Callable[[Sequence[Expr], Any], Expr]] = {
    Op.SUM: lambda args, data: ops.linear(zip(data[1], args, strict=True), data[0]),
    Op.PRODUCT: lambda args, _: ops.mul(*args),
    Op.DIV: lambda args, _: ops.floordiv(*args),
    Op.MOD: lambda args, _: ops.mod(*args),
    Op.ABS: lambda args, _: ops.abs_(*args),
    Op.MIN: lambda args, _: ops.min_(*args),
    Op.MAX: lambda args, _: ops.max_(*args),
    Op.EQ: lambda args, _: ops.eq(*args),
    Op.LE: lambda args, _: ops.le(*args),
    Op.DISTINCT: lambda args, _: ops.distinct(*args),
    Op.NOT: lambda args, _: ops.not_(*args),
    Op.AND: lambda args, _: ops.and_(*args),
    Op.OR: lambda args, _: ops.or_(*args),
    Op.XOR: lambda args, _: ops.xor(*args),
    Op.SELECT: lambda args, _: ops.select(args[0], args[1:]),
    Op.CALL: lambda args, oracle: ops.call(oracle, args),
}
"""For each kind of inner node, the function that builds it in normal form from new arguments and its data."""


def substitute(roots: Sequence[Expr], replacements: Mapping[int, Expr]) -> list[Expr]:
    """Replace variables, given by index, all at once. A replacement stays within its variable's domain."""
    scope = sum(1 << index for index in replacements)
    new: dict[Expr, Expr] = {}
    for old in postorder(roots, scope=scope):
        if old.op is Op.TABLE:
            variable, results = old.data
            new[old] = _compose(variable, results, replacements[variable.index])
        else:
            new[old] = REBUILD[old.op]([new.get(arg, arg) for arg in old.args], old.data)
    return [new.get(root, root) for root in roots]


def calls_in(roots: Iterable[Expr]) -> list[Expr]:
    return [node for node in postorder(roots) if node.op is Op.CALL]


def is_opaque(roots: Iterable[Expr]) -> bool:
    return any(call.named for call in calls_in(roots))


def written_out(root: Expr) -> Expr:
    """The same function with a table in the place of each opaque label. Raises Declined if one is too large."""
    new: dict[Expr, Expr] = {}
    for old in postorder([root]):
        args = [new.get(arg, arg) for arg in old.args]
        if old.op is Op.CALL and old.named:
            given = {parameter.index: arg for parameter, arg in zip(old.data.parameters, args, strict=True)}
            new[old] = substitute([old.data.written_out()], given)[0]
        elif any(arg in new for arg in old.args):
            new[old] = REBUILD[old.op](args, old.data)
    return new.get(root, root)


def cases_of(expr: Expr) -> int:
    """How many assignments the variables of an expression have."""
    return prod(len(variable.domain) for variable in variables_of([expr]))


def by_cases(expr: Expr) -> Expr:
    """The same function with no calls, as choices by one variable after another. Every case is evaluated."""
    if not calls_in([expr]):
        return expr
    variable = variables_of([expr])[0]
    options = [by_cases(substitute([expr], {variable.index: ops.const(value)})[0]) for value in variable.domain]
    return ops.select(ops.table(variable, range(len(options))), options)


def clamped(wide: Variable, domain: Sequence[Value]) -> Expr:
    """Stands in for a variable whose `domain` was widened. New values act as its first, so no range changes."""
    known = set(domain)
    return ops.table(wide, [value if value in known else domain[0] for value in wide.domain])


def _compose(variable: Variable, results: tuple[Any, ...], inner: Expr) -> Expr:
    if results == variable.domain:
        return inner
    if inner.op is Op.CONST:
        return ops.const(results[variable.domain.index(inner.data)])
    if inner.op is Op.TABLE:
        result_of = dict(zip(variable.domain, results, strict=True))
        return ops.table(inner.data[0], [result_of[value] for value in inner.data[1]])
    if inner.op is Op.SELECT:
        return ops.select(inner.args[0], [_compose(variable, results, option) for option in inner.args[1:]])
    position = ops.linear((i, ops.eq(inner, ops.const(value))) for i, value in enumerate(variable.domain))
    return ops.select(position, [ops.const(result) for result in results])


def conjuncts(conditions: Iterable[Expr]) -> list[Expr]:
    """The smallest parts that must all hold, each once and in order. `TRUE` is dropped."""
    found: dict[Expr, None] = {}
    seen: set[Expr] = {ops.TRUE}
    stack = list(conditions)[::-1]
    while stack:
        condition = stack.pop()
        if condition in seen:
            continue
        seen.add(condition)
        if condition.op is Op.AND:
            stack += condition.args[::-1]
        elif condition.op is Op.NOT and condition.args[0].op is Op.OR:
            stack += [ops.not_(arg) for arg in condition.args[0].args[::-1]]
        else:
            found[condition] = None
    return list(found)
