"""Building nodes from the events of libyaml's parser. No tag ever constructs an object, and no scalar is converted."""

from __future__ import annotations

import re
from collections import deque
from collections.abc import Iterator
from itertools import islice
from typing import Any

import yaml

from rs_sat import limits
from rs_sat.errors import InputError
from rs_sat.formats.yaml.nodes import ROW_ITEM, List, Map, Node, Places, Row, Scalar

_QUOTE = "put quotes around an expression or name that starts with a symbol, holds `: `, or has brackets inside [...]"
_HARMLESS_TAGS = {None, *(f"tag:yaml.org,2002:{kind}" for kind in ("str", "seq", "map"))}
_ROW = re.compile(rf"\[([ \n]*(?:{ROW_ITEM})(?:,[ \n]*(?:{ROW_ITEM}))*[ \n]*)\]")
_QUOTED = re.compile(r'"(?:[^"\\]|\\.)*"')
_DASHED_ROW = re.compile(rf"- (?:{ROW_ITEM})(\n +- )(?:{ROW_ITEM})(?:\1(?:{ROW_ITEM}))*")
_KEY_WITHOUT_COLON = re.compile(r""" *(?:- +)*("[^"\n]*+"|'[^'\n]*+'|\w[^\s:;={]*+)(?! *:(?:\s|\Z))""")

# libyaml refuses JSON's surrogate escapes, a colon at either end of a name inside brackets, and unprintable characters
# even in a comment. Each is hidden behind a code that Unicode keeps for a program's own use. It also refuses a tab on
# an empty line after a bracket, and a key of over 1,024 characters. A stand-in is as long as what it hides, so that no
# offset changes.
_BACKSLASH, _COLON, _UNPRINTABLE, _LONG_KEY = "\ufdd0", "\ufdd1", "\ufdd2", "\ufdd3"
_STAND_INS = {
    "[\x00-\x08\x0b\x0c\x0e-\x1f\x7f-\x84\x86-\x9f\ufdd0\ufdd1\ufdd3\ufffe\uffff]": lambda found: _UNPRINTABLE,
    r"\\\\|\\(?=u[dD][89a-fA-F][0-9a-fA-F]{2})": lambda found: _BACKSLASH if found[0] == "\\" else found[0],
    r""":(?:(?<![\s"']:)(?=[,\]}])|(?:(?<=[\[,]:)|(?<=[\[,] :))(?=\S))""": lambda found: _COLON,
    r"\n(?<=[\]}]\n)(?:[ \t]*(?:\n|\Z))+": lambda found: found[0].replace("\t", " "),
    r'(\n *)"(?:[^"\\\n]|\\.){500,}+":(?=\s)': lambda found: f"{found[1]}{_LONG_KEY}:".ljust(len(found[0])),
}


def parse(places: Places) -> Node:
    text = places.file.text
    for pattern, stand_in in _STAND_INS.items():
        text = re.sub(pattern, stand_in, text)
    try:
        return _document(iter(yaml.CBaseLoader(text).get_event, None), places)
    except yaml.MarkedYAMLError as error:
        raise _missing_colon(error, text, places) or _syntax_error(error, places) from None


def _document(events: Iterator[Any], places: Places) -> Node:
    text = places.file.text
    items: list[Node] = []  # These belong to the innermost open list or map, whose keys and values alternate.
    opened: list[tuple[Any, int, list[Node], int]] = []  # Each has its event, its start, and the items and size before.
    anchors: dict[str, tuple[Node, int]] = {}  # Each has its node, and the number of values that this stands for.
    size = aliased = 0
    node: Node
    for event in events:
        kind, start, before = type(event), event.start_mark.index, size
        if getattr(event, "tag", None) not in _HARMLESS_TAGS:
            raise places.error("YAML tags (!) are not supported; write `not`, or use quotes", start)
        if kind is yaml.ScalarEvent:
            value = event.value if event.value.isascii() else _unhidden(event, text)
            node = Scalar(start, event.end_mark.index, value, not (event.style or event.tag))
            size += 1 + len(value) // 4
        elif kind is yaml.SequenceStartEvent or kind is yaml.MappingStartEvent:
            if len(opened) >= limits.YAML_DEPTH:
                raise places.error(f"nested over {limits.YAML_DEPTH} levels deep; flatten the lists", start)
            if event.flow_style and event.anchor:
                start = event.end_mark.index - 1
            if kind is yaml.MappingStartEvent or not event.flow_style or not (row := _ROW.match(text, start)):
                opened.append((event, start, items, size))
                items, size = [], size + 1
                continue
            node, size = Row(start, row[1]), size + 1 + len(row[0]) // 3
            deque(islice(events, row[1].count(",") + 2), maxlen=0)  # This skips the row's words and its end.
        elif kind is yaml.SequenceEndEvent or kind is yaml.MappingEndEvent:
            inner, (event, start, items, before) = items, opened.pop()
            if kind is yaml.SequenceEndEvent:
                node = _list(start, inner, text)
            else:
                node = Map(start, list(zip(inner[::2], inner[1::2], strict=True)))
        elif kind is yaml.AliasEvent:
            if (name := event.anchor) not in anchors:
                raise places.error(f"*{name} refers to no finished anchor; define &{name} first, or use quotes", start)
            node, weight = anchors[name]
            size, aliased = size + weight, aliased + weight
            if aliased > limits.ALIAS_NODES:
                raise places.error(f"the aliases stand for over {limits.ALIAS_NODES:,} values; use fewer", start)
        elif kind is yaml.DocumentStartEvent and items:
            raise places.error("a second document starts here; keep one in each file", start)
        else:
            continue
        items.append(node)
        if event.anchor:
            anchors[event.anchor] = (node, size - before)
    return items[0] if items else Scalar(0, 0, "", True)


def _list(start: int, items: list[Node], text: str) -> List | Row:
    """A list with one word on each line, which is how YAML libraries write a world, is kept as a Row to save memory."""
    row = _DASHED_ROW.fullmatch(text, start, items[-1].end) if items and isinstance(items[-1], Scalar) else None
    if row and row[0].count("\n") + 1 == len(items):
        return Row(start, row[0][1:].replace(row[1], ",".ljust(len(row[1]))))
    return List(start, items)


def _unhidden(scalar: Any, original: str) -> str:
    """The text of a scalar without the stand-ins. A backslash starts an escape only between double quotes."""
    if scalar.value == _LONG_KEY:
        return str(yaml.load(_QUOTED.findall(original, scalar.start_mark.index)[0], yaml.CBaseLoader))
    text: str = scalar.value.replace(_COLON, ":")
    if scalar.style != '"':
        return text.replace(_BACKSLASH, "\\")
    halves = re.sub(f"{_BACKSLASH}u(....)", lambda found: chr(int(found[1], 16)), text)
    return halves.encode("utf-16", "surrogatepass").decode("utf-16", "surrogatepass")


def _missing_colon(error: Any, text: str, places: Places) -> InputError | None:
    """Without its colon, a key reads as the start of a text that runs on, so libyaml may stop many lines later.

    A line is blamed only if a colon after its first word takes the parser past the place where it stopped.
    """
    at, context = error.problem_mark.index, error.context or ""
    if "flow sequence" in context or text[at : at + 1] == "\t":  # In [...], a colon would also mend a missing comma.
        return None
    suspects = [error.context_mark.index] if "simple key" in context else [_read_past(text, at)[0], at]
    for suspect in suspects:
        if not (key := _KEY_WITHOUT_COLON.match(text, text.rfind("\n", 0, suspect) + 1)):
            continue
        end, name = key.end(), key[1][:60]
        rest = text[end:].removeprefix(":")
        mended = f"{text[:end]}: {rest}"
        later = _read_past(mended, len(mended) - len(text) + at)[1]
        # The next key may lack its colon too.
        if later is None or ("simple key" in (later.context or "") and later.context_mark.index > end):
            if text.startswith(":", end):
                return places.error(f"not valid YAML: a space is missing after `{name}:`; add it", end)
            remedy = f"write `{name}:`, or indent the line further if it continues the one above"
            return places.error(f"not valid YAML: a colon is missing after `{name}`; {remedy}", end)
    return None


def _read_past(text: str, offset: int) -> tuple[int, Any]:
    """Parses to the end of the line with this offset, and gives the start of the last scalar and any error."""
    last, line_end = 0, (text + "\n").find("\n", offset)
    try:
        for event in iter(yaml.CBaseLoader(text).get_event, None):
            if event.start_mark.index > line_end:
                break
            last = event.start_mark.index if type(event) is yaml.ScalarEvent else last
    except yaml.MarkedYAMLError as error:
        if error.problem_mark and error.problem_mark.index <= line_end:
            return last, error
    return last, None


def _syntax_error(error: Any, places: Places) -> InputError:
    text, at = places.file.text, error.problem_mark.index
    cause, remedy = error.problem, f"check the indentation, and {_QUOTE}"
    if text[at : at + 1] == "\t":
        cause, remedy = "a tab stands here", "indent with spaces"
    elif "flow" in (error.context or "") or "quoted" in (error.context or ""):
        start = error.context_mark.index
        if "\n" in text[start:at] or at == len(text):
            remedy = f"close the {text[start : start + 1]} of line {places.at(start).line}"
            if at == len(text):
                at = start
            elif "','" in cause:
                remedy = f"add a comma, or {remedy}"
    elif "simple key" in (error.context or ""):
        at = error.context_mark.index
    return places.error(f"not valid YAML: {cause}; {remedy}", at)
