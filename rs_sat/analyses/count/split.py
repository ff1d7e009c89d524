"""One hard count on many workers: it is split into disjoint parts, by the concepts of a few outputs."""

from __future__ import annotations

import time
from collections import Counter
from collections.abc import Mapping
from contextlib import closing
from dataclasses import dataclass, replace
from math import inf
from typing import Any

from rs_sat import tuning
from rs_sat.analyses.command import Call, Input, Interrupted
from rs_sat.analyses.count.result import Count
from rs_sat.analyses.count.whole import count
from rs_sat.analyses.options import RUNNING
from rs_sat.analyses.result import Stop
from rs_sat.engines.engine import CountSettings, EngineCount
from rs_sat.engines.valid import ValidMappings
from rs_sat.errors import EngineError, InputError
from rs_sat.lowering.search import Search
from rs_sat.lowering.supervision import takes
from rs_sat.model.expr import indices
from rs_sat.model.presolve import system_of
from rs_sat.model.problem import Assignment, Formula, Problem
from rs_sat.options import checked
from rs_sat.render.words import amount
from rs_sat.runtime.job import Job
from rs_sat.runtime.pool import check_choice, each_result
from rs_sat.runtime.supervise import Flag

_UNKNOWN = Count(method="split")
_PARTS = 32  # by default; enough that no part is likely to hold up the rest
_PATIENT = 1e6  # under a time limit a count waits for the exact answer, and an estimate is of no use in a sum


def count_in_parts(
    source: Input,
    settings: CountSettings,
    options: Mapping[str, Any],
    parts: int | None,
    workers: int | None,
    scheduler: str | None,
) -> Count:
    """The sum is exact only if every part is. Otherwise it is a lower bound, which counts only what is sure."""
    if settings.method in ("group", "approxmc", "montecarlo"):
        raise InputError(f"the method {settings.method} cannot count in parts; leave out the method, or the workers")
    check_choice(workers, scheduler)
    running = checked({name: options.get(name) for name in RUNNING}, RUNNING)
    deadline = time.time() + running.get("time_limit", inf)  # the wall clock, which machines share
    split = Call(_split, _UNKNOWN, source, options, parts=parts or _PARTS, settings=settings).wait()
    if not isinstance(split, Split):
        return split
    counts: dict[int, Count] = {}
    shared = (split, settings, {name: running.get(name) for name in ("memory_limit", "seed")}, deadline)
    progress, cancel = running.get("progress"), running.get("cancel")
    results = each_result(
        _count_part, shared, split.witnesses, workers, scheduler, _Over(cancel, deadline + tuning.SPLIT_GRACE_SECONDS)
    )
    try:
        with closing(results):
            for position, found in results:
                if isinstance(found, EngineError):
                    raise found
                counts[position] = found
                if progress:
                    progress(f"{len(counts):,} of {len(split.witnesses):,} parts counted")
    except KeyboardInterrupt:
        raise Interrupted(_sum(split, counts, "interrupt")) from None
    return _sum(split, counts, "interrupt" if cancel and cancel.is_set() else "time")


@dataclass(frozen=True)
class _Over:
    """The time limit has to hold even if no worker ever takes a part."""

    cancel: Flag | None
    deadline: float

    def is_set(self) -> bool:
        return time.time() > self.deadline or bool(self.cancel and self.cancel.is_set())


def _count_part(shared: tuple[Split, CountSettings, dict[str, Any], float], witness: Assignment, cancel: Flag) -> Count:
    split, settings, running, deadline = shared
    problem = split.problem
    seconds = deadline - time.time()
    if seconds <= 0:
        return replace(_UNKNOWN, stopped="time")
    pins = [Formula(takes(problem.outputs[index], witness[index])) for index in split.outputs]
    part = replace(problem, intended=witness, constraints=(*problem.constraints, *pins))
    options = running | {"cancel": cancel, "time_limit": min(seconds, _PATIENT)}
    found = Call(count, _UNKNOWN, part, options, settings=settings).wait()
    if found.stopped == "interrupt":  # Dask may want a task again after cancelling it, and then it is tried again
        raise EngineError("a part was cancelled")
    return found


def _sum(split: Split, counts: Mapping[int, Count], stop: Stop) -> Count:
    """`stop` is why parts are missing, if any are. There are two or more, and each holds its witness at least."""
    unfinished = len(split.witnesses) - len(counts)
    exact = not unfinished and all(count.kind == "exact" for count in counts.values())
    valid = sum(count.certain for count in counts.values()) + unfinished
    stops = [count.stopped for count in counts.values() if count.stopped]
    methods = " and ".join(sorted({count.method for count in counts.values() if count.valid})) or "SAT"
    return Count(
        scope=split.scope,
        status="shortcuts",
        valid=valid,
        kind="exact" if exact else "lower-bound",
        method=f"{methods} on {amount(len(split.witnesses), 'part')}",
        stopped=None if exact else stop if unfinished or not stops else stops[0],
    )


@dataclass(frozen=True, kw_only=True, repr=False)
class Split(Count):
    """Each part is the valid mappings that agree with its `witness` on the `outputs`. Together they are all."""

    problem: Problem
    outputs: tuple[int, ...]
    witnesses: tuple[Assignment, ...]


def _split(valid: ValidMappings, job: Job, parts: int, settings: CountSettings) -> Count:
    """At least this many parts, if there are as many mappings, and no empty one. Or the count, if that is at hand."""
    if not valid.is_worth_splitting(settings):
        return count(valid, job, settings)
    problem, lowering = valid.as_problem(), valid.lowering
    job.progress("splitting the count")
    search, system = Search(lowering), system_of(problem)
    degree = Counter(index for condition in system.conditions for index in indices(condition.scope))
    chosen: list[int] = []
    witnesses = [lowering.intended]
    for output in sorted(range(len(lowering.outputs)), key=lambda index: -degree[index]):  # these simplify the most
        if len(witnesses) >= max(parts, 2):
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
            job.known(replace(_UNKNOWN, status="shortcuts", valid=len(witnesses)))
    if len(witnesses) == 1:  # every output has been tried, and none can take another concept
        return Count.of(EngineCount(1, "exact", "enumerate"), settings)
    return Split(problem=problem, outputs=tuple(chosen), witnesses=tuple(witnesses))
