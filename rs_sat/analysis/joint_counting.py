"""The count of a `joint` Task: its closed form, and meanwhile a verdict in case that takes too long."""

from __future__ import annotations

from dataclasses import replace
from functools import partial
from math import isfinite

from rs_sat.analysis.subject import spaces_of
from rs_sat.engines.joint.count import count_joint
from rs_sat.lowering.search import Search
from rs_sat.model.results import MAX_EXPANDED_DIGITS, Count, Scope
from rs_sat.model.task import Task
from rs_sat.runtime.job import Job
from rs_sat.runtime.race import Entrant, Race


def count_by_closed_form(task: Task, scope: Scope, job: Job) -> Count:
    with Race(
        job, [Entrant("form", partial(_closed_form, task, scope)), Entrant("verdict", partial(_some, task), 0.5)]
    ) as race:
        while event := race.next():
            if event.name == "form" and event.kind == "result":
                return event.value  # type: ignore[no-any-return]
            if event.name == "form":
                raise event.value if event.kind == "failed" else MemoryError
            if event.kind == "result":
                bound = Count(scope=scope, status="shortcuts", valid=2, kind="lower-bound", method="enumerate")
                if not event.value:
                    return replace(bound, status="shortcut-free", valid=1, kind="exact")
                job.known(bound)
    raise AssertionError("the closed form left the race without a word")


def _some(task: Task, job: Job) -> bool:
    searches = map(Search, spaces_of(task))
    return any(search.find([search.shortcut]) is not None for search in searches)


def _closed_form(task: Task, scope: Scope, job: Job) -> Count:
    job.progress("counting the worlds of each label")
    product = count_joint(task)
    size = product.log10
    valid = product.expanded() if size < MAX_EXPANDED_DIGITS else None
    return Count(
        scope=scope,
        status="shortcut-free" if valid == 1 else "shortcuts",
        valid=valid,
        kind="exact",
        method="closed form",
        formula=str(product),
        log10=size if isfinite(size) else None,
    )
