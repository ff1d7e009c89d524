"""CSV tables as spreadsheets, pandas, NumPy and R save them: their separator, their header and their rows."""

from __future__ import annotations

import csv
import io
import re
from collections.abc import Iterable, Iterator, Sequence
from itertools import chain, islice
from typing import Any

from rs_sat import limits, tuning
from rs_sat.errors import InputError, Location
from rs_sat.formats import files
from rs_sat.formats.tables.layout import (
    SPACES,
    by_cells,
    by_names,
    filled,
    is_comment,
    reader,
    split,
    starts_with_row_name,
)
from rs_sat.formats.tables.table import Batch, Table
from rs_sat.formats.tables.titles import matches

CsvLine = tuple[int, list[str]]
"""The line on which a row ends, and its cells."""

_HEAD_LINES = 100  # the header is looked for among this many lines at the top


class CsvTable(Table):
    """A file that is read once. Its header is the first of the top lines that names the most of `wanted`.

    A header may lack some of them, or all: `find` tells which it has, and `require` insists. With nothing wanted, the
    cells show whether there is a header.
    """

    def __init__(self, source: str | files.File, wanted: Sequence[str] = ()) -> None:
        csv.field_size_limit(limits.FILE_BYTES)  # an unused column may hold a whole image
        if isinstance(source, files.File):
            name, lines = source.name, iter(io.StringIO(source.text))
        else:
            name, lines = files.display_name(source), files.lines(source)
        head = list(islice(lines, _HEAD_LINES))
        starts = [i for i, text in enumerate(head) if not re.fullmatch(r'(?:"?sep=.)?[\s,;|"]*', text)]
        if not starts:
            raise InputError("the file is empty; it needs a header that names its columns", Location(name, 1, 1))
        start, delimiter, has_header = by_names(head, starts, wanted) if wanted else by_cells(head, starts)
        if delimiter == SPACES or not wanted:
            head[start] = head[start].removeprefix("# ")
        super().__init__(name, [], start + 1, has_header)
        above = [i for i in starts if i < start and not is_comment(head[i])]
        self.above = [(i + 1, split(head[i : i + 1], delimiter)) for i in above]
        found = records(chain(head[start:], lines), delimiter, name, start)
        first = next(found, (0, [""]))
        self.header = first[1] if has_header else [""] * len(first[1])
        self._records = self._without_remarks(found, delimiter, None if wanted or not has_header else list(first[1]))
        self._first = list(islice(self._records, 1)) if has_header else [first]
        self._has_row_names = any(starts_with_row_name(row, self.header, not wanted) for _, row in self._first)
        self._names_differ = bool(wanted)  # else the reader of the table tells what its first column is
        if self._has_row_names:
            self.header.insert(0, "")

    def _without_remarks(self, rows: Iterator[CsvLine], delimiter: str, header: list[str] | None) -> Iterator[CsvLine]:
        """Leaves out comments, and any repeat of this header, which appending to a file leaves behind."""
        for row in rows:
            cells = row[1]
            if cells[0].startswith("#"):
                is_alone = filled(cells) == 1 and len(self.header) > 1
                if is_alone or is_comment(delimiter[0].join(cells[:2])):
                    continue
            if cells != header:
                yield row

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
        model = "the header" if self.has_header and width == len(self.header) else f"line {first[0]}"
        for row in chain([first], lines):
            if len(row[1]) != width:
                message = f"this row has {len(row[1])} fields and {model} has {width}; give it one for each column"
                raise InputError(message, self.at(row[0], min(len(row[1]), width)))
            if self._has_row_names and self._names_differ and row is not first and row[1][0] == first[1][0]:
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
    rows: Any = reader(lines, delimiter, strict=True)
    try:
        for cells in rows:
            if any(map(str.strip, cells)):
                yield skipped + rows.line_num, cells
    except csv.Error as error:
        place = Location(name, skipped + rows.line_num, 1)
        raise InputError(f"not valid CSV: {error}; check the quotes", place) from None
