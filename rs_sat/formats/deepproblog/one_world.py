"""ProbLog on one world at a time, in which each network and each random choice has a single value."""

from __future__ import annotations

from collections.abc import Mapping
from typing import Any

from problog.formula import LogicFormula
from problog.logic import Term

from rs_sat.formats.deepproblog.engine import Engine, Slot
from rs_sat.formats.deepproblog.program import spelling

Positions = Mapping[Slot, int]
"""A world, as the position of each slot's value among those of its network."""


class WorldEngine(Engine):
    """Each network gives the value at its position in `world`, or its first."""

    world: Positions

    def _slot(self, network: Term, inputs: Term, position: Term, **context: Any) -> list[tuple[Any, int]]:
        [(args, _)] = super()._slot(network, inputs, position, **context)
        chosen = self.world.get(Slot(spelling(network), spelling(inputs)), 0)
        return [(args, LogicFormula.TRUE)] if chosen == int(position) else []
