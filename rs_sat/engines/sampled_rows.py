"""Rules that are too large to encode can still be evaluated, and a few hundred worlds often settle everything."""

from __future__ import annotations

from contextlib import suppress
from dataclasses import replace
from random import Random

from rs_sat import tuning
from rs_sat.diagrams.budget import Budget
from rs_sat.errors import GaveUp
from rs_sat.lowering.supervision import takes
from rs_sat.lowering.task import TaskLowering
from rs_sat.model import ops
from rs_sat.model.features import features_of
from rs_sat.model.task import Task, World

FEATURES = frozenset({"bijective", "support", "labelled", "when", "annotated", "pins", "constraints"})


def complete_by_evaluation(lowering: TaskLowering) -> None:
    """Searches the mappings that some worlds allow. That is the answer if they are all of them, or allow just one."""
    task = lowering.task
    if lowering.complete or features_of(task) - FEATURES:
        return
    if len(lowering.outputs) > tuning.EVALUATED_OUTPUTS or lowering.step_cost < tuning.EVALUATED_LABEL_STEPS:
        return
    from rs_sat.lowering.tolerance.lowerings import TolerantLowering

    rows = () if lowering.violation() else _some_worlds(task)
    if not rows:
        return
    with suppress(GaveUp):
        budget = Budget(tuning.EVALUATED_UNIT_STEPS / lowering.step_cost)  # the search counts as if rules were small
        valid = TolerantLowering(replace(task.strict(), support=rows)).one_of_the_valid_mappings(budget)
        if rows == task.rows or valid is ops.and_(*map(takes, lowering.outputs, lowering.intended)):
            lowering.derived.append(valid)
            lowering.complete = lowering.whole = True


def _some_worlds(task: Task) -> tuple[World, ...]:
    """Worlds of the support. Those that are drawn have few different values, since they prune a search soonest."""
    if task.rows is not None:
        return task.rows[: tuning.EVALUATED_ROWS]
    from rs_sat.model.columns import evaluate_columns, places_of

    random, drawn = Random(0), dict[World, None]()
    for _ in range(tuning.EVALUATED_ROWS):
        few = {name: random.choices(values, k=2) for name, values in task.types.items()}
        drawn[tuple([random.choice(few[name]) for name in task.slot_types])] = None
    condition = task.condition.expr if task.condition else ops.TRUE
    [inside] = evaluate_columns([condition], places_of(task.slots, list(drawn)), len(drawn))
    return tuple([world for world, kept in zip(drawn, inside, strict=True) if kept])
