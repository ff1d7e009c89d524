"""What the architectures have in common whose outputs do not depend on the support."""

from __future__ import annotations

from abc import ABC, abstractmethod
from collections.abc import Sequence
from typing import ClassVar

from rs_sat import limits
from rs_sat.errors import InputError, Location
from rs_sat.model import ops
from rs_sat.model.expr import Expr, Value, Variable
from rs_sat.model.lengths import ABSENT, is_optional
from rs_sat.model.problem import Assignment
from rs_sat.model.task import Task, World


class Layout(ABC):
    """The outputs of a Task, and what a mapping of them makes of a world.

    If the architecture `rewires`, output s is the slot that slot s reads. The entries of the tables follow.
    """

    meaning: ClassVar[str]
    change_in_words: ClassVar[str] = "where the true value of {table} is {meant}, the model predicts {now}"
    rewires: ClassVar[bool] = False
    permutes: ClassVar[bool] = False  # whether the wiring is one-to-one whatever the mappings, and tables follow it
    fits_a_matrix: ClassVar[bool] = True  # whether a confusion matrix can show a mapping

    def __init__(self, task: Task) -> None:
        self.task, self.slots = task, task.slots
        self.by_type: dict[str, list[int]] = {}
        for index, name in enumerate(task.slot_types):
            self.by_type.setdefault(name, []).append(index)
        self.peers = [self.by_type[name] for name in task.slot_types]  # the slots of each slot's type
        self.tables = self._table_users()
        self._check_size()
        outputs, intended, groups = self._wiring()
        self.entries: list[dict[Value, int]] = [{} for _ in self.slots]  # the output for each value of each slot
        for name, users in self.tables.items():
            domain = self.slots[users[0]].domain
            entries = {value: index for index, value in enumerate(domain, len(outputs))}
            outputs += [Variable(index, f"{name}({value})", domain) for value, index in entries.items()]
            intended += domain
            if task.mappings == "bijective":
                groups.append(list(entries.values()))
            for user in users:
                self.entries[user] = entries
        self.outputs, self.intended, self.groups = tuple(outputs), tuple(intended), tuple(map(tuple, groups))
        self._expressions: dict[int, Expr] = {}

    @abstractmethod
    def _table_users(self) -> dict[str, list[int]]:
        """The name of each table, and the slots that use it."""

    @abstractmethod
    def sharing(self) -> str:
        """In words, which tables there are and which slots use them."""

    def _wiring(self) -> tuple[list[Variable], list[Value], list[list[int]]]:
        """The outputs that come before the tables, their intended concepts, and their one-to-one groups."""
        return [], [], []

    def _check_size(self) -> None:
        pairs = sum(len(self.slots[users[0]].domain) ** 2 for users in self.tables.values())
        if self.rewires:
            pairs += sum(map(len, self.peers))
        if pairs > limits.OUTPUT_CONCEPT_PAIRS:
            raise InputError(
                f"under `{self.task.architecture}` there are {pairs:,} pairs of an output and a concept, and the limit "
                f"is {limits.OUTPUT_CONCEPT_PAIRS:,}; use smaller types, for instance one slot for each digit of a "
                "number",
                Location(self.task.source.name),
            )

    def output(self, index: int) -> Expr:
        if index not in self._expressions:
            self._expressions[index] = ops.var(self.outputs[index])
        return self._expressions[index]

    def table_name(self, output: int) -> str:
        """The type or slot whose table has this output as an entry."""
        return self.outputs[output].name.removesuffix(f"({self.intended[output]})")

    def label_advice(self, output: int) -> str:
        """The supervision that fixes an output to its intended concept."""
        return f"label {self.table_name(output)} in examples where it is {self.intended[output]}"

    def readable(self, slot: int) -> Sequence[int]:
        """The slots that this one may read."""
        return [slot]

    def sources(self, mapping: Assignment) -> Sequence[int]:
        """The slot that each slot reads under a mapping."""
        return range(len(self.slots))

    def apply(self, mapping: Assignment, world: Sequence[Value]) -> World:
        """The predicted world."""
        seen = [world[source] for source in self.sources(mapping)]
        if not self.tables:
            return tuple(seen)
        pairs = zip(self.entries, seen, strict=True)
        return tuple([mapping[entries[value]] if value in entries else ABSENT for entries, value in pairs])

    def image(self, mapping: Assignment) -> dict[int, Expr]:
        """Each predicted slot that a mapping changes, as an expression over the true slots."""
        changed = {}
        for slot, source in enumerate(self.sources(mapping)):
            domain = self.slots[source].domain
            results = tuple([mapping[index] for index in self.entries[slot].values()]) if self.tables else domain
            results += domain[len(results) :]  # an absent slot stays absent
            if source != slot or results != domain:
                changed[slot] = ops.table(self.slots[source], results)
        return changed

    def predict(self, world: World, slot: int) -> Expr:
        """A predicted slot of a given world, as an expression over the outputs."""
        return ops.const(ABSENT) if world[slot] == ABSENT else self.output(self.entries[slot][world[slot]])

    def predict_any(self, world: Sequence[Variable], slot: int) -> Expr:
        """A predicted slot of an unknown world, as an expression over the outputs and that world's variables."""
        return self._entry_at(place_of(world[slot]), slot)

    def _entry_at(self, place: Expr, slot: int) -> Expr:
        options = [self.output(index) for index in self.entries[slot].values()]
        return ops.select(place, [*options, ops.const(ABSENT)] if is_optional(self.slots[slot]) else options)


def place_of(variable: Variable) -> Expr:
    """Where in its domain the variable's value stands."""
    return ops.table(variable, range(len(variable.domain)))
