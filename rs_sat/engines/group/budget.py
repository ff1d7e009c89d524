"""The budgets of one attempt at the group. They count steps, so an attempt ends alike on every machine."""

from __future__ import annotations

from typing import NamedTuple


class GroupBudget(NamedTuple):
    diagram_units: float = 3e5
    search_units: float = 3e6
    conflicts: int = 5_000  # for each call of the solver
    worlds: int = 1_000
    clauses: int = 500_000
    cosets: int = 200

    def raised(self) -> GroupBudget:
        diagram_units = min(10 * self.diagram_units, 1e8)
        return GroupBudget(diagram_units, 10 * self.search_units, *[5 * number for number in self[2:]])
