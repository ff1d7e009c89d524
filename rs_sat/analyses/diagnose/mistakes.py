"""The worlds whose labels a mapping changes: those that training has, and those that it never shows."""

from __future__ import annotations

from contextlib import suppress
from dataclasses import replace
from itertools import islice

import numpy as np

from rs_sat import limits, tuning
from rs_sat.analyses.diagnose.accuracy import keeps_labels
from rs_sat.analyses.diagnose.result import Diagnosis
from rs_sat.diagrams.count import count_by_structure
from rs_sat.errors import GaveUp
from rs_sat.lowering.joint import JointLowering
from rs_sat.lowering.lowering import Mislabelled
from rs_sat.lowering.slots import SlotLowering
from rs_sat.lowering.tolerance.costs import predicted_places
from rs_sat.lowering.tolerance.totals import row_totals
from rs_sat.lowering.traces.lowering import TraceLowering
from rs_sat.lowering.worlds import find_world, some_worlds
from rs_sat.model import ops
from rs_sat.model.classes import ClassTable, class_table_of
from rs_sat.model.columns import Column, places_of
from rs_sat.model.expr import Expr
from rs_sat.model.presolve import presolve
from rs_sat.model.problem import Assignment
from rs_sat.model.task import Task

_EXAMPLES = 5
_WORLDS_AT_ONCE = 20_000


def applied(lowering: SlotLowering, mapping: Assignment, worlds: Column) -> Column:
    """What a mapping makes of worlds. Both have a row of places for each slot."""
    places = [output.domain.index(concept) for output, concept in zip(lowering.outputs, mapping, strict=True)]
    mappings, predicted = np.array([places], np.int32), np.empty_like(worlds)
    for start in range(0, worlds.shape[1], _WORLDS_AT_ONCE):
        part = slice(start, start + _WORLDS_AT_ONCE)
        wide = worlds[:, part].astype(np.int32)  # the number of an output may not fit the type of a place
        for slot in range(len(worlds)):
            predicted[slot, part] = predicted_places(lowering.layout, mappings, wide, slot)[0]
    return predicted


def with_joint_mistakes(result: Diagnosis, lowering: JointLowering, mapping: Assignment) -> Diagnosis:
    knowledge, task = lowering.knowledge, lowering.task
    pairs = zip(lowering.moving, [lowering.world_named[str(name)] for name in mapping], strict=True)
    wrong = [(true, predicted) for true, predicted in pairs if not knowledge.meets(knowledge.demand(true), predicted)]
    rows = sum(task.table.counts.get(true, 1) for true, _ in wrong)
    result = replace(result, training_rows=_training_rows(task), mislabelled_rows=rows)
    # A `joint` mapping says nothing of other worlds, so finding no mistake does not show that it makes none.
    if len(lowering.moving) == task.world_total:
        result = replace(result, mislabelled_unseen=0)
    elif not wrong:
        return result
    examples = [Mislabelled.of(knowledge, *pair) for pair in wrong[:_EXAMPLES]]
    return replace(result, mislabelled=tuple(examples), mislabelled_worlds=len(wrong))


def with_mistakes(result: Diagnosis, lowering: SlotLowering, mapping: Assignment, fits: bool) -> Diagnosis:
    """`fits` says that the mapping is known to keep every label of the support."""
    task, knowledge = lowering.task, lowering.knowledge
    if isinstance(lowering, TraceLowering):
        return _with_a_trace(result, lowering, mapping)
    table = class_table_of(task)
    if table:
        return _with_lost_classes(result, lowering, table, mapping)
    if task.is_opaque and task.rows is not None and task.world_total > limits.FUNCTION_WORLDS:
        return _on_rows_alone(result, lowering, mapping)
    mistake = ops.and_(task.has_label, ops.or_(*knowledge.mistakes({}, lowering.layout.image(mapping))))
    result = replace(result, training_rows=_training_rows(task))
    if (fits and task.support is None) or find_world(task.slots, [mistake]) is None:
        return replace(result, mislabelled=(), mislabelled_worlds=0, mislabelled_rows=0, mislabelled_unseen=0)
    total = _count(task, mistake)
    seen: int | None
    if fits:
        rows = seen = 0
    elif task.rows is not None:
        places = np.array(places_of(task.slots, task.rows))
        lost = np.flatnonzero(~keeps_labels(knowledge, places, applied(lowering, mapping, places))).tolist()
        seen, rows = len(lost), sum(task.table.counts.get(task.rows[row], 1) for row in lost)
    else:
        seen = total if task.condition is None else _count(task, mistake, task.condition.expr)
    worlds = islice(some_worlds(task.slots, [mistake]), _EXAMPLES)
    return replace(
        result,
        mislabelled=tuple([Mislabelled.of(knowledge, w, lowering.layout.apply(mapping, w)) for w in worlds]),
        mislabelled_worlds=total,
        mislabelled_rows=seen if task.rows is None else rows,
        mislabelled_unseen=None if total is None or seen is None else total - seen,
    )


def _on_rows_alone(result: Diagnosis, lowering: SlotLowering, mapping: Assignment) -> Diagnosis:
    """Nothing is said of the other worlds, which are too many to call the label function on."""
    task, knowledge = lowering.task, lowering.knowledge
    read = {world: lowering.layout.apply(mapping, world) for world in task.rows or ()}
    wrong = [world for world in read if not knowledge.meets(knowledge.demand(world), read[world])]
    return replace(
        result,
        training_rows=_training_rows(task),
        mislabelled_rows=sum(task.table.counts.get(world, 1) for world in wrong),
        mislabelled=tuple([Mislabelled.of(knowledge, world, read[world]) for world in wrong[:_EXAMPLES]]) or None,
    )


def _with_a_trace(result: Diagnosis, lowering: TraceLowering, mapping: Assignment) -> Diagnosis:
    shortest = lowering.any_mistake(mapping)
    result = replace(result, mislabelled=(shortest,) if shortest else ())
    if lowering.listed is None:
        return result
    rows = sum(trace.rows for trace in lowering.mislabelled(mapping))
    return replace(result, training_rows=row_totals(lowering.task).rows, mislabelled_rows=rows)


def _with_lost_classes(result: Diagnosis, lowering: SlotLowering, table: ClassTable, mapping: Assignment) -> Diagnosis:
    """The worlds of a class table are its rows and those of the support. Under `nearest`, others have labels too."""
    task, seen = lowering.task, set(lowering.task.rows or ())
    predicted = {world: lowering.layout.apply(mapping, world) for world in (*table.rows, *(task.rows or ()))}
    wrong = [world for world in predicted if table(predicted[world]) != table(world)]
    rows = sum(task.table.counts.get(world, 1) for world in wrong if world in seen)
    examples = tuple([Mislabelled.of(lowering.knowledge, world, predicted[world]) for world in wrong[:_EXAMPLES]])
    result = replace(result, training_rows=_training_rows(task), mislabelled_rows=rows)
    if table.match == "nearest":
        return replace(result, mislabelled=examples) if wrong else result
    unseen = len(set(wrong) - seen)
    return replace(result, mislabelled=examples, mislabelled_worlds=len(wrong), mislabelled_unseen=unseen)


def _training_rows(task: Task) -> int | None:
    if task.rows is not None:
        return row_totals(task).rows
    return task.world_total if task.condition is None else _count(task, task.condition.expr)


def _count(task: Task, *conditions: Expr) -> int | None:
    with suppress(GaveUp):
        return count_by_structure(presolve(task.slots, conditions), tuning.MISLABELLED_UNITS)
    return None
