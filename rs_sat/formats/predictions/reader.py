"""Telling which form a table of predictions has, and reading the forms that have a row for each prediction."""

from __future__ import annotations

import re
from collections.abc import Callable, Sequence
from itertools import chain, islice

import numpy as np

from rs_sat.errors import InputError
from rs_sat.formats.predictions.arrays import ArrayTable, has_titles, side_by_side
from rs_sat.formats.predictions.concepts import ConceptColumn, Scores
from rs_sat.formats.predictions.counts import Counts, count_column, number
from rs_sat.formats.predictions.headers import score_columns, spellings, standardise, take_bare_names_as_true
from rs_sat.formats.predictions.matrix import SIDE_TITLES, Cells, Matrix, Outputs
from rs_sat.formats.predictions.padding import Ends, OptionalColumn
from rs_sat.formats.predictions.sources import Pair, Source
from rs_sat.formats.python.values import native
from rs_sat.formats.tables.cells import Values
from rs_sat.formats.tables.csv_file import CsvTable
from rs_sat.formats.tables.memory import Snapshot
from rs_sat.formats.tables.table import Batch, Table, arrays_among
from rs_sat.formats.tables.titles import matches
from rs_sat.model.columns import Column
from rs_sat.model.expr import Variable
from rs_sat.model.lengths import Lengths, when_present
from rs_sat.model.names import first_few
from rs_sat.model.predictions import Pairs, Predictions
from rs_sat.model.problem import Problem
from rs_sat.model.task import Task

_HEADER_WORDS = ("true", "pred", "count", "y_true", "y_pred", "actual", "predicted")  # these find a file's header
_AUTOMATIC_TITLE = re.compile(r"(V|X|Var|Column ?|column_)[0-9]+")  # what R, Excel and Polars call a nameless column


def read_predictions(source: Source, model: Problem | Task) -> Predictions:
    lengths = model.lengths if isinstance(model, Task) else Lengths(())
    slots = list(map(when_present, lengths.variables))
    names = [f"{side}_{slot.name}" for side in SIDE_TITLES for slot in slots]
    table: Table
    if isinstance(source, Pair):
        table = side_by_side(source, slots, lengths)
    elif isinstance(source, Snapshot):
        table = ArrayTable(source)
    else:
        others = [
            title for slot in slots[:1] for side in SIDE_TITLES for title in islice(spellings(side, slot.name), 3)
        ]
        table = CsvTable(source, list(dict.fromkeys([*names, *others, *_HEADER_WORDS])))
    counts, scores, pairs, cells = Counts(table), Scores(), None, {}
    if _lists_worlds(table.header, names, slots) or not _side_columns(table, "pred"):
        standardise(table, [slot.name for slot in slots])
    if _lists_worlds(table.header, names, slots) or _scores_slots(table, slots):
        pairs = _pairs(table, names, lengths, counts, scores)
    elif (listed := _listed_cells(table, model, counts, scores)) is not None:
        cells = listed
    else:
        cells = _matrix(table, model, not isinstance(source, Snapshot) or has_titles(source), counts)
    counts.check()
    if not (pairs or any(cells.values())):
        raise InputError("there are no predictions; add a row for each", table.at(table.line))
    return Predictions(pairs, {cell: n for cell, n in cells.items() if n}, scores.notes())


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


def _pairs(table: Table, names: Sequence[str], lengths: Lengths, counts: Counts, scores: Scores) -> Pairs:
    slots = list(map(when_present, lengths.variables))
    table.optional = {f"{side}_{slot.name}" for side in SIDE_TITLES for slot in lengths.optional}
    take_bare_names_as_true(table, [slot.name for slot in slots])
    named = dict(zip(names, [*slots, *slots], strict=True))
    if isinstance(table, ArrayTable):
        table.split_arrays(named)
    plain, columns = table.find([*names, *arrays_among(names)]), {}
    for name, slot in islice(named.items(), len(slots), None):
        if name not in plain and name.partition("[")[0] not in plain:
            if not (scored := score_columns(table, slot.name, slot.domain, set(plain.values()))):
                break
            columns[name] = scored
    columns |= {name: [i] for name, i in table.require([n for n in names if n not in columns], "slot").items()}
    readers: list[ConceptColumn | OptionalColumn] = [
        ConceptColumn(table, columns[name], slot.domain, f"the slot {slot.name!r}", scores, predicted=i >= len(slots))
        for i, (name, slot) in enumerate(named.items())
    ]
    ends = Ends(table, lengths, [columns[name][0] for name in names[: len(slots)]])
    for slot in lengths.optional:
        for i in (slot.index, len(slots) + slot.index):
            readers[i] = OptionalColumn(readers[i], slot, ends)
    times = _read(table, list(chain(*columns.values())), [ends.add, *[reader.add for reader in readers]], counts)
    return Pairs.tallied(lengths.variables, np.stack([reader.places() for reader in readers]), times)


def _side_columns(table: Table, side: str) -> list[int]:
    """The columns whose titles say that they hold single concepts of this side."""
    if matches(table.header, ["false"]):  # then `true` is a concept, in a cross-table of truth values
        return []
    return list((table.find([side]) or table.find(SIDE_TITLES[side])).values())


def _listed_cells(table: Table, model: Problem | Task, counts: Counts, scores: Scores) -> Cells | None:
    """A list of single concepts. None if the table is not one."""
    true, predicted = (_side_columns(table, side) for side in SIDE_TITLES)
    for side, found in zip(SIDE_TITLES, (true, predicted), strict=True):
        if len(found) > 1 and true and predicted:
            titles = " and ".join(repr(table.header[i]) for i in found)
            message = f"the columns {titles} could each be `{side}`; call the right one so"
            raise InputError(message, table.at(table.line))
    domains = _domains(model)
    if len(true) == len(domains) == 1 and not predicted:
        predicted = score_columns(table, None, domains[0], true)
    if not (true and predicted):
        return None
    outputs = Outputs(model, table.at(table.line))
    shared = (
        ConceptColumn(table, predicted, outputs.all[0].domain, "the concept", scores, True) if outputs.all else None
    )
    reader = shared if len(outputs.concepts) == 1 else None  # else each row has a domain of its own
    indices: list[Column] = []
    places: list[Column] = []
    known: dict[tuple[str, str], tuple[int, int]] = {}

    def add(batch: Batch) -> None:
        was, now = native(batch.columns[true[0]]), native(batch.columns[predicted[0]])
        spelt = list(zip(map(str, was), [""] * len(was) if reader else map(str, now), strict=True))
        for row, spelling in enumerate(spelt):
            if spelling not in known:
                output, place = outputs.read(was[row], table.at(batch.lines[row], true[0])), 0
                if not reader:
                    _, concept = outputs.key(output, now[row], table.at(batch.lines[row], predicted[0]))
                    place = output.domain.index(concept)
                known[spelling] = output.index, place
        found = np.array(list(map(known.__getitem__, spelt)), np.int32)
        indices.append(found[:, 0])
        places.append(found[:, 1])

    times = _read(table, [*true, *predicted], [add, reader.add] if reader else [add], counts)
    if not indices:
        return {}
    width = max(len(output.domain) for output in outputs.all)
    keys = np.concatenate(indices).astype(np.int64) * width + (reader.places() if reader else np.concatenate(places))
    distinct, group = np.unique(keys, return_inverse=True)
    totals = zip(distinct.tolist(), np.bincount(group, times).astype(float).tolist(), strict=True)
    return {(outputs.all[key // width].name, outputs.all[key // width].domain[key % width]): n for key, n in totals}


def _domains(model: Problem | Task) -> list[tuple[int | str, ...]]:
    return list(set(model.types.values()) if isinstance(model, Task) else {output.domain for output in model.outputs})


def _read(
    table: Table, used: Sequence[int], readers: Sequence[Callable[[Batch], None]], counts: Counts
) -> Column | None:
    """Shows each batch to the readers of the columns `used`. Returns the count of each row, if the table has counts."""
    batches = table.batches()
    first = list(islice(batches, 1))
    column = count_column(table, first[0], used) if first else None
    times = []
    for batch in chain(first, batches):
        for read in readers:
            read(batch)
        if column is not None:
            times.append(np.array(counts.read_all(native(batch.columns[column]), batch.lines, column)))
    return np.concatenate(times) if times else None


def _matrix(table: Table, model: Problem | Task, has_header: bool, counts: Counts) -> Cells:
    """The form of last resort, so an error may well mean that the table is no matrix at all."""
    try:
        return Matrix(table, model, has_header).cells(counts)
    except InputError:
        titles = [title for title in table.header if title.strip()]
        variables = model.slots if isinstance(model, Task) else model.outputs
        concepts = Values({value for variable in variables for value in (variable.name, *variable.domain)})
        if len(titles) < 2 or any(number(title) is not None or concepts.get(title) is not None for title in titles[1:]):
            raise
    origin = ", as for nameless columns," if any(map(_AUTOMATIC_TITLE.fullmatch, titles)) else ""
    shown = first_few([repr(title[:40]) for title in titles])
    remedy = "call them true and pred"
    if isinstance(model, Task) and model.slots:
        first = model.slots[0].name
        remedy = f"call them true_{first}, pred_{first} and so on for each slot, or true and pred for single concepts"
    cause = f"the titles are {shown}{origin} and do not say which columns are the true and the predicted concepts"
    raise InputError(f"{cause}; {remedy}. A confusion matrix needs its concepts as titles", table.at(table.line))
