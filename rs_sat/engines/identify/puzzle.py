"""Rows in terms of groups. An *assignment* holds, for each group, the place of its value in the domain of its type."""

from __future__ import annotations

from functools import cached_property
from typing import NamedTuple

import numpy as np

from rs_sat import definitions
from rs_sat.engines.identify.rules import Rules
from rs_sat.model.columns import Column

_BLOCK_CELLS = 2_000_000  # Assignments are scored in blocks of about this many slots of rows, to bound the memory.


class Unlinked(NamedTuple):
    """Groups of one type that share no row, and so can all change at once. Their rows are sorted by group."""

    members: Column
    values: int
    starts: Column  # where the rows of each member begin
    groups: Column
    moving: Column  # by slot and row, whether the slot shows the member
    shown: Column
    weights: Column


class Puzzle:
    """Equal rows are one, with a weight. `groups` has a row for each slot, and `allowed` one for each group.

    `types` numbers the type of each group. A slot past the end of an array shows a group of the type -1.
    """

    def __init__(
        self, rules: Rules, groups: Column, shown: Column, weights: Column, allowed: Column, types: Column
    ) -> None:
        rows = np.vstack([groups, shown])
        order = np.lexsort(rows)
        starts = np.flatnonzero(np.r_[True, (rows[:, order[1:]] != rows[:, order[:-1]]).any(axis=0)])
        self.groups, self.shown = groups[:, order[starts]], shown[order[starts]]
        self.weights: Column = np.add.reduceat(weights[order], starts)
        self.rules, self.allowed, self.types = rules, allowed, types
        self.rows = int(self.weights.sum())
        self.sizes = np.zeros(len(types), np.int64)  # the pairs of a row and a slot that show each group
        np.add.at(self.sizes, self.groups, np.broadcast_to(self.weights, self.groups.shape))
        self.sizes[types < 0] = 0
        self.pairs = int(self.sizes.sum())
        self.bonus = self.rows / (definitions.RIVAL_RATIO * self.pairs)  # the rows that a rival may lose for each pair
        self.is_free: Column = allowed.sum(axis=1) > 1

    def fitting(self, assignments: Column) -> Column:
        """For each assignment, which rows it fits."""
        return self.rules.fits([assignments[:, groups] for groups in self.groups], self.shown)

    def fit(self, assignments: Column) -> Column:
        size = 1 + _BLOCK_CELLS // self.groups.size
        blocks = [assignments[start : start + size] for start in range(0, len(assignments), size)]
        return np.concatenate([self.fitting(block) @ self.weights for block in blocks])

    def apart(self, assignments: Column, best: Column) -> Column:
        """In how many pairs of a row and a slot each assignment differs from the best one."""
        pairs: Column = (assignments != best) @ self.sizes
        return pairs

    def merit(self, fit: Column, apart: Column) -> Column:
        """An assignment is a rival if this is at least the best fit. It is -inf for one that differs too little."""
        return np.where(apart * definitions.RIVAL_PARTS >= self.pairs, fit + apart * self.bonus, -np.inf)

    def most_fit(self) -> int:
        """No assignment fits more. Rows that show the same groups with different labels cannot all fit."""
        if not self.rules.labels_exclude_each_other:
            return self.rows
        _, alike = np.unique(self.groups, axis=1, return_inverse=True)
        heaviest = np.zeros(len(self.weights), np.int64)
        np.maximum.at(heaviest, alike.ravel(), self.weights * self.rules.can_fit[self.shown])
        return int(heaviest.sum())

    def within_allowed(self, assignments: Column) -> Column:
        """The assignments, with an allowed value in the place of any other."""
        places = np.clip(assignments, 0, self.allowed.shape[1] - 1)
        return np.where(self.allowed[np.arange(len(self.types)), places], places, self.allowed.argmax(axis=1))

    def thinned(self, most: int, random: np.random.Generator) -> Puzzle:
        """About this many of the rows, if there are more. Where groups are large, those show nearly as much."""
        if len(self.weights) <= most:
            return self
        drawn = random.choice(len(self.weights), most, p=self.weights / self.rows)
        ones = np.ones(most, np.int64)
        return Puzzle(self.rules, self.groups[:, drawn], self.shown[drawn], ones, self.allowed, self.types)

    def merged(self, assignment: Column) -> tuple[Puzzle, Column]:
        """The puzzle in which the free groups of one value are one group, and which of those each group is."""
        is_open = self.is_free & (self.allowed.sum(axis=1) == self.values_of_type)
        keys = np.stack([self.types, assignment, np.where(is_open, -1, np.arange(len(assignment)))])
        _, first, merged = np.unique(keys, axis=1, return_index=True, return_inverse=True)
        merged = merged.ravel()
        groups, allowed, types = merged[self.groups], self.allowed[first], self.types[first]
        return Puzzle(self.rules, groups, self.shown, self.weights, allowed, types), merged

    @cached_property
    def values_of_type(self) -> Column:
        """For each group, how many places the groups of its type may take."""
        found = np.zeros(len(self.types), np.int64)
        for kind in np.unique(self.types):
            found[self.types == kind] = np.flatnonzero(self.allowed[self.types == kind].any(axis=0))[-1] + 1
        return found

    @cached_property
    def unlinked(self) -> list[Unlinked]:
        """The free groups that some row shows, coloured greedily so that no row shows two of one colour."""
        count = len(self.weights)
        groups, rows = np.divmod(np.unique(self.groups.astype(np.int64) * count + np.arange(count)), count)
        bounds = np.searchsorted(groups, np.arange(len(self.types) + 1))
        classes: list[tuple[int, Column, list[int]]] = []  # a type, the rows that are taken, and the members
        for group in np.flatnonzero(self.is_free & (self.sizes > 0)).tolist():
            own, kind = rows[bounds[group] : bounds[group + 1]], int(self.types[group])
            home = next((each for each in classes if each[0] == kind and not each[1][own].any()), None)
            if home is None:
                home = kind, np.zeros(count, bool), []
                classes.append(home)
            home[1][own] = True
            home[2].append(group)
        return [self._unlinked(np.array(members), rows, bounds) for _, _, members in classes]

    def _unlinked(self, members: Column, rows: Column, bounds: Column) -> Unlinked:
        lengths = bounds[members + 1] - bounds[members]
        own = np.concatenate([rows[bounds[member] : bounds[member + 1]] for member in members])
        groups = self.groups[:, own]
        moving = groups == np.repeat(members, lengths)
        values, starts = int(self.values_of_type[members[0]]), np.cumsum(lengths) - lengths
        return Unlinked(members, values, starts, groups, moving, self.shown[own], self.weights[own])
