"""All the valid mappings of a Task, as cosets of a group of permutations with a weight for each."""

from __future__ import annotations

from collections.abc import Iterator
from contextlib import suppress
from dataclasses import dataclass, replace

from rs_sat.errors import GaveUp
from rs_sat.model.problem import Assignment
from rs_sat.model.task import Task, World
from rs_sat.runtime.job import Job
from rs_sat.structure.budget import Budget
from rs_sat.symmetry.automorphisms import automorphisms
from rs_sat.symmetry.chain import Chain
from rs_sat.symmetry.classes import value_classes
from rs_sat.symmetry.closure import closed_form, on_all_worlds, sees_everything, unrestricted
from rs_sat.symmetry.cosets import always_permute, coset_leaders
from rs_sat.symmetry.effort import Effort
from rs_sat.symmetry.points import Permutation, Points
from rs_sat.symmetry.weights import Weights
from rs_sat.task.knowledge import Knowledge
from rs_sat.task.layout import Layout
from rs_sat.task.search import Search
from rs_sat.task.space import TaskSpace

_GLANCE = Effort(conflicts=1_000, worlds=40, cosets=1)
_GLANCE_CHOICES = 1_000
_SUM_UNITS = 2e8


class Unsuitable(GaveUp):
    """More effort would not help."""


@dataclass(frozen=True)
class Symmetry:
    """`worlds` did the work. If they `suffice`, they alone allow just the mappings that the whole support does."""

    task: Task
    points: Points
    chain: Chain
    leaders: list[Permutation]
    weights: Weights
    worlds: tuple[World, ...]
    suffice: bool

    def count(self) -> int:
        budget = Budget(_SUM_UNITS)
        return sum(self.weights.total(self.chain, leader, budget) for leader in self.leaders)

    def mappings(self) -> Iterator[Assignment]:
        for leader in self.leaders:
            for permutation in self.chain.coset(leader, self.weights):
                yield from self.weights.mappings(permutation)

    def with_worlds(self) -> Symmetry:
        """With worlds that suffice, if a glance finds them. The group itself needs none."""
        layout = self.points.layout
        small = sum(len(output.domain) for output in layout.outputs) <= _GLANCE_CHOICES
        if small and not self.suffice and not (self.points.merging and layout.rewires):
            with suppress(GaveUp):
                search = Search(space := TaskSpace(unrestricted(self.task), small=0))
                if always_permute(search, self.points, _GLANCE):
                    coset_leaders(search, self.points, self.chain, _GLANCE)
                    return replace(self, worlds=tuple(space.worlds), suffice=True)
        return self


def attempt(space: TaskSpace, effort: Effort, job: Job) -> Symmetry | None:
    """None if the effort is too little. Raises Unsuitable if the valid mappings have no such form."""
    try:
        return _solve(space, effort, job)
    except Unsuitable:
        raise
    except GaveUp:
        return None


def _solve(space: TaskSpace, effort: Effort, job: Job) -> Symmetry:
    task, layout = space.task, space.layout
    job.progress("finding the values that the labels tell apart")
    everywhere, bijective = on_all_worlds(task), task.mappings == "bijective"
    whole = sees_everything(space.knowledge)
    closed = everywhere if whole else closed_form(space.knowledge)
    # Valid mappings respect the classes of a Task on all worlds. Elsewhere that is checked, or no classes are used.
    sure = whole or bijective
    if (bijective and closed) or whole:
        points, worlds = _points(closed or everywhere, layout)
    elif bijective or task.architecture == "permuted":
        points, worlds = (
            Points(layout, [[(v,) for v in layout.entries[users[0]]] for users in layout.tables.values()]),
            [],
        )
    else:
        points, worlds = _points(everywhere, layout)
    try:
        weights = Weights(space, points)
    except GaveUp as reason:
        raise Unsuitable(*reason.args) from None

    restricted = TaskSpace(task, small=0)
    if not sure and not always_permute(Search(restricted), points, effort):
        raise Unsuitable("a valid mapping merges what the labels tell apart elsewhere")
    chain = automorphisms(closed or everywhere, points, weights.order(), effort, job)
    if closed:
        shown = tuple(filter(space.knowledge.supports, dict.fromkeys([*restricted.worlds, *worlds])))
        return Symmetry(task, points, chain, [list(range(len(points)))], weights, shown, suffice=False)
    job.progress("finding the mappings that only this support allows")
    bare = TaskSpace(unrestricted(task), small=0)
    for world in restricted.worlds:
        bare.learn(world)
    leaders = coset_leaders(Search(bare), points, chain, effort)
    return Symmetry(task, points, chain, leaders, weights, tuple(bare.worlds), suffice=True)


def _points(task: Task, layout: Layout) -> tuple[Points, list[World]]:
    knowledge = Knowledge(task)
    if layout.tables:
        classes, worlds = value_classes(knowledge, list(layout.tables.values()))
        return Points(layout, classes), worlds
    if task.mappings == "bijective":
        return Points(layout, []), []
    classes, worlds = value_classes(knowledge, [[slot.index] for slot in task.slots])
    return Points(layout, [], [slot for slot, found in enumerate(classes) if len(found) == 1]), worlds
