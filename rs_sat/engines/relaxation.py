"""A set of assignments that holds every solution, whose size is known and from which uniform draws are cheap."""

from __future__ import annotations

from collections import Counter
from collections.abc import Iterator, Sequence
from math import prod
from typing import NamedTuple

import numpy as np

from rs_sat.model import ops
from rs_sat.model.columns import Column, evaluate_columns
from rs_sat.model.equations import Equations
from rs_sat.model.expr import Expr, Op, indices
from rs_sat.model.presolve import System


class _Step(NamedTuple):
    """Draws some variables. Then it gives the `solved` variable the value of `expr` or, without one, checks `expr`."""

    drawn: list[int]
    solved: int | None
    expr: Expr


class Relaxation:
    """Each variable takes any allowed value, except that each linear equation decides one of its variables.

    Every variable of the scope has to be read by some condition.
    """

    def __init__(self, system: System, scope: Sequence[int], conditions: Sequence[Expr]) -> None:
        solved = dict(_solved(conditions))
        self._system, self._allowed = system, {i: np.array(indices(system.allowed[i]), np.int32) for i in scope}
        self._steps = list(_in_order(solved, conditions))
        self.size = prod(len(places) for index, places in self._allowed.items() if index not in solved)

    def solutions_among(self, draws: int, random: np.random.Generator) -> tuple[Column, dict[int, Column]]:
        """Which of so many independent, uniform draws satisfy all the conditions, and each variable's places in those.

        A variable is drawn only when it is first read, since most draws fail long before their end.
        """
        alive, places = np.arange(draws), dict[int, Column]()
        for drawn, solved, expr in self._steps:
            if not len(alive):
                break
            for index in drawn:
                places[index] = self._allowed[index].take(random.integers(len(self._allowed[index]), size=len(alive)))
            [fits] = evaluate_columns([expr], places, len(alive))
            if solved is not None:
                places[solved], fits = self._places_of(solved, fits)
            kept = np.flatnonzero(fits)
            if len(kept) < len(alive):
                alive, places = alive[kept], {index: column.take(kept) for index, column in places.items()}
        return alive, places

    def _places_of(self, index: int, values: Column) -> tuple[Column, Column]:
        """Where these values stand in the variable's domain, and whether they are allowed at all."""
        allowed = np.array(self._system.values(index))
        rising = np.argsort(allowed)
        nearest = rising.take(np.searchsorted(allowed[rising], values), mode="clip")
        return self._allowed[index].take(nearest), allowed.take(nearest) == values


def _solved(conditions: Sequence[Expr]) -> Iterator[tuple[int, Expr]]:
    """Variables with the value that they have in every solution. No such value reads another of these variables."""
    equations = Equations()
    for condition in conditions:
        equations.add(condition)
    rows = [row for modulus, row in equations.rows() if not modulus]
    readers = Counter(index for row in rows for term in row for index in indices(term.scope))
    for row in rows:
        for term, weight in row.items():
            if term.op is Op.TABLE and readers[term.data[0].index] == 1 and term is ops.var(term.data[0]):
                rest = ops.linear((-w, other) for other, w in row.items() if other is not term)
                yield term.data[0].index, ops.floordiv(rest, ops.const(weight))
                break


def _in_order(solved: dict[int, Expr], conditions: Sequence[Expr]) -> Iterator[_Step]:
    """Next is whatever needs the fewest new variables, so that a draw fails as early as it can."""
    waiting = [(None, condition) for condition in conditions] + list(solved.items())
    known, unsolved = 0, sum(1 << index for index in solved)
    while waiting:
        ready = [each for each in waiting if not each[1].scope & unsolved]
        index, expr = step = min(ready, key=lambda each: (each[1].scope & ~known).bit_count())
        waiting.remove(step)
        yield _Step(indices(expr.scope & ~known), index, expr)
        known |= expr.scope
        if index is not None:
            known, unsolved = known | 1 << index, unsolved & ~(1 << index)
