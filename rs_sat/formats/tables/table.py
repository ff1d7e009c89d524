"""What every table has, wherever it comes from: a header, and its cells in batches of columns."""

from __future__ import annotations

import gc
from abc import ABC, abstractmethod
from collections.abc import Collection, Iterator, Mapping, Sequence
from contextlib import contextmanager
from itertools import takewhile
from typing import Any, NamedTuple

from rs_sat.errors import InputError, Location
from rs_sat.formats.python.values import flattened, native
from rs_sat.formats.tables.cells import elements, is_missing
from rs_sat.formats.tables.titles import matches
from rs_sat.language.names import split_name
from rs_sat.model.lengths import misfit
from rs_sat.model.names import first_few
from rs_sat.model.rows import TableUse


@contextmanager
def no_collection() -> Iterator[None]:
    """Rows form no cycles, and searching a growing table for some would take half of the time."""
    enabled = gc.isenabled()
    gc.disable()
    try:
        yield
    finally:
        if enabled:
            gc.enable()


class Batch(NamedTuple):
    """Some rows, turned into columns so that the loops over them run in C. `lines` says where each row stands."""

    lines: Sequence[int]
    columns: list[Sequence[Any]]


class Table(ABC):
    """A table that is read once. `line` is where its header stands. Without a header, every title is empty."""

    _missing_column = "a header must name every {kind}, in a file with commas, semicolons or tabs between"
    _is_text = True  # whether every cell is text

    def __init__(self, name: str, header: list[str], line: int, has_header: bool = True) -> None:
        self.name, self.header, self.line, self.has_header = name, header, line, has_header
        self.above: list[tuple[int, list[str]]] = []  # the lines of a file above its header
        self.optional: Collection[str] = ()  # the names that a row may lack, past the end of a varying array
        self._arrays: dict[int, list[str]] = {}  # the columns that hold whole arrays, and the names of their elements

    @abstractmethod
    def _place(self, line: int, column: int) -> Location: ...

    @abstractmethod
    def _batches(self) -> Iterator[Batch]:
        """Each batch has one column for each title of the header."""

    def at(self, line: int, column: int = 0) -> Location:
        """The place of a cell, from its line and its index among a batch's columns."""
        origins = [*range(len(self.header)), *[origin for origin, names in self._arrays.items() for _ in names]]
        return self._place(line, origins[column] if column < len(origins) else column)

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
        """As `find`, but each of `names` must have a column. `kind` is a noun for them, such as "slot".

        One column `x` may hold all of `x[0]`, `x[1]` and so on. The batches then get a further column for each.
        """
        self._check_longest(names)
        found = self.find([*names, *optional])
        arrays = arrays_among([name for name in names if name not in found])
        width = len(self.header)
        for stem, column in self.find([*found, *arrays]).items():
            if stem in arrays and stem not in names:
                self._arrays[column] = arrays[stem]
                found |= {name: index for index, name in enumerate(arrays[stem], width)}
                width += len(arrays[stem])
        for name in names:
            if name not in found:
                titles = first_few([repr(title[:40]) for title in self.header])
                remedy = self._missing_column.format(kind=kind)
                raise InputError(f"no column for the {kind} {name!r} among {titles}; {remedy}", self.at(self.line))
        return found

    def _check_longest(self, names: Sequence[str]) -> None:
        """To ignore a column past the longest form of a varying array would cut examples short."""
        for stem, slots in arrays_among(names).items():
            beyond = f"{stem}[{len(slots)}]"
            if slots[-1] in self.optional and (found := matches(self.header, [*names, beyond]).get(beyond)):
                cause = f"the column {self.header[found[0]]!r} lies past the longest {stem}, which ends at {slots[-1]}"
                raise InputError(f"{cause}; declare a greater length, or remove it", self.at(self.line, found[0]))

    @property
    def array_columns(self) -> Collection[int]:
        """The columns that `require` found to hold whole arrays."""
        return self._arrays.keys()

    def columns_in_place(self) -> list[int]:
        """The indices of a batch's columns, with the elements of each array in the place of the column that held it."""
        added = iter(range(len(self.header), len(self.header) + sum(map(len, self._arrays.values()))))
        parts = {column: [next(added) for _ in names] for column, names in self._arrays.items()}
        return [index for column in range(len(self.header)) for index in parts.get(column, [column])]

    def batches(self) -> Iterator[Batch]:
        for lines, columns in self._batches():
            for column, names in self._arrays.items():
                cells = zip(lines, columns[column], strict=True)
                columns += zip(*[self._elements(cell, names, line, column) for line, cell in cells], strict=True)
            yield Batch(lines, columns)

    def whole(self) -> Batch:
        """All the rows as one batch."""
        lines: list[int] = []
        columns: list[list[Any]] = [[] for _ in range(len(self.header) + sum(map(len, self._arrays.values())))]
        spellings: dict[str, str] = {}  # equal texts are held once, which saves most of the memory
        with no_collection():
            for batch in self.batches():
                lines += batch.lines
                for column, cells in zip(columns, batch.columns, strict=True):
                    column += map(spellings.setdefault, cells, cells) if self._is_text else cells
        return Batch(lines, list(columns))

    def use(self, rows: int, read: Collection[int], left_out: Mapping[str, int] | None = None) -> TableUse:
        """The record of a reading that used so many rows, and the columns of these indices."""
        read = {*read, *self._arrays}
        titles = [title.strip() or f"column {i + 1}" for i, title in enumerate(self.header) if i not in read]
        if self.has_header:  # delimiters may trail a header
            trailing = takewhile(
                lambda i: i not in read and not self.header[i].strip(), reversed(range(len(self.header)))
            )
            titles = titles[: len(titles) - len(list(trailing))]
        reasons = {reason: number for reason, number in (left_out or {}).items() if number}
        return TableUse(self.name, rows, tuple(reasons.items()), tuple(titles))

    def _elements(self, cell: Any, names: list[str], line: int, column: int) -> list[Any]:
        stem, parts = split_name(names[0])[0], elements(cell)
        if names[-1] in self.optional:
            return self._padded(cell, names, line, column)
        if is_missing(cell):
            return [None] * len(names)
        found = dict(zip(names, parts, strict=True)) if len(parts) == len(names) else {}
        if found and not isinstance(cell, str):
            found = flattened(cell, stem)
        if found.keys() != set(names):
            message = f"{cell!r:.60} does not have the shape of the array {stem!r}; correct it"
            raise InputError(message, self.at(line, column))
        return [found[name] for name in names]

    def _padded(self, cell: Any, names: list[str], line: int, column: int) -> list[Any]:
        """The elements of a varying array. In memory each may be a row of scores."""
        parts = list(native(cell)) if isinstance(native(cell), list | tuple) else elements(cell)
        shortest = sum(name not in self.optional for name in names)
        if not shortest <= len(parts) <= len(names):
            raise InputError(misfit(split_name(names[0])[0], len(parts), shortest, len(names)), self.at(line, column))
        return [*parts, *[None] * (len(names) - len(parts))]


def arrays_among(names: Sequence[str]) -> dict[str, list[str]]:
    """The name of each array that has elements among these names, with those elements."""
    arrays: dict[str, list[str]] = {}
    for name in names:
        stem = split_name(name)[0]
        if stem != name:
            arrays.setdefault(stem, []).append(name)
    return arrays
