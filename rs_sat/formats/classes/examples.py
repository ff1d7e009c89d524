"""A Task with no rules, whose rows are single examples, each with the class that it was observed to have."""

from __future__ import annotations

from collections import Counter
from collections.abc import Iterable
from dataclasses import replace
from typing import NamedTuple

from rs_sat.model.classes import ObservedClasses
from rs_sat.model.expr import Value, Variable
from rs_sat.model.rows import Observed, RowCounts, World
from rs_sat.model.task import Task


class Example(NamedTuple):
    """`position` is its place among the data rows, from 0, and `rows` says for how many it stands."""

    world: World
    name: Value
    position: int
    rows: int = 1


def observed(slots: tuple[Variable, ...], examples: Iterable[Example]) -> tuple[ObservedClasses, RowCounts]:
    """The commonest class of each world, and the rows of each world and of its other classes."""
    sizes: Counter[tuple[World, Value]] = Counter()
    firsts: dict[tuple[World, Value], int] = {}
    for world, name, position, rows in examples:
        sizes[world, name] += rows
        firsts.setdefault((world, name), position)

    class_of: dict[World, Value] = {}
    positions: dict[World, int] = {}
    totals: Counter[World] = Counter()
    for (world, name), rows in sizes.items():
        totals[world] += rows
        positions.setdefault(world, firsts[world, name])
        rival = class_of.setdefault(world, name)
        # The name breaks a tie, so that the order of the rows does not matter.
        if rival != name and (rows, repr(name)) > (sizes[world, rival], repr(rival)):
            class_of[world] = name

    wrong: dict[tuple[World, Observed], int] = {}
    wrong_positions: dict[tuple[World, Observed], int] = {}
    for (world, name), rows in sizes.items():
        if name != class_of[world]:
            wrong[world, ((0, name),)] = rows
            wrong_positions[world, ((0, name),)] = firsts[world, name]
    counts = {world: rows for world, rows in totals.items() if rows > 1}
    return ObservedClasses(slots, class_of), RowCounts(counts, wrong, positions, wrong_positions)


def with_examples(task: Task, examples: Iterable[Example]) -> Task:
    """The Task whose label and support are these examples. Its layer is learnt, and its tolerance is 0 unless given."""
    classes, table = observed(task.slots, examples)
    return replace(
        task,
        labels=(classes.label,),
        support=tuple(classes.class_of),
        table=table,
        label_layer="learnt",
        tolerance=task.tolerance or 0,
    )
