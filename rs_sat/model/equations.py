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

Row = dict[Expr, int]
"""The terms of a sum that is 0, modulo something or outright. The constant is the weight of TRUE."""


class Equations:
    """Conditions in reduced echelon form, one set of rows for each modulus. Modulus 0 means the integers."""

    def __init__(self) -> None:
        self._rows: dict[int, dict[Expr, Row]] = {}  # by pivot
        self._stuck: list[tuple[int, Row]] = []  # with a composite modulus, a row may have no invertible weight
        self._age: dict[Expr, int] = {}
        self._work = 0

    def add(self, condition: Expr) -> list[Expr] | None:
        """Conditions that, with those added before, say the same as this one. None if it is no long equation."""
        if self._work > tuning.ELIMINATION_TERMS or (parsed := equation(condition)) is None:
            return None
        modulus, row = parsed
        rows, size = self._rows.setdefault(modulus, {}), _size(row)
        for term in row:
            self._age.setdefault(term, len(self._age))
        for pivot in [term for term in row if term in rows]:
            row = self._cancel(row, rows[pivot], pivot, modulus)
        news = [_condition(modulus, row) if _size(row) < size else condition]
        usable = [term for term, w in row.items() if term is not ops.TRUE and (not modulus or gcd(w, modulus) == 1)]
        if not usable:
            self._stuck += [(modulus, row)] * bool(row)
            return news
        pivot = max(usable, key=self._age.__getitem__)  # a newcomer is in no other row, so nothing fills in
        self._work += len(rows)
        for other in [other for other in rows if pivot in rows[other]]:
            was_long = len(rows[other]) > tuning.SHORT_EQUATION_VARIABLES
            rows[other] = self._cancel(rows[other], row, pivot, modulus)
            if was_long and len(rows[other]) <= tuning.SHORT_EQUATION_VARIABLES:
                news.append(_condition(modulus, rows[other]))
        rows[pivot] = row
        return news

    def _cancel(self, row: Row, by: Row, pivot: Expr, modulus: int) -> Row:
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

    def rows(self) -> list[tuple[int, Row]]:
        return self._stuck + [(modulus, row) for modulus, rows in self._rows.items() for row in rows.values()]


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
    """A modulus, a sum or a parity, and the value that it has."""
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


def equation(condition: Expr) -> tuple[int, Row] | None:
    """The modulus and the row of a long linear condition."""
    if (found := _linear(condition)) is None:
        return None
    modulus, total, value = found
    offset, weights = total.data if total.op is Op.SUM else (0, [1] * len(total.args))
    row = {ops.TRUE: offset - value}
    for weight, arg in zip(weights, total.args, strict=True):
        for term, inner in _terms(arg, modulus):
            row[term] = row.get(term, 0) + weight * inner
    return modulus, {term: w for term, weight in row.items() if (w := weight % modulus if modulus else weight)}


def _terms(arg: Expr, modulus: int) -> Iterator[tuple[Expr, int]]:
    """A table as a multiple of its variable where it is one, and else by the variable's values."""
    if arg.op is not Op.TABLE:
        yield arg, 1
        return
    variable, results = arg.data
    first = variable.domain[0]
    if all(isinstance(value, int) for value in variable.domain) and variable.domain[1] == first + 1:
        slope = results[1] - results[0]
        errors = (
            result - results[0] - slope * (value - first)
            for value, result in zip(variable.domain, results, strict=True)
        )
        if not any(error % modulus if modulus else error for error in errors):
            yield from ((ops.var(variable), slope), (ops.TRUE, results[0] - slope * first))
            return
    yield ops.TRUE, results[0]
    for value, result in zip(variable.domain, results, strict=True):
        if result != results[0]:
            yield ops.table(variable, [int(other == value) for other in variable.domain]), result - results[0]


def _size(row: Row) -> int:
    return sum(1 + weight.bit_length() // 8 for term, weight in row.items() if term is not ops.TRUE)


def _condition(modulus: int, row: Row) -> Expr:
    if modulus == 2 and all(term.boolean for term in row):
        return ops.not_(ops.xor(*row))
    total = ops.linear((weight, term) for term, weight in row.items())
    return ops.eq(ops.mod(total, ops.const(modulus)) if modulus else total, ops.FALSE)
