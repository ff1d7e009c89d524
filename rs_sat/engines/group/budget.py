"""The budgets of one attempt at the group. They count steps, so an attempt ends alike on every machine."""

from __future__ import annotations

from dataclasses import astuple, dataclass, field

from rs_sat import tuning


@dataclass(frozen=True)
class GroupBudget:
    diagram_units: float = field(default_factory=lambda: tuning.GROUP_DIAGRAM_UNITS)
    search_units: float = field(default_factory=lambda: tuning.GROUP_SEARCH_UNITS)
    conflicts: int = field(default_factory=lambda: tuning.GROUP_CONFLICTS)
    worlds: int = field(default_factory=lambda: tuning.GROUP_WORLDS)
    clauses: int = field(default_factory=lambda: tuning.GROUP_CLAUSES)
    cosets: int = field(default_factory=lambda: tuning.GROUP_COSETS)

    def raised(self) -> GroupBudget:
        diagram_units = min(10 * self.diagram_units, tuning.LARGEST_GROUP_DIAGRAM_UNITS)
        return GroupBudget(diagram_units, 10 * self.search_units, *[5 * number for number in astuple(self)[2:]])
