"""The label errors and concept errors of a mapping, split up so that a search can add them output by output.

The search assigns one output at each *step*. Whether a row is wrong is settled once all the outputs that it depends on
are assigned, so the outputs are put in an order that settles heavy rows early. The errors then take one of two forms.

*Tables.* Where rows depend on few outputs, all those with the same outputs become one table of errors, with an axis for
each output. The least entry that fits a partial mapping is a lower bound long before the last of those outputs is
assigned. So each step is charged with how much it raises that least entry, and the charges add up to the errors.

*Blocks.* Where such tables would be too large, a row is evaluated at the step that settles one of its labels.
"""

from __future__ import annotations

from collections.abc import Iterator, Sequence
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

Steps = tuple[int, ...]
"""The steps of the search that are the axes of a table, in rising order."""

_NOTHING = np.zeros(0, np.int32)  # stands for a slot that a label does not read
_PULL_PER_MISSING_OUTPUT = 0.25  # A row counts this much less for each further output that it waits for.


class Block(NamedTuple):
    """Entries whose `label` is settled by one step of the search. Each is the one of `worlds` at its `pattern`."""

    label: int
    entries: Column
    worlds: Column
    pattern: Column


class Costs:
    """Mappings are rows of a matrix that holds, for each output, the place of its concept in its domain.

    `order` has the output of each step, and `needed` the outputs that some supervised label depends on. Every mapping
    makes `base_errors`. The rest are in `tables` or in `blocks`, which have an element for each step. A table's key is
    the earlier outputs that index it, and its last axis is the step's own output.
    """

    def __init__(self, layout: Layout, rows: WeightedRows) -> None:
        self._layout, self._rows = layout, rows
        self._first_entry = [min(entries.values(), default=0) for entries in layout.entries]
        self._slots_of = [indices(label.scope) for label in rows.labels]
        self._calls = bool(calls_in(rows.labels))  # an oracle is slow, so it is asked as little as possible

        needs = [self._needs(slots)[:, rows.world_of] for slots in self._slots_of]  # by label, slot and entry
        self.needed: set[int] = set()
        for outputs, supervised in zip(needs, rows.supervised, strict=True):
            self.needed.update(np.unique(outputs[:, supervised]).tolist())
        self.order = self._ordered(needs)
        self._step_of = np.argsort(np.array(self.order, np.intp))

        self.base_errors = 0
        self.tables: list[dict[tuple[int, ...], Column]] = [{} for _ in self.order]
        self.blocks: list[list[Block]] = [[] for _ in self.order]
        tables = None if self._calls else self._error_tables()
        if tables is None:
            self._split_into_blocks(needs)
        else:
            for steps, table in tables.items():
                self._charge_to_steps(steps, table)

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

    # The order of the outputs

    def _ordered(self, needs: Sequence[Column]) -> list[int]:
        """Greedily, the output that comes nearest to settling the most weight. A wiring comes before its tables."""
        uses, weights = self._heaviest_uses(needs)
        size = len(self._layout.outputs)
        missing = uses.sum(axis=1)  # for each label of a row, how many of its outputs are not in the order yet
        waiting, order = np.ones(size, bool), list[int]()
        while len(order) < size:
            nearest = missing[missing > 0].min(initial=size)
            urgency = weights * _PULL_PER_MISSING_OUTPUT ** np.maximum(missing - nearest, 0)
            pull = urgency.astype(np.float32) @ uses
            output = int(np.where(waiting, pull, -1).argmax())
            wirings = [wiring for wiring in self._wirings_of(output) if waiting[wiring]]
            for chosen in (*wirings, output):
                waiting[chosen] = False
                missing -= uses[:, chosen]
                order.append(chosen)
        return order

    def _heaviest_uses(self, needs: Sequence[Column]) -> tuple[Column, Column]:
        """For each label of each of the heaviest entries: a 1 for each output that it needs, and the entry's weight."""
        weights, labels, size = self._rows.weights, len(needs), len(self._layout.outputs)
        heaviest = np.argsort(-weights, kind="stable")[: tuning.ORDERING_ROWS // max(labels, 1) + 1]
        uses: Column = np.zeros((labels, len(heaviest), size), np.float32)
        for label, outputs in enumerate(needs):
            uses[label, np.arange(len(heaviest)), outputs[:, heaviest]] = 1
        return uses.reshape(labels * len(heaviest), size), np.tile(weights[heaviest], labels)

    def _wirings_of(self, output: int) -> list[int]:
        """The outputs that choose what the table of this output reads. Each has the index of its slot."""
        if not self._layout.rewires:
            return []
        return [slot for slot, entries in enumerate(self._layout.entries) if output in entries.values()]

    # Errors as tables

    def _error_tables(self) -> dict[Steps, Column] | None:
        """The weight of the wrong rows under each choice of concepts, or None if the tables would be too large."""
        layout, rows = self._layout, self._rows
        slots = sorted({slot for each in self._slots_of for slot in each})
        shape = [len(layout.slots[slot].domain) for slot in slots]
        if layout.rewires or not slots or prod(shape) * max(len(rows.weights), 100) > tuning.TABULATED_CELLS:
            return None

        # For each entry: which slots it has, the step that predicts each of those, and the table that it goes into.
        present = rows.present[slots][:, rows.world_of].T.tolist()
        steps_of_slots = self._step_of[self._needs(slots)[:, rows.world_of]].T.tolist()
        steps = [list(compress(each, has)) for each, has in zip(steps_of_slots, present, strict=True)]
        keys = [tuple(sorted(set(each))) for each in steps]
        sizes = [len(layout.outputs[output].domain) for output in self.order]
        shapes = {key: [sizes[step] for step in key] for key in set(keys)}
        if sum(map(prod, shapes.values())) > tuning.COST_TABLE_CELLS:
            return None

        tables = {key: np.zeros(axes, np.int64) for key, axes in shapes.items()}
        labels = self._labels_of_all_worlds(slots, shape)
        concepts = [slice(len(layout.entries[slot])) for slot in slots]  # the place after them is that of ABSENT
        for entry, key in enumerate(keys):
            wrong = self._wrong_for(entry, labels, shape)
            possible = tuple([part if has else -1 for part, has in zip(concepts, present[entry], strict=True)])
            # Slots that share an output get one concept, which is a diagonal of the table over all worlds.
            axes = [key.index(step) for step in steps[entry]]
            tables[key] += rows.weights[entry] * np.einsum(wrong[possible], axes, list(range(len(key))))
        return tables

    def _labels_of_all_worlds(self, slots: Sequence[int], shape: Sequence[int]) -> list[Column]:
        """Each label on every combination of values of these slots."""
        columns = [_NOTHING] * len(self._layout.slots)
        for slot, places in zip(slots, np.indices(shape, np.int32), strict=True):
            columns[slot] = places.ravel()
        return evaluate_columns(self._rows.labels, columns, prod(shape))

    def _wrong_for(self, entry: int, labels: Sequence[Column], shape: Sequence[int]) -> Column:
        """For each of those combinations, whether predicting it gets a label of this entry wrong."""
        wrong = np.zeros(prod(shape), bool)
        for found, targets, supervised in zip(labels, self._rows.targets, self._rows.supervised, strict=True):
            if supervised[entry]:
                wrong |= found != targets[entry]
        return wrong.reshape(shape)

    def _charge_to_steps(self, steps: Steps, table: Column) -> None:
        """From the last step back, each pays what its concept costs beyond the best one. The rest is always paid."""
        for position in reversed(range(len(steps))):
            least = table.min(axis=-1)
            earlier = tuple([self.order[step] for step in steps[:position]])
            charges = self.tables[steps[position]]
            charges[earlier] = charges.get(earlier, 0) + table - np.expand_dims(least, -1)
            table = least
        self.base_errors += int(table)

    # Errors as blocks

    def _split_into_blocks(self, needs: Sequence[Column]) -> None:
        rows = self._rows
        for label, outputs in enumerate(needs):
            last_step = self._step_of[outputs].max(axis=0, initial=0)
            supervised = np.flatnonzero(rows.supervised[label])
            by_step = supervised[np.lexsort((-rows.weights[supervised], last_step[supervised]))]
            for entries in np.split(by_step, np.flatnonzero(np.diff(last_step[by_step])) + 1):
                if len(entries):
                    self.blocks[last_step[entries[0]]] += self._growing_blocks(label, entries)

    def _growing_blocks(self, label: int, entries: Column) -> Iterator[Block]:
        """The heaviest entries come first and in small blocks, since they leave few mappings for the rest."""
        rows = self._rows
        read = list(range(len(rows.places))) if self._layout.rewires else self._slots_of[label]
        start, size = 0, 1 if self._calls else tuning.FIRST_BLOCK_ROWS
        while start < len(entries):
            part = entries[start : start + size]
            worlds = rows.places[:, rows.world_of[part]]
            _, firsts, pattern = np.unique(worlds[read], return_index=True, return_inverse=True, axis=1)
            yield Block(label, part, worlds[:, firsts], pattern.ravel())
            start, size = start + size, min(2 * size, tuning.LARGEST_BLOCK_ROWS)

    def mistakes(self, block: Block, mappings: Column) -> Column:
        """For each mapping and each entry of the block, whether the label is wrong."""
        predicted = [_NOTHING] * len(self._layout.slots)
        for slot in self._slots_of[block.label]:
            predicted[slot] = predicted_places(self._layout, mappings, block.worlds, slot).ravel()
        [labels] = evaluate_columns([self._rows.labels[block.label]], predicted, len(mappings) * block.worlds.shape[1])
        found = labels.reshape(len(mappings), block.worlds.shape[1])[:, block.pattern]
        return np.asarray(found != self._rows.targets[block.label][block.entries])

    # Concept errors

    def concept_errors(self) -> list[tuple[int | None, Column]]:
        """For each output, the concept errors that each of its concepts adds.

        They are one row or, if they depend on a wiring, a row for each slot that it may read. The wiring's output, or
        None, comes with them.
        """
        layout, places, counts = self._layout, self._rows.places, self._rows.counts
        wirings: list[int | None] = [None] * len(layout.outputs)
        errors: list[Column] = [np.zeros((1, len(output.domain)), np.int64) for output in layout.outputs]
        for slot, entries in enumerate(layout.entries):
            if not entries:  # the slot has no table, so it predicts the value that it reads
                errors[slot][0] = [counts[places[source] != places[slot]].sum() for source in layout.readable(slot)]
                continue
            wrong = self._wrong_concepts(slot)
            for place, output in enumerate(entries.values()):
                wirings[output] = slot if layout.rewires else None
                errors[output] = errors[output] + wrong[:, place]
        return list(zip(wirings, errors, strict=True))

    def _wrong_concepts(self, slot: int) -> Column:
        """By the slot that is read, its value and the concept given to that value: the rows that get a wrong one."""
        rows, sources, size = self._rows, self._layout.readable(slot), len(self._layout.entries[slot])
        has = rows.present[slot]
        right = np.zeros((len(sources), size, size), np.int64)
        for together, source in zip(right, sources, strict=True):
            np.add.at(together, (rows.places[source, has], rows.places[slot, has]), rows.counts[has])
        return np.asarray(right.sum(axis=2, keepdims=True) - right)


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
