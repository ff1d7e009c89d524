"""The columns of a class table, and what each one looks like."""

from __future__ import annotations

import re
from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Any, NamedTuple

from rs_sat.errors import Location
from rs_sat.formats.tables.cells import is_missing, is_number, number
from rs_sat.formats.tables.table import Table

_FEWEST_NAMED = 10  # fewer rows could well each have a value of their own in a concept
_SAMPLE = 100  # this many spellings show what a column of names looks like
_PATH = re.compile(r".*\.(?:jpe?g|png|gif|bmp|tiff?|webp|dcm|nii|gz|np[yz]|pt|wav|mp[34]|txt)|.*/.*[0-9].*", re.I)


@dataclass(frozen=True, eq=False)
class Column:
    """`position` counts from 0, and `title` is empty where the table gives none."""

    position: int
    title: str
    cells: Sequence[Any]

    @property
    def name(self) -> str:
        """What messages and flags call it."""
        return self.title or f"column {self.position + 1}"

    @cached_property
    def _tally(self) -> Counter[Any]:
        return Counter(self.cells)

    @cached_property
    def spellings(self) -> list[Any]:
        """Its different cells that hold something, in order."""
        return [cell for cell in self._tally if not is_missing(cell)]

    @cached_property
    def filled(self) -> int:
        """The number of its cells that hold something."""
        return sum(map(self._tally.__getitem__, self.spellings))

    @cached_property
    def has_words(self) -> bool:
        return not all(map(is_number, self.spellings))

    @property
    def repeats(self) -> bool:
        return len(self.spellings) < self.filled

    @cached_property
    def has_different_names(self) -> bool:
        """Whether it holds words that all differ. Among many, a few may occur twice."""
        sample = self.spellings[:_SAMPLE]
        if not self.has_words or 2 * sum(map(is_number, sample)) > len(sample):
            return False
        different = len(self.spellings)
        if different >= _FEWEST_NAMED:
            return different > 0.9 * self.filled
        return not self.repeats and 2 * different > len(self.cells)

    @property
    def has_paths(self) -> bool:
        return self.has_different_names and all(_PATH.fullmatch(str(cell).strip()) for cell in self.spellings[:_SAMPLE])

    @property
    def identifies_rows(self) -> bool:
        """Whether its cells surely name the rows, even where each row is a class with values of its own."""
        return self.has_paths or (self.has_different_names and len(self.spellings) >= _FEWEST_NAMED)

    @property
    def counts_upwards(self) -> bool:
        start = number(self.cells[0])
        if start not in (0, 1):
            return False
        return all(number(cell) == start + row for row, cell in enumerate(self.cells))


class Sheet(NamedTuple):
    """A table whose columns have been given their roles. `lines` says where each row stands."""

    table: Table
    lines: Sequence[int]
    concepts: list[Column]
    classes: Column | None
    counts: Column | None
    row_names: list[Column]  # left out, because they only name the rows
    is_numbered: bool = False  # whether `classes` is only the numbers of the rows, for want of a better column

    @property
    def has_examples(self) -> bool:
        """Whether classes repeat, so that each row is a single example."""
        return self.classes is not None and self.classes.repeats

    def at(self, row: int, column: Column | None = None) -> Location:
        return self.table.at(self.lines[row], column.position if column else 0)

    def at_header(self, column: Column | None = None) -> Location:
        return self.table.at(self.table.line, column.position if column else 0)
