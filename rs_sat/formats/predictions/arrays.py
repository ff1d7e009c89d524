"""Predictions in memory, opened as a table whose columns stay arrays. A cell may hold a row of scores."""

from __future__ import annotations

from collections.abc import Iterator, Mapping, Sequence
from contextlib import suppress
from math import prod
from typing import Any

import numpy as np

from rs_sat import tuning
from rs_sat.errors import InputError, Location
from rs_sat.formats.predictions.sources import NAME, Arrays, SourcePair
from rs_sat.formats.python.values import flattened, native
from rs_sat.formats.tables.memory import MemoryTable, Snapshot
from rs_sat.formats.tables.ragged import padded
from rs_sat.formats.tables.table import Batch, arrays_among
from rs_sat.formats.tables.titles import matches
from rs_sat.model.columns import Column
from rs_sat.model.expr import Variable
from rs_sat.model.lengths import Lengths

_PLACE = Location(NAME)


def is_numeric(cells: Any) -> bool:
    return isinstance(cells, np.ndarray) and cells.dtype.kind in "iufb"


class ArrayTable(MemoryTable):
    """Columns that have no titles get their numbers."""

    def __init__(self, given: Snapshot) -> None:
        table = given
        rows: Any = table.data
        width = len(flattened(rows[0], "")) if len(rows) and not has_titles(table) else 0
        numbers = list(map(str, range(width)))
        if width and hasattr(rows, "reshape"):  # an array is read far faster by column
            table = Snapshot(list(rows.reshape(-1, width).T), numbers)
        super().__init__(table, NAME, numbers, "column")
        self.has_header = has_titles(given)

    def columns(self) -> list[Any]:
        if self._by_column:
            return list(self._data)
        batches = list(super()._batches())
        return [[cell for batch in batches for cell in batch.columns[i]] for i in range(len(self.header))]

    def split_arrays(self, named: Mapping[str, Variable]) -> None:
        """Where one column holds a whole array of these slots, gives each slot a column."""
        if not self._by_column:
            return
        found = matches(self.header, list(named))
        arrays = arrays_among([name for name in named if name not in found])
        holders = matches(self.header, list(arrays))
        for stem, (index, *others) in sorted(holders.items(), key=lambda item: item[1], reverse=True):
            cells = _as_array(self._data[index])
            if not others and is_numeric(cells) and (parts := _by_slot(cells, [named[name] for name in arrays[stem]])):
                self._data = [*self._data[:index], *parts, *self._data[index + 1 :]]
                self.header = [*self.header[:index], *arrays[stem], *self.header[index + 1 :]]

    def _batches(self) -> Iterator[Batch]:
        if not self._by_column:
            yield from super()._batches()
            return
        for start in range(0, self.size, tuning.TABLE_BATCH_ROWS):
            lines = range(start, min(start + tuning.TABLE_BATCH_ROWS, self.size))
            parts = [column[lines.start : lines.stop] for column in self._data]
            yield Batch(lines, [part if is_numeric(part) else native(part) for part in parts])


def has_titles(table: Snapshot) -> bool:
    return table.header is not None or any(isinstance(row, Mapping) for row in table.data[:1])


def side_by_side(pair: SourcePair, slots: Sequence[Variable], lengths: Lengths) -> ArrayTable:
    """The true and the predicted values as one table. One value a row is a concept, unless the Task has one slot."""
    if lengths:
        pair = SourcePair(_by_name(pair.true, lengths), _by_name(pair.predicted, lengths))
    true_titles, true = _columns(pair.true, slots, None)
    rows = len(true[0]) if true else 0
    single = len(true) == 1 and len(slots) != 1 and not true_titles
    titles, predicted = _columns(pair.predicted, () if single else slots, rows, scores_of_one=single)
    if rows != (size := len(predicted[0]) if predicted else 0):
        raise InputError(f"there are {rows:,} true worlds and {size:,} predicted; give as many of each", _PLACE)
    names = [slot.name for slot in slots]
    if len(true) != len(predicted) and not (titles and (true_titles or len(true) == len(slots))):
        shapes = "rows x slots, or rows x slots x values for probabilities"
        cause = f"a row has {len(true)} true values and {len(predicted)} predicted"
        raise InputError(f"{cause}; give one for each slot: the shape {shapes}", _PLACE)
    if true_titles or titles or len(true) == len(slots):
        first = true_titles or (names if len(true) == len(slots) else titles) or names
        sides = ("true_", first), ("pred_", titles or first)
        header = [prefix + title.removeprefix(prefix) for prefix, own in sides for title in own]
    elif len(true) <= 1:
        header, true, predicted = ["true", "pred"], true or [[]], predicted or [[]]
    else:
        cause = f"a row has {len(true)} values for {len(slots)} slots"
        raise InputError(f"{cause}; give one for each slot, or two flat arrays of concepts", _PLACE)
    return ArrayTable(Snapshot([*true, *predicted], header) if header else Snapshot([]))


def _by_name(side: Snapshot | Arrays, lengths: Lengths) -> Snapshot | Arrays:
    """Rows of different lengths as a column for each slot. An array of numbers has its padding already."""
    if isinstance(side, Arrays):
        side = Snapshot(list(map(native, side.parts)))
    if has_titles(side) or is_numeric(side.data) or not any(isinstance(row, list | tuple) for row in side.data):
        return side
    names, rows = [slot.name for slot in lengths.variables], padded(side, lengths, NAME).data
    for line, row in enumerate(rows):
        if len(row) != len(names):
            raise InputError(f"row {line} does not fit the slots; give one item for each slot or array", _PLACE)
    return Snapshot(list(map(list, zip(*rows, strict=True))), names)


def _columns(
    side: Snapshot | Arrays, slots: Sequence[Variable], rows: int | None, scores_of_one: bool = False
) -> tuple[list[str] | None, list[Any]]:
    """The titles of one side, if it has any, and its columns. `rows` is how many are expected, if that is known."""
    if isinstance(side, Arrays):
        if _one_for_each_slot(side.parts, slots, rows):
            return None, side.parts
        stacked = _as_array(side.parts)
        side = Snapshot(stacked if is_numeric(stacked) else list(map(native, side.parts)))
    if not has_titles(side):
        data = _as_array(side.data)
        if rows not in (None, len(data)) and len(data) == len(slots) and all(_length(part) == rows for part in data):
            return None, list(data)  # the slots come first, as after stacking a list of them
        if is_numeric(data) and data.size:
            if scores_of_one and data.ndim == 2:
                return None, [data]
            return None, _by_slot(data, slots) or _plain_columns(data, slots)
    table = ArrayTable(side)
    return table.header if has_titles(side) else None, table.columns()


def _one_for_each_slot(parts: Sequence[Column], slots: Sequence[Variable], rows: int | None) -> bool:
    if len(parts) != len(slots) or len({len(part) for part in parts}) > 1:
        return False
    if rows is not None and rows != len(parts):
        return True
    if len({part.shape for part in parts}) > 1:
        return True
    if len(parts[0]) == len(parts) > 1 and parts[0].size > len(slots):
        cause = f"these {len(parts)} arrays could each be a row or a slot"
        raise InputError(f"{cause}; give one array of rows x slots x values, or a dict by slot", _PLACE)
    return len(parts) == 1 == len(parts[0]) or (rows is None and parts[0].size != len(slots))


def _by_slot(data: Column, slots: Sequence[Variable]) -> list[Column]:
    """A column for each slot, of values or of rows of scores. None at all if the shape does not fit the slots."""
    sizes, shape = [len(slot.domain) for slot in slots], data.shape[1:]
    if not slots or not data.size:
        return []
    if prod(shape) == len(slots):
        return list(data.reshape(len(data), -1).T)
    if len(shape) == 1:  # the scores of all slots, one after the other
        return np.split(data, np.cumsum(sizes)[:-1], axis=1) if shape[0] == sum(sizes) else []
    if shape and (shape[-1] != max(sizes) or prod(shape[:-1]) != len(slots)):
        data = np.moveaxis(data, 1, -1)  # the layout of torch's cross-entropy
    if data.shape[-1] != max(sizes) or prod(data.shape[1:-1]) != len(slots):
        return []
    scores = data.reshape(len(data), len(slots), -1)
    return [scores[:, slot, :size] for slot, size in enumerate(sizes)]  # smaller types are padded to the largest


def _plain_columns(data: Column, slots: Sequence[Variable]) -> list[Column]:
    if data.ndim > 2 and slots and data[0].size > 1:
        wanted = (len(data), len(slots), max(len(slot.domain) for slot in slots))
        cause = f"an array has the shape {data.shape}, which does not fit the slots"
        raise InputError(f"{cause}; give {wanted[:2]} for concepts, or {wanted} for probabilities", _PLACE)
    return list(data.reshape(len(data), -1).T)


def _as_array(cells: Any) -> Any:
    """Nested lists of numbers as an array, and anything else as it is."""
    if not isinstance(cells, np.ndarray):
        with suppress(ValueError, TypeError):  # rows of unequal length
            array = np.array(cells)
            if is_numeric(array) and not (array.size and np.abs(array.astype(float)).max() > 2**53):
                return array
    return cells


def _length(part: Any) -> int | None:
    return len(part) if isinstance(part, list) or getattr(part, "ndim", None) else None
