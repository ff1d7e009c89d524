"""Arrays whose length varies from world to world, such as `x: digit[1..4]`.

Such an array has a slot for each place of its longest form. A slot that a world may lack is *optional*: the last value
of its domain is ABSENT, which every mapping leaves as it is. So a length is never predicted, and has no output.
"""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from itertools import product, zip_longest
from math import prod
from random import Random
from typing import NamedTuple

from rs_sat.model import ops
from rs_sat.model.expr import Expr, Value, Variable
from rs_sat.model.problem import Label
from rs_sat.model.rewrite import clamped, substitute
from rs_sat.model.rows import World

ABSENT = "<absent>"


def is_optional(slot: Variable) -> bool:
    return slot.domain[-1] == ABSENT


def when_present(slot: Variable) -> Variable:
    """The slot with only the values of its type."""
    return Variable(slot.index, slot.name, slot.domain[:-1]) if is_optional(slot) else slot


def absent(slot: Variable) -> Expr:
    return ops.table(slot, [int(value == ABSENT) for value in slot.domain])


def by_name(owners: Sequence[Variable | Label], values: Sequence[Value]) -> dict[str, Value]:
    """A world, or its labels, as they are shown: without those that are absent."""
    return {owner.name: value for owner, value in zip(owners, values, strict=True) if value != ABSENT}


def unpadded(world: World) -> tuple[Value | None, ...]:
    """A world as a plain row. It stops at its last value, and has None for an absent slot that others follow."""
    end = max((place + 1 for place, value in enumerate(world) if value != ABSENT), default=0)
    return tuple([None if value == ABSENT else value for value in world[:end]])


def misfit(array: str, length: int, shortest: int, longest: int) -> str:
    """What to say of a length that an array cannot have."""
    return f"{array} has the length {length} here, and is declared with {shortest}..{longest}; correct one of the two"


class VaryingArray(NamedTuple):
    """Every world has the first `shortest` of its slots, which is at least one."""

    name: str
    slots: Sequence[Variable]
    shortest: int

    @property
    def lengths(self) -> range:
        return range(self.shortest, len(self.slots) + 1)

    @property
    def leader(self) -> str:
        """The name of the array whose length it has, which may be its own."""
        return self.slots[-1].as_long_as or self.name

    @property
    def span(self) -> slice:
        """Where its values stand in a world."""
        return slice(self.slots[0].index, self.slots[-1].index + 1)

    def values(self, world: Sequence[Value]) -> list[Value]:
        values = list(world[self.span])
        return values[: values.index(ABSENT)] if ABSENT in values else values


class Shape(NamedTuple):
    """One length for each varying array, and the variables that there are then. None of those is optional."""

    lengths: dict[str, int]
    present: list[Variable]
    lacking: list[Variable]

    def __str__(self) -> str:
        return " and ".join(f"len({name}) is {length}" for name, length in self.lengths.items())


class Lengths:
    """The varying arrays among some variables. Without any there is one shape, and nothing here changes anything."""

    def __init__(self, variables: Sequence[Variable]) -> None:
        self.variables = variables
        self.optional = list(filter(is_optional, variables))
        named = {variable.name: variable for variable in variables} if self.optional else {}
        places: dict[str, list[int]] = {}
        for slot in self.optional:
            stem, _, place = slot.name[:-1].rpartition("[")
            places.setdefault(stem, []).append(int(place))
        self.arrays = [
            VaryingArray(stem, [named[f"{stem}[{i}]"] for i in range(found[-1] + 1)], found[0])
            for stem, found in places.items()
        ]
        self._leaders = {array.name: array for array in self.arrays if array.leader == array.name}

    def __bool__(self) -> bool:
        return bool(self.arrays)

    @property
    def world_total(self) -> int:
        varying = {slot.index for array in self.arrays for slot in array.slots}
        fixed = prod(len(slot.domain) for slot in self.variables if slot.index not in varying)
        for name, leader in self._leaders.items():
            values = prod(len(array.slots[0].domain) for array in self.arrays if array.leader == name)
            fixed *= sum(values**length for length in leader.lengths)
        return fixed

    @property
    def gapless(self) -> Expr:
        """The condition that no value follows an absent one. Only such an assignment of the slots is a world."""
        ends = [list(map(absent, array.slots[array.shortest :])) for array in self.arrays]
        alike = [
            ops.eq(absent(own), absent(other))
            for array in self.arrays
            if array.leader != array.name
            for own, other in zip(array.slots, self._leaders[array.leader].slots, strict=True)
        ]
        return ops.and_(*[implied for end in ends for implied in map(ops.implies, end, end[1:])], *alike)

    def shapes(self) -> Iterator[Shape]:
        for chosen in product(*[array.lengths for array in self._leaders.values()]):
            lengths = [chosen[list(self._leaders).index(array.leader)] for array in self.arrays]
            lacking = [slot for array, n in zip(self.arrays, lengths, strict=True) for slot in array.slots[n:]]
            gone = {slot.index for slot in lacking}
            present = [when_present(variable) for variable in self.variables if variable.index not in gone]
            yield Shape({array.name: n for array, n in zip(self.arrays, lengths, strict=True)}, present, lacking)

    def joined(self, parts: Sequence[Expr]) -> Expr:
        """One expression over all the slots, from one for each of the `shapes` over the slots that it has."""
        widened = {slot.index: clamped(slot, slot.domain[:-1]) for slot in self.optional}
        parts = substitute(parts, widened)
        for array in reversed(self._leaders.values()):  # its length changes fastest
            size, chosen = len(array.lengths), []
            for start in range(0, len(parts), size):
                *shorter, choice = parts[start : start + size]
                for end, part in zip(reversed(array.slots), reversed(shorter), strict=False):
                    choice = ops.ite(absent(end), part, choice)
                chosen.append(choice)
            parts = chosen
        return parts[0]

    def cases(self, expr: Expr) -> Iterator[tuple[Expr, Expr]]:
        """For each shape, the condition that a world has it, and an expression that is the same as this one there."""
        for shape in self.shapes():
            gone = {slot.index: ops.const(ABSENT) for slot in shape.lacking}
            kept = {slot.index: clamped(slot, slot.domain[:-1]) for slot in self.optional if slot.index not in gone}
            tests = [absent(slot) if slot.index in gone else ops.not_(absent(slot)) for slot in self.optional]
            yield ops.and_(*tests), substitute([expr], gone | kept)[0]

    def padded(self, row: Sequence[Value | None]) -> World:
        """The world of a row that `unpadded` gave."""
        return tuple([ABSENT if value is None else value for value, _ in zip_longest(row, self.variables)])

    def drawn(self, random: Random) -> World:
        """A random world. Every length is as likely as any other."""
        world = [random.choice(when_present(slot).domain) for slot in self.variables]
        lengths = {name: random.choice(array.lengths) for name, array in self._leaders.items()}
        for array in self.arrays:
            for slot in array.slots[lengths[array.leader] :]:
                world[slot.index] = ABSENT
        return tuple(world)
