"""Predictions as a caller gives them, handed to a worker and opened there as a table."""

from __future__ import annotations

import os
from collections.abc import Iterable, Iterator, Mapping, Sequence
from typing import Any, NamedTuple

from rs_sat.errors import InputError, Location
from rs_sat.formats.python.values import flattened
from rs_sat.formats.tables.memory import MemoryTable, Snapshot, snapshot
from rs_sat.formats.tables.table import Batch, Table

NAME = "predictions"


class Pair(NamedTuple):
    true: Snapshot
    predicted: Snapshot


Source = str | Snapshot | Pair


def portable(predictions: Any) -> Source:
    """What a worker can read without the library that held it. This runs outside the limits, so it reads no rows."""
    if isinstance(predictions, str | os.PathLike):
        return str(os.fspath(predictions))
    if isinstance(predictions, tuple) and len(predictions) == 2:
        return Pair(*map(_snapshot, predictions))
    if hasattr(predictions, "to_frame") and hasattr(predictions, "index"):  # such as the result of `value_counts`
        predictions = predictions.to_frame(predictions.name or "count")
    table = _snapshot(predictions)
    if not (titles := _row_titles(predictions)):
        return table
    return snapshot(titles | {str(title): predictions[title] for title in predictions.columns}, NAME)


def _snapshot(given: Any) -> Snapshot:
    if isinstance(given, str | bytes) or not (isinstance(given, Iterable) or hasattr(given, "columns")):
        forms = "a path, a data frame, a pair (true, predicted) of arrays, or a confusion matrix"
        raise InputError(f"expected predictions, found {given!r:.60}; give {forms}", Location(NAME))
    return snapshot(given, NAME)


def _row_titles(frame: Any) -> dict[str, Any]:
    """The index of a pandas frame as columns, unless it only numbers the rows. A cross-table has its titles there."""
    index: Any = getattr(frame, "index", None)
    if not hasattr(index, "names"):
        return {}
    if index.names != [None]:
        return {str(name or ""): index.get_level_values(level) for level, name in enumerate(index.names)}
    if frame.columns.name is not None:
        return {f"\\{frame.columns.name}": index}  # a corner says what goes down, and then what goes across
    import numpy as np

    return {} if np.array_equal(index, np.arange(len(index))) else {"": index}


def has_titles(table: Snapshot) -> bool:
    return table.header is not None or any(isinstance(row, Mapping) for row in table.data[:1])


def opened(table: Snapshot) -> MemoryTable:
    """Columns that have no titles get their numbers."""
    rows: Any = table.data
    width = len(flattened(rows[0], "")) if len(rows) and not has_titles(table) else 0
    numbers = list(map(str, range(width)))
    if width and hasattr(rows, "reshape"):  # an array is read far faster by column
        table = Snapshot(list(rows.reshape(-1, width).T), numbers)
    return MemoryTable(table, NAME, numbers, "column")


class PairedTable(Table):
    """The true and the predicted values side by side. One value a row is a concept, unless the Task has one slot."""

    def __init__(self, pair: Pair, slots: Sequence[str]) -> None:
        self._sides = true, predicted = [opened(side) for side in pair]
        if true.size != predicted.size:
            counts = f"{true.size:,} true worlds and {predicted.size:,} predicted"
            raise InputError(f"there are {counts}; give as many of each", Location(NAME))
        if len(true.header) != len(predicted.header):
            counts = f"{len(true.header)} true values and {len(predicted.header)} predicted"
            remedy = "give one for each slot, and take the argmax of probabilities"
            raise InputError(f"a row has {counts}; {remedy}", Location(NAME))
        titles = [table.header for table, side in zip(self._sides, pair, strict=True) if has_titles(side)] or [[*slots]]
        if len(titles[0]) == len(true.header):
            sides = ("true_", titles[0]), ("pred_", titles[-1])
            header = [prefix + title.removeprefix(prefix) for prefix, own in sides for title in own]
        elif len(true.header) <= 1:
            header = ["true", "pred"]
        else:
            cause = f"a row has {len(true.header)} values for {len(slots)} slots"
            raise InputError(f"{cause}; give one for each slot, or two flat arrays of concepts", Location(NAME))
        super().__init__(header, true.line)

    def _place(self, line: int, column: int) -> Location:
        return self._sides[0].at(line)

    def _batches(self) -> Iterator[Batch]:
        for true, predicted in zip(*[side.batches() for side in self._sides], strict=True):
            yield Batch(true.lines, true.columns + predicted.columns)
