"""Runs rival methods side by side, each in its own process, so that a slow or crashing one holds up no other."""

from __future__ import annotations

from collections.abc import Callable, Container, Iterable
from functools import partial
from math import inf
from time import monotonic
from typing import Any, Literal, NamedTuple, Self

from rs_sat.errors import GaveUp, InputError
from rs_sat.runtime.channel import ready
from rs_sat.runtime.child import Child, crash
from rs_sat.runtime.job import Job, serve

_LONGEST_WAIT_SECONDS = 3600.0  # poll() refuses a timeout that is very long or infinite.


class Entrant(NamedTuple):
    """Starts `delay` seconds after it joins, or as soon as no other runs. `run` has to be picklable."""

    name: str
    run: Callable[[Job], Any]
    delay: float = 0


class Event(NamedTuple):
    """`value` is what the entrant knows or returned, or else a GaveUp or an EngineError. All but "known" are final."""

    name: str
    kind: Literal["known", "result", "gave-up", "failed"]
    value: Any


class Race:
    """Calls of `next` start the entrants and return their results. Progress, items and questions go on to `job`."""

    def __init__(self, job: Job, entrants: Iterable[Entrant] = ()) -> None:
        self._job = job
        self._waiting: dict[str, tuple[float, Entrant]] = {}
        self._running: dict[str, Child] = {}
        for entrant in entrants:
            self.add(entrant)

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        for name in [*self._waiting, *self._running]:
            self.stop(name)

    @property
    def over(self) -> bool:
        return not self._waiting and not self._running

    def is_running(self, name: str) -> bool:
        return name in self._running

    def add(self, entrant: Entrant) -> None:
        """Takes the place of any entrant of the same name."""
        self.stop(entrant.name)
        self._waiting[entrant.name] = monotonic() + entrant.delay, entrant

    def hasten(self, seconds: float, names: Container[str] | None = None) -> None:
        """Brings forward the start of every entrant that is still waiting, or only of those with these names."""
        for name, (due, entrant) in self._waiting.items():
            if names is None or name in names:
                self._waiting[name] = due - seconds, entrant

    def stop(self, name: str) -> None:
        """Withdraws an entrant, if it is still in the race. No event of its follows."""
        self._waiting.pop(name, None)
        if name in self._running:
            self._running.pop(name).close()

    def next(self, timeout: float | None = None) -> Event | None:
        """The next event, or None at the timeout or when the race is over. Raises an entrant's InputError."""
        deadline = inf if timeout is None else monotonic() + timeout
        while not self.over:
            self._start_due()
            wake = min([deadline, *(due for due, _ in self._waiting.values())])
            names = {child.channel: name for name, child in self._running.items()}
            for channel in ready(names, min(max(wake - monotonic(), 0), _LONGEST_WAIT_SECONDS)):
                self._running[names[channel]] = self._running.pop(names[channel])  # a chatty one starves no other
                if event := self._handle_message(names[channel]):
                    return event
            if monotonic() >= deadline:
                break
        return None

    def _start_due(self) -> None:
        for due, entrant in sorted(self._waiting.values(), key=lambda pair: pair[0]):
            if self._running and due > monotonic():
                break
            del self._waiting[entrant.name]
            self._running[entrant.name] = Child(partial(serve, entrant.run, self._job.seed, self._job.deadline))

    def _handle_message(self, name: str) -> Event | None:
        channel = self._running[name].channel
        kind, value = channel.receive()
        if kind == "known":
            return Event(name, "known", value)
        if kind == "progress":
            self._job.progress(value)
        elif kind == "emit":
            self._job.emit(value)
        elif kind == "ask":
            channel.send("answer", self._job.ask(value))
        else:
            return _last_event(name, kind, value, self._running.pop(name).close())
        return None


def first_result(job: Job, entrants: Iterable[Entrant], seconds: float = inf) -> Event | None:
    """The first result within these seconds. Without one: the last failure, or None if no entrant failed."""
    deadline, failure = monotonic() + seconds, None
    with Race(job, entrants) as race:
        while event := race.next(max(deadline - monotonic(), 0)):
            if event.kind == "result":
                return event
            if event.kind == "failed":
                failure = event
            if monotonic() >= deadline:
                break
    return failure


def result_within(job: Job, entrant: Entrant, seconds: float) -> Any:
    """What one entrant returns, or None if it gives up, fails or takes longer."""
    event = first_result(job, [entrant], seconds)
    return event.value if event and event.kind == "result" else None


def _last_event(name: str, kind: str, value: Any, code: int | None) -> Event:
    if kind == "result":
        return Event(name, "result", value)
    if kind in ("gave-up", "memory"):
        return Event(name, "gave-up", value or GaveUp(f"{name} ran out of memory"))
    if isinstance(value, InputError):
        raise value
    return Event(name, "failed", value or crash(f"the engine {name}", code))
