"""The engine `structure`: exact counts from the decision diagrams of the constraints."""

from __future__ import annotations

from contextlib import suppress

from rs_sat import tuning
from rs_sat.diagrams.count import count_by_structure
from rs_sat.engines.engine import CountSettings, Engine, EngineCount, exact_count
from rs_sat.errors import GaveUp
from rs_sat.lowering.lower import LOWERED_FEATURES
from rs_sat.lowering.lowering import Lowering
from rs_sat.model.presolve import system_of
from rs_sat.runtime.job import Job


def count_within(lowering: Lowering, units: float) -> EngineCount:
    """Raises GaveUp if the diagrams need more than this much work."""
    if lowering.diagram:
        return EngineCount(lowering.diagram.count(), "exact", "quantify")
    return exact_count(count_by_structure(system_of(lowering.problem), units), "structure", lowering)


def _count(lowering: Lowering, settings: CountSettings, job: Job) -> EngineCount:
    job.progress("counting by structure")
    units = tuning.QUICK_UNITS
    while units <= tuning.STRUCTURE_UNITS:
        with suppress(GaveUp):
            return count_within(lowering, units)
        units *= 10
    raise GaveUp("the constraints have too little structure")


STRUCTURE = Engine("structure", LOWERED_FEATURES, needs_complete=True, run=_count)
