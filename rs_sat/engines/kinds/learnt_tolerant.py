"""A Task with a learnt label layer and a tolerance."""

from __future__ import annotations

from collections.abc import Callable, Iterator
from typing import TYPE_CHECKING

from rs_sat.engines.engine import CountSettings, EngineCount
from rs_sat.engines.kinds.learnt import LearntMappings
from rs_sat.engines.portfolio import Known

if TYPE_CHECKING:
    from rs_sat.engines.learnt.fewest_within import Fewest
    from rs_sat.engines.risk.frontier import Frontier
    from rs_sat.lowering.learnt.tolerant import TolerantLearntLowering


class TolerantLearntMappings(LearntMappings):
    """A mapping is scored by the best table that the layer could learn for it."""

    lowering: TolerantLearntLowering

    @property
    def scored(self) -> TolerantLearntLowering:
        return self.lowering

    def _count(self, settings: CountSettings, known: Known) -> EngineCount:
        from rs_sat.engines.learnt.count import TolerantLearntCount

        count = TolerantLearntCount(self.lowering, settings, self._job, known)
        return count.run(lambda: self.find_shortcut() is not None)

    def frontier(self, known: Callable[[Frontier], object]) -> Frontier:
        from rs_sat.engines.risk.race import frontier_of_merges

        return frontier_of_merges(self.scored, self._job, known)

    def fewest_slots(self) -> Iterator[Fewest]:
        from rs_sat.engines.learnt.fewest import fewest_slots_within_tolerance

        return fewest_slots_within_tolerance(self.lowering, self._job.seed)


KIND = TolerantLearntMappings
