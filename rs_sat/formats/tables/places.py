"""Turning a column of cells into places in a domain."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from typing import Any

import numpy as np
from numpy.typing import NDArray

from rs_sat.errors import Location
from rs_sat.formats.tables.cells import Signs, SlotValues, is_missing, meaning, scalar
from rs_sat.model.expr import Value

MISSING = -1  # the place of a cell that holds nothing


class Places:
    """Reads the batches of one column, each spelling once. `owner` is a phrase such as "the slot 'a'".

    A Boolean column may hold -1 and 1.
    """

    def __init__(self, domain: Sequence[Value], owner: str) -> None:
        self._values, self._owner = SlotValues(domain), owner
        self._place_of = {value: i for i, value in enumerate(domain)}
        self._is_boolean = set(domain) == {0, 1}
        self._known: dict[Any, int] = {}
        self._signs = Signs(owner)

    def read(self, cells: Sequence[Any] | NDArray[Any], at: Callable[[int], Location]) -> NDArray[np.intp]:
        """The place of each cell's value in the domain, or MISSING. `at` locates the cell of an index."""
        if isinstance(cells, np.ndarray) and cells.ndim == 1 and cells.dtype.kind in "biuf":
            distinct, rows, inverse = np.unique(cells, return_index=True, return_inverse=True)
            places = [self._place(cell, at, row) for cell, row in zip(distinct.tolist(), rows.tolist(), strict=True)]
            return np.array(places, np.intp)[inverse]
        try:
            return np.fromiter(map(self._known.__getitem__, cells), np.intp, len(cells))
        except (KeyError, TypeError):
            return np.fromiter((self._place(cell, at, row) for row, cell in enumerate(cells)), np.intp, len(cells))

    def is_value(self, cell: Any) -> bool:
        return self._values.get(cell) is not None

    def _place(self, cell: Any, at: Callable[[int], Location], row: int) -> int:
        is_plain = cell is None or (type(cell) in (str, int, bool, float) and cell == cell)  # NaN equals no key
        if is_plain and cell in self._known:
            return self._known[cell]
        value = self._values.get(cell)
        if value is None and is_missing(cell):
            place = MISSING
        elif value is None and self._is_boolean and meaning(scalar(cell) or 0) == -1:
            place = self._place_of[0]
            self._signs.met_minus_one(at(row))
        else:
            place = self._place_of[self._values.read(cell, self._owner, at(row))]
            if value == 0:
                self._signs.met_zero()
        if is_plain:
            self._known[cell] = place
        return place
