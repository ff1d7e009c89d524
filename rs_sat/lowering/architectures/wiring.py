"""The architectures in which a slot may read another slot of its type."""

from __future__ import annotations

from collections.abc import Sequence
from functools import cached_property

from rs_sat.lowering.architectures.layout import Layout, place_of
from rs_sat.model import ops
from rs_sat.model.expr import Expr, Value, Variable
from rs_sat.model.problem import Assignment
from rs_sat.model.task import World


class Rewired(Layout):
    meaning = "each slot reads a slot of its type"
    change_in_words = "the output that should report {meant} reports {now}"
    rewires = True

    def _table_users(self) -> dict[str, list[int]]:
        return {}

    def sharing(self) -> str:
        return "no tables: each slot reads one slot of its type"

    def _is_one_to_one(self) -> bool:
        return self.permutes or self.task.mappings == "bijective"

    def _wiring(self) -> tuple[list[Variable], list[Value], list[list[int]]]:
        names = {name: tuple(self.slots[peer].name for peer in peers) for name, peers in self.by_type.items()}
        outputs = [Variable(slot.index, slot.name, names[self.task.slot_types[slot.index]]) for slot in self.slots]
        return outputs, [slot.name for slot in self.slots], list(self.by_type.values()) if self._is_one_to_one() else []

    def label_advice(self, output: int) -> str:
        if output < len(self.slots):
            return f"label the concept {self.slots[output].name}, so that its output reads no other"
        return super().label_advice(output)

    @cached_property
    def _slot_named(self) -> dict[Value, int]:
        return {slot.name: slot.index for slot in self.slots}

    def readable(self, slot: int) -> Sequence[int]:
        return self.peers[slot]

    def sources(self, mapping: Assignment) -> Sequence[int]:
        return [self._slot_named[mapping[slot]] for slot in range(len(self.slots))]

    def predict(self, world: World, slot: int) -> Expr:
        return ops.table(self.outputs[slot], [world[peer] for peer in self.peers[slot]])

    def predict_any(self, world: Sequence[Variable], slot: int) -> Expr:
        return ops.select(place_of(self.outputs[slot]), [ops.var(world[peer]) for peer in self.peers[slot]])


class Permuted(Rewired):
    meaning = "slots are permuted, and each has a table"
    change_in_words = "the output {output} takes {now} in place of {meant}"
    permutes = True
    fits_a_matrix = False

    def _table_users(self) -> dict[str, list[int]]:
        return {slot.name: [slot.index] for slot in self.slots}

    def sharing(self) -> str:
        return "none: the slots of a type are permuted, and each has its own table"

    def predict(self, world: World, slot: int) -> Expr:
        seen = [world[peer] for peer in self.peers[slot]]
        place = {value: i for i, value in enumerate(dict.fromkeys(seen))}
        options = [self.output(self.entries[slot][value]) for value in place]
        return ops.select(ops.table(self.outputs[slot], [place[value] for value in seen]), options)

    def predict_any(self, world: Sequence[Variable], slot: int) -> Expr:
        places = [place_of(world[peer]) for peer in self.peers[slot]]
        return self._entry_at(ops.select(place_of(self.outputs[slot]), places), slot)
