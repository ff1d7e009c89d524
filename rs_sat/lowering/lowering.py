"""An input as constraints on its outputs. For a Problem that is the input itself."""

from __future__ import annotations

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from math import inf
from typing import Any, ClassVar, Self

from rs_sat.diagrams.diagram import Diagram
from rs_sat.errors import Declined, EngineError
from rs_sat.lowering.acceptable import Acceptable
from rs_sat.lowering.knowledge import Knowledge
from rs_sat.lowering.supervision import takes
from rs_sat.lowering.worlds import find_world
from rs_sat.model.evaluate import Evaluator
from rs_sat.model.expr import Expr, Value
from rs_sat.model.features import decline_unlisted
from rs_sat.model.lengths import by_name
from rs_sat.model.problem import Assignment, Formula, Problem
from rs_sat.model.task import Task, World
from rs_sat.runtime.job import Job

Changes = dict[str, tuple[Value, Value]]
"""For each output where a mapping is not the intended one: the intended concept, and the mapping's."""


@dataclass(frozen=True)
class Mislabelled:
    """A world, what a mapping makes of it, and the labels of both."""

    world: dict[str, Value]
    predicted: dict[str, Value]
    label: dict[str, Value]
    predicted_label: dict[str, Value]
    noun: ClassVar[str] = "world"

    @classmethod
    def of(cls, knowledge: Knowledge, world: World, predicted: World) -> Mislabelled:
        task = knowledge.task
        worlds = [by_name(task.slots, w) for w in (world, predicted)]
        labels = [by_name(task.labels, knowledge.label(w)) for w in (world, predicted)]
        return cls(*worlds, *labels)


class Lowering:
    """Every valid mapping of `model` satisfies `base` and what is `derived`. If it is `complete`, only valid ones do.

    Like an engine, a lowering declines an input that has a feature which it does not list.
    """

    features: ClassVar[frozenset[str]] = frozenset({"constraints", "hidden", "bijective", "groups"})
    predicts_unseen_worlds: ClassVar[bool] = False

    def __init__(self, base: Problem, task: Task | None = None) -> None:
        self.model = task or base
        decline_unlisted(self.model, self.features)
        self.base = base
        self.derived: list[Expr] = []  # the constraints that have been found so far
        self.complete = True
        self.whole = True  # whether what is derived comes from every world of the support, and not from a few
        self.diagram: Diagram | None = None  # of all the valid mappings, if the lowering was completed with one
        self.outputs, self.intended = base.outputs, base.intended

    @classmethod
    def of(cls, model: Any) -> Self:
        """The lowering with all the outputs, of an input of this class's kind."""
        return cls(model)

    @cached_property
    def acceptable(self) -> Acceptable:
        return Acceptable(self.intended)

    def learn_everything(self, job: Job) -> bool:
        """Completes a lowering that has a way of its own to do so, and says whether it had."""
        return False

    def learn_listed_support(self) -> None:
        """Completes the lowering row by row. Raises Declined if its support is not a list."""
        if not self.complete:
            raise Declined("it takes a listed support")

    @property
    def steps_to_complete(self) -> float:
        """About how much work `learn_listed_support` is."""
        return 0 if self.complete else inf

    @property
    def problem(self) -> Problem:
        """All that is known so far."""
        return replace(self.base, constraints=(*self.base.constraints, *map(Formula, self.derived)))

    @property
    def rules(self) -> list[Expr]:
        """What the input states, from which an engine can tell whether it is worth a try."""
        return [constraint.expr for constraint in self.base.constraints]

    # Checking mappings, with no solver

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
        """Checks a mapping from anywhere. There must be no hidden variables."""
        fits = all(concept in output.domain for output, concept in zip(self.outputs, mapping, strict=True))
        return fits and self.one_to_one(mapping) and not self.broken(mapping)

    def accepts(self, values: Assignment) -> bool:
        """Whether a solver's solution of what is known is valid. If not, something is derived that rules it out."""
        if self.broken(values) or not self.one_to_one(values):
            raise EngineError("a solver gave a mapping that does not check; please report this input")
        return True

    def violation(self) -> str | None:
        """Why the intended mapping is invalid, if it is. It keeps every label, so only `base` can be at fault."""
        base = self.base
        if not self.one_to_one(base.intended):
            return "it gives two outputs the same concept, and the mappings are bijective"
        if base.hidden:
            conditions = [*map(takes, base.outputs, base.intended), *[each.expr for each in base.constraints]]
            if find_world(base.variables, conditions) is None:
                return "with it, no values of the hidden variables satisfy the constraints"
            return None
        broken = self.broken(base.intended)
        if broken is None:
            return None
        from rs_sat.language.unparse import spelt

        return f"it breaks the constraint {spelt(broken)}" + (f" ({broken.location})" if broken.location else "")

    # Mappings in the user's terms

    @property
    def names(self) -> list[str]:
        return [output.name for output in self.outputs]

    def named(self, mapping: Assignment) -> dict[str, Value]:
        return dict(zip(self.names, mapping, strict=True))

    def witness(self, mapping: Assignment) -> dict[str, Value]:
        """A shortcut as it is shown."""
        return self.named(mapping)

    def changes(self, mapping: Assignment) -> Changes:
        triples = zip(self.outputs, self.intended, mapping, strict=False)
        return {output.name: (was, now) for output, was, now in triples if was != now}

    def any_mistake(self, mapping: Assignment) -> Mislabelled | None:
        """A world, seen or not, whose label the mapping changes. It takes a lowering that `predicts_unseen_worlds`."""
        raise NotImplementedError

    def mispredicts_a_row(self, mapping: Assignment) -> bool:
        """Whether the mapping gets some concept of a listed support wrong."""
        return False

    def label_advice(self, output: int) -> str:
        """The supervision that fixes an output to its intended concept."""
        return f"label {self.outputs[output].name} with its concept, {self.intended[output]}"

    @cached_property
    def never_shown(self) -> frozenset[int]:
        """The table entries of values that the support never shows. No training example can be labelled for them."""
        return frozenset()

    def times_shown(self) -> Counter[int]:
        """How often the rows of a listed support show the value of each entry of a table."""
        return Counter()

    def worlds_on_demand(self) -> tuple[World, ...]:
        """The few worlds that were found to stand for a support that was not lowered whole."""
        return ()

    # Which outputs belong together

    def ties(self) -> list[Sequence[int]]:
        """Sets of outputs, such that each constraint that is still to be derived lies within one of them."""
        return [range(len(self.outputs))]

    def table_of(self, output: int) -> str | None:
        """The name of the table that has this output as an entry, if one has."""
        return None

    def type_of(self, output: int) -> str | None:
        """The name of the type whose values are this output's concepts, if it is an entry of a table."""
        return None
