"""A query's label as an expression, from a condition or a probability for each answer.

A ground graph has about one gate for each proof. As a decision diagram it is far smaller, and a label that is a sum
of one term for each slot is written as that sum. Where the diagram grows too large the gates are kept.
"""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from contextlib import suppress
from fractions import Fraction
from typing import NamedTuple

from rs_sat import tuning
from rs_sat.diagrams.budget import Budget
from rs_sat.diagrams.compile import whole_diagram
from rs_sat.errors import GaveUp
from rs_sat.formats.deepproblog.labels import inner_sets
from rs_sat.formats.deepproblog.program import Query
from rs_sat.formats.logic.chance import outcome_name
from rs_sat.formats.logic.tables import FoldedTable, count_worlds, size
from rs_sat.lowering.worlds import find_world
from rs_sat.model import ops
from rs_sat.model.expr import Expr, Value, Variable, variables_of
from rs_sat.model.presolve import presolve
from rs_sat.model.rewrite import calls_in


class Answers(NamedTuple):
    """The probability of each answer of a query is its numerator over the denominator. Without chance that is 1."""

    query: Query
    numerators: dict[Value, Expr]
    denominator: int


class Shape(NamedTuple):
    """`parts` is the label under the key None or, where it is too large for one expression, each answer's numerator."""

    parts: Mapping[Value | None, Expr]
    derived: Expr  # the condition that there is an answer
    several: bool  # whether some world has more than one
    nested: Mapping[Value, Expr] = {}  # the condition of each answer, if one world's may be a part of another's
    outer: Expr = ops.FALSE  # if `nested` has only some answers: the condition that the label stands for the others


def shape_of(slots: Sequence[Variable], answers: Answers, default: Value) -> Shape:
    """The label is the only answer, or the name of all the answers with their probabilities, or else the default."""
    cases, whole = answers.numerators, answers.denominator
    gates = size(cases.values())
    with suppress(GaveUp):
        budget = Budget(tuning.LABEL_DIAGRAM_UNITS + tuning.LABEL_DIAGRAM_UNITS_PER_GATE * gates)
        folded = FoldedTable.of_diagram(whole_diagram(presolve(slots, []), budget, list(cases.values())))
        holding = [
            {v: Fraction(int(n), whole) for v, n in zip(cases, leaf, strict=True) if n} for leaf in folded.leaves
        ]
        if not answers.query.head.args:  # A ground query is false, or 0, with the probability that is left.
            leaves = [outcome_name({0: 1 - found[1], **found}) if found else default for found in holding]
        else:
            leaves = [outcome_name(found) if found else default for found in holding]
        if any(isinstance(leaf, str) and leaf not in cases and leaf != default for leaf in leaves):
            leaves = list(map(str, leaves))  # Beside a set, a number is only a name.
        label = (all(holding) and folded.as_sum(leaves)) or folded.as_choices(leaves)
        if size([label]) <= tuning.LABEL_DIAGRAM_GROWTH * gates:
            derived = folded.as_choices(int(bool(found)) for found in holding)
            answers_apart = cases if whole == 1 and inner_sets(holding) else {}
            nested = {v: folded.as_choices(int(v in found) for found in holding) for v in answers_apart}
            return Shape({None: label}, derived, any(len(found) > 1 for found in holding), nested)
    return _from_gates(slots, answers, default)


def as_diagram(slots: Sequence[Variable], shape: Shape) -> Shape:
    """A small computed label in the form that `shape_of` gives, in which equal parts are stored once."""
    roots = [shape.parts[None], shape.derived]
    if count_worlds(variables_of(roots)) <= tuning.LABEL_DIAGRAM_WORLDS and not calls_in(roots):
        with suppress(GaveUp):
            diagram = whole_diagram(presolve(slots, []), Budget(tuning.LABEL_DIAGRAM_UNITS), roots)
            folded = FoldedTable.of_diagram(diagram)
            leaves, derived = zip(*folded.leaves, strict=True)
            label = (all(derived) and folded.as_sum(leaves)) or folded.as_choices(leaves)
            return shape._replace(parts={None: label}, derived=folded.as_choices(derived))
    return shape


def _from_gates(slots: Sequence[Variable], answers: Answers, default: Value) -> Shape:
    cases = answers.numerators
    values, conditions = [default, *cases], list(map(ops.truth, cases.values()))
    several = len(cases) > 1 and find_world(slots, [ops.le(ops.const(2), ops.add(*conditions))]) is not None
    derived = ops.or_(*conditions)
    if find_world(slots, [ops.not_(derived)]) is None:
        derived, values[0] = ops.TRUE, values[1]  # The default is never taken, so it should not widen the label.
    if several or answers.denominator > 1:
        return Shape(dict(cases.items()), derived, several, cases if answers.denominator == 1 else {})
    number = ops.max_(*[ops.ite(condition, ops.const(i), ops.FALSE) for i, condition in enumerate(conditions, 1)])
    return Shape({None: ops.select(number, list(map(ops.const, values)))}, derived, False)
