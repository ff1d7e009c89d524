"""Takes measures side by side, each in a process of its own, so that a slow one holds up no other."""

from __future__ import annotations

from collections.abc import Callable, Iterator, Mapping
from functools import partial
from math import inf
from time import monotonic
from typing import Any, NamedTuple

from rs_sat.errors import Declined
from rs_sat.runtime.job import Job
from rs_sat.runtime.race import Entrant, Race

Fields = dict[str, Any]
"""Some fields of an Analysis."""


class Measure(NamedTuple):
    """An analysis can do without a measure that is `optional`.

    Unless the job has a time limit of its own, a measure is stopped `seconds` after the start, or `patience` seconds
    after the last measure that is not optional has ended.
    """

    take: Callable[[Job], Iterator[Fields]]
    optional: bool = False
    seconds: float = inf
    patience: float = inf


def take_measures(
    measures: Mapping[str, Measure],
    job: Job,
    found: Callable[[Fields], object],
    ended: Callable[[str, str | None], object] = lambda name, cause: None,
) -> None:
    """`ended` hears of each measure that ends by itself, with the cause if it gave up."""
    unlimited, start = job.remaining() is None, monotonic()
    ends = {name: start + measure.seconds if unlimited else inf for name, measure in measures.items()}
    with Race(job, [Entrant(name, partial(_relay, measure)) for name, measure in measures.items()]) as race:
        while ends:
            if unlimited and all(measures[name].optional for name in ends):
                ends = {name: min(end, monotonic() + measures[name].patience) for name, end in ends.items()}
            first = min(ends, key=ends.__getitem__)
            event = race.next(ends[first] - monotonic())
            if event is None:
                race.stop(first)
                del ends[first]
            elif event.kind == "known":
                found(event.value)
            elif event.kind == "failed":
                raise event.value
            elif (
                event.kind == "gave-up" and not measures[event.name].optional and not isinstance(event.value, Declined)
            ):
                raise MemoryError
            else:
                del ends[event.name]
                ended(event.name, str(event.value) if event.kind == "gave-up" else None)


def _relay(measure: Measure, job: Job) -> None:
    for fields in measure.take(job):
        job.known(fields)
