"""A class table from an array, a tensor, a data frame, a dict of columns or a list of rows."""

from __future__ import annotations

from collections.abc import Iterable, Mapping, Sized
from typing import Any

from rs_sat.errors import InputError, Location
from rs_sat.formats.classes.sheet import Column, Sheet, split
from rs_sat.formats.python.values import native
from rs_sat.formats.tables.memory import MemoryTable, snapshot


def sheet_in_memory(table: Any, classes: Any, concepts: Any, counts: Any) -> Sheet:
    """Named columns are told apart as in a file. Without names, every column is a concept."""
    data, header = held = snapshot(table, "table")
    if not len(data) or not isinstance(data[0], Sized) or isinstance(data[0], str) or not len(data[0]):
        raise InputError("expected a row for each class, with a value for each concept", Location("table"))
    named = header is not None or isinstance(data[0], Mapping)
    source = MemoryTable(held, "table", [] if named else [f"c[{i}]" for i in range(len(data[0]))], "concept")
    rows = [row for lines, cells in source.batches() for row in zip(lines, zip(*cells, strict=True), strict=True)]
    for line, cells in rows:
        if any(isinstance(cell, Iterable) and not isinstance(cell, str) for cell in cells):
            raise InputError("a cell of this row holds several values; give each concept a column", source.at(line))
    if named:
        sheet = split(source.header, rows, source.line, source.at)
    else:
        columns = [Column(i, None, cells) for i, cells in enumerate(zip(*[cells for _, cells in rows], strict=True))]
        sheet = Sheet(columns, None, None, range(len(rows)), source.line, source.at)
    if classes is None and sheet.names is None and hasattr(table, "iloc"):
        classes = table.index
    if concepts is not None:
        titles = map(str, _listed(concepts, len(sheet.concepts), "concepts"))
        sheet = sheet._replace(concepts=[c._replace(title=t) for c, t in zip(sheet.concepts, titles, strict=True)])
    if classes is not None:
        sheet = sheet._replace(names=Column(0, None, _listed(classes, len(rows), "classes")))
    if counts is not None:
        sheet = sheet._replace(counts=Column(0, None, _listed(counts, len(rows), "counts")))
    return sheet


def _listed(given: Any, size: int, name: str) -> list[Any]:
    items = list(native(given)) if isinstance(given, Iterable) and not isinstance(given, str | Mapping) else None
    if items is None or len(items) != size:
        each = "concept" if name == "concepts" else "class"
        raise InputError(f"give a list of {size:,} entries, one for each {each} in the table's order", Location(name))
    return items
