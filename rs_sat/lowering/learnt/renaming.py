"""Concept errors after the best renaming. A learnt layer undoes any renaming, so only what is left is an error.

A slot that is read without loss does best to keep its own place, by the triangle inequality. Only the others move.
"""

from __future__ import annotations

from collections import Counter
from collections.abc import Sequence
from functools import cache

import numpy as np

from rs_sat.errors import EngineError
from rs_sat.lowering.architectures.layout import Layout
from rs_sat.lowering.learnt.best_table import BestTable
from rs_sat.lowering.learnt.collisions import Kernel
from rs_sat.model.columns import Column


class BestRenaming:
    """`seen` has, for each table, how many pairs of a row and a slot hold each of its values."""

    def __init__(self, layout: Layout, rows: BestTable) -> None:
        self._layout, self._rows = layout, rows
        self.seen: dict[str, list[int]] = {}
        for table, users in layout.tables.items():
            seen = np.zeros(len(layout.entries[users[0]]), np.int64)
            for slot in users:
                np.add.at(seen, rows.places[slot], rows.counts)
            self.seen[table] = seen.tolist()
        self.distance, self._standing_for = cache(self._distance), cache(self._errors_standing_for)

    def concept_errors(self, kernel: Kernel, sources: Sequence[int]) -> int:
        """Of a mapping that has this kernel, and whose slots read these sources."""
        layout, errors = self._layout, 0
        if not layout.rewires:
            return self.most_concept_errors(kernel)
        for peers in layout.by_type.values():
            lost = [slot for slot in peers if slot in kernel]
            if layout.tables:
                costs = [[self._standing_for(slot, tuple(kernel[slot]), true) for true in lost] for slot in lost]
            else:
                copies = Counter(sources[slot] for slot in peers) - Counter(peers)
                costs = [[self.distance(copy, true) for true in lost] for copy in copies.elements()]
            errors += _cheapest_matching(costs)
        return errors

    def most_concept_errors(self, kernel: Kernel) -> int:
        """A bound for every mapping that merges at most this much. Each block is named after its commonest value."""
        layout, errors = self._layout, 0
        if not layout.tables:
            return sum(max(self.distance(peer, slot) for peer in layout.peers[slot]) for slot in kernel)
        for table, users in layout.tables.items():
            if users[0] in kernel:
                commonest: dict[int, int] = {}
                for block, rows in zip(kernel[users[0]], self.seen[table], strict=True):
                    commonest[block] = max(commonest.get(block, 0), rows)
                errors += sum(self.seen[table]) - sum(commonest.values())
        return errors

    def _distance(self, first: int, second: int) -> int:
        """The rows in which two slots of one type differ."""
        return int(self._rows.counts @ (self._rows.places[first] != self._rows.places[second]))

    def _errors_standing_for(self, slot: int, blocks: tuple[int, ...], true: int) -> int:
        """The fewest rows that are wrong when the blocks of one slot are given the values of another."""
        rows, together = self._rows, np.zeros((len(blocks), len(blocks)), np.int64)
        np.add.at(together, (np.array(blocks)[rows.places[slot]], rows.places[true]), rows.counts)
        return rows.totals.rows + _cheapest_matching(-together)


def _cheapest_matching(costs: Column | Sequence[Sequence[int]]) -> int:
    """The least sum of one entry from each row and each column of a square matrix."""
    matrix = np.asarray(costs, np.int64)
    if len(matrix) < 3:
        return int(min(matrix.trace(), matrix[::-1].trace())) if len(matrix) else 0
    from ortools.graph.python.linear_sum_assignment import SimpleLinearSumAssignment

    solver, (left, right) = SimpleLinearSumAssignment(), np.indices(matrix.shape, np.int32)
    solver.add_arcs_with_cost(left.ravel(), right.ravel(), matrix.ravel())
    if solver.solve() != solver.OPTIMAL:
        raise EngineError("the counts of the rows are too large to find the best renaming; divide them")
    return int(solver.optimal_cost())
