"""A curve that holds for mixtures of mappings and for independent misreadings.

Both kinds of error are linear in a mixture, so the worst one lies on the upper concave hull of all mappings' points.
Independent misreadings are a mixture of tables, except where a row shows one value twice under one table. There the
k-th occurrence reads a k-th copy of the table, and the hull is taken over the mappings of all the copies.
"""

from __future__ import annotations

from collections import Counter
from collections.abc import Callable, Iterable
from contextlib import suppress
from dataclasses import replace
from functools import cached_property, partial
from typing import NamedTuple

import numpy as np

from rs_sat import tuning
from rs_sat.diagrams.budget import Budget
from rs_sat.engines.bounded import BOUNDED
from rs_sat.engines.risk.frontier import Frontier
from rs_sat.engines.valid import ValidMappings
from rs_sat.errors import GaveUp, InputError
from rs_sat.language.phrases import identifier
from rs_sat.lowering.architectures import ARCHITECTURES
from rs_sat.lowering.architectures.tables import Shared
from rs_sat.lowering.lower import kind_of
from rs_sat.lowering.slots import SlotLowering
from rs_sat.lowering.tolerance.bounded import Goal
from rs_sat.lowering.tolerance.lowerings import TolerantLowering
from rs_sat.lowering.tolerance.totals import row_totals, worlds_of
from rs_sat.model import ops
from rs_sat.model.columns import Column
from rs_sat.model.expr import Value, Variable
from rs_sat.model.features import decline_unlisted
from rs_sat.model.lengths import ABSENT, is_optional, when_present
from rs_sat.model.presolve import system_of
from rs_sat.model.problem import Formula, Text
from rs_sat.model.rewrite import substitute
from rs_sat.model.rows import RowCounts
from rs_sat.model.task import Task, World
from rs_sat.runtime.job import Job
from rs_sat.runtime.race import Entrant, result_within

Corner = tuple[int, int]
"""Label errors, with the noise, and concept errors."""


class Hull(NamedTuple):
    """No model lies above the lines between the `corners`, or above the last. If `exact`, each corner is attained."""

    corners: tuple[Corner, ...]
    exact: bool = False


def upper_hull(points: Iterable[Corner]) -> tuple[Corner, ...]:
    """The corners of the least concave function that rises, and that no point lies above."""
    corners: list[Corner] = []
    for x, y in sorted(points, key=lambda point: (point[0], -point[1])):
        if corners and y <= corners[-1][1]:
            continue
        while len(corners) > 1 and _is_below(corners[-2], corners[-1], (x, y)):
            corners.pop()
        corners.append((x, y))
    return tuple(corners)


def _is_below(left: Corner, middle: Corner, right: Corner) -> bool:
    return (middle[1] - left[1]) * (right[0] - left[0]) <= (right[1] - left[1]) * (middle[0] - left[0])


class Hulls:
    """The hulls of a Task with a tolerance and this many pairs of a row and a slot."""

    def __init__(self, task: Task, concepts: int) -> None:
        self._task, self._concepts = task, concepts

    @cached_property
    def _wider(self) -> Task:
        return _with_misreadings(self._task)

    def from_frontier(self, frontier: Frontier) -> Hull:
        """What the frontier of the Task's own mappings shows. That is nothing, unless they cover every misreading."""
        covers = frontier.bound is not None and self._wider is self._task
        return _of_frontier(frontier if covers else Frontier(), self._task, self._concepts)

    def best(self, frontier: Frontier, job: Job, known: Callable[[Hull], object]) -> Hull:
        task, wider, totals = self._task, self._wider, row_totals(self._task)
        hull = self.from_frontier(frontier)
        known(hull)
        if kind_of(wider).name == "searched":
            with suppress(GaveUp):
                for better in _searched(wider, hull, totals.noise + totals.tolerance):
                    hull = better
                    known(hull)
        if wider is not task and not hull.exact and hull.corners == ((0, self._concepts),):
            found = result_within(job, Entrant("wider", partial(_frontier_of, wider)), tuning.GUARANTEE_SOLVER_SECONDS)
            hull = _of_frontier(found or Frontier(), task, self._concepts)
        return hull


def _frontier_of(task: Task, job: Job) -> Frontier:
    try:
        return ValidMappings(task, job.silent()).frontier(lambda _: None)
    except InputError:  # the rows cannot be scored
        raise GaveUp from None


def _of_frontier(frontier: Frontier, task: Task, concepts: int) -> Hull:
    """Whatever lies beyond the tolerance is taken to get every concept wrong."""
    totals = row_totals(task)
    beyond = [(totals.noise + totals.tolerance + 1, concepts)] if totals.noise + totals.tolerance < totals.rows else []
    if not frontier.complete:
        return Hull(upper_hull([(0, concepts if frontier.bound is None else frontier.bound), *beyond]))
    within = [(totals.noise + extra, wrong) for extra, wrong, _ in frontier.points if extra <= totals.tolerance]
    corners = upper_hull([(totals.noise, 0), *within, *beyond])
    return Hull(corners, exact=corners[-1] not in beyond)


class _AboveHull(Goal):
    def __init__(self, most_errors: int, corners: tuple[Corner, ...]) -> None:
        super().__init__(most_errors)
        self.corners = corners

    def promising(self, fewest_errors: Column, most_concepts: Column) -> Column:
        errors, concepts = zip(*self.corners, strict=True)
        above = most_concepts > np.interp(fewest_errors, errors, concepts, left=-1) + 1e-7
        return np.asarray(above & (fewest_errors <= self.most_errors))


def _searched(task: Task, start: Hull, reach: int) -> Iterable[Hull]:
    """Ever better hulls. Each takes all that lies beyond its reach to get every concept wrong, and the reach grows."""
    if start.exact:
        return
    decline_unlisted(task, BOUNDED.features)
    lowering = TolerantLowering(task)
    rows, search = lowering.rows, lowering.search_for_the_worst()
    noise, total = rows.totals.noise, rows.totals.rows
    unreachable = noise - rows.intended_errors  # rows that every mapping gets wrong, which the search leaves out
    found: tuple[Corner, ...] = ((noise, 0),)
    has_start = start.corners != ((0, rows.concepts),)
    budget = Budget(tuning.GUARANTEE_UNITS if has_start else tuning.FIRST_GUARANTEE_UNITS)
    reach = _further(reach, noise, total) if has_start else min(reach, total)
    while True:
        beyond = [(reach + 1, rows.concepts)] if reach < total else []

        def shifted(points: Iterable[Corner]) -> tuple[Corner, ...]:
            return tuple([(x - unreachable, y) for x, y in upper_hull(points)])

        goal = _AboveHull(reach - unreachable, shifted([*found, *beyond]))
        for mappings in search.run(goal, budget):
            if len(mappings.errors):
                points = zip((mappings.errors + unreachable).tolist(), mappings.concepts.tolist(), strict=True)
                found = upper_hull([*found, *points])
                goal.corners = shifted([*found, *beyond])
        corners = upper_hull([*found, *beyond])
        hull = Hull(corners, exact=corners[-1] not in beyond)
        yield hull
        if hull.exact:
            return
        reach, budget.left = _further(reach, noise, total), min(budget.left, tuning.GUARANTEE_UNITS)


def _further(reach: int, noise: int, total: int) -> int:
    return min(noise + max(int(1.6 * (reach - noise)), reach - noise + 1 + total // 50), total)


def _with_misreadings(task: Task) -> Task:
    """A Task whose mappings' mixtures include every independent misreading. It is the same object if its own do.

    Pins and annotations stay. A misreading is not one-to-one, and keeps no constraint between outputs.
    """
    is_free = task.mappings == "all" and not task.constraints
    free = task if is_free else replace(task, mappings="all", constraints=())
    architecture = ARCHITECTURES[task.architecture]
    if architecture.rewires and not architecture.permutes:  # it has no tables, and `joint` can do all that it can
        return replace(free, architecture="joint", pins=())
    return _with_copies(free) if architecture is Shared else free


def _with_copies(task: Task) -> Task:
    """Each copy of a value becomes a value of its own, which is read as itself or else as another value's first."""
    types, worlds = task.types, worlds_of(task)
    places = [{value: place for place, value in enumerate(types[kind])} for kind in task.slot_types]
    copied: dict[World, list[tuple[int, int] | None]] = {}
    for world in worlds:
        seen: Counter[tuple[str, Value]] = Counter()
        copied[world] = []
        for kind, place, value in zip(task.slot_types, places, world, strict=True):
            copied[world].append(None if value == ABSENT else (seen[kind, value], place[value]))
            seen[kind, value] += 1
    if not any(entry and entry[0] for row in copied.values() for entry in row):
        return task
    entries = {kind: {(0, place) for place in range(len(domain))} for kind, domain in types.items()}
    for row in copied.values():
        for kind, entry in zip(task.slot_types, row, strict=True):
            entries[kind].update([entry] if entry else [])
    numbers = {kind: {entry: number for number, entry in enumerate(sorted(found))} for kind, found in entries.items()}

    slots, values = [], {}
    for slot, kind in zip(task.slots, task.slot_types, strict=True):
        ending = [ABSENT] if is_optional(slot) else []
        slots.append(Variable(slot.index, slot.name, (*range(len(numbers[kind])), *ending)))
        values[slot.index] = ops.table(slots[-1], [*[when_present(slot).domain[p] for _, p in numbers[kind]], *ending])

    def rewritten(formula: Formula | None) -> Formula | None:
        return formula and Formula(substitute([formula.expr], values)[0])

    def renumbered(world: World) -> World:
        pairs = zip(task.slot_types, copied[world], strict=True)
        return tuple([ABSENT if entry is None else numbers[kind][entry] for kind, entry in pairs])

    fixed, constraints = _fixed_entries(task), []
    for kind, of_kind in numbers.items():
        for (_, own), number in of_kind.items():
            others = [] if (kind, own) in fixed else [other for other in range(len(types[kind])) if other != own]
            constraints.append(Text(f"{identifier(f'{kind}({number})')} in {[number, *others]}"))
    counts = {renumbered(world): rows for world, rows in task.table.counts.items() if world in copied}
    wrong = {(renumbered(world), observed): rows for (world, observed), rows in task.table.wrong.items()}
    return Task(
        tuple(slots),
        task.slot_types,
        tuple(
            [
                label._replace(value=rewritten(label.value) or label.value, when=rewritten(label.when))
                for label in task.labels
            ]
        ),
        tuple(map(renumbered, worlds)),
        constraints=tuple(constraints),
        source=task.source,
        labelled=rewritten(task.labelled),
        table=RowCounts(counts, wrong),
        tolerance=task.tolerance,
    )


def _fixed_entries(task: Task) -> set[tuple[str | None, int]]:
    """The type and the place of each value that a pin or an annotation holds to itself."""
    if not task.pins and not task.annotated:
        return set()
    lowering: SlotLowering = TolerantLowering(task)
    allowed = system_of(lowering.base).allowed
    pinned = [output for output in lowering.outputs if allowed[output.index].bit_count() == 1]
    return {(lowering.type_of(each.index), each.domain.index(lowering.intended[each.index])) for each in pinned}
