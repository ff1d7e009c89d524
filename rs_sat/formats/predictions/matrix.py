"""Confusion matrices, with or without titles for their rows and columns."""

from __future__ import annotations

import re
from collections import Counter
from collections.abc import Iterator, Sequence
from itertools import pairwise
from typing import Any

from rs_sat.errors import InputError, Location, suggestion
from rs_sat.formats.predictions.counts import Amounts, amount_in
from rs_sat.formats.tables.cells import Values, folded, is_missing, number
from rs_sat.formats.tables.csv_file import CsvTable
from rs_sat.formats.tables.layout import filled
from rs_sat.formats.tables.places import Places
from rs_sat.formats.tables.table import Table
from rs_sat.lowering.architectures import ARCHITECTURES, layout_of
from rs_sat.model.expr import Value, Variable
from rs_sat.model.problem import Problem
from rs_sat.model.rows import NO_CONCEPT, TableUse
from rs_sat.model.task import Task

Cells = dict[tuple[str, Value], float]
Line = tuple[int, Sequence[Any]]

SIDE_TITLES = {
    "true": ("true", "y_true", "actual", "truth", "ground_truth", "gt", "target", "reference", "true_label"),
    "pred": ("pred", "y_pred", "predicted", "prediction", "predictions", "preds", "y_hat", "predicted_label"),
}
_MARGINS = {"all", "total", "totals", "sum", "grand total"}
_USE_WORLDS = "give the columns true_SLOT and pred_SLOT"


class Outputs:
    """Finds an output by its name or, where no two outputs share one, by its intended concept."""

    def __init__(self, model: Problem | Task, place: Location) -> None:
        if isinstance(model, Task) and not ARCHITECTURES[model.architecture].fits_a_matrix:
            message = f"under `{model.architecture}` a confusion matrix does not show the mapping"
            raise InputError(f"{message}; {_USE_WORLDS}", place)
        owner = model if isinstance(model, Problem) else layout_of(model)
        self.all = owner.outputs
        self._named: dict[Value, Variable] = {output.name: output for output in self.all}
        if len(set(owner.intended)) == len(owner.intended):
            self._named = dict(zip(owner.intended, self.all, strict=True)) | self._named
        self.names = Values(self._named)
        self.concepts = {output.domain: Values(output.domain) for output in self.all}
        self._truth = Places((0, 1), "the true concept") if sorted(map(str, owner.intended)) == ["0", "1"] else None

    def read(self, cell: Any, place: Location) -> Variable:
        name = self.names.get(cell)
        if self._truth and name in (None, 0) and number(cell) in (0, -1):  # false may be -1
            name = int(self._truth.read([cell], lambda _: place)[0])
        if name not in self._named:
            remedy = suggestion(str(cell), [output.name for output in self.all])
            raise InputError(f"{str(cell)[:60]!r} names no output; {remedy} (or {_USE_WORLDS})", place)
        return self._named[name]


class Matrix:
    """True values go down, unless the corner says otherwise. Without titles, the order is that of declaration.

    A title may be a number like any count, so only the outputs show whether the first line is a header.
    """

    def __init__(self, table: Table, model: Problem | Task) -> None:
        self._table, self._outputs = table, Outputs(model, table.at(table.line))
        self._rewired = isinstance(model, Task) and ARCHITECTURES[model.architecture].rewires
        self._top, self._rows = table.line, list(_lines(table))
        self._header: Sequence[Any] = table.header if table.has_header else []
        if isinstance(table, CsvTable) and not table.has_header:
            (self._top, self._header), *self._rows = self._rows
        self._captions: list[Sequence[Any]] = [cells for _, cells in table.above]
        while self._rows and self._header[1:] and _is_caption(self._header):
            self._captions.append(self._header)
            (self._top, self._header), *self._rows = self._rows
        if self._header:  # a spreadsheet leaves empty cells at the right
            width = max(_width(row) for _, row in [(self._top, self._header), *self._rows])
            self._header, self._rows = self._header[:width], [(line, row[:width]) for line, row in self._rows]
        self._left_out: Counter[str] = Counter()
        self._ignored: list[str] = []

    def read(self) -> tuple[Cells, TableUse]:
        cells: Cells = {}
        amounts, lines, readers = Amounts(self._table), set(), {}
        for output, title, title_place, line, column, cell in self._entries():
            lines.add(line)
            times = 0 if is_missing(cell) else amounts.read(cell, line, column)
            if output.name not in readers:
                readers[output.name] = Places(output.domain, f"the output {output.name!r}")
            if times or readers[output.name].is_value(title):
                key = output.name, _concept(readers[output.name], output, title, title_place)
                if key in cells:
                    message = f"a second cell stands for {key[0]} -> {key[1]}; give each row and column its own title"
                    raise InputError(message, self._table.at(line, column))
                cells[key] = times
        amounts.check()
        return cells, TableUse(self._table.name, len(lines), tuple(self._left_out.items()), tuple(self._ignored))

    def _entries(self) -> Iterator[tuple[Variable, Any, Location, int, int, Any]]:
        """For each cell: its output, its concept's title and the place of that, its line, its column and itself."""
        outputs, header, rows = self._outputs.all, self._header, self._rows
        if not outputs or (not rows and (not header or len(outputs) > 1)):
            return
        domain, top = outputs[0].domain, self._table.at(self._top)
        numbers = isinstance(self._table, CsvTable) and all(
            amount_in(title) is not None and not title.strip().isalpha() for title in header
        )
        if numbers and len(rows) == len(outputs) - 1:
            header, rows = [], [(self._top, header), *rows]
        words = list(map(folded, header))
        corner = words[:1] == ["true"] and words != ["true", "false"]  # elsewhere, `true` is the concept 1
        if header and not numbers and (corner or None in map(Values(domain).get, header)):
            yield from self._titled_entries()
            return
        if self._rewired and (not header or numbers):
            raise InputError(
                f"under `rewired` a confusion matrix of values does not show the mapping; {_USE_WORLDS}", top
            )
        titles = header or domain
        if numbers and len(titles) < min(len(domain), 4):
            cause = "this may be a list of true and predicted values, or a confusion matrix that lacks some columns"
            raise InputError(f"{cause}; add the header `true,pred`, or a first column with the true values", top)
        if len(self._outputs.concepts) != 1 or len(rows) != len(outputs) or {len(r) for _, r in rows} != {len(titles)}:
            shape = f"one set of concepts, {len(outputs)} rows and {len(domain)} columns"
            raise InputError(f"a confusion matrix without titles needs {shape}; or give it titles", top)
        for output, (line, row) in zip(outputs, rows, strict=True):
            for column, cell in enumerate(row):
                yield output, titles[column], self._table.at(self._top, column), line, column, cell

    def _titled_entries(self) -> Iterator[tuple[Variable, Any, Location, int, int, Any]]:
        corner, rows, at = self._header[0], self._rows, self._table.at
        if rows and _width(rows[0][1]) == 1 and _side(rows[0][1][0]) and _side(corner) != _side(rows[0][1][0]):
            corner, rows = rows[0][1][0], rows[1:]  # pandas prints the name of the rows on a line of its own
        if not _side(corner) and self._captions:  # a spreadsheet has the name of the columns above them
            corner += "\\" + " ".join(self._captions[-1][1:])
        transposed = _predicted_go_down(corner, at(self._top))
        across = [(i, title) for i, title in enumerate(self._header) if i and not self._why_not_read(title)]
        self._ignored = [title for title in self._header[1:] if self._why_not_read(title)]
        for line, row in rows:
            if reason := self._why_not_read(row[0]):
                self._left_out[reason] += 1
                continue
            for column, title in across:
                down, along = (row[0], at(line)), (title, at(self._top, column))
                true, predicted = (along, down) if transposed else (down, along)
                yield self._outputs.read(*true), *predicted, line, column, row[column]

    def _why_not_read(self, title: Any) -> str | None:
        """The reason to leave out a row or a column of this title, if there is one."""
        if any(values.get(title) is not None for values in [self._outputs.names, *self._outputs.concepts.values()]):
            return None
        if is_missing(title) and str(title).strip():  # no title at all is more likely a slip
            return NO_CONCEPT
        return "totals" if folded(str(title)) in _MARGINS else None


def _concept(reader: Places, output: Variable, title: Any, place: Location) -> Value:
    if is_missing(title) and not reader.is_value(title):
        raise InputError("some counts have no concept as their title; give them one", place)
    return output.domain[int(reader.read([title], lambda _: place)[0])]


def _predicted_go_down(corner: str, place: Location) -> bool:
    r"""A corner names what goes down, as in `pred`, and perhaps then what goes across, as in `true \ pred`."""
    parts = re.split(r"[\\/|]", corner.casefold(), maxsplit=1)
    down, across = _side(parts[0]), _side(parts[-1]) if parts[1:] else None
    unclear = len(_sides(parts[0])) > 1 or (down is not None and down == across)
    if unclear or re.search(r"→|->|\bcol(umn)?s?\b|across", parts[0]):
        cause = f"the corner {corner[:60]!r} leaves open whether the rows are the true or the predicted values"
        raise InputError(f"{cause}; write `true` or `pred` there, whichever the rows are", place)
    return down == "pred" or across == "true"


def _sides(title: str) -> list[str]:
    words = re.findall(r"[a-z]+", title.casefold())
    words += ["_".join(pair) for pair in pairwise(words)]
    return [side for side, titles in SIDE_TITLES.items() if set(titles) & set(words)]


def _side(title: Any) -> str | None:
    return next(iter(_sides(str(title))), None)


def _lines(table: Table) -> Iterator[Line]:
    for batch in table.batches():
        yield from zip(batch.lines, zip(*batch.columns, strict=True), strict=True)


def _is_caption(cells: Sequence[Any]) -> bool:
    """Whether a line only says which side the columns are."""
    words = [cell for cell in cells if str(cell).strip()]
    return len(words) == 1 and _side(words[0]) is not None


def _width(cells: Sequence[Any]) -> int:
    return filled(list(map(str, cells)))
