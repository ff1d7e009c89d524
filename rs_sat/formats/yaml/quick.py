"""Parsing YAML quickly. ruamel takes minutes over a long support, and is slow to import.

The everyday part of YAML, JSON included, is read here by regular expressions: indented lists and maps, brackets, and
scalars on one line. An entry that holds anything else goes to ruamel on its own, which is sound because indentation
alone says where an entry ends. Whatever is still in doubt then goes to ruamel as a whole file.
"""

from __future__ import annotations

import re

from rs_sat.errors import InputError
from rs_sat.formats.yaml.full import SECOND_DOCUMENT, FullParser
from rs_sat.formats.yaml.nodes import ROW_ITEM, List, Map, Node, Places, Row, Scalar

_DEPTH = 10
_SHORT_FILE = 50_000  # characters that ruamel reads within a second

_FIRST = r"(?:[\w(]|[-+.][\w(])"
_QUOTED = r""""[^"\\\n]*(?:\\["\\/bfnrtu][^"\\\n]*)*"|'[^'\n]*'(?!')"""
_GAP = re.compile(r"(?:[ \n]+|(?<![^ \n])#[^\n]*)*")
_FLOW_GAP = re.compile(r"(?:[ \n\t]+|(?<![^ \n])#[^\n]*)*")
_DASH = re.compile(r"-(?![^ \n])")
_KEY = re.compile(rf"(\w[\w-]{{0,200}}|{_QUOTED}):(?![^ \n])")
_BLOCK_SCALAR = re.compile(rf"{_FIRST}(?:[^\t\n:#]*[^ \t\n:#]|)(?::[^ \t\n:#](?:[^\t\n:#]*[^ \t\n:#])?)*|{_QUOTED}")
_FLOW_SCALAR = re.compile(rf"{_FIRST}(?:[^\t\n:#?,\[\]{{}}]*[^ \t\n:#?,\[\]{{}}])?|{_QUOTED}")
_ROW = re.compile(rf"\[([ \n]*(?:{ROW_ITEM})(?:,[ \n]*(?:{ROW_ITEM}))*[ \n]*)\]")
_DASHED_ROW = re.compile(rf"- (?:{ROW_ITEM})(\n +- )(?:{ROW_ITEM})(?:\1(?:{ROW_ITEM}))*(?=\n)")
_ANCHOR = re.compile(r" +&(\w+)(?= *\n| +[\[{])")
_ALIAS = re.compile(r"\*(\w+)(?![^ \n])")
_OPENING = re.compile(r"(?:%YAML 1\.2\n)?---(?= *\n| +#)")


class _Unusual(Exception):
    """The current entry needs ruamel."""


class _InDoubt(Exception):
    """The whole file needs ruamel."""


def parse(places: Places) -> Node:
    try:
        return _QuickParser(places).document()
    except (_Unusual, _InDoubt):
        return FullParser(places).parse(places.file.text)


class _QuickParser:
    """Each method takes the offset of a token, and returns a node and the offset of the token after it."""

    def __init__(self, places: Places) -> None:
        self.places = places
        self.text = places.file.text
        if self.text.rstrip("\n").endswith("\n..."):
            self.text = self.text.rstrip("\n").removesuffix("...")
        self.full = FullParser(places)

    def document(self) -> Node:
        text, start = self.text, self.skip(0)
        if (opening := _OPENING.match(text, start)) and not self.column(start):
            start = self.skip(opening.end())
        if len(text) > _SHORT_FILE and (second := text.find("\n---\n", start)) >= 0 and text[start] != "%":
            raise self.places.error(SECOND_DOCUMENT, second + 1)
        # Document markers, and the line breaks of YAML 1.1, which ruamel honours.
        if any(text.find(mark, start) >= 0 for mark in ("\n---", "\n...", "\x85", "\u2028", "\u2029", "\ufeff")):
            raise _InDoubt
        node, after = self.block(start, 0) if _KEY.match(text, start) else self.flow(start, 0)
        if after < len(text):
            raise _InDoubt
        return node

    def skip(self, at: int, gap: re.Pattern[str] = _GAP) -> int:
        return gap.match(self.text, at).end()  # type: ignore[union-attr]  # it matches the empty text

    def column(self, at: int) -> int:
        return at - self.text.rfind("\n", 0, at) - 1 if at < len(self.text) else -1

    def block(self, start: int, depth: int) -> tuple[Node, int]:
        indent, listed = self.column(start), bool(_DASH.match(self.text, start))
        items: list[Node] = []  # a map's keys and values alternate
        at = start
        while self.column(at) == indent and bool(_DASH.match(self.text, at)) == listed:
            try:
                found, at = self.entry(at, indent, listed, depth)
            except _Unusual:
                found, at = self.delegated(at, indent, listed)
            items += found
        return List(start, items) if listed else Map(start, list(zip(items[::2], items[1::2], strict=True))), at

    def entry(self, at: int, indent: int, listed: bool, depth: int) -> tuple[list[Node], int]:
        text = self.text
        head = (_DASH if listed else _KEY).match(text, at)
        if head is None or depth > _DEPTH:
            raise _Unusual
        anchor, aliased = _ANCHOR.match(text, head.end()), self.full.aliased
        start = self.skip((anchor or head).end())
        column, dash = self.column(start), _DASH.match(text, start)
        node: Node
        if column < indent or (column == indent and (listed or not dash)):
            node, after = Scalar(head.end(), head.end(), "", True), start
        elif (dash or _KEY.match(text, start)) and (listed or start - column > at):
            node, after = self.dashed_row(start, column) or self.block(start, depth + 1)
        elif text[start] in "[{":
            node, after = self.flow(start, depth + 1)
        elif text[start] == "*" and not anchor and (alias := _ALIAS.match(text, start)):
            node, after = self.full.alias(alias[1], start)[0], self.skip(alias.end())
        else:
            node = self.scalar(_BLOCK_SCALAR.match(text, start))
            after = self.skip(node.end)
        column = self.column(after)
        if column > indent or text[after - max(column, 0) : after].strip(" "):
            raise _Unusual
        if anchor:
            self.full.anchors[anchor[1]] = (node, 1 + (after - start) // 3 + self.full.aliased - aliased)
        return [node] if listed else [self.scalar(head, 1), node], after

    def dashed_row(self, start: int, indent: int) -> tuple[Node, int] | None:
        """A list with one word on each line, which is how YAML libraries write a world."""
        row = _DASHED_ROW.match(self.text, start)
        if row is None or len(row[1]) != indent + 3:
            return None
        after = self.skip(row.end())
        if self.column(after) >= indent:
            return None
        return Row(start, row[0][1:].replace(row[1], ",".ljust(len(row[1])))), after

    def delegated(self, at: int, indent: int, listed: bool) -> tuple[list[Node], int]:
        own_items = "" if listed else rf"(?! {{{indent}}}-\s)"  # a map's list need not be indented
        following = re.compile(rf"\n{own_items} {{0,{indent}}}[^\s#\[\]{{}},]").search(self.text, at)
        end = following.start() + 1 if following else len(self.text)
        try:
            node = self.full.parse(" " * indent + self.text[at:end], at - indent)
        except InputError:
            if len(self.text) > _SHORT_FILE:
                raise
            raise _InDoubt from None  # ruamel forgives brackets and quotes that continue on a line indented too little
        if isinstance(node, List) and listed:
            return node.items, self.skip(end)
        if isinstance(node, Map) and not listed and node.pairs and self.text[at] != "{":
            return [part for pair in node.pairs for part in pair], self.skip(end)
        raise _InDoubt

    def flow(self, start: int, depth: int) -> tuple[Node, int]:
        text = self.text
        if row := _ROW.match(text, start):
            return Row(start, row[1]), self.skip(row.end(), _FLOW_GAP)
        closer = {"[": "]", "{": "}"}.get(text[start : start + 1])
        if closer is None:
            scalar = self.scalar(_FLOW_SCALAR.match(text, start))
            return scalar, self.skip(scalar.end, _FLOW_GAP)
        if depth > _DEPTH:
            raise _Unusual
        items: list[Node] = []
        at = self.skip(start + 1, _FLOW_GAP)
        while not text.startswith(closer, at):
            if closer == "}":
                key = self.scalar(_FLOW_SCALAR.match(text, at))
                if not text.startswith((": ", ":\n") if key.plain else ":", key.end):
                    raise _Unusual
                items.append(key)
                at = self.skip(key.end + 1, _FLOW_GAP)
            item, at = self.flow(at, depth + 1)
            items.append(item)
            if text.startswith(",", at):
                at = self.skip(at + 1, _FLOW_GAP)
            elif not text.startswith(closer, at):
                # Nothing else may follow a bracket, and ruamel would take minutes to get here and say so.
                if len(text) > _SHORT_FILE and not isinstance(item, Scalar) and text[at : at + 1] not in (":", "#"):
                    opened = f"the {text[start]} of line {self.places.at(start).line}"
                    raise self.places.error(
                        f"not valid YAML: expected , or {closer}; add a comma, or close {opened}", at
                    )
                raise _Unusual
        node = List(start, items) if closer == "]" else Map(start, list(zip(items[::2], items[1::2], strict=True)))
        return node, self.skip(at + 1, _FLOW_GAP)

    def scalar(self, match: re.Match[str] | None, group: int = 0) -> Scalar:
        if match is None:
            raise _Unusual
        spelling, (start, end) = match[group], match.span(group)
        if spelling[0] not in "'\"":
            return Scalar(start, end, spelling, True)
        if spelling[0] == "'" or "\\" not in spelling:
            return Scalar(start, end, spelling[1:-1], False)
        import json

        try:
            return Scalar(start, end, json.loads(spelling), False)
        except ValueError:
            raise _Unusual from None
