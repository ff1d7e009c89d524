"""Naming things in one line of a message."""

from __future__ import annotations

from collections.abc import Sequence

_MOST_NAMED = 12  # about a line of a terminal


class Reworded(str):
    """A sentence that programs get as it always was, with the `words` that a text answer has in its place."""

    words: str


def reworded(for_programs: str, words: str) -> Reworded:
    sentence = Reworded(for_programs)
    sentence.words = words
    return sentence


def for_people(sentence: str) -> str:
    return sentence.words if isinstance(sentence, Reworded) else sentence


def first_few(items: Sequence[object]) -> str:
    named = ", ".join(map(str, items[:_MOST_NAMED]))
    return f"{named} and {len(items) - _MOST_NAMED:,} more" if len(items) > _MOST_NAMED else named
