"""The kinds of option. One declaration gives an option's check in the API, its flag and its field in the service."""

from __future__ import annotations

import sys
from collections.abc import Callable, Mapping
from numbers import Integral, Real
from typing import Any, Literal, NamedTuple

from rs_sat.errors import InputError, suggestion

_LONGEST_SHOWN = 10**30  # a longer number would fill a message


class Option(NamedTuple):
    help: str
    metavar: str | None  # None if the command line has no such flag
    wanted: str  # completes "must be ..."
    accepts: Callable[[Any], bool]
    convert: Callable[[Any], Any] = lambda value: value  # from a flag's text, or from an accepted value
    action: Literal["store", "append", "store_true", "positional"] = "store"
    served: bool = True  # whether a job of the service may set it


def choice(help: str, *choices: str) -> Option:
    metavar, wanted = "{" + ",".join(choices) + "}", "one of " + ", ".join(choices)
    return Option(help, metavar, wanted, lambda value: isinstance(value, str) and value in choices)


def as_float(value: Any) -> float:
    """A subclass of float is kept, since a time limit may be a `Ceiling`."""
    return value if isinstance(value, float) else float(value)


def number(help: str, metavar: str, below: float | None = None) -> Option:
    wanted = "a number above 0" if below is None else f"a number above 0 and below {below:g}"
    return Option(help, metavar, wanted, lambda v: _is(v, Real) and 0 < v < (below or sys.float_info.max), as_float)


def whole(help: str, least: int = 0, most: int = 10**18) -> Option:
    wanted = f"a whole number from {least} to {most:,}"
    return Option(help, "N", wanted, lambda value: _is(value, Integral) and least <= value <= most, int)


def word(help: str, metavar: str) -> Option:
    return Option(help, metavar, "some text", lambda value: isinstance(value, str) and value != "")


def switch(help: str) -> Option:
    return Option(help, "", "True or False", lambda value: isinstance(value, bool), action="store_true")


def texts(help: str, metavar: str) -> Option:
    def convert(value: Any) -> tuple[str, ...]:
        return (value,) if isinstance(value, str) else tuple(value)

    def accepts(value: object) -> bool:
        return isinstance(value, str | list | tuple) and all(isinstance(text, str) for text in convert(value))

    return Option(help + "; may be repeated", metavar, "text, or a list of texts", accepts, convert, "append")


def values(help: str) -> Option:
    def convert(value: Any) -> str:
        if isinstance(value, range) and value.step == 1:
            return f"{value.start}..{value.stop - 1}"
        return value if isinstance(value, str) else ",".join(map(str, value))

    wanted = "a list of values such as 0,1,2, or a range such as 0..2"
    return Option(help, "VALUES", wanted, lambda value: isinstance(value, str | list | tuple | range), convert)


def share(help: str, of: str = "worlds") -> Option:
    wanted = f"a number of {of} such as 8, or a share such as 0.25 or 25%"

    def accepts(value: Any) -> bool:
        """Python refuses to spell out a number of thousands of digits."""
        if _is(value, int):
            return bool(abs(value) < 10**1000)
        return value != "" if isinstance(value, str) else _is(value, Real)

    return Option(help, "N|SHARE", wanted, accepts, str)


def _is(value: object, kind: type) -> bool:
    return isinstance(value, kind) and not isinstance(value, bool)


def checked(given: Mapping[str, object], table: Mapping[str, Option]) -> dict[str, Any]:
    """The options that are not None, as plain values. Raises InputError for an unknown name or a bad value."""
    found = {}
    for name, value in given.items():
        if name not in table:
            raise InputError(f"unknown option {name!r}; {suggestion(name, table)}")
        if value is not None:
            if not table[name].accepts(value):
                huge = isinstance(value, int) and abs(value) > _LONGEST_SHOWN
                shown = "a number that large" if huge else f"{value!r:.60}"
                raise InputError(f"{name} must be {table[name].wanted}, not {shown}")
            found[name] = table[name].convert(value)
    return found
