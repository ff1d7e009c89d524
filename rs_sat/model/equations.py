"""Gaussian elimination on long linear conditions: parities, and sums with or without a modulus.

Many long equations over the same unknowns defeat SAT solvers and diagrams alike, yet often amount to short ones.
"""

from __future__ import annotations

from collections.abc import Iterable, Iterator
from functools import lru_cache
from math import gcd

from rs_sat import tuning
from rs_sat.model import ops
from rs_sat.model.expr import Expr, Op

Equation = dict[Expr, int]
"""The weight of each term of a sum that equals 0, perhaps modulo a number. The constant is the weight of TRUE."""


class Equations:
    """Conditions in reduced echelon form, one set of rows for each modulus. Modulus 0 means the integers."""

    def __init__(self) -> None:
        self._rows: dict[int, dict[Expr, Equation]] = {}  # by pivot
        self._without_pivot: list[tuple[int, Equation]] = []  # with a composite modulus, no weight may be invertible
        self._age: dict[Expr, int] = {}
        self._work = 0

    def add(self, condition: Expr) -> list[Expr] | None:
        """Returns conditions that, given the earlier ones, can replace this one. None if it is no long equation."""
        if self._work > tuning.ELIMINATION_TERMS or (parsed := equation(condition)) is None:
            return None
        modulus, row = parsed
        rows, size = self._rows.setdefault(modulus, {}), _size(row)
        for term in row:
            self._age.setdefault(term, len(self._age))
        for pivot in [term for term in row if term in rows]:
            row = self._cancel(row, rows[pivot], pivot, modulus)
        implied = [_condition(modulus, row) if _size(row) < size else condition]
        usable = [term for term, w in row.items() if term is not ops.TRUE and (not modulus or gcd(w, modulus) == 1)]
        if not usable:
            if row:
                self._without_pivot.append((modulus, row))
            return implied
        pivot = max(usable, key=self._age.__getitem__)  # a newcomer is in no other row, so nothing fills in
        self._work += len(rows)
        for other in [other for other in rows if pivot in rows[other]]:
            was_long = len(rows[other]) > tuning.SHORT_EQUATION_VARIABLES
            rows[other] = self._cancel(rows[other], row, pivot, modulus)
            if was_long and len(rows[other]) <= tuning.SHORT_EQUATION_VARIABLES:
                implied.append(_condition(modulus, rows[other]))
        rows[pivot] = row
        return implied

    def _cancel(self, row: Equation, by: Equation, pivot: Expr, modulus: int) -> Equation:
        self._work += len(row) + len(by)
        if modulus:
            factor, result = row[pivot] * pow(by[pivot], -1, modulus), row.copy()
            for term, weight in by.items():
                result[term] = (result.get(term, 0) - factor * weight) % modulus
            return {term: weight for term, weight in result.items() if weight}
        factor, result = row[pivot], {term: weight * by[pivot] for term, weight in row.items()}
        for term, weight in by.items():
            result[term] = result.get(term, 0) - factor * weight
        common = gcd(*result.values())
        return {term: weight // common for term, weight in result.items() if weight}

    def rows(self) -> list[tuple[int, Equation]]:
        return self._without_pivot + [(modulus, row) for modulus, rows in self._rows.items() for row in rows.values()]


def eliminated(conditions: Iterable[Expr]) -> list[Expr]:
    """Equivalent conditions, with the long equations in echelon form if that is smaller."""
    conditions = list(conditions)
    long = tuple([condition for condition in conditions if _linear(condition)])
    if len(long) < 2:
        return conditions
    return [condition for condition in conditions if not _linear(condition)] + list(_echelon(long))


@lru_cache(maxsize=4)
def _echelon(conditions: tuple[Expr, ...]) -> tuple[Expr, ...]:
    equations = Equations()
    left = [condition for condition in conditions if equations.add(condition) is None]
    before = sum(_size(parsed[1]) for parsed in map(equation, conditions) if parsed)
    if sum(_size(row) for _, row in equations.rows()) >= before:
        return conditions
    return (*[_condition(*row) for row in equations.rows()], *left)


def _linear(condition: Expr) -> tuple[int, Expr, int] | None:
    """Reads a long condition as `total % modulus == value`, and returns the modulus, the total and the value."""
    if condition.scope.bit_count() <= tuning.SHORT_EQUATION_VARIABLES:
        return None
    left, value = condition, 1
    if condition.op is Op.NOT:
        left, value = condition.args[0], 0
    elif condition.op is Op.EQ and condition.args[1].op is Op.CONST and not condition.args[0].named:
        left, value = condition.args[0], condition.args[1].data
    if left.op is Op.MOD and left.args[0].op is Op.SUM and left.args[1].op is Op.CONST and left.args[1].data > 1:
        return left.args[1].data, left.args[0], value
    return (2, left, value) if left.op is Op.XOR else (0, left, value) if left.op is Op.SUM else None


def equation(condition: Expr) -> tuple[int, Equation] | None:
    """The modulus and the row of a long linear condition."""
    found = _linear(condition)
    if found is None:
        return None
    modulus, total, value = found
    offset, weights = total.data if total.op is Op.SUM else (0, [1] * len(total.args))
    row = {ops.TRUE: offset - value}
    for weight, arg in zip(weights, total.args, strict=True):
        for term, inner in _terms(arg, modulus):
            row[term] = row.get(term, 0) + weight * inner
    return modulus, {term: w for term, weight in row.items() if (w := weight % modulus if modulus else weight)}


def _terms(arg: Expr, modulus: int) -> Iterator[tuple[Expr, int]]:
    """Splits a table into weighted terms: its variable if the table is linear, or else a test for each value."""
    if arg.op is not Op.TABLE:
        yield arg, 1
        return
    variable, results = arg.data
    line = ops.straight_line(variable.domain, results, modulus)
    if line and variable.domain[1] == variable.domain[0] + 1:
        yield from ((ops.var(variable), line[0]), (ops.TRUE, line[1]))
        return
    yield ops.TRUE, results[0]
    for value, result in zip(variable.domain, results, strict=True):
        if result != results[0]:
            yield ops.table(variable, [int(other == value) for other in variable.domain]), result - results[0]


def _size(row: Equation) -> int:
    return sum(1 + weight.bit_length() // 8 for term, weight in row.items() if term is not ops.TRUE)


def _condition(modulus: int, row: Equation) -> Expr:
    if modulus == 2 and all(term.boolean for term in row):
        return ops.not_(ops.xor(*row))
    total = ops.linear((weight, term) for term, weight in row.items())
    return ops.eq(ops.mod(total, ops.const(modulus)) if modulus else total, ops.FALSE)
