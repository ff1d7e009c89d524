"""Making a failing input small, by dropping or simplifying one part at a time for as long as it still fails."""

from __future__ import annotations

import ast
import json
import re
from collections.abc import Callable, Iterator
from typing import Any


def shrunk(value: Any, fails: Callable[[Any], bool]) -> Any:
    while True:
        size = _size(value)
        smaller = next((other for other in _simpler(value) if _size(other) < size and fails(other)), None)
        if smaller is None:
            return value
        value = smaller


def _size(value: Any) -> tuple[int, str]:
    """The text breaks ties, so that 0..2 is smaller than 0..3."""
    text = json.dumps(value)
    return len(text), text


def _simpler(value: Any) -> Iterator[Any]:
    """Many of these are not well-formed inputs, and those do not count as failing."""
    if isinstance(value, dict):
        yield from ({key: part for key, part in value.items() if key != dropped} for dropped in value)
        yield from (value | {key: other} for key, part in value.items() for other in _simpler(part))
    elif isinstance(value, list):
        yield from (value[: len(value) // 2], value[len(value) // 2 :])
        yield from (value[:i] + value[i + 1 :] for i in range(len(value)))
        yield from ([*value[:i], other, *value[i + 1 :]] for i, part in enumerate(value) for other in _simpler(part))
    elif isinstance(value, str):
        yield from _simpler_expressions(value)
        for number in re.finditer(r"[1-9]\d*", value):
            yield f"{value[: number.start()]}{int(number[0]) // 2}{value[number.end() :]}"


def _simpler_expressions(text: str) -> Iterator[str]:
    """Each part gives way to one of its own parts, or to a constant."""
    try:
        tree = ast.parse(text, mode="eval")
    except SyntaxError:
        return
    for node in ast.walk(tree):
        if isinstance(node, ast.expr):
            parts = [ast.unparse(part) for part in ast.iter_child_nodes(node) if isinstance(part, ast.expr)]
            for part in [*parts, "0", "1"]:
                yield text[: node.col_offset] + part + text[node.end_col_offset :]
