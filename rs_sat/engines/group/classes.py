"""The values that the labels never tell apart, in any world and at any single slot."""

from __future__ import annotations

from collections.abc import Sequence
from itertools import count, takewhile
from random import Random

from rs_sat import tuning
from rs_sat.diagrams.classes import classes_of, edge_masks
from rs_sat.engines.group.diagrams import label_diagram
from rs_sat.lowering.knowledge import Knowledge
from rs_sat.lowering.worlds import find_world
from rs_sat.model import ops
from rs_sat.model.expr import Value, indices
from rs_sat.model.task import World

Classes = list[tuple[Value, ...]]


def value_classes(
    knowledge: Knowledge, tables: Sequence[Sequence[int]], units: float
) -> tuple[list[Classes], list[World]]:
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
    for _ in range(tuning.CLASS_PROBES):
        split(tuple([random.choice(slot.domain) for slot in slots]))
    rounds = count()
    while True:
        if next(rounds) == tuning.CLASS_SOLVER_ROUNDS and (read := _from_diagrams(knowledge, tables, units)):
            return read, witnesses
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
            return [
                _in_order(found, slots[users[0]].domain) for users, found in zip(tables, classes, strict=True)
            ], witnesses
        for slot, first in firsts.items():  # on the way to the merged world, some step changes the label
            step = (*world[:slot], first[world[slot]], *world[slot + 1 :])
            if label(step) != label(world):
                break
            world = step
        split(world)


def _from_diagrams(knowledge: Knowledge, tables: Sequence[Sequence[int]], units: float) -> list[Classes] | None:
    """Two values are alike just if no edge of any label's diagram has only one of them."""
    slots = knowledge.task.slots
    diagrams = list(takewhile(bool, (label_diagram(slots, label, units) for label in knowledge.labels)))
    if len(diagrams) < len(knowledge.labels):
        return None
    found = []
    for users in tables:
        domain, masks = slots[users[0]].domain, edge_masks(filter(None, diagrams), set(users))
        parts = sorted(map(indices, classes_of([(1 << len(domain)) - 1, *masks])))
        found.append([tuple([domain[place] for place in part]) for part in parts])
    return found


def _in_order(classes: Classes, domain: Sequence[Value]) -> Classes:
    led_by = {values[0]: values for values in classes}
    return [led_by[value] for value in domain if value in led_by]
