"""pysmt formulas as expressions."""

from __future__ import annotations

from collections.abc import Callable, Mapping, Sequence
from itertools import product
from math import prod
from typing import Any

from rs_sat import limits
from rs_sat.errors import InputError, Location
from rs_sat.model import ops
from rs_sat.model.evaluate import Evaluator
from rs_sat.model.expr import Expr, Op, Variable, postorder
from rs_sat.model.rewrite import substitute

ADDED = "|"
"""Starts the name of a function that stands for an operator that pysmt lacks. No SMT-LIB symbol holds a bar."""


def _positive(divisor: Expr) -> Expr:
    return ops.max_(ops.abs_(divisor), ops.TRUE)


def _div(a: Expr, b: Expr) -> Expr:
    """SMT-LIB's remainder is never negative, so the quotient rounds down or up with the sign of the divisor."""
    quotient = ops.floordiv(a, _positive(b))
    return ops.ite(ops.le(ops.FALSE, b), quotient, ops.neg(quotient))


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
    "DIV": _div,
    "MOD": lambda a, b: ops.mod(a, _positive(b)),
    "ABS": ops.abs_,
    "XOR": ops.xor,
    "DISTINCT": ops.distinct,
}


def from_pysmt(formula: Any, variables: Mapping[str, Variable]) -> Expr:
    """A quantifier-free formula over Int and Bool symbols, each of which names one of `variables`."""
    (expr,) = translate([(formula, None)], lambda term: _symbol(term.symbol_name(), term.symbol_type(), variables), {})
    if not formula.get_type().is_bool_type():
        raise InputError("a constraint must be a Boolean formula; compare this term with something")
    return expr


def translate(
    formulas: Sequence[tuple[Any, Location | None]], leaf: Callable[[Any], Expr], places: Mapping[Any, Location]
) -> list[Expr]:
    """Formulas that must all hold, each with its place. `leaf` gives the meaning of a symbol."""
    done: dict[Any, Expr] = {}
    undefined: dict[Any, Expr] = {}  # when a term's value rests on a division by 0
    divisors: dict[Expr, Location | None] = {}
    for formula, start in formulas:
        stack = [formula]  # formulas nest deeper than Python's recursion allows
        while stack:
            term = stack.pop()
            if term in done:
                continue
            if term.is_symbol() or term.is_bool_constant() or term.is_int_constant():
                done[term] = leaf(term) if term.is_symbol() else ops.const(int(term.constant_value()))
                continue
            at = places.get(term, start)
            name = _operator(term, at)
            if waiting := [arg for arg in term.args() if arg not in done]:
                stack += [term, *waiting]
                continue
            args = [done[arg] for arg in term.args()]
            expr = done[term] = (_extreme(term) if name == "ITE" else _OPERATORS[name])(*args)
            if expr.magnitude.bit_length() > limits.INTEGER_BITS:
                raise InputError(f"this value can have over {limits.INTEGER_BITS:,} bits; use smaller numbers", at)
            doubts = [undefined.get(arg, ops.FALSE) for arg in term.args()]
            if name in ("DIV", "MOD") and (zero := ops.eq(args[1], ops.FALSE)) is not ops.FALSE:
                divisors.setdefault(args[1], at)
                doubts.append(zero)
            if any(doubt is not ops.FALSE for doubt in doubts):
                undefined[term] = _undefined_when(name, args, doubts)
    exprs = [done[formula] for formula, _ in formulas]
    if divisors:
        doubt = _undefined_when("AND", exprs, [undefined.get(formula, ops.FALSE) for formula, _ in formulas])
        for divisor, at in divisors.items():
            _check_guarded(divisor, doubt, at)
    return exprs


def _operator(term: Any, at: Location | None) -> str:
    from pysmt.operators import op_to_str

    name = str(op_to_str(term.node_type()))
    if term.is_function_application() and (function := term.function_name().symbol_name()).startswith(ADDED):
        name = function.split()[0].removeprefix(ADDED).upper()
    if term.is_quantifier():
        remedy = "write out its cases" + (", or make an `exists` a whole assertion" if at else "")
        raise InputError(f"`{name.lower()}` is not supported here; {remedy}", at)
    if name not in _OPERATORS:
        raise InputError(
            f"pysmt's {name} is not supported; use Boolean operators, comparisons, +, -, *, Div and Ite", at
        )
    return name


def _extreme(term: Any) -> Callable[..., Expr]:
    """Recognises an `ite` that is a minimum or a maximum, which has tighter bounds and shows its symmetry."""
    condition, yes, no = term.args()
    if (condition.is_le() or condition.is_lt()) and set(condition.args()) == {yes, no}:
        pick = ops.min_ if condition.arg(0) is yes else ops.max_
        return lambda _, a, b: pick(a, b)
    return ops.ite


def _undefined_when(name: str, args: list[Expr], doubts: list[Expr]) -> Expr:
    """The condition under which a division by 0 leaves this operator undefined. `doubts` has it for each argument."""
    if name == "ITE":
        return ops.or_(doubts[0], ops.ite(args[0], doubts[1], doubts[2]))
    if name not in ("AND", "OR", "IMPLIES"):
        return ops.or_(*doubts)
    # One defined argument can settle a connective, whatever the others are.
    neutral = [arg if name == "AND" or (name, i) == ("IMPLIES", 0) else ops.not_(arg) for i, arg in enumerate(args)]
    return ops.and_(ops.or_(*doubts), *map(ops.or_, neutral, doubts))


def _check_guarded(divisor: Expr, doubt: Expr, at: Location | None) -> None:
    """SMT-LIB leaves a division by 0 open. It is harmless only if no mapping's validity rests on its value."""
    if doubt is ops.FALSE:
        return
    variables = list({node.data[0]: None for node in postorder([divisor]) if node.op is Op.TABLE})
    if prod(len(variable.domain) for variable in variables) <= limits.SMTLIB_DIVISOR_CASES:
        value_of, positions = Evaluator([divisor]), [variable.index for variable in variables]
        cases = (dict(zip(positions, values, strict=True)) for values in product(*[v.domain for v in variables]))
        zeros = ({i: ops.const(value) for i, value in case.items()} for case in cases if value_of(case) == (0,))
        if all(substitute([doubt], zero)[0] is ops.FALSE for zero in zeros):
            return
    remedy = "assert that it is not 0, or choose a result with (ite (= y 0) 0 (div x y))"
    raise InputError(f"the divisor may be 0 here, and SMT-LIB leaves that result open; {remedy}", at)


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
