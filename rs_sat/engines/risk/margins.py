"""Many margins in a row, for Tasks that differ only in their supervision. Each is small, so none starts a process."""

from __future__ import annotations

from dataclasses import replace

from rs_sat.diagrams.budget import Budget
from rs_sat.engines.bounded import BOUNDED
from rs_sat.engines.classes.risk import by_single_moves
from rs_sat.engines.risk.frontier import Point
from rs_sat.errors import GaveUp
from rs_sat.lowering.classes.lowering import ClassLowering
from rs_sat.lowering.lower import kind_of
from rs_sat.lowering.tolerance.bounded import Goal, assignment
from rs_sat.lowering.tolerance.lowerings import TolerantLowering
from rs_sat.model.columns import Column
from rs_sat.model.features import decline_unlisted
from rs_sat.model.task import Task

_SETUP_UNITS_PER_ROW = 40  # measured roughly: what arranging one row for the search costs


class _FewestErrors(Goal):
    def promising(self, fewest_errors: Column, most_concepts: Column) -> Column:
        return (fewest_errors <= self.most_errors) & (most_concepts > 0)


class Margins:
    """All its answers together may take this many `units` of work. After that it raises GaveUp."""

    def __init__(self, units: float) -> None:
        self._budget = Budget(units)
        self._last: TolerantLowering | None = None

    def nearest(self, task: Task) -> Point | None:
        """A mapping with the fewest extra errors among those that have a concept error, if any has."""
        decline_unlisted(task, BOUNDED.features)
        task, last = replace(task, tolerance=0), self._last
        if kind_of(task).name == "classes":
            self._budget.spend(len(task.rows or ()) * (len(task.slots) + _SETUP_UNITS_PER_ROW))
            moves = ClassLowering(task).moves
            if moves:
                return next(iter(by_single_moves(moves).points), None)
            raise GaveUp  # the search could rule nothing out before it had assigned every output
        if last and (last.task.support, last.task.labels, last.task.table) == (task.support, task.labels, task.table):
            lowering = TolerantLowering(task, same_rows=last)
        else:
            self._budget.spend(_SETUP_UNITS_PER_ROW * (task.world_total if task.rows is None else len(task.rows)))
            lowering = self._last = TolerantLowering(task)
        search, noise = lowering.search(leave_free=False), lowering.rows.intended_errors
        goal, best = _FewestErrors(lowering.rows.totals.rows), None
        for found in search.run(goal, self._budget):
            if len(found.errors):
                row = int(found.errors.argmin())
                mapping = assignment(lowering.layout, found.mappings[row])
                best = Point(int(found.errors[row]) - noise, int(found.concepts[row]), mapping)
                goal.most_errors = int(found.errors[row]) - 1
        return best
