"""The values that the labels never tell apart, in any world and at any single slot."""

from __future__ import annotations

from collections.abc import Sequence
from random import Random

from rs_sat.model import ops
from rs_sat.model.expr import Value
from rs_sat.model.task import World
from rs_sat.task.knowledge import Knowledge
from rs_sat.task.worlds import find_world

Classes = list[tuple[Value, ...]]
_RANDOM_WORLDS = 3


def value_classes(knowledge: Knowledge, tables: Sequence[Sequence[int]]) -> tuple[list[Classes], list[World]]:
    """The classes for each set of slots that share a table, and the worlds near which they were told apart.

    Starts with one class and splits it until sending every value to the first of its class provably changes no label.
    """
    slots, label = knowledge.task.slots, knowledge.label
    classes = [[slots[users[0]].domain] for users in tables]
    witnesses = []

    def split(world: World) -> None:
        before = sum(map(len, classes))
        for table, users in enumerate(tables):
            for slot in users:
                finer: dict[object, list[Value]] = {}
                for i, values in enumerate(classes[table]):
                    for value in values:
                        seen = label((*world[:slot], value, *world[slot + 1 :])) if len(values) > 1 else None
                        finer.setdefault((i, seen), []).append(value)
                classes[table] = list(map(tuple, finer.values()))
        if sum(map(len, classes)) > before:
            witnesses.append(world)

    random = Random(0)
    split(tuple([slot.domain[0] for slot in slots]))
    for _ in range(_RANDOM_WORLDS):
        split(tuple([random.choice(slot.domain) for slot in slots]))
    while True:
        firsts: dict[int, dict[Value, Value]] = {}
        for users, found in zip(tables, classes, strict=True):
            if len(found) < len(slots[users[0]].domain):
                first = {value: values[0] for values in found for value in values}
                firsts |= dict.fromkeys(users, first)
        merged = {
            slot: ops.table(slots[slot], map(first.__getitem__, slots[slot].domain)) for slot, first in firsts.items()
        }
        found_worlds = (find_world(slots, [mistake]) for mistake in knowledge.mistakes({}, merged))
        if (world := next((world for world in found_worlds if world is not None), None)) is None:
            return classes, witnesses
        for slot, first in firsts.items():  # on the way to the merged world, some step changes the label
            step = (*world[:slot], first[world[slot]], *world[slot + 1 :])
            if label(step) != label(world):
                break
            world = step
        split(world)
