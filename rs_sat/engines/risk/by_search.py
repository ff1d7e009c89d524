"""The frontier and the margin by the bounded search, which drops whatever a point already found would beat."""

from __future__ import annotations

from collections.abc import Callable, Iterator, Sequence
from math import inf

import numpy as np

from rs_sat.diagrams.budget import Budget
from rs_sat.engines.bounded import BOUNDED
from rs_sat.engines.risk.frontier import Frontier, Point
from rs_sat.lowering.tolerance.bounded import Goal, assignment
from rs_sat.lowering.tolerance.lowerings import TolerantLowering
from rs_sat.model.columns import Column
from rs_sat.model.features import decline_unlisted
from rs_sat.runtime.job import Job


class _Unbeaten(Goal):
    """`errors` and `concepts` are those of the points found, after one that stands for "too few concept errors"."""

    def __init__(self, most_errors: int, fewest_concepts: int) -> None:
        super().__init__(most_errors)
        self._too_few = fewest_concepts - 1
        self.beat([], 0)

    def beat(self, points: Sequence[Point], noise: int) -> None:
        self.errors = np.array([-1, *[noise + point.extra_errors for point in points]])
        self.concepts = np.maximum([0, *[point.concept_errors for point in points]], self._too_few)

    def promising(self, fewest_errors: Column, most_concepts: Column) -> Column:
        to_beat = self.concepts[np.searchsorted(self.errors, fewest_errors, side="right") - 1]
        return np.asarray((fewest_errors <= self.most_errors) & (most_concepts > to_beat))


class FrontierSearch:
    """`frontier` has the best points of all its searches so far, and `known` hears of each change to them."""

    def __init__(self, lowering: TolerantLowering, known: Callable[[Frontier], object] = lambda _: None) -> None:
        decline_unlisted(lowering.model, BOUNDED.features)
        self._rows, self._search, self._known = lowering.rows, lowering.search_for_the_worst(), known
        self._layout = lowering.layout
        self.frontier, self.evaluates_rules = Frontier(), any(lowering.costs.blocks)

    def explore(self, extra_errors: int, enough: float, budget: Budget) -> None:
        """Finds the frontier within these extra errors, as far as its first point with `enough` concept errors."""
        noise = self._rows.intended_errors
        goal = _Unbeaten(noise + extra_errors, 1)
        for _ in self._improvements(goal, budget):
            reaching = [noise + point.extra_errors for point in self.frontier.points if point.concept_errors >= enough]
            goal.most_errors = min([goal.most_errors, *reaching])

    def until_harmful(self, harmful: int, budget: Budget) -> None:
        """Ends at the first mapping within the tolerance with this many concept errors, or proves that none has."""
        for _ in self._improvements(_Unbeaten(self._rows.most_errors, harmful), budget):
            if self.frontier.points:
                return
        self.frontier = self.frontier._replace(bound=harmful - 1)

    def _improvements(self, goal: _Unbeaten, budget: Budget) -> Iterator[None]:
        """Pauses at the start and whenever the frontier has grown, so that the goal can be made stricter."""
        search, noise = self._search, self._rows.intended_errors
        goal.beat(self.frontier.points, noise)
        yield
        for found in search.run(goal, budget):
            order = np.lexsort((-found.concepts, found.errors))
            records = np.maximum.accumulate(np.concatenate([[0], found.concepts[order]]))
            best = order[np.diff(records) > 0]
            if len(best):
                mappings = [assignment(self._layout, places) for places in found.mappings[best]]
                points = map(Point, (found.errors[best] - noise).tolist(), found.concepts[best].tolist(), mappings)
                self.frontier = self.frontier.with_points(points)
                self._known(self.frontier)
                goal.beat(self.frontier.points, noise)
                yield


def by_search(lowering: TolerantLowering, job: Job) -> Frontier:
    search, totals = FrontierSearch(lowering, job.known), lowering.rows.totals
    search.explore(totals.tolerance, inf, Budget(inf))
    search.frontier = search.frontier.completed(totals.tolerance)
    job.known(search.frontier)
    if not search.frontier.points:
        job.progress("finding the margin")
        search.explore(totals.rows, 1, Budget(inf))
    return search.frontier._replace(margin_proved=True)
