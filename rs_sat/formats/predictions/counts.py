"""How many predictions a row or a cell stands for, and which column says so."""

from __future__ import annotations

import re
from collections.abc import Collection, Sequence
from itertools import pairwise
from typing import Any

from rs_sat.errors import InputError
from rs_sat.formats.tables.table import Batch, Table
from rs_sat.formats.tables.titles import matches

_COUNT_TITLES = ("counts", "cnt", "freq", "frequency", "occurrences", "proportion", "share", "percent", "percentage")
_VAGUE_TITLES = ("n", "size", "num", "number", "total", "weight", "value", "0")  # pandas calls a nameless column 0
_ROW_NAME = re.compile(r"|unnamed.*|(.*[_ ])?(id|idx|index|row|sample|epoch|step|seed|fold|run)")
_GROUPED = re.compile(r"[1-9][0-9]{0,2}[.,][0-9]{3}")  # a little over one, or over a thousand
_LARGEST = 1e100  # sums and products of counts stay far from overflow


def number(cell: Any) -> float | None:
    try:
        return float(str(cell).strip().removesuffix("%").replace(",", "."))
    except ValueError:
        return None


def count_column(table: Table, sample: Batch, used: Collection[int]) -> int | None:
    """The column of counts, if there is one. `used` are the columns of true and predicted values."""
    if "count" in (found := table.find(["count"])):
        return found["count"]
    sure = [i for columns in matches(table.header, _COUNT_TITLES).values() for i in columns]
    vague = [i for columns in matches(table.header, _VAGUE_TITLES).values() for i in columns]
    candidates = sure or [i for i in vague if _varies(sample.columns[i])]
    if len(candidates) > 1:
        titles = " and ".join(repr(table.header[i]) for i in candidates)
        message = f"the columns {titles} could each hold the counts; call the right one `count`"
        raise InputError(message, table.at(table.line, candidates[1]))
    if sure:
        return sure[0]
    if not candidates and len(used) != 2:
        return None
    rows = list(zip(*[map(str, sample.columns[i]) for i in used], strict=True))
    grouped = len(set(rows)) == len(rows) and not _has_scores(rows)
    if candidates and grouped and not _numbers_the_rows(sample.columns[candidates[0]]):
        return candidates[0]
    # With one row for each pair of concepts, a table without its counts would show nothing but ties.
    if not candidates and grouped and len({true for true, _ in rows}) < len(rows):
        unused = [i for i, title in enumerate(table.header) if i not in used and not _is_row_name(title)]
        candidates = [i for i in unused if _could_be_counts(sample.columns[i])]
    if candidates:
        cause = f"the column {table.header[candidates[0]][:60]!r} may or may not say how often each row occurs"
        remedy = "call it `count` if it does, and remove it if not"
        raise InputError(f"{cause}; {remedy}", table.at(table.line, candidates[0]))
    return None


def _has_scores(rows: Sequence[Sequence[str]]) -> bool:
    """Rows with probabilities seldom repeat, whether or not they are grouped."""
    return any(re.search(r"[0-9][.,][0-9]*[1-9]", cell) for row in rows for cell in row)


def _is_row_name(title: str) -> bool:
    return bool(_ROW_NAME.fullmatch(title.strip().casefold()))


def _varies(cells: Sequence[Any]) -> bool:
    """Whether the cells hold different numbers. Equal counts would change no share."""
    return len(set(map(number, cells)) - {None}) > 1


def _numbers_the_rows(cells: Sequence[Any]) -> bool:
    numbers = list(map(number, cells))
    return numbers[0] in (0, 1) and all(a is not None and a + 1 == b for a, b in pairwise(numbers))


def _could_be_counts(cells: Sequence[Any]) -> bool:
    whole = all(n is not None and n >= 0 and n.is_integer() for n in map(number, cells))
    return whole and _varies(cells) and not _numbers_the_rows(cells)


class Counts:
    """Reads the counts of one table. `1.200` is a decimal, unless the rest of the table suggests thousands."""

    def __init__(self, table: Table) -> None:
        self._table = table
        self._doubt: InputError | None = None
        self._has_whole = self._has_decimal = False

    def read(self, cell: Any, line: int, column: int) -> float:
        text, amount = str(cell).strip(), number(cell)
        if amount is None or not 0 <= amount <= _LARGEST:
            cause = f"{text[:60]!r} is not a number of predictions"
            raise InputError(f"{cause}; write a count or a share, from 0 to {_LARGEST:g}", self._table.at(line, column))
        if isinstance(cell, str) and _GROUPED.fullmatch(text):
            place = self._table.at(line, column)
            doubt = InputError(f"{text} could mean {amount:g} or {amount * 1000:.0f}, so write one of those", place)
            if "," in text:
                raise doubt
            self._doubt = self._doubt or doubt
        elif text.isdigit():
            self._has_whole |= amount > 0
        else:
            self._has_decimal = True
        return amount

    def read_all(self, cells: Sequence[Any], lines: Sequence[int], column: int) -> list[float]:
        """Each spelling is read once."""
        texts = list(map(str, cells))
        known: dict[str, float] = {}
        for text, cell, line in zip(texts, cells, lines, strict=True):
            if text not in known:
                known[text] = self.read(cell, line, column)
        return list(map(known.__getitem__, texts))

    def check(self) -> None:
        """To be called once the whole table is read."""
        if self._doubt and self._has_whole and not self._has_decimal:
            raise self._doubt
