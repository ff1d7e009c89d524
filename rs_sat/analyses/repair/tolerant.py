"""The candidates that a tolerance makes soft: auxiliary labels, and examples, which then need copies."""

from __future__ import annotations

from bisect import bisect_left
from collections import Counter
from collections.abc import Mapping, Sequence
from dataclasses import replace
from functools import partial

from rs_sat.analyses.repair.library import Library
from rs_sat.analyses.repair.worlds import Examples, with_copies
from rs_sat.engines.valid import ValidMappings
from rs_sat.lowering.cubes import cubes_of
from rs_sat.lowering.joint import JointLowering
from rs_sat.lowering.lower import lower
from rs_sat.lowering.lowering import Lowering
from rs_sat.lowering.supervision import takes
from rs_sat.lowering.task import TaskLowering
from rs_sat.lowering.tolerance.totals import row_totals
from rs_sat.model import ops
from rs_sat.model.evaluate import Evaluator
from rs_sat.model.expr import Expr
from rs_sat.model.problem import Assignment
from rs_sat.model.task import Task, World, world_name
from rs_sat.runtime.job import Job


class TolerantLibrary(Library):
    """Two auxiliary labels may together rule out a mapping that neither does alone, so each choice is lowered anew."""

    def __init__(self, task: Task, lowering: Lowering, job: Job) -> None:
        super().__init__(
            replace(task, candidates=tuple([c._replace(labels=()) for c in task.candidates])), lowering, job
        )
        self.model, self._entries = task, task.candidates
        self._last_choice: Sequence[int] = ()

    def surviving(self, chosen: Sequence[int]) -> Assignment | None:
        self._last_choice = list(chosen)
        found = ValidMappings(self.applied(chosen), self.job).find_shortcut()
        return None if found is None else found.mapping

    def excluders(self, shortcut: Assignment) -> list[int]:
        def survives(chosen: Sequence[int]) -> bool:
            return lower(self.applied(chosen)).is_valid(shortcut)

        return self._outside_largest(self._last_choice if survives(self._last_choice) else [], survives)


class CopiedExamples(Examples):
    """With enough copies an example is strict again. The Task's tolerance has to be a number of rows."""

    def __init__(self, lowering: TaskLowering | JointLowering, job: Job) -> None:
        super().__init__(lowering, job, seen_too=True)
        totals = row_totals(self.task)
        self._enough = totals.noise + totals.tolerance + 1

    def applied(self, chosen: Sequence[World]) -> Task:
        return with_copies(self.task, dict.fromkeys(chosen, self._enough))

    def fewest_copies(self, chosen: Sequence[World]) -> dict[World, int]:
        """As few copies of all as leave no shortcut, and then of each in turn."""

        def suffices(copies: Mapping[World, int]) -> bool:
            return ValidMappings(with_copies(self.task, copies), self.job).find_shortcut() is None

        def suffices_for_all(rows: int) -> bool:
            return suffices(dict.fromkeys(chosen, rows))

        self.job.progress("finding how many copies each example needs")
        common = 1 + bisect_left(range(1, self._enough), True, key=suffices_for_all)
        copies = dict.fromkeys(chosen, common)

        def suffices_for(world: World, rows: int) -> bool:
            return suffices(copies | {world: rows})

        if len(chosen) > 1:
            for world in chosen:
                copies[world] = 1 + bisect_left(range(1, common), True, key=partial(suffices_for, world))
        return copies


class JointExamples(CopiedExamples):
    """Under `joint`, copies of a training world make it keep its labels.

    A new world is a new output. It helps only among one-to-one mappings, by taking a place that others could go to,
    and only if it has nowhere to go itself.
    """

    lowering: JointLowering

    def __init__(self, lowering: JointLowering, job: Job) -> None:
        super().__init__(lowering, job)
        task, knowledge, worlds = self.task, lowering.knowledge, lowering.world_named.values()
        self._asked = {
            world: ops.table(output, [int(knowledge.meets(knowledge.demand(world), other)) for other in worlds])
            for world, output in zip(lowering.moving, lowering.outputs, strict=True)
        }
        if task.mappings == "bijective":
            pinned, labelled = cubes_of(task), Evaluator([task.has_label])
            room = Counter(knowledge.label(world) for world in worlds if world not in pinned)
            for world in worlds:
                if world not in self._asked and labelled(world)[0] and room[knowledge.label(world)] == 1:
                    taken = [takes(output, world_name(world)) for output in lowering.outputs]
                    self._asked[world] = ops.not_(ops.or_(*taken))
        self.listed, self._passes = list(self._asked), Evaluator(list(self._asked.values()))

    def _condition(self, world: World) -> Expr:
        return self._asked[world]

    def excluders(self, shortcut: Assignment) -> list[World]:
        return [world for world, passes in zip(self._asked, self._passes(shortcut), strict=True) if not passes]

    def surviving(self, chosen: Sequence[World]) -> Assignment | None:
        """Only this search is asked, since a Task with new worlds has other outputs."""
        conditions = list(map(self.literal, chosen))
        found = self.search.find([self.search.shortcut, *conditions])
        return None if found is None else self._shrunk(found, conditions)


def copied_examples(task: Task, job: Job) -> CopiedExamples:
    lowering = lower(task)
    if isinstance(lowering, JointLowering):
        return JointExamples(lowering, job)
    assert isinstance(lowering, TaskLowering)
    return CopiedExamples(lowering, job)
