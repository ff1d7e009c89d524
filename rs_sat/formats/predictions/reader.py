"""Telling which form a table of predictions has, and reading the forms that have a row for each prediction."""

from __future__ import annotations

from collections import Counter, defaultdict
from collections.abc import Callable, Iterator, Sequence
from itertools import chain, islice
from typing import Any

from rs_sat.errors import InputError
from rs_sat.formats.predictions.counts import Counts, count_column
from rs_sat.formats.predictions.matrix import SIDE_TITLES, Cells, Matrix, Outputs
from rs_sat.formats.predictions.sources import Pair, PairedTable, Source, has_titles, opened
from rs_sat.formats.tables.cells import Values
from rs_sat.formats.tables.csv_file import CsvTable
from rs_sat.formats.tables.memory import Snapshot
from rs_sat.formats.tables.table import Batch, Table, arrays_among
from rs_sat.formats.tables.titles import matches
from rs_sat.model.expr import Value, Variable
from rs_sat.model.predictions import Predictions
from rs_sat.model.problem import Problem
from rs_sat.model.task import Task, World

_HEADER_WORDS = ("true", "pred", "count", "y_true", "y_pred", "actual", "predicted")  # these find a file's header


def read_predictions(source: Source, model: Problem | Task) -> Predictions:
    slots = model.slots if isinstance(model, Task) else ()
    names = [f"{side}_{slot.name}" for side in SIDE_TITLES for slot in slots]
    table: Table
    if isinstance(source, Pair):
        table = PairedTable(source, [slot.name for slot in slots])
    else:
        table = opened(source) if isinstance(source, Snapshot) else CsvTable(source, [*names, *_HEADER_WORDS])
    counts, worlds, cells = Counts(table), {}, {}
    if _lists_worlds(table.header, names, slots):
        worlds = _worlds(table, names, slots, counts)
    elif columns := _side_columns(table):
        cells = _listed_cells(table, columns, Outputs(model, table.at(table.line)), counts)
    else:
        cells = Matrix(table, model, not isinstance(source, Snapshot) or has_titles(source)).cells(counts)
    counts.check()
    if not (any(worlds.values()) or any(cells.values())):
        raise InputError("there are no predictions; add a row for each", table.at(table.line))
    return Predictions({pair: n for pair, n in worlds.items() if n}, {cell: n for cell, n in cells.items() if n})


def _lists_worlds(header: Sequence[str], names: Sequence[str], slots: Sequence[Variable]) -> bool:
    """Whether a title names a slot, other than in the corner of a cross-table of that slot's values."""
    found = matches(header, [*names, *arrays_among(names)])
    for name, slot in zip(names, [*slots, *slots], strict=True):
        if found == {name: [0]}:
            return all(value is None for value in map(Values(slot.domain).get, header[1:]))
    return bool(found)


def _side_columns(table: Table) -> list[int]:
    """The columns of true and of predicted concepts, if the table has both."""
    if matches(table.header, ["false"]):  # then `true` is a concept, in a cross-table of truth values
        return []
    sides = [table.find([side]) or table.find(titles) for side, titles in SIDE_TITLES.items()]
    if not all(sides):
        return []
    for side, found in zip(SIDE_TITLES, sides, strict=True):
        if len(found) > 1:
            titles = " and ".join(repr(table.header[i]) for i in found.values())
            raise InputError(
                f"the columns {titles} could each be `{side}`; call the right one so", table.at(table.line)
            )
    return [column for found in sides for column in found.values()]


def _worlds(
    table: Table, names: Sequence[str], slots: Sequence[Variable], counts: Counts
) -> dict[tuple[World, World], float]:
    found = table.require(names, "slot")
    values = {domain: Values(domain) for domain in {slot.domain for slot in slots}}
    fields = [(found[name], slot, values[slot.domain]) for name, slot in zip(names, [*slots, *slots], strict=True)]

    def column(batch: Batch, index: int, slot: Variable, values: Values) -> list[Value]:
        try:
            return list(map(values.known.__getitem__, batch.columns[index]))
        except (KeyError, TypeError):  # a spelling that is new
            cells = zip(batch.lines, batch.columns[index], strict=True)
            return [values.read(cell, f"the slot {slot.name!r}", table.at(line, index)) for line, cell in cells]

    def pairs(batch: Batch) -> Iterator[tuple[World, World]]:
        columns = [column(batch, *field) for field in fields]
        true, predicted = columns[: len(slots)], columns[len(slots) :]
        return zip(zip(*true, strict=True), zip(*predicted, strict=True), strict=True)

    return _tally(table, [found[name] for name in names], pairs, counts)


def _listed_cells(table: Table, columns: Sequence[int], outputs: Outputs, counts: Counts) -> Cells:
    def keys(batch: Batch) -> Iterator[tuple[str, Value]]:
        true, predicted = (batch.columns[i] for i in columns)
        spellings = list(zip(map(str, true), map(str, predicted), strict=True))
        known = {}
        for row, spelling in enumerate(spellings):
            if spelling not in known:
                true_place, predicted_place = (table.at(batch.lines[row], i) for i in columns)
                known[spelling] = outputs.key(outputs.read(true[row], true_place), predicted[row], predicted_place)
        return map(known.__getitem__, spellings)

    return _tally(table, columns, keys, counts)


def _tally(
    table: Table, used: Sequence[int], keys: Callable[[Batch], Iterator[Any]], counts: Counts
) -> dict[Any, float]:
    """How often each key occurs. `keys` gives one for each row of a batch, from the columns `used`."""
    batches = table.batches()
    first = list(islice(batches, 1))
    column = count_column(table, first[0], used) if first else None
    if column is None:
        return dict(Counter(chain.from_iterable(map(keys, chain(first, batches)))))
    totals: dict[Any, float] = defaultdict(float)
    for batch in chain(first, batches):
        for key, line, cell in zip(keys(batch), batch.lines, batch.columns[column], strict=True):
            totals[key] += counts.read(cell, line, column)
    return totals
