"""The frontier and the margin by the bounded search, which drops whatever a point already found would beat."""

from __future__ import annotations

from math import inf

import numpy as np

from rs_sat.diagrams.budget import Budget
from rs_sat.engines.bounded import BOUNDED
from rs_sat.engines.risk.frontier import Frontier, Point
from rs_sat.errors import Declined
from rs_sat.lowering.tolerance.bounded import Goal
from rs_sat.lowering.tolerance.lowerings import Tolerant, TolerantLowering
from rs_sat.model.columns import Column
from rs_sat.model.features import decline_unlisted
from rs_sat.runtime.job import Job


class _Unbeaten(Goal):
    """`errors` and `concepts` are those of the points found, after one that stands for "no concept error"."""

    def __init__(self, most_errors: int) -> None:
        super().__init__(most_errors)
        self.errors, self.concepts = np.array([-1]), np.array([0])

    def promising(self, fewest_errors: Column, most_concepts: Column) -> Column:
        to_beat = self.concepts[np.searchsorted(self.errors, fewest_errors, side="right") - 1]
        return np.asarray((fewest_errors <= self.most_errors) & (most_concepts > to_beat))


def by_search(lowering: Tolerant, job: Job) -> Frontier:
    decline_unlisted(lowering.model, BOUNDED.features)
    if not isinstance(lowering, TolerantLowering):
        raise Declined("it searches among the mappings of tables and wirings")
    rows, search = lowering.rows, lowering.search(leave_free=False)
    noise, frontier = rows.intended_errors, Frontier()

    def explore(extra_errors: int, first_only: bool) -> None:
        nonlocal frontier
        goal = _Unbeaten(noise + extra_errors)
        for found in search.run(goal, Budget(inf)):
            order = np.lexsort((-found.concepts, found.errors))
            records = np.maximum.accumulate(np.concatenate([[0], found.concepts[order]]))
            if len(best := order[np.diff(records) > 0]):
                mappings = map(search.assignment, found.mappings[best])
                points = map(Point, (found.errors[best] - noise).tolist(), found.concepts[best].tolist(), mappings)
                job.known(frontier := frontier.with_points(points))
                goal.errors = np.array([-1, *[noise + point.extra_errors for point in frontier.points]])
                goal.concepts = np.array([0, *[point.concept_errors for point in frontier.points]])
                if first_only:
                    goal.most_errors = int(goal.errors[1])

    explore(rows.totals.tolerance, first_only=False)
    job.known(frontier := frontier.completed(rows.totals.tolerance))
    if not frontier.points:
        job.progress("finding the margin")
        explore(rows.totals.rows, first_only=True)
    return frontier._replace(margin_proved=True)
