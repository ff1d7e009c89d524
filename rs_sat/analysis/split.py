"""Splitting one count into disjoint parts, by the concepts of a few outputs."""

from __future__ import annotations

from collections import Counter
from dataclasses import dataclass, replace

from rs_sat.analysis.lower import finish
from rs_sat.analysis.subject import Model, scope_of, violation, whole_space
from rs_sat.model.expr import indices
from rs_sat.model.presolve import system_of
from rs_sat.model.problem import Assignment, Problem
from rs_sat.model.results import Result
from rs_sat.runtime.job import Job
from rs_sat.task.search import Search


@dataclass(frozen=True, kw_only=True, repr=False)
class Split(Result):
    """Each part is the valid mappings that agree with its `witness` on the `outputs`. Together they are all."""

    problem: Problem | None = None
    outputs: tuple[int, ...] = ()
    witnesses: tuple[Assignment, ...] = ()
    violation: str | None = None


def split(model: Model, job: Job, *, parts: int) -> Split:
    """At least this many parts, if there are as many mappings. None is empty."""
    job.known(result := Split(scope=scope_of(model, job)))
    space = whole_space(model)
    if cause := violation(space):
        return replace(result, violation=cause)
    finish(space, job)
    job.progress("splitting the count")
    search, system = Search(space), system_of(space.problem)
    degree = Counter(index for condition in system.conditions for index in indices(condition.scope))
    chosen: list[int] = []
    witnesses = [space.intended]
    for output in sorted(range(len(space.outputs)), key=lambda index: -degree[index]):  # these simplify the most
        if len(witnesses) >= parts:
            break
        finer = []
        for witness in witnesses:
            fixed, found = [search.takes(index, witness[index]) for index in chosen], witness
            while found is not None:
                finer.append(found)
                fixed.append(-search.takes(output, found[output]))
                found = search.find(fixed)  # type: ignore[assignment]
        chosen.append(output)
        witnesses = finer
    return replace(result, problem=space.problem, outputs=tuple(chosen), witnesses=tuple(witnesses))
