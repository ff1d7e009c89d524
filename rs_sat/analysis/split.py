"""Splitting one count into disjoint parts, by the concepts of a few outputs."""

from __future__ import annotations

from collections import Counter
from dataclasses import dataclass, replace

from rs_sat.analysis.counting import count
from rs_sat.analysis.lower import finish
from rs_sat.analysis.subject import Model, is_joint, scope_of, violation, whole_space
from rs_sat.lowering.search import Search
from rs_sat.model.expr import indices
from rs_sat.model.presolve import system_of
from rs_sat.model.problem import Assignment, Problem
from rs_sat.model.results import Count, Result
from rs_sat.runtime.job import Job


@dataclass(frozen=True, kw_only=True, repr=False)
class Split(Result):
    """Each part is the valid mappings that agree with its `witness` on the `outputs`. Together they are all."""

    problem: Problem
    outputs: tuple[int, ...]
    witnesses: tuple[Assignment, ...]


def split(model: Model, job: Job, *, parts: int, method: str) -> Split | Count:
    """At least this many parts, if there are as many mappings, and no empty one. Or the count, if that is at hand."""
    if is_joint(model) and method in ("auto", "structure") and not model.constraints:
        return count(model, job, method=method)
    scope = scope_of(model, job)
    job.known(bound := Count(scope=scope, status="unknown", valid=None, kind="lower-bound", method="split"))
    lowering = whole_space(model)
    if cause := violation(lowering):
        return replace(bound, status="intended-invalid", kind="exact", violation=cause)
    finish(lowering, job)
    job.progress("splitting the count")
    search, system = Search(lowering), system_of(lowering.problem)
    degree = Counter(index for condition in system.conditions for index in indices(condition.scope))
    chosen: list[int] = []
    witnesses = [lowering.intended]
    for output in sorted(range(len(lowering.outputs)), key=lambda index: -degree[index]):  # these simplify the most
        if len(witnesses) >= parts:
            break
        finer: list[Assignment] = []
        found: Assignment | None
        for witness in witnesses:
            fixed, found = [search.takes(index, witness[index]) for index in chosen], witness
            while found is not None:
                finer.append(found)
                fixed.append(-search.takes(output, found[output]))
                found = search.find(fixed)
        chosen.append(output)
        witnesses = finer
        if len(witnesses) > 1:
            job.known(replace(bound, status="shortcuts", valid=len(witnesses)))
    return Split(scope=scope, problem=lowering.problem, outputs=tuple(chosen), witnesses=tuple(witnesses))
