"""The values that the labels never tell apart, in any world and at any single slot."""

from __future__ import annotations

from collections.abc import Sequence
from itertools import count, takewhile
from random import Random

from rs_sat import tuning
from rs_sat.diagrams.classes import classes_of, edge_masks
from rs_sat.engines.group.diagrams import label_diagram
from rs_sat.engines.group.interchangeable import Interchangeable
from rs_sat.engines.group.table import label_table, suits_tables
from rs_sat.lowering.knowledge import Knowledge
from rs_sat.lowering.worlds import find_world
from rs_sat.model import ops
from rs_sat.model.expr import Value, indices
from rs_sat.model.task import World

Classes = list[tuple[Value, ...]]


def value_classes(
    knowledge: Knowledge, tables: Sequence[Sequence[int]], units: float, known: Interchangeable
) -> tuple[list[Classes], list[World]]:
    """The classes for each set of slots that share a table, and the worlds near which they were told apart.

    Twins have the same classes, so they are treated as one table, and the first of them is probed for all.
    """
    group_of = {slot: twins for twins in known.twins for slot in twins}
    number_of: dict[int, int] = {}
    groups: list[Sequence[int]] = []
    for users in tables:
        if users[0] not in number_of:
            groups.append(group_of.get(users[0], users))
            number_of |= dict.fromkeys(groups[-1], len(groups) - 1)
    probed = [users[:1] if users[0] in group_of else users for users in groups]
    blocks = [[block.values for block in known.blocks if users[0] in block.tables] for users in groups]
    classes, witnesses = _refined(knowledge, groups, probed, blocks, units)
    return [classes[number_of[users[0]]] for users in tables], witnesses


def _refined(
    knowledge: Knowledge,
    tables: Sequence[Sequence[int]],
    probed: Sequence[Sequence[int]],
    blocks: Sequence[Classes],
    units: float,
) -> tuple[list[Classes], list[World]]:
    """Starts with one class and splits it until sending each value to the first of its class changes no label."""
    slots, label = knowledge.task.slots, knowledge.label
    classes = [[slots[users[0]].domain] for users in tables]
    witnesses = []

    def split(world: World, also: int | None = None) -> None:
        before = sum(map(len, classes))
        for table, users in enumerate(tables):
            for slot in dict.fromkeys([*probed[table], also] if also is not None and also in users else probed[table]):
                finer: dict[object, list[Value]] = {}
                for i, values in enumerate(classes[table]):
                    for value in values:
                        seen = label((*world[:slot], value, *world[slot + 1 :])) if len(values) > 1 else None
                        finer.setdefault((i, seen), []).append(value)
                classes[table] = list(map(tuple, finer.values()))
            for block in blocks[table]:
                classes[table] = _with_block_apart(classes[table], block)
        if sum(map(len, classes)) > before:
            witnesses.append(world)

    random = Random(0)
    split(tuple([slot.domain[0] for slot in slots]))
    for _ in range(tuning.CLASS_PROBES):
        split(tuple([random.choice(slot.domain) for slot in slots]))
    unsettled = any(len(values) > 1 for found in classes for values in found)
    if unsettled and suits_tables(slots, knowledge.labels):
        return _from_tables(knowledge, tables), witnesses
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
        world = next((world for world in found_worlds if world is not None), None)
        if world is None:
            return [
                _in_order(found, slots[users[0]].domain) for users, found in zip(tables, classes, strict=True)
            ], witnesses
        for slot, first in firsts.items():  # on the way to the merged world, some step changes the label
            step = (*world[:slot], first[world[slot]], *world[slot + 1 :])
            if label(step) != label(world):
                break
            world = step
        split(world, slot)


def _with_block_apart(classes: Classes, block: Sequence[Value]) -> Classes:
    """If two interchangeable values differ, any two do. No other value can then be like one of them."""
    members = set(block)
    if sum(not members.isdisjoint(values) for values in classes) == 1:
        return classes
    others = [tuple([value for value in values if value not in members]) for values in classes]
    return [*filter(None, others), *[(value,) for value in block]]


def _from_tables(knowledge: Knowledge, tables: Sequence[Sequence[int]]) -> list[Classes]:
    """Two values are alike just if they have the same slice of every label's table, at every slot."""
    slots = knowledge.task.slots
    arrays = [label_table(slots, label) for label in knowledge.labels]
    found = []
    for users in tables:
        alike: dict[tuple[bytes, ...], list[Value]] = {}
        views = [array.swapaxes(0, slot) for array in arrays for slot in users]
        for place, value in enumerate(slots[users[0]].domain):
            alike.setdefault(tuple([view[place].tobytes() for view in views]), []).append(value)
        found.append(list(map(tuple, alike.values())))
    return found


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
