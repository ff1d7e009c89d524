"""Whether many worlds at once have the labels that their rows show."""

from __future__ import annotations

from collections.abc import Sequence
from math import prod

import numpy as np

from rs_sat import tuning
from rs_sat.model.columns import Column, evaluate_columns
from rs_sat.model.expr import Value, postorder
from rs_sat.model.items import Shown
from rs_sat.model.task import Task

_CALL_STEPS = 300  # A call of the user's function costs about this many operations on an array's element.
_MISS = 0.05  # How much a wrong label weighs beside a right one, where worlds are drawn at random.


class Rules:
    """Worlds are arrays of places in the slots' domains, one for each slot. `shown` holds positions in `labels`."""

    def __init__(self, task: Task, labels: Sequence[Shown]) -> None:
        self.sizes = [len(slot.domain) for slot in task.slots]
        self._roots = [*[label.value.expr for label in task.labels], task.has_label]
        steps = sum(1 + len(node.args) for node in postorder(self._roots))
        self.cost = self.expression_cost = steps + _CALL_STEPS * task.is_opaque  # of one world, in steps
        self._wanted: list[Sequence[Value | None]] = [*zip(*labels, strict=True), [1] * len(labels)]
        self._given = [np.array([value is not None for value in values]) for values in self._wanted]
        self._targets = [_as_array(values) for values in self._wanted]
        self.labels_exclude_each_other = all(given.all() for given in self._given)
        self.can_fit: Column = np.ones(len(labels), bool)  # false where it is known that no world has these labels

    def fits(self, worlds: Sequence[Column], shown: Column) -> Column:
        right: Column = np.ones((), bool)
        for found, targets, given in zip(self._evaluated(worlds), self._targets, self._given, strict=True):
            right = right & (~given[shown] | (found == targets[shown]))
        return right

    def fits_each_value(self, worlds: Column, moving: Column, values: int, shown: Column) -> Column:
        """By chain, value and row: whether the row fits when its `moving` slots all take that value.

        `worlds` is by chain, slot and row.
        """
        each = np.arange(values)[:, None]
        return self.fits([np.where(moves, each, worlds[:, slot, None]) for slot, moves in enumerate(moving)], shown)

    def closeness(self, worlds: Sequence[Column], shown: Column) -> Column:
        """1 for a world that fits, and less the more its labels miss. Random worlds seldom fit a wide label."""
        weight: Column = np.ones(())
        for found, targets, given in zip(self._evaluated(worlds), self._targets, self._given, strict=True):
            is_number = found.dtype != object and targets.dtype != object
            miss = _MISS / np.maximum(np.abs(found - targets[shown].astype(float)), 1) if is_number else _MISS
            weight = weight * np.where(~given[shown] | (found == targets[shown]), 1, miss)
        return weight

    def _evaluated(self, worlds: Sequence[Column]) -> list[Column]:
        shaped = np.broadcast_arrays(*worlds)
        columns = evaluate_columns(self._roots, [each.ravel() for each in shaped], shaped[0].size)
        return [column.reshape(shaped[0].shape) for column in columns]


class TabulatedRules(Rules):
    """The labels of every world are worked out once. Worlds with the same labels are one *outcome*."""

    def __init__(self, task: Task, labels: Sequence[Shown]) -> None:
        super().__init__(task, labels)
        self._strides = np.cumprod([1, *self.sizes[:0:-1]])[::-1]
        columns = self._evaluated(list(np.indices(self.sizes, np.int16 if max(self.sizes) < 2**15 else np.int32)))
        self._outcome = np.zeros(prod(self.sizes), np.int64)
        for column in columns:
            codes = _numbered(column.ravel())
            _, first, self._outcome = np.unique(
                self._outcome * (codes.max() + 1) + codes, return_index=True, return_inverse=True
            )
        if len(labels) * len(first) > tuning.IDENTIFY_MATCH_CELLS:
            raise MemoryError
        self._matches = np.ones((len(labels), len(first)), bool)
        for column, targets, given in zip(columns, self._targets, self._given, strict=True):
            self._matches &= ~given[:, None] | (column.ravel()[first] == targets[:, None])
        self.world_counts: Column = self._matches @ np.bincount(self._outcome)  # for each of `labels`
        self.can_fit, self.cost = self.world_counts > 0, 1

    def fits(self, worlds: Sequence[Column], shown: Column) -> Column:
        return self._fits(sum(place * stride for place, stride in zip(worlds, self._strides, strict=True)), shown)

    def fits_each_value(self, worlds: Column, moving: Column, values: int, shown: Column) -> Column:
        steps = moving * self._strides[:, None]
        still = (worlds * (self._strides[:, None] - steps)).sum(axis=1)
        return self._fits(still[:, None] + np.arange(values)[:, None] * steps.sum(axis=0), shown)

    def _fits(self, world: Column | int, shown: Column) -> Column:
        right: Column = self._matches.take(shown * self._matches.shape[1] + self._outcome.take(world))
        return right

    def worlds_with(self, label: int) -> Column:
        """The worlds that fit one of `labels`, with a row for each slot."""
        return np.array(np.unravel_index(np.flatnonzero(self._matches[label].take(self._outcome)), self.sizes))


def rules_for(task: Task, labels: Sequence[Shown]) -> Rules:
    most = tuning.IDENTIFY_CALLED_WORLDS if task.is_opaque else tuning.IDENTIFY_TABULATED_WORLDS
    if len(task.slots) < 32 and prod(len(slot.domain) for slot in task.slots) <= most:
        try:
            return TabulatedRules(task, labels)
        except MemoryError:
            pass
    return Rules(task, labels)


def _as_array(values: Sequence[Value | None]) -> Column:
    """Small integers make an array of numbers, which compares many times faster."""
    filled = [0 if value is None else value for value in values]
    is_small = all(isinstance(value, int) and abs(value) < 2**62 for value in filled)
    return np.array(filled, np.int64 if is_small else object)


def _numbered(column: Column) -> Column:
    if column.dtype != object:
        return np.unique(column, return_inverse=True)[1]
    numbers: dict[Value, int] = {}
    return np.array([numbers.setdefault(value, len(numbers)) for value in column.tolist()])
