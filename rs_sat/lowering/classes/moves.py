"""The smallest changes to the intended mapping of a class table, and which classes they lose together.

Putting an entry of a slot's table back to its intended value moves a prediction one step towards its own class, and
at most one step towards any other. So it never loses a class: every part of a valid set of moves is valid too.
"""

from __future__ import annotations

from collections.abc import Iterable, Iterator, Sequence
from functools import cached_property
from itertools import permutations
from typing import NamedTuple

import numpy as np

from rs_sat import tuning
from rs_sat.lowering.architectures.layout import Layout
from rs_sat.lowering.classes.matrix import ClassMatrix
from rs_sat.lowering.tolerance.weighted import WeightedRows
from rs_sat.model.columns import Column
from rs_sat.model.problem import Assignment

_MOST_COST = 2  # a move takes a prediction one step from its class, and perhaps one step towards a rival


class Move(NamedTuple):
    """A new table for one slot, as places in its domain. A mapping makes at most one move of each `group`."""

    slot: int
    group: int
    table: tuple[int, ...]


def moves_of(layout: Layout, allowed: Sequence[int]) -> Iterator[Move]:
    """A move changes one entry or, for bijective mappings, permutes one table. `allowed` has each output's mask."""
    for slot, entries in enumerate(layout.entries):
        outputs, same = list(entries.values()), tuple(range(len(entries)))
        if layout.task.mappings == "bijective":
            options: Iterable[tuple[int, tuple[int, ...]]] = ((slot, table) for table in permutations(same))
        else:
            options = ((outputs[old], (*same[:old], new, *same[old + 1 :])) for old in same for new in same)
        for group, table in options:
            if table != same and all(allowed[output] >> new & 1 for output, new in zip(outputs, table, strict=True)):
                yield Move(slot, group, table)


class Moves:
    """Moves are known by their index. `before` and `after` give, for each move, its slot's prediction on each row."""

    def __init__(
        self, layout: Layout, moves: Iterable[Move], matrix: ClassMatrix, rows: WeightedRows, targets: Column
    ) -> None:
        self.layout, self.listed, self.matrix, self.targets = layout, list(moves), matrix, targets
        self.weights, self.tolerance = rows.weights, rows.totals.tolerance
        self.slots = np.array([move.slot for move in self.listed], np.intp)
        self.groups = np.array([move.group for move in self.listed], np.intp)
        self.values = matrix.places[self.slots].astype(np.int16)  # for each move, what each class has in its slot
        self.before = self.values[:, targets]
        self.after = self.before.copy()
        for after, move in zip(self.after, self.listed, strict=True):
            after[:] = np.array(move.table)[after]
        self.changed = self.after != self.before
        self.gains = self.changed @ self.weights  # the concept errors of each move, which add up

    @cached_property
    def distances(self) -> Column:
        """From each row to each class."""
        return self.matrix.leads(self.matrix.places[:, self.targets], self.targets)

    @cached_property
    def errors(self) -> Column:
        """The label errors of each move on its own."""
        return Position(self).errors_with(np.arange(len(self.listed)))

    @cached_property
    def valid(self) -> Column:
        """The moves that are valid on their own. No valid mapping makes any other."""
        return np.flatnonzero(self.errors <= self.tolerance)

    def single(self) -> list[Assignment]:
        """The shortcuts that make one move, the smallest and most harmful first. Any other contains one of them."""
        order = sorted(self.valid.tolist(), key=lambda move: (len(self.changes(move)), -self.gains[move]))
        return [self.mapping([move]) for move in order]

    def costs(self, moves: Column, rows: Column, rivals: Column) -> Column:
        """For each move and each pair of a row and a rival class, by how much the move cuts the row's lead."""
        theirs, before, after = self.values[moves][:, rivals], self.before[moves][:, rows], self.after[moves][:, rows]
        costs: Column = (before != after) * ((theirs != before).astype(np.int8) + (theirs == after))
        return costs

    def changes(self, move: int) -> dict[int, int]:
        """The outputs that a move changes, each with the place of its new concept."""
        slot, _, table = self.listed[move]
        outputs = self.layout.entries[slot].values()
        return {output: new for old, (output, new) in enumerate(zip(outputs, table, strict=True)) if new != old}

    def mapping(self, moves: Iterable[int]) -> Assignment:
        mapping = list(self.layout.intended)
        for move in moves:
            for output, place in self.changes(move).items():
                mapping[output] = self.layout.outputs[output].domain[place]
        return tuple(mapping)


class Position:
    """Some moves that have been `made`. A row is lost once one of its `leads` is used up.

    Under an exact match, a row has a single lead of 1, which any change to the row uses up.
    """

    def __init__(self, moves: Moves, made: Iterable[int] = ()) -> None:
        self.moves, self.made = moves, list[int]()
        self.leads = np.ones((len(moves.targets), 1), np.int32) if moves.matrix.exact else moves.distances.copy()
        for move in made:
            self.make(move)

    def make(self, move: int) -> None:
        self.made.append(move)
        self._shift(move, -1)

    def undo(self) -> None:
        self._shift(self.made.pop(), 1)

    def _shift(self, move: int, sign: int) -> None:
        moves, theirs = self.moves, self.moves.values[move]
        for old, new in enumerate(moves.listed[move].table):
            if old != new:
                cost = 1 if moves.matrix.exact else (theirs != old).astype(np.int32) + (theirs == new)
                self.leads[moves.before[move] == old] += sign * cost

    @property
    def lost(self) -> Column:
        return np.asarray(self.leads.min(axis=1) <= 0)

    @property
    def errors(self) -> int:
        return int(self.moves.weights[self.lost].sum())

    def open_among(self, candidates: Column) -> Column:
        """Those of the moves whose group has none made."""
        return candidates[~np.isin(self.moves.groups[candidates], self.moves.groups[self.made])]

    def errors_with(self, candidates: Column) -> Column:
        """The label errors if each of these moves were made next. Only the leads that are nearly used up can matter."""
        moves, least = self.moves, self.leads.min(axis=1)
        at_risk = np.flatnonzero((least > 0) & (least <= _MOST_COST))
        errors = np.full(len(candidates), moves.weights[least <= 0].sum())
        if moves.matrix.exact or not len(at_risk):
            return np.asarray(errors + moves.changed[candidates][:, at_risk] @ moves.weights[at_risk])
        places, rivals = np.nonzero(self.leads[at_risk] <= _MOST_COST)
        rows, starts = at_risk[places], np.searchsorted(places, np.arange(len(at_risk)))
        leads, size = self.leads[rows, rivals], 1 + tuning.CLASS_BLOCK_CELLS // len(rows)
        for start in range(0, len(candidates), size):
            fatal = moves.costs(candidates[start : start + size], rows, rivals) >= leads
            errors[start : start + size] += np.logical_or.reduceat(fatal, starts, axis=1) @ moves.weights[at_risk]
        return errors

    def strains(self, candidates: Column) -> Column:
        """How much each move would cut the leads of the rows that are not lost. Short leads weigh far more."""
        moves, kept = self.moves, ~self.lost
        if moves.matrix.exact:
            return np.asarray(moves.changed[candidates] @ (moves.weights * kept), float)
        leads = self.leads[kept]
        spare = np.minimum(leads - leads.min(initial=2**30), 60, dtype=np.float32)  # capped, lest a weight underflow
        weights = np.exp(spare * np.float32(-tuning.CLASS_STRAIN_DECAY))
        by_value, first = weights @ moves.matrix.one_hot, moves.matrix.first[moves.slots[candidates], None]
        each, before, after = np.arange(len(leads)), moves.before[candidates][:, kept], moves.after[candidates][:, kept]
        strains = weights.sum(axis=1) - by_value[each, first + before] + by_value[each, first + after]
        return np.asarray(np.maximum(strains * (before != after), 0).sum(axis=1), float)
