"""A Task as constraints on its outputs. The constraints of a large support are derived one world at a time."""

from __future__ import annotations

from collections.abc import Iterable, Sequence
from functools import cached_property
from math import inf
from typing import NamedTuple

from rs_sat import tuning
from rs_sat.diagrams.diagram import Diagram
from rs_sat.errors import EngineError
from rs_sat.lowering.checker import Checker, Prover, checker_for
from rs_sat.lowering.lowering import Mislabelled
from rs_sat.lowering.slots import SlotLowering
from rs_sat.lowering.worlds import listed_support
from rs_sat.model import ops
from rs_sat.model.equations import equation
from rs_sat.model.expr import Expr, indices
from rs_sat.model.problem import Assignment
from rs_sat.model.rewrite import conjuncts
from rs_sat.model.task import Task, World
from rs_sat.runtime.job import Job


class KeptWorlds(NamedTuple):
    """What a complete lowering has derived, in a form that can be sent to another process."""

    worlds: dict[World, None]
    derived: Expr
    whole: bool


class TaskLowering(SlotLowering):
    """What is derived is that `worlds` keep their labels. If it is `whole`, they are all the worlds of the support."""

    features = frozenset(
        {"per-slot", "rewired", "permuted", "bijective"}
        | {"support", "labelled", "when", "annotated", "pins", "constraints", "varying lengths"}
    )
    predicts_unseen_worlds = True

    def __init__(self, task: Task, on_demand: bool = False) -> None:
        """A small support is lowered whole at once, unless all its worlds are to come `on_demand`."""
        super().__init__(task)
        self.worlds: dict[World, None] = {}
        small = tuning.SMALL_SUPPORT_STEPS
        worlds = None if on_demand else listed_support(task, small // self.step_cost, 10 * small)
        if worlds is not None:
            self.learn_all(worlds)
        elif task.rows:
            self._learn_equations(task.rows)

    def _learn_equations(self, rows: Sequence[World]) -> None:
        """Rows that give long equations are taken together: a few are a hard puzzle, and enough of them a plain one."""
        sample = rows[:: 1 + len(rows) // (2 * len(self.outputs) + 40)]
        if len(sample) * self.step_cost <= tuning.EQUATION_SAMPLE_STEPS and any(
            map(equation, conjuncts(map(self.keeping, sample[-3:])))
        ):
            self.learn_new(sample)

    def with_task(self, task: Task) -> TaskLowering:
        """A new lowering for the same labels and support, with any pins and annotations."""
        fresh = TaskLowering(task, on_demand=True)
        fresh.checker = self.checker
        return fresh

    @cached_property
    def checker(self) -> Checker:
        return checker_for(self.knowledge, self.layout)

    def keeping(self, world: World) -> Expr:
        """The condition that this world keeps its label."""
        predicted = {slot: self.layout.predict(world, slot) for slot in range(len(world))}
        return self.knowledge.meeting(self.knowledge.demand(world), predicted)

    def learn(self, world: World) -> None:
        if world in self.worlds:
            raise EngineError("a solver gave a mapping that mislabels a world it was given; please report this input")
        self.worlds[world] = None
        self.derived.append(self.keeping(world))

    def learn_new(self, worlds: Iterable[World]) -> None:
        for world in worlds:
            if world not in self.worlds:
                self.learn(world)

    def learn_all(self, worlds: Iterable[World], whole: bool = True) -> None:
        """Completes the lowering with worlds that suffice: the `whole` support, or fewer."""
        self.learn_new(worlds)
        self.complete, self.whole = True, whole

    def learn_listed_support(self) -> None:
        if not self.complete and self.task.rows is not None:
            self.learn_all(self.task.rows)
        super().learn_listed_support()

    @property
    def steps_to_complete(self) -> float:
        return inf if self.task.rows is None else len(self.task.rows) * self.step_cost

    def ties(self) -> list[Sequence[int]]:
        if self.layout.rewires:
            return super().ties()
        entries = self.layout.entries
        return [[i for slot in indices(y.scope) for i in entries[slot].values()] for y in self.knowledge.labels]

    def learn_everything(self, job: Job) -> bool:
        from rs_sat.lowering.by_parts import constraints_by_parts

        found = constraints_by_parts(self.knowledge, self.layout)
        if found is not None:
            self.derived += found
            self.complete = self.whole = True
        return found is not None

    def learn_diagram(self, diagram: Diagram) -> None:
        """Completes the lowering with the valid mappings themselves."""
        self.derived.append(diagram.as_condition())
        self.diagram, self.complete, self.whole = diagram, True, True

    def kept_worlds(self) -> KeptWorlds:
        return KeptWorlds(self.worlds, ops.and_(*self.derived), self.whole)

    def adopt(self, found: KeptWorlds) -> None:
        self.worlds, self.derived, self.whole, self.complete = found.worlds, [found.derived], found.whole, True

    def is_valid(self, mapping: Assignment) -> bool:
        return super().is_valid(mapping) and self.checker.mislabelled(mapping) is None

    def accepts(self, values: Assignment) -> bool:
        super().accepts(values)
        world = self.checker.mislabelled(values)
        if world is not None:
            self.learn(world)
        return world is None

    def objection(self, mapping: Assignment) -> Expr | None:
        world = self.checker.mislabelled(mapping)
        return None if world is None else self.keeping(world)

    def any_mistake(self, mapping: Assignment) -> Mislabelled | None:
        world = Prover(self.knowledge, self.layout, self.task.has_label).mislabelled(mapping)
        return None if world is None else Mislabelled.of(self.knowledge, world, self.layout.apply(mapping, world))

    def worlds_on_demand(self) -> tuple[World, ...]:
        return () if self.whole else tuple(self.worlds)
