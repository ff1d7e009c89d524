"""Repair where each training world is an output, as under `joint`."""

from __future__ import annotations

from collections import Counter
from collections.abc import Mapping, Sequence
from dataclasses import replace

from rs_sat import limits, tuning
from rs_sat.analyses.repair.choosing import candidates_of, chosen_and_planned, repair_by_copies
from rs_sat.analyses.repair.near import (
    NearCheck,
    near_shortcut_stays,
)
from rs_sat.analyses.repair.pins import pinned
from rs_sat.analyses.repair.result import Repair
from rs_sat.analyses.repair.run import RepairSettings, impossible, verified
from rs_sat.analyses.repair.tolerant import CopiedExamples
from rs_sat.analyses.repair.worlds import annotated
from rs_sat.engines.kinds.joint import AnyJointMappings
from rs_sat.engines.kinds.tested import TestedMappings
from rs_sat.engines.valid import ValidMappings
from rs_sat.errors import InputError, Location
from rs_sat.lowering.cubes import cubes_of
from rs_sat.lowering.joint import JointLowering
from rs_sat.lowering.knowledge import Knowledge
from rs_sat.lowering.supervision import takes
from rs_sat.lowering.worlds import find_world
from rs_sat.model import ops
from rs_sat.model.digits import readable
from rs_sat.model.evaluate import Evaluator
from rs_sat.model.expr import Expr
from rs_sat.model.lengths import by_name
from rs_sat.model.problem import Assignment, Text
from rs_sat.model.task import Task, World, world_name
from rs_sat.render import words
from rs_sat.runtime.job import Job


def _may_go_unsupervised(task: Task) -> bool:
    """Whether some `when` fails on a world that has a label. Under `--positive-only`, a single label's never does."""
    unsupervised = ops.not_(ops.and_(*Knowledge(task).whens))
    return find_world(task.slots, [task.has_label, unsupervised]) is not None


def repair_joint(valid: ValidMappings, blank: Repair, settings: RepairSettings, job: Job) -> Repair:
    """An annotation is then a pin, and an example rules out only what gives up rows."""
    assert isinstance(valid, AnyJointMappings | TestedMappings)
    task = valid.model
    if blank.by == "examples":
        if task.test is not None:
            raise InputError("--by examples does not take a `joint` Task with a test", Location(task.source.name))
        return _by_examples(task, blank, settings, job)
    closed_form = blank.by != "library" and valid.has_formula_for_pins()
    closed_form &= settings.budget is None and settings.alternatives is None
    if valid.is_small(tuning.SEARCHED_JOINT_PAIRS if closed_form else limits.JOINT_PAIRS):
        candidates = candidates_of(valid, "library" if blank.by == "library" else "pins", job)
        result = chosen_and_planned(candidates, blank, settings)
        if blank.by == "annotations" and result.status == "repaired":
            return replace(result, repaired=annotated(task, list(result.targets.worlds.values())))
        return result
    if not closed_form or isinstance(valid, TestedMappings):
        raise InputError(
            f"this `joint` Task has over {limits.JOINT_PAIRS:,} pairs of a training world and a world; at that "
            "size, repair takes only pins or annotations, and no partial annotations, `when`, `constraints`, "
            "tolerance, test, budget or alternatives",
            Location(task.source.name),
        )
    return _by_closed_form(valid, blank, job)


def _by_examples(task: Task, blank: Repair, settings: RepairSettings, job: Job) -> Repair:
    place = Location(task.source.name)
    if task.mappings == "bijective" and (task.constraints or _may_go_unsupervised(task)):
        raise InputError("--by examples does not take a bijective `joint` Task with `when` or `constraints`", place)
    found = ValidMappings(task.strict(), job).find_shortcut()
    if found:
        return impossible(blank, found.lowering, found.mapping)
    if task.tolerance is not None and ValidMappings(task, job).find_shortcut():
        if task.mappings == "bijective" and any(len(cube) < len(task.slots) for cube in cubes_of(task).values()):
            cause = "a bijective `joint` Task with both a tolerance and partial annotations"
            raise InputError(f"--by examples does not take {cause}; use --by pins", place)
        return repair_by_copies(JointExamples, task, blank, settings, job)
    return _without_near_shortcut(replace(blank, status="repaired", cost=0, optimal=True, repaired=task), job)


def _by_closed_form(valid: AnyJointMappings, blank: Repair, job: Job) -> Repair:
    task = valid.model
    cost, listed = valid.fewest_pins()
    result = replace(blank, status="repaired", cost=cost, optimal=True, lower_bound=cost)
    if listed is None:
        summary = (
            f"label the concepts of {readable(cost)} training worlds: all but those that have no other world to go to"
        )
        return replace(result, advice=(summary,))
    names = tuple(map(world_name, listed))
    repaired = annotated(task, listed) if blank.by == "annotations" else pinned(task, list(map(Text, names)))
    advice = [f"label the concepts of the world {{{words.world(by_name(task.slots, each))}}}" for each in listed]
    result = result.with_targets(task, {}, dict(zip(names, listed, strict=True)))
    result = replace(result, added=names, advice=tuple(advice), worlds=tuple(listed), repaired=verified(repaired, job))
    return _without_near_shortcut(result, job)


def _without_near_shortcut(result: Repair, job: Job) -> Repair:
    """For a repair that was found with no search. A `joint` Task seldom has a near-shortcut and no shortcut."""
    assert isinstance(result.repaired, Task)
    check = NearCheck(result.repaired, job)
    if check.found:
        raise near_shortcut_stays(result.repaired, "under `joint` they are chosen against exact shortcuts only")
    return replace(result, margin_unknown=not check.decided)


class JointExamples(CopiedExamples):
    """Under `joint`, copies of a training world make it keep its labels.

    A new world is a new output. It helps only among one-to-one mappings, by taking a place that others could go to,
    and only if it has nowhere to go itself.
    """

    adds_outputs = True

    def __init__(self, valid: ValidMappings, job: Job) -> None:
        lowering = valid.lowering
        assert isinstance(lowering, JointLowering)
        self._window = lowering
        super().__init__(valid, job)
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

    def _knowledge_of(self, valid: ValidMappings) -> Knowledge:
        return self._window.knowledge

    def for_spending(self) -> JointExamples:
        return self

    def spread_order(self, options: Sequence[World], taken: Mapping[World, int]) -> list[World]:
        return list(options)  # no two worlds have an output in common

    def _condition(self, world: World) -> Expr:
        return self._asked[world]

    def excluders(self, shortcut: Assignment) -> list[World]:
        return [world for world, passes in zip(self._asked, self._passes(shortcut), strict=True) if not passes]

    def surviving(self, chosen: Sequence[World]) -> Assignment | None:
        """Only this search is asked, since a Task with new worlds has other outputs."""
        conditions = list(map(self.literal, chosen))
        found = self.search.find([self.search.shortcut, *conditions])
        return None if found is None else self._shrunk(found, conditions)
