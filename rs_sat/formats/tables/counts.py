"""The column that says how often each row occurs, and the numbers in it."""

from __future__ import annotations

import re
from collections.abc import Collection
from typing import Any

from rs_sat.errors import InputError
from rs_sat.formats.tables.cells import meaning, scalar
from rs_sat.formats.tables.table import Table
from rs_sat.formats.tables.titles import COUNT_TITLES, titled

_GROUPED = re.compile(r"[1-9][0-9]{0,2}([,'\u2019_ \u00a0\u202f])[0-9]{3}(?:\1[0-9]{3})*(?:\.0+)?")
_DOTTED = re.compile(r"[1-9][0-9]{0,2}(?:\.[0-9]{3}){2,}")  # a single point may be a decimal one


def count_column(table: Table, taken: Collection[int] = ()) -> int | None:
    """The column with the plainest title for counts, among those that are not `taken` for something else."""
    for titles in COUNT_TITLES:
        found = titled(table.header, titles, taken)
        if len(found) > 1:
            both = " and ".join(repr(table.header[i]) for i in found[:2])
            message = f"the columns {both} could each hold the counts; call the right one `count`, and no other"
            raise InputError(message, table.at(table.line, found[1]))
        if found:
            return found[0]
    return None


def whole_count(cell: Any) -> int | None:
    """The number of rows that a cell gives, if it gives one. Thousands may be set apart, as in `2,500`."""
    if type(cell) is str:
        text = cell.strip()
        if text.isdecimal() and len(text) < 20:
            return int(text)
        if len(text) < 40 and _DOTTED.fullmatch(text):
            return int(text.replace(".", ""))
        if len(text) < 40 and _GROUPED.fullmatch(text):
            return int(re.sub(r"[^0-9]", "", text.partition(".")[0]))
    plain = scalar(cell)
    number = None if plain is None else meaning(plain)
    return number if isinstance(number, int) and number >= 0 else None
