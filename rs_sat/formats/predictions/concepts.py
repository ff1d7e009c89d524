"""Cells as places in a domain. A cell holds a concept, a score for each concept, or one score for a Boolean."""

from __future__ import annotations

from collections.abc import Sequence
from contextlib import suppress
from math import nan
from typing import Any

import numpy as np

from rs_sat.errors import InputError, Location
from rs_sat.formats.predictions.arrays import is_numeric
from rs_sat.formats.predictions.counts import number
from rs_sat.formats.python.values import native
from rs_sat.formats.tables.cells import Values, elements
from rs_sat.formats.tables.table import Batch, Table
from rs_sat.model.columns import Column
from rs_sat.model.expr import Value
from rs_sat.model.names import first_few

# A Boolean's score is kept as one of these, until the whole table shows whether it is a probability or a logit.
_NOT_ABOVE_0, _UP_TO_HALF, _ABOVE_HALF = range(3)


class Scores:
    """What the scores of one table have shown so far."""

    def __init__(self) -> None:
        self.rows = self.ties = 0
        self.least, self.greatest = np.inf, -np.inf  # of the single scores of Booleans
        self.first: Location | None = None

    def are_logits(self) -> bool:
        if self.least >= 0 and self.greatest <= 1:
            return False
        if self.least < 0 < self.greatest:
            return True
        cause = f"the scores run from {self.least:g} to {self.greatest:g}, so it is unclear which of them mean true"
        raise InputError(f"{cause}; give probabilities from 0 to 1, or logits of both signs", self.first)

    def notes(self) -> tuple[str, ...]:
        notes = []
        if self.first is not None:
            kind, border = ("logit", 0) if self.are_logits() else ("probability", 0.5)
            notes.append(f"the score of a two-valued concept is read as a {kind}, which means true above {border}")
        if self.ties:
            share = f"{self.ties:,} of {self.rows:,} predicted concepts"
            notes.append(f"in {share} several values have the highest score, and the first of them is taken")
        return tuple(notes)


class ConceptColumn:
    """Collects one slot's concepts, batch by batch, from one column or from a column of scores for each value.

    `owner` is a phrase such as "the slot 'a'". Only a `predicted` Boolean can be given by a single score.
    """

    def __init__(
        self, table: Table, columns: Sequence[int], domain: Sequence[Value], owner: str, scores: Scores, predicted: bool
    ) -> None:
        self._table, self._columns, self._domain, self._owner = table, columns, domain, owner
        self._scores, self._predicted = scores, predicted
        self._values, self._place = Values(domain), {value: place for place, value in enumerate(domain)}
        self._known: dict[Any, int] = dict(self._place.items())
        self._type = np.min_scalar_type(len(domain))
        named = all(isinstance(value, str) for value in domain) and all(number(value) is None for value in domain)
        # A tensor can hold a name only as its position in the type.
        numbers = range(len(domain)) if named else [v if isinstance(v, int) and abs(v) < 2**53 else nan for v in domain]
        self._order = np.argsort(numbers).astype(self._type)
        self._numbers = np.array(numbers)[self._order]
        self._two_valued = predicted and self._numbers.tolist() == [0, 1]
        self._parts: list[tuple[Column, bool]] = []  # places, or else the levels of single scores

    def add(self, batch: Batch) -> None:
        cells: Any = batch.columns[self._columns[0]]
        if len(self._columns) > 1:
            scores = [self._numbers_in(batch, column, 1)[:, 0] for column in self._columns]
            self._parts.append((self._likeliest(np.stack(scores, axis=1), batch), False))
        elif (places := self._concepts(cells)) is not None:
            self._parts.append((places, False))
        else:
            self._add_scores(batch, cells)

    def places(self) -> Column:
        """To be called once the whole table is read."""
        parts = [
            self._order[(part >= (_UP_TO_HALF if self._scores.are_logits() else _ABOVE_HALF)).astype(np.intp)]
            if levels
            else part
            for part, levels in self._parts
        ]
        self._parts = []
        return np.concatenate(parts) if parts else np.zeros(0, self._type)

    def _concepts(self, cells: Any) -> Column | None:
        """None unless every cell is a concept."""
        if is_numeric(cells):
            if cells.size != len(cells):
                return None
            found = np.searchsorted(self._numbers, cells := cells.ravel()).clip(max=len(self._numbers) - 1)
            if (self._numbers[found] == cells).all():
                return np.asarray(self._order[found])
            cells = cells.tolist()
        with suppress(KeyError, TypeError):
            return np.fromiter(map(self._known.__getitem__, cells), self._type, len(cells))
        places = []
        for cell in cells:  # some spelling is new
            if (value := self._values.get(cell)) is None:
                return None
            places.append(self._place[value])
            if isinstance(cell, str):
                self._known[cell] = places[-1]
        return np.array(places, self._type)

    def _add_scores(self, batch: Batch, cells: Any) -> None:
        column = self._columns[0]
        if len(first := _parsed(cells[0])) > 1 and not np.isnan(first).all():
            self._parts.append((self._likeliest(self._numbers_in(batch, column, len(self._domain)), batch), False))
            return
        if self._two_valued and any(x % 1 > 0 for cell in cells for x in _parsed(cell)):
            scores, seen = self._numbers_in(batch, column, 1)[:, 0], self._scores
            seen.least, seen.greatest = min(seen.least, scores.min()), max(seen.greatest, scores.max())
            seen.first = seen.first or self._table.at(batch.lines[0], column)
            self._parts.append(((scores > 0).astype(np.uint8) + (scores > 0.5), True))
            return
        for line, cell in zip(batch.lines, native(cells), strict=True):
            place = self._table.at(line, column)
            if self._predicted and self._values.get(cell) is None and 0 < (number(cell) or 0) < 1:
                remedy = f"give the concept, or a probability for each of its {len(self._domain)} values"
                raise InputError(f"{cell!r:.60} is not a value of {self._owner}; {remedy}", place)
            if not (is_numeric(cells) and cell in self._numbers):
                self._values.read(cell, self._owner, place)

    def _numbers_in(self, batch: Batch, column: int, width: int) -> Column:
        """The scores in a column, with `width` of them in each cell."""
        cells: Any = batch.columns[column]
        with suppress(ValueError, TypeError, OverflowError):
            scores = np.asarray(cells, float).reshape(len(cells), width)
            if not np.isnan(scores).any():
                return scores
        rows = list(map(_parsed, cells))
        for line, cell, row in zip(batch.lines, cells, rows, strict=True):
            if not row or any(score != score for score in row):
                cause = f"{native(cell)!r:.60} is not a probability or a logit of {self._owner}"
                raise InputError(f"{cause}; give numbers, or drop the row", self._table.at(line, column))
            if len(row) != width:
                cause = f"there are {len(row)} scores for {self._owner}, not {width}"
                values = first_few(list(map(str, self._domain)))
                raise InputError(f"{cause}; give one for each of {values}", self._table.at(line, column))
        return np.array(rows)

    def _likeliest(self, scores: Column, batch: Batch) -> Column:
        """Probabilities, their logarithms and logits all have the same greatest element."""
        best = scores.argmax(axis=1)
        tied = (scores == np.take_along_axis(scores, best[:, None], axis=1)).sum(axis=1) > 1
        if self._predicted:
            self._scores.rows += len(scores)
            self._scores.ties += int(tied.sum())
        elif tied.any():
            place = self._table.at(batch.lines[int(tied.argmax())], self._columns[0])
            raise InputError(f"this row marks no one value of {self._owner} as the true one; mark just one", place)
        return np.asarray(best, self._type)


def _parsed(cell: Any) -> list[float]:
    """The numbers in a cell, with NaN for anything else. A lone number may have a decimal comma."""
    parts = [cell] if isinstance(cell, str) and number(cell) is not None else elements(cell)
    found = [(number(part), 100 if str(part).rstrip().endswith("%") else 1) for part in parts]
    return [nan if score is None else score / scale for score, scale in found]
