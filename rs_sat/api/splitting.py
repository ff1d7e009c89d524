"""One hard count on many workers."""

from __future__ import annotations

import time
from collections.abc import Mapping
from contextlib import closing
from dataclasses import replace
from functools import partial
from math import inf
from typing import Any

from rs_sat.analysis.split import Split
from rs_sat.api.pool import each_result
from rs_sat.dispatch import Call, Input, Interrupted
from rs_sat.model.problem import Assignment, Formula
from rs_sat.model.results import Count
from rs_sat.runtime.supervise import Flag
from rs_sat.task.restrictions import takes

_UNKNOWN = partial(Count, status="unknown", valid=None, kind="lower-bound", method="split")


def count_in_parts(
    source: Input,
    own: Mapping[str, Any],
    options: Mapping[str, Any],
    parts: int,
    workers: int | None,
    scheduler: str | None,
) -> Count:
    """The sum is exact only if every part is. Otherwise it is a lower bound, to which an estimate adds only what is sure."""
    deadline = time.time() + (options.get("time_limit") or inf)  # the wall clock, which machines share
    try:
        split = Call("rs_sat.analysis.split:split", Split, source, options, parts=parts).wait()
    except Interrupted as interrupt:
        raise Interrupted(_UNKNOWN(scope=interrupt.result.scope, stopped="interrupt")) from None
    if split.violation:
        return _UNKNOWN(scope=split.scope, status="intended-invalid", kind="exact", violation=split.violation)
    if split.problem is None:
        return _UNKNOWN(scope=split.scope, stopped=split.stopped)
    counts: dict[int, Count] = {}
    settings = {name: options.get(name) for name in ("memory_limit", "seed")}
    progress, cancel = options.get("progress"), options.get("cancel")
    try:
        with closing(
            each_result(_count_part, (split, own, settings, deadline), split.witnesses, workers, scheduler, cancel)
        ) as results:
            for position, count in results:
                counts[position] = count
                if progress:
                    progress(f"{len(counts):,} of {len(split.witnesses):,} parts counted")
    except KeyboardInterrupt:
        raise Interrupted(_sum(split, counts)) from None
    return _sum(split, counts)


def _count_part(
    shared: tuple[Split, dict[str, Any], dict[str, Any], float], witness: Assignment, cancel: Flag
) -> Count:
    split, own, settings, deadline = shared
    problem = split.problem
    assert problem is not None
    if (seconds := deadline - time.time()) <= 0:
        return _UNKNOWN(scope=split.scope, stopped="time")
    pins = [Formula(takes(problem.outputs[index], witness[index])) for index in split.outputs]
    part = replace(problem, intended=witness, constraints=(*problem.constraints, *pins))
    options = settings | {"cancel": cancel, "time_limit": None if seconds == inf else seconds}
    return Call("rs_sat.analysis.counting:count", _UNKNOWN, part, options, **own).wait()


def _sum(split: Split, counts: Mapping[int, Count]) -> Count:
    unfinished = len(split.witnesses) - len(counts)
    exact = not unfinished and all(count.kind == "exact" for count in counts.values())
    sure = [min(count.valid or 1, 2) if count.kind == "approximate" else count.valid or 1 for count in counts.values()]
    valid = sum(sure) + unfinished
    stops = [count.stopped for count in counts.values() if count.stopped]
    return Count(
        scope=split.scope,
        status="shortcuts" if valid > 1 else "shortcut-free" if exact else "unknown",
        valid=valid,
        kind="exact" if exact else "lower-bound",
        method=f"{' and '.join(sorted({count.method for count in counts.values()})) or 'SAT'} on {len(split.witnesses):,} parts",
        stopped=None if exact else "interrupt" if unfinished else stops[0] if stops else "time",
    )
