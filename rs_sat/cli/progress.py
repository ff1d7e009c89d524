"""One line on a terminal's stderr that says what is going on, once the work has taken a second."""

from __future__ import annotations

import os
import sys
import threading
from contextlib import suppress
from time import monotonic
from typing import Self

from rs_sat.cli.streams import columns
from rs_sat.render.escape import printable

_DELAY, _INTERVAL = 1.0, 0.2


class Progress:
    """A thread draws the line, so that the clock runs on while a solver says nothing.

    It starts with the first news, when the worker is there already: a process with a thread cannot simply fork.
    """

    def __init__(self) -> None:
        self._text = "working"
        self._wanted = False
        self._start = monotonic()
        self._done = threading.Event()
        self._thread = threading.Thread(target=self._draw, daemon=True)

    def __call__(self, text: str) -> None:
        self._text = text
        if self._wanted:
            self._wanted = False
            self._thread.start()

    def __enter__(self) -> Self:
        self._wanted = os.isatty(2) and os.environ.get("TERM") != "dumb"
        return self

    def __exit__(self, *_: object) -> None:
        self.close()

    def close(self) -> None:
        self._wanted = False
        self._done.set()
        if self._thread.is_alive():
            self._thread.join()

    def _draw(self) -> None:
        if self._done.wait(self._start + _DELAY - monotonic()):
            return
        with suppress(OSError):
            while not self._done.is_set():
                _replace_line(printable(f"{monotonic() - self._start:.0f} s: {self._text}")[: columns(2) - 1])
                self._done.wait(_INTERVAL)
            _replace_line("")


def _replace_line(line: str) -> None:
    os.write(2, f"\r{line}\x1b[K".encode(sys.stderr.encoding, "replace"))
