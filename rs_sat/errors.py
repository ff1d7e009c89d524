"""The exceptions that rs_sat raises on purpose, and the place in a file that they point to."""

from __future__ import annotations

from collections.abc import Iterable
from enum import IntEnum
from typing import NamedTuple


class Location(NamedTuple):
    """A place in the user's input. Lines and columns count from 1."""

    file: str
    line: int | None = None
    column: int | None = None

    def __str__(self) -> str:
        return ":".join(str(part) for part in self if part is not None)


class RsSatError(Exception):
    """Base class. The message names the cause and, where there is one, the remedy."""

    def __init__(self, message: str, location: Location | None = None) -> None:
        super().__init__(message, location)
        self.message = message
        self.location = location

    def __str__(self) -> str:
        return f"{self.location}: {self.message}" if self.location else self.message


class InputError(RsSatError):
    """The input or an option is wrong, or passes a stated size limit."""


class EngineError(RsSatError):
    """A solver is missing, failed its self-check, crashed or gave an answer that did not check."""


class GaveUp(Exception):
    """A method used up its budget, or does not apply. Another method takes over; users never see this."""


class Declined(GaveUp):
    """A method does not apply to this input, so a larger budget would not help."""


class Exit(IntEnum):
    """The exit codes of the command line."""

    ANSWERED = 0
    SHORTCUT = NO_REPAIR = 1
    BAD_INPUT = 2
    STOPPED = 3
    INTENDED_INVALID = 4
    FAILED = 5
    INTERRUPTED = 130


def suggestion(name: str, known: Iterable[str]) -> str:
    """The remedy for an unknown name: the nearest known one, or else the first few."""
    from difflib import get_close_matches

    names = list(known)
    nearest = get_close_matches(name[:100], names[:5000], n=1)
    if nearest:
        return f"did you mean {nearest[0]!r}?"
    return "known: " + (", ".join(names[:12]) + (", ..." if len(names) > 12 else "") or "none")
