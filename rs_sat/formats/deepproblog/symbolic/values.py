"""Values that depend on the world. An integer is an expression where possible, and anything else is a table."""

from __future__ import annotations

from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np

from rs_sat import tuning
from rs_sat.diagrams.budget import Budget
from rs_sat.errors import GaveUp
from rs_sat.formats.logic.tables import count_worlds, from_table, size
from rs_sat.model import ops
from rs_sat.model.columns import Column, evaluate_columns
from rs_sat.model.expr import Expr, Value, Variable, variables_of


@dataclass(frozen=True, eq=False)
class Table:
    """`codes` has an axis for each variable, and says which of the `options` is the value in each of their worlds."""

    variables: tuple[Variable, ...]
    codes: Column
    options: Sequence[Any]

    @classmethod
    def of(cls, value: Any) -> Table:
        """The table of an expression or of a plain value."""
        if isinstance(value, Table):
            return value
        if not isinstance(value, Expr):
            return cls((), np.zeros((), np.intp), [value])
        variables = axes(variables_of([value]))
        shape, worlds = shape_of(variables), count_worlds(variables)
        if worlds * size([value]) > tuning.TABLE_CELLS_AT_ONCE:
            raise GaveUp
        places = {v.index: column.ravel() for v, column in zip(variables, np.indices(shape), strict=True)}
        options, codes = np.unique(evaluate_columns([value], places, worlds)[0], return_inverse=True)
        return cls(variables, codes.reshape(shape), list(map(int, options.tolist())))

    def spread(self, variables: Sequence[Variable]) -> Column:
        """The codes in each world of these variables, which include its own."""
        sparse = self.codes.reshape([len(v.domain) if v in self.variables else 1 for v in variables])
        return np.broadcast_to(sparse, shape_of(variables))

    def expression(self, values: Iterable[Value]) -> Expr:
        """The function that has these values in the place of the options."""
        results = list(values)
        if len(set(results)) == 1:
            return ops.const(results[0])
        return from_table(self.variables, [results[code] for code in self.codes.ravel().tolist()])

    def where(self, test: Callable[[Any], Any]) -> Expr:
        return self.expression(int(bool(test(option))) for option in self.options)


def axes(variables: Iterable[Variable]) -> tuple[Variable, ...]:
    """The variables in order, if a table over them is small enough."""
    ordered = tuple(sorted(set(variables), key=lambda variable: variable.index))
    if count_worlds(ordered) > tuning.TABLE_WORLDS or len(ordered) > tuning.TABLE_WORLDS.bit_length():
        raise GaveUp
    return ordered


def shape_of(variables: Iterable[Variable]) -> list[int]:
    return [len(variable.domain) for variable in variables]


def pointwise(function: Callable[..., Any], values: Sequence[Any], budget: Budget) -> Table:
    """Calls the function once for each combination of the values that occurs in some world."""
    tables = list(map(Table.of, values))
    variables = axes(variable for table in tables for variable in table.variables)
    columns = [table.spread(variables).ravel() for table in tables]
    combination = first = np.zeros(count_worlds(variables), np.intp)
    for table, column in zip(tables, columns, strict=True):
        _, first, combination = np.unique(combination * len(table.options) + column, True, True)
    budget.spend(100 + len(combination) // 10 + 2 * len(first))
    arguments = [[t.options[code] for code in c[first].tolist()] for t, c in zip(tables, columns, strict=True)]
    numbered: dict[Any, tuple[int, Any]] = {}
    codes = [
        # Python finds 1 equal to 1.0, and 0.0 to -0.0, but ProbLog does not.
        numbered.setdefault((repr(result),) if type(result) is float else result, (len(numbered), result))[0]
        for result in map(function, *arguments)
    ]
    options = [result for _, result in numbered.values()]
    return Table(variables, np.array(codes)[combination].reshape(shape_of(variables)), options)


def alternatives(value: Expr | Table, budget: Budget) -> list[tuple[Any, Expr]]:
    """Each value that this may have, with the condition that it does."""
    if isinstance(value, Table):
        budget.spend(value.codes.size + 20 * len(value.options))
        position = value.expression(range(len(value.options)))
        return [(option, ops.eq(position, ops.const(code))) for code, option in enumerate(value.options)]
    # Its range may hold values that it never has, but going through its worlds to find them pays only for a few.
    if count_worlds(variables_of([value])) <= min(100 * (value.hi - value.lo + 1), tuning.TABLE_WORLDS):
        numbers = Table.of(value).options
    else:
        budget.spend(20 * min(value.hi - value.lo, tuning.SYMBOLIC_UNITS))
        numbers = range(value.lo, value.hi + 1)
    return [(number, ops.eq(value, ops.const(number))) for number in numbers]
