"""A table of examples: the name of an item in the column of each slot, and the labels."""

from __future__ import annotations

from collections import Counter
from collections.abc import Sequence
from typing import Any

import numpy as np

from rs_sat import limits
from rs_sat.errors import InputError
from rs_sat.formats.items.names import item_in
from rs_sat.formats.tables.cells import is_padding
from rs_sat.formats.tables.counts import count_column, whole_count
from rs_sat.formats.tables.labels import LabelColumn, label_columns, label_groups
from rs_sat.formats.tables.memory import Snapshot
from rs_sat.formats.tables.opening import open_table
from rs_sat.formats.tables.ragged import check_no_gaps, padded
from rs_sat.formats.tables.rows import uncounted, why_no_count
from rs_sat.formats.tables.table import Batch, Table
from rs_sat.model.expr import Value
from rs_sat.model.items import NO_ITEM, Examples, Item, Shown
from rs_sat.model.lengths import is_optional
from rs_sat.model.rows import NO_LABEL
from rs_sat.model.task import Task

_MISSING_ITEM = "a missing item"


def read_examples(source: str | Snapshot | tuple[Snapshot, Snapshot], task: Task) -> Examples:
    """`source` may also be a pair of tables in memory: the items, and their labels."""
    names = [slot.name for slot in task.slots]
    table = open_table(source if isinstance(source, str) else _with_titles(source, task), names, "examples")
    table.optional = {slot.name for slot in task.lengths.optional}
    columns = table.require(names, "slot", optional=list(label_groups(task.labels, names)))
    taken = {*columns.values(), *table.array_columns}
    held = label_columns(table, task.labels, names, columns)
    if not held and task.labelled is None:
        cause = "no column holds the labels"
        raise InputError(f"{cause}; call it `label`, or give each label a column of its name", table.at(table.line))
    counted, batch = count_column(table, taken), _without_headers(table, table.whole())
    labels = _labels(table, batch, task, held)
    cells = [[_item(cell, is_optional(slot)) for cell in batch.columns[columns[slot.name]]] for slot in task.slots]
    has = [[item is not None for item in cells[slot.index]] for slot in task.lengths.optional]
    check_no_gaps(task.lengths, has, lambda row, slot: table.at(batch.lines[row], columns[names[slot]]))

    left_out = {row: NO_LABEL for row, shown in enumerate(labels) if held and shown.count(None) == len(shown)}
    for slot in task.slots:
        if not is_optional(slot):
            left_out |= {row: _MISSING_ITEM for row, item in enumerate(cells[slot.index]) if item is None}
    left_out |= uncounted(() if counted is None else batch.columns[counted])
    kept = [row for row in range(len(batch.lines)) if row not in left_out]
    use = table.use(len(kept), {*taken, *held, *([] if counted is None else [counted])}, Counter(left_out.values()))
    use.check(table.at(table.line))
    if not kept:
        raise InputError("the table has a header but no rows; add the examples", table.at(table.line))

    items: list[Item] = []
    types: list[str] = []
    places: dict[str, int] = {}
    shows = np.full((len(names), len(kept)), NO_ITEM)
    for column, kind in enumerate(task.slot_types):
        for position, row in enumerate(kept):
            item = cells[column][row]
            if item is None:
                continue
            place = shows[column, position] = places.setdefault(str(item), len(items))
            if place == len(items):
                items.append(item)
                types.append(kind)
            elif types[place] != kind:
                cause = f"the item {item!r} is in a slot of the type {kind} here, and of {types[place]} elsewhere"
                remedy = "an item has one value, so give it another name for each type"
                raise InputError(f"{cause}; {remedy}", table.at(batch.lines[row], columns[names[column]]))
    numbers: dict[Shown, int] = {}
    label_of = np.array([numbers.setdefault(labels[row], len(numbers)) for row in kept])
    counts = np.array(_counts(table, batch, counted, kept), np.int64)
    return Examples(items, types, shows, list(numbers), label_of, counts, use)


def _with_titles(source: Snapshot | tuple[Snapshot, Snapshot], task: Task) -> Snapshot:
    """Rows in memory that have no titles hold the slots in order, and then the labels."""
    names, size = [slot.name for slot in task.slots], len(task.labels)
    if isinstance(source, Snapshot):
        if source.header is not None or any(isinstance(row, dict) for row in source.data[:1]):
            return source
        rows = source.data.tolist() if hasattr(source.data, "tolist") else source.data
        if not all(isinstance(row, list | tuple) and row for row in rows):
            raise InputError("examples must be rows that hold the items of the slots in order, and then the label")
        ends = [size if len(row) == len(names) + size else 1 for row in rows]
        labels = [row[-1] if end == 1 else list(row[-end:]) for row, end in zip(rows, ends, strict=True)]
        source = Snapshot([row[:-end] for row, end in zip(rows, ends, strict=True)]), Snapshot(labels)
    items, given = source
    if items.header is None:
        table = open_table(padded(items, task.lengths, "examples"), names, "examples")
        items = Snapshot(table.whole().columns, table.header)
    titles, columns = (["label"], [given.data]) if given.header is None else (given.header, list(given.data))
    if len(columns[0]) != len(items.data[0]):
        raise InputError(f"there are {len(items.data[0]):,} rows of items and {len(columns[0]):,} labels; match them")
    return Snapshot([*items.data, *columns], [*(items.header or ()), *titles])


def _without_headers(table: Table, batch: Batch) -> Batch:
    """Appending to a file leaves repeats of its header behind."""
    header = table.header
    suspects = [row for row, cell in enumerate(batch.columns[0]) if isinstance(cell, str) and cell == header[0]]
    repeats = {row for row in suspects if [column[row] for column in batch.columns[: len(header)]] == header}
    if not repeats:
        return batch
    kept = [row for row in range(len(batch.lines)) if row not in repeats]
    return Batch([batch.lines[row] for row in kept], [[column[row] for row in kept] for column in batch.columns])


def _item(cell: Any, may_be_absent: bool) -> Item | None:
    return None if may_be_absent and is_padding(cell) else item_in(cell)


def _labels(table: Table, batch: Batch, task: Task, held: dict[int, list[int]]) -> list[Shown]:
    found: list[list[Value | None]] = [[None] * len(batch.lines) for _ in task.labels]
    for column, indices in held.items():
        reader = LabelColumn(table.header[column], indices, task.labels)
        read: dict[str, list[Value | None]] = {}
        for row, cell in enumerate(batch.columns[column]):
            key = repr(cell)
            if key not in read:
                read[key] = reader.shown(cell, table.at(batch.lines[row], column), pad=bool(task.lengths))
            for index, value in zip(indices, read[key], strict=True):
                found[index][row] = value if value is not None else found[index][row]
    return list(zip(*found, strict=True)) if found else [()] * len(batch.lines)


def _counts(table: Table, batch: Batch, column: int | None, kept: Sequence[int]) -> list[int]:
    if column is None:
        return [1] * len(kept)
    counts, total = [], 0
    for row in kept:
        count = whole_count(batch.columns[column][row])
        total += count or 0
        if count is None or total > limits.ROW_TOTAL:
            raise InputError(why_no_count(batch.columns[column][row]), table.at(batch.lines[row], column))
        counts.append(count)
    return counts
