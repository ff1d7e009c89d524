"""A Task whose label layer is learnt together with the concepts."""

from __future__ import annotations

from collections.abc import Iterator
from contextlib import suppress
from random import Random
from typing import TYPE_CHECKING

from rs_sat.engines import portfolio
from rs_sat.engines.engine import CountSettings, EngineCount
from rs_sat.engines.valid import Run, ValidMappings
from rs_sat.errors import Declined, GaveUp
from rs_sat.lowering.lowering import Lowering
from rs_sat.lowering.search import Search
from rs_sat.model.problem import Assignment
from rs_sat.model.task import Task

if TYPE_CHECKING:
    from rs_sat.engines.sampling import Method
    from rs_sat.engines.verdict import Shortcut
    from rs_sat.lowering.learnt.lowering import LearntLowering


class LearntMappings(ValidMappings):
    """A renaming is acceptable, so a shortcut is a valid mapping that merges some values."""

    model: Task
    lowering: LearntLowering

    @property
    def learnt(self) -> LearntLowering:
        return self.lowering

    def find_shortcut(self) -> Shortcut | None:
        from rs_sat.engines.verdict import Shortcut

        nearest = self.lowering.nearest_shortcut()
        if nearest is not None:
            return Shortcut(self.lowering, nearest, is_closest=True)
        return None if self.lowering.single_changes_decide else super().find_shortcut()

    def shortcuts(self) -> Iterator[Run]:
        if self.find_shortcut() is not None:  # the renamings may be far too many to go through and leave out
            search = Search(self.lowering, near_intended=True)
            yield self.lowering.names, search.mappings([search.shortcut])

    def losses(self, mapping: Assignment) -> tuple[str, ...]:
        return self.lowering.losses(mapping)

    def shows_no_margin(self, lowering: Lowering, shortcut: Assignment) -> bool:
        return False  # concept errors are counted after the best renaming

    def draws(self, random: Random) -> Method:
        from rs_sat.engines.learnt.draw import valid_draws

        if self.model.support is not None:
            with suppress(GaveUp):
                return "rejection", valid_draws(self.lowering, random)
        return super().draws(random)

    @property
    def _counts_without_constraints(self) -> bool:
        return True

    def _count(self, settings: CountSettings, known: portfolio.Known) -> EngineCount:
        from rs_sat.engines.learnt.count import count_learnt

        return count_learnt(self.lowering, lambda: self.find_shortcut() is not None, settings, self._job, known)

    def is_worth_splitting(self, settings: CountSettings) -> bool:
        raise Declined("a count with a learnt label layer is not split into parts; leave out the workers")


KIND = LearntMappings
