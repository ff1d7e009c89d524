"""Calling a user's function on a world."""

from __future__ import annotations

import inspect
from collections.abc import Callable
from contextlib import suppress
from typing import Any

from rs_sat.errors import InputError, Location
from rs_sat.language.names import array_shapes, split_name
from rs_sat.model.lengths import Lengths, VaryingArray
from rs_sat.model.task import World


def caller(function: Callable[..., Any], lengths: Lengths, at: Location) -> Callable[[World], Any]:
    """Adapts the function to take a world. It gets one argument for each slot or array of slots.

    The arguments go by name if the function has all those names, and else in order.
    """
    slots = lengths.variables
    shapes = array_shapes(slot.name for slot in slots)
    layout: dict[str, Any] = {}  # For each argument, a slot's index or, for an array, nested dicts of indices.
    for slot in slots:
        stem, place = split_name(slot.name)
        *path, last = (stem, *place) if shapes.get(stem) else (slot.name,)
        level: dict[Any, Any] = layout
        for step in path:
            level = level.setdefault(step, {})
        level[last] = slot.index
    layout |= {array.name: array for array in lengths.arrays}

    def take(part: Any, world: World) -> Any:
        if isinstance(part, VaryingArray):
            return part.values(world)
        return world[part] if isinstance(part, int) else [take(part[i], world) for i in range(len(part))]

    signature = None
    with suppress(TypeError, ValueError):  # some built-in functions have none
        signature = inspect.signature(function)
    if signature is not None:
        with suppress(TypeError):
            signature.bind(**layout)
            if not any(parameter.kind is parameter.VAR_POSITIONAL for parameter in signature.parameters.values()):
                return lambda world: function(**{key: take(part, world) for key, part in layout.items()})
        remedy = f"give it one parameter for each of {', '.join(layout):.200}"
        try:
            bound = signature.bind(*layout).arguments
        except TypeError:
            raise InputError(f"the function's parameters do not fit the slots; {remedy}", at) from None
        for parameter, given in bound.items():
            if parameter in layout and isinstance(given, str) and given != parameter:
                raise InputError(f"the parameter {parameter!r} would be given the slot {given!r}; {remedy}", at)
    return lambda world: function(*[take(part, world) for part in layout.values()])
