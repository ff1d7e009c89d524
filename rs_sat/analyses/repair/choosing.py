"""Sets up the candidates that were asked for, and chooses among them."""

from __future__ import annotations

from collections import Counter
from collections.abc import Callable
from dataclasses import replace
from typing import Any

from rs_sat import tuning
from rs_sat.analyses.repair.candidates import Candidates
from rs_sat.analyses.repair.library import Library
from rs_sat.analyses.repair.near import (
    GuardedAnnotations,
    GuardedExamples,
    GuardedLibrary,
    GuardedPins,
    can_have_near_shortcuts,
)
from rs_sat.analyses.repair.pins import Pins
from rs_sat.analyses.repair.result import Repair
from rs_sat.analyses.repair.run import RepairRun, RepairSettings, verified
from rs_sat.analyses.repair.tolerant import CopiedExamples, TolerantLibrary
from rs_sat.analyses.repair.worlds import Annotations, Examples, with_copies
from rs_sat.engines.valid import ValidMappings
from rs_sat.errors import InputError, Location
from rs_sat.lowering.lower import is_tolerant
from rs_sat.lowering.tolerance.totals import row_totals
from rs_sat.model.task import Task
from rs_sat.runtime.job import Job

Maker = Callable[[ValidMappings, Job], Candidates[Any]]

_CANDIDATES: dict[str, tuple[Maker, Maker]] = {
    "pins": (Pins, GuardedPins),
    "library": (Library, GuardedLibrary),
    "annotations": (Annotations, GuardedAnnotations),
    "examples": (Examples, GuardedExamples),
}
"""For each value of `by`: the candidates against shortcuts alone, and those against near-shortcuts too."""


def chosen_and_planned(candidates: Candidates[Any], blank: Repair, settings: RepairSettings) -> Repair:
    run = RepairRun(candidates, blank, settings)
    result = run.choose()
    return run.with_plan(result, Counter(run.copies))


def repair_by_copies(
    make: type[CopiedExamples], task: Task, blank: Repair, settings: RepairSettings, job: Job
) -> Repair:
    """New rows raise a tolerance that is a share of the rows, so the repair is made again until it keeps up."""
    allowed, lower_bound = row_totals(task).tolerance, None
    for _ in range(tuning.GROWING_TOLERANCE_ROUNDS):
        examples = make(ValidMappings(replace(task, tolerance=allowed), job.silent()), job.silent())
        run = RepairRun(examples, blank, settings)
        result = run.choose()
        lower_bound = result.lower_bound if lower_bound is None else lower_bound
        if result.status != "repaired":
            return result
        job.known(replace(blank, lower_bound=lower_bound))
        copies = examples.fewest_copies(list(map(task.lengths.padded, result.worlds)))
        repaired = with_copies(task, copies)
        grown = row_totals(repaired).tolerance
        if grown <= allowed:
            result = replace(
                result,
                advice=tuple([examples.advice(world, rows) for world, rows in copies.items()]),
                copies=tuple(copies.values()),
                lower_bound=lower_bound,
                optimal=result.cost == lower_bound,
                repaired=verified(repaired, job),
            )
            run.candidates = make(ValidMappings(task, job), job)
            return run.with_plan(result, Counter(copies))
        allowed = grown
    cause = "the copies that would outweigh this share of the rows raise it about as fast as they are added"
    raise InputError(f"{cause}; give the tolerance as a number of rows, or a smaller share", Location(task.source.name))


def candidates_of(valid: ValidMappings, by: str, job: Job) -> Candidates[Any]:
    model = valid.model
    if by == "library" and is_tolerant(model) and any(candidate.labels for candidate in model.candidates):
        return TolerantLibrary(valid, job)
    plain, guarded = _CANDIDATES[by]
    return guarded(valid, job) if can_have_near_shortcuts(model) else plain(valid, job)
