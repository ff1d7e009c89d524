"""Giving a Task its support. Whatever is given, the worlds that have no label stay outside."""

from __future__ import annotations

from dataclasses import replace
from itertools import compress

from rs_sat.errors import InputError, Location
from rs_sat.model import ops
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
    for start in range(0, len(support), _BATCH_ROWS):
        batch = support[start : start + _BATCH_ROWS]
        kept += compress(batch, evaluate_columns([task.has_label], places_of(task.slots, batch), len(batch))[0])
    if not kept:
        raise InputError("no world of this support has a label; correct the worlds or the knowledge", place)
    notes = task.source.notes
    if len(kept) < len(support):
        inside = set(kept)
        first = world_name(next(world for world in support if world not in inside))
        share = f"{len(support) - len(kept):,} of {len(support):,}"
        notes += (SupportNote(f"Listed worlds that have no label were left out: {share}, such as {first}."),)
    return replace(task.on_rows(tuple(kept)), source=task.source._replace(notes=notes))


def checkable_labels(task: Task) -> list[Label]:
    """The labels to hold a table's label column against. They say nothing of a row that will be left out."""
    return [label._replace(when=label.when or task.labelled) for label in task.labels]


def check_rows(task: Task) -> None:
    """Wrong labels need a tolerance, and a tolerance needs counts that are numbers of rows."""
    table = task.table
    if task.tolerance is not None and table.bad_count:
        raise table.bad_count
    if task.tolerance is None and table.wrong:
        first = table.first_wrong or InputError("a label contradicts the knowledge", Location(task.source.name))
        wrong = max(sum(table.wrong.values()), len(table.wrong))
        others = "it is the only such row" if wrong == 1 else f"there are {wrong:,} such rows"
        remedy = "correct the rows or the knowledge, or allow for wrong labels with --tolerance, such as 0 or 1%"
        raise InputError(f"{first.message}, and {others}; {remedy}", first.location)
