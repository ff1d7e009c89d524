"""Values that record what a function does with them, and fork wherever Python needs the value itself."""

from __future__ import annotations

import builtins
import operator
from collections.abc import Callable, Iterator, Sequence
from types import GeneratorType
from typing import Any

from rs_sat import limits, tuning
from rs_sat.model import ops
from rs_sat.model.expr import Expr, Op, Value, Variable


class Untraceable(BaseException):
    """It is no Exception, so that a function's own handlers let it through."""


class Path:
    """One run of a function. It follows the `choices`, and then takes each condition that is still open to hold."""

    def __init__(self, choices: Sequence[bool]) -> None:
        self._choices, self.forks, self.spoilt = choices, list[Expr](), False
        self._known: dict[Expr, bool] = {}
        self._left: dict[Variable, list[int]] = {}  # the places in its domain that a slot can still have

    def give_up(self) -> Untraceable:
        self.spoilt = True
        return Untraceable()

    def _possible(self, table: Expr) -> list[int]:
        return self._left.get(table.data[0]) or list(range(len(table.data[1])))

    def holds(self, condition: Expr) -> bool:
        if condition.op is Op.CONST:
            return bool(condition.data)
        if condition.op is Op.NOT:
            return not self.holds(condition.args[0])
        if condition in self._known:
            return self._known[condition]
        places = self._possible(condition) if condition.op is Op.TABLE else []
        if len({condition.data[1][place] for place in places}) == 1:
            return bool(condition.data[1][places[0]])
        if len(self.forks) == tuning.TRACED_FORKS:
            raise self.give_up()
        choice = self._choices[len(self.forks)] if len(self.forks) < len(self._choices) else True
        self.forks.append(condition)
        self._known[condition] = choice
        if places:
            self._left[condition.data[0]] = [place for place in places if condition.data[1][place] == choice]
        return choice

    def value(self, expr: Expr) -> Value:
        options: Sequence[Value] = range(expr.lo, expr.hi + 1)
        if expr.op is Op.TABLE:
            options = list(dict.fromkeys(expr.data[1][place] for place in self._possible(expr)))
        elif expr.op is Op.CONST:
            options = [expr.data]
        return next((each for each in options[:-1] if self.holds(ops.eq(expr, ops.const(each)))), options[-1])


class StandIn:
    """Stands for an int, a bool or a str. An operation that has no expression is done on the value itself."""

    __slots__ = ("_expr", "_kind", "_path")

    def __init__(self, path: Path, expr: Expr, kind: type) -> None:
        if kind is int and expr.magnitude.bit_length() > limits.INTEGER_BITS:
            raise path.give_up()
        self._path, self._expr, self._kind = path, expr, kind

    @property  # type: ignore[misc]
    def __class__(self) -> type:  # so that `isinstance` answers as it would for the value
        return self._kind

    def __bool__(self) -> bool:
        return bool(concrete(self)) if self._kind is str else self._path.holds(ops.truth(self._expr))

    def __hash__(self) -> int:
        return hash(concrete(self))

    def __getattr__(self, name: str) -> Any:
        if name.startswith("__"):  # a library, such as NumPy, is finding out what this is
            raise self._path.give_up()
        getattr(self._kind, name)  # What no such value has needs no fork.
        return getattr(concrete(self), name)


def concrete(item: Any) -> Any:
    return item._kind(item._path.value(item._expr)) if type(item) is StandIn else item


def beside(item: StandIn, expr: Expr, kind: type) -> StandIn:
    """A further stand-in of the same run."""
    return StandIn(item._path, expr, kind)


def expression(item: Any) -> Expr | None:
    """Of a stand-in, an int or a str."""
    if type(item) is StandIn:
        return item._expr
    return ops.const(item if type(item) is str else int(item)) if type(item) in (int, bool, str) else None


def _logic(connective: Callable[..., Expr]) -> Callable[[Expr, Expr], Expr | None]:
    return lambda a, b: connective(a, b) if a.boolean and b.boolean else None


_COMPARISONS: dict[str, Callable[[Expr, Expr], Expr | None]] = {
    "eq": ops.eq,
    "ne": ops.ne,
    "lt": ops.lt,
    "le": ops.le,
    "gt": lambda a, b: ops.lt(b, a),
    "ge": lambda a, b: ops.le(b, a),
}
_ARITHMETIC: dict[str, Callable[[Expr, Expr], Expr | None]] = {
    "add": ops.add,
    "sub": ops.sub,
    "mul": ops.mul,
    "floordiv": lambda a, b: ops.floordiv(a, b) if b.lo > 0 else None,
    "mod": lambda a, b: ops.mod(a, b) if b.lo > 0 else None,
    "pow": lambda a, b: ops.power(a, b.lo) if 0 <= b.lo == b.hi <= 16 else None,
    "lshift": lambda a, b: ops.mul(a, ops.const(2**b.lo)) if 0 <= b.lo == b.hi <= limits.INTEGER_BITS else None,
    "rshift": lambda a, b: ops.floordiv(a, ops.const(2**b.lo)) if 0 <= b.lo == b.hi <= limits.INTEGER_BITS else None,
    "and": _logic(ops.and_),
    "or": _logic(ops.or_),
    "xor": _logic(ops.xor),
    "truediv": lambda a, b: None,
}


def _binary(name: str, reflected: bool) -> Callable[[StandIn, Any], Any]:
    symbolic, real = (_COMPARISONS | _ARITHMETIC)[name], getattr(operator, f"__{name}__")

    def method(self: StandIn, other: Any) -> Any:
        pair = (other, self) if reflected else (self, other)
        (a, b), kinds = map(expression, pair), {each.__class__ for each in pair}
        suits = str not in kinds or (kinds == {str} and name in ("eq", "ne"))
        result = symbolic(a, b) if a is not None and b is not None and suits else None
        if result is None:
            return real(*map(concrete, pair))
        is_bool = name in _COMPARISONS or (name in ("and", "or", "xor") and kinds == {bool})
        return StandIn(self._path, result, bool if is_bool else int)

    return method


def _unary(real: Callable[..., Any], symbolic: Callable[[Expr], Expr] | None = None) -> Callable[..., Any]:
    def method(self: StandIn, *more: Any) -> Any:
        if symbolic is None or self._kind is str:
            return real(concrete(self), *map(concrete, more))
        return StandIn(self._path, symbolic(self._expr), int)

    return method


def _methods() -> Iterator[tuple[str, Callable[..., Any]]]:
    yield from ((name, _binary(name, reflected=False)) for name in _COMPARISONS | _ARITHMETIC)
    yield from ((f"r{name}", _binary(name, reflected=True)) for name in _ARITHMETIC)
    yield from {"neg": _unary(operator.neg, ops.neg), "abs": _unary(abs, ops.abs_)}.items()
    yield from {"index": _unary(operator.index), "invert": _unary(operator.invert), "pos": _unary(operator.pos)}.items()
    yield from ((name, _unary(getattr(builtins, name))) for name in ("int", "float", "str", "repr", "format", "round"))
    yield "divmod", lambda self, other: (self // other, self % other)


for _name, _method in _methods():
    setattr(StandIn, f"__{_name}__", _method)


def _without_forks(real: Callable[..., Any], symbolic: Callable[..., Expr], kind: type) -> Callable[..., Any]:
    """A function of many numbers, which would otherwise fork at each."""

    def call(*args: Any, **named: Any) -> Any:
        if named or not args or (len(args) == 1 and not _is_plain(args[0])) or (len(args) > 1 and kind is bool):
            return real(*args, **named)
        items = list(args[0] if len(args) == 1 else args)
        first = next((item for item in items if type(item) is StandIn), None)
        exprs, kinds = list(map(expression, items)), {item.__class__ for item in items}
        if first is None or None in exprs or not kinds <= {int, kind}:
            return real(items)
        return beside(first, symbolic(*exprs), kind)

    return call


def _is_plain(items: Any) -> bool:
    """Whether reading all the items does the same as stopping early would."""
    return type(items) in (list, tuple) or (type(items) is GeneratorType and items.__name__ == "<genexpr>")


class _IntType(type):
    def __call__(cls, *args: Any, **named: Any) -> Any:
        if len(args) == 1 and not named and type(args[0]) is StandIn and args[0]._kind is not str:
            return StandIn(args[0]._path, args[0]._expr, int)
        return int(*map(concrete, args), **named)

    def __instancecheck__(cls, item: Any) -> bool:
        return isinstance(item, int)


BUILTINS = {
    "any": _without_forks(any, lambda *items: ops.or_(*map(ops.truth, items)), bool),
    "all": _without_forks(all, lambda *items: ops.and_(*map(ops.truth, items)), bool),
    "max": _without_forks(max, ops.max_, int),
    "min": _without_forks(min, ops.min_, int),
    "int": _IntType("int", (int,), {}),
}
"""What a traced function calls in the place of these built-in functions."""
