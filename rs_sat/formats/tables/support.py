"""A support from a table: a column for each slot, matched by name, and perhaps columns of labels and counts."""

from __future__ import annotations

import gc
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from functools import partial
from itertools import compress
from typing import Any

from rs_sat import limits
from rs_sat.errors import InputError, Location
from rs_sat.formats.tables.cells import SlotValues, Values
from rs_sat.formats.tables.csv_file import CsvTable
from rs_sat.formats.tables.labels import LabelColumn, label_groups
from rs_sat.formats.tables.memory import MemoryTable, Snapshot
from rs_sat.formats.tables.ragged import check_no_gaps, padded
from rs_sat.formats.tables.rows import RowCollector
from rs_sat.formats.tables.table import Batch, Table, arrays_among
from rs_sat.formats.tables.titles import matches
from rs_sat.model.expr import Value, Variable
from rs_sat.model.lengths import ABSENT, Lengths
from rs_sat.model.problem import Label
from rs_sat.model.rows import Observed, RowCounts
from rs_sat.model.task import World


@contextmanager
def _no_collection() -> Iterator[None]:
    """Rows form no cycles, and searching the growing support for some would take half of the time."""
    enabled = gc.isenabled()
    gc.disable()
    try:
        yield
    finally:
        if enabled:
            gc.enable()


@_no_collection()
def read_support(
    source: str | Snapshot, slots: Sequence[Variable], labels: Sequence[Label]
) -> tuple[tuple[World, ...], RowCounts]:
    """The distinct worlds of a CSV file or of a table in memory, in order, and what else its rows say."""
    names, lengths = [slot.name for slot in slots], Lengths(slots)
    table: Table
    if isinstance(source, Snapshot):
        table = MemoryTable(padded(source, lengths, "support"), "support", names)
    else:
        table = CsvTable(source, names)
    table.optional = {slot.name for slot in lengths.optional}
    groups = label_groups(labels, names)
    columns = table.require(names, "slot", optional=list(groups))
    checked = {
        columns[t]: LabelColumn(table.header[columns[t]], groups[t], labels, slots) for t in groups if t in columns
    }
    counted, rows = _count_column(table, [*columns, *arrays_among(names)]), RowCollector()
    for batch, worlds in _WorldReader(table, slots, columns).batches():
        wrong: dict[int, Observed] = {}
        for column, reader in checked.items():
            for row, observed in reader.wrong(
                batch.columns[column], worlds, partial(_place, table, batch, column)
            ).items():
                wrong[row] = tuple(sorted((dict(wrong.get(row, ())) | dict(observed)).items()))
            rows.first_wrong = rows.first_wrong or reader.first_wrong
        if counted is None:
            rows.add(worlds, wrong)
        else:
            rows.add(worlds, wrong, batch.columns[counted], partial(_place, table, batch, counted))
        if len(rows.positions) > limits.SUPPORT_ROWS:
            message = f"the support has over {limits.SUPPORT_ROWS:,} worlds; describe it with `where`, or use `all`"
            raise InputError(message, table.at(batch.lines[-1]))
    if not rows.size and not (isinstance(source, Snapshot) and source.header is None):
        raise InputError("the table has a header but no rows; add the training worlds", table.at(table.line))
    return rows.finish()


def _count_column(table: Table, taken: list[str]) -> int | None:
    """A slot or a label that is called `count` comes first."""
    return None if "count" in taken else matches(table.header, [*taken, "count"]).get("count", [None])[0]


def _place(table: Table, batch: Batch, column: int, row: int) -> tuple[int, Location]:
    return batch.lines[row], table.at(batch.lines[row], column)


class _WorldReader:
    """Most batches are only looked up among the spellings that earlier ones had."""

    def __init__(self, table: Table, slots: Sequence[Variable], columns: dict[str, int]) -> None:
        self._table, self._lengths = table, Lengths(slots)
        domains = {id(slot.domain): slot.domain for slot in slots}
        values = {key: SlotValues(domain) for key, domain in domains.items()}
        self._fields = [(columns[slot.name], values[id(slot.domain)], f"the slot {slot.name!r}") for slot in slots]

    def batches(self) -> Iterator[tuple[Batch, list[World]]]:
        for line, cells in self._table.above:
            if self._is_world(cells):
                message = f"this row is data, but the header is on line {self._table.line}; move the header above it"
                raise InputError(message, self._table.at(line))
        for batch in self._table.batches():
            try:
                columns = [map(values.known.__getitem__, batch.columns[i]) for i, values, _ in self._fields]
                worlds = list(zip(*columns, strict=True))
            except (KeyError, TypeError):
                batch, worlds = self._row_by_row(batch)
            if worlds:
                has = [[world[slot.index] != ABSENT for world in worlds] for slot in self._lengths.optional]
                check_no_gaps(self._lengths, has, partial(self._place, batch))
                yield batch, worlds

    def _place(self, batch: Batch, row: int, slot: int) -> Location:
        return self._table.at(batch.lines[row], self._fields[slot][0])

    def _row_by_row(self, batch: Batch) -> tuple[Batch, list[World]]:
        """Leaves out any repeat of the header, which appending to a file leaves behind."""
        rows, header = list(zip(*batch.columns, strict=True)), tuple(self._table.header)
        kept = [row[: len(header)] != header or self._is_world(row) for row in rows]
        worlds = [
            tuple([self._value(row[i], values, owner, line, i) for i, values, owner in self._fields])
            for line, row in compress(zip(batch.lines, rows, strict=True), kept)
        ]
        return Batch(list(compress(batch.lines, kept)), [list(compress(c, kept)) for c in batch.columns]), worlds

    def _value(self, cell: Any, values: Values, owner: str, line: int, column: int) -> Value:
        found = values.get(cell)
        return values.read(cell, owner, self._table.at(line, column)) if found is None else found

    def _is_world(self, cells: Sequence[Any]) -> bool:
        return all(i < len(cells) and values.get(cells[i]) is not None for i, values, _ in self._fields)
