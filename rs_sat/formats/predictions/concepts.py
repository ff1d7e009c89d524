"""Cells as places in a domain. A cell holds a concept, a score for each concept, or one score for a Boolean."""

from __future__ import annotations

from collections.abc import Sequence
from contextlib import suppress
from math import nan
from typing import Any

import numpy as np

from rs_sat.errors import InputError, Location
from rs_sat.formats.predictions.arrays import is_numeric
from rs_sat.formats.python.values import native
from rs_sat.formats.tables.cells import elements, is_missing, is_number, number
from rs_sat.formats.tables.places import MISSING, Places
from rs_sat.formats.tables.table import Batch, Table
from rs_sat.model.columns import Column
from rs_sat.model.expr import Value
from rs_sat.model.lengths import ABSENT
from rs_sat.model.names import first_few

_UNDECIDED = -2  # a Boolean's score up to 0.5 means false as a probability, and true as a logit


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
    """Reads one slot's concepts, batch by batch, from one column or from a column of scores for each value.

    `owner` is a phrase such as "the slot 'a'". Only a `predicted` Boolean can be given by a single score.
    """

    def __init__(
        self, table: Table, columns: Sequence[int], domain: Sequence[Value], owner: str, scores: Scores, predicted: bool
    ) -> None:
        self._table, self._columns, self._owner = table, columns, owner
        self._scores, self._predicted = scores, predicted
        self._values = [value for value in domain if value != ABSENT]
        self._type = np.min_scalar_type(-len(domain) - 1)
        named = all(isinstance(value, str) and not is_number(value) for value in self._values)
        # A tensor can hold a name only as its position in the type.
        numbers = [*range(len(self._values)), *domain[len(self._values) :]] if named else list(domain)
        self._in_cells = Places(domain, owner)
        self._in_arrays = Places(numbers, owner) if named else self._in_cells
        self._truth = [numbers.index(0), numbers.index(1)] if predicted and set(numbers) == {0, 1} else []
        self._has_single_scores = False

    def read(self, batch: Batch) -> Column:
        """The place of each row's concept, or MISSING. Once the whole table is read, `settle` has the last word."""
        if len(self._columns) > 1:
            scores = [self._scores_in(batch, column, 1) for column in self._columns]
            return self._likeliest(np.hstack(scores), batch).astype(self._type)
        cells: Any = batch.columns[self._columns[0]]
        if is_numeric(cells) and cells.size > len(cells):
            return self._by_rows_of_scores(batch).astype(self._type)
        if self._has_single_scores:
            return self._by_single_score(batch).astype(self._type)
        try:
            return self._concepts(batch).astype(self._type)
        except InputError as error:
            return self._by_scores(batch, error).astype(self._type)

    def settle(self, places: Column) -> None:
        """Decides the places that depend on whether single scores are probabilities or logits."""
        if self._has_single_scores:
            places[places == _UNDECIDED] = self._truth[self._scores.are_logits()]

    def _concepts(self, batch: Batch) -> Column:
        column = self._columns[0]
        cells: Any = batch.columns[column]
        reader = self._in_cells
        if is_numeric(cells) and cells.size == len(cells):
            reader, cells = self._in_arrays, cells.ravel()
        return reader.read(cells, lambda row: self._table.at(batch.lines[row], column))

    def _by_scores(self, batch: Batch, error: InputError) -> Column:
        """For cells that are not all concepts, as the error says."""
        column = self._columns[0]
        cells = batch.columns[column]
        first = next(filter(None, map(_parsed, cells)), [])
        is_prose = isinstance(cells[0], str) and np.isnan(first).any()
        if len(first) > 1 and not is_prose:
            return self._by_rows_of_scores(batch)
        if self._truth and any(score % 1 > 0 for cell in cells for score in _parsed(cell)):
            self._has_single_scores = True
            return self._by_single_score(batch)
        for line, cell in zip(batch.lines, native(cells), strict=True):
            if self._predicted and not self._in_cells.is_value(cell) and 0 < (number(cell) or 0) < 1:
                remedy = f"give the concept, or a probability for each of its {len(self._values)} values"
                cause = f"{cell!r:.60} is not a value of {self._owner}"
                raise InputError(f"{cause}; {remedy}", self._table.at(line, column))
        raise error

    def _by_rows_of_scores(self, batch: Batch) -> Column:
        return self._likeliest(self._scores_in(batch, self._columns[0], len(self._values)), batch)

    def _by_single_score(self, batch: Batch) -> Column:
        scores, seen = self._scores_in(batch, self._columns[0], 1)[:, 0], self._scores
        seen.least = np.fmin.reduce(scores, initial=seen.least)
        seen.greatest = np.fmax.reduce(scores, initial=seen.greatest)
        seen.first = seen.first or self._table.at(batch.lines[0], self._columns[0])
        return np.select([scores <= 0, scores > 0.5, scores > 0], [*self._truth, _UNDECIDED], MISSING)

    def _scores_in(self, batch: Batch, column: int, width: int) -> Column:
        """The scores in a column, with `width` of them in each cell. Those of an empty cell are NaN."""
        cells: Any = batch.columns[column]
        with suppress(ValueError, TypeError, OverflowError):
            return np.asarray(cells, float).reshape(len(cells), width)
        rows = list(map(_parsed, cells))
        for line, cell, row in zip(batch.lines, cells, rows, strict=True):
            if any(score != score for score in row):
                cause = f"{native(cell)!r:.60} is not a probability or a logit of {self._owner}"
                raise InputError(f"{cause}; give numbers, or drop the row", self._table.at(line, column))
            if row and len(row) != width:
                cause = f"there are {len(row)} scores for {self._owner}, not {width}"
                values = first_few(list(map(str, self._values)))
                raise InputError(f"{cause}; give one for each of {values}", self._table.at(line, column))
        return np.array([row or [nan] * width for row in rows])

    def _likeliest(self, scores: Column, batch: Batch) -> Column:
        """Probabilities, their logarithms and logits all have the same greatest element."""
        best = scores.argmax(axis=1)
        highest = np.take_along_axis(scores, best[:, None], axis=1)
        empty = np.isnan(highest[:, 0])  # NaN wins wherever there is one
        if empty.any():
            cause = f"a score of {self._owner} in this row is not a probability or a logit"
            self._refuse(empty & ~np.isnan(scores).all(axis=1), batch, f"{cause}; give numbers, or drop the row")
        tied = (scores == highest).sum(axis=1) > 1
        if self._predicted:
            self._scores.rows += int((~empty).sum())
            self._scores.ties += int(tied.sum())
        else:
            self._refuse(tied, batch, f"this row marks no one value of {self._owner} as the true one; mark just one")
        return np.where(empty, MISSING, best)

    def _refuse(self, rows: Column, batch: Batch, message: str) -> None:
        if rows.any():
            raise InputError(message, self._table.at(batch.lines[int(rows.argmax())], self._columns[0]))


def _parsed(cell: Any) -> list[float]:
    """The scores in a cell, with NaN for anything else. An empty cell has none."""
    is_alone = isinstance(cell, str) and is_number(cell.strip().removesuffix("%"))  # perhaps with a decimal comma
    parts = [cell] if is_alone else elements(cell)
    return [] if all(map(is_missing, parts)) else list(map(_score, parts))


def _score(part: Any) -> float:
    with suppress(ValueError, TypeError, OverflowError):
        return float(part)  # which may be infinite, as the logarithm of 0 is
    text = str(part).strip()
    found = number(text.removesuffix("%"))
    return nan if found is None else found / (100 if text.endswith("%") else 1)
