"""The outputs that an architecture gives a Task, and what a mapping of them makes of a world."""

from __future__ import annotations

from collections.abc import Sequence

from rs_sat import limits
from rs_sat.errors import InputError, Location
from rs_sat.model import ops
from rs_sat.model.expr import Expr, Value, Variable
from rs_sat.model.problem import Assignment
from rs_sat.model.task import Task, World


class Layout:
    """Not for `joint`. If slots are rewired, output s is the slot that slot s reads. The tables' entries follow."""

    def __init__(self, task: Task) -> None:
        self.slots = task.slots
        self.rewires = task.architecture in ("rewired", "permuted")
        by_type: dict[str, list[int]] = {}
        for index, name in enumerate(task.slot_types):
            by_type.setdefault(name, []).append(index)
        self.peers = [by_type[name] for name in task.slot_types]  # the slots of each slot's type
        self.tables: dict[str, list[int]] = {}  # the slots that use each table
        if task.architecture == "shared":
            self.tables = by_type
        elif task.architecture != "rewired":
            self.tables = {slot.name: [slot.index] for slot in task.slots}
        self._check_size(task)

        outputs: list[Variable] = []
        intended: list[Value] = []
        groups: list[Sequence[int]] = []
        if self.rewires:
            names = {name: tuple(self.slots[peer].name for peer in peers) for name, peers in by_type.items()}
            outputs += [Variable(slot.index, slot.name, names[task.slot_types[slot.index]]) for slot in self.slots]
            intended += [slot.name for slot in self.slots]
            if task.architecture == "permuted" or task.mappings == "bijective":
                groups += by_type.values()
        self.entries: list[dict[Value, int]] = [{} for _ in self.slots]  # the output for each value of each slot
        for name, users in self.tables.items():
            domain = self.slots[users[0]].domain
            entries = {value: index for index, value in enumerate(domain, len(outputs))}
            outputs += [Variable(index, f"{name}({value})", domain) for value, index in entries.items()]
            intended += domain
            groups += [list(entries.values())] * (task.mappings == "bijective")
            for user in users:
                self.entries[user] = entries
        self.outputs, self.intended, self.groups = tuple(outputs), tuple(intended), tuple(map(tuple, groups))
        self._slot_named: dict[Value, int] = {slot.name: slot.index for slot in self.slots}
        self._expressions: dict[int, Expr] = {}

    def output(self, index: int) -> Expr:
        if index not in self._expressions:
            self._expressions[index] = ops.var(self.outputs[index])
        return self._expressions[index]

    def _check_size(self, task: Task) -> None:
        choices = sum(len(self.slots[users[0]].domain) ** 2 for users in self.tables.values())
        choices += sum(map(len, self.peers)) if self.rewires else 0
        if choices > limits.OUTPUT_CONCEPT_PAIRS:
            raise InputError(
                f"under `{task.architecture}` there are {choices:,} pairs of an output and a concept, and the limit "
                f"is {limits.OUTPUT_CONCEPT_PAIRS:,}; use smaller types, for instance one slot for each digit of a number",
                Location(task.source.name),
            )

    def sources(self, mapping: Assignment) -> Sequence[int]:
        """The slot that each slot reads."""
        slots = range(len(self.slots))
        return [self._slot_named[mapping[slot]] for slot in slots] if self.rewires else slots

    def apply(self, mapping: Assignment, world: Sequence[Value]) -> World:
        """The predicted world."""
        seen = [world[source] for source in self.sources(mapping)]
        if not self.tables:
            return tuple(seen)
        return tuple([mapping[entries[value]] for entries, value in zip(self.entries, seen, strict=True)])

    def image(self, mapping: Assignment) -> dict[int, Expr]:
        """Each predicted slot that a mapping changes, as an expression over the true slots."""
        changed = {}
        for slot, source in enumerate(self.sources(mapping)):
            domain = self.slots[source].domain
            results = tuple([mapping[index] for index in self.entries[slot].values()]) if self.tables else domain
            if source != slot or results != domain:
                changed[slot] = ops.table(self.slots[source], results)
        return changed

    def predict(self, world: World, slot: int) -> Expr:
        """A predicted slot of a given world, as an expression over the outputs."""
        entries = self.entries[slot]
        if not self.rewires:
            return self.output(entries[world[slot]])
        seen = [world[peer] for peer in self.peers[slot]]
        if not self.tables:
            return ops.table(self.outputs[slot], seen)
        place = {value: i for i, value in enumerate(dict.fromkeys(seen))}
        options = [self.output(entries[value]) for value in place]
        return ops.select(ops.table(self.outputs[slot], [place[value] for value in seen]), options)

    def predict_any(self, world: Sequence[Variable], slot: int) -> Expr:
        """A predicted slot of an unknown world, as an expression over the outputs and that world's variables."""
        read = place_of if self.tables else ops.var
        if self.rewires:
            seen = ops.select(place_of(self.outputs[slot]), [read(world[peer]) for peer in self.peers[slot]])
        else:
            seen = read(world[slot])
        return ops.select(seen, [self.output(i) for i in self.entries[slot].values()]) if self.tables else seen


def place_of(variable: Variable) -> Expr:
    """Where in its domain the variable's value stands."""
    return ops.table(variable, range(len(variable.domain)))


def shifted(variables: Sequence[Variable], start: int) -> list[Variable]:
    """Copies of the variables with indices from `start` on, for use beside others."""
    return [Variable(index, variable.name, variable.domain) for index, variable in enumerate(variables, start)]
