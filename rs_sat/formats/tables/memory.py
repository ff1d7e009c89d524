"""Tables in memory: data frames, dicts of columns, arrays, tensors and lists of rows."""

from __future__ import annotations

from collections.abc import Iterable, Iterator, Mapping, Sequence
from typing import Any, NamedTuple

from rs_sat import tuning
from rs_sat.errors import InputError, Location
from rs_sat.formats.python.values import flattened, native
from rs_sat.formats.tables.table import Batch, Table
from rs_sat.model.names import first_few

_PLAIN = {int, str, bool, float, type(None)}


class Snapshot(NamedTuple):
    """A table as NumPy arrays or plain lists, which a worker can read without the library that held it.

    With a `header`, `data` holds one column for each title. Without one, it holds the rows.
    """

    data: Sequence[Any]
    header: list[str] | None = None


def snapshot(table: Any, name: str) -> Snapshot:
    """Runs in the caller, outside the limits, so arrays are handed on as they are. `name` is for messages."""
    fields = getattr(getattr(table, "dtype", None), "names", None)
    titles = fields or getattr(table, "column_names", None) or getattr(table, "columns", ())
    header = list(table if isinstance(table, Mapping) else titles)
    if not header:
        rows = _portable(table)
        if not isinstance(rows, Iterable) or getattr(rows, "ndim", 1) == 0:
            raise InputError(
                f"expected worlds, found {rows!r:.60}; give a list, an array or a data frame", Location(name)
            )
        return Snapshot(rows if hasattr(rows, "ndim") else list(rows))  # type: ignore[arg-type]
    if len(set(header)) < len(header):
        twice = next(title for title in header if header.count(title) > 1)
        raise InputError(f"two columns are called {twice!r}; rename or remove one", Location(name))
    if header == list(range(len(header))) and hasattr(table, "to_numpy"):  # a frame made from an array has no names
        return Snapshot(_portable(table))
    columns = [_portable(table[title]) for title in header]
    if not all(hasattr(c, "__len__") and not isinstance(c, str) and len(c) == len(columns[0]) for c in columns):
        cause = "a dict must hold columns of one length, by name"
        raise InputError(f"{cause}; {{'where': CONDITION}} belongs in make_task or in a file", Location(name))
    if header == list(range(len(header))):
        return Snapshot(list(zip(*map(native, columns), strict=True)))
    return Snapshot(columns, list(map(str, header)))


def _portable(cells: Any) -> Any:
    """An array of NumPy, or else a list of plain Python objects."""
    if hasattr(cells, "detach") and hasattr(cells, "numpy"):
        if "bfloat" in str(getattr(cells, "dtype", "")):  # NumPy has no such type
            cells = cells.float()
        return cells.detach().cpu().numpy()  # here, since a worker cannot reach a tensor on a GPU
    if hasattr(cells, "to_numpy"):
        cells = cells.to_numpy()
    if getattr(getattr(cells, "dtype", None), "kind", "O") != "O":
        return cells
    cells = native(cells)
    if isinstance(cells, str) or not isinstance(cells, Iterable):
        return cells
    return [cell if type(cell) in _PLAIN or _is_plain_row(cell) else _plain(cell) for cell in cells]


def _is_plain_row(row: Any) -> bool:
    return type(row) in (tuple, list) and _PLAIN.issuperset(map(type, row))


def _plain(cell: Any) -> Any:
    cell = native(cell._asdict() if hasattr(cell, "_asdict") else cell)
    if isinstance(cell, Mapping):
        return {key: _plain(part) for key, part in cell.items()}
    return list(map(_plain, cell)) if isinstance(cell, list | tuple) else cell


class MemoryTable(Table):
    """Rows count from 0, as Python indexes them. Rows that have no names give the columns `in_order`."""

    _missing_column = "rename the columns so that there is one for every {kind}"
    _is_text = False

    def __init__(self, table: Snapshot, name: str, in_order: Sequence[str], kind: str = "slot") -> None:
        self._kind, (self._data, header) = kind, table
        if header is None and isinstance(self._data, list) and any(isinstance(row, Mapping) for row in self._data):
            rows = [row if isinstance(row, Mapping) else dict(zip(in_order, row, strict=False)) for row in self._data]
            keys = list(dict.fromkeys(key for row in rows for key in row))
            self._data, header = [[row.get(key) for row in rows] for key in keys], list(map(str, keys))
        self._by_column = header is not None
        self.size = len(self._data[0] if self._by_column else self._data)
        super().__init__(name, list(in_order) if header is None else header, -1, header is not None or any(in_order))

    def _place(self, line: int, column: int) -> Location:
        return Location(self.name if line == self.line else f"{self.name}, row {line}")

    def _batches(self) -> Iterator[Batch]:
        for start in range(0, self.size, tuning.TABLE_BATCH_ROWS):
            lines = range(start, min(start + tuning.TABLE_BATCH_ROWS, self.size))
            if self._by_column:
                yield Batch(lines, [native(column[lines.start : lines.stop]) for column in self._data])
            else:
                rows = map(self._flat, lines, native(self._data[lines.start : lines.stop]))
                yield Batch(lines, list(zip(*rows, strict=True)))

    def _flat(self, line: int, row: Any) -> Sequence[Any]:
        cells = row if _is_plain_row(row) else list(flattened(row, "").values())
        if len(cells) != len(self.header):
            cause = f"this row has {len(cells)} values for {len(self.header)} {self._kind}s"
            remedy = f"give them as {first_few(self.header)}" if self.has_header else "make all rows equally long"
            raise InputError(f"{cause}; {remedy}", self.at(line))
        return cells
