"""What an analysis is handed: its seed, its time, and its only way to talk to the caller."""

from __future__ import annotations

import os
from collections.abc import Callable
from time import monotonic
from typing import Any

from rs_sat import tuning
from rs_sat.errors import EngineError, GaveUp, RsSatError
from rs_sat.runtime.channel import Channel, Message

_PROGRESS_SECONDS = 0.1  # The least time between two reports of one stage, so that a loop cannot flood the caller.
_MOST_STAGES = 1000  # How many different wordings are remembered, which bounds the memory.


class Job:
    """Built directly, a Job has no caller: it keeps what it is told in `best` and `emitted`."""

    def __init__(self, seed: int = 0, deadline: float | None = None, channel: Channel | None = None) -> None:
        self.seed = seed
        self.deadline = deadline  # on the clock of time.monotonic, which all processes share
        self.best: Any = None
        self.emitted: list[Any] = []
        self._channel = channel
        self._quiet_until = 0.0
        self._remark = ""
        self._stages: set[bytes] = set()

    def __reduce__(self) -> tuple[Any, ...]:
        """A copy in another process is silent, as one in a fork is: the channel stays with its own process."""
        return Job, (self.seed, self.deadline), {"best": self.best}

    def remaining(self) -> float | None:
        """Seconds to the time limit, if there is one."""
        return None if self.deadline is None else max(self.deadline - monotonic(), 0.0)

    @property
    def hurried(self) -> bool:
        """Whether the time limit is so near that a verdict should come before anything better."""
        return self.deadline is not None and self.deadline - monotonic() < tuning.HURRY_SECONDS

    def silent(self) -> Job:
        """A job with the same seed and time, for a step whose results are not the caller's."""
        return Job(self.seed, self.deadline)

    def known(self, result: object) -> None:
        """Records the best partial result so far, which is the answer if the work is stopped."""
        self.best = result
        if self._channel:
            self._channel.send("known", result)

    def remark(self, text: str) -> None:
        """Says something that is to stay in front of all later progress, such as an early estimate."""
        self._remark = f"{text}; "
        self.progress("going on")

    def progress(self, text: str) -> None:
        """Says what is going on. Cheap enough for a loop."""
        if not self._channel:
            return
        text = self._remark + text
        # New wording always passes, as it may be the last word before a long call into a solver.
        stage = text.encode(errors="replace").translate(None, b"0123456789,.")
        if stage not in self._stages and len(self._stages) < _MOST_STAGES:
            self._stages.add(stage)
        elif monotonic() < self._quiet_until:
            return
        self._quiet_until = monotonic() + _PROGRESS_SECONDS
        self._channel.send("progress", text)

    def emit(self, item: object) -> None:
        """Streams an item to the caller, and blocks while the caller is behind."""
        if self._channel:
            self._channel.send("emit", item)
        else:
            self.emitted.append(item)

    def ask(self, question: object) -> Any:
        """Blocks until the caller has answered."""
        if self._channel:
            self._channel.send("ask", question)
            kind, answer = self._channel.receive()
            if kind == "answer":
                return answer
        raise EngineError("the analysis asked a question, and nobody is there to answer it")


def debugging() -> bool:
    return os.environ.get("RS_SAT_DEBUG") == "1"


def serve(function: Callable[[Job], object], seed: int, deadline: float | None, channel: Channel) -> None:
    """Runs `function` in a child process. The last message sent is "result", "error", "gave-up" or "memory"."""
    try:
        channel.send("result", function(Job(seed, deadline, channel)))
        return
    except BaseException as error:
        last = failure(error)
    channel.send(*last)  # only now has the traceback let go of the memory that the work held


def failure(error: BaseException) -> Message:
    """The last message of a child whose work raised this."""
    if isinstance(error, RsSatError):
        return "error", error
    if isinstance(error, GaveUp):
        return "gave-up", error
    if isinstance(error, MemoryError) or "bad_alloc" in _described(error):
        return "memory", None
    return "error", unexpected(error)


def unexpected(error: BaseException) -> EngineError:
    """Turns a bug, in our code or in a library, into an error for the user."""
    if debugging():
        from traceback import format_exception

        return EngineError("internal error\n" + "".join(format_exception(error)).rstrip())
    return EngineError(f"internal error: {_described(error)} (set RS_SAT_DEBUG=1 for a traceback)")


def _described(error: BaseException) -> str:
    try:
        return f"{type(error).__name__}: {error}"
    except Exception:  # an exception's own text can fail
        return type(error).__name__
