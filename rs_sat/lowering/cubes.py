"""What annotations and pins fix of the predictions of single worlds."""

from __future__ import annotations

from collections.abc import Sequence

from rs_sat.errors import InputError
from rs_sat.lowering.knowledge import Knowledge
from rs_sat.lowering.supervision import loosely, takes
from rs_sat.model import ops
from rs_sat.model.expr import Expr, Value, Variable
from rs_sat.model.problem import Text
from rs_sat.model.task import Task, World, value_name, world_name

Cube = tuple[tuple[int, Value], ...]
"""Slots, in order, and the values that they must have."""


def cubes_of(task: Task) -> dict[World, Cube]:
    """For each annotated or pinned world, what its prediction has to keep."""
    slots: dict[World, set[int]] = {}
    for world, annotated in task.annotated:
        slots.setdefault(world, set()).update(annotated)
    knowledge = Knowledge(task)
    for pin in task.pins:
        slots[pinned_world(knowledge, pin)] = set(range(len(task.slots)))
    return {world: tuple([(slot, world[slot]) for slot in sorted(kept)]) for world, kept in slots.items() if kept}


def cube_condition(slots: Sequence[Variable], cube: Cube) -> Expr:
    return ops.and_(*[takes(slots[slot], value) for slot, value in cube])


def pinned_world(knowledge: Knowledge, pin: Text) -> World:
    slots = knowledge.task.slots
    world = _named_exactly(slots, pin.text) or _named_loosely(slots, pin.text)
    if world is None:
        example = world_name(tuple([slot.domain[0] for slot in slots]))
        raise InputError(
            f"there is no output {pin.text!r} to pin; under `joint` one is a world, as {example!r}", pin[1]
        )
    if not knowledge.supports(world):
        raise InputError(f"the pinned world {world_name(world)} is not in the support; remove the pin", pin.location)
    return world


def _named_exactly(slots: Sequence[Variable], name: str) -> World | None:
    """The world that `world_name` calls this. Its values may hold commas, spaces and quotes."""
    rest, values = name[1:-1] + ", ", []
    for slot in slots:
        value = next((value for value in slot.domain if rest.startswith(value_name(value) + ", ")), None)
        if value is None:
            return None
        values.append(value)
        rest = rest.removeprefix(value_name(value) + ", ")
    return tuple(values) if world_name(tuple(values)) == name else None


def _named_loosely(slots: Sequence[Variable], name: str) -> World | None:
    text = loosely(name)
    words = text[1:-1].removesuffix(",").split(",") if text[:1] + text[-1:] in ("()", "[]") else []
    spelt = [{loosely(str(value)): value for value in slot.domain} for slot in slots]
    if len(words) != len(slots) or any(word not in values for word, values in zip(words, spelt, strict=True)):
        return None
    return tuple([values[word] for word, values in zip(words, spelt, strict=True)])
