"""What the lowerings of a Task share when its outputs predict slots: under every architecture but `joint`."""

from __future__ import annotations

from collections import Counter
from functools import cached_property
from operator import itemgetter

from rs_sat.lowering.architectures import layout_of
from rs_sat.lowering.knowledge import Knowledge
from rs_sat.lowering.lowering import Lowering
from rs_sat.lowering.supervision import Outputs
from rs_sat.lowering.worlds import free_outputs
from rs_sat.model import ops
from rs_sat.model.expr import Expr
from rs_sat.model.lengths import ABSENT
from rs_sat.model.problem import Assignment, Formula, Problem
from rs_sat.model.task import Annotation, Task


class SlotLowering(Lowering):
    """`base` holds the pins, constraints and annotations. A subclass derives what the labels ask for."""

    def __init__(self, task: Task) -> None:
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
        self.complete = self.whole = False

    @property
    def rules(self) -> list[Expr]:
        return [*super().rules, *self.knowledge.labels]

    @property
    def step_cost(self) -> int:
        """About how many steps it takes to lower one world."""
        return self.knowledge.size + len(self.task.slots) + 1

    def annotating(self, annotation: Annotation) -> list[Expr]:
        """The conditions that the annotated slots keep their values."""
        world, slots = annotation
        return [ops.eq(self.layout.predict(world, slot), ops.const(world[slot])) for slot in slots]

    def objection(self, mapping: Assignment) -> Expr | None:
        """A condition that the labels make and this mapping breaks, if there is one."""
        raise NotImplementedError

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

    def times_shown(self) -> Counter[int]:
        shown: Counter[int] = Counter()
        if self.layout.tables and self.task.rows:
            for slot, entries in enumerate(self.layout.entries):
                values = Counter(map(itemgetter(slot), self.task.rows))
                for world, count in self.task.table.counts.items():
                    values[world[slot]] += count - 1
                shown.update({entries[value]: count for value, count in values.items() if value != ABSENT})
        return shown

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
