"""Under a tolerance a budget pays for rows, and the repair with the fewest worlds need not have the fewest rows."""

from __future__ import annotations

from bisect import bisect_left, bisect_right
from collections import Counter
from dataclasses import replace

from rs_sat import tuning
from rs_sat.analyses.repair.tolerant import CopiedExamples
from rs_sat.analyses.repair.worlds import with_copies
from rs_sat.engines.valid import ValidMappings
from rs_sat.errors import GaveUp
from rs_sat.lowering.tolerance.totals import row_totals
from rs_sat.model.task import World
from rs_sat.sat.multicover import smallest_multicover

Copies = Counter[World]


class FewestRows:
    """Each shortcut found needs enough new rows that it gets wrong to take it past the tolerance.

    No repair has fewer rows than `bound`. `repair` is the one with the fewest found.
    """

    def __init__(self, examples: CopiedExamples, repair: Copies, bound: int) -> None:
        self._examples, self._task, self._job = examples, examples.task, examples.job
        self.repair, self.bound = repair, bound
        self._rows = row_totals(self._task).rows
        self._shortcuts: list[tuple[int, list[World]]] = []  # the extra errors of each, and the worlds it gets wrong
        self._rounds_left = tuning.FEWEST_ROWS_ROUNDS

    def _tolerance_with(self, rows: int) -> int:
        tolerance = self._task.tolerance or 0
        return tolerance if isinstance(tolerance, int) else int(tolerance * (self._rows + rows))

    def minimise(self, budget: int) -> None:
        """Gives up after some rounds, but never while it is open whether the budget is enough."""
        self._job.progress("finding the fewest rows")
        while self.bound < self.repair.total():
            tolerance = self._tolerance_with(self.bound)  # no repair has a lower one
            try:
                copies = self._smallest_against_known(tolerance)
            except GaveUp:
                return
            self.bound = max(self.bound, copies.total())
            if self.bound >= self.repair.total() or self._tolerance_with(self.bound) > tolerance:
                continue
            if self._rounds_left <= 0 and not self.bound <= budget < self.repair.total():
                return
            if self._suffices(copies, tolerance):
                self.repair = copies

    def largest_plan(self, budget: int) -> tuple[Copies, int]:
        """A repair, and a number of rows up to which it may be filled with any others and still be one.

        That is the whole budget, unless so many rows raise the tolerance more than they can make up for.
        """
        self._rounds_left = tuning.LARGEST_PLAN_ROUNDS
        lowest, highest = self._tolerance_with(self.repair.total()), self._tolerance_with(budget)
        repairs = {lowest: self.repair}

        def room(tolerance: int) -> int:
            return bisect_right(range(budget + 1), tolerance, key=self._tolerance_with) - 1

        def is_repaired(tolerance: int) -> bool:
            copies = self._within(tolerance, room(tolerance))
            if copies is not None:
                repairs[tolerance] = copies
            return copies is not None

        # Rounding lets a tolerance succeed just above one that fails, so the highest are tried one by one.
        falling = range(highest, lowest, -1)
        if not any(map(is_repaired, falling[: tuning.TOLERANCES_IN_TURN])):
            bisect_left(falling[tuning.TOLERANCES_IN_TURN :], True, key=is_repaired)
        return repairs[max(repairs)], room(max(repairs))

    def _within(self, tolerance: int, most: int) -> Copies | None:
        while self._rounds_left > 0:
            try:
                copies = self._smallest_against_known(tolerance)
            except GaveUp:
                break
            if copies.total() > most:
                break
            if self._suffices(copies, tolerance):
                return copies
        return None

    def _smallest_against_known(self, tolerance: int) -> Copies:
        if self._examples.listed is None or self._examples.adds_outputs:
            raise GaveUp  # it takes every world that a shortcut gets wrong, and outputs that new rows leave as they are
        needs = [(worlds, tolerance + 1 - extra) for extra, worlds in self._shortcuts if extra <= tolerance]
        return smallest_multicover(needs, self._job.seed)

    def _suffices(self, copies: Copies, tolerance: int) -> bool:
        """If a shortcut is left, it is known from now on."""
        self._rounds_left -= 1
        scored, task = self._examples.valid.scored, with_copies(replace(self._task, tolerance=tolerance), copies)
        found = ValidMappings(task, self._job.silent()).find_shortcut()
        if found is None:
            return True
        shortcut = found.mapping[: len(scored.outputs)]
        self._shortcuts.append((scored.score(shortcut).extra_errors, self._examples.excluders(shortcut)))
        return False
