"""Naming things in one line of a message."""

from __future__ import annotations

from collections.abc import Sequence

_MOST_NAMED = 12  # about a line of a terminal


def first_few(items: Sequence[object]) -> str:
    named = ", ".join(map(str, items[:_MOST_NAMED]))
    return f"{named} and {len(items) - _MOST_NAMED:,} more" if len(items) > _MOST_NAMED else named
