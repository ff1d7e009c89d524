"""A model's predictions: true and predicted worlds, or a confusion matrix; from a CSV file or from Python."""

from __future__ import annotations

import os
from collections import defaultdict
from collections.abc import Iterable, Iterator, Mapping, Sequence
from math import isfinite
from typing import Any

from rs_sat.errors import InputError, Location, suggestion
from rs_sat.formats.python.rows import copied
from rs_sat.formats.python.values import native
from rs_sat.formats.table import Table, Values, matches
from rs_sat.model.expr import Value, Variable
from rs_sat.model.findings import Predictions
from rs_sat.model.problem import Problem
from rs_sat.model.task import Task, World
from rs_sat.task.layout import Layout

Line = tuple[Location, Sequence[str]]
_GIVEN = Location("predictions")
_SIDES = ("true", "pred")


def plain(predictions: Any) -> Any:
    """A path, or else a header and rows of text, which a worker can read without the library that held them."""
    if isinstance(predictions, str | os.PathLike):
        return os.fspath(predictions)
    if isinstance(predictions, tuple) and len(predictions) == 2:
        true, predicted = (
            copied([x if isinstance(x, Iterable) and not isinstance(x, str) else [x] for x in native(side)]).rows
            for side in predictions
        )
        if len(true) != len(predicted):
            raise InputError(
                f"there are {len(true):,} true worlds and {len(predicted):,} predicted; give as many of each", _GIVEN
            )
        return "pairs", [[*map(str, a), *map(str, b)] for a, b in zip(true, predicted, strict=True)]
    rows, header = copied(predictions)
    return header and list(header), [list(map(str, row)) for row in rows]


def read_predictions(source: Any, model: Problem | Task) -> Predictions:
    """`source` is what `plain` gave."""
    slots = model.slots if isinstance(model, Task) else ()
    names = [f"{side}_{slot.name}" for side in _SIDES for slot in slots] or list(_SIDES)
    lines: Iterable[Line]
    if isinstance(source, str):
        table = Table(source, names)
        header, top, lines = (
            table.header,
            table.at(table.line),
            ((table.at(line), cells) for line, cells in table.rows()),
        )
    else:
        header, top = names if source[0] == "pairs" else source[0], _GIVEN
        lines = ((Location(f"predictions, row {number}"), cells) for number, cells in enumerate(source[1]))
    columns = matches(header or (), [*names, *_SIDES, "count"])
    for name, (_, *others) in columns.items():
        if others:
            raise InputError(f"two columns stand for {name!r}; rename or remove one", top)
    at = {name: found[0] for name, found in columns.items()}
    lines = _as_wide_as(lines, header)
    if slots and (at.keys() - {*_SIDES, "count"}):
        if missing := [name for name in names if name not in at]:
            raise InputError(f"no column is called {missing[0]!r}; every slot needs a true_ and a pred_ column", top)
        found = Predictions(_worlds(lines, slots, [at[name] for name in names], at.get("count")), {})
    else:
        reader = _Cells(model, top)
        found = Predictions(
            {}, reader.listed(lines, at) if at.keys() >= set(_SIDES) else reader.matrix(header, list(lines))
        )
    if not (found.worlds or found.cells):
        raise InputError("there are no predictions; add a row for each", top)
    return found


def _as_wide_as(lines: Iterable[Line], header: Sequence[str] | None) -> Iterator[Line]:
    for place, cells in lines:
        if header and place.line is None and len(cells) != len(header):  # a Table checks its own rows
            raise InputError(f"this row has {len(cells)} values, not {len(header)}; give one for each slot", place)
        yield place, cells


def _cell(place: Location, column: int) -> Location:
    return place._replace(column=column + 1) if place.line else place


def _amount(text: str, place: Location) -> float:
    try:
        amount = float(text.strip().removesuffix("%").replace(",", ".") or 0)
    except ValueError:
        amount = -1
    if amount < 0 or not isfinite(amount):
        raise InputError(f"{text[:60]!r} is not a number of predictions; write a count or a share, from 0 on", place)
    return amount


def _worlds(
    lines: Iterable[Line], slots: Sequence[Variable], columns: Sequence[int], weight: int | None
) -> dict[tuple[World, World], float]:
    readers = [(Values(slot.domain), column, slot) for slot, column in zip([*slots, *slots], columns, strict=True)]
    pairs: dict[tuple[World, World], float] = defaultdict(float)
    for place, cells in lines:
        row = [
            values.known[cells[i]]
            if cells[i] in values.known
            else values.read(cells[i], f"the slot {slot.name!r}", _cell(place, i))
            for values, i, slot in readers
        ]
        if times := 1 if weight is None else _amount(cells[weight], _cell(place, weight)):
            pairs[tuple(row[: len(slots)]), tuple(row[len(slots) :])] += times
    return dict(pairs)


class _Cells:
    """Reads a confusion matrix. A row is called by an output's name or, where that is clear, its intended concept."""

    def __init__(self, model: Problem | Task, top: Location) -> None:
        if isinstance(model, Task) and model.architecture in ("joint", "permuted"):
            message = f"under `{model.architecture}` a confusion matrix does not show the mapping"
            raise InputError(f"{message}; give the columns true_SLOT and pred_SLOT", top)
        owner = model if isinstance(model, Problem) else Layout(model)
        self._outputs, self._top = owner.outputs, top
        self._named: dict[Value, Variable] = {output.name: output for output in owner.outputs}
        if len(set(owner.intended)) == len(owner.intended):
            self._named = dict(zip(owner.intended, owner.outputs, strict=True)) | self._named
        self._rows = Values(self._named)
        self._concepts = {output.domain: Values(output.domain) for output in owner.outputs}

    def _output(self, text: str, place: Location) -> Variable:
        if (name := self._rows.get(text)) is None:
            remedy = suggestion(text, [output.name for output in self._outputs])
            message = f"{text[:60]!r} names no output; {remedy} (or give the columns true_SLOT and pred_SLOT)"
            raise InputError(message, place)
        return self._named[name]

    def _key(self, output: Variable, text: str, place: Location) -> tuple[str, Value]:
        return output.name, self._concepts[output.domain].read(text, f"the output {output.name!r}", place)

    def listed(self, lines: Iterable[Line], at: Mapping[str, int]) -> dict[tuple[str, Value], float]:
        cells: dict[tuple[str, Value], float] = defaultdict(float)
        for place, row in lines:
            output = self._output(row[at["true"]], _cell(place, at["true"]))
            times = _amount(row[at["count"]], _cell(place, at["count"])) if "count" in at else 1
            cells[self._key(output, row[at["pred"]], _cell(place, at["pred"]))] += times
        return {key: times for key, times in cells.items() if times}

    def matrix(self, header: Sequence[str] | None, lines: list[Line]) -> dict[tuple[str, Value], float]:
        """True values go down and predicted ones across. Without titles, both follow the order of declaration."""
        concepts = [str(concept) for concept in self._outputs[0].domain] if self._outputs else []
        if header is None or len(header) == len(concepts):
            rows = len(self._outputs)
            if header is not None and len(lines) == rows - 1 and self._top.line:
                lines, header = [(self._top, header), *lines], None
            if (
                len(lines) == rows
                and len(self._concepts) == 1
                and all(len(cells) == len(concepts) for _, cells in lines)
            ):
                if header is None or self._concepts[self._outputs[0].domain].get(header[0]) is not None:
                    return self._filled(header or concepts, list(zip(self._outputs, lines, strict=True)), 0)
            elif header is None:
                shape = f"{rows} rows and {len(concepts)} columns"
                raise InputError(f"a confusion matrix without titles needs one set of concepts, {shape}", self._top)
        assert header is not None
        return self._filled(
            header, [(self._output(cells[0], _cell(place, 0)), (place, cells)) for place, cells in lines], 1
        )

    def _filled(
        self, header: Sequence[str], rows: Sequence[tuple[Variable, Line]], first: int
    ) -> dict[tuple[str, Value], float]:
        cells: dict[tuple[str, Value], float] = defaultdict(float)
        for output, (place, row) in rows:
            for column in range(first, min(len(header), len(row))):
                if times := _amount(row[column], _cell(place, column)):
                    cells[self._key(output, header[column], _cell(self._top, column))] += times
        return dict(cells)
