"""Pieces of JSON. Counts are decimal strings, since JavaScript rounds integers above 2^53."""

from __future__ import annotations

import json
from collections.abc import Mapping, Sequence
from itertools import chain

from rs_sat.model.digits import in_full
from rs_sat.model.expr import Value

FORMAT = 1  # The version of the JSON answers, for the programs that read them.


def decimal(number: int | None) -> str | None:
    return None if number is None else in_full(number)


def changes_as_json(changes: Mapping[str, tuple[Value, Value]] | None, role: str) -> dict[str, object] | None:
    """For each output, the intended concept and, under the key `role`, the other mapping's."""
    return {name: {"intended": was, role: now} for name, (was, now) in (changes or {}).items()} or None


def lines(names: Sequence[str], rows: Sequence[Sequence[Value]]) -> str:
    """JSON Lines, one object a row. One `%` for the whole batch is several times faster than `dumps` for each row."""
    template = "{" + ", ".join(json.dumps(name).replace("%", "%%") + ": %s" for name in names) + "}\n"
    return template * len(rows) % tuple(map(_Encoded().__getitem__, chain.from_iterable(rows)))


class _Encoded(dict[Value, str]):
    def __missing__(self, value: Value) -> str:
        text = self[value] = json.dumps(value)
        return text
