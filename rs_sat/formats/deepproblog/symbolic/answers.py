"""The label of a query, from answers that hold symbols."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Callable, Mapping, Sequence
from fractions import Fraction
from typing import NamedTuple

import numpy as np
from problog.logic import Term

from rs_sat import tuning
from rs_sat.diagrams.budget import Budget
from rs_sat.errors import GaveUp
from rs_sat.formats.deepproblog.labels import inner_sets, label_of, missing_label, needless_twins, whole_floats
from rs_sat.formats.deepproblog.program import Query
from rs_sat.formats.deepproblog.symbolic.arithmetic import ANY_LABEL, Tolerance, as_integers
from rs_sat.formats.deepproblog.symbolic.interpreter import Answer, Interpreter
from rs_sat.formats.deepproblog.symbolic.terms import constant, meaning, replaced, splits, symbols_in
from rs_sat.formats.deepproblog.symbolic.values import Table, axes, pointwise, shape_of
from rs_sat.formats.logic.chance import outcome_name
from rs_sat.model import ops
from rs_sat.model.expr import Expr, Value, variables_of


class Computed(NamedTuple):
    """A label as one expression, which is `missing` in the worlds where it is not `derived`.

    A structured answer has several `values`, and each has a value of its own for those worlds.
    """

    values: Sequence[Expr]
    derived: Expr
    missing: Value | None
    several: bool = False  # whether some world has more than one answer
    nested: Mapping[Value, Expr] = {}  # the condition of each answer, if one world's are a part of another's
    outer: Expr = ops.FALSE  # if `nested` has only some answers: the condition that the label stands for the others

    def rewritten(self, rewrite: Callable[[Sequence[Expr]], Sequence[Expr]]) -> Computed:
        derived, outer, *rest = rewrite([self.derived, self.outer, *self.nested.values(), *self.values])
        nested = dict(zip(self.nested, rest, strict=False))
        return self._replace(values=rest[len(nested) :], derived=derived, nested=nested, outer=outer)


def by_values(answers: Sequence[Answer], budget: Budget) -> list[tuple[tuple[Term, ...], Expr]]:
    """The same answers without symbols."""
    return [
        (tuple(replaced(arg, values) for arg in answer.args), ops.and_(answer.condition, condition))
        for answer in answers
        for values, condition in splits(symbols_in(answer.args), budget)
    ]


def as_integer(run: Interpreter, answers: Sequence[Answer]) -> Computed | None:
    """The label as arithmetic, if there are a few answers, all integers, that agree wherever two of them hold."""
    if len(answers) > tuning.SYMBOLIC_BRANCHES or len(answers[0].args) != 1:
        return None
    if not (numbers := as_integers([meaning(answer.args[0]) for answer in answers])):
        return None
    branches = [(answer.condition, number) for answer, number in zip(answers, numbers, strict=True)]
    derived, missing = ops.or_(*[condition for condition, _ in branches]), min(number.lo for number in numbers) - 1
    total = not run.possible(ops.not_(derived))
    value = numbers[0] if total else ops.const(missing)
    for place, (condition, number) in enumerate(branches):
        if any(run.possible(ops.and_(condition, other, ops.ne(number, n))) for other, n in branches[:place]):
            return None
        value = ops.ite(condition, number, value)
    return Computed([value], ops.TRUE if total else derived, missing)


def label_sets(answers: Sequence[Answer], budget: Budget) -> Table:
    """The set of labels in each world."""

    def labels(answer: Answer) -> Table:
        symbols = symbols_in(answer.args)

        def label(*values: object) -> frozenset[Value]:
            budget.spend(10)
            given = dict(zip(symbols, map(constant, values), strict=True))
            return frozenset([label_of([replaced(arg, given) for arg in answer.args])])

        return pointwise(label, [symbol.meaning for symbol in symbols], budget) if symbols else Table.of(label())

    return _union([(answer.condition, labels(answer)) for answer in answers], budget)


def accepted_sets(run: Interpreter, query: Query, free: Table) -> Table:
    """Of the float labels of the free query, those that the query accepts in each world when it is bound to them."""
    labels = sorted({str(label) for found in free.options for label in found})
    if not all(_is_float(label) for label in labels):
        raise GaveUp
    run.tolerance = Tolerance(list(map(float, labels)), run.budget)
    everything = Table.of(frozenset(range(len(labels))))
    parts = [
        (answer.condition, pointwise(frozenset.intersection, answer.tests or [everything], run.budget))
        for answer in run.answers(query.head.with_args(ANY_LABEL))
    ]
    return pointwise(lambda found: frozenset(labels[i] for i in found), [_union(parts, run.budget)], run.budget)


def as_table(sets: Table, query: Query, notes: list[str]) -> Computed:
    places: dict[Value, list[int]] = defaultdict(list)
    for place, found in enumerate(sets.options):
        for label in found:
            places[label].append(place)
    dropped = needless_twins(places)
    whole = whole_floats(query, dict.fromkeys(sorted(places.keys() - dropped, key=str)), notes)
    shown = [[whole.get(label, label) for label in found - dropped] for found in sets.options]
    missing = missing_label({label for found in shown for label in found})
    names = [outcome_name(dict.fromkeys(found, Fraction(1))) if found else missing for found in shown]
    several = any(len(found) > 1 for found in shown)
    value = sets.expression(map(str, names) if several else names)  # Beside a set, a number is only a name.
    label, inner = Computed([value], sets.where(bool), missing, several), inner_sets(shown)
    if not inner:
        return label
    answers = {label for found in shown for label in found}
    if len(answers) <= tuning.ANSWERS_APART:
        conditions = {each: sets.expression(int(each in found) for found in shown) for each in sorted(answers, key=str)}
        return label._replace(nested=conditions)
    # Each condition is a table over all the worlds, so only those answers get one that the label cannot stand for.
    named = list(zip(map(str, names), map(frozenset, shown), strict=True))
    conditions = {
        each: ops.member(value, [name for name, found in named if each in found])
        for each in sorted(frozenset().union(*inner), key=str)
    }
    is_inner = ops.member(value, [name for name, found in named if found in inner])
    return label._replace(nested=conditions, outer=ops.and_(label.derived, ops.not_(is_inner)))


def _union(parts: Sequence[tuple[Expr, Table]], budget: Budget) -> Table:
    """In each world, the union of the sets whose conditions hold."""
    conditions = [condition for condition, _ in parts]
    variables = axes([*variables_of(conditions), *[variable for _, sets in parts for variable in sets.variables]])
    codes, numbers = np.zeros(shape_of(variables), np.intp), {frozenset[Value](): 0}
    for condition, sets in parts:
        budget.spend(codes.size // 100)
        truth = Table.of(condition)
        holds = np.array(truth.options, bool)[truth.spread(variables)]
        pairs, inverse = np.unique(
            codes[holds] * len(sets.options) + sets.spread(variables)[holds], return_inverse=True
        )
        known = list(numbers)
        unions = [known[pair // len(sets.options)] | sets.options[pair % len(sets.options)] for pair in pairs.tolist()]
        codes[holds] = np.array([numbers.setdefault(union, len(numbers)) for union in unions], np.intp)[inverse]
    return pointwise(lambda found: found, [Table(variables, codes, list(numbers))], budget)  # drops the unused sets


def _is_float(label: str) -> bool:
    try:
        return str(float(label)) == label and label[-1].isdigit()
    except ValueError:
        return False
