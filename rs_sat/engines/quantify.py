"""The engine `quantify`: one binary decision diagram over the tables and a world, from which the world is removed.

"Every world of the support keeps its labels" is a formula over the entries of the tables and the slots of a world. With
the slots quantified out, what is left is the set of valid mappings itself, however many worlds the support has.
"""

from __future__ import annotations

from collections.abc import Iterator
from functools import reduce
from math import log2
from typing import TypeGuard

from rs_sat import tuning
from rs_sat.diagrams.budget import Budget
from rs_sat.diagrams.diagram import Diagram
from rs_sat.diagrams.order import variable_order
from rs_sat.engines.engine import CountSettings, Engine, EngineCount
from rs_sat.errors import Declined, GaveUp
from rs_sat.lowering.lowering import Lowering
from rs_sat.lowering.task import TaskLowering
from rs_sat.model import ops
from rs_sat.model.expr import Expr, Value, Variable, indices
from rs_sat.model.features import decline_unlisted, features_of
from rs_sat.model.lengths import ABSENT
from rs_sat.model.rewrite import conjuncts
from rs_sat.runtime.job import Job

FEATURES = frozenset(
    {"per-slot", "bijective", "support", "labelled", "when", "annotated", "pins", "constraints", "varying lengths"}
)


def _has_unlisted_worlds(lowering: Lowering) -> TypeGuard[TaskLowering]:
    return isinstance(lowering, TaskLowering) and lowering.task.rows is None


def is_promising(lowering: Lowering) -> bool:
    """A diagram has to carry a whole table past the slots that use it, so only small tables are worth a try."""
    if not _has_unlisted_worlds(lowering) or features_of(lowering.task) - FEATURES:
        return False
    sizes = [(len(lowering.task.slots[users[0]].domain), len(users)) for users in lowering.layout.tables.values()]
    shared_bits = sum(size * log2(size) for size, users in sizes if users > 1)
    return shared_bits <= tuning.QUANTIFIED_SHARED_BITS and all(size <= tuning.QUANTIFIED_VALUES for size, _ in sizes)


def valid_diagram(lowering: Lowering, job: Job) -> Diagram:
    """The valid mappings. Raises GaveUp if the diagrams grow too large."""
    decline_unlisted(lowering.model, FEATURES)
    if not _has_unlisted_worlds(lowering):
        raise Declined("it takes a Task whose support is all worlds or a condition")
    from oxidd.util import DDMemoryError

    job.progress("quantifying the worlds away")
    try:
        return _quantified(lowering)
    except DDMemoryError:
        raise GaveUp("the diagram of the valid mappings is too large") from None


def _quantified(lowering: TaskLowering) -> Diagram:
    from oxidd.util import BooleanOperator

    from rs_sat.diagrams.binary import (
        Cases,
        Circuits,
        Unknown,
        and_,
        apply_forall,
        conjunction,
        exists,
        layered,
        new_manager,
        selected,
    )

    knowledge, layout, manager = lowering.knowledge, lowering.layout, new_manager()
    budget, slots, outputs = Budget(tuning.QUANTIFY_OPERATIONS), dict[int, Unknown](), dict[int, Unknown]()
    for is_slot, variable in _in_order(lowering):
        (slots if is_slot else outputs)[variable.index] = Unknown(manager, variable.domain)
    stays: dict[Value, Cases] = {ABSENT: {ABSENT: manager.true()}}
    predictions = {
        slot: selected(unknown.cases, stays | {v: outputs[i].cases for v, i in layout.entries[slot].items()}, budget)
        for slot, unknown in slots.items()
    }
    true = Circuits(manager, {slot: unknown.cases for slot, unknown in slots.items()}, budget)
    predicted = Circuits(manager, predictions, budget)
    mapping = Circuits(manager, {output: unknown.cases for output, unknown in outputs.items()}, budget)
    bottom_up = list(reversed(slots.values()))
    world_bits = reduce(and_, [unknown.bits for unknown in bottom_up], manager.true())
    support = reduce(and_, [unknown.in_range for unknown in bottom_up], true.holds(knowledge.condition))
    valid = reduce(and_, [unknown.in_range for unknown in reversed(outputs.values())], manager.true())
    demands = [mapping.holds(condition) for condition in _strict_conditions(lowering)]
    for label, when in zip(knowledge.labels, knowledge.whens, strict=True):
        for value, has_value in true.cases(label).items():
            region = reduce(and_, [support, true.holds(when), has_value])
            if region.satisfiable():
                # Each part of a conjunction reads few slots, and sees only what the region says of those.
                for part in conjuncts([ops.eq(label, ops.const(value))]):
                    read = reduce(and_, [slots[slot].bits for slot in indices(part.scope)], manager.true())
                    seen = exists(region, exists(world_bits, read))
                    demands.append(apply_forall(seen, BooleanOperator.IMP, predicted.holds(part), read))
    valid = and_(valid, conjunction(manager, demands))
    return layered(valid, [(layout.outputs[index], unknown) for index, unknown in outputs.items()], budget)


def _in_order(lowering: TaskLowering) -> Iterator[tuple[bool, Variable]]:
    """Shared tables first. Then the slots as the rules relate them, each just before any table of its own."""
    knowledge, layout = lowering.knowledge, lowering.layout
    shared = [users for users in layout.tables.values() if len(users) > 1]
    yield from ((False, layout.outputs[i]) for users in shared for i in layout.entries[users[0]].values())
    sharing = {slot for users in shared for slot in users}
    for slot in variable_order([knowledge.condition, *knowledge.labels, *knowledge.whens], range(len(layout.slots))):
        yield True, layout.slots[slot]
        if slot not in sharing:
            yield from ((False, layout.outputs[i]) for i in layout.entries[slot].values())


def _strict_conditions(lowering: Lowering) -> list[Expr]:
    groups = [ops.distinct(*[ops.var(lowering.outputs[i]) for i in group]) for group in lowering.base.one_to_one]
    return [*groups, *[constraint.expr for constraint in lowering.base.constraints]]


def _count(lowering: Lowering, settings: CountSettings, job: Job) -> EngineCount:
    return EngineCount(valid_diagram(lowering, job).count(), "exact", "quantify")


QUANTIFY = Engine("quantify", FEATURES, needs_complete=False, run=_count)
