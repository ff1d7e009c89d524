"""The text of --intended, which means the same in every format that takes it."""

from __future__ import annotations

import re
from collections.abc import Sequence

from rs_sat.errors import InputError, Location, suggestion

_RANGE = re.compile(r"\s*(-?\d{1,10})\s*\.\.\s*(-?\d{1,10})\s*")
_PIECE = re.compile(r'"(?:[^"\\]|\\.)*"|\|[^|]*\||.', re.DOTALL)
_NAMES_SHOWN = 24


def intended_words(text: str, outputs: Sequence[str], place: Location) -> list[str]:
    """The concept of each output as it was written, from `1,0`, `[1,0]`, `0..1` or `b=0,a=1`."""
    if ends := _RANGE.fullmatch(text):
        words = list(map(str, range(int(ends[1]), int(ends[2]) + 1)[: len(outputs) + 1]))
    else:
        words = [word for word in _split(re.sub(r"(?s)^\[(.*)\]$", r"\1", text.strip()), ",") if word]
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


def _split(text: str, separator: str) -> list[str]:
    """Splits at each separator that is outside brackets and quotes, so that `f(1,2)` stays whole."""
    parts, depth = [""], 0
    for piece in _PIECE.findall(text):
        depth += {"(": 1, "[": 1, ")": -1, "]": -1}.get(piece, 0)
        if piece == separator and depth == 0:
            parts.append("")
        else:
            parts[-1] += piece
    return [part.strip() for part in parts]
