"""Repair where each training world is an output, as under `joint`."""

from __future__ import annotations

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
from rs_sat.analyses.repair.worlds import annotated
from rs_sat.engines.joint import pins as joint_pins
from rs_sat.engines.valid import ValidMappings
from rs_sat.errors import InputError, Location
from rs_sat.lowering.cubes import cubes_of
from rs_sat.lowering.joint import whole_window
from rs_sat.lowering.knowledge import Knowledge
from rs_sat.lowering.worlds import find_world
from rs_sat.model import ops
from rs_sat.model.digits import readable
from rs_sat.model.problem import Text
from rs_sat.model.task import Task, world_name
from rs_sat.runtime.job import Job


def _may_go_unsupervised(task: Task) -> bool:
    """Whether some `when` fails on a world that has a label. Under `--positive-only`, a single label's never does."""
    unsupervised = ops.not_(ops.and_(*Knowledge(task).whens))
    return find_world(task.slots, [task.has_label, unsupervised]) is not None


def repair_joint(task: Task, blank: Repair, settings: RepairSettings, job: Job) -> Repair:
    """In a `joint` Task an annotation is a pin, and an example rules out only what gives up rows."""
    place = Location(task.source.name)
    if blank.by == "examples":
        if task.mappings == "bijective" and (task.constraints or _may_go_unsupervised(task)):
            raise InputError("--by examples does not take a bijective `joint` Task with `when` or `constraints`", place)
        if found := ValidMappings(task.strict(), job).find_shortcut():
            return impossible(blank, found.lowering, found.mapping)
        if task.tolerance is not None and ValidMappings(task, job).find_shortcut():
            if task.mappings == "bijective" and any(len(cube) < len(task.slots) for cube in cubes_of(task).values()):
                cause = "a bijective `joint` Task with both a tolerance and partial annotations"
                raise InputError(f"--by examples does not take {cause}; use --by pins", place)
            return repair_by_copies(task, blank, settings, job)
        return _without_near_shortcut(replace(blank, status="repaired", cost=0, optimal=True, repaired=task), job)
    closed_form = blank.by != "library" and joint_pins.has_closed_form(task)
    closed_form &= settings.budget is None and settings.alternatives is None
    if lowering := whole_window(task, tuning.SEARCHED_JOINT_PAIRS if closed_form else limits.JOINT_PAIRS):
        result = chosen_and_planned(candidates_of(task, lowering, blank.by or "", job), blank, settings)
        if blank.by == "annotations" and result.status == "repaired":
            return replace(result, repaired=annotated(task, list(result.targets.worlds.values())))
        return result
    if not closed_form:
        raise InputError(
            f"this `joint` Task has over {limits.JOINT_PAIRS:,} pairs of a training world and a world; at that "
            "size, repair takes only pins or annotations, and no partial annotations, `when`, `constraints`, "
            "tolerance, budget or alternatives",
            place,
        )
    cost, listed = joint_pins.fewest_pins(task)
    result = replace(blank, status="repaired", cost=cost, optimal=True, lower_bound=cost)
    if listed is None:
        summary = (
            f"label the concepts of {readable(cost)} training worlds: all but those that have no other world to go to"
        )
        return replace(result, advice=(summary,))
    names = tuple(map(world_name, listed))
    repaired = annotated(task, listed) if blank.by == "annotations" else pinned(task, list(map(Text, names)))
    advice = [f"label the concepts of the world {name}" for name in names]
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
