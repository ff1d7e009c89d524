"""Python's, NumPy's and torch's numbers and containers as plain values. None of those libraries is imported."""

from __future__ import annotations

from collections.abc import Mapping, Set
from decimal import Decimal
from fractions import Fraction
from numbers import Integral
from typing import Any

from rs_sat.errors import InputError
from rs_sat.language import limits
from rs_sat.model.expr import Value


def native(item: Any) -> Any:
    """An array or tensor as nested lists, and a library's scalar as Python's own."""
    for method in ("tolist", "to_pylist", "to_list"):
        if hasattr(item, method) and not isinstance(item, type):
            return getattr(item, method)()
    return item


def value(item: Any) -> Value | None:
    """The integer or name that this scalar is, if it is one. 3.0 is 3, and True is 1."""
    item = native(item)
    if isinstance(item, str):
        return str.__str__(item)  # the text itself, for a member of an enumeration too
    if isinstance(item, Integral) or (isinstance(item, float) and item.is_integer()):
        return int(item)
    if isinstance(item, Fraction) or (isinstance(item, Decimal) and item.is_finite()):
        return int(item) if item == int(item) else None
    return None


def flattened(item: Any, name: str, depth: int = 0) -> dict[str, Any]:
    """The scalars inside, by name: `x[0]` for the first of a list called `x`, and its key for an entry of a dict."""
    item = native(item)
    if depth > limits.YAML_DEPTH:
        raise InputError(f"this is nested over {limits.YAML_DEPTH} levels deep; flatten it")
    if isinstance(item, Mapping):
        parts = [(f"{name}.{key}" if depth else str(key), part) for key, part in item.items()]
    elif isinstance(item, list | tuple):
        parts = [(f"{name}[{i}]", part) for i, part in enumerate(item)]
    else:
        return {name: item}
    found: dict[str, Any] = {}
    for inner, part in parts:
        for key, scalar in flattened(part, inner, depth + 1).items():
            if key in found:
                raise InputError(f"two entries are called {key!r}; rename one")
            found[key] = scalar
    return found


def label_value(item: Any) -> Value | None:
    """Labels are only compared, so an exact fraction or a set of answers can stand as a name."""
    found = value(item)
    if found is None and (isinstance(item, Fraction) or (isinstance(item, Decimal) and item.is_finite())):
        return str(Fraction(item))
    if found is None and isinstance(item, Set):
        members = [[label_value(part) for part in flattened(member, "").values()] for member in item]
        if not any(None in member for member in members):
            spelt = {repr(member[0] if len(member) == 1 else tuple(member)) for member in members}
            return "{" + ", ".join(sorted(spelt)) + "}"
    return found
