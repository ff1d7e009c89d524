"""A parsed YAML file: scalars, lists and maps that know their offset in the text. Nothing is converted yet."""

from __future__ import annotations

import re
from bisect import bisect_right
from functools import cached_property
from itertools import accumulate
from typing import NamedTuple

from rs_sat.errors import InputError, Location
from rs_sat.formats.files import File

ROW_ITEM = r'-?\w+|"[\w ]*"'


class Scalar(NamedTuple):
    """`start` and `end` enclose its spelling, quotes included. Only a `plain` one can be a number."""

    start: int
    end: int
    text: str
    plain: bool


class List(NamedTuple):
    start: int
    items: list[Node]


class Row(NamedTuple):
    """A flat list of single words, kept as text with commas between: a long support never needs its nodes."""

    start: int
    inside: str

    @property
    def items(self) -> list[Node]:
        first = self.start + 1
        return [
            Scalar(first + word.start(), first + word.end(), word[0].strip('"'), word[0][0] != '"')
            for word in re.finditer(ROW_ITEM, self.inside)
        ]


class Map(NamedTuple):
    start: int
    pairs: list[tuple[Node, Node]]


Node = Scalar | List | Row | Map


class Places:
    """Turns offsets into lines and columns."""

    def __init__(self, file: File) -> None:
        self.file = file

    @cached_property
    def _line_starts(self) -> list[int]:
        return [0, *accumulate(len(line) + 1 for line in self.file.text.split("\n"))]

    def at(self, offset: int) -> Location:
        line = bisect_right(self._line_starts, offset)
        return Location(self.file.name, line, offset - self._line_starts[line - 1] + 1)

    def error(self, message: str, offset: int) -> InputError:
        return InputError(message, self.at(offset))
