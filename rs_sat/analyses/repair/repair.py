"""What removes every shortcut, and at what cost? Each repair is verified afresh before it is given out."""

from __future__ import annotations

from dataclasses import replace
from typing import Any, Literal, Unpack, get_args

from rs_sat import limits
from rs_sat.analyses.command import Call, Command, Input, Section
from rs_sat.analyses.options import Options
from rs_sat.analyses.other_readings import doubts_about
from rs_sat.analyses.repair.choosing import candidates_of, chosen_and_planned, repair_by_copies
from rs_sat.analyses.repair.joint import repair_joint
from rs_sat.analyses.repair.near import NearCheck, can_have_near_shortcuts
from rs_sat.analyses.repair.result import Repair
from rs_sat.analyses.repair.run import RepairSettings, impossible
from rs_sat.analyses.repair.tolerant import CopiedExamples
from rs_sat.analyses.repair.worlds import BY_EXAMPLES
from rs_sat.engines.valid import ValidMappings
from rs_sat.errors import InputError, Location
from rs_sat.model.task import Task
from rs_sat.options import choice, whole
from rs_sat.runtime.job import Job

Strategy = Literal["minimum", "greedy", "random"]
CandidateKind = Literal["pins", "library", "annotations", "examples"]


def find_repair(
    source: Input,
    *,
    strategy: Strategy = "minimum",
    by: CandidateKind | None = None,
    max_iterations: int | None = None,
    budget: int | None = None,
    alternatives: int | None = None,
    **options: Unpack[Options],
) -> Repair:
    """Chooses candidates that leave no shortcut. `minimum` also proves that no cheaper choice does.

    On a listed support they leave no near-shortcut either, unless a `tolerance` is given.
    `by` defaults to "library" if the input has candidates, and else to "pins". With a `budget`, the result also has a
    plan that spends this many labels. With `alternatives`, it lists up to that many repairs of the minimum cost.
    """
    own = COMMAND.checked(
        strategy=strategy, by=by, max_iterations=max_iterations, budget=budget, alternatives=alternatives
    )
    if alternatives and own["strategy"] != "minimum":
        raise InputError("alternatives are repairs of the minimum cost; leave out the strategy")
    return Call(_repair, Repair(strategy=own["strategy"], by=by, lower_bound=0), source, options, **own).wait()


def _repair(valid: ValidMappings, job: Job, **own: Any) -> Repair:
    result = _as_read(valid, RepairSettings(**own), job)
    if valid.untested is not valid:
        result = _without_near_shortcuts(result, valid, RepairSettings(**own), job)
    if result.repaired is None or not valid.model.source.open:
        return result
    job.known(result)
    repaired = replace(result.repaired, source=valid.model.source)
    return replace(result, depends_on=doubts_about(repaired, job))


def _without_near_shortcuts(result: Repair, valid: ValidMappings, settings: RepairSettings, job: Job) -> Repair:
    """A repair for a test may happen to leave no shortcut at all. `verify` would then object to any near-shortcut."""
    if not isinstance(result.repaired, Task):
        return result
    untested = replace(result.repaired, test=None)
    if not can_have_near_shortcuts(untested) or ValidMappings(untested, job).find_shortcut():
        return result
    if not NearCheck(untested, job).found:
        return result
    job.known(replace(result, margin_unknown=True))
    whole = _as_read(valid.untested, settings, job.silent())
    if not isinstance(whole.repaired, Task):
        return whole
    repaired = replace(whole.repaired, test=result.repaired.test)
    return replace(whole, repaired=repaired, lower_bound=result.lower_bound, optimal=whole.cost == result.lower_bound)


def _as_read(valid: ValidMappings, settings: RepairSettings, job: Job) -> Repair:
    model = valid.model
    by = settings.by or ("library" if model.candidates else "pins")
    if by == "library" and not model.candidates:
        raise InputError("this input has no `candidates`; add some, or use --by pins", Location(model.source.name))
    blank = Repair(strategy=settings.strategy, by=by, lower_bound=0)
    job.known(blank)
    if valid.worlds_are_outputs:
        return repair_joint(valid, blank, settings, job)
    if by == "examples" and isinstance(model, Task) and model.traces is not None:
        from rs_sat.analyses.repair.traces import repair_by_traces

        return repair_by_traces(model, blank, settings, job)
    if by == "examples":
        task = valid.task_lowering(BY_EXAMPLES).task
        found = ValidMappings(task.widened(), job).find_shortcut()
        if found:
            return impossible(blank, found.lowering, found.mapping)
        if task.tolerance is not None:
            return repair_by_copies(CopiedExamples, task, blank, settings, job)
    return chosen_and_planned(candidates_of(valid, by, job), blank, settings)


COMMAND = Command(
    find_repair,
    {
        "strategy": choice("how to choose among the candidates", *get_args(Strategy)),
        "by": choice(
            "the kind of candidate (default: library if the input has one, else pins)", *get_args(CandidateKind)
        ),
        "max_iterations": whole("stop after N additions, or N rounds of minimum (default: no limit)"),
        "budget": whole("also plan the best use of N labels", most=limits.LABEL_BUDGET),
        "alternatives": whole("also list up to N repairs of the minimum cost", 1, limits.LABEL_BUDGET),
    },
    Section("repair", "The cheapest repair", turn=50, with_test=True),
)
