"""Telling which form a table of predictions has, and reading the forms that have a row for each prediction."""

from __future__ import annotations

import os
import re
from collections.abc import Sequence
from itertools import chain, islice

import numpy as np

from rs_sat.errors import InputError
from rs_sat.formats import files
from rs_sat.formats.predictions.arrays import ArrayTable, side_by_side
from rs_sat.formats.predictions.concepts import ConceptColumn, Scores
from rs_sat.formats.predictions.counts import amount_in
from rs_sat.formats.predictions.headers import score_columns, spellings, standardise, take_bare_names_as_true
from rs_sat.formats.predictions.matrix import SIDE_TITLES, Matrix, Outputs
from rs_sat.formats.predictions.rows import only, read_rows
from rs_sat.formats.predictions.sources import Source, SourcePair
from rs_sat.formats.python.values import native
from rs_sat.formats.tables.cells import Values, is_missing
from rs_sat.formats.tables.memory import Snapshot
from rs_sat.formats.tables.opening import open_table
from rs_sat.formats.tables.places import MISSING
from rs_sat.formats.tables.ragged import check_no_gaps
from rs_sat.formats.tables.table import Batch, Table, arrays_among
from rs_sat.formats.tables.titles import matches
from rs_sat.model.columns import Column
from rs_sat.model.expr import Variable
from rs_sat.model.lengths import ABSENT, Lengths, when_present
from rs_sat.model.names import first_few
from rs_sat.model.predictions import Pairs, Predictions
from rs_sat.model.problem import Problem
from rs_sat.model.task import Task

_HEADER_WORDS = ("true", "pred", "count", "y_true", "y_pred", "actual", "predicted")  # these find a file's header
_TO_IDENTIFY = "With no true concepts, give the predictions to `identify` as its --groups"
_AUTOMATIC_TITLE = re.compile(r"(V|X|Var|Column ?|column_)[0-9]+")  # what R, Excel and Polars call a nameless column


def read_predictions(source: Source, model: Problem | Task) -> Predictions:
    lengths = model.lengths if isinstance(model, Task) else Lengths(())
    slots = list(map(when_present, lengths.variables))
    names = [f"{side}_{slot.name}" for side in SIDE_TITLES for slot in slots]
    table: Table
    file: str | files.File | None = None
    if isinstance(source, SourcePair):
        table = side_by_side(source, slots, lengths)
    elif isinstance(source, Snapshot):
        table = ArrayTable(source)
    else:
        others = [
            title for slot in slots[:1] for side in SIDE_TITLES for title in islice(spellings(side, slot.name), 3)
        ]
        # A matrix is opened twice, and a pipe can be read only once.
        file = source if os.path.isfile(source) else files.read(source)
        table = open_table(file, list(dict.fromkeys([*names, *others, *_HEADER_WORDS])))
    header = list(table.header)  # as it was written, before its titles are made standard
    if _lists_worlds(table.header, names, slots) or not _side_columns(table, "pred"):
        standardise(table, [slot.name for slot in slots])
    if _lists_worlds(table.header, names, slots) or _scores_slots(table, slots):
        found = _worlds(table, header, names, lengths)
    elif sides := _single_concept_columns(table, model):
        found = _single_concepts(table, header, model, *sides)
    else:
        found = _matrix(open_table(file) if file else table, model)  # no title marks its top, so its cells have to
    if found is None or not (found.pairs or found.cells):
        raise InputError("there are no predictions; add a row for each", table.at(table.line))
    return found


def _lists_worlds(header: Sequence[str], names: Sequence[str], slots: Sequence[Variable]) -> bool:
    """Whether a title names a slot, other than in the corner of a cross-table of that slot's values."""
    found = matches(header, [*names, *arrays_among(names)])
    for name, slot in zip(names, [*slots, *slots], strict=True):
        if found == {name: [0]}:
            return all(value is None for value in map(Values(slot.domain).get, header[1:]))
    return bool(found)


def _scores_slots(table: Table, slots: Sequence[Variable]) -> bool:
    """Whether the first slot has a column under its bare name, and columns of scores."""
    found = matches(table.header, [slot.name for slot in slots])
    used = set(chain(*found.values()))
    return any(slot.name in found and score_columns(table, slot.name, slot.domain, used) for slot in slots[:1])


def _world_columns(table: Table, names: Sequence[str], lengths: Lengths) -> dict[str, list[int]]:
    """The column of each of these titles, or its columns of scores."""
    slots = list(map(when_present, lengths.variables))
    table.optional = {f"{side}_{slot.name}" for side in SIDE_TITLES for slot in lengths.optional}
    take_bare_names_as_true(table, [slot.name for slot in slots])
    named = dict(zip(names, [*slots, *slots], strict=True))
    if isinstance(table, ArrayTable):
        table.split_arrays(named)
    plain, columns = table.find([*names, *arrays_among(names)]), {}
    for name, slot in islice(named.items(), len(slots), None):
        if name not in plain and name.partition("[")[0] not in plain:
            scored = score_columns(table, slot.name, slot.domain, set(plain.values()))
            if not scored:
                break
            columns[name] = scored
    try:
        found = table.require([name for name in names if name not in columns], "slot")
    except InputError as error:
        true = names[: len(slots)]
        if table.find([*true, *arrays_among(true)]):
            raise
        raise InputError(f"{error.message}. {_TO_IDENTIFY}", error.location) from None
    return columns | {name: [i] for name, i in found.items()}


def _worlds(table: Table, header: Sequence[str], names: Sequence[str], lengths: Lengths) -> Predictions | None:
    """A true and a predicted world in each row. The true one says where an example of mixed length ends."""
    slots, columns, scores = lengths.variables, _world_columns(table, names, lengths), Scores()
    sides = [(slot, False) for slot in slots] + [(when_present(slot), True) for slot in slots]
    readers = [
        ConceptColumn(table, columns[name], slot.domain, f"the slot {slot.name!r}", scores, predicted)
        for name, (slot, predicted) in zip(names, sides, strict=True)
    ]

    def read(batch: Batch) -> Column:
        true = [reader.read(batch) for reader in readers[: len(slots)]]
        has = {}
        for slot in lengths.optional:
            absent = slot.domain.index(ABSENT)
            true[slot.index][true[slot.index] == MISSING] = absent
            has[slot.index] = true[slot.index] != absent
        present = [rows.tolist() for rows in has.values()]
        check_no_gaps(lengths, present, lambda row, slot: table.at(batch.lines[row], columns[names[slot]][0]))
        predicted = [places.copy() for places in true]  # whatever a model predicts for padding is no prediction
        for i, reader in enumerate(readers[len(slots) :]):
            _read_some(reader, batch, has.get(i, np.ones(len(batch.lines), bool)), predicted[i])
        return np.stack([*true, *predicted])

    rows = read_rows(table, header, list(chain(*columns.values())), read)
    if rows is None:
        return None
    for reader, places in zip(readers, rows.places, strict=True):
        reader.settle(places)
    unsigned = rows.places.view(f"u{rows.places.itemsize}")
    return Predictions(Pairs.tallied(slots, unsigned, rows.times), {}, scores.notes(), rows.use)


def _read_some(reader: ConceptColumn, batch: Batch, chosen: Column, places: Column) -> None:
    if chosen.any():
        places[chosen] = reader.read(only(batch, chosen))


def _side_columns(table: Table, side: str) -> list[int]:
    """The columns whose titles say that they hold single concepts of this side."""
    if matches(table.header, ["false"]):  # then `true` is a concept, in a cross-table of truth values
        return []
    return list((table.find([side]) or table.find(SIDE_TITLES[side])).values())


def _single_concept_columns(table: Table, model: Problem | Task) -> tuple[int, list[int]] | None:
    """The true column and the predicted ones of a list of single concepts. None if the table is not one."""
    true, predicted = (_side_columns(table, side) for side in SIDE_TITLES)
    for side, found in zip(SIDE_TITLES, (true, predicted), strict=True):
        if len(found) > 1 and true and predicted:
            titles = " and ".join(repr(table.header[i]) for i in found)
            message = f"the columns {titles} could each be `{side}`; call the right one so"
            raise InputError(message, table.at(table.line))
    domains = _domains(model)
    if len(true) == len(domains) == 1 and not predicted:
        predicted = score_columns(table, None, domains[0], true)
    return (true[0], predicted) if true and predicted else None


def _single_concepts(
    table: Table, header: Sequence[str], model: Problem | Task, true: int, predicted: list[int]
) -> Predictions | None:
    outputs, scores = Outputs(model, table.at(table.line)), Scores()
    domains = list(outputs.concepts)
    readers = [ConceptColumn(table, predicted, domain, "the concept", scores, True) for domain in domains]
    reader_of = np.array([domains.index(output.domain) for output in outputs.all] + [MISSING])
    known: dict[str, int] = {}

    def read(batch: Batch) -> Column:
        cells = native(batch.columns[true])
        texts = list(map(str, cells))
        for text, cell, line in zip(texts, cells, batch.lines, strict=True):
            if text not in known:
                is_empty = is_missing(cell) and outputs.names.get(cell) is None
                known[text] = MISSING if is_empty else outputs.read(cell, table.at(line, true)).index
        found = np.array([list(map(known.__getitem__, texts)), [MISSING] * len(texts)], np.int32)
        for i, reader in enumerate(readers):
            _read_some(reader, batch, reader_of[found[0]] == i, found[1])
        return found

    rows = read_rows(table, header, [true, *predicted], read)
    if rows is None:
        return None
    indices, places = rows.places
    for i, reader in enumerate(readers):
        own = places[reader_of[indices] == i]
        reader.settle(own)
        places[reader_of[indices] == i] = own
    width = max(map(len, domains))
    keys, group = np.unique(indices.astype(np.int64) * width + places, return_inverse=True)
    cells = {}
    for key, times in zip(keys.tolist(), np.bincount(group, rows.times).tolist(), strict=True):
        output = outputs.all[key // width]
        cells[output.name, output.domain[key % width]] = float(times)
    return Predictions(None, cells, scores.notes(), rows.use)


def _domains(model: Problem | Task) -> list[tuple[int | str, ...]]:
    return list(set(model.types.values()) if isinstance(model, Task) else {output.domain for output in model.outputs})


def _matrix(table: Table, model: Problem | Task) -> Predictions:
    """The form of last resort, so an error may well mean that the table is no matrix at all."""
    try:
        cells, use = Matrix(table, model).read()
        return Predictions(None, {cell: times for cell, times in cells.items() if times}, (), use)
    except InputError:
        titles = [title for title in table.header if title.strip()]
        variables = model.slots if isinstance(model, Task) else model.outputs
        concepts = Values({value for variable in variables for value in (variable.name, *variable.domain)})
        if len(titles) < 2 or any(
            amount_in(title) is not None or concepts.get(title) is not None for title in titles[1:]
        ):
            raise
    origin = ", as for nameless columns," if any(map(_AUTOMATIC_TITLE.fullmatch, titles)) else ""
    shown = first_few([repr(title[:40]) for title in titles])
    remedy = "call them true and pred"
    if isinstance(model, Task) and model.slots:
        first = model.slots[0].name
        remedy = f"call them true_{first}, pred_{first} and so on for each slot, or true and pred for single concepts"
    cause = f"the titles are {shown}{origin} and do not say which columns are the true and the predicted concepts"
    raise InputError(
        f"{cause}; {remedy}. A confusion matrix needs its concepts as titles. {_TO_IDENTIFY}", table.at(table.line)
    )
