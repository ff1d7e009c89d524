"""Telling the parts of a class table apart: its header, and its columns of names, counts and concepts."""

from __future__ import annotations

import re
from collections.abc import Callable, Sequence
from functools import lru_cache
from typing import Any, NamedTuple

from rs_sat.errors import InputError, Location
from rs_sat.formats.tables.cells import NUMBER, folded, is_missing, meaning, scalar

Place = Callable[[int, int], Location]
"""The place of a cell, from its line and its column."""

_NAMING = re.compile(r"(?:class(?:es)?|labels?|species|category|name)(?:[ _.-]?(?:names?|id|index))?")
_NUMBERING = re.compile(r"|id|index|no\.?|#|unnamed: 0")
_FEWEST_NUMBERED = 6  # fewer rows could well count upwards in a concept


class Column(NamedTuple):
    """`title` is None in a table with no header."""

    position: int
    title: str | None
    cells: Sequence[Any]


class Sheet(NamedTuple):
    """`lines` says where each class stands, and `header_line` where the titles do."""

    concepts: list[Column]
    names: Column | None
    counts: Column | None
    lines: Sequence[int]
    header_line: int
    place: Place


def sheet_of(rows: Sequence[tuple[int, Sequence[Any]]], place: Place) -> Sheet:
    """Finds out from the cells whether the first row is a header."""
    if not rows:
        raise InputError("the table has no rows; give one for each class", place(1, 0))
    (line, first), rest = rows[0], rows[1:]
    width = len(rest[0][1]) if rest else len(first)
    header = [""] * (len(first) == width - 1) + list(map(str, first))  # R gives the column of names no title
    if not _is_header(header, [cells for _, cells in rest], padded=len(header) > len(first)):
        return split(None, rows, line, place)
    if not rest:
        raise InputError("the table has a header but no rows; add one for each class", place(line, 0))
    return split(header, [row for row in rest if row[1] != first], line, place)


def _is_header(titles: list[str], body: list[Sequence[Any]], padded: bool) -> bool:
    columns = list(zip(*[cells for cells in body if len(cells) == len(titles)], strict=True))
    words = [not is_number(title) and not is_missing(title) for title in titles]
    if _NAMING.fullmatch(folded(titles[0])) or (not padded and not titles[0].strip()):
        return True
    if not columns:
        return all(words)
    numeric = [all(is_number(cell) or is_missing(cell) for cell in set(column)) for column in columns]
    named = [word for word, numbers in zip(words, numeric, strict=True) if numbers]
    if 2 * sum(named) >= len(named) > 0:  # one word among many numbers is a slip in a row of data
        return True
    new = [folded(title) not in set(map(folded, set(column))) for title, column in zip(titles, columns, strict=True)]
    if not named and all(new):
        return True
    # pandas numbers the columns of an array.
    return len(titles) > 2 and titles == list(map(str, range(len(titles)))) and new[-1]


def split(header: list[str] | None, rows: Sequence[tuple[int, Sequence[Any]]], header_line: int, place: Place) -> Sheet:
    """Sorts the columns into names, counts and concepts. A column that only numbers the rows is dropped."""
    width = len(rows[0][1]) if header is None else len(header)
    for line, cells in rows:
        if len(cells) != width:
            model = "the first row" if header is None else "the header"
            cause = f"this row has {len(cells)} cells and {model} has {width}"
            remedy = "give every class a value for every concept, and put quotes around a name that has a separator"
            raise InputError(f"{cause}; {remedy}", place(line, min(len(cells), width)))
    columns = [
        Column(position, header and header[position].strip(), cells)  # type: ignore[arg-type]
        for position, cells in enumerate(zip(*[cells for _, cells in rows], strict=True))
    ]
    columns = [column for column in columns if column.title or any(str(cell).strip() for cell in column.cells)]
    counts = next((column for column in columns if folded(column.title or "") == "count"), None)
    columns = [column for column in columns if column is not counts]
    titled = [column for column in columns if _NAMING.fullmatch(folded(column.title or ""))]
    # A table whose classes have names may well have a concept called `category` or `label`.
    naming = [column for column in titled if len(set(column.cells)) == len(rows)]
    for column in columns[:2]:
        if column in naming:
            continue
        is_numbering = column is columns[0] and _numbers_rows(column)
        if not is_numbering and (not _names_rows(column) or any(map(_is_text, naming))):
            break
        naming.append(column)
    if not any(map(_is_text, naming)):  # a class may be listed twice, which is then reported
        naming += [column for column in titled if column not in naming and (_is_text(column) or not naming)][:1]
    concepts = [column for column in columns if column not in naming]
    if not concepts:
        remedy = "give a column for each, with commas, semicolons, tabs or spaces between"
        raise InputError(f"the table has no concepts; {remedy}", place(header_line, 0))
    names = max(naming, key=_is_text, default=None)
    return Sheet(concepts, names, counts, [line for line, _ in rows], header_line, place)


def _numbers_rows(column: Column) -> bool:
    if column.title is not None and _NUMBERING.fullmatch(folded(column.title)):
        return not column.title or len(set(column.cells)) == len(column.cells)
    numbers = [meaning(scalar(cell) or 0) for cell in column.cells]
    return len(numbers) >= _FEWEST_NUMBERED and any(numbers == list(range(n, n + len(numbers))) for n in (0, 1))


def _names_rows(column: Column) -> bool:
    """Words that all differ. Where a class is listed twice, most still do."""
    different = len(set(column.cells))
    return _is_text(column) and (different == len(column.cells) or different > max(0.9 * len(column.cells), 9))


def _is_text(column: Column) -> bool:
    return not all(is_number(cell) or is_missing(cell) for cell in set(column.cells))


@lru_cache(maxsize=1024)
def is_number(cell: Any) -> bool:
    """Whole or not. A truth value is one too."""
    if not isinstance(cell, str):
        return cell is not None
    return isinstance(meaning(cell), int) or bool(NUMBER.fullmatch(re.sub(r"^([-+]?)\.", r"\g<1>0.", folded(cell))))
