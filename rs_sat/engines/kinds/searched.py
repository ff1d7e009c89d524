"""A Task with a tolerance, or with a label that can only be called."""

from __future__ import annotations

from collections.abc import Callable, Iterator
from contextlib import suppress
from random import Random
from typing import TYPE_CHECKING

from rs_sat.engines import completion
from rs_sat.engines.kinds.plain import PlainMappings
from rs_sat.errors import GaveUp
from rs_sat.lowering.lower import lower
from rs_sat.lowering.lowering import Lowering
from rs_sat.model.problem import Assignment

if TYPE_CHECKING:
    from rs_sat.engines.racing import TaskRace
    from rs_sat.engines.risk.frontier import Frontier
    from rs_sat.engines.sampling import Method
    from rs_sat.lowering.tolerance.lowerings import TolerantLowering


class SearchedMappings(PlainMappings):
    """A search through its rows finds the valid mappings, and does without the rules as clauses."""

    lowering: TolerantLowering

    def _lowered(self) -> Lowering:
        return lower(self.model)

    @property
    def scored(self) -> TolerantLowering:
        return self.lowering

    def _mappings(self) -> Iterator[Assignment]:
        completion.complete(self.lowering, self._job)
        return super()._mappings()

    def shows_no_margin(self, lowering: Lowering, shortcut: Assignment) -> bool:
        return self.model.tolerance is None and super().shows_no_margin(lowering, shortcut)

    def draws(self, random: Random) -> Method:
        from rs_sat.engines.sampling import within_tolerance

        with suppress(GaveUp):
            return "bounded", within_tolerance(self.lowering, random)
        return super().draws(random)

    @property
    def _favours_group(self) -> bool:
        return False

    def _before_counting(self) -> None:
        """Completing this lowering is a whole search, which is left to the race."""

    def _race(self) -> type[TaskRace]:
        from rs_sat.engines.racing import RowsRace

        return RowsRace

    def frontier(self, known: Callable[[Frontier], object]) -> Frontier:
        from rs_sat.engines.risk.race import frontier_of_rows

        return frontier_of_rows(self.scored, self._job, known)


KIND = SearchedMappings
