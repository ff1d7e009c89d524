"""A support from a CSV file: one column for each slot, matched by name, and perhaps columns of labels to check."""

from __future__ import annotations

import gc
import re
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from itertools import islice
from typing import NamedTuple

from rs_sat import limits
from rs_sat.errors import InputError
from rs_sat.formats.table import Row, Table, Values, ambiguity, meaning
from rs_sat.model.expr import Value, Variable
from rs_sat.model.ops import TRUE
from rs_sat.model.problem import Label
from rs_sat.model.task import World, world_name

_BATCH_ROWS = 2048
_MISSING = {"", "na", "nan", "n/a", "#n/a", "<na>"}


class _Batch(NamedTuple):
    """Some rows, turned into columns so that the loops over them run in C."""

    lines: Sequence[int]
    cells: list[tuple[str, ...]]
    worlds: list[World]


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
def read_support(path: str, slots: Sequence[Variable], labels: Sequence[Label]) -> tuple[World, ...]:
    """The distinct worlds, in order. In a message, a column is the number of a field."""
    names = [slot.name for slot in slots]
    table = Table(path, names)
    groups = _label_groups(labels, set(names))
    columns = table.require(names, "slot", optional=list(groups))
    checked = {columns[title]: group for title, group in groups.items() if title in columns}

    worlds: dict[World, None] = {}
    for batch in _WorldReader(table, slots, columns).batches():
        for column, group in checked.items():
            _check_labels(table, batch, column, group, slots)
        worlds.update(dict.fromkeys(batch.worlds))
        if len(worlds) > limits.SUPPORT_ROWS:
            message = f"the support has over {limits.SUPPORT_ROWS:,} worlds; describe it with `where`, or use `all`"
            raise InputError(message, table.at(batch.lines[-1]))
    if not worlds:
        raise InputError("the file has a header but no rows; add the training worlds", table.at(table.line))
    return tuple(worlds)


class _WorldReader:
    def __init__(self, table: Table, slots: Sequence[Variable], columns: dict[str, int]) -> None:
        self._table = table
        domains = {id(slot.domain): slot.domain for slot in slots}
        values = {key: Values(domain) for key, domain in domains.items()}
        self._fields = [(columns[slot.name], values[id(slot.domain)], f"the slot {slot.name!r}") for slot in slots]

    def batches(self) -> Iterator[_Batch]:
        for line, cells in self._table.above:
            if self._is_world(cells):
                message = f"this row is data, but the header is on line {self._table.line}; move the header above it"
                raise InputError(message, self._table.at(line))
        stream = self._table.rows()
        while rows := list(islice(stream, _BATCH_ROWS)):
            try:
                yield self._batch(rows)
            except KeyError:
                if rows := [row for row in rows if self._learn(*row)]:
                    yield self._batch(rows)

    def _batch(self, rows: list[Row]) -> _Batch:
        """Raises KeyError for a spelling that has not been met."""
        lines, records = zip(*rows, strict=True)
        cells = list(zip(*records, strict=True))
        columns = [map(values.known.__getitem__, cells[i]) for i, values, _ in self._fields]
        return _Batch(lines, cells, list(zip(*columns, strict=True)))

    def _is_world(self, cells: list[str]) -> bool:
        return all(i < len(cells) and values.get(cells[i]) is not None for i, values, _ in self._fields)

    def _learn(self, line: int, cells: list[str]) -> bool:
        """Learns the row's spellings. False for the header again, which appending to a file leaves behind."""
        if cells == self._table.header and not self._is_world(cells):
            return False
        for i, values, owner in self._fields:
            if cells[i] not in values.known:
                values.read(cells[i], owner, self._table.at(line, i))
        return True


def _label_groups(labels: Sequence[Label], slots: set[str]) -> dict[str, list[Label]]:
    """The labels that a column of each title would hold: one, a list of them, or under `label` all."""
    groups: dict[str, list[Label]] = {}
    for label in labels:
        for title in dict.fromkeys([label.name, label.name.partition("[")[0]]):
            groups.setdefault(title, []).append(label)
    groups.setdefault("label", list(labels))
    return {title: group for title, group in groups.items() if group and title not in slots}


def _check_labels(table: Table, batch: _Batch, column: int, labels: list[Label], slots: Sequence[Variable]) -> None:
    from rs_sat.model.columns import evaluate_columns, places_of

    roots = [label.value.expr for label in labels] + [label.when.expr if label.when else TRUE for label in labels]
    results = evaluate_columns(roots, places_of(slots, batch.worlds), len(batch.worlds))
    cases = list(zip(batch.cells[column], *[result.tolist() for result in results], strict=True))
    for case in dict.fromkeys(cases):
        if case[0] == str(case[1]) and len(labels) == 1:
            continue
        cell, values, supervised = case[0].strip(), case[1 : len(labels) + 1], case[len(labels) + 1 :]
        if not _agrees(cell, values, supervised):
            row = cases.index(case)
            title = table.header[column].strip()
            under = "" if title.lower() == "label" else f" under {title!r}"
            derived = values[0] if len(labels) == 1 else world_name(values)
            raise InputError(
                f"row {batch.lines[row]} has the label {cell[:60]}{under}, but the knowledge gives {derived} for the "
                f"world {world_name(batch.worlds[row])}; {ambiguity(cell) or 'correct the row or the knowledge'}",
                table.at(batch.lines[row], column),
            )


def _agrees(cell: str, values: Sequence[Value], supervised: Sequence[Value]) -> bool:
    """Several labels share the field, as in `1 0` or `(1, 'red')`. A missing label contradicts nothing."""
    if cell.lower() in _MISSING or not any(supervised):
        return True
    parts = [cell] if len(values) == 1 else re.findall(r"""[^\s,;()\[\]'"]+""", cell)
    return len(parts) == len(values) and all(
        not counts or part == str(value) or meaning(part) == meaning(value) or part.lower() in _MISSING
        for part, value, counts in zip(parts, values, supervised, strict=True)
    )
