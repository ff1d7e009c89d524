"""ProbLog's arithmetic and comparisons on terms that hold symbols."""

from __future__ import annotations

import operator
from collections.abc import Callable, Sequence
from functools import cache, partial
from typing import Any

import numpy as np
from problog.logic import Constant, Term, _arithmetic_functions

from rs_sat import tuning
from rs_sat.diagrams.budget import Budget
from rs_sat.errors import GaveUp
from rs_sat.formats.deepproblog.symbolic.terms import Symbol, constant, meaning, same_functor, symbols_in
from rs_sat.formats.deepproblog.symbolic.values import Table, pointwise
from rs_sat.model import ops
from rs_sat.model.expr import Expr, Op

COMPARISONS: dict[str, tuple[Callable[[Any, Any], Any], Callable[[Expr, Expr], Expr]]] = {
    "<": (operator.lt, ops.lt),
    ">": (operator.gt, lambda a, b: ops.lt(b, a)),
    "=<": (operator.le, ops.le),
    ">=": (operator.ge, lambda a, b: ops.le(b, a)),
    "=:=": (operator.eq, ops.eq),
    "=\\=": (operator.ne, ops.ne),
}
_ON_INTEGERS: dict[str, Callable[..., Expr]] = {
    "+/2": ops.add,
    "-/2": ops.sub,
    "*/2": ops.mul,
    "+/1": ops.add,
    "-/1": ops.neg,
    "abs/1": ops.abs_,
    "min/2": ops.min_,
    "max/2": ops.max_,
}
_DIVISIONS = {"///2": ops.floordiv, "div/2": ops.floordiv, "mod/2": ops.mod, "rem/2": ops.mod}  # as ProbLog has them
_POWERS = ("**/2", "^/2", "<</2")
_ON_ARRAYS = {"+/2", "-/2", "*/2", "//2", "-/1", "abs/1"}  # NumPy computes these on floats exactly as Python does

ANY_LABEL = Symbol(object())
"""A label that is bound, without saying to what. A comparison with it gives the set of labels that pass."""


class Arithmetic:
    """Each result comes with its fault, which is the condition under which ProbLog would stop with an error."""

    def __init__(self, budget: Budget) -> None:
        self._budget = budget
        self.value, self.equal, self.result = cache(self._value), cache(self._equal), cache(self._result)

    def _equal(self, a: Term, b: Term) -> Expr:
        if a == b:
            return ops.TRUE
        if ANY_LABEL in (a, b):
            raise GaveUp
        values = [meaning(a), meaning(b)]
        if integers := as_integers(values):
            return ops.eq(*integers)
        words = [isinstance(value, Term) and not value.signature.lstrip("-")[0].isdigit() for value in values]
        if any(words) and (a.is_integer() if type(a) is Symbol else b.is_integer()):
            return ops.FALSE
        return pointwise(lambda x, y: same_functor(constant(x), constant(y)), values, self._budget).where(bool)

    def nearly_matches(self, a: Term, b: Term) -> bool:
        """Whether in some world one is an integer and the other an equal float."""
        values = [meaning(a), meaning(b)]
        if not any(type(x) is float for value in values for x in getattr(value, "options", [value])):
            return False
        return any(pointwise(lambda x, y: {type(x), type(y)} == {int, float} and x == y, values, self._budget).options)

    def _result(self, term: Term) -> tuple[Term, Expr]:
        """What `is` gives, which rounds a float."""
        value, fault = self.value(term)
        if isinstance(value, Table):
            digits = Constant.FLOAT_PRECISION
            value = pointwise(lambda x: round(x, digits) if type(x) is float else x, [value], self._budget)
        return constant(value), fault

    def compare(self, name: str, a: Term, b: Term) -> tuple[Expr, Expr]:
        (x, first), (y, second) = self.value(a), self.value(b)
        plain, symbolic = COMPARISONS[name]
        integers = as_integers([x, y])
        holds = symbolic(*integers) if integers else pointwise(plain, [x, y], self._budget).where(bool)
        return holds, ops.or_(first, second)

    def _value(self, term: Term) -> tuple[Any, Expr]:
        if term == ANY_LABEL:
            raise GaveUp
        if not term.arity:
            value = meaning(term)
            if isinstance(value, int | float | Expr):
                return value, ops.FALSE
            return self._checked(lambda x: x.compute_value() if isinstance(x, Term) else x, [value], [])
        values, faults = zip(*map(self.value, term.args), strict=True)
        signature = term.signature
        if integers := as_integers(values):
            a, b = integers[0], integers[-1]
            if signature in _ON_INTEGERS:
                return _ON_INTEGERS[signature](*integers), ops.or_(*faults)
            if signature in _DIVISIONS and b.lo >= 0:
                return _DIVISIONS[signature](a, ops.max_(b, ops.TRUE)), ops.or_(ops.not_(b), *faults)
            if signature in _POWERS[:2] and b.op is Op.CONST and 0 <= b.data <= tuning.SYMBOLIC_EXPONENT:
                return ops.power(a, b.data), ops.or_(*faults)
        function = _function(term)
        return self._checked(partial(_modest, function) if signature in _POWERS else function, values, faults)

    def _checked(self, function: Callable[..., Any], values: Sequence[Any], faults: Sequence[Expr]) -> tuple[Any, Expr]:
        def attempt(*arguments: Any) -> Any:
            try:
                result = function(*arguments)
            except Exception:  # ProbLog says what is wrong, if some world gets here.
                return None
            return result if type(result) in (int, float) else None

        table = pointwise(attempt, values, self._budget)
        fault = ops.or_(table.where(lambda x: x is None), *faults)
        if None in table.options:
            table = pointwise(lambda x: 1 if x is None else x, [table], self._budget)
        return meaning(constant(table)) if table.variables and len(table.options) > 1 else table.options[0], fault


class Tolerance:
    """Comparisons with ANY_LABEL, made for all the labels at once."""

    def __init__(self, labels: Sequence[float], budget: Budget) -> None:
        self._labels, self._budget = np.array(labels, float), budget
        self._passing = cache(self._passing_labels)

    def compare(self, goal: Term, arithmetic: Arithmetic) -> tuple[Table, Expr]:
        """The positions of the labels that pass in each world, and the fault."""
        parts: list[Term] = []
        shape = (goal.functor, *[_shape(arg, parts) for arg in goal.args])
        values, faults = zip((0, ops.FALSE), *map(arithmetic.value, parts), strict=True)
        return pointwise(lambda _, *known: self._passing(shape, known), values, self._budget), ops.or_(*faults)

    def _passing_labels(self, shape: Any, known: tuple[float, ...]) -> frozenset[int]:
        def compute(part: Any) -> Any:
            if part is None:
                return self._labels
            return known[part] if type(part) is int else part[0](*map(compute, part[1:]))

        if not all(abs(number) < 2**53 for number in known):  # A larger integer is not exactly a float.
            raise GaveUp
        self._budget.spend(10 + len(self._labels) // 500)
        try:
            with np.errstate(all="raise"):
                passing = COMPARISONS[shape[0]][0](*map(compute, shape[1:]))
        except FloatingPointError:
            raise GaveUp from None
        return frozenset(np.flatnonzero(passing).tolist())


def _shape(term: Term, parts: list[Term]) -> Any:
    """The term as nested functions, with None for the label and a position in `parts` for what is free of it."""
    if term == ANY_LABEL:
        return None
    if ANY_LABEL not in symbols_in([term]):
        parts.append(term)
        return len(parts) - 1
    if term.signature not in _ON_ARRAYS:
        raise GaveUp
    return (_function(term), *[_shape(arg, parts) for arg in term.args])


def _function(term: Term) -> Any:
    return _arithmetic_functions.get((term.functor.strip("'"), term.arity))


def _modest(power: Callable[[Any, Any], Any], base: Any, exponent: Any) -> Any:
    """A huge power counts as a fault, so that it is computed only if the rules let some world reach it."""
    return power(base, exponent) if abs(exponent) <= tuning.SYMBOLIC_EXPONENT else None


def as_integers(values: Sequence[Any]) -> list[Expr]:
    """The values as expressions, if all are integers."""
    if not all(isinstance(value, int | Expr) for value in values):
        return []
    return [value if isinstance(value, Expr) else ops.const(value) for value in values]
