"""rssgen's SymPy text, translated from its syntax tree by a whitelist and never evaluated."""

from __future__ import annotations

import ast
import re
import warnings
from collections.abc import Callable, Mapping, Sequence
from fractions import Fraction
from math import isfinite
from typing import NamedTuple

from rs_sat import limits
from rs_sat.errors import InputError, suggestion
from rs_sat.lowering.worlds import find_world
from rs_sat.model import ops
from rs_sat.model.expr import Expr, Variable
from rs_sat.model.problem import Text

_ONE = ops.const(1)
_CONNECTIVES: dict[str, Callable[..., Expr]] = {
    "And": ops.and_,
    "Or": ops.or_,
    "Xor": ops.xor,
    "Nand": lambda *parts: ops.not_(ops.and_(*parts)),
    "Nor": lambda *parts: ops.not_(ops.or_(*parts)),
    "Xnor": lambda *parts: ops.not_(ops.xor(*parts)),
    "Equivalent": lambda *parts: ops.or_(ops.and_(*parts), ops.not_(ops.or_(*parts))),
}
_NAMED_ORDERS = {"Lt": ast.Lt, "Le": ast.LtE, "Gt": ast.Gt, "Ge": ast.GtE}
_EXTREMES = {"Min": ops.min_, "Max": ops.max_}
_INFIX: dict[type, Callable[[Expr, Expr], Expr]] = {
    ast.BitAnd: ops.and_,
    ast.BitOr: ops.or_,
    ast.RShift: ops.implies,
    ast.LShift: lambda a, b: ops.implies(b, a),
}
_ORDERS: dict[type, Callable[[Expr, Expr], Expr]] = {
    ast.Lt: ops.lt,
    ast.LtE: ops.le,
    ast.Gt: lambda a, b: ops.lt(b, a),
    ast.GtE: lambda a, b: ops.le(b, a),
}
_ALLOWED = (
    "use the symbols, numbers, And, Or, Not, Xor, Nand, Nor, Xnor, Implies, Equivalent, ITE, Eq, Ne, Lt, Le, Gt, Ge, "
    "Abs, Min, Max, Mod, floor and & | ~ >> << < <= > >= + - * / // % **"
)


class Ratio(NamedTuple):
    """An exact number, whose `denominator` is positive. Truth values are 0 and 1."""

    numerator: Expr
    denominator: Expr = _ONE


class Logic:
    """One formula, with its symbols bound to expressions over `slots`."""

    def __init__(self, text: Text, symbols: Mapping[str, Expr], slots: Sequence[Variable]) -> None:
        self._text, self._symbols, self._slots = text, symbols, slots

    def label(self) -> Expr:
        """An integer that is equal on two worlds exactly when the formula's value, which may be a fraction, is."""
        numerator, denominator = self._translated()
        if not denominator.scope:
            return numerator
        # Different fractions lie at least 1 / denominator.hi ** 2 apart.
        return ops.floordiv(ops.mul(numerator, ops.const(denominator.hi**2)), denominator)

    def condition(self) -> Expr:
        return self._truth(self._translated())

    def _error(self, message: str) -> InputError:
        return InputError(message, self._text.location)

    def _translated(self) -> Ratio:
        source = " ".join(re.sub("#.*", "", self._text.text).split())
        try:
            with warnings.catch_warnings():
                warnings.simplefilter("ignore")
                tree = ast.parse(source, mode="eval")
            return self._value(tree.body)
        except (SyntaxError, ValueError) as error:
            raise self._error(f"cannot read this formula: {getattr(error, 'msg', error)}; {_ALLOWED}") from None
        except (RecursionError, MemoryError):
            raise self._error("this formula is nested too deeply; give And and Or many arguments instead") from None

    def _truth(self, value: Ratio) -> Expr:
        if value.denominator is not _ONE or not value.numerator.boolean:
            remedy = "compare it with Eq or <, and put brackets around a comparison next to & or |"
            raise self._error(f"a number stands where a truth value is needed; {remedy}")
        return value.numerator

    def _value(self, node: ast.expr) -> Ratio:
        match node:
            case ast.Name(name):
                if name not in self._symbols:
                    raise self._error(f"{name!r} is not a declared symbol; {suggestion(name, self._symbols)}")
                return Ratio(self._symbols[name])
            case ast.Constant(number) if type(number) is int or (type(number) is float and isfinite(number)):
                exact = Fraction(str(number))
                return Ratio(ops.const(exact.numerator), ops.const(exact.denominator))
            case ast.UnaryOp(ast.UAdd(), operand):
                return self._value(operand)
            case ast.UnaryOp(ast.USub(), operand):
                numerator, denominator = self._value(operand)
                return Ratio(ops.neg(numerator), denominator)
            case ast.UnaryOp(ast.Invert(), operand) | ast.Call(ast.Name("Not"), [operand], []):
                return Ratio(ops.not_(self._truth(self._value(operand))))
            case ast.Call(ast.Name(name), args, []) if name in _CONNECTIVES:
                return Ratio(_CONNECTIVES[name](*[self._truth(self._value(arg)) for arg in args]))
            case ast.Call(ast.Name("Implies"), [left, right], []):
                return self._value(ast.BinOp(left, ast.RShift(), right))
            case ast.Call(ast.Name("ITE"), [_, _, _] as args, []):
                return Ratio(ops.ite(*[self._truth(self._value(arg)) for arg in args]))
            case ast.Call(ast.Name("Mod"), [left, right], []):
                return self._value(ast.BinOp(left, ast.Mod(), right))
            case ast.Call(ast.Name("floor"), [operand], []):
                return Ratio(ops.floordiv(*self._value(operand)))
            case ast.Call(ast.Name("Abs" | "abs"), [operand], []):
                numerator, denominator = self._value(operand)
                return Ratio(ops.abs_(numerator), denominator)
            case ast.Call(ast.Name(name), [first, *others], []) if name in _EXTREMES:
                best = self._value(first)
                for other in map(self._value, others):
                    denominator = ops.mul(best.denominator, other.denominator)
                    best = Ratio(_EXTREMES[name](*_cross_multiplied(best, other)), denominator)
                    self._check_bits(_bits(best))
                return best
            case ast.Call(ast.Name(name), [left, right], []) if name in _NAMED_ORDERS:
                return self._value(ast.Compare(left, [_NAMED_ORDERS[name]()], [right]))
            case ast.Call(ast.Name("Eq" | "Ne" as name), [left, right], []):
                a, b = _cross_multiplied(self._value(left), self._value(right))
                return Ratio(ops.eq(a, b) if name == "Eq" else ops.ne(a, b))
            case ast.Compare(left, [order], [right]) if type(order) in _ORDERS:
                return Ratio(_ORDERS[type(order)](*_cross_multiplied(self._value(left), self._value(right))))
            case ast.Compare(_, [ast.Eq() | ast.NotEq()], _):
                raise self._error("in SymPy, == and != compare spellings, not values; write Eq(a, b) or Ne(a, b)")
            case ast.BinOp(_, ast.BitXor(), _):
                raise self._error("in SymPy, a ^ b is a power, not exclusive or; write Xor(a, b) or a ** b")
            case ast.BinOp(left, op, right) if type(op) in _INFIX:
                return Ratio(_INFIX[type(op)](self._truth(self._value(left)), self._truth(self._value(right))))
            case ast.BinOp(left, op, right) if not isinstance(op, ast.MatMult):
                result = self._arithmetic(op, self._value(left), self._value(right))
                self._check_bits(_bits(result))
                return result
        raise self._error(f"{ast.unparse(node)[:60]!r} is not part of rssgen's logic; {_ALLOWED}")

    def _arithmetic(self, op: ast.operator, a: Ratio, b: Ratio) -> Ratio:
        if isinstance(op, ast.Pow):
            return self._power(a, b)
        denominator = ops.mul(a.denominator, b.denominator)
        if isinstance(op, ast.Mult):
            return Ratio(ops.mul(a.numerator, b.numerator), denominator)
        x, y = _cross_multiplied(a, b)
        if isinstance(op, ast.Add | ast.Sub):
            return Ratio(ops.add(x, y) if isinstance(op, ast.Add) else ops.sub(x, y), denominator)
        quotient = self._divided(x, y)
        if isinstance(op, ast.Div):
            return quotient
        if isinstance(op, ast.FloorDiv):
            return Ratio(ops.floordiv(*quotient))
        return Ratio(ops.mul(_sign(y), ops.mod(*quotient)), denominator)

    def _divided(self, a: Expr, b: Expr) -> Ratio:
        if b.lo > 0:
            return Ratio(a, b)
        if find_world(self._slots, [ops.eq(b, ops.const(0))]) is not None:
            raise self._error("a divisor is 0 in some world, which so has no label; change the formula or the values")
        return Ratio(ops.mul(a, _sign(b)), ops.max_(ops.abs_(b), _ONE))

    def _power(self, base: Ratio, exponent: Ratio) -> Ratio:
        if exponent.denominator is not _ONE:
            raise self._error("an exponent may be a fraction, so the power is not exact; use a whole number")
        low, high = exponent.numerator.lo, exponent.numerator.hi
        self._check_bits(max(1, _bits(base)) * max(-low, high))
        inverse = self._divided(base.denominator, base.numerator) if low < 0 else base
        powers = [[ops.power(part, abs(n)) for part in (inverse if n < 0 else base)] for n in range(low, high + 1)]
        index = ops.sub(exponent.numerator, ops.const(low))
        return Ratio(*[ops.select(index, options) for options in zip(*powers, strict=True)])

    def _check_bits(self, bits: int) -> None:
        if bits > limits.INTEGER_BITS:
            raise self._error(f"a value here may have over {limits.INTEGER_BITS:,} bits; use smaller numbers")


def _cross_multiplied(a: Ratio, b: Ratio) -> tuple[Expr, Expr]:
    """The numerators over a common denominator."""
    return ops.mul(a.numerator, b.denominator), ops.mul(b.numerator, a.denominator)


def _sign(a: Expr) -> Expr:
    return ops.ite(ops.lt(a, ops.const(0)), ops.const(-1), _ONE)


def _bits(value: Ratio) -> int:
    return max(-value.numerator.lo, value.numerator.hi, value.denominator.hi).bit_length()
