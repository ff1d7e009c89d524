"""Taking typed values out of YAML nodes, with an error that points at the node when it is something else."""

from __future__ import annotations

import re
from collections.abc import Collection, Sequence
from typing import TypeVar

from rs_sat import limits
from rs_sat.errors import InputError, Location, suggestion
from rs_sat.formats.files import File
from rs_sat.formats.yaml.nodes import List, Map, Node, Places, Row, Scalar
from rs_sat.formats.yaml.parser import parse
from rs_sat.language.syntax import Excerpt
from rs_sat.model.expr import Value
from rs_sat.model.problem import Text

_Word = TypeVar("_Word", bound=str)

# The core schema of YAML 1.2.
_NULLS = ("", "~", "null", "Null", "NULL")
_TRUTH = {"true": True, "True": True, "TRUE": True, "false": False, "False": False, "FALSE": False}
_INTEGER = re.compile(r"[-+]?[0-9]+|0o[0-7]+|0x[0-9a-fA-F]+")
_FLOAT = re.compile(r"[-+]?(?:\.[0-9]+|[0-9]+(?:\.[0-9]*)?)(?:[eE][-+]?[0-9]+)?|([-+]?\.(?:inf|Inf|INF|nan|NaN|NAN))")


def is_null(node: Node) -> bool:
    return isinstance(node, Scalar) and node.plain and node.text in _NULLS


def _described(node: Node) -> str:
    if isinstance(node, Scalar):
        return "nothing" if is_null(node) else repr(node.text[:60])
    return "a map" if isinstance(node, Map) else "a list"


class Document:
    """One parsed file. `what` says, for a message, what a node should be."""

    def __init__(self, file: File) -> None:
        self.file = file
        self._places = Places(file)
        self.root = parse(self._places)

    def location(self, node: Node) -> Location:
        return self._places.at(node.start)

    def error(self, message: str, node: Node) -> InputError:
        return InputError(message, self.location(node))

    def mismatch(self, node: Node, what: str, remedy: str = "") -> InputError:
        return self.error(f"expected {what}, found {_described(node)}" + (f"; {remedy}" if remedy else ""), node)

    # Collections. A key with nothing after it counts as an empty one.

    def items(self, node: Node | None, what: str) -> list[Node]:
        if node is None or is_null(node):
            return []
        if not isinstance(node, List | Row):
            raise self.mismatch(node, f"a list of {what}", "write [a, b], or each on its own line after `- `")
        return node.items

    def entries(self, node: Node | None, what: str) -> dict[str, tuple[Node, Node]]:
        """The key and the value of each entry of a map, by name."""
        if node is None or is_null(node):
            return {}
        if not isinstance(node, Map):
            raise self.mismatch(node, what, "write each entry as `name: value`")
        found: dict[str, tuple[Node, Node]] = {}
        for key, value in node.pairs:
            if isinstance(key, Scalar) and is_null(value) and key.text.count(")") > key.text.count("("):
                raise self.error("a comma ends an entry inside {...}; put quotes around the whole expression", key)
            name = self.name(key)
            if name in found:
                first = self.location(found[name][0]).line
                raise self.error(f"{name!r} is given twice, first on line {first}; remove or rename one", key)
            found[name] = (key, value)
        return found

    def fields(self, node: Node, what: str, known: Collection[str], required: Sequence[str] = ()) -> dict[str, Node]:
        """A map whose keys are fixed."""
        entries = self.entries(node, what)
        for name, (key, _) in entries.items():
            if name not in known:
                raise self.error(f"unknown key {name!r} in {what}; {suggestion(name, known)}", key)
        for name in required:
            if name not in entries:
                raise self.error(f"{what} needs the key {name!r}; add it", node)
        return {name: value for name, (_, value) in entries.items()}

    # Scalars

    def resolved(self, node: Node, what: str) -> bool | int | float | str:
        if not isinstance(node, Scalar) or is_null(node):
            quotable = isinstance(node, Scalar) and node.text
            raise self.mismatch(node, what, f'to use it as a name, write "{quotable}"' if quotable else "")
        text = node.text
        if not node.plain or text[0].isalpha():
            return _TRUTH.get(text, text) if node.plain else text
        if _INTEGER.fullmatch(text):
            return self.integer(text, node)
        if real := _FLOAT.fullmatch(text):
            return float(text.replace(".", "") if real[1] else text)
        return text

    def integer(self, text: str, node: Node) -> int:
        if len(text) <= limits.INTEGER_BITS // 3:
            value = int(text, 0 if text[1:2] in ("o", "x") else 10)
            if value.bit_length() <= limits.INTEGER_BITS:
                return value
        raise self.error(f"this number has over {limits.INTEGER_BITS:,} bits; use a smaller one", node)

    def name(self, node: Node, what: str = "a name") -> str:
        name = self.resolved(node, what)
        if not isinstance(name, str):
            raise self.mismatch(node, what, "YAML reads this as a number or a truth value, so rename it or add quotes")
        if not name or not name.isprintable():
            raise self.mismatch(node, what, "use at least one character, and only printable ones")
        return name

    def value(self, node: Node) -> Value:
        """An integer or a name. Truth values are 0 and 1."""
        value = self.resolved(node, "an integer or a name")
        if isinstance(value, float):
            raise self.mismatch(node, "an integer or a name", "scale it to an integer, or add quotes to make it a name")
        return self.name(node) if isinstance(value, str) else int(value)

    def word(self, node: Node | None, known: Sequence[_Word], what: str) -> _Word:
        """One of the known words. The first is the default."""
        if node is None:
            return known[0]
        word = self.name(node, f"one of {', '.join(known)}")
        if word not in known:
            raise self.error(f"unknown {what} {word!r}; {suggestion(word, known)}", node)
        return next(choice for choice in known if choice == word)

    def text(self, node: Node, what: str = "an expression") -> Text:
        """A scalar as it was written, located at its first character."""
        if not isinstance(node, Scalar) or is_null(node):
            remedy = "write one" if is_null(node) else "put quotes around one that starts with [ or {, or holds `: `"
            raise self.mismatch(node, what, remedy)
        start, text = node.start, node.text.strip()
        raw = self.file.text[start : node.end]
        if raw == text:
            return Text(text, self._places.at(start))
        if raw[:1] in ("|", ">"):
            start += raw.find("\n") + 1
        start = max(start, self.file.text.find(text[:1], start, node.end))
        if not self.file.text.startswith(text, start):
            text = Excerpt(text)
            text.raw = self.file.text[start : node.end]
        return Text(text, self._places.at(start))

    def texts(self, node: Node | None, what: str) -> tuple[Text, ...]:
        """A list of scalars. In `[f(a, b), c]` YAML splits at every comma, so the pieces are joined again."""
        joined: list[Node] = []
        first: Scalar | None = None
        unclosed = 0
        for item in self.items(node, what):
            if isinstance(item, Scalar) and node is not None and self.file.text[node.start] == "[":
                if item.plain:
                    unclosed += item.text.count("(") - item.text.count(")")
                if first is not None or unclosed > 0:
                    first = first or item
                    if unclosed > 0:
                        continue
                    item = Scalar(first.start, item.end, self.file.text[first.start : item.end], True)
            elif first is not None:
                break
            first, unclosed = None, 0
            joined.append(item)
        if first is not None:
            raise self.error("this bracket is not closed; close it, and put quotes around the whole entry", first)
        return tuple(self.text(item, f"one of the {what}") for item in joined)
