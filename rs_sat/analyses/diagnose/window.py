"""The worlds over which a `joint` Task is diagnosed, since all of them may be too many."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from dataclasses import replace
from itertools import islice

from rs_sat import limits
from rs_sat.analyses.diagnose.by_worlds import WorldEvidence
from rs_sat.analyses.diagnose.fitting import majority
from rs_sat.errors import GaveUp
from rs_sat.lowering.cubes import Cube, cube_condition, cubes_of
from rs_sat.lowering.joint import JointLowering
from rs_sat.lowering.knowledge import Demand, Knowledge
from rs_sat.lowering.lower import kind_of, lower
from rs_sat.lowering.lowering import Lowering
from rs_sat.lowering.search import Search
from rs_sat.lowering.worlds import some_worlds
from rs_sat.model.predictions import Predictions
from rs_sat.model.problem import Problem
from rs_sat.model.task import Task, World


def lowering_for(model: Problem | Task, predictions: Predictions) -> Lowering:
    """A lowering in which the predictions are valid if they are in the input. Raises GaveUp if it gets too large."""
    if not isinstance(model, Task) or kind_of(model).name != "joint":  # only its worlds can be lowered apart
        return lower(model)
    if model.constraints or model.world_total**2 <= limits.JOINT_PAIRS // 64:
        return lower(model)
    named = list(dict.fromkeys(world for pair in predictions.worlds for world in pair))
    if len(named) ** 2 > limits.JOINT_PAIRS:
        return lower(model)
    window = JointLowering(model, named, exhaustive=False)
    seen = dict.fromkeys(true for true, _ in predictions.worlds if window.knowledge.supports(true))
    if model.mappings != "bijective" or not seen or _fits(window, predictions):
        return window
    if not _fits(JointLowering(replace(model, support=tuple(seen)), named, exhaustive=False), predictions):
        return window  # the predictions are invalid wherever the unseen worlds go
    # A predicted world has to make way, and the only place for it may be a world that no prediction names.
    for worlds in _widened(model, named, set(seen)):
        if len(worlds) ** 2 > limits.JOINT_PAIRS:
            raise GaveUp
        window = JointLowering(model, worlds, exhaustive=False)
        if _fits(window, predictions):
            break
    return window


def _fits(window: JointLowering, predictions: Predictions) -> bool:
    _, valid = majority(Search(window, near_intended=True), WorldEvidence(window, predictions))
    return valid


def _widened(task: Task, worlds: Sequence[World], seen: set[World]) -> Iterator[list[World]]:
    """Ever more worlds. Each round adds a place for every unseen world, until all their places are there."""
    knowledge, cubes, window = Knowledge(task), cubes_of(task), dict.fromkeys(worlds)
    places: dict[tuple[Demand, Cube], Iterator[World]] = {}
    while True:
        before = list(window)
        for world in before:
            if world in seen or not knowledge.supports(world):
                continue
            demand, cube = need = knowledge.demand(world), cubes.get(world, ())
            if need not in places:
                allowed = some_worlds(task.slots, [knowledge.meeting(demand, {}), cube_condition(task.slots, cube)])
                places[need] = (place for place in allowed if place not in window)
            window.update(dict.fromkeys(islice(places[need], 1)))
        if len(window) == len(before):
            return
        yield list(window)
