"""The pieces that text answers are made of."""

from __future__ import annotations

import re
from collections import Counter
from collections.abc import Callable, Collection, Iterable, Mapping, Sequence
from itertools import groupby, islice
from typing import TYPE_CHECKING

from rs_sat.model.digits import READABLE_BELOW, readable
from rs_sat.model.expr import Value, Variable
from rs_sat.model.lengths import ABSENT, Lengths
from rs_sat.model.task import world_name
from rs_sat.render.escape import printable

if TYPE_CHECKING:
    from fractions import Fraction

TextRow = tuple[str, str]
"""A heading and its text. An empty heading continues the row above."""

_MOST_SHOWN = 24  # the lines of a small terminal
_MOST_PAIRS = 100  # The pairs of a name and a value in one row, which is enough for a whole Sudoku.
_SHORT_WORLD = 6  # A world of so few slots is easiest to read in full.


def as_text(headline: str, rows: Sequence[TextRow]) -> str:
    width = max((len(heading) for heading, _ in rows), default=0)
    lines = [headline, *[f"  {heading:{width}}  {text}" for heading, text in rows]]
    return "".join(printable(line).rstrip() + "\n" for line in lines)


def under(heading: str, texts: Iterable[str]) -> list[TextRow]:
    return [("" if position else heading, text) for position, text in enumerate(texts)]


def without(heading: str, rows: Iterable[TextRow]) -> list[TextRow]:
    """The rows, less those under this heading."""
    kept, current = [], ""
    for row in rows:
        if (current := row[0] or current) != heading:
            kept.append(row)
    return kept


def sentence(words: str) -> str:
    return words[0].upper() + words[1:] + "."


def rounded(number: int) -> str:
    """The number in full or, if it is too long for that, about how large it is."""
    return f"about {readable(number)}" if number >= READABLE_BELOW else readable(number)


def amount(number: int, noun: str) -> str:
    return f"1 {noun}" if number == 1 else f"{rounded(number)} {noun}s"


def percent(share: float | Fraction, rounding: Callable[[Fraction], int] = round) -> str:
    """A share to about three digits, with more where it would otherwise read as 0% or 100%."""
    from fractions import Fraction

    exact, places = Fraction(share).limit_denominator(10**15), 1
    while 0 < min(exact, 1 - exact) * 10 ** (places + 2) < 1:
        places += 1
    return f"{rounding(exact * 10 ** (places + 2)) / 10**places:.{places}f}".rstrip("0").removesuffix(".") + "%"


def hedged(number: int, kind: str | None, noun: str) -> str:
    """An amount, with the words that say whether it is an estimate or a lower bound."""
    words = amount(number, noun)
    if kind == "approximate":
        return "about " + words.removeprefix("about ")
    return f"at least {words}" if kind == "lower-bound" else words


def some(items: Collection[object], most: int = _MOST_SHOWN) -> list[str]:
    """The first `most` items as text, followed by a note of how many are left out."""
    shown = [str(item) for item in islice(items, most)]
    return [*shown, f"... and {len(items) - most:,} more"] if len(items) > most else shown


def listed(items: Collection[object]) -> str:
    return ", ".join(some(items))


def assignment(values: Mapping[str, Value], sign: str = " = ") -> str:
    return ", ".join(some([f"{name}{sign}{value}" for name, value in values.items()], _MOST_PAIRS))


def moves(changes: Mapping[str, tuple[Value, Value]] | None) -> list[str]:
    """Under `joint` or `rewired` an output has the name of its intended concept, which is then not repeated."""
    return [
        f"{name} -> {now}" + ("" if name == was else f" (intended: {was})")
        for name, (was, now) in (changes or {}).items()
    ]


def domain(values: tuple[Value, ...]) -> str:
    if len(values) > 2 and isinstance(first := values[0], int) and values == tuple(range(first, first + len(values))):
        return f"{first}..{values[-1]}"
    return listed(values)


def world(values: Mapping[str, Value]) -> str:
    """A world by the names of its slots, in the shorter of two forms if it is long.

    One gives every value, as in `a = 3, x = [1, 2]`. The other leaves out the commonest value, as in
    `red_light, car (the other 19 are 0)`, where a name alone stands for 1 in a world of zeros and ones.
    """
    in_full = ", ".join(some(_arrays_as_lists(values), _MOST_PAIRS))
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
    return min(in_full, f"{', '.join(some(others, _MOST_PAIRS))} (the other {times:,} are {usual})", key=_room)


def worlds_by_name(text: str, slots: Sequence[Variable]) -> str:
    """The text with each name of a world, such as `(0, 1)`, as `{a = 0, b = 1}`. One after `=` is a label's value."""

    def words(name: re.Match[str]) -> str:
        parts = re.split("[,;] ", name[1])
        for shape in Lengths(slots).shapes():
            if len(shape.present) == len(parts):
                pairs = zip(shape.present, parts, strict=True)
                found = {slot.name: value for slot, part in pairs for value in slot.domain if str(value) == part}
                if world_name(tuple([found.get(slot.name, ABSENT) for slot in slots])) == name[0]:
                    return f"{{{world(found)}}}"
        return name[0]

    return re.sub(r"(?<!= )(?<!\w)\(([^()]+)\)", words, text)


def _room(text: str) -> tuple[bool, int]:
    """A form that is cut short comes last, and then the longer one."""
    return "... and " in text, len(text)


def _arrays_as_lists(values: Mapping[str, Value]) -> list[str]:
    pairs = []
    for stem, run in groupby(values, lambda name: name.rpartition("[")[0] if name.endswith("]") else None):
        names = list(run)
        if names == [f"{stem}[{place}]" for place in range(len(names))]:
            pairs.append(f"{stem} = [{', '.join(some([values[name] for name in names], _MOST_PAIRS))}]")
        else:
            pairs += [f"{name} = {values[name]}" for name in names]
    return pairs
