"""pysmt formulas as expressions."""

from __future__ import annotations

from collections.abc import Callable, Mapping
from typing import Any

from rs_sat.errors import InputError
from rs_sat.model import ops
from rs_sat.model.expr import Expr, Variable

_OPERATORS: dict[str, Callable[..., Expr]] = {
    "AND": ops.and_,
    "OR": ops.or_,
    "NOT": ops.not_,
    "IMPLIES": ops.implies,
    "IFF": ops.eq,
    "EQUALS": ops.eq,
    "LE": ops.le,
    "LT": ops.lt,
    "PLUS": ops.add,
    "MINUS": ops.sub,
    "TIMES": ops.mul,
    "ITE": ops.ite,
}


def from_pysmt(formula: Any, variables: Mapping[str, Variable]) -> Expr:
    """A quantifier-free formula over Int and Bool symbols, each of which names one of `variables`."""
    done: dict[Any, Expr] = {}
    stack = [formula]  # formulas nest deeper than Python's recursion allows
    while stack:
        term = stack.pop()
        if term in done:
            continue
        if waiting := [arg for arg in term.args() if arg not in done]:
            stack += [term, *waiting]
        else:
            done[term] = _translate(term, [done[arg] for arg in term.args()], variables)
    if not done[formula].boolean or not formula.get_type().is_bool_type():
        raise InputError("a constraint must be a Boolean formula; compare this term with something")
    return done[formula]


def _translate(term: Any, args: list[Expr], variables: Mapping[str, Variable]) -> Expr:
    from pysmt.operators import op_to_str

    if term.is_symbol():
        return _symbol(term.symbol_name(), term.symbol_type(), variables)
    if term.is_bool_constant() or term.is_int_constant():
        return ops.const(int(term.constant_value()))
    name = op_to_str(term.node_type())
    if name not in _OPERATORS:
        raise InputError(f"pysmt's {name} is not supported; use Boolean operators, comparisons, +, -, * and Ite")
    return _OPERATORS[name](*args)


def _symbol(name: str, sort: Any, variables: Mapping[str, Variable]) -> Expr:
    if name not in variables:
        raise InputError(f"the symbol {name!r} is not a variable of the problem; name it after an output")
    if not (sort.is_int_type() or sort.is_bool_type()):
        raise InputError(f"the symbol {name!r} has sort {sort}; declare it as Int or Bool")
    value = ops.var(variables[name])
    if value.named:
        raise InputError(f"{name!r} takes named values, which a pysmt symbol cannot; write the constraint as text")
    if sort.is_bool_type() and not value.boolean:
        raise InputError(f"the symbol {name!r} is a Bool but takes values other than 0 and 1; declare it as Int")
    return value
