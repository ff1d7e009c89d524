"""One expression from a condition for each label, in a form that the engines handle well.

A ground graph has about one gate for each proof. As a decision diagram it is far smaller, and a label that is a sum
of one term for each slot is written as that sum. Where the diagram grows too large the gates are kept.
"""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from contextlib import suppress
from itertools import compress

from rs_sat import tuning
from rs_sat.diagrams.budget import Budget
from rs_sat.diagrams.compile import whole_diagram
from rs_sat.errors import GaveUp
from rs_sat.formats.logic.tables import FoldedTable, size
from rs_sat.lowering.worlds import find_world
from rs_sat.model import ops
from rs_sat.model.expr import Expr, Value, Variable
from rs_sat.model.presolve import presolve
from rs_sat.model.task import World


class Overlap(Exception):
    """Two labels hold in this world."""

    def __init__(self, world: World) -> None:
        self.world = world


def label_and_guard(slots: Sequence[Variable], cases: Mapping[Value, Expr], default: Value) -> tuple[Expr, Expr]:
    """The label and the condition that there is one. The label is the value whose case holds, or else the default."""
    gates = size(cases.values())
    with suppress(GaveUp):
        budget = Budget(tuning.LABEL_DIAGRAM_UNITS + tuning.LABEL_DIAGRAM_UNITS_PER_GATE * gates)
        folded = FoldedTable.of_diagram(whole_diagram(presolve(slots, []), budget, list(cases.values())))
        holding = [list(compress(cases, truths)) for truths in folded.leaves]
        if all(len(values) <= 1 for values in holding):
            leaves = [values[0] if values else default for values in holding]
            label = (all(holding) and folded.as_sum(leaves)) or folded.as_choices(leaves)
            if size([label]) <= tuning.LABEL_DIAGRAM_GROWTH * gates:
                return label, folded.as_choices(map(len, holding))
    return _from_gates(slots, cases, default)


def _from_gates(slots: Sequence[Variable], cases: Mapping[Value, Expr], default: Value) -> tuple[Expr, Expr]:
    values, conditions = [default, *cases], list(cases.values())
    if len(cases) > 1 and (world := find_world(slots, [ops.le(ops.const(2), ops.add(*conditions))])) is not None:
        raise Overlap(world)
    derived = ops.or_(*conditions)
    if find_world(slots, [ops.not_(derived)]) is None:
        derived, values[0] = ops.TRUE, values[1]  # The default is never taken, so it should not widen the label.
    number = ops.max_(*[ops.ite(condition, ops.const(i), ops.FALSE) for i, condition in enumerate(conditions, 1)])
    return ops.select(number, list(map(ops.const, values))), derived
