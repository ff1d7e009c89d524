"""The label errors of the best table from predicted worlds to labels, which depend only on what a mapping merges."""

from __future__ import annotations

from collections import Counter
from collections.abc import Iterable
from copy import copy

import numpy as np

from rs_sat import tuning
from rs_sat.lowering.arrays import RowArrays
from rs_sat.lowering.knowledge import Demand, Knowledge
from rs_sat.lowering.learnt.collisions import Kernel, numbered
from rs_sat.lowering.tolerance.totals import best_labels, row_totals, satisfies, tolerated_rows, worlds_of
from rs_sat.model.columns import Column
from rs_sat.model.task import Task, World

_KEY_LIMIT = 1 << 62


class BestTable(RowArrays):
    """Equal rows are one *entry*. Entries with no supervised label are left out, since no table gets them wrong.

    `places` has a row for each slot and a column for each distinct world, and `counts` has the rows of each world.
    `world_of`, `weights` and `label_of` have an element for each entry. `label_of` is a place in `demands`.
    """

    def __init__(self, task: Task) -> None:
        super().__init__(task, worlds_of(task))
        self.totals = row_totals(task, self.worlds)
        self.concepts = self.totals.rows * len(task.slots)
        self._sizes = [len(slot.domain) for slot in task.slots]
        self._list_entries(task)
        self._pack()
        self._partly_labelled = any(None in demand for demand in self.demands)
        self._first = int(np.searchsorted(self.world_of, tuning.FIRST_COLLISION_ROWS))
        self._first_noise = self._errors({}, self._first)
        self.units = tuning.BEST_TABLE_UNITS + len(self.weights) * len(self._keys) * tuning.BEST_TABLE_ENTRY_UNITS

    def _list_entries(self, task: Task) -> None:
        knowledge, labels = Knowledge(task), len(task.labels)
        values, whens = self.labelled(knowledge.labels, knowledge.whens)
        columns = [column.astype(object) for column in values]
        for column, when in zip(columns, whens, strict=True):
            column[~when] = None
        demands: list[Demand] = list(zip(*columns, strict=True)) if labels else [()] * len(self.worlds)
        world_of, weights = list(range(len(self.worlds))), self.counts.tolist()
        index = {world: i for i, world in enumerate(self.worlds)} if task.table.wrong else {}
        for (world, observed), rows in task.table.wrong.items():
            place = index[world]
            weights[place] -= rows
            demands.append(tuple([dict(observed).get(label, y) for label, y in enumerate(demands[place])]))
            world_of.append(place)
            weights.append(rows)
        supervised = {demand: any(y is not None for y in demand) for demand in set(demands)}
        kept = [entry for entry, demand in enumerate(demands) if weights[entry] and supervised[demand]]
        kept.sort(key=world_of.__getitem__)
        self.world_of, self.weights = np.array(world_of, np.intp)[kept], np.array(weights, np.int64)[kept]
        self.demands = list(dict.fromkeys(map(demands.__getitem__, kept)))
        self.label_of = numbered(map(demands.__getitem__, kept))

    def _pack(self) -> None:
        """Writes the world of each entry as a few whole numbers, in which each slot is one digit."""
        self._digits = self.places[:, self.world_of]
        self._keys, self._position, unit = [np.zeros(len(self.weights), np.int64)], [], 1
        for digits, size in zip(self._digits, self._sizes, strict=True):
            if unit * size > _KEY_LIMIT:
                self._keys.append(np.zeros(len(self.weights), np.int64))
                unit = 1
            self._keys[-1] += digits.astype(np.int64) * unit
            self._position.append((len(self._keys) - 1, unit))
            unit *= size

    def within(self, task: Task) -> BestTable:
        """The same arrays, for a Task that has the same rows and may have another tolerance."""
        other = copy(self)
        other.totals = self.totals._replace(tolerance=tolerated_rows(task, self.totals.rows))
        return other

    def without(self, slots: Iterable[int]) -> Kernel:
        """The kernel that loses these slots altogether."""
        return {slot: [0] * self._sizes[slot] for slot in slots}

    def extra_errors(self, kernel: Kernel) -> int:
        """How many more rows are wrong than under the intended mapping. Merging more never lowers it."""
        return self._errors(kernel, len(self.weights)) - self.totals.noise if kernel else 0

    def fits(self, kernel: Kernel) -> bool:
        """Whether the extra errors are within the tolerance. Most kernels that fail do so on the first worlds."""
        tolerance = self.totals.tolerance
        if self._first < len(self.weights) and self._errors(kernel, self._first) - self._first_noise > tolerance:
            return False
        return self.extra_errors(kernel) <= tolerance

    def given_up(self, kernel: Kernel) -> list[tuple[World, int]]:
        """The worlds that have more wrong rows than under the intended mapping, and how many, the rarest first."""
        change = self.weights * (self.wrong_entries(kernel).astype(np.int64) - self.wrong_entries({}))
        lost = np.zeros(len(self.worlds), np.int64)
        np.add.at(lost, self.world_of, change)
        worlds = np.flatnonzero(lost > 0)
        return [(self.worlds[w], int(lost[w])) for w in worlds[np.argsort(lost[worlds], kind="stable")].tolist()]

    def wrong_entries(self, kernel: Kernel) -> Column:
        """Which entries one best table gets wrong."""
        wrong = np.zeros(len(self.weights), bool)
        entries, groups = self._alike(kernel, len(self.weights))
        if len(entries):
            wrong[entries] = self._outvoted(entries, groups)
        return wrong

    def _errors(self, kernel: Kernel, first: int) -> int:
        entries, groups = self._alike(kernel, first)
        return int(self.weights[entries] @ self._outvoted(entries, groups)) if len(entries) else 0

    def _alike(self, kernel: Kernel, first: int) -> tuple[Column, Column]:
        """Those of the first entries that look like one with another label, and a rising number for their looks."""
        keys = [key[:first].copy() for key in self._keys]
        for slot, blocks in kernel.items():
            word, unit = self._position[slot]
            keys[word] += ((np.asarray(blocks) - np.arange(len(blocks))) * unit).take(self._digits[slot, :first])
        order = keys[0].argsort() if len(keys) == 1 else np.lexsort(keys)
        starts = np.zeros(first, bool)
        for key in keys:
            ordered = key[order]
            starts[1:] |= ordered[1:] != ordered[:-1]
        groups, labels = starts.cumsum(), self.label_of[order]
        disputed = np.zeros(first, bool)
        disputed[groups[1:][~starts[1:] & (labels[1:] != labels[:-1])]] = True
        kept = disputed[groups]
        return order[kept], groups[kept]

    def _outvoted(self, entries: Column, groups: Column) -> Column:
        """Which of these entries are wrong when each group gets the labels that suit most of its rows."""
        if self._partly_labelled:
            return np.concatenate(list(map(self._unsuited, np.split(entries, np.flatnonzero(np.diff(groups)) + 1))))
        choices, choice_of = np.unique(groups * len(self.demands) + self.label_of[entries], return_inverse=True)
        votes = np.zeros(len(choices), np.int64)
        np.add.at(votes, choice_of, self.weights[entries])
        opens = np.diff(choices // len(self.demands), prepend=-1) > 0
        group_of = opens.cumsum() - 1
        best = np.flatnonzero(votes == np.maximum.reduceat(votes, np.flatnonzero(opens))[group_of])
        loses = np.ones(len(choices), bool)
        loses[best[np.diff(group_of[best], prepend=-1) > 0]] = False  # of several that tie, the first wins
        return np.asarray(loses[choice_of])

    def _unsuited(self, entries: Column) -> list[bool]:
        """The same for one group, where rows that supervise different labels may all be right together."""
        demands, rows = [self.demands[label] for label in self.label_of[entries].tolist()], Counter[Demand]()
        for demand, weight in zip(demands, self.weights[entries].tolist(), strict=True):
            rows[demand] += weight
        labels = best_labels(rows)
        return [not satisfies(labels, demand) for demand in demands]
