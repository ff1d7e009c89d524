"""Predicates that are functions, such as a running sum, as numbers and not as one truth for each value.

Atoms that differ only in their last argument form a family. If its rules test a few slots and other such families, and
never derive two of its atoms together, it is a table over those. A table that adds them up becomes a sum again.
"""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Mapping, Sequence
from functools import cached_property
from typing import Any, NamedTuple

import clingo

from rs_sat import tuning
from rs_sat.formats.asp.grounding import Ground
from rs_sat.formats.asp.recover import takes
from rs_sat.formats.asp.relations import positions_of, worth_listing
from rs_sat.formats.asp.stable import StableModels
from rs_sat.formats.logic.tables import count_worlds, from_table
from rs_sat.model import ops
from rs_sat.model.expr import Expr, Op, Value, Variable, postorder, variables_of
from rs_sat.model.rewrite import REBUILD, substitute

_Family = frozenset[tuple[int, int]]
"""Each atom, with the number that stands for it."""


class Function(NamedTuple):
    """`values` holds every value that `expr` can take."""

    expr: Expr
    values: frozenset[Any]


class Quantities:
    """While a table is built, each family that its rules test is a temporary variable, called a stand-in."""

    def __init__(self, ground: Ground, models: StableModels, slots: int) -> None:
        self._ground, self._models, self._slots = ground, models, slots
        self._stand_ins: dict[_Family, Variable | None] = {}
        self._meanings: dict[int, Expr] = {}  # of each stand-in, by its index
        self._depth = 0

    def function(self, values: Mapping[int, Value], nothing: Value) -> Function | None:
        """The value of whichever atom holds. None unless the rules plainly show that at most one does."""
        bodies: list[list[Expr]] = []
        heads: list[Value] = []
        for atom, value in values.items():
            truth = self._models.truth(atom)
            found = [[truth]] if not truth.args else self._bodies(atom)
            if found is None or truth.scope >> self._slots:
                return None
            for body in found:
                if ops.FALSE not in body:
                    bodies.append([test for test in body if test is not ops.TRUE])
                    heads.append(value)
        variables = variables_of({test for body in bodies for test in body})
        if not variables or not worth_listing(variables, len(bodies)):
            return None
        results = [nothing] * count_worlds(variables)
        for value, positions in zip(heads, positions_of(variables, bodies), strict=True):
            for position in positions:
                if results[position] not in (nothing, value):
                    return None
                results[position] = value
        return Function(self._without_stand_ins(from_table(variables, results)), frozenset(results))

    def _bodies(self, atom: int) -> list[list[Expr]] | None:
        """The atom's rules, as tests of one slot or stand-in each."""
        bodies = []
        for rule in self._models.rules[atom]:
            tests = [self._test(literal) for literal in rule.body] if rule.weights is None else [None]
            if None in tests:
                return None
            bodies.append([test for test in tests if test is not None])
        return bodies

    def _test(self, literal: int) -> Expr | None:
        truth = self._models.truth(literal)
        if truth.scope >> self._slots:
            return None
        if not truth.args:
            return truth
        family, number = self._families.get(abs(literal), (frozenset([(abs(literal), 1)]), 1))
        if family not in self._stand_ins and self._depth < tuning.PREDICATE_DEPTH:
            self._stand_ins[family] = None  # which ends recursion through the family itself
            self._depth += 1
            found = self.function(dict(family), min(number for _, number in family) - 1)
            self._depth -= 1
            if found:
                index = self._slots + len(self._meanings)
                self._stand_ins[family], self._meanings[index] = Variable(index, "", sorted(found.values)), found.expr
        stand_in = self._stand_ins.get(family)
        if stand_in is None:
            return None
        return takes(stand_in, number) if literal > 0 else ops.not_(takes(stand_in, number))

    @cached_property
    def _families(self) -> dict[int, tuple[_Family, int]]:
        members: dict[object, list[tuple[clingo.Symbol, int]]] = defaultdict(list)
        for atom in self._ground.control.symbolic_atoms:
            if arguments := (symbol := atom.symbol).arguments:
                members[symbol.name, symbol.positive, *arguments[:-1]].append((arguments[-1], atom.literal))
        families: dict[int, tuple[_Family, int]] = {}
        for pairs in members.values():
            numeric = all(last.type is clingo.SymbolType.Number for last, _ in pairs)
            family = frozenset((atom, last.number if numeric else i) for i, (last, atom) in enumerate(pairs) if atom)
            families |= {atom: (family, number) for atom, number in family}
        return families

    def _without_stand_ins(self, expr: Expr) -> Expr:
        new: dict[Expr, Expr] = {}
        for node in postorder([expr]):
            if node.args:
                new[node] = REBUILD[node.op]([new.get(arg, arg) for arg in node.args], node.data)
            elif node.op is Op.TABLE and node.data[0].index in self._meanings:
                new[node] = _applied(node.data[0], node.data[1], self._meanings[node.data[0].index])
        return new.get(expr, expr)


def _applied(variable: Variable, results: Sequence[Any], inner: Expr) -> Expr:
    """The table with `inner` in place of its variable, as a line, a remainder or a comparison if it is one."""
    table = ops.table(variable, results)
    pairs: list[tuple[Any, Any]] = list(zip(variable.domain, results, strict=True))
    if not table.named:
        (x0, y0), (x1, y1) = pairs[:2]
        slope = (y1 - y0) // (x1 - x0)
        if len(pairs) > 2 and all(y == y0 + slope * (x - x0) for x, y in pairs):
            return ops.linear([(slope, inner)], y0 - slope * x0)
        if table.hi > 0 and all(y == x % (table.hi + 1) for x, y in pairs):
            return ops.mod(inner, ops.const(table.hi + 1))
        if table.boolean and sum(results) in (1, len(pairs) - 1):
            rare = int(sum(results) == 1)
            test = ops.eq(inner, ops.const(pairs[results.index(rare)][0]))
            return test if rare else ops.not_(test)
    if inner.op is Op.SUM and inner.hi - inner.lo < 4 * len(pairs):  # A quarter of the options or more are used.
        result_of = dict(pairs)
        options = [ops.const(result_of.get(x, results[0])) for x in range(inner.lo, inner.hi + 1)]
        return ops.select(ops.linear([(1, inner)], -inner.lo), options)
    return substitute([table], {variable.index: inner})[0]
