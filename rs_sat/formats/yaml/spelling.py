"""How names, values and expressions are spelt in YAML, so that they are read back unchanged."""

from __future__ import annotations

import re
from collections.abc import Iterable, Sequence

from rs_sat.errors import InputError
from rs_sat.model.expr import Value

# Besides YAML 1.2's own words, those that a reader of YAML 1.1 would take for truth values.
_RESERVED = {"null", "true", "false", "yes", "no", "on", "off"}
_WORD = re.compile(r"[A-Za-z_][A-Za-z0-9_]{0,99}")
_PLAIN_LINE = re.compile(r"[A-Za-z0-9_(](?:[^:#]*[^:# ])?")


def quoted(text: str) -> str:
    text = text.replace("\\", "\\\\").replace('"', '\\"')
    if not text.isprintable():
        text = "".join(character if character.isprintable() else _escaped(ord(character)) for character in text)
    return f'"{text}"'


def _escaped(code: int) -> str:
    return "\\n" if code == 10 else f"\\u{code:04x}" if code <= 0xFFFF else f"\\U{code:08x}"


def value(item: Value) -> str:
    """An integer or a name, fit for a key or for a place inside brackets."""
    if isinstance(item, int):
        return str(item)
    if not item or not item.isprintable():
        raise InputError(f"the name {item!r} cannot be written as YAML; rename it, using only printable characters")
    return item if _WORD.fullmatch(item) and item.lower() not in _RESERVED else quoted(item)


def line(text: str) -> str:
    """Text that has the rest of its line to itself."""
    plain = _PLAIN_LINE.fullmatch(text) and text.isprintable() and text.lower() not in _RESERVED
    return text if plain else quoted(text)


def row(items: Iterable[Value]) -> str:
    return f"[{', '.join(map(value, items))}]"


def domain(values: Sequence[Value]) -> str:
    first = values[0]
    if isinstance(first, int) and len(values) > 1 and list(values) == list(range(first, first + len(values))):
        return f"{first}..{values[-1]}"
    if len(set(map(str, values))) < len(values):
        raise InputError("a number and a name are spelt alike, which a YAML file does not allow; rename the name")
    return row(values)


def section(key: str, lines: Iterable[str]) -> list[str]:
    """A key with these lines under it, or nothing if there are none."""
    indented = [f"  {entry}" for entry in lines]
    return [f"{key}:", *indented] if indented else []
