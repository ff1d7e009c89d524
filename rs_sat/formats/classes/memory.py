"""A class table from an array, a tensor, a data frame, a dict of columns or a list of rows."""

from __future__ import annotations

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import replace
from typing import Any

from rs_sat.errors import InputError, Location
from rs_sat.formats.classes.roles import check_has_classes, sheet_of
from rs_sat.formats.classes.sheet import Column, Sheet
from rs_sat.formats.python.values import native
from rs_sat.formats.tables.memory import snapshot
from rs_sat.formats.tables.opening import open_table


def sheet_in_memory(
    table: Any, classes: Any, concepts: Any, counts: Any, class_column: str | None, ignore: Sequence[str]
) -> Sheet:
    """The columns are told apart as in a file. The three lists take the place of what that finds."""
    if classes is not None and class_column is not None:
        raise InputError("`classes` and `class_column` each give the classes; leave one out", Location("classes"))
    opened = open_table(snapshot(table, "table"))
    is_bare = not opened.has_header and class_column is None and not ignore
    sheet = sheet_of(opened, class_column, ignore, only_concepts=is_bare)
    size = len(sheet.lines)
    if classes is not None:
        sheet = sheet._replace(classes=Column(-1, "class", _listed(classes, size, "classes")))
    elif sheet.classes is None and hasattr(table, "iloc"):
        index = Column(-1, str(table.index.name or ""), _listed(table.index, size, "classes"))
        if index.has_paths:
            sheet = sheet._replace(row_names=[replace(index, title="the index"), *sheet.row_names])
        elif index.has_words or index.title or not index.repeats:  # frames that were joined repeat their row numbers
            sheet = sheet._replace(classes=index, is_numbered=not index.has_words and not index.title)
    if concepts is not None:
        titles = _listed(concepts, len(sheet.concepts), "concepts")
        named = [replace(column, title=str(title)) for column, title in zip(sheet.concepts, titles, strict=True)]
        sheet = sheet._replace(concepts=named)
    if counts is not None:
        sheet = sheet._replace(counts=Column(-1, "", _listed(counts, size, "counts")))
    if classes is None and not is_bare:
        check_has_classes(sheet)
    return sheet


def _listed(given: Any, size: int, name: str) -> list[Any]:
    is_list = isinstance(given, Iterable) and not isinstance(given, str | Mapping)
    items = list(map(native, native(given))) if is_list else None
    if items is None or len(items) != size:
        each = "concept" if name == "concepts" else "row"
        raise InputError(f"give a list of {size:,} entries, one for each {each} in the table's order", Location(name))
    return [str(item) if isinstance(item, list | dict) else item for item in items]
