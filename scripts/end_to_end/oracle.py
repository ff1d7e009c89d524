"""What an input means, and its valid mappings by brute force. Nothing here uses rs_sat."""

from __future__ import annotations

from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass, field
from functools import cached_property
from itertools import product
from math import prod

Value = int | str
World = tuple[Value, ...]
Mapping = dict[str, Value]

ARCHITECTURES = ("shared", "per-slot", "rewired", "permuted", "joint")
PADDING = ""  # stands past the end of an array whose length varies, and so is an empty cell in a table
_MOST_MAPPINGS = 4000


class TooLarge(Exception):
    """There are too many mappings to try them all."""


@dataclass(frozen=True)
class Candidate:
    """A possible repair. A mapping survives it if `allows` holds."""

    cost: int
    allows: Callable[[Mapping], bool]


@dataclass(frozen=True, kw_only=True)
class Meaning:
    """Subclasses give `choices` (the concepts to try for each output), `intended` and `is_valid`."""

    mappings: str = "all"

    @cached_property
    def valid(self) -> list[Mapping]:
        if prod(map(len, self.choices.values())) > _MOST_MAPPINGS:
            raise TooLarge
        return [mapping for mapping in assignments(self.choices) if self.is_valid(mapping)]

    @cached_property
    def shortcuts(self) -> list[Mapping]:
        return [mapping for mapping in self.valid if mapping != self.intended]

    @property
    def status(self) -> str:
        if self.intended not in self.valid:
            return "intended-invalid"
        return "shortcuts" if self.shortcuts else "shortcut-free"

    @property
    def may_have_near_shortcut(self) -> bool:
        """A near-shortcut gives up at least one row, and at most 1% of them."""
        if isinstance(self, TolerantTask):
            return sum(count for *_, count in self.rows) >= 100
        return isinstance(self, Task) and len(self.support) >= 100

    @property
    def has_enough_concepts(self) -> bool:
        """With fewer concepts than outputs, a Problem refuses `bijective`."""
        return not isinstance(self, Problem) or len(self.choices) <= len(set().union(*self.choices.values()))

    def pin(self, output: str, cost: int = 1) -> Candidate:
        return Candidate(cost, lambda mapping: mapping[output] == self.intended[output])


@dataclass(frozen=True, kw_only=True)
class Problem(Meaning):
    choices: dict[str, Sequence[Value]]
    intended: Mapping
    solutions: list[Mapping]  # the mappings that satisfy the constraints, whether one-to-one or not
    library: dict[str, Candidate] = field(default_factory=dict)

    @cached_property
    def _solutions(self) -> set[World]:
        return {tuple(solution.values()) for solution in self.solutions}

    def is_valid(self, mapping: Mapping) -> bool:
        concepts = tuple(mapping.values())
        return concepts in self._solutions and (self.mappings == "all" or distinct(concepts))


@dataclass(frozen=True, kw_only=True)
class Task(Meaning):
    types: dict[str, Sequence[Value]]
    slots: dict[str, str]  # slot to type
    labels: dict[World, tuple]  # for every world; None stands where no label is derived
    supervised: dict[World, list[int]]  # for each world that training could see, the positions of its labels
    support: list[World]
    architecture: str = "shared"
    annotated: dict[World, list[int]] = field(default_factory=dict)  # the positions of the labelled slots
    pins: tuple[str, ...] = ()
    extra_tasks: dict[str, tuple[int, dict[World, Value]]] = field(default_factory=dict)  # cost and labels
    label_columns: tuple[str, ...] = ()  # the names of the labels, if the file chooses them

    @cached_property
    def _tables(self) -> dict[str, dict[Value, str]]:
        """For each slot, the output that holds the entry for each value."""
        if self.architecture in ("rewired", "joint"):
            return {}
        return {
            slot: {value: f"{kind if self.architecture == 'shared' else slot}({value})" for value in self.types[kind]}
            for slot, kind in self.slots.items()
        }

    @cached_property
    def varies(self) -> bool:
        return any(PADDING in world for world in self.labels)

    @cached_property
    def _wires(self) -> list[str]:
        return list(self.slots) if self.architecture in ("rewired", "permuted") else []

    @cached_property
    def _worlds(self) -> dict[str, World]:
        return {world_name(world): world for world in self.labels}

    @cached_property
    def intended(self) -> Mapping:
        if self.architecture == "joint":
            return {world_name(world): world_name(world) for world in self.support}
        entries = {output: value for table in self._tables.values() for value, output in table.items()}
        return {slot: slot for slot in self._wires} | entries

    @cached_property
    def choices(self) -> dict[str, Sequence[Value]]:
        if self.architecture == "joint":
            return {
                world_name(world): [name for name, other in self._worlds.items() if self.keeps_label(world, other)]
                for world in self.support
            }
        wires = {slot: [other for other in self.slots if self.slots[other] == self.slots[slot]] for slot in self._wires}
        return wires | {output: list(table) for table in self._tables.values() for output in table.values()}

    def predict(self, mapping: Mapping, world: World) -> World:
        if self.architecture == "joint":
            return self._worlds[mapping[world_name(world)]]
        if self._wires:
            world = tuple(world[self._wires.index(mapping[slot])] for slot in self.slots)
        if self._tables:
            world = tuple(
                [mapping[t[v]] if v != PADDING else v for t, v in zip(self._tables.values(), world, strict=True)]
            )
        return world

    def keeps_label(self, world: World, predicted: World) -> bool:
        return all(self.labels[world][i] == self.labels[predicted][i] for i in self.supervised[world])

    def is_valid(self, mapping: Mapping) -> bool:
        return (
            (self.mappings == "all" or self._is_one_to_one(mapping))
            and (self.architecture != "permuted" or distinct([mapping[slot] for slot in self.slots]))
            and all(self.keeps_label(world, self.predict(mapping, world)) for world in self.support)
            and all(mapping[output] == self.intended[output] for output in self.pins)
            and all(self.predict(mapping, w)[i] == w[i] for w, slots in self.annotated.items() for i in slots)
        )

    def _is_one_to_one(self, mapping: Mapping) -> bool:
        if self.architecture == "joint":
            return distinct(mapping.values())
        groups = [self._wires, *(table.values() for table in self._tables.values())]
        return all(distinct([mapping[output] for output in group]) for group in groups)

    @property
    def library(self) -> dict[str, Candidate]:
        return {name: self._extra_task(*task) for name, task in self.extra_tasks.items()}

    def _extra_task(self, cost: int, labels: dict[World, Value]) -> Candidate:
        return Candidate(cost, lambda m: all(labels[self.predict(m, w)] == labels[w] for w in self.support))

    def annotation(self, world: World) -> Candidate:
        return Candidate(1, lambda mapping: self.predict(mapping, world) == world)

    def example(self, world: World) -> Candidate:
        """Under `joint` a new world is a new output, so it rules nothing out."""
        return Candidate(1, lambda m: self.architecture == "joint" or self.keeps_label(world, self.predict(m, world)))


@dataclass(frozen=True, kw_only=True)
class TolerantTask(Task):
    rows: list[tuple[World, tuple, int]]  # a world, the labels that the table gives it, and a count
    tolerance: int

    def keeps_label(self, world: World, predicted: World) -> bool:
        """No single label has to be kept. Only the number of errors matters."""
        return True

    def is_valid(self, mapping: Mapping) -> bool:
        return super().is_valid(mapping) and self.score(mapping)[0] <= self.tolerance

    def score(self, mapping: Mapping) -> tuple[int, int]:
        """The extra label errors and the concept errors."""
        extra = concepts = 0
        for world, seen, count in self.rows:
            predicted = self.predict(mapping, world)
            wrong = any(self.labels[predicted][i] != seen[i] for i in self.supervised[world])
            noisy = any(self.labels[world][i] != seen[i] for i in self.supervised[world])
            extra += count * (wrong - noisy)
            concepts += count * sum(p != g for p, g in zip(predicted, world, strict=True))
        return extra, concepts

    @property
    def margin(self) -> int | None:
        scores = map(self.score, filter(super().is_valid, assignments(self.choices)))
        return min((extra for extra, concepts in scores if concepts), default=None)

    @property
    def frontier(self) -> list[tuple[int, int]]:
        pairs = set(map(self.score, self.valid))
        return sorted(a for a in pairs if not any(b != a and b[0] <= a[0] and b[1] >= a[1] for b in pairs))


def labelled_task(types: dict, slots: dict[str, str], label: Callable[[World], tuple], **more) -> Task:
    """The Task that supervises each label wherever it is not None, on all the worlds that have one."""
    labels = {world: label(world) for world in product(*(types[kind] for kind in slots.values()))}
    positions = {world: [i for i, value in enumerate(values) if value is not None] for world, values in labels.items()}
    supervised = {world: found for world, found in positions.items() if found}
    return Task(types=types, slots=slots, labels=labels, supervised=supervised, support=list(supervised), **more)


def assignments(choices: dict[str, Sequence[Value]]) -> Iterable[Mapping]:
    return (dict(zip(choices, values, strict=True)) for values in product(*choices.values()))


def distinct(values) -> bool:
    return len(set(values)) == len(values)


def world_name(world: World) -> str:
    return f"({', '.join(map(str, world))})"


def cheapest_repair(shortcuts: list[Mapping], candidates: Iterable[Candidate]) -> int | None:
    """The least cost of candidates that no shortcut survives, or None if one survives them all."""
    removals = {(c.cost, sum(1 << i for i, s in enumerate(shortcuts) if not c.allows(s))) for c in candidates}
    costs = {(1 << len(shortcuts)) - 1: 0}  # by the set of shortcuts that are left, as bits
    while costs:
        left = min(costs, key=costs.__getitem__)
        spent = costs.pop(left)
        if not left:
            return spent
        first = left & -left  # some candidate has to remove this one
        for cost, removed in removals:
            if removed & first:
                costs[left & ~removed] = min(spent + cost, costs.get(left & ~removed, spent + cost))
    return None
