"""CSV tables as spreadsheets, pandas, NumPy and R save them: their separator, their header and their rows."""

from __future__ import annotations

import csv
import re
from collections.abc import Iterable, Iterator, Sequence
from contextlib import suppress
from itertools import chain, islice
from typing import Any

from rs_sat import limits, tuning
from rs_sat.errors import InputError, Location
from rs_sat.formats import files
from rs_sat.formats.tables.table import Batch, Table, arrays_among
from rs_sat.formats.tables.titles import matches

CsvLine = tuple[int, list[str]]
"""The line on which a row ends, and its cells."""

_HEAD_LINES = 100  # the header is looked for among this many lines at the top
_DELIMITERS = ";,\t|"  # a lone column takes the first, so that its `3,0` is one cell


class CsvTable(Table):
    """A file that is read once. Its header is the first of the top lines that names the most of `wanted`.

    A header may lack some of them, or all: `find` tells which it has, and `require` insists.
    """

    def __init__(self, path: str, wanted: Sequence[str]) -> None:
        self.name = files.display_name(path)
        csv.field_size_limit(limits.FILE_BYTES)  # an unused column may hold a whole image
        lines = files.lines(path)
        head = list(islice(lines, _HEAD_LINES))
        starts = [i for i, text in enumerate(head) if not re.fullmatch(r'(?:"?sep=.)?[\s,;|"]*', text)]
        if not starts:
            raise InputError("the file is empty; it needs a header that names its columns", Location(self.name, 1, 1))
        start, delimiter = _header_start(head, starts, wanted)
        if delimiter == " ":
            head[start] = head[start].removeprefix("# ")
        super().__init__([], start + 1)
        self.above = [(i + 1, _split(head[i : i + 1], delimiter)) for i in starts if i < start]
        self._records = records(chain(head[start:], lines), delimiter, self.name, start)
        self.header = next(self._records, (0, [""]))[1]
        self._first = list(islice(self._records, 1))
        self._has_row_names = bool(self._first) and _starts_with_row_name(self._first[0][1], self.header)
        if self._has_row_names:
            self.header.insert(0, "")

    def _place(self, line: int, column: int) -> Location:
        return Location(self.name, line, column + 1)

    def _batches(self) -> Iterator[Batch]:
        rows, width = self.rows(), len(self.header)
        while batch := list(islice(rows, tuning.TABLE_BATCH_ROWS)):
            lines, records = zip(*batch, strict=True)
            columns: list[Sequence[Any]] = list(zip(*records, strict=True))
            yield Batch(lines, columns[:width] + [[""] * len(lines)] * (width - len(columns)))

    def rows(self) -> Iterator[CsvLine]:
        """The rows that hold something. All are equally wide, and reach the last column that has a title."""
        titled, width = filled(self.header), len(self.header)
        if not self._first:
            return
        lines: Iterator[CsvLine] = chain(self._first, self._records)
        if self.optional:
            lines = self._with_empty_ends(lines)
        first = next(lines)
        # Delimiters may trail the header or the rows, but a row unlike the rest may have its cells shifted.
        if titled <= len(first[1]) and filled(first[1]) <= width:
            width = len(first[1])
        model = "the header" if width == len(self.header) else f"line {first[0]}"
        for row in chain([first], lines):
            if len(row[1]) != width:
                message = f"this row has {len(row[1])} fields and {model} has {width}; give it one for each column"
                raise InputError(message, self.at(row[0], min(len(row[1]), width)))
            if self._has_row_names and row is not first and row[1][0] == first[1][0]:
                cause = "the rows have one more field than the header, and the first field does not number them"
                raise InputError(f"{cause}; give each column a title", self.at(row[0]))
            yield row

    def _with_empty_ends(self, lines: Iterable[CsvLine]) -> Iterator[CsvLine]:
        """A line may stop early if all the columns that it lacks are past the end of a varying array."""
        optional = set(chain(*matches(self.header, list(self.optional)).values()))
        for line, cells in lines:
            if optional.issuperset(range(len(cells), filled(self.header))):
                cells += [""] * (len(self.header) - len(cells))
            yield line, cells


def records(lines: Iterable[str], delimiter: str, name: str, skipped: int = 0) -> Iterator[CsvLine]:
    """The rows that hold something. In the file of this `name`, the lines follow `skipped` others."""
    reader = csv.reader(lines, delimiter=delimiter, strict=True, skipinitialspace=True)
    try:
        for cells in reader:
            if any(map(str.strip, cells)):
                yield skipped + reader.line_num, cells
    except csv.Error as error:
        place = Location(name, skipped + reader.line_num, 1)
        raise InputError(f"not valid CSV: {error}; check the quotes", place) from None


def _header_start(head: list[str], starts: list[int], wanted: Sequence[str]) -> tuple[int, str]:
    """The index of the header's line, and the delimiter. Spaces come last, since they also split a title."""
    best, most = (starts[0], ","), (-1, 0)
    for delimiters in (_DELIMITERS, " "):
        for start in starts:
            for delimiter in delimiters:
                cells = _split(head[start:], delimiter)
                if delimiter == " " and any(len(_split([text], " ")) == 1 for text in head[start + 1 : start + 2]):
                    continue  # the spaces are within a title, since the next line has none
                named = _named(cells, wanted)
                # Where no line names anything, the first of the widest is the likeliest header.
                score = named, len(cells) if delimiter != " " and (not named or start == best[0]) else 0
                if score > most:
                    best, most = (start, delimiter), (named, len(cells))
            if wanted and most[0] == len(set(wanted)):
                return best
    return best


def _named(titles: list[str], wanted: Sequence[str]) -> int:
    """How many of the wanted names have a column: one of their own, or one that holds their whole array."""
    found = matches(titles, wanted)
    arrays = arrays_among([name for name in wanted if name not in found])
    return len(found) + sum(len(arrays[stem]) for stem in matches(titles, list(arrays)))


def _starts_with_row_name(first: list[str], header: list[str]) -> bool:
    """R's `write.table` numbers the rows from 1, in a column that has no title at all."""
    return first[0] == "1" and filled(first) == len(first) == len(header) + 1 and filled(header) == len(header)


def _split(lines: list[str], delimiter: str) -> list[str]:
    with suppress(csv.Error):
        return next(csv.reader(lines, delimiter=delimiter, skipinitialspace=True))
    return []


def filled(cells: list[str]) -> int:
    """The number of cells, without the empty ones at the end."""
    return max((i + 1 for i, cell in enumerate(cells) if cell.strip()), default=0)
