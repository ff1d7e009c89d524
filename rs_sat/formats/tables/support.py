"""A support from a table: a column for each slot, matched by name, and perhaps columns of labels and counts."""

from __future__ import annotations

from collections.abc import Callable, Iterator, Sequence
from dataclasses import replace
from functools import partial
from itertools import compress
from typing import Any

import numpy as np

from rs_sat import limits
from rs_sat.errors import InputError, Location
from rs_sat.formats.support import Rules
from rs_sat.formats.tables.counts import count_column, whole_count
from rs_sat.formats.tables.labels import CheckedRows, Findings, LabelColumn, label_columns, label_groups
from rs_sat.formats.tables.memory import Snapshot
from rs_sat.formats.tables.opening import open_table
from rs_sat.formats.tables.places import MISSING, Places
from rs_sat.formats.tables.ragged import check_no_gaps, padded
from rs_sat.formats.tables.rows import RowCollector, uncounted
from rs_sat.formats.tables.table import Batch, Table, no_collection
from rs_sat.formats.tables.titles import LABEL_TITLES, titled
from rs_sat.model.columns import Column, evaluate_columns
from rs_sat.model.expr import Variable
from rs_sat.model.lengths import ABSENT, Lengths
from rs_sat.model.rows import NO_CONCEPT, NO_LABEL, SOME_LABELS, UNLABELLED, Observed, RowCounts
from rs_sat.model.task import World

Place = Callable[[int], tuple[int, Location]]
"""The number of a batch's row, and the place of one of its cells."""

TO_IDENTIFY = "If you have only labels and no true concepts, use `identify`"
_FEWEST_NUMBERED = 6  # fewer counts could well go 1, 2, 3


@no_collection()
def read_support(
    source: str | Snapshot, slots: Sequence[Variable], rules: Rules
) -> tuple[tuple[World, ...], RowCounts]:
    """The distinct worlds of a CSV file or of a table in memory, in order, and what else its rows say."""
    table, names = _opened(source, slots), [slot.name for slot in slots]
    try:
        columns = table.require(names, "slot", optional=list(label_groups(rules.labels, names)))
    except InputError as error:
        if table.find(names) or not any(titled(table.header, titles) for titles in LABEL_TITLES):
            raise
        raise InputError(f"{error.message}. {TO_IDENTIFY}", error.location) from None
    taken = {*columns.values(), *table.array_columns}
    held = label_columns(table, rules.labels, names, columns)
    readers = {column: LabelColumn(table.header[column], indices, rules.labels) for column, indices in held.items()}
    counted, rows = count_column(table, taken), RowCollector()
    for batch, worlds, places, incomplete in _WorldReader(table, slots, columns).batches():
        if counted is not None and not rows.size and _numbers_the_rows(table.header[counted], batch.columns[counted]):
            counted = None
        counts = () if counted is None else batch.columns[counted]
        labels = [(reader, batch.columns[i], partial(_place, table, batch, i)) for i, reader in readers.items()]
        found = supervision(worlds, places, incomplete | uncounted(counts), rules, labels)
        rows.add(worlds, found.wrong, counts, partial(_place, table, batch, counted or 0), found.left_out)
        for reader in readers.values():
            rows.first_wrong = rows.first_wrong or reader.first_wrong
        if len(rows.positions) > limits.SUPPORT_ROWS:
            message = f"the support has over {limits.SUPPORT_ROWS:,} worlds; describe it with `where`, or use `all`"
            raise InputError(message, table.at(batch.lines[-1]))
    if not rows.size and not (isinstance(source, Snapshot) and source.header is None):
        raise InputError("the table has a header but no rows; add the training worlds", table.at(table.line))
    use = table.use(rows.used, {*taken, *held, *([] if counted is None else [counted])}, rows.left_out)
    use.check(table.at(table.line))
    support, counts_of_rows = rows.finish()
    return support, replace(counts_of_rows, use=use)


@no_collection()
def worlds_in(source: str | Snapshot, slots: Sequence[Variable]) -> tuple[World, ...]:
    """The distinct worlds that a table lists, whatever its labels and counts say."""
    table = _opened(source, slots)
    found: dict[World, None] = {}
    reader = _WorldReader(table, slots, table.require([slot.name for slot in slots], "slot"))
    for _, worlds, _, incomplete in reader.batches():
        found.update((world, None) for row, world in enumerate(worlds) if row not in incomplete)
    return tuple(found)


def supervision(
    worlds: Sequence[World],
    places: Sequence[Column],
    unusable: dict[int, str],
    rules: Rules,
    columns: Sequence[tuple[LabelColumn, Sequence[Any], Place]],
) -> Findings:
    """Which rows contradict the knowledge, and which supervise nothing. Those that are `unusable` are not checked."""
    kept = [row for row in range(len(worlds)) if row not in unusable]
    if not kept:
        return Findings({}, unusable)
    places = [column[kept] for column in places] if unusable else places
    labelled = evaluate_columns([rules.has_label], places, len(kept))[0].tolist()
    rows = CheckedRows(worlds, kept, places, labelled)
    findings = [column.read(cells, rows, place) for column, cells, place in columns]
    wrong: dict[int, Observed] = {}
    left_out: dict[int, str] = {}
    for found in findings:
        for row, observed in found.wrong.items():
            wrong[row] = tuple(sorted((dict(wrong.get(row, ())) | dict(observed)).items()))
        for row in found.left_out:
            left_out[row] = NO_LABEL if all(each.left_out.get(row) == NO_LABEL for each in findings) else SOME_LABELS
    left_out |= {row: UNLABELLED for row, has_label in zip(kept, labelled, strict=True) if not has_label}
    return Findings(wrong, unusable | {row: reason for row, reason in left_out.items() if row not in wrong})


def _opened(source: str | Snapshot, slots: Sequence[Variable]) -> Table:
    lengths = Lengths(slots)
    if isinstance(source, Snapshot):
        source = padded(source, lengths, "support")
    table = open_table(source, [slot.name for slot in slots], "support")
    table.optional = {slot.name for slot in lengths.optional}
    return table


def _numbers_the_rows(title: str, cells: Sequence[Any]) -> bool:
    """A column `n` that goes 1, 2, 3 and so on holds no counts."""
    numbers = list(map(whole_count, cells)) if title.strip().lower() == "n" else []
    return len(numbers) >= _FEWEST_NUMBERED and any(numbers == list(range(n, n + len(numbers))) for n in (0, 1))


def _place(table: Table, batch: Batch, column: int, row: int) -> tuple[int, Location]:
    return batch.lines[row], table.at(batch.lines[row], column)


class _WorldReader:
    def __init__(self, table: Table, slots: Sequence[Variable], columns: dict[str, int]) -> None:
        self._table, self._lengths = table, Lengths(slots)
        self._columns = [columns[slot.name] for slot in slots]
        self._readers = [Places(slot.domain, f"the slot {slot.name!r}") for slot in slots]
        self._domains = [np.array(slot.domain, object) for slot in slots]

    def batches(self) -> Iterator[tuple[Batch, list[World], list[Column], dict[int, str]]]:
        """Each batch with its worlds, their places in each slot's domain, and the rows that lack a concept."""
        for line, cells in self._table.above:
            if self._is_world(cells):
                message = f"this row is data, but the header is on line {self._table.line}; move the header above it"
                raise InputError(message, self._table.at(line))
        for batch in map(self._without_headers, self._table.batches()):
            if not batch.lines:
                continue
            places = [self._places(batch, slot) for slot in range(len(self._readers))]
            values = [domain[column].tolist() for domain, column in zip(self._domains, places, strict=True)]
            has = [[value != ABSENT for value in values[slot.index]] for slot in self._lengths.optional]
            check_no_gaps(self._lengths, has, partial(self._place, batch))
            incomplete = np.flatnonzero((np.array(places) == MISSING).any(axis=0)).tolist()
            yield batch, list(zip(*values, strict=True)), places, dict.fromkeys(incomplete, NO_CONCEPT)

    def _places(self, batch: Batch, slot: int) -> Column:
        reader, cells = self._readers[slot], batch.columns[self._columns[slot]]
        try:
            return reader.read(cells, partial(self._place, batch, slot=slot))
        except InputError as error:
            different = set(map(str, cells))
            if 2 * sum(map(reader.is_value, different)) >= len(different):
                raise
            raise InputError(f"{error.message}. {TO_IDENTIFY}", error.location) from None

    def _place(self, batch: Batch, row: int, slot: int) -> Location:
        return self._table.at(batch.lines[row], self._columns[slot])

    def _without_headers(self, batch: Batch) -> Batch:
        """Leaves out any repeat of the header, which appending to a file leaves behind."""
        header = tuple(self._table.header)
        if not any(type(cell) is str and cell == header[-1] for cell in batch.columns[len(header) - 1]):
            return batch
        kept = [row[: len(header)] != header or self._is_world(row) for row in zip(*batch.columns, strict=True)]
        return Batch(list(compress(batch.lines, kept)), [list(compress(column, kept)) for column in batch.columns])

    def _is_world(self, cells: Sequence[Any]) -> bool:
        pairs = zip(self._columns, self._readers, strict=True)
        return all(column < len(cells) and reader.is_value(cells[column]) for column, reader in pairs)
