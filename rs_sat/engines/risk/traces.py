"""The frontier of listed traces, by asking a solver for ever more concept errors within ever fewer label errors."""

from __future__ import annotations

from collections.abc import Callable
from contextlib import suppress
from typing import NamedTuple

from rs_sat.engines.risk.frontier import Frontier, Point
from rs_sat.errors import GaveUp
from rs_sat.lowering.search import Search
from rs_sat.lowering.tolerance.totals import row_totals
from rs_sat.lowering.traces.lowering import TraceLowering
from rs_sat.model import ops
from rs_sat.model.evaluate import evaluate
from rs_sat.model.problem import Assignment
from rs_sat.model.task import Task, World


class Steps(NamedTuple):
    concepts: int  # the pairs of a step and a slot


class ScoredTraces(TraceLowering):
    """A row is a trace, and a concept is a slot at one of its steps."""

    def __init__(self, task: Task) -> None:
        super().__init__(task)
        shown = {world: task.table.counts.get(world, 1) for world in task.rows or ()}
        self.totals, self.rows = row_totals(task), Steps(sum(shown.values()) * len(task.slots))
        self._concept_errors = ops.linear(
            (rows, ops.ne(self.layout.predict(world, slot), ops.const(value)))
            for world, rows in shown.items()
            for slot, value in enumerate(world)
        )

    def given_up(self, mapping: Assignment) -> list[tuple[World, int]]:
        """No single world holds up a verdict on traces."""
        return []

    def _point(self, mapping: Assignment) -> Point:
        errors = sum(trace.rows for trace in self.mislabelled(mapping))
        return Point(errors - self.totals.noise, int(evaluate(self._concept_errors, mapping)), mapping)

    def _worst(self, extra: int, conflicts: int | None, found: Callable[[Point], object]) -> Point | None:
        """The mapping with the most concept errors within this many extra errors, if any has one."""
        if self.totals.noise + extra < 0:
            return None
        search, best = Search(TraceLowering(self.task, self.totals.noise + extra)), None
        while True:
            more = ops.lt(ops.const(best.concept_errors if best else 0), self._concept_errors)
            mapping = search.find([search.literal(more)], conflicts)
            if mapping is None:
                return best
            best = self._point(mapping)
            found(best)

    def frontier(self, tolerance: int, known: Callable[[Frontier], object], conflicts: int | None = None) -> Frontier:
        """Without a budget of conflicts, it goes on beyond the tolerance until it has the margin."""
        frontier = Frontier()

        def add(point: Point) -> None:
            nonlocal frontier
            frontier = frontier.with_points([point])
            known(frontier)

        def descend(extra: int) -> None:
            while (point := self._worst(extra, conflicts, add)) is not None:
                extra = point.extra_errors - 1

        with suppress(GaveUp):
            descend(tolerance)
            frontier = frontier.completed(tolerance)
            known(frontier)
            while conflicts is None and not frontier.margin_proved:
                tolerance = 2 * tolerance + 1
                descend(tolerance)
                frontier = frontier._replace(margin_proved=bool(frontier.points) or tolerance >= self.totals.rows)
        return frontier
