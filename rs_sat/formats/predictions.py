"""A model's predictions: true and predicted worlds, or a confusion matrix; from a CSV file or from Python."""

from __future__ import annotations

import os
import re
from collections import defaultdict
from collections.abc import Iterable, Iterator, Mapping, Sequence
from math import isfinite
from typing import Any

from rs_sat.errors import InputError, Location, suggestion
from rs_sat.formats.python.values import flattened, native
from rs_sat.formats.tables.cells import Values
from rs_sat.formats.tables.csv_file import CsvTable
from rs_sat.formats.tables.memory import Snapshot, snapshot
from rs_sat.formats.tables.titles import matches
from rs_sat.lowering.architectures import layout_of
from rs_sat.model.expr import Value, Variable
from rs_sat.model.predictions import Predictions
from rs_sat.model.problem import Problem
from rs_sat.model.task import Task, World

Line = tuple[Location, Sequence[str]]
_GIVEN = Location("predictions")
_SIDES = ("true", "pred")
_FORMS = "give a path, a data frame, a pair (true, predicted) of arrays, or a confusion matrix"
_GROUPED = re.compile(r"[1-9][0-9]{0,2}[.,][0-9]{3}")  # a little over one, or over a thousand


def plain(predictions: Any) -> Any:
    """A path, or else a header and rows of text, which a worker can read without the library that held them."""
    if isinstance(predictions, str | os.PathLike):
        return os.fspath(predictions)
    try:
        if isinstance(predictions, tuple) and len(predictions) == 2:
            return _paired(*map(_table, predictions))
        return _indexed(predictions, _table(predictions))
    except InputError as error:
        raise InputError(error.message, _GIVEN) from None


def _table(given: Any) -> Snapshot:
    """Flat rows of text. A column that holds arrays becomes one for each element."""
    if isinstance(given, str | bytes) or not (isinstance(native(given), Iterable) or hasattr(given, "columns")):
        raise InputError(f"expected predictions, found {given!r:.60}; {_FORMS}")
    data, header = snapshot(given, "predictions")
    rows = list(zip(*map(native, data), strict=True)) if header else native(data)
    rows = [row if header or isinstance(row, Mapping) else list(flattened(row, "").values()) for row in rows]
    if header and rows and any(isinstance(native(cell), list | tuple) for cell in rows[0]):
        rows = [dict(zip(header, row, strict=True)) for row in rows]
    if any(isinstance(row, Mapping) for row in rows):
        records = [flattened(row, "") for row in rows]
        header = list(records[0])
        for number, record in enumerate(records):
            if record.keys() != records[0].keys():
                raise InputError(f"row {number} does not have the columns of row 0; give every row the same ones")
        rows = [[record[title] for title in header] for record in records]
    return Snapshot([list(map(str, row)) for row in rows], header)


def _paired(true: Snapshot, predicted: Snapshot) -> tuple[Any, list[list[str]]]:
    if len(true.data) != len(predicted.data):
        counts = f"{len(true.data):,} true worlds and {len(predicted.data):,} predicted"
        raise InputError(f"there are {counts}; give as many of each")
    rows = list(zip(true.data, predicted.data, strict=True))
    for number, (a, b) in enumerate(rows):
        if len(a) != len(b):
            remedy = "give one for each slot, and take the argmax of probabilities"
            raise InputError(f"row {number} has {len(a)} true values and {len(b)} predicted; {remedy}")
    header: Any = "pairs"
    if titles := true.header or predicted.header:
        sides = zip(_SIDES, (true.header or titles, predicted.header or titles), strict=True)
        header = [f"{side}_{title.removeprefix(side + '_')}" for side, own in sides for title in own]
    return header, [[*a, *b] for a, b in rows]


def _indexed(given: Any, table: Snapshot) -> tuple[Any, Sequence[Any]]:
    """A cross-table keeps the titles of its rows in the frame's index."""
    index = getattr(given, "index", None) if hasattr(given, "columns") else None
    if index is None or (index.name is None and list(index) == list(range(len(table.data)))):
        return table.header, table.data
    header = ["", *(table.header or map(str, given.columns))]
    return header, [[str(title), *row] for title, row in zip(native(index), table.data, strict=True)]


def read_predictions(source: Any, model: Problem | Task) -> Predictions:
    """`source` is what `plain` gave."""
    slots = model.slots if isinstance(model, Task) else ()
    names = [f"{side}_{slot.name}" for side in _SIDES for slot in slots] or list(_SIDES)
    lines: Iterable[Line]
    if isinstance(source, str):
        table = CsvTable(source, [*names, "pred", "count"])
        header, top, lines = (
            table.header,
            table.at(table.line),
            ((table.at(line), cells) for line, cells in table.rows()),
        )
        if len(header) == 1:  # NumPy saves a matrix with spaces, which no title gives away
            header, lines = header[0].split(), ((place, cells[0].split()) for place, cells in lines)
    else:
        if source[0] == "pairs" and len(slots) != 1 and source[1] and len(source[1][0]) == 2:
            source = list(_SIDES), source[1]  # single concepts, not worlds
        header, top = names if source[0] == "pairs" else source[0], _GIVEN
        lines = ((Location(f"predictions, row {number}"), cells) for number, cells in enumerate(source[1]))
    columns = matches(header or (), [*names, *_SIDES, "count"])
    for name, (_, *others) in columns.items():
        if others:
            raise InputError(f"two columns stand for {name!r}; rename or remove one", top)
    at = {name: found[0] for name, found in columns.items()}
    lines = _as_wide_as(lines, header, strict=not isinstance(source, str) or len(table.header) == 1)
    amounts = _Amounts()
    by_slot = {name: column for name, column in at.items() if name not in (*_SIDES, "count")}
    if by_slot and not _is_corner(by_slot, header, slots):
        if missing := [name for name in names if name not in at]:
            raise InputError(f"no column is called {missing[0]!r}; every slot needs a true_ and a pred_ column", top)
        found = Predictions(_worlds(lines, slots, [at[name] for name in names], at.get("count"), amounts), {})
    else:
        reader = _Cells(model, top, amounts)
        found = Predictions(
            {}, reader.listed(lines, at) if at.keys() >= set(_SIDES) else reader.matrix(header, list(lines))
        )
    amounts.check()
    if not (found.worlds or found.cells):
        raise InputError("there are no predictions; add a row for each", top)
    return found


def _is_corner(by_slot: Mapping[str, int], header: Sequence[str], slots: Sequence[Variable]) -> bool:
    """Whether the header is a cross-table's: `true_SLOT`, and then values of that slot."""
    slot = next((slot for slot in slots if by_slot == {f"true_{slot.name}": 0}), None)
    titles = header[1 : _width(header)]
    return slot is not None and bool(titles) and None not in map(Values(slot.domain).get, titles)


def _width(cells: Sequence[str]) -> int:
    """Without the empty cells that a spreadsheet leaves at the end."""
    return next((i + 1 for i in reversed(range(len(cells))) if cells[i].strip()), 0)


def _as_wide_as(lines: Iterable[Line], header: Sequence[str] | None, strict: bool) -> Iterator[Line]:
    for place, cells in lines:
        if header and strict and len(cells) != len(header):  # a Table checks the rows that it split
            raise InputError(f"this row has {len(cells)} values, not {len(header)}; give one for each column", place)
        yield place, cells


def _cell(place: Location, column: int) -> Location:
    return place._replace(column=column + 1) if place.line else place


def _number(text: str) -> float | None:
    try:
        return float(text.strip().removesuffix("%").replace(",", "."))
    except ValueError:
        return None


class _Amounts:
    """Reads the counts of one table. `1.200` is a decimal, unless the rest of the table suggests thousands."""

    def __init__(self) -> None:
        self._doubt: InputError | None = None
        self._whole = self._decimal = False

    def read(self, text: str, place: Location) -> float:
        amount = _number(text := text.strip())
        if amount is None or amount < 0 or not isfinite(amount):
            raise InputError(
                f"{text[:60]!r} is not a number of predictions; write a count or a share, from 0 on", place
            )
        if place.line and _GROUPED.fullmatch(text):
            doubt = InputError(f"{text} could mean {amount:g} or {amount * 1000:.0f}, so write one of those", place)
            if "," in text:
                raise doubt
            self._doubt = self._doubt or doubt
        elif text.isdigit():
            self._whole |= amount > 0
        else:
            self._decimal = True
        return amount

    def check(self) -> None:
        if self._doubt and self._whole and not self._decimal:
            raise self._doubt


def _worlds(
    lines: Iterable[Line], slots: Sequence[Variable], columns: Sequence[int], weight: int | None, amounts: _Amounts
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
        if times := 1 if weight is None else amounts.read(cells[weight], _cell(place, weight)):
            pairs[tuple(row[: len(slots)]), tuple(row[len(slots) :])] += times
    return dict(pairs)


class _Cells:
    """Reads a confusion matrix. A row is called by an output's name or, where that is clear, its intended concept."""

    def __init__(self, model: Problem | Task, top: Location, amounts: _Amounts) -> None:
        if isinstance(model, Task) and model.architecture in ("joint", "permuted"):
            message = f"under `{model.architecture}` a confusion matrix does not show the mapping"
            raise InputError(f"{message}; give the columns true_SLOT and pred_SLOT", top)
        owner = model if isinstance(model, Problem) else layout_of(model)
        self._outputs, self._top, self._amounts = owner.outputs, top, amounts
        self._rewired = isinstance(model, Task) and model.architecture == "rewired"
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
            times = self._amounts.read(row[at["count"]], _cell(place, at["count"])) if "count" in at else 1
            cells[self._key(output, row[at["pred"]], _cell(place, at["pred"]))] += times
        return {key: times for key, times in cells.items() if times}

    def matrix(self, header: Sequence[str] | None, lines: list[Line]) -> dict[tuple[str, Value], float]:
        """True values go down and predicted ones across. Without titles, both follow the order of declaration."""
        if not lines and (header is None or len(self._outputs) > 1):
            return {}
        domain, rows = self._outputs[0].domain if self._outputs else (), len(self._outputs)
        while header and header[1:] and lines and _number(header[0]) is None and not "".join(header[1:]).strip():
            (self._top, header), *lines = lines  # a caption above the matrix
        if header and (width := max(map(_width, [header, *[row for _, row in lines]]))) < len(header):
            header, lines = header[:width], [(place, row[:width]) for place, row in lines]
        numbers = bool(header and self._top.line and None not in map(_number, header))
        if header and numbers and len(lines) == rows - 1:
            lines, header = [(self._top, header), *lines], None
        words = [title.strip().casefold() for title in header or ()]
        corner = words[:1] == ["true"] and words != ["true", "false"]  # elsewhere, `true` is the concept 1
        if header and not numbers and (corner or None in map(Values(domain).get, header)):
            titled = [(self._output(cells[0], _cell(place, 0)), (place, cells)) for place, cells in lines]
            return self._filled(header, titled, 1)
        if self._rewired and (header is None or numbers):
            message = "under `rewired` a confusion matrix of values does not show the mapping"
            raise InputError(f"{message}; give the columns true_SLOT and pred_SLOT", self._top)
        header = header or list(map(str, domain))
        if len(self._concepts) != 1 or len(lines) != rows or any(len(row) != len(header) for _, row in lines):
            shape = f"one set of concepts, {rows} rows and {len(domain)} columns"
            raise InputError(f"a confusion matrix without titles needs {shape}; or give it titles", self._top)
        return self._filled(header, list(zip(self._outputs, lines, strict=True)), 0)

    def _filled(
        self, header: Sequence[str], rows: Sequence[tuple[Variable, Line]], first: int
    ) -> dict[tuple[str, Value], float]:
        cells: dict[tuple[str, Value], float] = {}
        for output, (place, row) in rows:
            for column in range(first, min(len(header), len(row))):
                times = self._amounts.read(row[column].strip() or "0", _cell(place, column))
                if times or self._concepts[output.domain].get(header[column]) is not None:
                    key = self._key(output, header[column], _cell(self._top, column))
                    if key in cells:
                        message = f"a second cell stands for {key[0]} -> {key[1]}"
                        raise InputError(f"{message}; give each row and column its own title", _cell(place, column))
                    cells[key] = times
        return {key: times for key, times in cells.items() if times}
