"""Under `permuted`, labels that treat all slots of a type alike cannot tell one way of wiring the slots from another.

Move each table to the slot that it reads, and a valid mapping becomes a valid `per-slot` one with the same labels. So
every wiring has as many valid mappings as the `per-slot` Task has, whatever the support.
"""

from __future__ import annotations

from dataclasses import replace
from math import factorial, prod

from rs_sat.model import ops
from rs_sat.model.features import features_of
from rs_sat.model.problem import Problem
from rs_sat.model.rewrite import substitute
from rs_sat.model.task import Task

FEATURES = frozenset({"permuted", "bijective", "support", "labelled", "when"})


def without_wiring(model: Problem | Task) -> tuple[Task, int] | None:
    """The `per-slot` Task and the number of wirings, if the form of the labels shows that the wiring cannot matter."""
    if not isinstance(model, Task) or not {"permuted"} <= features_of(model) <= FEATURES:
        return None
    labels = [label.value.expr for label in model.labels]
    kinds = [[slot for slot in model.slots if model.slot_types[slot.index] == name] for name in model.types]
    for slots in kinds:
        for cycle in (slots[:2], slots):  # an exchange and a full cycle generate every permutation
            moved = {a.index: ops.var(b) for a, b in zip(cycle, cycle[1:] + cycle[:1], strict=True)}
            if substitute(labels, moved) != labels:
                return None
    return replace(model, architecture="per-slot"), prod(factorial(len(slots)) for slots in kinds)
