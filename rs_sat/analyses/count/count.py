"""The command `count`."""

from __future__ import annotations

from typing import Literal, Unpack, get_args

from rs_sat.analyses.command import Call, Command, Input, Section
from rs_sat.analyses.count.result import Count
from rs_sat.analyses.count.whole import count as count
from rs_sat.analyses.margin import with_quick_margin
from rs_sat.analyses.options import WORKERS, Options
from rs_sat.engines.engine import CountSettings
from rs_sat.engines.valid import ValidMappings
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
    return with_quick_margin(count(valid, job, settings), valid, job)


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
