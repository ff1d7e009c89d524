"""ProbLog's terms with symbols among their constants. As in ProbLog's compiled clauses, a variable is an integer."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from itertools import count, product
from math import prod
from typing import Any

from problog.logic import Constant, Term

from rs_sat import tuning
from rs_sat.diagrams.budget import Budget
from rs_sat.errors import GaveUp
from rs_sat.formats.deepproblog.program import subterms
from rs_sat.formats.deepproblog.symbolic.values import Table, alternatives
from rs_sat.model import ops
from rs_sat.model.expr import Expr, Op

Bindings = dict[int, Any]


class Symbol(Constant):  # type: ignore[misc]
    """A constant that depends on the world. It stands for an expression, or for a table of numbers and atoms."""

    def __init__(self, meaning: Any) -> None:
        super().__init__(f"$symbol{id(meaning)}")
        self.meaning = meaning

    def is_integer(self) -> bool:
        return isinstance(self.meaning, Expr)

    def is_string(self) -> bool:
        return False


def meaning(term: Term) -> Any:
    """What a constant stands for. A number stands for Python's own, and an atom for itself."""
    if type(term) is Symbol:
        return term.meaning
    return term.functor if type(term) is Constant and type(term.functor) in (int, float) else term


def constant(value: Any) -> Term:
    """The simplest term with this meaning."""
    if isinstance(value, Table):
        if len(value.options) == 1:
            return constant(value.options[0])
        if len(value.variables) == 1 and all(type(option) is int for option in value.options):
            return constant(ops.table(value.variables[0], [value.options[code] for code in value.codes]))
        return Symbol(value)
    if isinstance(value, Expr):
        return Constant(value.data) if value.op is Op.CONST else Symbol(value)
    return value if isinstance(value, Term) else Constant(value)


def symbols_in(terms: Iterable[Any]) -> list[Symbol]:
    return list(dict.fromkeys(part for part in subterms(list(terms)) if type(part) is Symbol))


def variables_in(terms: Iterable[Any]) -> list[int]:
    return list(dict.fromkeys(part for part in subterms(list(terms)) if type(part) is int))


def replaced(term: Any, values: Mapping[Symbol, Term]) -> Any:
    if type(term) is Symbol:
        return values.get(term, term)
    return term.with_args(*[replaced(arg, values) for arg in term.args]) if getattr(term, "args", ()) else term


def splits(symbols: Sequence[Symbol], budget: Budget) -> Iterator[tuple[dict[Symbol, Term], Expr]]:
    """Each way to give the symbols values, with the condition that they have them."""
    choices = [alternatives(symbol.meaning, budget) for symbol in symbols]
    budget.spend(400 * min(prod(map(len, choices)), tuning.SYMBOLIC_UNITS))
    for case in product(*choices):
        if (condition := ops.and_(*[condition for _, condition in case])) is not ops.FALSE:
            yield {symbol: constant(value) for symbol, (value, _) in zip(symbols, case, strict=True)}, condition


def resolved(term: Any, bindings: Bindings) -> Any:
    while type(term) is int and term in bindings:
        term = bindings[term]
    if type(term) is int or term.is_ground():
        return term
    return term.with_args(*[resolved(arg, bindings) for arg in term.args])


def renamed(terms: Iterable[Any], names: Iterator[int] | None = None) -> tuple[Any, ...]:
    """The terms with new variables, by default -1, -2 and so on. ProbLog writes None for one that occurs once."""
    fresh = names or count(-1, -1)
    new: dict[int, int] = defaultdict(fresh.__next__)

    def rename(term: Any) -> Any:
        if not isinstance(term, Term):
            return next(fresh) if term is None else new[term]
        return term if term.is_ground() else term.with_args(*map(rename, term.args))

    return tuple(map(rename, terms))


def unify(left: Sequence[Any], right: Sequence[Any], bindings: Bindings, equal: Callable[[Term, Term], Expr]) -> Expr:
    """The condition under which the terms unify in pairs. It adds to the bindings, and asks `equal` about symbols."""
    pairs, conditions = list(zip(left, right, strict=True)), []
    while pairs:
        a, b = pairs.pop()
        while type(a) is int and a in bindings:
            a = bindings[a]
        while type(b) is int and b in bindings:
            b = bindings[b]
        if a is b:
            continue
        if type(b) is int:
            a, b = b, a
        if type(a) is int:
            if type(b) is not int and not b.is_ground() and a in variables_in([resolved(b, bindings)]):
                raise GaveUp  # an infinite term, which ProbLog reports
            if type(b) is not int or a != b:
                bindings[a] = b
        elif type(a) is Symbol or type(b) is Symbol:
            if a.arity or b.arity:
                return ops.FALSE
            conditions.append(equal(a, b))
        elif not same_functor(a, b):
            return ops.FALSE
        else:
            pairs += zip(a.args, b.args, strict=True)
    return ops.and_(*conditions) if conditions else ops.TRUE


def same_functor(a: Term, b: Term) -> bool:
    """Gives up on pairs like `a` and `'a'`, or 0.0 and -0.0, which are the same to only some parts of ProbLog."""
    same: bool = a.signature == b.signature
    if same != (a.functor == b.functor and a.arity == b.arity and type(a.functor) is type(b.functor)):
        raise GaveUp
    return same
