"""The label errors and concept errors of a mapping, split up so that a search can add them output by output."""

from __future__ import annotations

from collections.abc import Sequence
from itertools import compress
from math import prod
from typing import NamedTuple

import numpy as np

from rs_sat import tuning
from rs_sat.lowering.architectures.layout import Layout
from rs_sat.lowering.tolerance.weighted import WeightedRows
from rs_sat.model.columns import Column, evaluate_columns
from rs_sat.model.expr import indices
from rs_sat.model.lengths import is_optional
from rs_sat.model.rewrite import calls_in

Scope = tuple[int, ...]


class Block(NamedTuple):
    """Entries whose `label` is settled by one step of the search. Each is the one of `worlds` at its `pattern`."""

    label: int
    entries: Column
    worlds: Column
    pattern: Column


class Costs:
    """Mappings are rows of a matrix that holds, for each output, the place of its concept in its domain.

    Where rows depend on few outputs, all those with the same outputs become one table of errors. The least entry of a
    table that fits a partial mapping is then a lower bound, long before the last of its outputs is assigned. Any other
    row is evaluated at the step that settles one of its labels.
    """

    def __init__(self, layout: Layout, rows: WeightedRows) -> None:
        self._layout, self._rows = layout, rows
        self._first_entry = [min(entries.values(), default=0) for entries in layout.entries]
        self._slots_of = [indices(label.scope) for label in rows.labels]
        needs = [self._needs(slots)[:, rows.world_of] for slots in self._slots_of]
        self.needed = set().union(*[np.unique(n[:, on]).tolist() for n, on in zip(needs, rows.supervised, strict=True)])
        self.order = self._ordered(needs)
        self._step_of = np.argsort(np.array(self.order, np.intp))
        self.base_errors = 0
        self.tables: list[dict[Scope, Column]] = [{} for _ in self.order]  # by step; the keys are earlier outputs
        self.blocks: list[list[Block]] = [[] for _ in self.order]
        self._calls = bool(calls_in(rows.labels))  # an oracle is slow, so it is asked as little as possible
        if self._calls or not self._tabulate():
            self._split_into_blocks(needs)

    def _needs(self, slots: Sequence[int]) -> Column:
        """For each world, the outputs that the prediction of these slots depends on, one below the other."""
        layout, places = self._layout, self._rows.places
        if layout.rewires:
            outputs = [output for slot in slots for output in (slot, *layout.entries[slot].values())]
            return np.broadcast_to(np.array(outputs, np.int32)[:, None], (len(outputs), places.shape[1]))
        entries = places + np.array(self._first_entry, np.int32)[:, None]
        for array in layout.task.lengths.arrays:  # an absent slot needs nothing, so it repeats the array's first
            entries[array.span] = np.where(self._rows.present[array.span], entries[array.span], entries[array.span][0])
        return entries[slots]

    def _ordered(self, needs: Sequence[Column]) -> list[int]:
        """Greedily, the output that comes nearest to settling the most weight. A wiring comes before its tables."""
        heaviest = np.argsort(-self._rows.weights, kind="stable")[: tuning.ORDERING_ROWS // max(len(needs), 1) + 1]
        size = len(self._layout.outputs)
        uses: Column = np.zeros((len(needs), len(heaviest), size), np.float32)
        for label, outputs in enumerate(needs):
            uses[label, np.arange(len(heaviest)), outputs[:, heaviest]] = 1
        uses = uses.reshape(len(needs) * len(heaviest), size)
        weights, missing = np.tile(self._rows.weights[heaviest], len(needs)), uses.sum(axis=1)
        wiring = len(self._layout.slots) if self._layout.rewires else 0
        waiting, order = np.ones(size, bool), list[int]()
        while len(order) < size:
            nearest = missing[missing > 0].min(initial=size)
            pull = (weights * 0.25 ** np.maximum(missing - nearest, 0)).astype(np.float32) @ uses
            output = int(np.where(waiting, pull, -1).argmax())
            owners = [slot for slot in range(wiring) if waiting[slot] and output in self._layout.entries[slot].values()]
            for chosen in (*owners, output):
                waiting[chosen] = False
                missing -= uses[:, chosen]
                order.append(chosen)
        return order

    def _tabulate(self) -> bool:
        """Fills `tables`, unless they would be too large."""
        layout, rows = self._layout, self._rows
        slots = sorted({slot for each in self._slots_of for slot in each})
        shape = [len(layout.slots[slot].domain) for slot in slots]
        if layout.rewires or not slots or prod(shape) * max(len(rows.weights), 100) > tuning.TABULATED_CELLS:
            return False
        present = rows.present[slots][:, rows.world_of].T.tolist()
        steps = self._step_of[self._needs(slots)[:, rows.world_of]].T.tolist()
        steps = list(map(list, map(compress, steps, present)))
        scopes = [tuple(sorted(set(each))) for each in steps]
        sizes = [len(layout.outputs[output].domain) for output in self.order]
        if sum(prod([sizes[step] for step in scope]) for scope in set(scopes)) > tuning.COST_TABLE_CELLS:
            return False
        grid = dict(zip(slots, np.indices(shape, np.int32).reshape(len(slots), -1), strict=True))
        found = evaluate_columns(
            rows.labels, [grid.get(slot, _NOTHING) for slot in range(len(layout.slots))], prod(shape)
        )
        tables = {scope: np.zeros([sizes[step] for step in scope], np.int64) for scope in set(scopes)}
        concepts = [slice(len(layout.entries[slot])) for slot in slots]  # the place after them is that of ABSENT
        for entry, (axes, scope) in enumerate(zip(steps, scopes, strict=True)):
            wrong = np.zeros(prod(shape), bool)
            for labels, targets, supervised in zip(found, rows.targets, rows.supervised, strict=True):
                if supervised[entry]:
                    wrong |= labels != targets[entry]
            own = tuple([part if has else -1 for part, has in zip(concepts, present[entry], strict=True)])
            # Slots that share an output get one concept, which is a diagonal of the table over all worlds.
            table = np.einsum(wrong.reshape(shape)[own], [scope.index(step) for step in axes], list(range(len(scope))))
            tables[scope] += rows.weights[entry] * table
        for scope, table in tables.items():
            while scope:
                least, earlier = table.min(axis=-1), tuple([self.order[step] for step in scope[:-1]])
                due = self.tables[scope[-1]]
                due[earlier] = due.get(earlier, 0) + table - np.expand_dims(least, -1)
                scope, table = scope[:-1], least
            self.base_errors += int(table)
        return True

    def _split_into_blocks(self, needs: Sequence[Column]) -> None:
        rows = self._rows
        for label, outputs in enumerate(needs):
            due = np.where(rows.supervised[label], self._step_of[outputs].max(axis=0, initial=0), -1)
            slots = list(range(len(rows.places))) if self._layout.rewires else self._slots_of[label]
            by_weight = np.lexsort((-rows.weights, due))
            for entries in np.split(by_weight, np.flatnonzero(np.diff(due[by_weight])) + 1):
                # Heavy rows come first, and leave few mappings for the rest.
                start, size = 0, 1 if self._calls else tuning.FIRST_BLOCK_ROWS
                while start < len(entries) and (step := due[entries[0]]) >= 0:
                    part = entries[start : start + size]
                    worlds = rows.places[:, rows.world_of[part]]
                    _, firsts, pattern = np.unique(worlds[slots], return_index=True, return_inverse=True, axis=1)
                    self.blocks[step].append(Block(label, part, worlds[:, firsts], pattern.ravel()))
                    start, size = start + size, min(2 * size, tuning.LARGEST_BLOCK_ROWS)

    def mistakes(self, block: Block, mappings: Column) -> Column:
        """For each mapping and each entry of the block, whether the label is wrong."""
        predicted = [_NOTHING] * len(self._layout.slots)
        for slot in self._slots_of[block.label]:
            predicted[slot] = predicted_places(self._layout, mappings, block.worlds, slot).ravel()
        [labels] = evaluate_columns([self._rows.labels[block.label]], predicted, len(mappings) * block.worlds.shape[1])
        found = labels.reshape(len(mappings), block.worlds.shape[1])[:, block.pattern]
        return np.asarray(found != self._rows.targets[block.label][block.entries])

    def concept_errors(self) -> list[tuple[int | None, Column]]:
        """For each output, what each of its concepts adds: as one row, or a row for each concept of another output."""
        layout, places, counts = self._layout, self._rows.places, self._rows.counts
        found: list[tuple[int | None, Column]] = [
            (None, np.zeros((1, len(o.domain)), np.int64)) for o in layout.outputs
        ]
        for slot, entries in enumerate(layout.entries):
            sources, has = layout.readable(slot), self._rows.present[slot]
            if not entries:
                found[slot][1][0] = [counts[places[source] != places[slot]].sum() for source in sources]
                continue
            pairs = np.zeros((len(sources), len(entries), len(entries)), np.int64)  # by source, its value, true value
            for row, source in zip(pairs, sources, strict=True):
                np.add.at(row, (places[source, has], places[slot, has]), counts[has])
            wrong = pairs.sum(axis=2, keepdims=True) - pairs
            for place, output in enumerate(entries.values()):
                found[output] = slot if layout.rewires else None, found[output][1] + wrong[:, place]
        return found


_NOTHING = np.zeros(0, np.int32)  # stands for a slot that a label does not read


def predicted_places(layout: Layout, mappings: Column, worlds: Column, slot: int) -> Column:
    """What each mapping predicts for one slot of each world. All three hold places in domains."""
    first = min(layout.entries[slot].values(), default=0)
    if is_optional(layout.slots[slot]):
        absent = worlds[slot] == len(layout.entries[slot])
        return np.where(absent, worlds[slot], mappings[:, first + np.where(absent, 0, worlds[slot])])
    if not layout.rewires:
        return mappings[:, first + worlds[slot]]
    seen: Column = worlds[layout.peers[slot]][mappings[:, slot]]
    return np.take_along_axis(mappings, first + seen, axis=1) if layout.tables else seen
