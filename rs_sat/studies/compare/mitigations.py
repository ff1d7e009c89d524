"""Counts under the mitigations of Marconato et al.: reconstruction, concept supervision and extra tasks."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Iterator
from dataclasses import replace
from itertools import combinations
from math import comb
from typing import NamedTuple

from rs_sat import tuning
from rs_sat.analyses.count.count import count
from rs_sat.analyses.count.result import Count
from rs_sat.analyses.margin import with_quick_margin
from rs_sat.analyses.repair.library import with_candidates
from rs_sat.analyses.result import Status
from rs_sat.engines.valid import ValidMappings
from rs_sat.lowering.search import Search
from rs_sat.lowering.task import TaskLowering
from rs_sat.model import ops
from rs_sat.model.expr import Expr, shifted
from rs_sat.model.problem import Formula, Problem
from rs_sat.model.rewrite import substitute
from rs_sat.model.task import Task, World
from rs_sat.runtime.job import Job


class Mitigation(NamedTuple):
    """One row of a comparison. `candidates` holds the positions of the input's candidates that the row adds."""

    name: str
    bijective: bool = False
    reconstruction: bool = False
    supervision: bool = False
    candidates: tuple[int, ...] = ()
    learns_labels: bool = False


def mitigations_of(model: Problem | Task) -> list[Mitigation]:
    found, bijective = [Mitigation("none")], Mitigation("bijective", bijective=True)
    if isinstance(model, Task):
        found += [
            Mitigation("reconstruction", reconstruction=True),
            bijective,
            Mitigation("supervision", supervision=True),
            Mitigation("supervision + reconstruction", supervision=True, reconstruction=True),
        ]
    elif len({concept for output in model.outputs for concept in output.domain}) >= len(model.outputs):
        found.append(bijective)
    extra = [i for i, candidate in enumerate(model.candidates) if candidate.labels]
    found += [
        Mitigation(f"{'extra task' if c.labels else 'with'} {c.name}", candidates=(i,))
        for i, c in enumerate(model.candidates)
    ]
    if len(extra) > 1:
        found.append(Mitigation("all extra tasks", candidates=tuple(extra)))
    if isinstance(model, Task) and model.label_layer == "given" and not model.lengths:
        found.append(Mitigation("learnt label layer", learns_labels=True))
    return found


def mitigated(model: Problem | Task, mitigation: Mitigation) -> Problem | Task:
    """The input under a mitigation. Reconstruction cannot be written into it, and has `count_reconstructing`."""
    model = replace(model, mappings="bijective" if mitigation.bijective else "all")
    if isinstance(model, Task) and not mitigation.supervision:
        model = replace(model, annotated=(), pins=())
    if isinstance(model, Task) and mitigation.learns_labels:
        model = replace(model, label_layer="learnt", source=model.source.settled("label_layer"))
    return with_candidates(model, mitigation.candidates)


def count_reconstructing(valid: ValidMappings, job: Job) -> Count:
    """Near-shortcuts are sought among the bijections, since any other mapping may be one that this rules out."""
    found = _count_reconstructing(valid, job)
    if found.status != "shortcut-free":
        return found
    bijections = ValidMappings(replace(valid.model, mappings="bijective"), job)
    return replace(with_quick_margin(found, bijections, job), margin=None)


def _count_reconstructing(valid: ValidMappings, job: Job) -> Count:
    """The mappings that keep the worlds of the support apart: all bijective ones, and perhaps some others."""
    known = valid.keeping_worlds_apart()
    if known is not None:
        return count(ValidMappings(known, job), job)
    lowering = valid.task_lowering("reconstruction")
    task = lowering.task
    bijections = ValidMappings(replace(task, mappings="bijective"), job)
    least = count(bijections, job.silent())
    status: Status = "shortcuts" if least.certain > 1 else "unknown"
    bound = Count(status=status, valid=least.certain, method="bijections")
    job.known(bound)
    most = count(valid, job.silent())
    if (most.kind, least.kind, most.valid) == ("exact", "exact", least.valid):
        return most
    if task.rows is None:
        problem = valid.as_problem()
        apart = list(_apart_on_demand(lowering, job))
    else:
        labels_keep_apart = not lowering.knowledge.conditional and task.tolerance is None
        alike = defaultdict(list)
        for row in task.rows:
            alike[lowering.knowledge.label(row) if labels_keep_apart else None].append(row)
        if sum(comb(len(rows), 2) for rows in alike.values()) * len(task.slots) > tuning.RECONSTRUCTION_STEPS:
            return replace(bound, stopped="cap")
        apart = [_apart(lowering, *pair) for rows in alike.values() for pair in combinations(rows, 2)]
        if not apart:
            return most
        problem = valid.as_problem()
    problem = replace(problem, constraints=(*problem.constraints, *map(Formula, dict.fromkeys(apart))))
    return count(ValidMappings(problem, job), job.silent())


def _apart(lowering: TaskLowering, one: World, other: World) -> Expr:
    predict = lowering.layout.predict
    return ops.or_(*[ops.ne(predict(one, slot), predict(other, slot)) for slot in range(len(one))])


def _apart_on_demand(lowering: TaskLowering, job: Job) -> Iterator[Expr]:
    """While some valid mapping confuses two worlds of the support, yields a constraint that keeps them apart."""
    layout, search, size = lowering.layout, Search(lowering), len(lowering.task.slots)
    starts = len(lowering.outputs), len(lowering.outputs) + size
    unknowns = [shifted(layout.slots, start) for start in starts]
    for unknown in unknowns:
        for variable in unknown:
            search.encoder.declare(variable)
        search.encoder.require(substitute([lowering.knowledge.condition], dict(enumerate(map(ops.var, unknown)))))
    differ = ops.or_(*[ops.ne(ops.var(a), ops.var(b)) for a, b in zip(*unknowns, strict=True)])
    confused = [ops.eq(*[layout.predict_any(unknown, slot) for unknown in unknowns]) for slot in range(size)]
    search.encoder.require([differ, *confused])
    while (mapping := search.candidate()) is not None:
        job.progress("finding the pairs of worlds that reconstruction keeps apart")
        one, other = [search.sat.values(range(start, start + size)) for start in starts]
        for slot in range(size):  # the closer the two are, the more their constraint says
            closer = (*other[:slot], one[slot], *other[slot + 1 :])
            if (
                closer != one
                and lowering.knowledge.supports(closer)
                and layout.apply(mapping, closer) == layout.apply(mapping, one)
            ):
                other = closer
        condition = _apart(lowering, one, other)
        search.encoder.require([condition])
        yield condition
