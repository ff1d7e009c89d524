"""The valid mappings of an input: a Problem that is known so far and, for a large support, a way to learn the rest."""

from __future__ import annotations

from collections.abc import Iterable, Sequence
from dataclasses import replace
from functools import cached_property
from typing import NamedTuple

from rs_sat import tuning
from rs_sat.errors import EngineError
from rs_sat.lowering.checker import Checker, checker_for
from rs_sat.lowering.knowledge import Knowledge
from rs_sat.lowering.layout import Layout
from rs_sat.lowering.supervision import Outputs
from rs_sat.lowering.worlds import listed_support
from rs_sat.model import ops
from rs_sat.model.equations import equation
from rs_sat.model.evaluate import Evaluator
from rs_sat.model.expr import Expr, Value
from rs_sat.model.problem import Assignment, Formula, Problem
from rs_sat.model.rewrite import conjuncts
from rs_sat.model.task import Annotation, Task, World


class Lessons(NamedTuple):
    worlds: dict[World, None]
    learnt: Expr
    whole: bool


class Lowering:
    """Every valid mapping satisfies `base` and `learnt`. If the lowering is `complete`, only valid ones do."""

    def __init__(self, base: Problem) -> None:
        self.base = base
        self.learnt: list[Expr] = []
        self.complete = True
        self.outputs, self.intended = base.outputs, base.intended

    @property
    def problem(self) -> Problem:
        return replace(self.base, constraints=(*self.base.constraints, *map(Formula, self.learnt)))

    def named(self, mapping: Assignment) -> dict[str, Value]:
        return {output.name: concept for output, concept in zip(self.outputs, mapping, strict=True)}

    def changes(self, mapping: Assignment) -> dict[str, tuple[Value, Value]]:
        """The intended concept and this mapping's, for each output where they differ."""
        triples = zip(self.outputs, self.intended, mapping, strict=False)
        return {output.name: (was, now) for output, was, now in triples if was != now}

    @cached_property
    def _evaluate(self) -> Evaluator:
        return Evaluator([constraint.expr for constraint in self.base.constraints])

    def one_to_one(self, mapping: Assignment) -> bool:
        return all(len({mapping[member] for member in group}) == len(group) for group in self.base.one_to_one)

    def broken(self, values: Assignment) -> Formula | None:
        """A constraint of `base` that these values of the outputs and the hidden variables break."""
        truths = self._evaluate(values)
        return None if all(truths) else self.base.constraints[truths.index(0)]

    def is_valid(self, mapping: Assignment) -> bool:
        """For a mapping from anywhere, in a lowering with no hidden variables."""
        fits = all(concept in output.domain for output, concept in zip(self.outputs, mapping, strict=True))
        return fits and self.one_to_one(mapping) and not self.broken(mapping)

    def accepts(self, values: Assignment) -> bool:
        """Whether a solver's solution of what is known is valid. If not, something is learnt that rules it out."""
        if self.broken(values) or not self.one_to_one(values):
            raise EngineError("a solver gave a mapping that does not check; please report this input")
        return True


class TaskLowering(Lowering):
    """`base` holds the pins, constraints and annotations. What is learnt is that `worlds` keep their labels."""

    def __init__(self, task: Task, small: int = tuning.SMALL_SUPPORT_STEPS) -> None:
        self.task, self.layout, self.knowledge = task, Layout(task), Knowledge(task)
        outputs, intended = self.layout.outputs, self.layout.intended
        words = Outputs(outputs, intended)
        self.stated = [*words.pins(task.pins), *map(words.constraint, task.constraints)]
        annotated = dict.fromkeys(condition for each in task.annotated for condition in self.annotating(each))
        constraints = [*self.stated, *map(Formula, annotated)]
        base = Problem(
            outputs, intended, tuple(constraints), (), task.mappings, (), (), task.source, self.layout.groups
        )
        super().__init__(base)
        self.worlds: dict[World, None] = {}
        self.complete = self.whole = False  # `whole`: every world of the support is among `worlds`
        if small and (worlds := listed_support(task, small // self.step_cost, 10 * small)) is not None:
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
        fresh = TaskLowering(task, small=0)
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

    def lessons(self) -> Lessons:
        """What a complete lowering has learnt, to be sent to another process."""
        return Lessons(self.worlds, ops.and_(*self.learnt), self.whole)

    def adopt(self, lessons: Lessons) -> None:
        self.worlds, self.learnt, self.whole, self.complete = lessons.worlds, [lessons.learnt], lessons.whole, True

    def is_valid(self, mapping: Assignment) -> bool:
        return super().is_valid(mapping) and self.checker.mislabelled(mapping) is None

    def accepts(self, values: Assignment) -> bool:
        super().accepts(values)
        world = self.checker.mislabelled(values)
        if world is not None:
            self.learn(world)
        return world is None
