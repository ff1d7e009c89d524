"""A label on all worlds as an array. For a few slots with many values, it is far quicker than a diagram."""

from __future__ import annotations

from collections.abc import Sequence
from math import prod
from typing import TYPE_CHECKING

from rs_sat import tuning
from rs_sat.model.expr import Expr, Variable, postorder

if TYPE_CHECKING:
    from rs_sat.model.columns import Column


def suits_tables(slots: Sequence[Variable], labels: Sequence[Expr]) -> bool:
    sizes = [len(slot.domain) for slot in slots]
    if max(sizes, default=0) < tuning.TABULATED_LABEL_VALUES:
        return False
    return prod(sizes) * sum(1 for _ in postorder(labels)) <= tuning.TABULATED_LABEL_CELLS


def label_table(slots: Sequence[Variable], label: Expr) -> Column:
    """Has an axis for each slot. Two entries are equal just if the labels are, and otherwise look random."""
    import numpy as np

    from rs_sat.model.columns import evaluate_columns

    shape = [len(slot.domain) for slot in slots]
    places = list(np.indices(shape, np.min_scalar_type(max(shape))).reshape(len(shape), -1))
    (values,) = evaluate_columns([label], places, prod(shape))
    if values.dtype == object:
        numbers: dict[object, int] = {}
        values = np.array([numbers.setdefault(value, len(numbers)) for value in values])
    mixed = values.astype(np.uint64)
    for _ in range(3):  # each step is one-to-one
        mixed *= np.uint64(0x9E3779B97F4A7C15)
        mixed ^= mixed >> np.uint64(31)
    return mixed.reshape(shape)


class TablePolynomial:
    """The polynomial of `colours`, modulo 2 ** 64. `places` are those of each slot's domain that have a weight."""

    def __init__(self, table: Column, places: Sequence[Sequence[int]]) -> None:
        import numpy as np

        self._table = table[np.ix_(*places)]
        self.size = self._table.size // 100  # an entry of an array costs that much less than an edge of a diagram

    def derivatives(self, weights: Sequence[Sequence[int]]) -> list[tuple[int, list[int]]]:
        import numpy as np

        vectors = [np.array(each, np.int64).view(np.uint64) | np.uint64(1) for each in weights]
        found = []
        for slot in range(len(vectors)):
            rest = np.moveaxis(self._table, slot, 0)
            for vector in reversed(vectors[:slot] + vectors[slot + 1 :]):
                rest = rest @ vector
            found.append((slot, rest.tolist()))
        return found
