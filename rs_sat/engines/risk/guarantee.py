"""A curve that holds for mixtures of mappings and for independent misreadings.

Both kinds of error are linear in a mixture, so the worst one lies on the upper concave hull of all mappings' points.
The hull is taken over a Task from `misreadings.py`, whose mixtures include every independent misreading.
"""

from __future__ import annotations

from collections.abc import Callable, Iterable
from contextlib import suppress
from functools import cached_property, partial
from typing import NamedTuple

import numpy as np

from rs_sat import tuning
from rs_sat.diagrams.budget import Budget
from rs_sat.engines.bounded import BOUNDED
from rs_sat.engines.risk.frontier import Frontier
from rs_sat.engines.risk.misreadings import with_misreadings, without_repeats
from rs_sat.engines.valid import ValidMappings
from rs_sat.errors import GaveUp, InputError
from rs_sat.lowering.lower import kind_of
from rs_sat.lowering.tolerance.bounded import Goal
from rs_sat.lowering.tolerance.lowerings import TolerantLowering
from rs_sat.lowering.tolerance.totals import row_totals
from rs_sat.model.columns import Column
from rs_sat.model.features import decline_unlisted
from rs_sat.model.task import Task
from rs_sat.runtime.job import Job
from rs_sat.runtime.race import Entrant, result_within

Corner = tuple[int, int]
"""Label errors, with the noise, and concept errors."""


class Hull(NamedTuple):
    """No model lies above the lines between the `corners`, or above the last. If `exact`, each corner is attained."""

    corners: tuple[Corner, ...]
    exact: bool = False

    def at(self, label_errors: int) -> float:
        errors, concepts = zip(*self.corners, strict=True)
        return float(np.interp(label_errors, errors, concepts))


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
        return with_misreadings(self._task)

    def from_frontier(self, frontier: Frontier) -> Hull:
        """What the frontier of the Task's own mappings shows. That is nothing, unless they cover every misreading."""
        covers = frontier.bound is not None and self._wider is self._task
        return _of_frontier(frontier if covers else Frontier(), self._task, self._concepts)

    def best(self, frontier: Frontier, job: Job, known: Callable[[Hull], object]) -> Hull:
        task, wider, totals = self._task, self._wider, row_totals(self._task)
        hull = self.from_frontier(frontier)
        known(hull)
        if hull.exact:
            return hull
        if kind_of(wider).name == "searched":
            return self._by_search(hull, totals.noise + totals.tolerance, known)
        if wider is not task:
            found = result_within(job, Entrant("wider", partial(_frontier_of, wider)), tuning.GUARANTEE_SOLVER_SECONDS)
            hull = _of_frontier(found or Frontier(), task, self._concepts)
        return hull

    def _by_search(self, start: Hull, reach: int, known: Callable[[Hull], object]) -> Hull:
        """Copies of a table can make the search far longer, so a quicker bound comes first where there is one."""
        hull, has_start = start, start.corners != ((0, self._concepts),)
        units = tuning.GUARANTEE_UNITS if has_start else tuning.FIRST_GUARANTEE_UNITS
        if quicker := without_repeats(self._task):
            with suppress(GaveUp):
                for found in _searched(quicker, reach, units):
                    hull = found._replace(exact=False)
                    known(hull)
            units = units if hull is start else tuning.COPIED_GUARANTEE_UNITS
        with suppress(GaveUp):
            for found in _searched(self._wider, reach, units, has_start):
                if found.exact or found.at(reach) <= hull.at(reach):
                    hull = found
                    known(hull)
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


def _searched(task: Task, reach: int, units: float, is_known_within_reach: bool = False) -> Iterable[Hull]:
    """Ever better hulls. Each takes all that lies beyond its reach to get every concept wrong, and the reach grows."""
    decline_unlisted(task, BOUNDED.features)
    lowering = TolerantLowering(task)
    rows, search = lowering.rows, lowering.search_for_the_worst()
    noise, total = rows.totals.noise, rows.totals.rows
    unreachable = noise - rows.intended_errors  # rows that every mapping gets wrong, which the search leaves out
    found: tuple[Corner, ...] = ((noise, 0),)
    budget, asked = Budget(units), reach
    reach = _further(reach, noise, total) if is_known_within_reach else min(reach, total)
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
        is_good = 1 - hull.at(asked) / rows.concepts >= tuning.GOOD_GUARANTEE
        budget.left = min(budget.left, tuning.POLISHING_GUARANTEE_UNITS if is_good else tuning.GUARANTEE_UNITS)
        reach = _further(reach, noise, total)


def _further(reach: int, noise: int, total: int) -> int:
    return min(noise + max(int(1.6 * (reach - noise)), reach - noise + 1 + total // 50), total)
