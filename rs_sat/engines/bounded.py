"""The engine `bounded`: it counts the mappings within a tolerance by searching for them."""

from __future__ import annotations

from math import inf

from rs_sat.diagrams.budget import Budget
from rs_sat.engines.engine import CountSettings, Engine, EngineCount
from rs_sat.errors import Declined
from rs_sat.lowering.lowering import Lowering
from rs_sat.runtime.job import Job

FEATURES = frozenset(
    {"per-slot", "rewired", "permuted", "bijective", "tolerance", "wrong labels"}
    | {"support", "labelled", "when", "annotated", "pins", "constraints", "varying lengths"}
)
"""Written out, since the search reads the rows and would miss what a lowering only adds to its constraints."""


def _count(lowering: Lowering, settings: CountSettings, job: Job) -> EngineCount:
    from rs_sat.lowering.tolerance.bounded import Goal
    from rs_sat.lowering.tolerance.lowerings import TolerantLowering

    if not isinstance(lowering, TolerantLowering):
        raise Declined("it searches among the mappings of a Task that has a tolerance")
    search, valid, next_news = lowering.search(leave_free=True), 0, 2
    for found in search.run(Goal(lowering.rows.most_errors), Budget(inf)):
        valid += len(found.errors) * search.multiplicity
        if valid >= next_news:
            job.known(EngineCount(valid, "lower-bound", "bounded"))
            job.progress(f"{valid:,} mappings found within the tolerance")
            next_news = valid + 1 + valid // 20
    return EngineCount(valid, "exact", "bounded")


BOUNDED = Engine("bounded", FEATURES, needs_complete=False, run=_count)
