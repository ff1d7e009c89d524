"""With a test, a valid mapping is acceptable when it gets the test label of every test world right."""

from __future__ import annotations

from collections.abc import Callable
from dataclasses import replace
from functools import cached_property
from itertools import product
from typing import Any

from rs_sat.errors import InputError, Location
from rs_sat.lowering.acceptable import Acceptable
from rs_sat.lowering.architectures import layout_of
from rs_sat.lowering.architectures.layout import Layout
from rs_sat.lowering.checker import Checker, checker_for
from rs_sat.lowering.cubes import cube_condition
from rs_sat.lowering.joint import JointLowering
from rs_sat.lowering.knowledge import Knowledge
from rs_sat.lowering.lower import LOWERED_FEATURES, lower
from rs_sat.lowering.lowering import Lowering, Mislabelled
from rs_sat.lowering.worlds import find_world, listed_support
from rs_sat.model import ops
from rs_sat.model.expr import Expr
from rs_sat.model.problem import Assignment, Problem
from rs_sat.model.task import Task, World, world_name

Lower = Callable[[Task], Problem]
"""Gives constraints that allow just the valid mappings of a Task."""


class Harmless(Acceptable):
    """For outputs that predict slots. The test is itself a Task, whose valid mappings are the harmless ones."""

    def __init__(self, lowering: Lowering, test: Task, as_problem: Lower | None) -> None:
        super().__init__(lowering.intended)
        self.test, self.knowledge, self._as_problem = test, Knowledge(test), as_problem

    def includes(self, mapping: Assignment) -> bool:
        return self.mistake(mapping) is None

    def excluding(self) -> Expr:
        return ops.not_(self.keeping)

    def mistake(self, mapping: Assignment) -> Mislabelled | None:
        """A test world that the mapping gets wrong, if there is one."""
        world = self._mislabelled(mapping)
        return None if world is None else Mislabelled.of(self.knowledge, world, self.predicted(mapping, world))

    @cached_property
    def keeping(self) -> Expr:
        """The condition that a mapping is harmless."""
        assert self._as_problem is not None
        return ops.and_(*[constraint.expr for constraint in self._as_problem(self.test).constraints])

    def predicted(self, mapping: Assignment, world: World) -> World:
        return self._layout.apply(mapping, world)

    def _mislabelled(self, mapping: Assignment) -> World | None:
        return self._checker.mislabelled(mapping)

    @cached_property
    def _layout(self) -> Layout:
        return layout_of(self.test)

    @cached_property
    def _checker(self) -> Checker:
        return checker_for(self.knowledge, self._layout)


class JointHarmless(Harmless):
    """Each test world is an output of its own."""

    def __init__(self, lowering: JointLowering, test: Task) -> None:
        super().__init__(lowering, test, None)
        self._world_named = lowering.world_named
        pairs = zip(lowering.moving, lowering.outputs, strict=True)
        self.outputs = {world: output for world, output in pairs if self.knowledge.supports(world)}

    def keeping_world(self, world: World) -> Expr:
        demand, others = self.knowledge.demand(world), self._world_named.values()
        return ops.table(self.outputs[world], [int(self.knowledge.meets(demand, other)) for other in others])

    @cached_property
    def keeping(self) -> Expr:
        return ops.and_(*map(self.keeping_world, self.outputs))

    def predicted(self, mapping: Assignment, world: World) -> World:
        return self._world_named[str(mapping[self.outputs[world].index])]

    def _mislabelled(self, mapping: Assignment) -> World | None:
        meets, demand = self.knowledge.meets, self.knowledge.demand
        return next((world for world in self.outputs if not meets(demand(world), self.predicted(mapping, world))), None)


class TracesHarmless(Harmless):
    """The test is every trace."""

    @cached_property
    def _on_all_traces(self) -> Lowering:
        return lower(self.test)

    def mistake(self, mapping: Assignment) -> Mislabelled | None:
        return self._on_all_traces.any_mistake(mapping)


class TestedLowering(Lowering):
    """Stands in the table of kinds. The lowering is that of the Task without its test, but for what it accepts."""

    features = LOWERED_FEATURES | {"test", "traces"}

    @classmethod
    def of(cls, model: Any, as_problem: Lower | None = None) -> Any:
        task: Task = model
        lowering: Any = lower(replace(task, test=None))
        lowering.model = lowering.task = task  # so that engines which know of no test decline it
        if isinstance(lowering, JointLowering):
            lowering.acceptable = JointHarmless(lowering, task.deployed())
        else:
            lowering.acceptable = (TracesHarmless if task.traces else Harmless)(lowering, task.deployed(), as_problem)
        return lowering


def unseen_test_world(task: Task) -> World | None:
    """A test world that the support lacks, if there is one."""
    test, seen = task.deployed(), Knowledge(task)
    if test.rows is not None:
        return next((world for world in test.rows if not seen.supports(world)), None)
    inside = Knowledge(test).condition
    if task.rows is None:
        return (
            None if seen.condition in (inside, ops.TRUE) else find_world(task.slots, [inside, ops.not_(seen.condition)])
        )
    if test.condition is None and task.world_total > len(task.rows):
        return next(world for world in product(*[slot.domain for slot in task.slots]) if not seen.supports(world))
    worlds = listed_support(test, len(task.rows) + 1)
    if worlds is not None:
        return next((world for world in worlds if not seen.supports(world)), None)
    others = [ops.not_(cube_condition(task.slots, tuple(enumerate(row)))) for row in task.rows]
    return find_world(task.slots, [inside, *others])


def check_joint_test(task: Task) -> None:
    world = unseen_test_world(task)
    if world is not None:
        raise InputError(
            f"under `joint` a mapping says nothing of a world outside the support, such as the test world "
            f"{world_name(world)}, so any label there may be wrong; test only worlds of the support, or choose "
            "another architecture",
            Location(task.source.name),
        )
