"""Runs a function in a worker process under limits, and keeps what it knew in case it has to be stopped."""

from __future__ import annotations

import threading
from collections.abc import Callable, Iterator
from contextlib import suppress
from functools import partial
from time import monotonic
from typing import Any, Literal, NamedTuple, Protocol, Self

from rs_sat.errors import EngineError
from rs_sat.runtime import stdin, tree
from rs_sat.runtime.channel import ready
from rs_sat.runtime.child import Target, crash
from rs_sat.runtime.job import Job, serve

Stop = Literal["time", "memory", "interrupt"]
_POLL_SECONDS = 0.05  # How often the limits are checked, and so how far the work can overrun one.


class Flag(Protocol):
    """Such as a `threading.Event`."""

    def is_set(self) -> bool: ...


class Ceiling(float):
    """A time limit that only stops work. An analysis still gives up when it would with no limit."""


class Limits(NamedTuple):
    seconds: float | None = None
    megabytes: float | None = None
    cancel: Flag | None = None  # set from any thread, it stops the work with "interrupt"


class Run:
    """`function(job, *args)`, started at once. Iterating gives what it emits, until it ends or is stopped.

    Afterwards `value` is what it returned or, if `stopped` is set, the last thing that it passed to `job.known`.
    Leaving the `with` block ends the worker and everything that it started.
    """

    def __init__(
        self,
        function: Callable[..., object],
        *args: object,
        seed: int = 0,
        limits: Limits = Limits(),
        progress: Callable[[str], object] | None = None,
        answer: Callable[[Any], object] | None = None,
    ) -> None:
        self.value: Any = None
        self.stopped: Stop | None = None
        self._progress, self._answer = progress, answer
        self._limit_hit: Stop | None = None
        self._closed = threading.Event()
        deadline: float | None = None

        def work() -> Target:
            nonlocal deadline
            deadline = None if limits.seconds is None else monotonic() + limits.seconds
            told = None if isinstance(limits.seconds, Ceiling) else deadline
            return partial(serve, partial(_call, function, args), seed, told)

        self._tree = tree.start(work)
        # A thread, so that limits also hold while the caller is busy with an item or blocked on its output.
        self._watcher = threading.Thread(target=self._watch, args=(deadline, limits), daemon=True)
        if limits != Limits():
            self._watcher.start()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()

    def __iter__(self) -> Iterator[Any]:
        channel = self._tree.channel
        while not self._closed.is_set():
            if not ready([channel], 4 * _POLL_SECONDS):  # on Windows, Ctrl-C does not break a blocking call
                continue
            kind, value = channel.receive()
            if kind == "emit":
                yield value
            elif kind == "known":
                self.value = value
            elif kind == "progress":
                if self._progress:
                    self._progress(value)
            elif kind == "ask":
                channel.send(*(("answer", self._answer(value)) if self._answer else ("nobody", None)))
            elif kind == "stdin":
                channel.send("stdin", stdin.read_ahead())
            else:
                self._finish(kind, value)

    def wait(self) -> Any:
        """Runs to the end, dropping whatever is emitted, and returns `value`."""
        with self:
            for _ in self:
                pass
        return self.value

    def close(self) -> None:
        """Work that had not ended counts as interrupted."""
        if not self._closed.is_set():
            self.stopped = self._limit_hit or "interrupt"
            self._end()

    def _finish(self, kind: str, value: Any) -> None:
        code = self._end()
        if kind == "result":
            self.value = value
        elif kind == "error":
            raise value
        elif kind == "gave-up":
            raise EngineError(f"no engine could answer: {value}")
        elif kind == "memory" or self._limit_hit:
            self.stopped = self._limit_hit or "memory"
        else:
            raise crash("the engine", code)

    def _end(self) -> int | None:
        self._closed.set()
        self._tree.halt()
        if self._watcher.is_alive() and self._watcher is not threading.current_thread():
            self._watcher.join()
        return self._tree.close()

    def _watch(self, deadline: float | None, limits: Limits) -> None:
        while not self._limit_hit:
            if self._closed.wait(_POLL_SECONDS):
                return
            if limits.cancel is not None and limits.cancel.is_set():
                self._limit_hit = "interrupt"
            elif deadline is not None and monotonic() >= deadline:
                self._limit_hit = "time"
            elif limits.megabytes is not None and self._megabytes() > limits.megabytes:
                self._limit_hit = "memory"
        self._tree.halt()

    def _megabytes(self) -> float:
        import psutil

        with suppress(psutil.Error):  # the tree may end while it is measured
            return self._tree.memory() / 2**20
        return 0


def _call(function: Callable[..., object], args: tuple[object, ...], job: Job) -> object:
    return function(job, *args)
