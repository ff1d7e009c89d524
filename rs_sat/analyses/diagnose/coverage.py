"""What training shows and the predictions do not. The model may have learnt anything there."""

from __future__ import annotations

import numpy as np

from rs_sat.analyses.diagnose.evidence import Evidence
from rs_sat.lowering.joint import JointLowering
from rs_sat.lowering.task import TaskLowering
from rs_sat.lowering.worlds import listed_support, unseen_values
from rs_sat.model.predictions import Pairs


def untested(evidence: Evidence) -> tuple[str, ...]:
    """The values of the support that are the true value of no prediction. Under `joint`, a value is a whole world."""
    lowering = evidence.lowering
    unseen = {output.index for output in lowering.outputs if not evidence.votes[output.index]}
    if isinstance(lowering, TaskLowering) and not lowering.layout.tables and evidence.pairs:
        return _values_of_types(lowering, evidence.pairs)
    if isinstance(lowering, TaskLowering) and unseen:
        tables = list(lowering.layout.tables.values())
        for users, values in zip(tables, unseen_values(lowering.task, tables), strict=True):
            unseen -= {lowering.layout.entries[users[0]][value] for value in values}
    names = [lowering.outputs[index].name for index in sorted(unseen)]
    if isinstance(lowering, JointLowering) and not lowering.exhaustive:
        support = listed_support(lowering.task, len(lowering.moving))
        if support is None:
            names.append("the worlds of the support that no prediction names")
    return tuple(names)


def _values_of_types(lowering: TaskLowering, pairs: Pairs) -> tuple[str, ...]:
    """Under `rewired` the outputs are slots, and every prediction shows all of those."""
    task, types = lowering.task, lowering.layout.by_type
    names = []
    for (name, slots), outside in zip(types.items(), unseen_values(task, list(types.values())), strict=True):
        domain = task.slots[slots[0]].domain
        covered = {domain[place] for place in np.unique(pairs.true[list(slots)]).tolist()}.union(outside)
        names += [f"{name}({value})" for value in domain if value not in covered]
    return tuple(names)
