"""All the valid mappings of a Task, as cosets of a group of permutations with a weight for each."""

from __future__ import annotations

from collections.abc import Iterator
from contextlib import suppress
from dataclasses import dataclass, replace

from rs_sat import tuning
from rs_sat.diagrams.budget import Budget
from rs_sat.engines.group.automorphisms import automorphisms
from rs_sat.engines.group.budget import GroupBudget
from rs_sat.engines.group.chain import Chain
from rs_sat.engines.group.classes import value_classes
from rs_sat.engines.group.closure import closed_form, on_all_worlds, sees_everything, unrestricted
from rs_sat.engines.group.cosets import always_permute, coset_leaders, obeyed
from rs_sat.engines.group.points import Permutation, Points
from rs_sat.engines.group.separating_pairs import keep_apart
from rs_sat.engines.group.weights import Weights
from rs_sat.errors import Declined, GaveUp
from rs_sat.lowering.architectures.layout import Layout
from rs_sat.lowering.knowledge import Knowledge
from rs_sat.lowering.lowering import Lowering
from rs_sat.lowering.search import Search
from rs_sat.lowering.task import TaskLowering
from rs_sat.lowering.worlds import free_outputs
from rs_sat.model.features import decline_unlisted
from rs_sat.model.problem import Assignment
from rs_sat.model.task import Task, World
from rs_sat.runtime.job import Job

FEATURES = frozenset(
    {"per-slot", "rewired", "permuted", "bijective", "support", "labelled", "when", "annotated", "pins", "constraints"}
)
_GLANCE = GroupBudget(conflicts=500, worlds=32, clauses=6_000)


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
        budget = Budget(tuning.COSET_SUM_UNITS)
        return sum(self.weights.total(self.chain, leader, budget) for leader in self.leaders)

    def mappings(self) -> Iterator[Assignment]:
        for leader in self.leaders:
            for permutation in self.chain.coset(leader, self.weights):
                yield from self.weights.mappings(permutation)

    def with_worlds(self, effort: GroupBudget = _GLANCE) -> Symmetry:
        """With worlds that suffice, if the effort finds them. The group itself needs none."""
        points = self.points
        choices = sum(len(output.domain) for output in points.layout.outputs)
        if self.suffice or choices > effort.clauses // 6 or (points.merging and points.layout.rewires):
            return self
        with suppress(GaveUp):
            lowering = TaskLowering(unrestricted(self.task), on_demand=True)
            lawful = self.task.mappings == "bijective" and not points.merging
            if lawful or always_permute(lowering, points, self.weights.free, effort):
                coset_leaders(Search(lowering), points, self.chain, effort._replace(cosets=len(self.leaders)))
                return replace(self, worlds=tuple(lowering.worlds), suffice=True)
        return self


def find_symmetry(lowering: Lowering, effort: GroupBudget, job: Job) -> Symmetry | None:
    """None if the budget is too small. Raises Declined if the valid mappings have no such form."""
    decline_unlisted(lowering.model, FEATURES)
    if not isinstance(lowering, TaskLowering):
        raise Declined("groups are found from the labels of a Task")
    try:
        return _solve(lowering, effort, job)
    except Declined:
        raise
    except GaveUp:
        return None


def _solve(lowering: TaskLowering, effort: GroupBudget, job: Job) -> Symmetry:
    task, layout = lowering.task, lowering.layout
    job.progress("finding the values that the labels tell apart")
    everywhere, bijective = on_all_worlds(task), task.mappings == "bijective"
    whole = sees_everything(lowering.knowledge)
    closed = everywhere if whole else closed_form(lowering.knowledge)
    # Valid mappings respect the classes of a Task on all worlds. Elsewhere that is checked, or no classes are used.
    if closed and (whole or bijective):
        points, worlds = _points(closed, layout, effort)
    elif bijective or task.architecture == "permuted":
        points, worlds = Points.single(layout), []
    else:
        points, worlds = _points(everywhere, layout, effort)
    free = frozenset(() if whole or bijective or layout.rewires else free_outputs(task, layout))
    unseen = [slot for slot, values in points if values and {layout.entries[slot][v] for v in values} <= free]
    if len(set(unseen)) < len(unseen):
        raise Declined("the support leaves several classes of one table's values unseen")
    weights = Weights(lowering, points, free)

    if lowering.whole:  # a few worlds, found on demand, make smaller puzzles
        lowering = lowering.with_task(task)
    contrasted = not (whole or bijective) and task.rows is None and keep_apart(lowering.knowledge, points, free)
    if contrasted:
        lawful = obeyed(lowering, points.keeping_classes(free), effort)
    else:
        lawful = whole or bijective or always_permute(lowering, points, free, effort)
    if not lawful:
        raise Declined("a valid mapping merges what the labels tell apart elsewhere")
    chain = automorphisms(closed or everywhere, points, weights.order(), effort, job)
    if closed:
        shown = tuple(filter(lowering.knowledge.supports, dict.fromkeys([*lowering.worlds, *worlds])))
        return Symmetry(task, points, chain, [list(range(len(points)))], weights, shown, suffice=False)
    job.progress("finding the mappings that only this support allows")
    bare = lowering.with_task(unrestricted(task)) if lowering.base.constraints else lowering
    leaders = coset_leaders(Search(bare), points, chain, effort)
    return Symmetry(task, points, chain, leaders, weights, tuple(lowering.worlds | bare.worlds), suffice=not contrasted)


def _points(task: Task, layout: Layout, effort: GroupBudget) -> tuple[Points, list[World]]:
    knowledge = Knowledge(task)
    if layout.tables:
        classes, worlds = value_classes(knowledge, list(layout.tables.values()), effort.diagram_units)
        return Points(layout, classes), worlds
    if task.mappings == "bijective":
        return Points(layout, []), []
    classes, worlds = value_classes(knowledge, [[slot.index] for slot in task.slots], effort.diagram_units)
    return Points(layout, [], [slot for slot, found in enumerate(classes) if len(found) == 1]), worlds
