"""What a caller may hold about items, as paths or as tables that a worker can read without the caller's libraries."""

from __future__ import annotations

import os
from collections.abc import Mapping
from typing import Any

from rs_sat.formats.python.values import native
from rs_sat.formats.tables.memory import Snapshot, snapshot


def portable_examples(examples: Any) -> str | Snapshot | tuple[Snapshot, Snapshot]:
    if isinstance(examples, str | os.PathLike):
        return os.fspath(examples)
    if isinstance(examples, tuple) and len(examples) == 2 and _is_table(examples[0]):
        return snapshot(examples[0], "examples"), snapshot(examples[1], "labels")
    return snapshot(examples, "examples")


def _is_table(part: Any) -> bool:
    """Whether the first of a pair holds rows, and so is not itself one row."""
    if hasattr(part, "columns") or isinstance(part, Mapping) or getattr(part, "ndim", 0) > 1:
        return True
    return isinstance(part, list | tuple) and all(isinstance(native(row), list | tuple) for row in part)


def portable_by_item(given: Any, name: str, column: str) -> str | Snapshot | None:
    """Something for each item: a path, a table with a column `item`, a dict, or an array indexed by row numbers."""
    if given is None or isinstance(given, str | os.PathLike):
        return None if given is None else os.fspath(given)
    titles = given if isinstance(given, Mapping) else getattr(given, "columns", ())
    if any(str(title).strip().lower() == "item" for title in titles):
        return snapshot(given, name)
    if isinstance(given, Mapping):
        return snapshot({"item": list(given), column: list(given.values())}, name)
    if hasattr(given, "index") and hasattr(given, "to_numpy"):  # a frame or a series names its items in its index
        return snapshot({"item": list(given.index), column: given.to_numpy()}, name)
    data = snapshot(given, name).data
    return Snapshot([list(range(len(data))), data], ["item", column])
