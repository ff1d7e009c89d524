"""A Task as constraints on its outputs. The constraints of a large support are learnt one world at a time."""

from __future__ import annotations

from collections.abc import Iterable, Sequence
from functools import cached_property
from typing import NamedTuple

from rs_sat import tuning
from rs_sat.diagrams.diagram import Diagram
from rs_sat.errors import EngineError
from rs_sat.lowering.architectures import layout_of
from rs_sat.lowering.checker import Checker, Prover, checker_for
from rs_sat.lowering.knowledge import Knowledge
from rs_sat.lowering.lowering import Lowering, Mislabelled
from rs_sat.lowering.supervision import Outputs
from rs_sat.lowering.worlds import free_outputs, listed_support
from rs_sat.model import ops
from rs_sat.model.equations import equation
from rs_sat.model.expr import Expr
from rs_sat.model.problem import Assignment, Formula, Problem
from rs_sat.model.rewrite import conjuncts
from rs_sat.model.task import Annotation, Task, World
from rs_sat.runtime.job import Job


class LearntWorlds(NamedTuple):
    """What a complete lowering has learnt, in a form that can be sent to another process."""

    worlds: dict[World, None]
    learnt: Expr
    whole: bool


class TaskLowering(Lowering):
    """`base` holds the pins, constraints and annotations. What is learnt is that `worlds` keep their labels."""

    features = frozenset(
        {"per-slot", "rewired", "permuted", "bijective"}
        | {"support", "labelled", "when", "annotated", "pins", "constraints", "varying lengths"}
    )
    predicts_unseen_worlds = True

    def __init__(self, task: Task, on_demand: bool = False) -> None:
        """A small support is lowered whole at once, unless all its worlds are to come `on_demand`."""
        self.task, self.layout, self.knowledge = task, layout_of(task), Knowledge(task)
        outputs, intended = self.layout.outputs, self.layout.intended
        words = Outputs(outputs, intended)
        self.stated = [*words.pins(task.pins), *map(words.constraint, task.constraints)]
        annotated = dict.fromkeys(condition for each in task.annotated for condition in self.annotating(each))
        constraints = [*self.stated, *map(Formula, annotated)]
        base = Problem(
            outputs, intended, tuple(constraints), (), task.mappings, (), (), task.source, self.layout.groups
        )
        super().__init__(base, task)
        self.worlds: dict[World, None] = {}
        self.complete = self.whole = False  # `whole`: every world of the support is among `worlds`
        small = tuning.SMALL_SUPPORT_STEPS
        if not on_demand and (worlds := listed_support(task, small // self.step_cost, 10 * small)) is not None:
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

    @property
    def step_cost(self) -> int:
        """About how many steps it takes to lower one world."""
        return self.knowledge.size + len(self.task.slots) + 1

    def with_task(self, task: Task) -> TaskLowering:
        """A new lowering for the same labels and support, with any pins and annotations."""
        fresh = TaskLowering(task, on_demand=True)
        fresh.checker = self.checker
        return fresh

    @cached_property
    def checker(self) -> Checker:
        return checker_for(self.knowledge, self.layout)

    def annotating(self, annotation: Annotation) -> list[Expr]:
        """The conditions that the annotated slots keep their values."""
        world, slots = annotation
        return [ops.eq(self.layout.predict(world, slot), ops.const(world[slot])) for slot in slots]

    def keeping(self, world: World) -> Expr:
        """The condition that this world keeps its label."""
        predicted = {slot: self.layout.predict(world, slot) for slot in range(len(world))}
        return self.knowledge.meeting(self.knowledge.demand(world), predicted)

    def learn(self, world: World) -> None:
        if world in self.worlds:
            raise EngineError("a solver gave a mapping that mislabels a world it was given; please report this input")
        self.worlds[world] = None
        self.learnt.append(self.keeping(world))

    def learn_new(self, worlds: Iterable[World]) -> None:
        for world in worlds:
            if world not in self.worlds:
                self.learn(world)

    def learn_all(self, worlds: Iterable[World], whole: bool = True) -> None:
        """Completes the lowering with worlds that suffice: the `whole` support, or fewer."""
        self.learn_new(worlds)
        self.complete, self.whole = True, whole

    def learn_diagram(self, diagram: Diagram) -> None:
        """Completes the lowering with the valid mappings themselves."""
        self.learnt.append(diagram.as_condition())
        self.diagram, self.complete, self.whole = diagram, True, True

    def learn_everything(self, job: Job) -> bool:
        """Completes a lowering that has a way of its own to do so, and says whether it had."""
        return False

    def learnt_worlds(self) -> LearntWorlds:
        return LearntWorlds(self.worlds, ops.and_(*self.learnt), self.whole)

    def adopt(self, found: LearntWorlds) -> None:
        self.worlds, self.learnt, self.whole, self.complete = found.worlds, [found.learnt], found.whole, True

    def is_valid(self, mapping: Assignment) -> bool:
        return super().is_valid(mapping) and self.checker.mislabelled(mapping) is None

    def accepts(self, values: Assignment) -> bool:
        super().accepts(values)
        world = self.checker.mislabelled(values)
        if world is not None:
            self.learn(world)
        return world is None

    def objection(self, mapping: Assignment) -> Expr | None:
        """A condition that the labels make and this mapping breaks, if there is one."""
        return None if (world := self.checker.mislabelled(mapping)) is None else self.keeping(world)

    def any_mistake(self, mapping: Assignment) -> Mislabelled | None:
        world = Prover(self.knowledge, self.layout, self.task.has_label).mislabelled(mapping)
        return None if world is None else Mislabelled.of(self.knowledge, world, self.layout.apply(mapping, world))

    def mispredicts_a_row(self, mapping: Assignment) -> bool:
        counts = self.task.table.counts
        return any(self.layout.apply(mapping, row) != row for row in self.task.rows or () if counts.get(row, 1))

    def label_advice(self, output: int) -> str:
        if output not in self.never_shown:
            return self.layout.label_advice(output)
        value = f"{self.table_of(output)} = {self.intended[output]}"
        return f"{value} never occurs in training: collect and label examples of it, or remove the value from its type"

    @cached_property
    def never_shown(self) -> frozenset[int]:
        return frozenset(free_outputs(self.task, self.layout))

    def worlds_on_demand(self) -> tuple[World, ...]:
        return () if self.whole else tuple(self.worlds)

    @cached_property
    def _user_of(self) -> dict[int, int]:
        """For each entry of a table, the first slot that uses the table."""
        return {
            output: users[0]
            for users in self.layout.tables.values()
            for output in self.layout.entries[users[0]].values()
        }

    def table_of(self, output: int) -> str | None:
        return self.layout.table_name(output) if output in self._user_of else None

    def type_of(self, output: int) -> str | None:
        return self.task.slot_types[self._user_of[output]] if output in self._user_of else None
