"""The things that a valid mapping permutes: slots, where they are rewired, and classes of values in each table."""

from __future__ import annotations

from collections.abc import Collection, Iterator, Sequence
from itertools import combinations
from typing import NamedTuple

from rs_sat.engines.group.classes import Classes
from rs_sat.lowering.architectures.layout import Layout
from rs_sat.lowering.supervision import takes
from rs_sat.model import ops
from rs_sat.model.expr import Expr, Value
from rs_sat.model.problem import Assignment

Permutation = list[int]
"""For each point, its source: the true point that is predicted as it."""


class Point(NamedTuple):
    """A slot if `values` is empty, else a class of values in the table whose first user is `slot`."""

    slot: int
    values: tuple[Value, ...] = ()


class Points(list[Point]):
    """Slot s, if it is a point, is point s. An `idle` slot is one that no label reads: it may read any slot."""

    def __init__(self, layout: Layout, classes: Sequence[Classes], idle: Collection[int] = ()) -> None:
        super().__init__(Point(slot.index) for slot in layout.slots if layout.rewires)
        self.layout, self.idle = layout, frozenset(idle)
        self.of_slot = [range(0)] * len(layout.slots)  # the classes of the table that each slot uses
        for users, found in zip(layout.tables.values(), classes, strict=True):
            for user in users:
                self.of_slot[user] = range(len(self), len(self) + len(found))
            self += [Point(users[0], values) for values in found]
        self.merging = any(len(point.values) > 1 for point in self)

    @classmethod
    def single(cls, layout: Layout) -> Points:
        """The points of a layout in which each value is a class of its own."""
        return cls(layout, [[(value,) for value in layout.entries[users[0]]] for users in layout.tables.values()])

    def kind(self, point: int) -> tuple[int, int]:
        """Only points of one kind can be exchanged."""
        slot, values = self[point]
        if not values:
            return (0, slot) if slot in self.idle else (1, self.layout.peers[slot][0])
        return 2, self.layout.peers[slot][0] if self.layout.rewires else slot

    def rivals(self, point: int) -> Sequence[int]:
        """The possible sources of a point, given that its slot reads itself."""
        slot, values = self[point]
        if values:
            return self.of_slot[slot]
        return [slot] if slot in self.idle else [peer for peer in self.layout.peers[slot] if peer not in self.idle]

    def mapping(self, permutation: Permutation) -> Assignment:
        """A mapping that permutes the points so. It is one-to-one if each class is as large as its source."""
        layout = self.layout
        mapping = list(layout.intended)
        for (slot, values), source in zip(self, permutation, strict=True):
            if not values:
                mapping[slot] = layout.slots[source].name
            for i, value in enumerate(self[source].values):
                mapping[layout.entries[slot][value]] = values[i % len(values)]
        return tuple(mapping)

    def permutation(self, mapping: Assignment) -> Permutation:
        """The permutation of the points that a mapping makes. The mapping must satisfy `laws`."""
        permutation = list(range(len(self)))
        sources = self.layout.sources(mapping)
        for slot, source in enumerate(sources):
            if self.layout.rewires and slot not in self.idle:
                permutation[slot] = source
            target_of = {value: point for point in self.of_slot[slot] for value in self[point].values}
            for point in self.of_slot[source]:
                permutation[target_of[mapping[self.layout.entries[slot][self[point].values[0]]]]] = point
        return permutation

    def sends(self, source: int, target: int) -> Expr:
        """The condition that a mapping has this source for the target, among its `rivals`."""
        slot, values = self[target]
        if not values:
            return ops.TRUE if slot in self.idle else takes(self.layout.outputs[slot], self.layout.slots[source].name)
        return ops.member(self._entry(slot, self[source].values[0]), values)

    def laws(self) -> list[Expr]:
        """The conditions under which a mapping permutes the points. Rewired tables must have no merging classes."""
        onto = [
            ops.or_(*[self.sends(rival, point) if values else self.sends(point, rival) for rival in self.rivals(point)])
            for point, (_, values) in enumerate(self)
        ]
        return self.keeping_classes(()) + onto

    def keeping_classes(self, free: Collection[int]) -> list[Expr]:
        """The conditions that the values of a class go to one class, but for those of `free` outputs."""
        return [ops.eq(each[0], other) for table in self._targets(free) for each in table for other in each[1:]]

    def one_to_one(self, free: Collection[int]) -> list[Expr]:
        """With `keeping_classes`, these conditions equal `laws`, but spare solvers a pigeonhole argument on tables."""
        layout, firsts = self.layout, [[each[0] for each in table if each] for table in self._targets(free)]
        laws = [ops.ne(a, b) for table in firsts for a, b in combinations(table, 2)]
        if not layout.tables:
            for slot in range(len(layout.slots)):
                if slot not in self.idle:
                    rivals = self.rivals(slot)
                    laws.append(ops.member(layout.output(slot), [layout.slots[rival].name for rival in rivals]))
                    laws += [ops.ne(layout.output(slot), layout.output(rival)) for rival in rivals if rival < slot]
        return laws

    def _targets(self, free: Collection[int]) -> Iterator[list[list[Expr]]]:
        """For each table and each class, the class that each of its values goes to."""
        for users in self.layout.tables.values():
            classes, entries = self.of_slot[users[0]], self.layout.entries[users[0]]
            class_of = {value: point for point in classes for value in self[point].values}
            images = [class_of[value] for value in entries]
            outputs = [[entries[value] for value in self[point].values] for point in classes]
            yield [[ops.table(self.layout.outputs[i], images) for i in each if i not in free] for each in outputs]

    def _entry(self, slot: int, value: Value) -> Expr:
        return self.layout.output(self.layout.entries[slot][value])
