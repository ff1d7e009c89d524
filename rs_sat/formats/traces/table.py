"""A table with a row for each step, in order, and a column `trace` that says which trace the step belongs to."""

from __future__ import annotations

from collections.abc import Iterator, Sequence

from rs_sat.errors import InputError, Location
from rs_sat.formats.items.names import item_in
from rs_sat.formats.tables.cells import scalar
from rs_sat.formats.tables.counts import count_column, whole_count
from rs_sat.formats.tables.memory import Snapshot
from rs_sat.formats.tables.opening import open_table
from rs_sat.formats.tables.places import MISSING, Places
from rs_sat.formats.tables.titles import LABEL_TITLES, titled
from rs_sat.formats.traces.listed import Given, with_listed
from rs_sat.model.expr import Value
from rs_sat.model.task import Task


def from_table(task: Task, source: str | Snapshot) -> Task:
    table = TraceTable(task, source)
    return with_listed(task, table.traces(), table.use)


class TraceTable:
    def __init__(self, task: Task, source: str | Snapshot) -> None:
        assert task.traces is not None
        self._slots, self._traces = task.slots, task.traces
        names = ["trace", *[slot.name for slot in task.slots]]
        self._table = table = open_table(source, names, "support")
        self.header_place = table.at(table.line)
        self._columns = table.require(names, "column")
        taken = {*self._columns.values(), *table.array_columns}
        self._labels = self._label_columns(taken)
        self._counts = count_column(table, {*taken, *self._labels.values()})
        self._batch = table.whole()
        if not self._batch.lines:
            raise InputError("the table has a header but no rows; add the training traces", table.at(table.line))
        read = {*taken, *self._labels.values(), *([] if self._counts is None else [self._counts])}
        self.use = table.use(len(self._batch.lines), read)

    def _label_columns(self, taken: set[int]) -> dict[int, int]:
        table, names = self._table, self._traces.automaton.names
        found = {names.index(name): column for name, column in table.find(names).items() if column not in taken}
        plain = [column for titles in LABEL_TITLES for column in titled(table.header, titles, taken)]
        if plain and not found and len(names) > 1:
            message = f"there are several labels; give each a column of its own, called {', '.join(names)}"
            raise InputError(message, table.at(table.line, plain[0]))
        return found or dict(enumerate(plain[:1]))

    def _at(self, row: int, column: int) -> Location:
        return self._table.at(self._batch.lines[row], column)

    def _values(self, column: int, domain: Sequence[Value], owner: str) -> list[Value | None]:
        places = Places(domain, owner).read(self._batch.columns[column], lambda row: self._at(row, column))
        return [None if place == MISSING else domain[place] for place in places.tolist()]

    def _filled(self, column: int, values: Sequence[Value | None]) -> list[Value]:
        if None in values:
            message = (
                "this cell is empty, and leaving a step out would change its trace; fill it in or remove the trace"
            )
            raise InputError(message, self._at(values.index(None), column))
        return [value for value in values if value is not None]

    def traces(self, of_items: bool = False) -> Iterator[Given]:
        slots = []
        for slot in self._slots:
            column = self._columns[slot.name]
            if of_items:
                values = list(map(item_in, self._batch.columns[column]))
            else:
                values = self._values(column, slot.domain, f"the slot {slot.name!r}")
            slots.append(self._filled(column, values))
        worlds, labels = list(zip(*slots, strict=True)), {}
        for label, column in self._labels.items():
            domain = list(dict.fromkeys(output[label] for output in self._traces.automaton.outputs if output))
            domain += [truth for truth in (0, 1) if self._traces.written.formulas and truth not in domain]
            labels[label] = self._values(column, domain, "the label")
        counts = None if self._counts is None else list(map(whole_count, self._batch.columns[self._counts]))
        for rows in self._rows_of_each_trace():
            given = {}
            for label, column in self._labels.items():
                for step in self._traces.labelled_steps(len(rows)):
                    among = [rows[step]] if self._traces.supervised == "every" else rows
                    given[step, label] = self._one(labels[label], among, column, "label"), self._at(rows[step], column)
            count = 1 if counts is None else int(self._one(counts, rows, self._counts or 0, "count"))
            yield Given([worlds[row] for row in rows], count, given)

    def _rows_of_each_trace(self) -> list[list[int]]:
        column, rows = self._columns["trace"], dict[Value, list[int]]()
        names = [str(scalar(cell)).strip() if scalar(cell) is not None else "" for cell in self._batch.columns[column]]
        for row, name in enumerate(self._filled(column, [name or None for name in names])):
            rows.setdefault(name, []).append(row)
        return list(rows.values())

    def _one(self, values: Sequence[Value | None], rows: list[int], column: int, what: str) -> Value:
        """The value that these rows share. Some of them may leave it empty."""
        found = {value: row for row in reversed(rows) if (value := values[row]) is not None}
        if not found:
            raise InputError(f"there is no {what} here; fill it in, or remove the trace", self._at(rows[-1], column))
        if len(found) > 1:
            remedy = (
                "correct it, or give --supervised every if each step has its own" if what == "label" else "correct it"
            )
            raise InputError(f"the {what} changes within this trace; {remedy}", self._at(max(found.values()), column))
        return next(iter(found))
