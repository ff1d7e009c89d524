"""What a part of an expression stands for while it is being read."""

from __future__ import annotations

from collections.abc import Iterable
from typing import NamedTuple, TypeAlias

from rs_sat.model import ops
from rs_sat.model.expr import Expr, Op, Value

Kinds = frozenset[str | None]
"""The names that something can take, with None for any number."""

NUMBERS: Kinds = frozenset([None])


class Term(NamedTuple):
    """One value. It remembers the variables and names in its text, which `expr` may have simplified away."""

    expr: Expr
    mentions: int = 0  # bit i is set if the variable of index i is named
    kinds: Kinds = NUMBERS

    @property
    def literal(self) -> bool:
        return self.expr.op is Op.CONST and not self.mentions


Item: TypeAlias = "int | Term | list[Item]"
"""A constant number is a plain `int`, which keeps the arithmetic of indices cheap."""


class Refusal(Exception):
    """A fault in an expression. The parser adds the place: that of `culprit`, if it is one of the operands."""

    def __init__(self, message: str, culprit: Item | None = None) -> None:
        super().__init__(message)
        self.message = message
        self.culprit = culprit


def kinds_of(values: Iterable[Value]) -> Kinds:
    return frozenset(value if isinstance(value, str) else None for value in values)


def name_term(name: str) -> Term:
    return Term(ops.const(name), 0, frozenset([name]))


def scalar(item: Item) -> Term:
    if isinstance(item, list):
        raise Refusal("this is a list where one value is needed; index it, or use sum(...), all(...) or any(...)", item)
    return Term(ops.const(item)) if isinstance(item, int) else item


def number(item: Item) -> Term:
    term = scalar(item)
    if term.expr.named:
        example = min(filter(None, term.kinds), default="")
        raise Refusal(f"a named value such as {example!r} is no number or truth value; test it with ==, != or in", item)
    return term


def constant(item: Item, role: str) -> int:
    if isinstance(item, int):
        return item
    expr = number(item).expr
    if expr.op is not Op.CONST:
        remedy = "to choose by a variable, write `x if c else y` or {0: x, 1: y}[i]"
        raise Refusal(f"{role} must be a constant; {remedy}", item)
    return int(expr.data)


def sequence(item: Item) -> list[Item]:
    if not isinstance(item, list):
        raise Refusal("this is one value where a list is needed; give an array, [a, b] or range(...)", item)
    return item
