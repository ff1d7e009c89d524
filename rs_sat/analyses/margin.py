"""Adds near-shortcuts and the margin to a verdict on a listed support, with the same outcome on every machine."""

from __future__ import annotations

from contextlib import suppress
from dataclasses import replace
from typing import TYPE_CHECKING, TypeVar

from rs_sat import tuning
from rs_sat.analyses.rows import RowVerdict, with_frontier, with_totals
from rs_sat.engines.valid import ValidMappings
from rs_sat.errors import InputError
from rs_sat.lowering.tolerance.totals import fragile_share
from rs_sat.model.task import Task
from rs_sat.runtime.job import Job

if TYPE_CHECKING:
    from rs_sat.engines.risk.quick import QuickFrontier

V = TypeVar("V", bound=RowVerdict)


def with_quick_margin(result: V, valid: ValidMappings, job: Job) -> V:
    """Adds what a fixed number of steps shows about the rows. The verdict stands whatever comes of it."""
    valid = valid.untested
    task = valid.model
    if not isinstance(task, Task) or not task.counts_rows:
        return result
    if result.rows is not None:  # it has been here before
        return result
    result = with_totals(result, task)
    if result.margin is not None or not (result.only_intended or task.tolerance is not None):
        job.known(result)
        return result
    if task.source.chance:
        return replace(result, why_no_margin="not sought, because the labels depend on chance")
    if task.traces is not None:
        return _with_margin_of_traces(result, valid, job)
    from rs_sat.engines.kinds.learnt_tolerant import TolerantLearntMappings
    from rs_sat.engines.risk.quick import find_near_shortcut

    best = replace(result, margin_unknown=True, near_undecided=True)
    job.known(best)
    job.progress("looking for near-shortcuts")
    with suppress(MemoryError):
        try:
            arranged = valid.lowering if isinstance(valid, TolerantLearntMappings) else None
            quick = find_near_shortcut(task, job, arranged)
        except InputError as error:
            cause = "this `joint` Task has too many worlds" if valid.worlds_are_outputs else error.message
            return replace(result, why_no_margin=f"not sought, because {cause}")
        if quick is not None:
            best = _with_findings(result, quick)
            job.known(best)
            job.progress("finding the margin")
            quick.find_margin()
            best = _with_findings(result, quick)
    return best


def _with_margin_of_traces(result: V, valid: ValidMappings, job: Job) -> V:
    from rs_sat.engines.kinds.traces import TraceMappings

    assert isinstance(valid, TraceMappings)
    job.known(replace(result, margin_unknown=True, near_undecided=True))
    job.progress("looking for near-shortcuts")
    reach = int(fragile_share() * valid.scored_traces.totals.rows)
    frontier = valid.scored_traces.frontier(reach, lambda _: None, tuning.TRACE_NEAR_CONFLICTS)
    return replace(
        with_frontier(result, valid, frontier),
        margin_unknown=not frontier.margin_proved,
        margin_above=reach if frontier.complete and not frontier.margin_proved else None,
        near_undecided=not frontier.complete,
    )


def _with_findings(result: V, quick: QuickFrontier) -> V:
    frontier = quick.frontier
    # A complete frontier with a point within the tolerance proves the margin, so this one has none there.
    clear = frontier.complete and not frontier.margin_proved
    return replace(
        with_frontier(result, quick.valid, frontier),
        margin_unknown=not (frontier.margin_proved and quick.decided),
        margin_above=quick.tolerance if clear else None,
        near_undecided=not quick.decided,
    )
