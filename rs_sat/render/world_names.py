"""Under `joint` an output is called `(0, 1)`, as in files and JSON. People read `{a = 0, b = 1}` more easily."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import fields, is_dataclass, replace
from functools import cache
from typing import Any

from rs_sat.model.expr import Variable
from rs_sat.model.lengths import ABSENT, Lengths
from rs_sat.model.task import world_name
from rs_sat.render.words import world


def with_slot_names(data: Any, slots: Sequence[Variable]) -> Any:
    """A copy of some data in which each name of a world shows the names of the slots."""
    shapes = list(Lengths(slots).shapes())

    @cache
    def in_words(name: str) -> str:
        parts = name[1:-1].replace("; ", ", ").split(", ")
        for shape in shapes:
            if len(shape.present) == len(parts):
                pairs = zip(shape.present, parts, strict=True)
                found = {slot.name: value for slot, part in pairs for value in slot.domain if str(value) == part}
                if world_name(tuple([found.get(slot.name, ABSENT) for slot in slots])) == name:
                    return f"{{{world(found)}}}"
        return name

    def copy(value: Any) -> Any:
        if isinstance(value, str):
            return in_words(value)
        if isinstance(value, dict):
            return {copy(key): copy(item) for key, item in value.items()}
        if isinstance(value, tuple | list):
            return getattr(value, "_make", type(value))(map(copy, value))
        if is_dataclass(value) and not isinstance(value, type):
            return replace(value, **{each.name: copy(getattr(value, each.name)) for each in fields(value)})
        return value

    return copy(data)
