"""Several calls on one input, read once, under one time limit."""

from __future__ import annotations

from collections.abc import Mapping
from math import inf
from time import monotonic
from typing import Any

from rs_sat.analyses.command import Input
from rs_sat.analyses.inputs import read
from rs_sat.analyses.options import RUNNING
from rs_sat.formats.options import READING
from rs_sat.options import checked

_LEAST_SECONDS = 0.01  # A call that starts after the deadline gets this long, since a time limit must be positive.


def time_share(calls_left: int) -> float:
    """The share of the remaining time for the next call. It is more than an even one, since few need all of theirs."""
    return 3 / (calls_left + 2)


class Stages:
    """Reads an input, and keeps the time for the calls on it. `model` is None if a limit stopped the reading."""

    def __init__(self, source: Input, options: Mapping[str, object]) -> None:
        self._running = {name: value for name, value in checked(options, READING | RUNNING).items() if name in RUNNING}
        self._deadline = monotonic() + self._running.get("time_limit", inf)
        loaded = read(source, options)
        self.model, self.scope, self.stopped = loaded.model, loaded.scope, loaded.stopped

    def remaining(self) -> float:
        return float(self._deadline - monotonic())

    def options(self, stage: str, seconds: float) -> dict[str, Any]:
        """The options of one call, which has at most this long."""
        options: dict[str, Any] = self._running | {"time_limit": max(min(seconds, self.remaining()), _LEAST_SECONDS)}
        if progress := self._running.get("progress"):
            options["progress"] = lambda text: progress(f"{stage}: {text}")
        return options
