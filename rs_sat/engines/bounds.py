"""Lower bounds that mean something: exact counts of parts of the valid mappings, for when the whole is too hard."""

from __future__ import annotations

from collections import Counter
from contextlib import suppress

from rs_sat import tuning
from rs_sat.diagrams.count import count_by_structure
from rs_sat.engines.engine import CountSettings, EngineCount
from rs_sat.engines.group.engine import GROUP
from rs_sat.errors import GaveUp
from rs_sat.lowering.lowering import Lowering
from rs_sat.lowering.supervision import takes
from rs_sat.lowering.task import TaskLowering
from rs_sat.model.expr import indices
from rs_sat.model.presolve import system_of
from rs_sat.runtime.job import Job


def from_all_worlds(lowering: TaskLowering, job: Job) -> EngineCount:
    """A mapping that keeps the label of every world keeps those of any support, with no extra error."""
    everywhere = TaskLowering(lowering.task.widened(), on_demand=True)
    valid = GROUP.count(everywhere, CountSettings(), job.silent()).valid
    return EngineCount(valid, "lower-bound", "the count on all worlds")


def from_independent_choices(lowering: Lowering, job: Job) -> EngineCount:
    """Counts the mappings that change only some outputs, for ever more of them. The lowering has to be complete.

    Outputs that share no constraint come first, since their choices simply multiply.
    """
    conditions = system_of(lowering.problem).conditions
    degree = Counter(index for condition in conditions for index in indices(condition.scope))
    neighbours = dict.fromkeys(degree, 0)
    for condition in conditions:
        for index in indices(condition.scope):
            neighbours[index] |= condition.scope
    apart, others, taken = list[int](), list[int](), 0
    for output in sorted(range(len(lowering.outputs)), key=degree.__getitem__):
        if neighbours.get(output, 0) & taken:
            others.append(output)
        else:
            apart.append(output)
            taken |= 1 << output
    best, more = EngineCount(1, "lower-bound", "independent choices"), 0
    with suppress(GaveUp):
        while more < len(others) or not more:
            fixed = [takes(lowering.outputs[output], lowering.intended[output]) for output in others[more:]]
            valid = count_by_structure(system_of(lowering.problem, fixed), tuning.PARTIAL_COUNT_UNITS)
            best = best._replace(valid=valid)
            job.known(best)
            more += 1 + more // 3
    return best
