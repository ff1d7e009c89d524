"""What a trained model predicted."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from math import prod

import numpy as np

from rs_sat.model.columns import Column, places_of
from rs_sat.model.expr import Value, Variable
from rs_sat.model.rows import TableUse
from rs_sat.model.task import World

Pair = tuple[World, World]
"""A true world, and the predicted one."""


@dataclass(frozen=True, eq=False)
class Pairs:
    """Distinct pairs of a true and a predicted world, and the `times` that each occurs.

    `true` and `predicted` have a row for each slot and a column for each pair, and hold places in the slots' domains.
    """

    slots: Sequence[Variable]
    true: Column
    predicted: Column
    times: Column

    @classmethod
    def tallied(cls, slots: Sequence[Variable], places: Column, times: Column | None) -> Pairs:
        """`places` has the true slots above the predicted ones. Equal columns are added up."""
        sizes = [len(slot.domain) for slot in slots] * 2
        keys = _keys(places, sizes)
        by_key = np.argsort(keys, kind="stable")
        keys = keys[by_key]
        starts = np.flatnonzero(np.concatenate([[True], keys[1:] != keys[:-1]])[: len(keys)])
        first, totals = by_key[starts], np.add.reduceat(np.ones(len(keys)) if times is None else times[by_key], starts)
        del keys, by_key, starts  # each is as large as the table
        order = np.argsort(first)
        order = order[totals[order] > 0]
        kept = places.take(first[order], axis=1)
        return cls(slots, kept[: len(slots)], kept[len(slots) :], totals[order])

    def __len__(self) -> int:
        return len(self.times)

    def only(self, chosen: Column) -> Pairs:
        return Pairs(self.slots, self.true[:, chosen], self.predicted[:, chosen], self.times[chosen])

    def share(self, chosen: Column) -> float:
        """The share of the predictions that these pairs stand for."""
        return float(self.times[chosen].sum() / self.times.sum())

    def listed(self, chosen: Column | slice = slice(None)) -> list[Pair]:
        """The pairs as plain values."""
        true, predicted = (_worlds_at(self.slots, side[:, chosen]) for side in (self.true, self.predicted))
        return list(zip(true, predicted, strict=True))

    def among(self, worlds: Sequence[World]) -> Column:
        """For each pair, whether its true world is one of these."""
        sizes = [len(slot.domain) for slot in self.slots]
        places = np.array(places_of(self.slots, worlds), self.true.dtype)
        return np.isin(_keys(self.true, sizes), _keys(places, sizes))

    @cached_property
    def world_numbers(self) -> Column:
        """A small number for each pair, which is the same just where the true worlds are."""
        return np.unique(_keys(self.true, [len(slot.domain) for slot in self.slots]), return_inverse=True)[1]


def _worlds_at(slots: Sequence[Variable], places: Column) -> list[World]:
    columns = [map(slot.domain.__getitem__, row) for slot, row in zip(slots, places.tolist(), strict=True)]
    return list(zip(*columns, strict=True))


def _keys(places: Column, sizes: Sequence[int]) -> Column:
    """One sortable element for each column: a number if that fits, since numbers sort far faster than bytes."""
    if prod(sizes) >= 2**63:
        return np.ascontiguousarray(places.T).view(f"V{len(places) * places.itemsize}").ravel()
    keys = np.zeros(places.shape[1], np.int64)
    for row, size in zip(places, sizes, strict=True):
        keys *= size
        keys += row
    return keys


@dataclass(frozen=True)
class Predictions:
    """What a model predicted, and how often: for whole worlds, or else as the cells of a confusion matrix."""

    pairs: Pairs | None
    cells: dict[tuple[str, Value], float]  # by output and concept
    notes: tuple[str, ...] = ()  # how they were read
    use: TableUse | None = None  # which rows and columns of the table they come from

    @cached_property
    def worlds(self) -> dict[Pair, float]:
        """The pairs as plain values, which is slow for a large table."""
        return dict(zip(self.pairs.listed(), self.pairs.times.tolist(), strict=True)) if self.pairs else {}
