"""Whether a learnt label table only memorises its rows, as it does where hardly any of them occurs twice."""

from __future__ import annotations

from rs_sat import tuning
from rs_sat.lowering.knowledge import Knowledge
from rs_sat.lowering.lower import kind_of
from rs_sat.lowering.tolerance.totals import row_totals
from rs_sat.model.problem import Problem
from rs_sat.model.task import Task


def memorised_share(model: Problem | Task) -> float | None:
    """The share of the rows whose world occurs just once, if that is nearly all of them.

    A table with one row for each class, or with rules and most of their worlds, is no sample, and has none.
    """
    if not (isinstance(model, Task) and model.rows and kind_of(model).name == "learnt_tolerant"):
        return None
    rows = row_totals(model).rows
    unique = len(model.rows) - sum(count > 1 for count in model.table.counts.values())
    if unique < tuning.MEMORISED_SHARE * rows:
        return None
    if not model.is_opaque and 2 * len(model.rows) > model.world_total:
        return None
    return unique / rows if _labels_repeat(model) else None


def _labels_repeat(task: Task) -> bool:
    knowledge, seen = Knowledge(task), set()
    for world in task.rows or ():
        label = knowledge.label(world)
        if label in seen:
            return True
        seen.add(label)
    return False
