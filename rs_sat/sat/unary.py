"""Quantities with few values, as one literal a value. They propagate well, but their size grows with their range."""

from __future__ import annotations

from collections.abc import Callable, Iterable, Sequence
from itertools import pairwise
from typing import Any

from rs_sat.sat.cnf import FALSE, TRUE, Cnf


class Unary:
    """A value given by literals for "equals v", for "is at least v", or both. A missing kind is made on first use."""

    def __init__(self, cnf: Cnf, equal: dict[Any, int] | None = None, at_least: dict[int, int] | None = None) -> None:
        self._cnf, self._equal, self._at_least = cnf, equal, at_least
        self.values: list[Any] = list(equal or at_least or ())

    @property
    def equal(self) -> dict[Any, int]:
        if self._equal is None:
            steps = pairwise([*self.at_least.values(), FALSE])
            self._equal = {v: self._cnf.and_((a, -b)) for v, (a, b) in zip(self.values, steps, strict=True)}
        return self._equal

    @property
    def at_least(self) -> dict[int, int]:
        """The literals, in ascending order of their values."""
        if self._at_least is None:
            least, *others = sorted(self.values)
            above, steps = FALSE, []
            for value in reversed(others):
                above = self._cnf.or_((self.equal[value], above))
                steps.append((value, above))
            self._at_least = dict([(least, TRUE), *reversed(steps)])
        return self._at_least

    def exceeds(self, bound: int) -> int:
        return next((lit for value, lit in self.at_least.items() if value > bound), FALSE)

    def among(self, values: Iterable[Any]) -> int:
        wanted = set(values)
        inside = [lit for value, lit in self.equal.items() if value in wanted]
        if 2 * len(inside) <= len(self.values):
            return self._cnf.or_(inside)
        return -self._cnf.or_([lit for value, lit in self.equal.items() if value not in wanted])

    def map(self, function: Callable[[Any], Any]) -> Unary:
        sources: dict[Any, list[Any]] = {}
        for value in self.values:
            sources.setdefault(function(value), []).append(value)
        if len(sources) == 2:
            (first, values), (second, _) = sources.items()
            return Unary(self._cnf, {first: self.among(values), second: -self.among(values)})
        if len(sources) == 1:
            return Unary(self._cnf, dict.fromkeys(sources, TRUE))
        return Unary(self._cnf, {y: self._cnf.or_([self.equal[x] for x in xs]) for y, xs in sources.items()})

    def scaled(self, weight: int, offset: int = 0) -> Unary:
        if weight > 0 and self._at_least is not None:
            return Unary(self._cnf, at_least={weight * v + offset: lit for v, lit in self._at_least.items()})
        return Unary(self._cnf, {weight * v + offset: lit for v, lit in self.equal.items()})


def fresh(cnf: Cnf, values: Iterable[Any]) -> Unary:
    distinct = list(dict.fromkeys(values))
    return Unary(cnf, dict(zip(distinct, cnf.one_hot(len(distinct)), strict=True)))


def add(cnf: Cnf, a: Unary, b: Unary) -> Unary:
    """A node of a totalizer, in both directions: the bounds of any two of a, b and the sum give those of the third."""
    least, *sums = sorted({x + y for x in a.values for y in b.values})
    at_least = {least: TRUE, **{total: cnf.fresh() for total in sums}}
    above = dict(zip(at_least, [*list(at_least.values())[1:], FALSE], strict=True))
    for total in sums:
        cnf.add(-above[total], at_least[total])
    steps_a, steps_b = (list(zip(n.at_least, pairwise([*n.at_least.values(), FALSE]), strict=True)) for n in (a, b))
    for x, (reaches_x, passes_x) in steps_a:
        for y, (reaches_y, passes_y) in steps_b:
            cnf.add(-reaches_x, -reaches_y, at_least[x + y])
            cnf.add(passes_x, passes_y, -above[x + y])
    return Unary(cnf, at_least=at_least)


def combine(cnf: Cnf, a: Unary, b: Unary, function: Callable[[Any, Any], Any]) -> Unary:
    """Any function of two small quantities."""
    result = fresh(cnf, [function(x, y) for x in a.values for y in b.values])
    for x, is_x in a.equal.items():
        partners: dict[Any, list[int]] = {z: [] for z in result.values}
        for y, is_y in b.equal.items():
            cnf.add(-is_x, -is_y, result.equal[function(x, y)])
            partners[function(x, y)].append(is_y)
        for z, lits in partners.items():
            cnf.add(-is_x, -result.equal[z], *lits)
    return result


def equals(cnf: Cnf, a: Unary, b: Unary) -> int:
    if min(len(a.values), len(b.values)) == 1:
        return a.among(b.values) if len(b.values) == 1 else b.among(a.values)
    same = cnf.fresh()
    for one, other in ((a, b), (b, a)):
        for value, lit in one.equal.items():
            cnf.add(-same, -lit, other.equal.get(value, FALSE))
    for value, lit in a.equal.items():
        cnf.add(same, -lit, -b.equal.get(value, FALSE))
    return same


def extreme(cnf: Cnf, args: Sequence[Unary], largest: bool) -> Unary:
    gate = cnf.or_ if largest else cnf.and_
    values = sorted({value for arg in args for value in arg.values})
    return Unary(cnf, at_least={value: gate([arg.exceeds(value - 1) for arg in args]) for value in values})


def select(cnf: Cnf, selectors: Sequence[int], options: Sequence[Unary]) -> Unary:
    result = fresh(cnf, [value for option in options for value in option.values])
    for selector, option in zip(selectors, options, strict=True):
        for value, lit in result.equal.items():
            cnf.add(-selector, -option.equal.get(value, FALSE), lit)
            if len(result.values) > 2:
                cnf.add(-selector, option.equal.get(value, FALSE), -lit)
    return result


def holders(args: Sequence[Unary]) -> list[list[int]]:
    """For each value, the literals that say that an argument has it."""
    by_value: dict[Any, list[int]] = {}
    for arg in args:
        for value, lit in arg.equal.items():
            by_value.setdefault(value, []).append(lit)
    return list(by_value.values())


def distinct(cnf: Cnf, args: Sequence[Unary]) -> int:
    columns = holders(args)
    if len(columns) < len(args):
        return FALSE
    apart = -cnf.or_([cnf.two_of(column) for column in columns])
    if len(columns) == len(args):  # implied, but only by a pigeonhole argument that solvers are slow to find
        for column in columns:
            cnf.add(-apart, *column)
    return apart


def require_distinct(cnf: Cnf, args: Sequence[Unary]) -> None:
    """With as many values as arguments this is a bijection: exactly one in both directions."""
    columns = holders(args)
    if len(columns) < len(args):
        cnf.add()
    for column in columns:
        (cnf.exactly_one if len(columns) == len(args) else cnf.at_most_one)(column)
