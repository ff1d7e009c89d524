"""CSV tables as spreadsheets, pandas, NumPy and R save them: the header, the rows and the values of cells."""

from __future__ import annotations

import csv
import re
import unicodedata
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import suppress
from decimal import Decimal
from itertools import chain, islice

from rs_sat.errors import InputError, Location, suggestion
from rs_sat.formats import files
from rs_sat.model.expr import Value

Row = tuple[int, list[str]]
"""The line on which a row ends, and its cells."""

_HEAD_LINES = 100
_DELIMITERS = ";,\t|"  # a lone column takes the first, so that its `3,0` is one cell
_NUMBER = re.compile(r"[-+]?[0-9]{1,100}(?:[.,][0-9]{0,100})?(?:e[-+]?[0-9]{1,2})?")
_THOUSANDS = re.compile(r"[-+]?[1-9][0-9]{0,2}[.,]000")  # one, or one thousand
_SCALAR = re.compile(r"(?:tensor|np\.[a-z]+[0-9]*)\(([^(),]+)\)")
_TRUTH = {  # spreadsheets save these in their user's language
    **dict.fromkeys(("true", "wahr", "vrai", "vero", "verdadero", "verdadeiro", "waar"), 1),
    **dict.fromkeys(("false", "falsch", "faux", "falso", "onwaar"), 0),
}


class Table:
    """A file that is read once. Its header is the first of the top lines that names the most of `wanted`.

    A header may lack some of them, or all: `find` tells which it has, and `require` insists.
    """

    def __init__(self, path: str, wanted: Sequence[str]) -> None:
        self.name = files.display_name(path)
        lines = files.lines(path)
        head = list(islice(lines, _HEAD_LINES))
        starts = [i for i, text in enumerate(head) if not re.fullmatch(r'(?:"?sep=.)?[\s,;|"]*', text)]
        if not starts:
            raise InputError("the file is empty; it needs a header that names its columns", self.at(1))
        start, delimiter = _header_start(head, starts, wanted)
        if delimiter == " ":
            head[start] = head[start].removeprefix("# ")
        self.above: list[Row] = [(i + 1, _split(head[i : i + 1], delimiter)) for i in starts if i < start]
        self._records = self._read(chain(head[start:], lines), delimiter, start)
        self.line = start + 1
        self.header = next(self._records, (0, [""]))[1]

    def at(self, line: int, column: int = 0) -> Location:
        """The place of a cell, from its index in the row."""
        return Location(self.name, line, column + 1)

    def find(self, names: Sequence[str]) -> dict[str, int]:
        """The index of the column of each name that has one."""
        found = matches(self.header, names)
        for name, (first, *others) in found.items():
            if others:
                titles = f"{self.header[first]!r} and {self.header[others[0]]!r}"
                message = f"two columns, {titles}, stand for {name!r}; rename or remove one"
                raise InputError(message, self.at(self.line, others[0]))
        return {name: columns[0] for name, columns in found.items()}

    def require(self, names: Sequence[str], kind: str, optional: Sequence[str] = ()) -> dict[str, int]:
        """As `find`, but each of `names` must have a column. `kind` is a noun for them, such as "slot"."""
        found = self.find([*names, *optional])
        for name in names:
            if name not in found:
                titles = ", ".join(repr(title[:40]) for title in self.header[:12]) + ", ..." * (len(self.header) > 12)
                remedy = f"a header must name every {kind}, with commas, semicolons or tabs between"
                raise InputError(f"no column for the {kind} {name!r} among {titles}; {remedy}", self.at(self.line))
        return found

    def rows(self) -> Iterator[Row]:
        """The rows that hold something. All are equally wide, and reach the last column that has a title."""
        titled, width = _filled(self.header), len(self.header)
        first = next(self._records, None)
        if first is None:
            return
        # Delimiters may trail the header or the rows, but a row unlike the rest may have its cells shifted.
        if titled <= len(first[1]) and _filled(first[1]) <= width:
            width = len(first[1])
        model = "the header" if width == len(self.header) else f"line {first[0]}"
        for row in chain([first], self._records):
            if len(row[1]) != width:
                message = f"this row has {len(row[1])} fields and {model} has {width}; give it one for each column"
                raise InputError(message, self.at(row[0], min(len(row[1]), width)))
            yield row

    def _read(self, lines: Iterable[str], delimiter: str, skipped: int) -> Iterator[Row]:
        reader = csv.reader(lines, delimiter=delimiter, strict=True, skipinitialspace=True)
        try:
            for cells in reader:
                if any(map(str.strip, cells)):
                    yield skipped + reader.line_num, cells
        except csv.Error as error:
            raise InputError(f"not valid CSV: {error}; check the quotes", self.at(skipped + reader.line_num)) from None


class Values:
    """Reads cells as values of one domain. `known` holds the spellings met so far, for loops that must be fast."""

    def __init__(self, domain: Iterable[Value]) -> None:
        self._domain = tuple(domain)
        self.known: dict[str, Value] = {str(value): value for value in self._domain}
        self._meant: dict[Value, list[Value]] = {}
        for value in self._domain:
            self._meant.setdefault(meaning(value), []).append(value)

    def get(self, cell: str) -> Value | None:
        """The one value that the cell can stand for, if there is one."""
        if cell in self.known:
            return self.known[cell]
        found = [self.known[cell.strip()]] if cell.strip() in self.known else self._meant.get(meaning(cell), [])
        return self.known.setdefault(cell, found[0]) if len(found) == 1 else None

    def read(self, cell: str, owner: str, location: Location) -> Value:
        """As `get`, or an error. `owner` is a phrase such as "the slot 'a'"."""
        value = self.get(cell)
        if value is None:
            remedy = ambiguity(cell) or suggestion(cell, map(str, self._domain))
            raise InputError(f"{cell[:60]!r} is not a value of {owner}; {remedy}", location)
        return value


def meaning(cell: Value) -> Value:
    """What all spellings of a value share: the integer, or else the name without case and outer spaces."""
    if isinstance(cell, int):
        return cell
    text = _folded(cell).replace("\N{MINUS SIGN}", "-")
    if scalar := _SCALAR.fullmatch(text):
        text = scalar[1]
    if _NUMBER.fullmatch(text) and not _THOUSANDS.fullmatch(text):
        number = Decimal(text.replace(",", "."))
        if number == int(number):
            return int(number)
    return _TRUTH.get(text, text)


def ambiguity(cell: str) -> str | None:
    """The remedy for a number that locales read differently."""
    text = cell.strip()
    if not _THOUSANDS.fullmatch(text):
        return None
    return f"{text} could mean {text[:-4]} or {text[:-4]}000, so write one of those"


def matches(titles: Sequence[str], names: Sequence[str]) -> dict[str, list[int]]:
    """The titles that spell each name best. Case and punctuation matter only where they tell two names apart."""
    found: dict[str, list[int]] = {}
    free = dict(enumerate(titles))
    keys: list[Callable[[str], str]] = [str.strip, _folded, _unpunctuated, _run_together]
    for key in keys:
        missing: dict[str, set[str]] = {}
        for name in names:
            if name not in found:
                missing.setdefault(key(name), set()).add(name)
        if not missing:
            break
        # A title may run indices together, but one that parts them must do so rightly.
        title_key = _unpunctuated if key is _run_together else key
        for column, title in list(free.items()):
            if (spelt := title_key(title)) and len(fitting := missing.get(spelt, ())) == 1:
                found.setdefault(next(iter(fitting)), []).append(column)
                del free[column]
    return found


def _folded(text: str) -> str:
    return unicodedata.normalize("NFKC", text).casefold().strip()


def _unpunctuated(title: str) -> str:
    """`b[0]`, `b_0` and `b0` are alike, but `c[1][11]` is not `c[11][1]`. NumPy puts `#` before its header."""
    spaced = re.sub(r"(?:^#|[\s_.,\[\]()\ufeff]|(?<=\w)-)+", " ", _folded(title))
    return re.sub(r"(?<![0-9]) | (?![0-9])", "", spaced)


def _run_together(title: str) -> str:
    return _unpunctuated(title).replace(" ", "")


def _header_start(head: list[str], starts: list[int], wanted: Sequence[str]) -> tuple[int, str]:
    """The index of the header's line, and the delimiter. Spaces come last, since they also split a title."""
    best, most = (starts[0], ","), (-1, 0)
    for delimiters in (_DELIMITERS, " "):
        for start in starts:
            for delimiter in delimiters:
                cells = _split(head[start:], delimiter)
                named = len(matches(cells, wanted))
                # Where no line names anything, the first of the widest is the likeliest header.
                score = named, len(cells) if delimiter != " " and (not named or start == best[0]) else 0
                if score > most:
                    best, most = (start, delimiter), (named, len(cells))
            if wanted and most[0] == len(set(wanted)):
                return best
    return best


def _split(lines: list[str], delimiter: str) -> list[str]:
    with suppress(csv.Error):
        return next(csv.reader(lines, delimiter=delimiter, skipinitialspace=True))
    return []


def _filled(cells: list[str]) -> int:
    """The number of cells, without the empty ones at the end."""
    return max((i + 1 for i, cell in enumerate(cells) if cell.strip()), default=0)
