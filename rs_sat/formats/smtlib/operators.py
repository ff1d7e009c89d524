"""SMT-LIB's operators as pysmt formulas, with any number of arguments and with their sorts checked."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from functools import reduce
from itertools import pairwise
from typing import Any, NamedTuple

from rs_sat.formats.smtlib.syntax import Form
from rs_sat.formats.smtlib.terms import ADDED

INT, BOOL = "Int", "Bool"


class Term(NamedTuple):
    """A pysmt formula and the name of its sort. To pysmt, the values of an enumeration are integers."""

    node: Any
    sort: str


class Operator(NamedTuple):
    """`takes` is None where any sort will do, if all arguments have it."""

    takes: str | None
    gives: str
    least: int
    build: Callable[[Sequence[Any]], Any]
    unary: bool = False

    def apply(self, form: Form, name: str, args: Sequence[Term]) -> Term:
        if len(args) < self.least or (self.unary and len(args) > 1):
            wanted = "one argument" if self.unary else f"{self.least} or more arguments"
            raise form.error(f"`{name}` has {len(args)} here; give it {wanted}")
        check_sorts(form, name, args, [self.takes or arg.sort for arg in args[:1]] * len(args))
        return Term(self.build([arg.node for arg in args]), self.gives)


def check_sorts(form: Form, name: str, args: Sequence[Term], sorts: Sequence[str]) -> None:
    if len(args) != len(sorts):
        raise form.error(f"`{name}` has {len(args)} arguments here; give it {len(sorts)}")
    for item, arg, sort in zip(form.items[1:], args, sorts, strict=True):
        if arg.sort != sort:
            remedy = "convert with (ite p 1 0) or (= x 1)" if {arg.sort, sort} == {INT, BOOL} else "change the term"
            raise item.error(f"`{name}` needs sort {sort} here, and this has sort {arg.sort}; {remedy}")


def operators(env: Any) -> dict[str, Operator]:
    m, types, sort_of = env.formula_manager, env.type_manager, env.stc.get_type

    def added(name: str, args: Sequence[Any], result: Any) -> Any:
        sorts = [sort_of(arg) for arg in args]
        function = m.Symbol(f"{ADDED}{name} {sorts[0]} {len(args)}", types.FunctionType(result, sorts))
        return m.Function(function, args)

    def chain(relation: Callable[[Any, Any], Any]) -> Callable[[Sequence[Any]], Any]:
        return lambda xs: m.And([relation(a, b) for a, b in pairwise(xs)])

    def from_left(name: str) -> Callable[[Sequence[Any]], Any]:
        return lambda xs: reduce(lambda a, b: added(name, [a, b], types.INT()), xs)

    def minus(xs: Sequence[Any]) -> Any:
        if len(xs) > 1:
            return m.Minus(xs[0], m.Plus(xs[1:]))
        return m.Int(-xs[0].constant_value()) if xs[0].is_int_constant() else m.Minus(m.Int(0), xs[0])

    implies = Operator(BOOL, BOOL, 2, lambda xs: m.Implies(m.And(xs[:-1]), xs[-1]))
    return {
        "not": Operator(BOOL, BOOL, 1, lambda xs: m.Not(xs[0]), unary=True),
        "and": Operator(BOOL, BOOL, 0, m.And),
        "or": Operator(BOOL, BOOL, 0, m.Or),
        "xor": Operator(BOOL, BOOL, 1, lambda xs: added("xor", xs, types.BOOL())),
        "=>": implies,
        "implies": implies,
        "iff": Operator(BOOL, BOOL, 2, chain(m.Iff)),
        "=": Operator(None, BOOL, 2, lambda xs: chain(m.Iff if sort_of(xs[0]).is_bool_type() else m.Equals)(xs)),
        "distinct": Operator(None, BOOL, 1, lambda xs: added("distinct", xs, types.BOOL())),
        "<": Operator(INT, BOOL, 2, chain(m.LT)),
        "<=": Operator(INT, BOOL, 2, chain(m.LE)),
        ">": Operator(INT, BOOL, 2, chain(m.GT)),
        ">=": Operator(INT, BOOL, 2, chain(m.GE)),
        "+": Operator(INT, INT, 1, m.Plus),
        "-": Operator(INT, INT, 1, minus),
        "*": Operator(INT, INT, 1, m.Times),
        "div": Operator(INT, INT, 2, from_left("div")),
        "mod": Operator(INT, INT, 2, from_left("mod")),
        "abs": Operator(INT, INT, 1, lambda xs: added("abs", xs, types.INT()), unary=True),
    }


def indexed(env: Any, name: str, k: int) -> Operator | None:
    """`(_ name k)`. The two that count are z3's."""
    m = env.formula_manager

    def total(xs: Sequence[Any]) -> Any:
        return m.Plus([m.Ite(x, m.Int(1), m.Int(0)) for x in xs])

    def divisible(xs: Sequence[Any]) -> Any:
        return m.Equals(operators(env)["mod"].build([xs[0], m.Int(k)]), m.Int(0))

    return {
        "at-most": Operator(BOOL, BOOL, 1, lambda xs: m.LE(total(xs), m.Int(k))),
        "at-least": Operator(BOOL, BOOL, 1, lambda xs: m.GE(total(xs), m.Int(k))),
        "divisible": Operator(INT, BOOL, 1, divisible, unary=True),
    }.get(name)
