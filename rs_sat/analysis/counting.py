"""How many mappings are valid? A small input is counted before any solver is loaded, which would take longer."""

from __future__ import annotations

from contextlib import suppress
from dataclasses import replace

from rs_sat import tuning
from rs_sat.analysis.subject import Model, is_joint, scope_of, violation, whole_space
from rs_sat.analysis.tally import EngineCount, group_first
from rs_sat.diagrams.count import count_by_structure
from rs_sat.errors import GaveUp
from rs_sat.model.presolve import system_of
from rs_sat.model.results import Count
from rs_sat.model.task import Task
from rs_sat.runtime.job import Job


def count(
    model: Model, job: Job, *, method: str = "auto", cap: int = 10_000, epsilon: float = 0.8, delta: float = 0.2
) -> Count:
    scope = scope_of(model, job)
    job.known(unknown := Count(scope=scope, status="unknown", valid=None, kind="lower-bound", method=method))
    if isinstance(model, Task) and is_joint(model) and method in ("auto", "structure") and not model.constraints:
        from rs_sat.analysis.joint_counting import count_by_closed_form

        return count_by_closed_form(model, scope, job)
    lowering = whole_space(model)
    if cause := violation(lowering):
        return replace(unknown, status="intended-invalid", kind="exact", violation=cause)
    if method == "auto" and lowering.complete:
        with suppress(GaveUp):
            units = tuning.QUICK_UNITS / 10 if group_first(lowering) or job.hurried else tuning.QUICK_UNITS
            valid = count_by_structure(system_of(lowering.problem), units)
            if valid == 1 or not group_first(lowering):
                return EngineCount(valid, "exact", "structure").as_count(scope)
    from rs_sat.analysis.racing import Counting

    counting = Counting(lowering, scope, job, cap, epsilon, delta)
    return counting.result(counting.auto() if method == "auto" else counting.forced(method))
