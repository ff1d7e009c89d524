"""Any input as one Problem with just the same valid mappings, for tools that know nothing of Tasks."""

from __future__ import annotations

from contextlib import suppress

from rs_sat.analysis.subject import Model, whole_space
from rs_sat.model.problem import Problem
from rs_sat.runtime.job import Job
from rs_sat.symmetry.effort import Effort, Unsuitable
from rs_sat.symmetry.solve import attempt
from rs_sat.task.saturate import complete
from rs_sat.task.space import Space, TaskSpace


def finish(space: Space, job: Job) -> None:
    """Completes a space. Where there is a group, it proves at once that a few worlds suffice."""
    if isinstance(space, TaskSpace) and not space.complete:
        with suppress(Unsuitable):
            if (symmetry := attempt(space, Effort(), job)) and (shown := symmetry.with_worlds(Effort())).suffice:
                space.learn_all(shown.worlds, whole=False)
    complete(space, job)


def lowered(model: Model, job: Job) -> Problem:
    """A large support is stood for by the few worlds that matter."""
    space = whole_space(model)
    finish(space, job)
    return space.problem
