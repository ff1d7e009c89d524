"""The engine `group`: exact counts from the symmetries of a Task's labels."""

from __future__ import annotations

from contextlib import suppress

from rs_sat.engines.engine import CountSettings, Engine, EngineCount
from rs_sat.engines.group.budget import GroupBudget
from rs_sat.engines.group.double_cosets import count_by_patterns
from rs_sat.engines.group.explain import explain
from rs_sat.engines.group.solve import FEATURES, find_symmetry
from rs_sat.errors import Declined
from rs_sat.lowering.lowering import Lowering
from rs_sat.model.task import Task
from rs_sat.runtime.job import Job


def _count(lowering: Lowering, settings: CountSettings, job: Job) -> EngineCount:
    if isinstance(lowering.model, Task) and lowering.model.hidden_variables:  # Each question to a solver is costly.
        with suppress(Declined):
            return EngineCount(count_by_patterns(lowering.model, job), "exact", "group")
    budget = GroupBudget()
    while (symmetry := find_symmetry(lowering, budget, job)) is None:
        budget = budget.raised()
    shown = symmetry if lowering.whole else symmetry.with_worlds()
    return EngineCount(symmetry.count(), "exact", "group", explain(shown))


GROUP = Engine("group", FEATURES, needs_complete=False, run=_count)
