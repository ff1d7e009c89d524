"""The three ways out: answers on stdout, everything else on stderr, and the exit code."""

from __future__ import annotations

import os
import sys
from collections.abc import Iterator
from contextlib import suppress
from typing import TextIO

from rs_sat.errors import InputError
from rs_sat.render.escape import printable

_PIPE_BUF = 4096


def write(text: str) -> bool:
    """Writes to stdout, and says whether anybody still reads it."""
    try:
        return _put(sys.stdout, text)
    except BrokenPipeError:
        return False
    except OSError as error:
        raise InputError(f"cannot write the answer: {error.strerror}") from None


def tell(message: str) -> None:
    """Writes lines to stderr."""
    with suppress(OSError):
        _put(sys.stderr, "".join(printable(line) + "\n" for line in message.splitlines()))


def _put(stream: TextIO | None, text: str) -> bool:
    if stream is None:
        return False
    if not text.isascii():
        encoding = stream.encoding or "utf-8"
        text = text.encode(encoding, "backslashreplace").decode(encoding)
    try:
        for piece in _pieces(text):
            stream.write(piece)
            stream.flush()
    except OSError:
        os.dup2(os.open(os.devnull, os.O_WRONLY), stream.fileno())  # or Python's flush at exit would fail aloud
        raise
    return True


def _pieces(text: str) -> Iterator[str]:
    """Runs of whole lines that a pipe takes at once or not at all, so that Ctrl-C leaves no half line."""
    start = 0
    while start < len(text):
        end = text.rfind("\n", start, start + _PIPE_BUF) + 1 or text.find("\n", start) + 1 or len(text)
        yield text[start:end]
        start = end


def columns(descriptor: int) -> int:
    try:
        return max(os.get_terminal_size(descriptor).columns or 100, 20)
    except OSError:
        return 100
