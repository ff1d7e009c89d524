"""What a Task's labels and support say of worlds, known or symbolic."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from functools import cached_property

from rs_sat.model import ops
from rs_sat.model.evaluate import Evaluator
from rs_sat.model.expr import Expr, Value, postorder
from rs_sat.model.rewrite import substitute
from rs_sat.model.task import Task, World

Demand = tuple[Value | None, ...]
"""The value of each label that a prediction has to keep; None where the label is not supervised."""


class Knowledge:
    def __init__(self, task: Task) -> None:
        self.task = task
        self.labels = [label.value.expr for label in task.labels]
        self.whens = [label.when.expr if label.when else ops.TRUE for label in task.labels]
        self.condition = task.condition.expr if task.condition else ops.TRUE  # TRUE for a listed support too
        self.label = Evaluator(self.labels)
        self.conditional = any(when is not ops.TRUE for when in self.whens)
        self._supervised = Evaluator(self.whens)
        self._holds = Evaluator([self.condition])

    @cached_property
    def size(self) -> int:
        """About how many steps it takes to label a world."""
        return sum(1 + len(node.args) for node in postorder(self.labels))

    @cached_property
    def _rows(self) -> frozenset[World]:
        return frozenset(self.task.rows or ())

    def supports(self, world: World) -> bool:
        return bool(self._holds(world)[0]) if self.task.rows is None else world in self._rows

    def demand(self, world: Sequence[Value]) -> Demand:
        if not self.conditional:
            return self.label(world)
        return tuple([y if on else None for y, on in zip(self.label(world), self._supervised(world), strict=True)])

    def meets(self, demand: Demand, predicted: Sequence[Value]) -> bool:
        label = self.label(predicted)
        return label == demand or all(y is None or y == z for y, z in zip(demand, label, strict=True))

    def meeting(self, demand: Demand, predicted: Mapping[int, Expr]) -> Expr:
        """The condition that the predicted slots have the labels demanded. Slots left out stand for themselves."""
        pairs = zip(substitute(self.labels, predicted), demand, strict=True)
        return ops.and_(*[ops.eq(label, ops.const(y)) for label, y in pairs if y is not None])

    def mistakes(self, true: Mapping[int, Expr], predicted: Mapping[int, Expr]) -> list[Expr]:
        """For each label, the condition that it is supervised on the true world and differs on the predicted one."""
        before, after = substitute(self.labels, true), substitute(self.labels, predicted)
        whens = substitute(self.whens, true)
        return [ops.and_(when, ops.ne(a, b)) for when, a, b in zip(whens, before, after, strict=True)]
