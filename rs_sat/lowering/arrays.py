"""The worlds of a support as NumPy arrays. Everything that works on all the rows at once starts from these."""

from __future__ import annotations

from collections.abc import Sequence
from functools import cached_property

import numpy as np

from rs_sat.model.columns import Column, evaluate_columns, places_of, present_in
from rs_sat.model.expr import Expr, Variable
from rs_sat.model.task import Task, World


def place_matrix(slots: Sequence[Variable], worlds: Sequence[World], dtype: type | None = None) -> Column:
    """A row for each slot and a column for each world. Unless told otherwise, it takes the smallest type that fits."""
    if not slots:
        return np.zeros((0, len(worlds)), dtype or np.uint8)
    return np.array(places_of(slots, worlds), dtype)


class RowArrays:
    """`places` has a row for each slot and a column for each distinct world: where its value stands in the domain."""

    def __init__(self, task: Task, worlds: Sequence[World], dtype: type | None = None) -> None:
        self.worlds, self.slots, self._counts = worlds, task.slots, task.table.counts
        self.places = place_matrix(task.slots, worlds, dtype)

    @cached_property
    def counts(self) -> Column:
        """How many rows each world has."""
        return np.array([self._counts.get(world, 1) for world in self.worlds], np.int64)

    @cached_property
    def present(self) -> Column:
        """Which of the `places` are not past the end of a varying array."""
        return present_in(self.slots, self.places)

    def labelled(self, labels: Sequence[Expr], whens: Sequence[Expr]) -> tuple[list[Column], list[Column]]:
        """For each label, its value in each world, and whether it is supervised there."""
        found = evaluate_columns([*labels, *whens], list(self.places), len(self.worlds))
        return found[: len(labels)], [when.astype(bool) for when in found[len(labels) :]]
