"""A Task with no rules, whose rows are single examples, each with the class that it was observed to have."""

from __future__ import annotations

from collections import Counter
from collections.abc import Iterable
from dataclasses import replace
from typing import NamedTuple

from rs_sat.model.classes import ObservedClasses
from rs_sat.model.expr import Value, Variable
from rs_sat.model.rows import ImpliedTolerance, Observed, RowCounts, World
from rs_sat.model.task import Task


class Example(NamedTuple):
    """`position` is its place among the data rows, from 0, and `rows` says for how many it stands."""

    world: World
    name: Value
    position: int
    rows: int = 1


def observed(slots: tuple[Variable, ...], examples: Iterable[Example]) -> tuple[ObservedClasses, RowCounts]:
    """The commonest class of each world, and the rows of each world and of its other classes."""
    by_world: dict[World, list[Example]] = {}
    for example in examples:
        by_world.setdefault(example.world, []).append(example)

    class_of: dict[World, Value] = {}
    counts: dict[World, int] = {}
    positions: dict[World, int] = {}
    wrong: dict[tuple[World, Observed], int] = {}
    wrong_positions: dict[tuple[World, Observed], int] = {}
    for world, alike in by_world.items():
        commonest, *others = _by_class(alike) if len(alike) > 1 else alike
        class_of[world], positions[world] = commonest.name, alike[0].position
        if others or commonest.rows > 1:
            counts[world] = sum(example.rows for example in alike)
        for other in others:
            wrong[world, ((0, other.name),)] = other.rows
            wrong_positions[world, ((0, other.name),)] = other.position
    return ObservedClasses(slots, class_of), RowCounts(counts, wrong, positions, wrong_positions)


def _by_class(alike: list[Example]) -> list[Example]:
    """The examples of one world, added up for each class, with the commonest first."""
    sizes: Counter[Value] = Counter()
    firsts: dict[Value, Example] = {}
    for example in alike:
        sizes[example.name] += example.rows
        firsts.setdefault(example.name, example)
    added = [first._replace(rows=sizes[name]) for name, first in firsts.items()]
    # The name breaks a tie, so that the order of the rows does not matter.
    return sorted(added, key=lambda example: (-example.rows, repr(example.name)))


def with_examples(task: Task, examples: Iterable[Example]) -> Task:
    """The Task whose label and support are these examples. Its layer is learnt, and its tolerance is 0 unless given."""
    classes, table = observed(task.slots, examples)
    return replace(
        task,
        labels=(classes.label,),
        support=tuple(classes.class_of),
        table=table,
        label_layer="learnt",
        tolerance=ImpliedTolerance(0) if task.tolerance is None else task.tolerance,
    )
