"""What predictions add to the counts of any table: shares, and the titles that pandas gives a grouped table."""

from __future__ import annotations

import re
from collections.abc import Collection, Sequence
from itertools import pairwise
from math import nan
from typing import Any

from rs_sat.errors import InputError
from rs_sat.formats.tables.cells import folded, is_missing, number
from rs_sat.formats.tables.counts import count_column, whole_count
from rs_sat.formats.tables.table import Batch, Table
from rs_sat.formats.tables.titles import titled

_SHARE_TITLES = ("proportion", "share", "percent", "percentage")
_VAGUE_TITLES = ("size", "num", "number", "total", "weight", "value", "0")  # pandas calls a nameless column 0
_ROW_NAME = re.compile(r"|unnamed.*|(.*[_ ])?(id|idx|index|row|sample|epoch|step|seed|fold|run)")
_TWO_READINGS = re.compile(r"[1-9][0-9]{0,2}([.,])[0-9]{3}")  # a little over one, or over a thousand
_FEWEST_NUMBERED = 6  # fewer counts may well go 1, 2, 3 by chance
_LARGEST = 1e100  # sums and products of counts stay far from overflow


def amount_in(cell: Any) -> float | None:
    """The count, share or percentage in a cell."""
    whole = whole_count(cell)
    return number(str(cell).strip().removesuffix("%")) if whole is None else whole


def amount_column(table: Table, sample: Batch, used: Collection[int]) -> int | None:
    """The column of counts or shares, if there is one. `used` are the columns of true and predicted values."""
    usual = count_column(table, used)
    if usual is not None:
        cells = sample.columns[usual]
        is_row_number = (
            folded(table.header[usual]) == "n" and len(cells) >= _FEWEST_NUMBERED and _numbers_the_rows(cells)
        )
        return None if is_row_number else usual
    found = titled(table.header, _SHARE_TITLES, used) or _in_grouped_table(table, sample, used)
    if len(found) > 1:
        titles = " and ".join(repr(table.header[i]) for i in found)
        message = f"the columns {titles} could each hold the counts; call the right one `count`"
        raise InputError(message, table.at(table.line, found[1]))
    return found[0] if found else None


def _in_grouped_table(table: Table, sample: Batch, used: Collection[int]) -> list[int]:
    """Where no row repeats, the rows may have been counted. Without those counts they would show nothing but ties."""
    vague = [i for i in titled(table.header, _VAGUE_TITLES, used) if _varies(sample.columns[i])]
    if not vague and len(used) != 2:
        return []
    rows = list(zip(*[map(str, sample.columns[i]) for i in used], strict=True))
    has_scores = any(re.search(r"[0-9][.,][0-9]*[1-9]", cell) for row in rows for cell in row)  # which seldom repeat
    grouped = not has_scores and len(set(rows)) == len(rows)
    doubtful = [i for i in vague if not grouped or _numbers_the_rows(sample.columns[i])]
    if grouped and not vague and len({true for true, _ in rows}) < len(rows):
        others = [i for i, title in enumerate(table.header) if i not in used and not _ROW_NAME.fullmatch(folded(title))]
        doubtful = [i for i in others if _could_be_counts(sample.columns[i])]
    if doubtful:
        cause = f"the column {table.header[doubtful[0]][:60]!r} may or may not say how often each row occurs"
        raise InputError(
            f"{cause}; call it `count` if it does, and remove it if not", table.at(table.line, doubtful[0])
        )
    return vague


def _varies(cells: Sequence[Any]) -> bool:
    """Whether the cells hold different numbers. Equal counts would change no share."""
    return len(set(map(amount_in, cells)) - {None}) > 1


def _numbers_the_rows(cells: Sequence[Any]) -> bool:
    numbers = list(map(number, cells))
    return numbers[0] in (0, 1) and all(a is not None and a + 1 == b for a, b in pairwise(numbers))


def _could_be_counts(cells: Sequence[Any]) -> bool:
    return None not in map(whole_count, cells) and _varies(cells) and not _numbers_the_rows(cells)


class Amounts:
    """Reads the counts or shares of one table. `1,200` is a count and `1.200` a share, unless the rest casts doubt."""

    def __init__(self, table: Table) -> None:
        self._table = table
        self._known: dict[str, float] = {}
        self._doubts: dict[str, InputError] = {}  # by the mark that has two readings
        self._marks: set[str] = set()  # the decimal marks of the other numbers, with "" for a count that has none

    def read(self, cell: Any, line: int, column: int) -> float:
        """NaN for an empty cell."""
        text = str(cell).strip()
        if text in self._known:
            return self._known[text]
        if is_missing(cell):
            return self._known.setdefault(text, nan)
        amount = amount_in(cell)
        if amount is None or not 0 <= amount <= _LARGEST:
            cause = f"{text[:60]!r} is not a number of predictions"
            raise InputError(f"{cause}; write a count or a share, from 0 to {_LARGEST:g}", self._table.at(line, column))
        unclear = _TWO_READINGS.fullmatch(text) if isinstance(cell, str) else None
        if unclear:
            message = f"{text} could mean {number(text):g} or {text.replace(unclear[1], '')}, so write one of those"
            self._doubts.setdefault(unclear[1], InputError(message, self._table.at(line, column)))
        elif text.count(",") + text.count(".") == 1:
            self._marks.add("," if "," in text else ".")
        elif amount:
            self._marks.add("" if text.isdigit() else ".")
        return self._known.setdefault(text, float(amount))

    def check(self) -> None:
        """To be called once the whole table is read."""
        if "," in self._doubts and "," in self._marks:
            raise self._doubts[","]
        if "." in self._doubts and "" in self._marks and "." not in self._marks:
            raise self._doubts["."]
