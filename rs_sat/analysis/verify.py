"""Is there a shortcut? (Takemura, Algorithm 1.) If so: one close to the intended mapping, and what it gets wrong."""

from __future__ import annotations

from collections.abc import Sequence
from contextlib import suppress
from dataclasses import replace

from rs_sat import tuning
from rs_sat.analysis.subject import Model, scope_of, spaces_of, violation
from rs_sat.engines.group.shortcut import find_shortcut
from rs_sat.errors import GaveUp
from rs_sat.lowering.checker import Prover
from rs_sat.lowering.joint import JointLowering
from rs_sat.lowering.lowering import Lowering, TaskLowering
from rs_sat.lowering.search import Search
from rs_sat.lowering.supervision import takes
from rs_sat.lowering.worlds import listed_support
from rs_sat.model import ops
from rs_sat.model.problem import Assignment
from rs_sat.model.results import Mislabelled, Scope, Verification
from rs_sat.model.task import World, world_name
from rs_sat.runtime.job import Job

_CONFLICTS = 2_000
MOST_WORLDS_NAMED = 4096


def verify(model: Model, job: Job) -> Verification:
    scope = scope_of(model, job)
    job.known(Verification(scope=scope, status="unknown"))
    for lowering in spaces_of(model):
        if cause := violation(lowering):
            return Verification(scope=scope, status="intended-invalid", violation=cause)
        job.progress("looking for a shortcut")
        search = Search(lowering, near_intended=True)
        if (witness := find_shortcut(search, job)) is not None:
            job.known(_found(scope, lowering, witness))
            job.progress("moving the shortcut closer to the intended mapping")
            witness = closest(search, witness, [search.shortcut])
            job.known(result := _found(scope, lowering, witness))
            if not isinstance(lowering, TaskLowering):
                return result
            job.progress("looking for a world that the shortcut mislabels")
            wrong = mislabelled(lowering, witness)
            return replace(result, unseen=wrong is not None, mislabelled=wrong)
    return Verification(scope=scope, status="shortcut-free")


def closest(search: Search, mapping: Assignment, conditions: Sequence[int]) -> Assignment:
    """A valid mapping under the conditions that changes few outputs: the fewest, if a small budget can prove it."""
    lowering = search.lowering
    search.allow(tuning.SHRINK_WORLDS, tuning.SHRINK_CLAUSES)
    mapping = search.shrunk(mapping, conditions)
    changes = ops.add(*[ops.not_(takes(*pair)) for pair in zip(lowering.outputs, lowering.intended, strict=True)])
    with suppress(GaveUp):
        while (changed := len(search.changes(mapping))) > 1:
            fewer = search.literal(ops.lt(changes, ops.const(changed)))
            if (closer := search.find([*conditions, fewer], _CONFLICTS)) is None:
                break
            mapping = search.shrunk(closer, conditions)
    search.allow()
    return mapping


def _found(scope: Scope, lowering: Lowering, mapping: Assignment) -> Verification:
    witness, changes = lowering.named(mapping), lowering.changes(mapping)
    if isinstance(lowering, JointLowering):
        support = listed_support(lowering.task, MOST_WORLDS_NAMED) or ()
        witness = {name: name for name in map(world_name, support)} | {name: now for name, (_, now) in changes.items()}
    return Verification(scope=scope, status="shortcuts", witness=witness, changes=changes)


def mislabelled(lowering: TaskLowering, mapping: Assignment) -> Mislabelled | None:
    """Any world whose label the mapping changes. For a valid mapping that is one outside the support."""
    world = Prover(lowering.knowledge, lowering.layout, lowering.task.has_label).mislabelled(mapping)
    return None if world is None else mistake_on(lowering, mapping, world)


def mistake_on(lowering: TaskLowering, mapping: Assignment, world: World) -> Mislabelled:
    predicted = lowering.layout.apply(mapping, world)
    slots, labels = [slot.name for slot in lowering.task.slots], [label.name for label in lowering.task.labels]
    parts = [(slots, world), (slots, predicted), *[(labels, lowering.knowledge.label(w)) for w in (world, predicted)]]
    return Mislabelled(*[dict(zip(names, values, strict=True)) for names, values in parts])
