"""The engine `group`: exact counts from the symmetries of a Task's labels."""

from __future__ import annotations

from rs_sat.engines.engine import CountSettings, Engine, EngineCount
from rs_sat.engines.group.budget import GroupBudget
from rs_sat.engines.group.explain import explain
from rs_sat.engines.group.solve import FEATURES, find_symmetry
from rs_sat.lowering.lowering import Lowering
from rs_sat.runtime.job import Job


def _count(lowering: Lowering, settings: CountSettings, job: Job) -> EngineCount:
    budget = GroupBudget()
    while (symmetry := find_symmetry(lowering, budget, job)) is None:
        budget = budget.raised()
    shown = symmetry if lowering.whole else symmetry.with_worlds()
    return EngineCount(symmetry.count(), "exact", "group", explain(shown))


GROUP = Engine("group", FEATURES, needs_complete=False, run=_count)
