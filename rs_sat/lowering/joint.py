"""A `joint` Task as a Problem over some of its worlds. Every other world of the support stays where it is."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from itertools import islice, product
from typing import Self

from rs_sat import limits, tuning
from rs_sat.errors import InputError, Location
from rs_sat.lowering.cubes import cube_condition, cubes_of
from rs_sat.lowering.knowledge import Demand, Knowledge
from rs_sat.lowering.lowering import Lowering
from rs_sat.lowering.supervision import Outputs
from rs_sat.lowering.worlds import listed_support
from rs_sat.model import names, ops
from rs_sat.model.expr import Value, Variable, shifted
from rs_sat.model.lengths import by_name
from rs_sat.model.presolve import presolve
from rs_sat.model.problem import Assignment, Formula, Problem
from rs_sat.model.task import Task, World, world_name
from rs_sat.sat.solver import Sat
from rs_sat.sat.system import encode


class JointLowering(Lowering):
    """Each of its valid mappings is one of the Task's. If it is `exhaustive`, the Task has no others."""

    features = frozenset({"joint", "bijective", "support", "labelled", "when", "annotated", "pins", "constraints"})

    def __init__(self, task: Task, worlds: Sequence[World], exhaustive: bool = True) -> None:
        self.task, self.exhaustive, self.knowledge = task, exhaustive, Knowledge(task)
        self.world_named = {world_name(world): world for world in worlds}
        names, cubes = tuple(self.world_named), cubes_of(task)
        self.moving = list(filter(self.knowledge.supports, worlds))
        outputs = tuple([Variable(index, world_name(world), names) for index, world in enumerate(self.moving)])
        intended = tuple([output.name for output in outputs])
        fitting: dict[Demand, list[int] | None] = {}
        constraints = []
        for output, world in zip(outputs, self.moving, strict=True):
            demand = self.knowledge.demand(world)
            if demand not in fitting:
                fitting[demand] = self._fitting(demand, worlds)
            allowed = fitting[demand]
            cube = cubes.get(world)
            if cube:
                pairs = zip(allowed or [1] * len(worlds), worlds, strict=True)
                allowed = [int(a and all(w[s] == v for s, v in cube)) for a, w in pairs]
            if allowed is not None:
                constraints.append(Formula(ops.table(output, allowed)))
        constraints += map(Outputs(outputs, intended).constraint, task.constraints)
        super().__init__(Problem(outputs, intended, tuple(constraints), (), task.mappings, source=task.source), task)

    @classmethod
    def if_small(cls, task: Task, most_pairs: int) -> Self | None:
        """The window of all worlds, if there are at most this many pairs of a training world and a world."""
        if listed_support(task, most_pairs // task.world_total) is None or task.world_total > most_pairs:
            return None
        return cls(task, list(product(*[slot.domain for slot in task.slots])))

    @classmethod
    def of(cls, model: Task) -> Self:
        window = cls.if_small(model, limits.JOINT_PAIRS)
        if window is None:
            raise InputError(
                f"this `joint` Task has over {limits.JOINT_PAIRS:,} pairs of a training world and a world, too many to "
                "treat one by one; `count` (with --method auto and no `constraints`), `verify`, `enumerate` and "
                "`repair` still work without a tolerance, and `count` and `risk` with one if the mappings are not "
                "bijective",
                Location(model.source.name),
            )
        return window

    def _fitting(self, demand: Demand, worlds: Sequence[World]) -> list[int] | None:
        """For each world, 1 if a training world with these labels may be predicted as it. None allows all."""
        return [int(self.knowledge.meets(demand, other)) for other in worlds]

    def mispredicts_a_row(self, mapping: Assignment) -> bool:
        return any(self.task.table.counts.get(self.world_named[name], 1) for name in self.changes(mapping))

    def resting(self, most: int) -> list[str]:
        """The worlds of the support that are no outputs here, if the support has at most this many worlds."""
        return sorted({*map(world_name, listed_support(self.task, most) or ())} - {*self.names})

    def witness(self, mapping: Assignment) -> dict[str, Value]:
        """In a large support, only the worlds that move are named."""
        staying = {name: name for name in map(world_name, listed_support(self.task, limits.JOINT_WORLDS_NAMED) or ())}
        return staying | {name: now for name, (_, now) in self.changes(mapping).items()}

    def label_advice(self, output: int) -> str:
        true = self.world_named[self.outputs[output].name]
        return f"label the concepts of the world {{{names.world(by_name(self.task.slots, true))}}}"


def windows(task: Task) -> Iterator[JointLowering]:
    """Ever larger windows, each holding the one before. If there is a last one, it is exhaustive."""
    window = JointLowering.if_small(task, limits.JOINT_PAIRS if task.constraints else tuning.SMALL_JOINT_PAIRS)
    if window:
        yield window
        return
    if task.constraints:
        raise InputError(
            f"`constraints` under `joint` need at most {limits.JOINT_PAIRS:,} pairs of a training world and a world; "
            "use `annotated` or `pins` in their place",
            task.constraints[0].location,
        )
    found, size = _movable(task), 16
    worlds: list[World] = []
    while True:
        worlds += islice(found, size - len(worlds))
        yield JointLowering(task, worlds.copy(), exhaustive=len(worlds) < size)
        if len(worlds) < size:
            return
        size *= 2


def _movable(task: Task) -> Iterator[World]:
    """Once each, the worlds that could go elsewhere and the worlds that they could go to. Partners come together."""
    knowledge, slots = Knowledge(task), task.slots
    others = shifted(slots, len(slots))
    predicted = dict(enumerate(map(ops.var, others)))
    conditions = [knowledge.condition, ops.or_(*[ops.ne(ops.var(slot), predicted[slot.index]) for slot in slots])]
    conditions += map(ops.not_, knowledge.mistakes({}, predicted))
    for world, cube in cubes_of(task).items():
        conditions.append(ops.implies(cube_condition(slots, tuple(enumerate(world))), cube_condition(others, cube)))
    encoder = encode(presolve([*slots, *others], conditions))
    cnf, sat = encoder.cnf, Sat(encoder)
    sides = range(len(slots)), range(len(slots), 2 * len(slots))
    new = cnf.fresh(), cnf.fresh()  # whether each side is a world not given yet
    cnf.add(*new)

    def being(side: range, world: World) -> list[int]:
        return [encoder.one_hot[index].equal.get(value, -1) for index, value in zip(side, world, strict=True)]

    given: set[World] = set()

    def partners(assumptions: list[int]) -> Iterator[World]:
        while sat.solve(assumptions):
            for world in [sat.values(side) for side in sides]:
                if world not in given:
                    given.add(world)
                    for side, is_new in zip(sides, new, strict=True):
                        cnf.add(-is_new, *[-lit for lit in being(side, world)])
                    yield world

    if task.rows is None:
        yield from partners([])
    for row in task.rows or ():
        yield from partners(being(sides[0], row))
