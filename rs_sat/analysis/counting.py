"""How many mappings are valid? A small input is counted before any solver is loaded, which would take longer."""

from __future__ import annotations

from contextlib import suppress
from dataclasses import replace

from rs_sat.analysis.subject import Model, is_joint, scope_of, violation, whole_space
from rs_sat.analysis.tally import QUICK_UNITS, Tally, group_first
from rs_sat.errors import GaveUp
from rs_sat.model.presolve import system_of
from rs_sat.model.results import Count
from rs_sat.model.task import Task
from rs_sat.runtime.job import Job
from rs_sat.structure.count import count_by_structure


def count(
    model: Model, job: Job, *, method: str = "auto", cap: int = 10_000, epsilon: float = 0.8, delta: float = 0.2
) -> Count:
    scope = scope_of(model, job)
    job.known(unknown := Count(scope=scope, status="unknown", valid=None, kind="lower-bound", method=method))
    if isinstance(model, Task) and is_joint(model) and method in ("auto", "structure") and not model.constraints:
        from rs_sat.analysis.joint_counting import count_by_closed_form

        return count_by_closed_form(model, scope, job)
    space = whole_space(model)
    if cause := violation(space):
        return replace(unknown, status="intended-invalid", kind="exact", violation=cause)
    if method == "auto" and space.complete:
        with suppress(GaveUp):
            units = QUICK_UNITS / 10 if group_first(space) or job.hurried else QUICK_UNITS
            valid = count_by_structure(system_of(space.problem), units)
            if valid == 1 or not group_first(space):
                return Tally(valid, "exact", "structure").as_count(scope)
    from rs_sat.analysis.racing import Counting

    counting = Counting(space, scope, job, cap, epsilon, delta)
    return counting.result(counting.auto() if method == "auto" else counting.forced(method))
