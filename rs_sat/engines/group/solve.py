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
from rs_sat.engines.group.interchangeable import Interchangeable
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


@dataclass(frozen=True)
class Symmetry:
    """`worlds` are those used to find the group. If they `suffice`, they allow the same mappings as the support."""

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

    def with_worlds(self, budget: GroupBudget | None = None) -> Symmetry:
        """The same group with worlds that suffice, if they can be found within the budget, by default a small one."""
        budget = budget or GroupBudget(
            conflicts=tuning.GLANCE_CONFLICTS, worlds=tuning.GLANCE_WORLDS, clauses=tuning.GLANCE_CLAUSES
        )
        points = self.points
        clauses = tuning.CLAUSES_PER_CHOICE * sum(len(output.domain) for output in points.layout.outputs)
        if self.suffice or clauses > budget.clauses or (points.merging and points.layout.rewires):
            return self
        with suppress(GaveUp):
            lowering = TaskLowering(unrestricted(self.task), on_demand=True)
            lawful = self.task.mappings == "bijective" and not points.merging
            if lawful or always_permute(lowering, points, self.weights.free, budget):
                coset_leaders(Search(lowering), points, self.chain, replace(budget, cosets=len(self.leaders)))
                return replace(self, worlds=tuple(lowering.worlds), suffice=True)
        return self


def find_symmetry(lowering: Lowering, budget: GroupBudget, job: Job) -> Symmetry | None:
    """None if the budget is too small. Raises Declined if the valid mappings have no such form."""
    decline_unlisted(lowering.model, FEATURES)
    if not isinstance(lowering, TaskLowering):
        raise Declined("groups are found from the labels of a Task")
    try:
        return _solve(lowering, budget, job)
    except Declined:
        raise
    except GaveUp:
        return None


def _solve(lowering: TaskLowering, budget: GroupBudget, job: Job) -> Symmetry:
    task, layout = lowering.task, lowering.layout
    job.progress("finding the values that the labels tell apart")
    everywhere, bijective = on_all_worlds(task), task.mappings == "bijective"
    whole = sees_everything(lowering.knowledge)
    closed = everywhere if whole else closed_form(lowering.knowledge)
    # Valid mappings respect the classes of a Task on all worlds. Elsewhere that is checked, or no classes are used.
    if closed and (whole or bijective):
        points, worlds = _points(closed, layout, budget)
    elif bijective or layout.permutes:
        points, worlds = Points.single(layout), []
    else:
        points, worlds = _points(everywhere, layout, budget)
    free = frozenset(() if whole or bijective or layout.rewires else free_outputs(task, layout))
    unseen = [slot for slot, values in points if values and {layout.entries[slot][v] for v in values} <= free]
    if len(set(unseen)) < len(unseen):
        raise Declined("the support leaves several classes of one table's values unseen")
    weights = Weights(lowering, points, free)

    if lowering.whole:  # a few worlds, found on demand, give the solver smaller formulas
        lowering = lowering.with_task(task)
    separated = not (whole or bijective) and task.rows is None and keep_apart(lowering.knowledge, points, free)
    if separated:
        lawful = obeyed(lowering, points.keeping_classes(free), budget)
    else:
        lawful = whole or bijective or always_permute(lowering, points, free, budget)
    if not lawful:
        raise Declined("a valid mapping merges what the labels tell apart elsewhere")
    chain = automorphisms(closed or everywhere, points, weights.order(), budget, job)
    if closed:
        shown = tuple(filter(lowering.knowledge.supports, dict.fromkeys([*lowering.worlds, *worlds])))
        return Symmetry(task, points, chain, [list(range(len(points)))], weights, shown, suffice=False)
    job.progress("finding the mappings that only this support allows")
    bare = lowering.with_task(unrestricted(task)) if lowering.base.constraints else lowering
    leaders = coset_leaders(Search(bare), points, chain, budget)
    return Symmetry(task, points, chain, leaders, weights, tuple(lowering.worlds | bare.worlds), suffice=not separated)


def _points(task: Task, layout: Layout, budget: GroupBudget) -> tuple[Points, list[World]]:
    knowledge = Knowledge(task)
    known = Interchangeable(knowledge, layout)
    if layout.tables:
        classes, worlds = value_classes(knowledge, list(layout.tables.values()), budget.diagram_units, known)
        return Points(layout, classes), worlds
    if task.mappings == "bijective":
        return Points(layout, []), []
    classes, worlds = value_classes(knowledge, [[slot.index] for slot in task.slots], budget.diagram_units, known)
    return Points(layout, [], [slot for slot, found in enumerate(classes) if len(found) == 1]), worlds
