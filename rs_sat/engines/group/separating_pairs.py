"""Pairs of training worlds that differ at one slot and in a label. No valid mapping can ignore that difference."""

from __future__ import annotations

from collections.abc import Collection, Sequence
from itertools import combinations

from rs_sat import tuning
from rs_sat.engines.group.points import Points
from rs_sat.lowering.knowledge import Knowledge
from rs_sat.lowering.supervision import takes
from rs_sat.lowering.worlds import find_world
from rs_sat.model import ops
from rs_sat.model.expr import Expr, Value, Variable
from rs_sat.model.rewrite import substitute
from rs_sat.model.task import World


def keep_apart(knowledge: Knowledge, points: Points, free: Collection[int]) -> bool:
    """Whether separating pairs prove that valid mappings read every slot that the labels read, and send the first
    seen values of different classes to different classes. The support must be given as a condition."""
    layout = points.layout
    if not layout.tables:
        return all(
            _separating_world(knowledge, slot.index, None) for slot in layout.slots if slot.index not in points.idle
        )
    tables = list(layout.tables.values())
    open_pairs = []
    for users in tables:
        entries = layout.entries[users[0]]
        seen = [
            [value for value in points[point].values if entries[value] not in free]
            for point in points.of_slot[users[0]]
        ]
        open_pairs.append(dict.fromkeys(combinations([values[0] for values in seen if values], 2)))
    for users, pairs in zip(tables, open_pairs, strict=True):
        while pairs:
            pair = next(iter(pairs))
            tries = (_separating_world(knowledge, slot, pair) for slot in users[: tuning.SEPARATING_SLOTS])
            world = next(filter(None, tries), None)
            if world is None:
                return False
            for slots, others in zip(tables, open_pairs, strict=True):
                for slot in slots:
                    _drop_separated(knowledge, world, slot, others)
    return True


def _separating_world(knowledge: Knowledge, slot: int, pair: Sequence[Value] | None) -> World | None:
    slots = knowledge.task.slots
    other = Variable(len(slots), "", slots[slot].domain)
    change = {slot: ops.var(other)}
    conditions: list[Expr] = [knowledge.condition, *substitute([knowledge.condition], change)]
    both = zip(knowledge.mistakes({}, change), substitute(knowledge.whens, change), strict=True)
    conditions.append(ops.or_(*[ops.and_(*each) for each in both]))
    conditions += map(takes, (slots[slot], other), pair or ())
    found = find_world([*slots, other], conditions)
    return found and found[:-1]


def _drop_separated(knowledge: Knowledge, world: World, slot: int, pairs: dict[tuple[Value, Value], None]) -> None:
    """Drops the pairs of values that give different labels when put at this slot of this world."""
    near = {value: (*world[:slot], value, *world[slot + 1 :]) for value in {value for pair in pairs for value in pair}}
    demands = {value: knowledge.demand(each) for value, each in near.items() if knowledge.supports(each)}
    for a, b in [pair for pair in pairs if pair[0] in demands and pair[1] in demands]:
        if any(y != z and None not in (y, z) for y, z in zip(demands[a], demands[b], strict=True)):
            del pairs[a, b]
