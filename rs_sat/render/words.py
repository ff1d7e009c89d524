"""The pieces that text answers are made of."""

from __future__ import annotations

import re
from collections.abc import Callable, Collection, Iterable, Mapping, Sequence
from typing import TYPE_CHECKING

from rs_sat.model.digits import READABLE_BELOW, readable
from rs_sat.model.expr import Value
from rs_sat.model.names import MOST_PAIRS, some as some, world as world
from rs_sat.render.escape import printable

if TYPE_CHECKING:
    from fractions import Fraction

TextRow = tuple[str, str]
"""A heading and its text. An empty heading continues the row above."""


def as_text(headline: str, rows: Sequence[TextRow]) -> str:
    width = max((len(heading) for heading, _ in rows), default=0)
    lines = [headline, *[f"  {heading:{width}}  {text}" for heading, text in rows]]
    return "".join(printable(line).rstrip() + "\n" for line in lines)


def under(heading: str, texts: Iterable[str]) -> list[TextRow]:
    return [("" if position else heading, text) for position, text in enumerate(texts)]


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
        if number >= READABLE_BELOW:
            words = re.sub(r"\d\.\d+(?=e)", lambda digits: f"{float(digits[0]):.1f}", words)
        else:  # an estimate has no more digits than these two
            words = amount(round(number, 2 - len(str(number))), noun)
        return "about " + words.removeprefix("about ")
    return f"at least {words}" if kind == "lower-bound" else words


def listed(items: Collection[object]) -> str:
    return ", ".join(some(items))


def assignment(values: Mapping[str, Value], sign: str = " = ") -> str:
    return ", ".join(some([f"{name}{sign}{value}" for name, value in values.items()], MOST_PAIRS))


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
