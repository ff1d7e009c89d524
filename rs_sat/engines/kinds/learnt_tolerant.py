"""A Task with a learnt label layer and a tolerance."""

from __future__ import annotations

from typing import TYPE_CHECKING

from rs_sat.engines.kinds.learnt import LearntMappings

if TYPE_CHECKING:
    from rs_sat.lowering.learnt.tolerant import TolerantLearntLowering


class TolerantLearntMappings(LearntMappings):
    """A mapping is scored by the best table that the layer could learn for it."""

    lowering: TolerantLearntLowering

    @property
    def scored(self) -> TolerantLearntLowering:
        return self.lowering


KIND = TolerantLearntMappings
