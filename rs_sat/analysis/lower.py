"""Any input as one Problem with just the same valid mappings, for tools that know nothing of Tasks."""

from __future__ import annotations

from contextlib import suppress

from rs_sat.analysis.subject import Model, is_joint
from rs_sat.errors import InputError, Location
from rs_sat.joint.window import MOST_PAIRS, whole_window
from rs_sat.model.problem import Problem
from rs_sat.runtime.job import Job
from rs_sat.symmetry.effort import Effort, Unsuitable
from rs_sat.symmetry.solve import attempt
from rs_sat.task.saturate import complete
from rs_sat.task.space import Space, TaskSpace


def whole_space(model: Model) -> Space:
    """One space with all the outputs, which for `joint` has to be small."""
    if isinstance(model, Problem):
        return Space(model)
    if not is_joint(model):
        return TaskSpace(model)
    if (window := whole_window(model, MOST_PAIRS)) is None:
        raise InputError(
            f"this `joint` Task has over {MOST_PAIRS:,} pairs of a training world and a world, too many to treat one "
            "by one; `count` (with --method auto and no `constraints`), `verify`, `enumerate` and `repair` still work",
            Location(model.source.name),
        )
    return window


def finish(space: Space, job: Job) -> None:
    """Completes a space. Where there is a group, it proves at once that a few worlds suffice."""
    if isinstance(space, TaskSpace) and not space.complete:
        with suppress(Unsuitable):
            if (symmetry := attempt(space, Effort(), job)) and (shown := symmetry.with_worlds(Effort())).suffice:
                space.learn_new(shown.worlds)
                space.complete = True
    complete(space, job)


def lowered(model: Model, job: Job) -> Problem:
    """A large support is stood for by the few worlds that matter."""
    space = whole_space(model)
    finish(space, job)
    return space.problem
