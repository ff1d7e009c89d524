"""The candidates that a tolerance makes soft: auxiliary labels, and examples, which then need copies."""

from __future__ import annotations

from bisect import bisect_left
from collections.abc import Mapping, Sequence
from functools import partial

from rs_sat.analyses.repair.library import Library
from rs_sat.analyses.repair.worlds import Examples, with_copies
from rs_sat.engines.valid import ValidMappings
from rs_sat.lowering.lower import lower
from rs_sat.lowering.tolerance.totals import row_totals
from rs_sat.model.problem import Assignment
from rs_sat.model.task import Task, World
from rs_sat.runtime.job import Job


class TolerantLibrary(Library):
    """Two auxiliary labels may together rule out a mapping that neither does alone, so each choice is lowered anew."""

    labels_are_strict = False
    _last_choice: Sequence[int] = ()

    def surviving(self, chosen: Sequence[int]) -> Assignment | None:
        self._last_choice = list(chosen)
        found = ValidMappings(self.applied(chosen), self.job).find_shortcut()
        return None if found is None else found.mapping

    def excluders(self, shortcut: Assignment) -> list[int]:
        def survives(chosen: Sequence[int]) -> bool:
            return lower(self.applied(chosen)).is_valid(shortcut)

        return self._outside_largest(self._last_choice if survives(self._last_choice) else [], survives)


class CopiedExamples(Examples):
    """With enough copies an example is strict again. The Task's tolerance has to be a number of rows."""

    adds_outputs = False  # whether a new world is a new output

    def __init__(self, valid: ValidMappings, job: Job) -> None:
        super().__init__(valid, job, seen_too=True)
        totals = row_totals(self.task)
        self._enough = totals.noise + totals.tolerance + 1

    def applied(self, chosen: Sequence[World]) -> Task:
        return with_copies(self.task, dict.fromkeys(chosen, self._enough))

    def fewest_copies(self, chosen: Sequence[World]) -> dict[World, int]:
        """As few copies of all as leave no shortcut, and then of each in turn."""

        def suffices(copies: Mapping[World, int]) -> bool:
            return ValidMappings(with_copies(self.task, copies), self.job).find_shortcut() is None

        def suffices_for_all(rows: int) -> bool:
            return suffices(dict.fromkeys(chosen, rows))

        self.job.progress("finding how many copies each example needs")
        common = 1 + bisect_left(range(1, self._enough), True, key=suffices_for_all)
        copies = dict.fromkeys(chosen, common)

        def suffices_for(world: World, rows: int) -> bool:
            return suffices(copies | {world: rows})

        if len(chosen) > 1:
            for world in chosen:
                copies[world] = 1 + bisect_left(range(1, common), True, key=partial(suffices_for, world))
        return copies
