"""An answer such as a list of many digits, which has too many values to name. Each constant in it becomes a label."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Iterator, Sequence
from itertools import combinations
from math import prod

from problog.logic import Term

from rs_sat import tuning
from rs_sat.formats.deepproblog.labels import missing_label
from rs_sat.formats.deepproblog.program import value_of
from rs_sat.formats.deepproblog.symbolic.answers import Computed
from rs_sat.formats.deepproblog.symbolic.arithmetic import as_integers
from rs_sat.formats.deepproblog.symbolic.interpreter import Answer, Interpreter
from rs_sat.formats.deepproblog.symbolic.terms import Symbol, constant, meaning, symbols_in
from rs_sat.formats.deepproblog.symbolic.values import Table
from rs_sat.model import ops
from rs_sat.model.expr import Expr

Path = tuple[tuple[str, int], ...]
"""The way down to a constant in a term: each functor with its arity, and which of its arguments to take."""


def has_too_many_values(answers: Sequence[Answer]) -> bool:
    return any(prod(map(_most_values, symbols_in(answer.args))) > tuning.NAMED_ANSWERS for answer in answers)


def _most_values(symbol: Symbol) -> int:
    value = symbol.meaning
    return len(value.options) if isinstance(value, Table) else int(value.hi - value.lo + 1)


def by_constants(run: Interpreter, answers: Sequence[Answer]) -> Computed | None:
    """Two terms are equal when they have the same constants at the same paths. None if a world has two answers."""
    conditions = [answer.condition for answer in answers]
    if len(answers) > tuning.STRUCTURED_ANSWERS:
        return None
    if run.possible(ops.or_(*[ops.and_(*pair) for pair in combinations(conditions, 2)])):
        return None
    at: dict[Path, list[tuple[Expr, Term]]] = defaultdict(list)
    for answer in answers:
        for path, leaf in _constants(Term("answer", *answer.args), ()):
            at[path].append((answer.condition, leaf))
    derived = ops.or_(*conditions)
    values = [_label(cases) for cases in at.values() if not _is_fixed(cases, len(answers))]
    return Computed(values, derived if run.possible(ops.not_(derived)) else ops.TRUE, None)


def _constants(term: Term, path: Path) -> Iterator[tuple[Path, Term]]:
    if not term.arity:
        yield path, term
    for place, argument in enumerate(term.args):
        yield from _constants(argument, (*path, (term.signature, place)))


def _is_fixed(cases: Sequence[tuple[Expr, Term]], answers: int) -> bool:
    leaves = {leaf for _, leaf in cases}
    return len(cases) == answers and len(leaves) == 1 and not symbols_in(leaves)


def _label(cases: Sequence[tuple[Expr, Term]]) -> Expr:
    """The constant of the answer that holds, or a value that none has."""
    meanings = [meaning(leaf) for _, leaf in cases]
    if values := as_integers(meanings):
        label = ops.const(min(value.lo for value in values) - 1)
    else:
        tables = list(map(Table.of, meanings))
        names = [[str(value_of(constant(option))) for option in table.options] for table in tables]
        values = [table.expression(each) for table, each in zip(tables, names, strict=True)]
        label = ops.const(missing_label({name for each in names for name in each}))
    for (condition, _), value in zip(cases, values, strict=True):
        label = ops.ite(condition, value, label)
    return label
