"""A table that may have no header: its rows of cells, without the titles and comments around them."""

from __future__ import annotations

from collections import Counter
from contextlib import suppress

from rs_sat.errors import InputError, Location
from rs_sat.formats.files import File
from rs_sat.formats.tables.csv_file import CsvLine, records
from rs_sat.formats.tables.layout import filled

_DELIMITERS = "\t;|,"  # commas come last, since beside the others they are decimal marks or parts of names


def read_grid(file: File) -> list[CsvLine]:
    """The rows from the first that is about as wide as most are. Empty columns at the right are dropped."""
    lines = file.text.splitlines(keepends=True)
    delimiter = next((each for each in _DELIMITERS if _splits(lines, each)), " ")
    if delimiter == " ":
        lines = [line.replace("\t", " ").strip() + "\n" for line in lines]
    rows = [(line, cells[: filled(cells)]) for line, cells in records(lines, delimiter, file.name)]
    if not rows:
        raise InputError("the table is empty; give a row for each class", Location(file.name, 1, 1))
    width = _commonest_width(rows)
    # NumPy writes its header as a comment. Any other comment is no part of the table.
    comments = [(line, _uncommented(cells)) for line, cells in rows if cells[0].startswith("# ") or cells[0] == "#"]
    commented = {line for line, _ in comments}
    rows = [row for row in rows if row[0] not in commented]
    while len(rows) > 1 and _is_title(rows[0][1], width, delimiter):
        del rows[0]
    above = [row for row in comments if rows and row[0] < rows[0][0] and len(row[1]) in (width, width - 1)]
    return [*above[-1:], *rows] if rows and any(map(_is_number, rows[0][1])) else rows


def _splits(lines: list[str], delimiter: str) -> bool:
    with suppress(InputError):
        rows = [(line, cells[: filled(cells)]) for line, cells in records(lines, delimiter, "")]
        return bool(rows) and _commonest_width(rows) > 1
    return False


def _commonest_width(rows: list[CsvLine]) -> int:
    """Among equally common widths, that of the latest row, since titles come first."""
    return Counter(len(cells) for _, cells in reversed(rows)).most_common(1)[0][0]


def _uncommented(cells: list[str]) -> list[str]:
    return cells[1:] if cells[0] == "#" else [cells[0].removeprefix("# "), *cells[1:]]


def _is_title(cells: list[str], width: int, delimiter: str) -> bool:
    """A title is one cell or, where spaces part the cells, mostly words. A short row of data is not one."""
    if delimiter != " ":
        return width > 1 and len(cells) == 1 and not _is_number(cells[0])
    return len(cells) not in (width, width - 1) and 2 * sum(map(_is_number, cells)) < len(cells)


def _is_number(cell: str) -> bool:
    return cell.strip().lstrip("+-")[:1].isdigit()
