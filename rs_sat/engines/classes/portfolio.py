"""Which way a class table is counted: by its moves, by the general engines, or only from below."""

from __future__ import annotations

from collections.abc import Callable

from rs_sat import tuning
from rs_sat.engines.best import BestCount
from rs_sat.engines.classes.count import count_by_moves
from rs_sat.engines.engine import CountSettings, EngineCount
from rs_sat.engines.enumeration import ENUMERATE
from rs_sat.lowering.classes.lowering import ClassLowering
from rs_sat.lowering.lowering import Lowering
from rs_sat.runtime.job import Job

Known = Callable[[EngineCount], object]
General = Callable[[Lowering, CountSettings, Job, Known], EngineCount]


def count_classes(
    lowering: ClassLowering, settings: CountSettings, job: Job, known: Known, general: General
) -> EngineCount:
    """The `general` engines get the constraints where those are few enough for them to have a chance."""
    moves = lowering.moves
    if moves is None:
        bound = EngineCount(1, "lower-bound", ENUMERATE.name)
        if not lowering.is_tractable:
            return general(lowering, settings._replace(method=ENUMERATE.name), job, known)
    else:
        units = tuning.CLASS_QUICK_UNITS if lowering.is_tractable else tuning.CLASS_LISTING_UNITS
        bound = count_by_moves(moves, units, known)
        if bound.kind == "exact" or not lowering.is_tractable:
            return bound

    best = BestCount(bound, known)
    known(bound)
    if not lowering.complete:
        lowering.learn_everything(job)
    return best.note(general(Lowering(lowering.problem), settings, job, best.note))
