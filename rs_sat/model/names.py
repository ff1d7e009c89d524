"""Naming things in one line of a message."""

from __future__ import annotations

from collections import Counter
from collections.abc import Collection, Mapping, Sequence
from itertools import groupby, islice

from rs_sat.model.expr import Value

_MOST_NAMED = 12  # about a line of a terminal
_MOST_SHOWN = 24  # the lines of a small terminal
MOST_PAIRS = 100  # The pairs of a name and a value in one row, which is enough for a whole Sudoku.
_SHORT_WORLD = 6  # A world of so few slots is easiest to read in full.


def first_few(items: Sequence[object]) -> str:
    named = ", ".join(map(str, items[:_MOST_NAMED]))
    return f"{named} and {len(items) - _MOST_NAMED:,} more" if len(items) > _MOST_NAMED else named


def some(items: Collection[object], most: int = _MOST_SHOWN) -> list[str]:
    """The first `most` items as text, followed by a note of how many are left out."""
    shown = [str(item) for item in islice(items, most)]
    return [*shown, f"... and {len(items) - most:,} more"] if len(items) > most else shown


def world(values: Mapping[str, Value]) -> str:
    """A world by the names of its slots, in the shorter of two forms if it is long.

    One gives every value, as in `a = 3, x = [1, 2]`. The other leaves out the commonest value, as in
    `red_light, car (the other 19 are 0)`, where a name alone stands for 1 in a world of zeros and ones.
    """
    in_full = ", ".join(some(_arrays_as_lists(values), MOST_PAIRS))
    if len(values) <= _SHORT_WORLD:
        return in_full
    ((usual, times),) = Counter(values.values()).most_common(1)
    if times == len(values):
        return f"all {times:,} values are {usual}"
    if {*values.values()} == {0, 1} and 4 * (zeros := list(values.values()).count(0)) >= len(values):
        usual, times, others = 0, zeros, [name for name, value in values.items() if value]
    elif 2 * times > len(values):
        others = [f"{name} = {value}" for name, value in values.items() if value != usual]
    else:
        return in_full
    return min(in_full, f"{', '.join(some(others, MOST_PAIRS))} (the other {times:,} are {usual})", key=_room)


def _room(text: str) -> tuple[bool, int]:
    """A form that is cut short comes last, and then the longer one."""
    return "... and " in text, len(text)


def _arrays_as_lists(values: Mapping[str, Value]) -> list[str]:
    pairs = []
    for stem, run in groupby(values, lambda name: name.rpartition("[")[0] if name.endswith("]") else None):
        names = list(run)
        if names == [f"{stem}[{place}]" for place in range(len(names))]:
            pairs.append(f"{stem} = [{', '.join(some([values[name] for name in names], MOST_PAIRS))}]")
        else:
            pairs += [f"{name} = {values[name]}" for name in names]
    return pairs
