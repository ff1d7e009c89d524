"""Is there a shortcut? (Takemura, Algorithm 1.) If so: one close to the intended mapping, and what it gets wrong."""

from __future__ import annotations

from collections.abc import Sequence
from contextlib import suppress
from dataclasses import replace

from rs_sat.analysis.subject import Model, scope_of, spaces_of, violation
from rs_sat.errors import GaveUp
from rs_sat.joint.window import Window
from rs_sat.model import ops
from rs_sat.model.problem import Assignment
from rs_sat.model.results import Mislabelled, Scope, Verification
from rs_sat.model.task import World, world_name
from rs_sat.runtime.job import Job
from rs_sat.symmetry.shortcut import find_shortcut
from rs_sat.task.checker import Prover
from rs_sat.task.restrictions import takes
from rs_sat.task.search import Search
from rs_sat.task.space import Space, TaskSpace
from rs_sat.task.worlds import listed_support

_CONFLICTS = 2_000
_MORE_WORLDS, _MORE_CLAUSES = 30, 50_000
MOST_WORLDS_NAMED = 4096


def verify(model: Model, job: Job) -> Verification:
    scope = scope_of(model, job)
    job.known(Verification(scope=scope, status="unknown"))
    for space in spaces_of(model):
        if cause := violation(space):
            return Verification(scope=scope, status="intended-invalid", violation=cause)
        job.progress("looking for a shortcut")
        search = Search(space, near_intended=True)
        if (witness := find_shortcut(search, job)) is not None:
            job.known(_found(scope, space, witness))
            job.progress("moving the shortcut closer to the intended mapping")
            witness = closest(search, witness, [search.shortcut])
            job.known(result := _found(scope, space, witness))
            if not isinstance(space, TaskSpace):
                return result
            job.progress("looking for a world that the shortcut mislabels")
            wrong = mislabelled(space, witness)
            return replace(result, unseen=wrong is not None, mislabelled=wrong)
    return Verification(scope=scope, status="shortcut-free")


def closest(search: Search, mapping: Assignment, conditions: Sequence[int]) -> Assignment:
    """A valid mapping under the conditions that changes few outputs: the fewest, if a small budget can prove it."""
    space = search.space
    search.allow(_MORE_WORLDS, _MORE_CLAUSES)
    mapping = search.shrunk(mapping, conditions)
    changes = ops.add(*[ops.not_(takes(*pair)) for pair in zip(space.outputs, space.intended, strict=True)])
    with suppress(GaveUp):
        while (changed := len(search.changes(mapping))) > 1:
            fewer = search.literal(ops.lt(changes, ops.const(changed)))
            if (closer := search.find([*conditions, fewer], _CONFLICTS)) is None:
                break
            mapping = search.shrunk(closer, conditions)
    search.allow()
    return mapping


def _found(scope: Scope, space: Space, mapping: Assignment) -> Verification:
    witness, changes = space.named(mapping), space.changes(mapping)
    if isinstance(space, Window):
        support = listed_support(space.task, MOST_WORLDS_NAMED) or ()
        witness = {name: name for name in map(world_name, support)} | {name: now for name, (_, now) in changes.items()}
    return Verification(scope=scope, status="shortcuts", witness=witness, changes=changes)


def mislabelled(space: TaskSpace, mapping: Assignment) -> Mislabelled | None:
    """Any world whose label the mapping changes. For a valid mapping that is one outside the support."""
    world = Prover(space.knowledge, space.layout, space.task.has_label).mislabelled(mapping)
    return None if world is None else mistake_on(space, mapping, world)


def mistake_on(space: TaskSpace, mapping: Assignment, world: World) -> Mislabelled:
    predicted = space.layout.apply(mapping, world)
    slots, labels = [slot.name for slot in space.task.slots], [label.name for label in space.task.labels]
    parts = [(slots, world), (slots, predicted), *[(labels, space.knowledge.label(w)) for w in (world, predicted)]]
    return Mislabelled(*[dict(zip(names, values, strict=True)) for names, values in parts])
