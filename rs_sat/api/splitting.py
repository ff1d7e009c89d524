"""One hard count on many workers."""

from __future__ import annotations

import time
from collections.abc import Mapping
from contextlib import closing
from dataclasses import dataclass, replace
from functools import partial
from math import inf
from typing import Any

from rs_sat import tuning
from rs_sat.analysis.split import Split
from rs_sat.dispatch import Call, Input, Interrupted
from rs_sat.errors import EngineError
from rs_sat.lowering.supervision import takes
from rs_sat.model.problem import Assignment, Formula
from rs_sat.model.results import Count, Stop
from rs_sat.options import RUNNING, checked
from rs_sat.runtime.pool import check_choice, each_result
from rs_sat.runtime.supervise import Flag

_UNKNOWN = partial(Count, status="unknown", valid=None, kind="lower-bound", method="split")
_PATIENT = 1e6  # under a time limit a count waits for the exact answer, and an estimate is of no use in a sum


def count_in_parts(
    source: Input,
    own: Mapping[str, Any],
    options: Mapping[str, Any],
    parts: int,
    workers: int | None,
    scheduler: str | None,
) -> Count:
    """The sum is exact only if every part is. Otherwise it is a lower bound, which counts only what is sure."""
    check_choice(workers, scheduler)
    running = checked({name: options.get(name) for name in RUNNING}, RUNNING)
    deadline = time.time() + running.get("time_limit", inf)  # the wall clock, which machines share
    split: Split | Count
    split = Call("rs_sat.analysis.split:split", _UNKNOWN, source, options, parts=parts, method=own["method"]).wait()
    if isinstance(split, Count):
        return split
    counts: dict[int, Count] = {}
    shared = (split, own, {name: running.get(name) for name in ("memory_limit", "seed")}, deadline)
    progress, cancel = running.get("progress"), running.get("cancel")
    results = each_result(
        _count_part, shared, split.witnesses, workers, scheduler, _Over(cancel, deadline + tuning.SPLIT_GRACE_SECONDS)
    )
    try:
        with closing(results):
            for position, count in results:
                if isinstance(count, EngineError):
                    raise count
                counts[position] = count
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


def _count_part(
    shared: tuple[Split, dict[str, Any], dict[str, Any], float], witness: Assignment, cancel: Flag
) -> Count:
    split, own, settings, deadline = shared
    problem = split.problem
    if (seconds := deadline - time.time()) <= 0:
        return _UNKNOWN(scope=split.scope, stopped="time")
    pins = [Formula(takes(problem.outputs[index], witness[index])) for index in split.outputs]
    part = replace(problem, intended=witness, constraints=(*problem.constraints, *pins))
    options = settings | {"cancel": cancel, "time_limit": min(seconds, _PATIENT)}
    count = Call("rs_sat.analysis.counting:count", _UNKNOWN, part, options, **own).wait()
    if count.stopped == "interrupt":  # Dask may want a task again after cancelling it, and then it is tried again
        raise EngineError("a part was cancelled")
    return count


def _sum(split: Split, counts: Mapping[int, Count], stop: Stop) -> Count:
    """`stop` is why parts are missing, if any are. Each part holds its witness at least."""
    unfinished = len(split.witnesses) - len(counts)
    exact = not unfinished and all(count.kind == "exact" for count in counts.values())
    sure = [min(count.valid or 1, 2) if count.kind == "approximate" else count.valid or 1 for count in counts.values()]
    valid = sum(sure) + unfinished
    stops = [count.stopped for count in counts.values() if count.stopped]
    methods = " and ".join(sorted({count.method for count in counts.values() if count.valid})) or "SAT"
    return Count(
        scope=split.scope,
        status="shortcuts" if valid > 1 else "shortcut-free" if exact else "unknown",
        valid=valid,
        kind="exact" if exact else "lower-bound",
        method=f"{methods} on {len(split.witnesses):,} part{'s' * (len(split.witnesses) > 1)}",
        stopped=None if exact else stop if unfinished or not stops else stops[0],
    )
