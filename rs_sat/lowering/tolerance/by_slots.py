"""A search for the worst mappings that chooses a whole table at a time, where each slot has a table of its own.

It suits a rule that reads every slot coarsely, such as a score of thresholds. No row is settled there until the last
table is chosen, so the search by outputs can drop nothing early. But rows that agree on the slots still to come will be
predicted alike on those. Each such *cell* of rows makes at least the errors of the prediction that suits it best.
"""

from __future__ import annotations

from collections.abc import Iterator
from itertools import product
from math import prod
from typing import NamedTuple

import numpy as np

from rs_sat import tuning
from rs_sat.diagrams.budget import Budget
from rs_sat.lowering.architectures.layout import Layout
from rs_sat.lowering.tolerance.alike import Classes
from rs_sat.lowering.tolerance.bounded import Found, Goal
from rs_sat.lowering.tolerance.weighted import WeightedRows
from rs_sat.model.columns import Column
from rs_sat.model.expr import indices
from rs_sat.model.presolve import System


class _Step(NamedTuple):
    """The choice of one slot's table. `tables`, `picks` and `concepts` have a row for each table that it may have."""

    outputs: list[int]
    tables: Column  # the place of the concept of each value
    picks: Column  # for each pair of a value and a class, 1 if the table reads that value as one of that class
    concepts: Column  # the concept errors
    cells: Column  # by the slot's value and the cell after this step, the cell before it; -1 where no row has both


def suits(layout: Layout, rows: WeightedRows, system: System, classes: Classes) -> bool:
    if len(classes) < len(layout.slots) or layout.task.lengths or system.conditions or system.groups:
        return False
    tables = [prod(system.allowed[output].bit_count() for output in entries.values()) for entries in layout.entries]
    widest, cells, predictions = 0, 1, 1
    for slot in reversed(range(len(layout.slots))):
        widest = max(widest, tables[slot] * cells * predictions)
        cells, predictions = min(cells * len(layout.entries[slot]), len(rows.worlds)), predictions * len(classes[slot])
    widest = max(widest, cells * predictions)
    return widest <= tuning.SLOT_SEARCH_CELLS and prod(tables) <= tuning.SLOT_SEARCH_MAPPINGS


class SlotSearch:
    """A partial mapping carries its errors in each cell under each prediction of classes for the slots to come."""

    def __init__(self, layout: Layout, rows: WeightedRows, system: System, classes: Classes) -> None:
        self._layout, self._rows = layout, rows
        self._kind = np.float32 if rows.weights.sum() < 2**24 else np.float64  # in which these integers are exact
        predictions = product(*[[places[0] for places in classes[slot]] for slot in range(len(layout.slots))])
        errors = [self._errors_by_world(prediction) for prediction in predictions]
        self._errors = np.array(errors, self._kind).T
        self._steps, worlds = list[_Step](), rows.places.T
        for slot, entries in enumerate(layout.entries):
            later, cell_of = np.unique(worlds[:, 1:], axis=0, return_inverse=True)
            cells = np.full((len(entries), len(later)), -1)
            cells[worlds[:, 0], cell_of.ravel()] = np.arange(len(worlds))
            self._steps.append(self._step(slot, system, classes[slot], cells))
            worlds = later

    def _errors_by_world(self, prediction: tuple[int, ...]) -> Column:
        rows = self._rows
        wrong = rows.wrong_entries([np.full(len(rows.worlds), place) for place in prediction])
        return np.bincount(rows.world_of, rows.weights * wrong, len(rows.worlds))

    def _step(self, slot: int, system: System, classes: list[list[int]], cells: Column) -> _Step:
        outputs = list(self._layout.entries[slot].values())
        tables = np.array(list(product(*[indices(system.allowed[output]) for output in outputs])), np.int32)
        picks = np.stack([np.isin(tables, places) for places in classes], axis=2).astype(self._kind)
        shown = np.zeros(len(outputs), np.int64)
        np.add.at(shown, self._rows.places[slot], self._rows.counts)
        return _Step(outputs, tables, picks, (tables != np.arange(len(outputs))) @ shown, cells)

    def run(self, goal: Goal, budget: Budget) -> Iterator[Found]:
        """Every whole mapping that the goal finds promising, once. Raises GaveUp when the budget is spent."""
        nothing = np.zeros((1, len(self._layout.outputs)), np.int32)
        start = Found(nothing, np.zeros(1, np.int64), np.zeros(1, np.int64), np.zeros((1, 0), bool))
        return self._descend(0, start, self._errors[None], goal, budget)

    def _descend(self, depth: int, found: Found, errors: Column, goal: Goal, budget: Budget) -> Iterator[Found]:
        if depth == len(self._steps):
            yield found
            return
        step = self._steps[depth]
        errors = _after(step, errors)
        budget.spend(100 + errors.size / 100)
        fewest = errors.min(axis=3).sum(axis=2).astype(np.int64)
        concepts = found.concepts[:, None] + step.concepts
        most = concepts + sum(int(later.concepts.max()) for later in self._steps[depth + 1 :])
        parents, tables = np.nonzero(goal.promising(fewest, most))
        waiting = np.lexsort((-concepts[parents, tables], fewest[parents, tables]))
        width = errors[0, 0].size * max(len(each.tables) for each in self._steps)
        size = 1  # small at first, so that good whole mappings soon make the goal strict
        while len(waiting):
            chosen, waiting = waiting[:size], waiting[size:]
            size = min(4 * size, 1 + tuning.SEARCH_BATCH_CELLS // width)
            chosen = chosen[
                goal.promising(fewest[parents[chosen], tables[chosen]], most[parents[chosen], tables[chosen]])
            ]
            if len(chosen):
                at = parents[chosen], tables[chosen]
                children = Found(found.mappings[at[0]], fewest[at], concepts[at], found.wrong[at[0]])
                children.mappings[:, step.outputs] = step.tables[at[1]]
                yield from self._descend(depth + 1, children, errors[at], goal, budget)


def _after(step: _Step, errors: Column) -> Column:
    """From the errors by mapping, cell and prediction: those by mapping, next table, next cell and later prediction."""
    mappings, (tables, values, classes) = len(errors), step.picks.shape
    padded = np.concatenate([errors, np.zeros_like(errors[:, :1])], axis=1)
    spread = padded[:, step.cells].reshape(mappings, values, step.cells.shape[1], classes, -1)
    by_pick = spread.transpose(0, 1, 3, 2, 4).reshape(mappings, values * classes, -1)
    return np.asarray(step.picks.reshape(tables, -1) @ by_pick).reshape(mappings, tables, step.cells.shape[1], -1)
