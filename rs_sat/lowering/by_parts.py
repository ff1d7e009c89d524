"""Lowering a support of positive examples part by part, where the rule is a conjunction of many small conditions.

A mapping keeps such a rule when it keeps each part, and a part sees only a few slots of a world. So it is enough to
know which values those slots have together anywhere in the support.
"""

from __future__ import annotations

from itertools import product

from rs_sat import tuning
from rs_sat.lowering.architectures.layout import Layout
from rs_sat.lowering.knowledge import Knowledge
from rs_sat.model import ops
from rs_sat.model.evaluate import evaluate
from rs_sat.model.expr import Expr, Value, indices
from rs_sat.model.presolve import presolve
from rs_sat.model.rewrite import cases_of, conjuncts, substitute
from rs_sat.sat.cnf import FALSE
from rs_sat.sat.solver import Sat
from rs_sat.sat.system import encode


def constraints_by_parts(knowledge: Knowledge, layout: Layout) -> list[Expr] | None:
    """All that the labels ask of a mapping, or None if the Task is not of this form."""
    task = knowledge.task
    if task.condition is None or task.lengths or layout.rewires or not all(each.boolean for each in knowledge.labels):
        return None
    parts = conjuncts(knowledge.labels)
    if len(parts) < tuning.PARTS_OF_A_LARGE_RULE or knowledge.conditional:
        return None
    if not set(parts) <= set(conjuncts([knowledge.condition])) or max(map(cases_of, parts)) > tuning.CASES_OF_A_PART:
        return None
    encoder = encode(presolve(task.slots, [knowledge.condition]))
    waiting: list[tuple[Expr, dict[int, Value]]] = []
    for part in parts:
        slots = list(indices(part.scope))
        cases = [dict(zip(slots, values, strict=True)) for values in product(*[task.slots[s].domain for s in slots])]
        waiting += [(part, case) for case in cases if evaluate(part, case)]
    literals = [[encoder.one_hot[s].equal.get(value, FALSE) for s, value in case.items()] for _, case in waiting]
    never, constraints = Sat(encoder).impossible(dict(enumerate(literals))), []
    for place, (part, case) in enumerate(waiting):
        if place not in never:
            predicted = {slot: layout.output(layout.entries[slot][value]) for slot, value in case.items()}
            constraints += substitute([part], predicted)
    return [ops.and_(*constraints)]
