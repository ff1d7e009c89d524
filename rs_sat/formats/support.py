"""Giving a Task its support. A world that has no label stays outside, unless a row gives it one all the same."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import replace
from typing import NamedTuple

from rs_sat.errors import InputError, Location
from rs_sat.formats.unlabelled import with_labelled
from rs_sat.model import ops
from rs_sat.model.expr import Expr
from rs_sat.model.problem import Formula, Label, SupportNote
from rs_sat.model.task import Task, World, world_name

_BATCH_ROWS = 2048


def with_support(task: Task, support: tuple[World, ...] | Formula | None, place: Location) -> Task:
    """None stands for all worlds. A note says how many listed worlds were left out."""
    if task.labelled is None or support == ():
        return replace(task, support=support)
    if support is None:
        return replace(task, support=task.labelled)
    if isinstance(support, Formula):
        both = ops.and_(task.has_label, support.expr)
        text = support.text if task.has_label is task.lengths.gapless else None
        return replace(task, support=support if both is support.expr else Formula(both, text, support.location))
    from rs_sat.model.columns import evaluate_columns, places_of

    kept: list[World] = []
    contradicted = {world for world, _ in task.table.wrong}
    for start in range(0, len(support), _BATCH_ROWS):
        batch = support[start : start + _BATCH_ROWS]
        labelled = evaluate_columns([task.has_label], places_of(task.slots, batch), len(batch))[0]
        kept += [world for world, has in zip(batch, labelled, strict=True) if has or world in contradicted]
    if not kept:
        raise InputError("no world of this support has a label; correct the worlds or the knowledge", place)
    notes = task.source.notes
    if len(kept) < len(support):
        inside = set(kept)
        first = world_name(next(world for world in support if world not in inside))
        share = f"{len(support) - len(kept):,} of {len(support):,}"
        notes += (SupportNote(f"Listed worlds that have no label were left out: {share}, such as {first}."),)
    return replace(task.on_rows(tuple(kept)), source=task.source._replace(notes=notes))


class Rules(NamedTuple):
    """What the rows of a table are held against. `has_label` is the condition that a world has a label."""

    labels: Sequence[Label] = ()
    has_label: Expr = ops.TRUE


def rules_of(task: Task) -> Rules:
    """The Task may still lack the part of `labelled` that its labels imply."""
    implied = with_labelled(replace(task, labelled=None)).has_label
    return Rules(task.labels, ops.and_(task.has_label, implied))


def check_rows(task: Task) -> None:
    """Wrong labels need a tolerance, and a tolerance needs counts that are numbers of rows."""
    table = task.table
    if task.tolerance is not None:
        if table.bad_count:
            raise table.bad_count
    elif task.traces and (wrong := sum(trace.rows for trace in task.traces.listed or () if trace.wrong)):
        first = table.first_wrong or InputError("a label contradicts the rule", Location(task.source.name))
        remedy = "correct the labels or the rule, or allow for wrong labels with --tolerance, such as 0 or 1%"
        raise InputError(f"{first.message}. Traces with a wrong label: {wrong:,}; {remedy}", first.location)
    elif table.wrong:
        first = table.first_wrong or InputError("a label contradicts the knowledge", Location(task.source.name))
        wrong = max(sum(table.wrong.values()), len(table.wrong))
        others = "it is the only such row" if wrong == 1 else f"there are {wrong:,} such rows"
        remedy = "correct the rows or the knowledge, or allow for wrong labels with --tolerance, such as 0 or 1%"
        raise InputError(f"{first.message}, and {others}; {remedy}", first.location)
