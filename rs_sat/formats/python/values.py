"""Python's, NumPy's and torch's numbers and containers as plain values. None of those libraries is imported."""

from __future__ import annotations

from collections.abc import Mapping, Set
from decimal import Decimal
from fractions import Fraction
from math import isfinite
from numbers import Integral
from typing import Any

from rs_sat import limits
from rs_sat.errors import InputError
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
    if _is_fraction(item):
        return int(item) if item == int(item) else None
    return None


def _is_fraction(item: Any) -> bool:
    return isinstance(item, Fraction) or (isinstance(item, Decimal) and item.is_finite())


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


def rounded(number: float | Fraction | Decimal, decimals: int) -> Value:
    """An integer, or else a name such as "0.33". Equal results of rounding are spelt alike."""
    scaled = round(Fraction(number) * 10**decimals)
    whole, rest = divmod(abs(scaled), 10**decimals)
    return f"{'-' * (scaled < 0)}{whole}.{rest:0{decimals}}".rstrip("0") if rest else scaled // 10**decimals


def label_value(item: Any, decimals: int | None = None) -> Value | None:
    """Labels are only compared, so an exact fraction, a rounded number or a set of answers can stand as a name."""
    found = value(item)
    if found is None and decimals is not None and (_is_fraction(item) or (isinstance(item, float) and isfinite(item))):
        return rounded(item, decimals)
    if found is None and _is_fraction(item):
        return str(Fraction(item))
    if found is None and isinstance(item, Set):
        return _set_text(item, decimals)
    return found


def _set_text(member: Any, decimals: int | None) -> str | None:
    """A set or one of its members as text. Members that differ, such as 1, "1" and (1,), are spelt differently."""
    member = native(member)
    if not isinstance(member, Set | tuple | list):
        found = label_value(member, decimals)
        if found is None:
            return None
        return repr(found) if isinstance(member, str) else str(found)
    parts = [text for each in member if (text := _set_text(each, decimals)) is not None]
    if len(parts) < len(member):
        return None
    if isinstance(member, Set):
        return "{" + ", ".join(sorted(set(parts))) + "}"
    return f"({parts[0]},)" if len(parts) == 1 else "(" + ", ".join(parts) + ")"
