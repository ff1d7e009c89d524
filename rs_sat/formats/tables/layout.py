"""Finding the delimiter and the header of a file, from the lines at its top."""

from __future__ import annotations

import csv
import re
from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from contextlib import suppress
from typing import NamedTuple

from rs_sat.formats.tables.cells import folded, is_missing, is_number
from rs_sat.formats.tables.table import arrays_among
from rs_sat.formats.tables.titles import NAMING, matches

SPACES = " "  # any run of spaces and tabs
PASTED = "\t "  # tabs, and also the spaces in a cell that holds only numbers
_NUMBERS = re.compile(r"(?:(?<=\t)|^) *[-+.0-9][-+.0-9eE]*(?: +[-+.0-9][-+.0-9eE]*)+ *(?=\t|$)")
_FILE_NAME = re.compile(r".+\.[A-Za-z][A-Za-z0-9]{1,3}")


class Layout(NamedTuple):
    """`start` is the index of the header's line or, if there is no header, of the first row."""

    start: int
    delimiter: str
    has_header: bool = True


def reader(lines: Iterable[str], delimiter: str, strict: bool = False) -> Iterator[list[str]]:
    """The cells of each row."""
    if delimiter == SPACES:
        lines = (line.replace("\t", " ").strip() + "\n" for line in lines)
    elif delimiter == PASTED:
        lines = (_NUMBERS.sub(lambda cell: "\t".join(cell[0].split()), line) for line in lines)
    return csv.reader(lines, delimiter=delimiter[0], strict=strict, skipinitialspace=True)


def split(lines: Sequence[str], delimiter: str) -> list[str]:
    """The cells of the first row, or none if it is not valid."""
    with suppress(csv.Error):
        return next(reader(lines, delimiter), [])
    return []


def filled(cells: Sequence[str]) -> int:
    """The number of cells, without the empty ones at the end."""
    return max((i + 1 for i, cell in enumerate(cells) if cell.strip()), default=0)


def is_comment(text: str) -> bool:
    """A `#` with no space after it may start a value, such as a colour, or be the title of the row numbers."""
    return bool(re.match(r"#+(?: |$)", text))


def by_names(head: list[str], starts: list[int], wanted: Sequence[str]) -> Layout:
    """The header is the first line that names the most of `wanted`. Spaces come last, since they also split a title."""
    best = Layout(starts[0], ",")
    most: tuple[float, int] = (-1, 0)
    for delimiters in (";,\t|", SPACES):  # a lone column takes the first, so that its `3,0` is one cell
        for start in starts:
            for delimiter in delimiters:
                cells = split(head[start:], delimiter)
                if delimiter == SPACES and len(split(head[start + 1 : start + 2], SPACES)) == 1:
                    continue  # the spaces are within a title, since the next line has none
                named = _named(cells, wanted)
                if is_comment(head[start]) and not (named and _fits_the_rows(head, starts, start, delimiter)):
                    continue
                # Where no line names anything, the first of the widest is the likeliest header.
                score = named, len(cells) if delimiter != SPACES and (not named or start == best.start) else 0
                if is_comment(head[start]):
                    score = named - 0.5, 0  # NumPy's header is a comment, but a comment may also mention the columns
                if score > most:
                    best, most = Layout(start, delimiter), (score[0], len(cells))
            if most[0] == len(set(wanted)):
                return _with_spaces(best, head)
    return _with_spaces(best, head)


def _fits_the_rows(head: list[str], starts: list[int], comment: int, delimiter: str) -> bool:
    """Whether a comment is as wide as a header of the rows below it would be."""
    below = next((head[i] for i in starts if i > comment and not is_comment(head[i])), None)
    if below is None:
        return True
    width = len(split([below], delimiter))
    return len(split([head[comment].removeprefix("# ")], delimiter)) in (width, width - 1)


def _named(titles: list[str], wanted: Sequence[str]) -> float:
    """How many of the wanted names have a column: one of their own, or one that holds their whole array."""
    found = matches(titles, wanted)
    arrays = arrays_among([name for name in wanted if name not in found])
    return len(found) + sum(len(arrays[stem]) for stem in matches(titles, list(arrays)))


def _with_spaces(layout: Layout, head: list[str]) -> Layout:
    """Takes spaces as delimiters too where the lines are equally wide only then."""
    if "\t" not in head[layout.start] or layout.delimiter in ",|":
        return layout
    lines = [line for line in head[layout.start :] if line.strip() and not is_comment(line)]
    uneven = len({len(split([line], layout.delimiter)) for line in lines}) > 1
    if uneven and len({len(split([line], SPACES)) for line in lines}) == 1:
        return layout._replace(delimiter=SPACES)
    return layout


def by_cells(head: list[str], starts: list[int]) -> Layout:
    """For a table whose titles are unknown, and which may have none. It starts at the first line that is no title."""
    comments = [i for i in starts if is_comment(head[i]) or (head[i].startswith("#") and i > starts[0] + 1)]
    body = [i for i in starts if i not in comments] or starts
    delimiter = _delimiter([head[i] for i in body])
    rows = [_trimmed(split(head[i : i + 1], delimiter)) for i in body]
    width, first = _commonest_width(rows), 0
    while first + 1 < len(rows) and _is_title(rows[first], rows[first + 1 :], width, delimiter):
        first += 1
    if _is_header(rows[first], rows[first + 1 :]):
        return Layout(body[first], delimiter)
    # NumPy writes its header as a comment. Any other comment is no part of the table.
    for i in reversed([i for i in comments if i < body[first]]):
        titles = split([head[i].removeprefix("# ")], delimiter)
        if filled(titles) in (width, width - 1) and _is_header(_trimmed(titles), rows[first:]):
            return Layout(i, delimiter)
    return Layout(body[first], delimiter, has_header=False)


def _delimiter(lines: list[str]) -> str:
    """Commas come late, since beside the others they are decimal marks or parts of names."""

    def widths(delimiter: str) -> list[int]:
        return [filled(split([line], delimiter)) for line in lines]

    def commonest(delimiter: str) -> int:
        return Counter(reversed(widths(delimiter))).most_common(1)[0][0]

    found = next((each for each in "\t;|," if commonest(each) > 1), SPACES)
    if found != "\t":
        return found
    rows = slice(min(2, len(lines) - 1), None)  # below a title and a header
    spaced = len(set(widths(SPACES)[rows])) == 1
    if commonest(PASTED) > commonest("\t"):
        return SPACES if spaced and len(set(widths(PASTED))) > 1 else PASTED
    uneven = len({len(split([line], "\t")) for line in lines[rows]}) > 1
    return SPACES if spaced and (uneven or 1 in widths("\t")[rows]) else "\t"


def _trimmed(cells: list[str]) -> list[str]:
    return cells[: filled(cells)]


def _commonest_width(rows: list[list[str]]) -> int:
    """Among equally common widths, that of the latest row, since titles come first."""
    return Counter(map(len, reversed(rows))).most_common(1)[0][0]


def _is_title(cells: list[str], below: list[list[str]], width: int, delimiter: str) -> bool:
    """A title is one cell or, where spaces part the cells, mostly words. A short row of data is not one."""
    if width > 1 and len(cells) == 1 and cells[0].strip().isdecimal():
        return _is_header(below[0], below[1:])  # the number of rows, as CelebA gives it
    if cells and cells[0].startswith("#") and len(cells) != width:
        return True
    if delimiter != SPACES:
        return width > 1 and len(cells) <= 1 and not any(map(is_number, cells))
    return len(cells) not in (width, width - 1) and 2 * sum(map(is_number, cells)) < len(cells)


def _is_header(first: list[str], rows: list[list[str]]) -> bool:
    """Whether the first row is unlike the rest."""
    width = _commonest_width(rows) if rows else len(first)
    titles = [""] * (len(first) == width - 1) + first  # R gives the column of names no title
    if not first or NAMING.fullmatch(folded(titles[0])) or not first[0].strip():
        return True
    columns = [set(column) for column in zip(*[row for row in rows if len(row) == len(titles)], strict=True)]
    words = [not is_number(title) and not is_missing(title) for title in titles]
    if not columns:
        return all(words)
    numeric = [all(is_number(cell) or is_missing(cell) for cell in column) for column in columns]
    named = [word for word, numbers in zip(words, numeric, strict=True) if numbers]
    if 2 * sum(named) >= len(named) > 0:  # one word among many numbers is a slip in a row of data
        return True
    new = [folded(title) not in set(map(folded, column)) for title, column in zip(titles, columns, strict=True)]
    if not named and all(new):
        return True
    # pandas numbers the columns of an array.
    return len(titles) > 2 and titles == list(map(str, range(len(titles)))) and new[-1]


def starts_with_row_name(row: list[str], header: list[str], any_name: bool) -> bool:
    """Whether a first column has no title at all, as R's row names and CelebA's file names have none."""
    if len(row) != len(header) + 1 or filled(header) != len(header) or filled(row) != len(row):
        return False
    is_name = not is_number(row[0]) and is_number(row[-1])
    return any_name or row[0] == "1" or is_name or bool(_FILE_NAME.fullmatch(row[0]))
