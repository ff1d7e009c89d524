"""clingo's terms and comparisons, on numbers that may depend on the slots."""

from __future__ import annotations

from collections.abc import Callable, Mapping
from typing import NamedTuple

import clingo
from clingo.ast import BinaryOperator, ComparisonOperator, UnaryOperator

from rs_sat.errors import GaveUp
from rs_sat.model import ops
from rs_sat.model.expr import Expr, Op

Known = Expr | clingo.Symbol
"""Every number is an Expr, and any other term a Symbol."""

_LARGEST = 2**31 - 1


class Name(NamedTuple):
    """A variable of a rule."""

    text: str


class Apply(NamedTuple):
    """An operator, or the name of a function symbol, with its arguments."""

    function: BinaryOperator | UnaryOperator | str
    arguments: tuple[Term, ...]


Term = Known | Name | Apply


def known(symbol: clingo.Symbol) -> Known:
    return ops.const(symbol.number) if symbol.type is clingo.SymbolType.Number else symbol


def is_fixed(value: Known) -> bool:
    return not isinstance(value, Expr) or value.op is Op.CONST


def symbol_of(value: Known) -> clingo.Symbol:
    if not is_fixed(value):
        raise GaveUp
    return clingo.Number(value.data) if isinstance(value, Expr) else value


def names_in(*terms: Term) -> set[Name]:
    inner = [names_in(*term.arguments) for term in terms if isinstance(term, Apply)]
    return {term for term in terms if isinstance(term, Name)}.union(*inner)


def evaluate(term: Term, binding: Mapping[Name, Known], defined: list[Expr]) -> Known:
    """The term's value. `defined` gets the conditions for it to have one, without which clingo drops the rule."""
    if isinstance(term, Name):
        return binding[term]
    if not isinstance(term, Apply):
        return term
    values = [evaluate(argument, binding, defined) for argument in term.arguments]
    if isinstance(term.function, str):
        return clingo.Function(term.function, list(map(symbol_of, values)))
    numbers = [value for value in values if isinstance(value, Expr)]
    operations = _BINARY if len(values) == 2 else _UNARY  # apart, since clingo takes operators of one number for equal
    if len(numbers) < len(values) or term.function not in operations:
        raise GaveUp
    if term.function in (BinaryOperator.Division, BinaryOperator.Modulo):
        defined.append(ops.ne(numbers[1], ops.FALSE))
    return within_32_bits(operations[term.function](*numbers))


def within_32_bits(number: Expr) -> Expr:
    """Beyond these clingo wraps around, and our integers do not."""
    if max(-number.lo, number.hi) > _LARGEST:
        raise GaveUp
    return number


def compare(sign: ComparisonOperator, a: Known, b: Known) -> Expr:
    if not (isinstance(a, Expr) and isinstance(b, Expr)):  # All numbers are alike in their order with other terms.
        x, y = (clingo.Number(0) if isinstance(value, Expr) else value for value in (a, b))
        a, b = ops.const(x > y), ops.const(y > x)
    return _COMPARISONS[sign](a, b)


def _size(divisor: Expr) -> Expr:
    """Any size will do for a divisor of 0, since the rule is dropped there."""
    return ops.max_(ops.abs_(divisor), ops.TRUE)


def _signed_as(model: Expr, size: Expr) -> Expr:
    return size if model.lo >= 0 else ops.ite(ops.lt(model, ops.FALSE), ops.neg(size), size)


def _quotient(a: Expr, b: Expr) -> Expr:
    """clingo rounds towards zero."""
    return _signed_as(a, _signed_as(b, ops.floordiv(ops.abs_(a), _size(b))))


def _power(base: Expr, exponent: Expr) -> Expr:
    if exponent.op is not Op.CONST or not 0 <= exponent.data <= _LARGEST.bit_length():
        raise GaveUp
    return ops.power(base, exponent.data)


_BINARY: dict[object, Callable[..., Expr]] = {
    BinaryOperator.Plus: ops.add,
    BinaryOperator.Minus: ops.sub,
    BinaryOperator.Multiplication: ops.mul,
    BinaryOperator.Division: _quotient,
    BinaryOperator.Modulo: lambda a, b: _signed_as(a, ops.mod(ops.abs_(a), _size(b))),
    BinaryOperator.Power: _power,
}
_UNARY: dict[object, Callable[..., Expr]] = {UnaryOperator.Minus: ops.neg, UnaryOperator.Absolute: ops.abs_}
_COMPARISONS: dict[ComparisonOperator, Callable[[Expr, Expr], Expr]] = {
    ComparisonOperator.Equal: ops.eq,
    ComparisonOperator.NotEqual: ops.ne,
    ComparisonOperator.LessThan: ops.lt,
    ComparisonOperator.LessEqual: ops.le,
    ComparisonOperator.GreaterThan: lambda a, b: ops.lt(b, a),
    ComparisonOperator.GreaterEqual: lambda a, b: ops.le(b, a),
}
