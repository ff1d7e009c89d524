"""Predictions for examples of mixed length. The true columns say where an example ends."""

from __future__ import annotations

from collections.abc import Sequence
from itertools import compress

import numpy as np

from rs_sat.formats.predictions.concepts import ConceptColumn
from rs_sat.formats.python.values import native
from rs_sat.formats.tables.cells import SlotValues
from rs_sat.formats.tables.ragged import check_no_gaps
from rs_sat.formats.tables.table import Batch, Table
from rs_sat.model.columns import Column
from rs_sat.model.expr import Variable
from rs_sat.model.lengths import ABSENT, Lengths


class Ends:
    """`has` says for each optional slot which rows of the last batch have it. `columns` hold the true slots."""

    def __init__(self, table: Table, lengths: Lengths, columns: Sequence[int]) -> None:
        self._table, self._lengths, self._columns = table, lengths, columns
        self._values = {slot.index: SlotValues(slot.domain) for slot in lengths.optional}
        self.has: dict[int, list[bool]] = {}

    def add(self, batch: Batch) -> None:
        for slot, values in self._values.items():
            self.has[slot] = [values.get(cell) != ABSENT for cell in native(batch.columns[self._columns[slot]])]
        has = list(self.has.values())
        check_no_gaps(self._lengths, has, lambda row, slot: self._table.at(batch.lines[row], self._columns[slot]))


class OptionalColumn:
    """Reads only the rows that have the slot. Whatever a model predicts for padding is no prediction."""

    def __init__(self, concepts: ConceptColumn | OptionalColumn, slot: Variable, ends: Ends) -> None:
        self._concepts, self._slot, self._ends = concepts, slot, ends
        self._has: list[bool] = []

    def add(self, batch: Batch) -> None:
        has = self._ends.has[self._slot.index]
        self._has += has
        if any(has):
            columns = [c[has] if isinstance(c, np.ndarray) else list(compress(c, has)) for c in batch.columns]
            self._concepts.add(Batch(list(compress(batch.lines, has)), list(columns)))

    def places(self) -> Column:
        absent = self._slot.domain.index(ABSENT)
        places = np.full(len(self._has), absent, np.min_scalar_type(absent))
        places[np.array(self._has, bool)] = self._concepts.places()
        return places
