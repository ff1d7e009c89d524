"""Whether a mapping keeps the label of every world of a support, and if not, a simple world that shows it."""

from __future__ import annotations

from collections.abc import Sequence
from random import Random
from typing import Protocol

from rs_sat import tuning
from rs_sat.errors import EngineError
from rs_sat.lowering.architectures.layout import Layout
from rs_sat.lowering.knowledge import Demand, Knowledge
from rs_sat.lowering.worlds import find_world
from rs_sat.model import ops
from rs_sat.model.evaluate import Evaluator
from rs_sat.model.expr import Expr
from rs_sat.model.lengths import ABSENT
from rs_sat.model.problem import Assignment
from rs_sat.model.task import World


class Checker(Protocol):
    def mislabelled(self, mapping: Assignment) -> World | None:
        """A world of the support whose label the mapping changes. None is a proof that there is none."""


def checker_for(knowledge: Knowledge, layout: Layout) -> Checker:
    rows = knowledge.task.rows
    if rows is None:
        return Prover(knowledge, layout, knowledge.condition)
    if len(rows) * knowledge.size <= tuning.PLAIN_CHECK_STEPS:
        return Probes(knowledge, layout, rows)
    from rs_sat.lowering.rows import Rows

    return Rows(knowledge, layout)


class Probes:
    """Tries a few worlds, one by one."""

    def __init__(self, knowledge: Knowledge, layout: Layout, worlds: Sequence[World]) -> None:
        self._knowledge, self._layout = knowledge, layout
        self._probes: list[tuple[World, Demand]] = [(world, knowledge.demand(world)) for world in worlds]

    def add(self, world: World) -> None:
        self._probes = [(world, self._knowledge.demand(world)), *self._probes[: tuning.KEPT_PROBES]]

    def mislabelled(self, mapping: Assignment, most: int | None = None) -> World | None:
        meets, apply, probes = self._knowledge.meets, self._layout.apply, self._probes[:most]
        return next((world for world, demand in probes if not meets(demand, apply(mapping, world))), None)


class Prover:
    """Checks all the worlds that satisfy a condition: by the form of the rules, then by probes, then by a solver."""

    def __init__(self, knowledge: Knowledge, layout: Layout, condition: Expr) -> None:
        self._knowledge, self._layout, self._condition = knowledge, layout, condition
        self._holds = Evaluator([condition])
        random = Random(0)
        drawn = [layout.task.lengths.drawn(random) for _ in range(tuning.RANDOM_PROBES)]
        self._probes = Probes(knowledge, layout, list(filter(self._covers, drawn)))

    def _covers(self, world: World) -> bool:
        return self._condition is ops.TRUE or bool(self._holds(world)[0])

    def mislabelled(self, mapping: Assignment) -> World | None:
        world = self.any_mislabelled(mapping)
        return None if world is None else self.simplified(mapping, world)

    def any_mislabelled(self, mapping: Assignment) -> World | None:
        """Quicker, where the world need not be simple."""
        world = self._probes.mislabelled(mapping, tuning.FIRST_PROBES)
        if world is not None:
            return world
        mistakes = [m for m in self._knowledge.mistakes({}, self._layout.image(mapping)) if m is not ops.FALSE]
        world = self._probes.mislabelled(mapping) if mistakes else None
        if world is not None:
            return world
        for mistake in mistakes:
            world = find_world(self._layout.slots, [self._condition, mistake])
            if world is not None:
                self._probes.add(world)
                return world
        return None

    def simplified(self, mapping: Assignment, world: World) -> World:
        """A mislabelled world with as many slots absent or at their first value as greed allows: its rule is small."""
        knowledge, apply = self._knowledge, self._layout.apply

        def shows(world: World) -> bool:
            return self._covers(world) and not knowledge.meets(knowledge.demand(world), apply(mapping, world))

        if not shows(world):
            raise EngineError("a solver gave a world that does not check; please report this input")
        for slot in reversed(self._layout.task.lengths.optional):
            shorter = (*world[: slot.index], ABSENT, *world[slot.index + 1 :])
            if shows(shorter):
                world = shorter
        pairs = zip(self._layout.slots, world, strict=True)
        plain = tuple([ABSENT if value == ABSENT else slot.domain[0] for slot, value in pairs])
        spans = [(0, len(world))]
        while spans:
            start, end = spans.pop()
            simpler = world[:start] + plain[start:end] + world[end:]
            if simpler == world or shows(simpler):
                world = simpler
            elif end - start > 1:
                spans += [(start, (start + end) // 2), ((start + end) // 2, end)]
        return world
