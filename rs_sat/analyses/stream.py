"""Mappings that a worker sends to the caller in batches, for as long as the caller wants more."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from itertools import islice
from time import monotonic
from typing import Generic, Self, TypeVar

from rs_sat import tuning
from rs_sat.analyses.command import Call, Interrupted
from rs_sat.analyses.result import Mapping, Verdict
from rs_sat.model.expr import Value
from rs_sat.model.problem import Assignment
from rs_sat.runtime.job import Job

Batch = tuple[Sequence[str], Sequence[Sequence[Value]]]
"""The names of the outputs, and one row of concepts for each mapping."""


@dataclass(frozen=True, kw_only=True, repr=False)
class StreamEnd(Verdict):
    """How a stream ended, after `listed` mappings. It is complete if `stopped` is None."""

    listed: int = 0

    def after(self, listed: int) -> Self:
        """The same end, as seen by a caller that took this many mappings."""
        return replace(self, listed=listed)


E = TypeVar("E", bound=StreamEnd)


class Stream(Iterator[Mapping], Generic[E]):
    """An iterator of output-to-concept dicts. Closing it, dropping it or leaving its `with` block ends the worker."""

    key = "mappings"  # what the service calls the list of them
    size_option = "cap"  # the option that says how many there may be

    def __init__(self, call: Call[E]) -> None:
        self._call = call
        self._stream = call.stream()
        self._names: Sequence[str] = ()
        self._rows: Iterator[Sequence[Value]] = iter(())
        self._listed = 0
        self._ended = False

    def __next__(self) -> Mapping:
        while (row := next(self._rows, None)) is None:
            if not self._refill():
                raise StopIteration
        self._listed += 1
        return dict(zip(self._names, row, strict=True))

    def batches(self) -> Iterator[Batch]:
        """The remaining mappings as pairs of output names and rows of concepts, which is much faster than dicts."""
        while (rows := list(self._rows)) or self._refill():
            if rows:
                self._listed += len(rows)
                yield self._names, rows

    def _refill(self) -> bool:
        self._ended = True  # unless a batch comes
        try:
            self._names, rows = next(self._stream)
        except StopIteration:
            return False
        except Interrupted:
            raise Interrupted(self._call.result.after(self._listed)) from None
        self._rows, self._ended = iter(rows), False
        return True

    @property
    def result(self) -> E | None:
        """How the stream ended, or None while it is open. It was complete if `stopped` is None."""
        return self._call.result.after(self._listed) if self._ended else None

    def close(self) -> None:
        self._stream.close()
        self._rows = iter(())
        self._ended = True

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()


def emit_in_batches(job: Job, names: Sequence[str], rows: Iterator[Assignment], listed: int = 0) -> int:
    """Sends the rows to the caller, and returns their number added to `listed`.

    Batches grow while rows come fast. A slow search sends each row at once, so that a limit loses none.
    """
    size = 1
    while True:
        start = monotonic()
        batch = list(islice(rows, size))
        if not batch:
            return listed
        quick = monotonic() - start < tuning.BATCH_SECONDS
        size = min(2 * size, 1 + tuning.BATCH_VALUES // (len(names) + 1)) if quick else 1 + size // 4
        job.emit((names, batch))
        listed += len(batch)
        job.progress(f"{listed:,} mappings listed")
