"""The command `count`."""

from __future__ import annotations

from dataclasses import replace
from math import prod
from typing import Literal, Unpack, get_args

from rs_sat.analyses.command import Call, Command, Input, Section
from rs_sat.analyses.count.result import Count
from rs_sat.analyses.count.whole import count as count
from rs_sat.analyses.margin import with_quick_margin
from rs_sat.analyses.options import WORKERS, Options
from rs_sat.engines.engine import CountSettings
from rs_sat.engines.valid import ValidMappings
from rs_sat.lowering.architectures import layout_of
from rs_sat.lowering.worlds import free_outputs
from rs_sat.model.features import TOLERANCE, features_of
from rs_sat.model.task import Task
from rs_sat.options import choice, number, whole
from rs_sat.runtime.job import Job

Method = Literal[
    "auto",
    "structure",
    "group",
    "quantify",
    "bounded",
    "linear",
    "order",
    "enumerate",
    "ganak",
    "approxmc",
    "montecarlo",
]
_DEFAULT = CountSettings()
_LEAVING_UNSEEN_VALUES_FREE = TOLERANCE | {"support", "per-slot", "labelled", "when", "annotated", "traces"}


def count_solutions(
    source: Input,
    *,
    method: Method = "auto",
    cap: int = _DEFAULT.cap,
    epsilon: float = _DEFAULT.epsilon,
    delta: float = _DEFAULT.delta,
    workers: int | None = None,
    scheduler: str | None = None,
    parts: int | None = None,
    **options: Unpack[Options],
) -> Count:
    """Counts the valid mappings, and so the shortcuts. `auto` gives an exact count whenever it can.

    Enumeration stops at `cap` (0 for none). An estimate is within a factor of 1 + `epsilon` of the true count with
    probability at least 1 - `delta`. With `workers`, `scheduler` or `parts`, the count is split into disjoint parts.
    """
    settings = CountSettings(**COMMAND.checked(method=method, cap=cap, epsilon=epsilon, delta=delta))
    spread = COMMAND.checked(workers=workers, scheduler=scheduler, parts=parts)
    if any(spread.values()):
        from rs_sat.analyses.count.split import count_in_parts

        return count_in_parts(source, settings, options, **spread)
    return Call(_count_with_margin, Count(method=settings.method), source, options, settings=settings).wait()


def _count_with_margin(valid: ValidMappings, job: Job, settings: CountSettings) -> Count:
    return with_quick_margin(_with_seen_values(count(valid, job, settings), valid), valid, job)


def _with_seen_values(result: Count, valid: ValidMappings) -> Count:
    """An output of a value that is never shown multiplies the count by its concepts, unless something else binds it."""
    task = valid.model
    if result.kind != "exact" or result.status != "shortcuts" or not result.valid or not isinstance(task, Task):
        return result
    if not features_of(task) <= _LEAVING_UNSEEN_VALUES_FREE or task.rows is None:
        return result
    layout = layout_of(task)
    choices = prod(len(layout.outputs[output].domain) for output in free_outputs(task, layout))
    return replace(result, valid_on_seen=result.valid // choices) if choices > 1 else result


COMMAND = Command(
    count_solutions,
    {
        "method": choice("the engine", *get_args(Method)),
        "cap": whole("the most mappings to enumerate; 0 for no cap"),
        "epsilon": number("an estimate is within a factor of 1 + E", "E"),
        "delta": number("the chance that an estimate is further off", "D", below=1),
        **WORKERS,
        "parts": whole("with those, split the count into this many parts (default: 32)", 1, 10**6)._replace(
            served=False
        ),
    },
    Section("count", "The count", turn=30, with_test=True),
)
