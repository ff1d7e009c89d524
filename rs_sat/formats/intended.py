"""The text of --intended, which means the same in every format that takes it."""

from __future__ import annotations

import re
from collections.abc import Sequence

from rs_sat.errors import InputError, Location, suggestion

_RANGE = re.compile(r"([-+]?\d{1,100})\s*\.\.\s*([-+]?\d{1,100})")
_PIECE = re.compile(r'"(?:[^"\\]|\\.)*"|\|[^|]*\||.', re.DOTALL)
_NAMES_SHOWN = 24


def intended_words(text: str, outputs: Sequence[str], place: Location) -> list[str]:
    """The concept of each output as it was written, from `1,0`, `[1,0]`, `0..1` or `b=0,a=1`."""
    text = re.sub(r"(?s)^[\[{](.*)[\]}]$", r"\1", text.strip())
    words = _split(text, ",")
    if len(words) != len(outputs) or any(map(_RANGE.fullmatch, words)):
        # Only now is a space a separator, since a concept's name may hold one.
        parts = _split(re.sub(r"\s*(\.\.|=)\s*", r"\1", text), ",; \t\n")
        words = [word for part in parts for word in _written_out(part, len(outputs) + 1)]
    if len(words) != len(outputs):
        order = ", ".join(outputs[:_NAMES_SHOWN]) + (", ..." if len(outputs) > _NAMES_SHOWN else "")
        raise InputError(f"give one concept for each of the {len(outputs)} outputs, in the order {order}", place)
    entries = [_split(word, "=") for word in words]
    if any(len(entry) == 1 for entry in entries):
        return words
    named = {"=".join(name).strip("|"): concept for *name, concept in entries}
    for name in named:
        if name not in outputs:
            raise InputError(f"--intended names {name!r}, which is not an output; {suggestion(name, outputs)}", place)
    for name in outputs:
        if name not in named:
            raise InputError(f"--intended gives no concept for {name!r}; name each output once", place)
    return [named[name] for name in outputs]


def _written_out(word: str, most: int) -> list[str]:
    """The first numbers of a range such as `0..9`, or else the word itself."""
    ends = _RANGE.fullmatch(word)
    return list(map(str, range(int(ends[1]), int(ends[2]) + 1)[:most])) if ends else [word]


def _split(text: str, separators: str) -> list[str]:
    """Splits at each separator that is outside brackets and quotes, so that `f(1,2)` stays whole."""
    parts, depth = [""], 0
    for piece in _PIECE.findall(text):
        depth += {"(": 1, "[": 1, ")": -1, "]": -1}.get(piece, 0)
        if piece in separators and depth == 0:
            parts.append("")
        else:
            parts[-1] += piece
    return [part.strip() for part in parts if part.strip()]
