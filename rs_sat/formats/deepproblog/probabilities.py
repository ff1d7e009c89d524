"""The probabilities that a program writes before its heads, as exact fractions."""

from __future__ import annotations

import operator
from collections.abc import Sequence
from fractions import Fraction
from random import Random

from problog.errors import ProbLogError
from problog.logic import Term, Var

from rs_sat.errors import InputError, Location

_DRAWN = Term("$drawn")
_EXACT = {"+/2": operator.add, "-/2": operator.sub, "*/2": operator.mul, "//2": operator.truediv}
_PRIME = 100_003  # Drawn probabilities are multiples of its inverse, so they are no simple fraction and rarely agree.
_ROUNDING = Fraction(1, 10**6)  # Probabilities that were written as decimals may add up to this much more than 1.
_FLOAT_ERROR = Fraction(1, 10**14)  # ProbLog rounds what it computes to 15 digits.


def without_blank(mark: Term) -> Term:
    """The `_` of `t(_)` stands for a random start. It is no variable that a proof would bind."""
    blank = is_learnable(mark) and isinstance(mark.args[0], Var) and mark.args[0].name.startswith("_")
    return Term("t", _DRAWN, *mark.args[1:]) if blank else mark


def is_learnable(mark: Term) -> bool:
    return bool(mark.functor == "t" and mark.arity > 0)


def is_drawn(mark: Term) -> bool:
    return is_learnable(mark) and mark.args[0].functor == _DRAWN.functor


def distribution(marks: Sequence[Term], name: str, place: Location) -> list[Fraction]:
    """The probability of each head of one clause, and lastly that of none of them.

    A random start is almost never a special value such as 1/2, at which a label may lose all its information. So
    `t(_)` gets an arbitrary share of what the other heads leave, which is the same in every run.
    """
    stated = [Fraction(0) if is_drawn(mark) else _probability(mark, place) for mark in marks]
    total = sum(stated, Fraction(0))
    if total > 1 + _ROUNDING and not all(map(is_learnable, marks)):  # Training scales learnable ones to a sum of 1.
        raise InputError(f"the probabilities of these heads add up to {float(total):g}; keep them within 1", place)
    draws = [
        Random(f"{name} {i} {mark}").randint(_PRIME // 10, _PRIME - _PRIME // 10) * is_drawn(mark)
        for i, mark in enumerate(marks)
    ]
    whole = sum(draws) if len(marks) > 1 and all(map(is_learnable, marks)) and any(draws) else _PRIME * len(marks)
    scale, left = max(total, Fraction(1)), max(1 - total, Fraction(0))
    shares = [p / scale + left * Fraction(d, whole) for p, d in zip(stated, draws, strict=True)]
    return [*shares, 1 - sum(shares, Fraction(0))]


def _probability(mark: Term, place: Location) -> Fraction:
    try:
        value = _fraction(mark.args[0] if is_learnable(mark) else mark)
    except (ProbLogError, ArithmeticError, TypeError, ValueError):
        value = None
    if value is None or not 0 <= value <= 1:
        raise InputError(f"the probability {mark} is no number from 0 to 1; write it like 0.2, 1/3 or t(0.2)", place)
    return value


def _fraction(term: Term) -> Fraction:
    if term.signature in _EXACT:
        return Fraction(_EXACT[term.signature](*map(_fraction, term.args)))
    written = Fraction(str(term.compute_value()))
    simple = written.limit_denominator(10**4)
    return simple if simple and abs(simple - written) < _FLOAT_ERROR else written
