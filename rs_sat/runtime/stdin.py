"""The caller's standard input, in a worker that is no fork of the caller and so has no copy of its buffer."""

from __future__ import annotations

import io
import os
import sys
from typing import Any

from rs_sat.runtime.channel import Channel


def descriptor() -> int | None:
    """None if the caller has closed its standard input, or replaced it with something that is no file."""
    try:
        return sys.stdin.fileno()
    except (AttributeError, OSError, ValueError):
        return None


def read_ahead() -> bytes:
    """In the caller: takes the bytes that its buffer holds. It waits for no more, so that limits still hold."""
    buffer: Any = getattr(sys.stdin, "buffer", None)
    if buffer is None or buffer.closed:
        return b""
    if (number := descriptor()) is None:
        return bytes(buffer.read())
    blocking = os.get_blocking(number)
    os.set_blocking(number, False)
    try:
        return bytes(buffer.read1())
    finally:
        os.set_blocking(number, blocking)


class Borrowed(io.RawIOBase):
    """In the worker: the caller's buffer, asked for at the first read, and then descriptor 0."""

    def __init__(self, channel: Channel) -> None:
        self._channel = channel
        self._ahead: io.BytesIO | None = None

    def readable(self) -> bool:
        return True

    def readinto(self, buffer: Any) -> int:
        if self._ahead is None:
            self._channel.send("stdin")
            self._ahead = io.BytesIO(self._channel.receive()[1])
        return self._ahead.readinto(buffer) or os.readv(0, [buffer])
