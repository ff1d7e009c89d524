"""A class table as arrays, so that all the rows are compared with all the classes in one product of matrices."""

from __future__ import annotations

import numpy as np

from rs_sat import tuning
from rs_sat.lowering.arrays import place_matrix
from rs_sat.model.classes import ClassTable
from rs_sat.model.columns import Column


class ClassMatrix:
    """`places` has a row for each slot and a column for each class. Worlds are given in the same form."""

    def __init__(self, table: ClassTable) -> None:
        self.exact = table.match == "exact"
        self.places = place_matrix(table.parameters, table.rows, np.int32)
        self.classes = len(table.rows)
        sizes = [len(slot.domain) for slot in table.parameters]
        self.first = np.cumsum([0, *sizes])
        self.one_hot = self._one_hot(self.places)

    def _one_hot(self, worlds: Column) -> Column:
        found = np.zeros((worlds.shape[1], self.first[-1]), np.float32)
        found[np.arange(worlds.shape[1]), worlds + self.first[:-1, None]] = 1
        return found

    def leads(self, worlds: Column, targets: Column) -> Column:
        """For each world and each class, in how many more slots the world agrees with its target than with the class.

        The lead of a target over itself is so large that it never runs out.
        """
        agreeing, each = (self._one_hot(worlds) @ self.one_hot.T).astype(np.int32), np.arange(len(targets))
        leads: Column = agreeing[each, targets, None] - agreeing
        leads[each, targets] = 2**30
        return leads

    def winners(self, worlds: Column, targets: Column) -> Column:
        """For each world, -1 if it gets its target class. If not, a class that is as near or, if exact, the target."""
        if self.exact:
            return np.where((worlds == self.places[:, targets]).all(axis=0), -1, targets)
        found, size = np.empty(len(targets), np.intp), 1 + tuning.CLASS_BLOCK_CELLS // self.classes
        for start in range(0, len(targets), size):
            leads = self.leads(worlds[:, start : start + size], targets[start : start + size])
            found[start : start + size] = np.where(leads.min(axis=1) > 0, -1, leads.argmin(axis=1))
        return found
