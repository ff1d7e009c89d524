"""Any input as one Problem with just the same valid mappings, for tools that know nothing of Tasks."""

from __future__ import annotations

from contextlib import suppress

from rs_sat.analysis.subject import Model, whole_space
from rs_sat.engines.group.budget import GroupBudget, Unsuitable
from rs_sat.engines.group.solve import attempt
from rs_sat.lowering.lowering import Lowering, TaskLowering
from rs_sat.lowering.saturate import complete
from rs_sat.model.problem import Problem
from rs_sat.runtime.job import Job


def finish(lowering: Lowering, job: Job) -> None:
    """Completes a lowering. Where there is a group, it proves at once that a few worlds suffice."""
    if isinstance(lowering, TaskLowering) and not lowering.complete:
        with suppress(Unsuitable):
            if (symmetry := attempt(lowering, GroupBudget(), job)) and (
                shown := symmetry.with_worlds(GroupBudget())
            ).suffice:
                lowering.learn_all(shown.worlds, whole=False)
    complete(lowering, job)


def lowered(model: Model, job: Job) -> Problem:
    """A large support is stood for by the few worlds that matter."""
    lowering = whole_space(model)
    finish(lowering, job)
    return lowering.problem
