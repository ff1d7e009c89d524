"""The budgets of one attempt at the group. They count steps, so an attempt ends alike on every machine."""

from __future__ import annotations

from typing import NamedTuple


class Effort(NamedTuple):
    diagram_units: float = 3e5
    search_units: float = 3e6
    conflicts: int = 5_000  # for each call of the solver
    worlds: int = 200
    cosets: int = 200

    def raised(self) -> Effort:
        return Effort(
            min(10 * self.diagram_units, 1e8),
            10 * self.search_units,
            5 * self.conflicts,
            5 * self.worlds,
            5 * self.cosets,
        )
