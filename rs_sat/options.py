"""Every option, declared once with its help and its range. The API checks them, and the CLI makes flags of them."""

from __future__ import annotations

import os
import sys
from collections.abc import Callable, Mapping
from numbers import Integral, Real
from typing import TYPE_CHECKING, Any, Literal, NamedTuple, TypedDict, get_args

from rs_sat.errors import InputError, suggestion

if TYPE_CHECKING:
    from threading import Event

Method = Literal["auto", "structure", "group", "enumerate", "ganak", "approxmc"]
Strategy = Literal["minimum", "greedy", "random"]
CandidateKind = Literal["pins", "library", "annotations", "examples"]
Target = Literal["yaml"]
DEFAULT_CAP, DEFAULT_EPSILON, DEFAULT_DELTA = 10_000, 0.8, 0.2


class Options(TypedDict, total=False):
    """The keyword arguments that every analysis takes: the keys of READING and RUNNING. None means the default."""

    mappings: Literal["all", "bijective"] | None
    architecture: Literal["shared", "per-slot", "rewired", "permuted", "joint"] | None
    support: str | os.PathLike[str] | None
    format: str | None
    time_limit: float | None
    memory_limit: float | None
    seed: int | None
    progress: Callable[[str], object] | None
    cancel: Event | None


class Option(NamedTuple):
    help: str
    metavar: str | None  # None if the command line has no such flag
    wanted: str  # completes "must be ..."
    accepts: Callable[[Any], bool]
    convert: Callable[[Any], Any] = lambda value: value  # from a flag's text, or from an accepted value


def _choice(help: str, *choices: str) -> Option:
    wanted = "one of " + ", ".join(choices)
    return Option(
        help, "{" + ",".join(choices) + "}", wanted, lambda value: isinstance(value, str) and value in choices
    )


def _number(help: str, metavar: str, wanted: str = "a number above 0", below: float = sys.float_info.max) -> Option:
    return Option(help, metavar, wanted, lambda value: _is(value, Real) and 0 < value < below, float)


def _whole(help: str, most: int) -> Option:
    wanted = f"a whole number from 0 to {most:,}"
    return Option(help, "N", wanted, lambda value: _is(value, Integral) and 0 <= value <= most, int)


def _text(help: str, metavar: str, wanted: str) -> Option:
    return Option(help, metavar, wanted, lambda value: isinstance(value, str | os.PathLike) and value != "", os.fspath)


def _is(value: object, kind: type) -> bool:
    return isinstance(value, kind) and not isinstance(value, bool)


OVERRIDES = {
    "mappings": _choice("count any function, or only one-to-one ones", "all", "bijective"),
    "architecture": _choice("what a Task's network can learn", "shared", "per-slot", "rewired", "permuted", "joint"),
    "support": _text("a Task's training worlds: all, or those in a CSV file", "all|FILE", "'all' or a path"),
}
"""These replace a part of the input, whether that is a file or already loaded."""

READING = OVERRIDES | {
    "format": _text("the format of the input (default: detected)", "NAME", "the name of a format"),
}
"""The keyword arguments of `rs_sat.formats.registry.load`."""

RUNNING = {
    "time_limit": _number("stop after this long, and print what is known", "SECONDS"),
    "memory_limit": _number("stop at this much resident memory, and print what is known", "MB"),
    "seed": _whole("the seed of all random choices (default: 0)", 2**31 - 1),
    "progress": Option("called with a line of text as the work goes on", None, "a function", callable),
    "cancel": Option(
        "stops the work when it is set", None, "a threading.Event", lambda value: hasattr(value, "is_set")
    ),
}

COUNTING = {
    "method": _choice("the engine (default: auto)", "auto", "structure", "group", "enumerate", "ganak", "approxmc"),
    "cap": _whole(f"the most mappings to enumerate; 0 for no cap (default: {DEFAULT_CAP})", 10**18),
    "epsilon": _number(f"an estimate is within a factor of 1 + E (default: {DEFAULT_EPSILON})", "E"),
    "delta": _number(
        f"the chance that an estimate is further off (default: {DEFAULT_DELTA})", "D", "a number above 0 and below 1", 1
    ),
}

LISTING = {"cap": _whole(f"the most shortcuts to list; 0 for no cap (default: {DEFAULT_CAP})", 10**18)}

REPAIRING = {
    "strategy": _choice("how to choose among the candidates (default: minimum)", *get_args(Strategy)),
    "by": _choice("the kind of candidate (default: library if the input has one, else pins)", *get_args(CandidateKind)),
    "max_iterations": _whole("stop after N additions, or N rounds of minimum (default: no limit)", 10**18),
}

EXPORTING = {"to": _choice("the format to write (default: yaml)", *get_args(Target))}


def checked(given: Mapping[str, object], table: Mapping[str, Option]) -> dict[str, Any]:
    """The options that are not None, as plain values. Raises InputError for an unknown name or a bad value."""
    found = {}
    for name, value in given.items():
        if name not in table:
            raise InputError(f"unknown option {name!r}; {suggestion(name, table)}")
        if value is not None:
            if not table[name].accepts(value):
                shown = "a number that large" if isinstance(value, int) and abs(value) > 10**30 else f"{value!r:.60}"
                raise InputError(f"{name} must be {table[name].wanted}, not {shown}")
            found[name] = table[name].convert(value)
    return found
