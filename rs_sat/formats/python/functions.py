"""A label function as expressions: it is called on every world, and its table is folded into decision diagrams."""

from __future__ import annotations

import inspect
from collections.abc import Callable, Iterable, Sequence
from contextlib import suppress
from itertools import product
from typing import Any

from rs_sat import limits
from rs_sat.errors import InputError, Location
from rs_sat.formats.logic.tables import FoldedTable, count_worlds
from rs_sat.formats.python.values import flattened, label_value
from rs_sat.formats.unlabelled import NO_LABEL
from rs_sat.language.names import array_shapes, split_name
from rs_sat.model.expr import Value, Variable
from rs_sat.model.problem import Formula, Label
from rs_sat.model.task import World, world_name


def tabulate(function: Callable[..., Any], slots: Sequence[Variable], name: str, at: Location) -> list[Label]:
    """One label for each part of the function's result. They are not supervised where it gives None."""
    if count_worlds(slots) > limits.FUNCTION_WORLDS:
        cause = f"a function is called on every world, and these slots have over {limits.FUNCTION_WORLDS:,}"
        raise InputError(f"{cause}; write it as an expression, or use fewer slots or values", at)
    call = _caller(function, slots, at)
    rows: dict[tuple[Value, ...] | None, tuple[Value, ...] | None] = {}  # Equal results are stored once.
    table = []
    names: list[str] | None = None
    for world in product(*[slot.domain for slot in slots]):
        try:
            result = call(world)
        except Exception as error:
            cause = f"the function raised {error!r:.200} on the world {world_name(world)}"
            raise InputError(f"{cause}; mend it, or return None where there is no label", at) from error
        row = None
        if result is not None:
            try:
                parts = _parts(result, name, names)
            except InputError as error:
                cause = f"the function gave {result!r:.60} for the world {world_name(world)}"
                raise InputError(f"{cause}: {error.message}", at) from None
            names = names or list(parts)
            row = tuple([parts[key] for key in names])
        table.append(rows.setdefault(row, row))
    if names is None:
        raise InputError("the function gave None for every world; make it return the label", at)
    folded = FoldedTable.of_table(slots, table)

    def formula(leaves: Iterable[Value]) -> Formula:
        return Formula(folded.as_choices(leaves), location=at)

    when = formula(row is not None for row in folded.leaves) if None in rows else None
    return [
        Label(key, formula(row[i] if row else NO_LABEL for row in folded.leaves), when) for i, key in enumerate(names)
    ]


def _parts(result: Any, name: str, expected: list[str] | None) -> dict[str, Value]:
    """The labels in one result of the function, by name. `expected` has the names that earlier results gave."""
    parts: dict[str, Value] = {}
    for key, item in ({name: result} if isinstance(result, int) else flattened(result, name)).items():
        if (found := label_value(item)) is None:
            remedy = "round it, or return a Fraction" if isinstance(item, float) else "use an integer or a string"
            raise InputError(f"{item!r:.60} cannot be a label; {remedy}")
        if isinstance(found, str) and (found == NO_LABEL or not found.isprintable()):
            raise InputError("that name is reserved or not printable; use another")
        parts[key] = found
    if not parts:
        raise InputError("it is empty; return None where there is no label, or a set of any number of answers")
    if expected is not None and parts.keys() != set(expected):
        cause = f"earlier worlds have the labels {', '.join(expected):.100}"
        raise InputError(f"{cause}; return the same ones for every world, or a set of any number of answers")
    return parts


def _caller(function: Callable[..., Any], slots: Sequence[Variable], at: Location) -> Callable[[World], Any]:
    """Adapts the function to take a world. It gets one argument for each slot or array of slots.

    The arguments go by name if the function has all those names, and else in order.
    """
    shapes = array_shapes(slot.name for slot in slots)
    layout: dict[str, Any] = {}  # For each argument, a slot's index or, for an array, nested dicts of indices.
    for slot in slots:
        stem, place = split_name(slot.name)
        *path, last = (stem, *place) if shapes.get(stem) else (slot.name,)
        level: dict[Any, Any] = layout
        for step in path:
            level = level.setdefault(step, {})
        level[last] = slot.index

    def take(part: Any, world: World) -> Any:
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
