"""The comments in which an exported file keeps what SMT-LIB cannot say. Solvers skip them."""

from __future__ import annotations

import json
import re
from typing import Any, NamedTuple

from rs_sat.errors import Location
from rs_sat.formats.smtlib.syntax import Form
from rs_sat.model.expr import Value

_MARK = re.compile(r";+\s*rs-sat:\s*(?=\{)", re.IGNORECASE)


class Entry(NamedTuple):
    """The variable behind an Int symbol. The symbol holds `codes[i]` when the variable takes `values[i]`."""

    name: str
    values: tuple[Value, ...]
    codes: tuple[int, ...]
    intended: Value | None = None
    at: Location | None = None


def comment(symbol: str, entry: Entry) -> str:
    fields: dict[str, Any] = {"symbol": symbol}
    if entry.name != symbol:
        fields["name"] = entry.name
    fields["values"] = entry.values
    if entry.codes != entry.values:
        fields["codes"] = entry.codes
    if entry.intended is not None:
        fields["intended"] = entry.intended
    return f"; rs-sat: {json.dumps(fields)}"


def read(form: Form, entries: dict[str, Entry]) -> None:
    """Adds the entry that this comment holds, if it holds one."""
    mark = _MARK.match(form.text)
    if not mark:
        return
    try:
        fields = json.loads(form.text[mark.end() :])
    except (ValueError, RecursionError):
        fields = {}
    symbol, values, intended = (fields.pop(key, None) for key in ("symbol", "values", "intended"))
    name, codes = fields.pop("name", symbol), fields.pop("codes", values)
    if (
        fields
        or not (isinstance(symbol, str) and isinstance(name, str))
        or not (_distinct(values, int, str) and _distinct(codes, int) and len(codes) == len(values))
        or not (intended is None or (type(intended) in (int, str) and intended in values))
    ):
        example = '{"symbol": "x", "values": ["a", "b"], "codes": [0, 1], "intended": "a"}'
        raise form.error(f"this `rs-sat:` comment is not well formed; write it as {example}")
    if symbol in entries:
        raise form.error(f"two `rs-sat:` comments describe {symbol!r}; remove one")
    entries[symbol] = Entry(name, tuple(values), tuple(codes), intended, form.at)


def _distinct(items: Any, *kinds: type) -> bool:
    return isinstance(items, list) and all(type(item) in kinds for item in items) and 0 < len(set(items)) == len(items)
