"""Predictions as a caller gives them, in a form that can be handed to a worker."""

from __future__ import annotations

import os
from collections.abc import Iterable, Mapping
from typing import Any, NamedTuple

from rs_sat.errors import InputError, Location
from rs_sat.formats.tables.memory import Snapshot, snapshot

NAME = "predictions"


class Arrays(NamedTuple):
    """A list of arrays: one for each slot, or one for each row."""

    parts: list[Any]


class SourcePair(NamedTuple):
    true: Snapshot | Arrays
    predicted: Snapshot | Arrays


Source = str | Snapshot | SourcePair


def portable(predictions: Any) -> Source:
    """What a worker can read without the library that held it. This runs outside the limits, so it reads no rows."""
    if isinstance(predictions, str | os.PathLike):
        return str(os.fspath(predictions))
    if isinstance(predictions, tuple) and len(predictions) == 2:
        return SourcePair(*map(_side, predictions))
    if hasattr(predictions, "to_frame") and hasattr(predictions, "index"):  # such as the result of `value_counts`
        predictions = predictions.to_frame(predictions.name or "count")
    table = _snapshot(predictions)
    titles = _row_titles(predictions)
    if not titles:
        return table
    return snapshot(titles | {str(title): predictions[title] for title in predictions.columns}, NAME)


def _side(given: Any) -> Snapshot | Arrays:
    if isinstance(given, list | tuple) and given and all(getattr(part, "ndim", 0) for part in given):
        return Arrays(list(map(_untensored, given)))
    return _snapshot(given)


def _untensored(given: Any) -> Any:
    """A tensor of any library as an array of NumPy, which has no type for the short floats of mixed precision."""
    if hasattr(given, "detach"):
        given = given.detach().cpu()
        return (given.float() if "bfloat16" in str(getattr(given, "dtype", "")) else given).numpy()
    if hasattr(given, "__array__") and not hasattr(given, "columns"):
        import numpy as np

        return np.asarray(given)
    return given


def _snapshot(given: Any) -> Snapshot:
    if isinstance(given, str | bytes) or not (isinstance(given, Iterable) or hasattr(given, "columns")):
        forms = "a path, a data frame, a pair (true, predicted) of arrays, or a confusion matrix"
        raise InputError(f"expected predictions, found {given!r:.60}; give {forms}", Location(NAME))
    if isinstance(given, Mapping):
        return snapshot({title: _untensored(column) for title, column in given.items()}, NAME)
    return snapshot(_untensored(given), NAME)


def _row_titles(frame: Any) -> dict[str, Any]:
    """The index of a pandas frame as columns, unless it only numbers the rows. A cross-table has its titles there."""
    index: Any = getattr(frame, "index", None)
    if not hasattr(index, "names"):
        return {}
    if index.names != [None]:
        return {str(name or ""): index.get_level_values(level) for level, name in enumerate(index.names)}
    if frame.columns.name is not None:
        return {f"\\{frame.columns.name}": index}  # a corner says what goes down, and then what goes across
    import numpy as np

    return {} if np.array_equal(index, np.arange(len(index))) else {"": index}
