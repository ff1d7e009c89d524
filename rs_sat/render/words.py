"""The pieces that text answers are made of."""

from __future__ import annotations

from collections.abc import Collection, Iterable, Mapping

from rs_sat.model.digits import READABLE_BELOW, readable
from rs_sat.model.expr import Value

Row = tuple[str, str]
"""A heading and its text. An empty heading continues the row above."""

MOST_SHOWN = 24


def amount(number: int, noun: str) -> str:
    return f"{'about ' * (number >= READABLE_BELOW)}{readable(number)} {noun}{'s' * (number != 1)}"


def some(items: Collection[object], most: int = MOST_SHOWN) -> list[str]:
    """The first few, and how many are left out."""
    shown = [str(item) for item, _ in zip(items, range(most), strict=False)]
    return shown + [f"... and {len(items) - most:,} more"] * (len(items) > most)


def listed(items: Collection[object]) -> str:
    return ", ".join(some(items))


def assignment(values: Mapping[str, Value], sign: str = " = ") -> str:
    return ", ".join(some([f"{name}{sign}{value}" for name, value in values.items()], 100))


def domain(values: tuple[Value, ...]) -> str:
    if len(values) > 2 and isinstance(first := values[0], int) and values == tuple(range(first, first + len(values))):
        return f"{first}..{values[-1]}"
    return listed(values)


def under(heading: str, texts: Iterable[str]) -> list[Row]:
    return [("" if position else heading, text) for position, text in enumerate(texts)]


def table(rows: Iterable[Row]) -> list[str]:
    rows = list(rows)
    width = max((len(heading) for heading, _ in rows), default=0)
    return [f"  {heading:{width}}  {text}" for heading, text in rows]
