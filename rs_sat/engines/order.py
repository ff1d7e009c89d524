"""The engine `order`: exact counts where the constraints compare outputs, as rules on ranks and sorted lists do."""

from __future__ import annotations

from typing import cast

from rs_sat import tuning
from rs_sat.diagrams.count import Part, count_part, independent_parts
from rs_sat.engines.engine import CountSettings, Engine, EngineCount, exact_count
from rs_sat.errors import Declined
from rs_sat.lowering.lower import LOWERED_FEATURES
from rs_sat.lowering.lowering import Lowering
from rs_sat.model.expr import Op, postorder
from rs_sat.model.presolve import System, system_of
from rs_sat.runtime.job import Job


def is_promising(lowering: Lowering) -> bool:
    """Whether some rule compares just two unknowns."""
    return any(node.op is Op.LE and node.scope.bit_count() == 2 for node in postorder(lowering.rules))


def _count(lowering: Lowering, settings: CountSettings, job: Job) -> EngineCount:
    system = system_of(lowering.problem)
    job.progress("sweeping over the values in their order")
    total = 0 if system.contradictory else 1
    if total:
        for part in independent_parts(range(len(system.variables)), system.conditions, system.groups):
            total *= _count_part(system, part)
    return exact_count(total, "order", lowering)


def _count_part(system: System, part: Part) -> int:
    from rs_sat.diagrams.ideals import comparison_in, count_by_ideals

    try:
        if not part.conditions or part.groups or max(part.scope) >= system.counted:
            raise Declined("it takes comparisons of outputs alone")
        comparisons = [comparison_in(system, condition) for condition in part.conditions]
        return count_by_ideals({i: cast("list[int]", system.values(i)) for i in part.scope}, comparisons)
    except Declined:
        return count_part(system, part, tuning.QUICK_UNITS)


ORDER = Engine("order", LOWERED_FEATURES, needs_complete=True, run=_count)
