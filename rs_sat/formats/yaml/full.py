"""All of YAML 1.2, through ruamel's parser. Nodes are built from its events, so no tag ever constructs an object."""

from __future__ import annotations

from typing import Any

from rs_sat import limits
from rs_sat.errors import InputError
from rs_sat.formats.yaml.nodes import List, Map, Node, Places, Scalar

_QUOTE = "put quotes around an expression or name that starts with a symbol, holds `: `, or has brackets inside [...]"
SECOND_DOCUMENT = "a second document starts here; keep one in each file"
_HARMLESS_TAGS = {None, *(f"tag:yaml.org,2002:{kind}" for kind in ("str", "seq", "map"))}


class FullParser:
    """Parses a file, whole or in consecutive parts that share their anchors."""

    def __init__(self, places: Places) -> None:
        self._places = places
        self.anchors: dict[str, tuple[Node, int]] = {}  # with the size that each stands for
        self.aliased = 0

    def parse(self, text: str, shift: int = 0) -> Node:
        """`shift` is the offset of `text` in the file."""
        from ruamel.yaml import YAML
        from ruamel.yaml.error import MarkedYAMLError
        from ruamel.yaml.reader import ReaderError

        try:
            return self._document(YAML(typ="safe", pure=True).parse(text), shift)
        except MarkedYAMLError as error:
            raise self._syntax_error(error, text, shift) from None
        except ReaderError as error:
            raise self._places.error("YAML does not allow this character; remove it", shift + error.position) from None
        except (AssertionError, ValueError, OverflowError) as error:  # a %YAML version or an escape that does not exist
            raise self._places.error(f"not valid YAML 1.2: {error}; correct or remove that part", shift) from None

    def _syntax_error(self, error: Any, text: str, shift: int) -> InputError:
        at = (error.problem_mark or error.context_mark).index
        cause, remedy = error.problem or error.context, f"check the indentation, and {_QUOTE}"
        if text[at : at + 1] == "\t":
            cause, remedy = "a tab stands here", "indent with spaces"
        elif error.context_mark and ("flow" in (error.context or "") or "quoted" in (error.context or "")):
            opened = error.context_mark.index
            if "\n" in text[opened:at] or at == len(text):
                remedy = f"close the {text[opened : opened + 1]} of line {self._places.at(shift + opened).line}"
                at = opened if at == len(text) else at
        return self._places.error(f"not valid YAML: {cause}; {remedy}", shift + at)

    def _document(self, events: Any, shift: int) -> Node:
        roots: list[Node] = []
        items, size = roots, 0
        stack: list[tuple[Any, list[Node], int]] = []  # an opening event, with the items and the size before it
        for event in events:
            kind, start = type(event).__name__, shift + event.start_mark.index
            node: Node
            if getattr(event, "tag", None) not in _HARMLESS_TAGS:
                raise self._places.error("YAML tags (!) are not supported; write `not`, or use quotes", start)
            if kind in ("SequenceStartEvent", "MappingStartEvent"):
                stack.append((event, items, size))
                items, size = [], size + 1
                if len(stack) > limits.YAML_DEPTH:
                    raise self._places.error(f"nested over {limits.YAML_DEPTH} levels deep; flatten the lists", start)
                continue
            if kind == "DocumentStartEvent" and roots:
                raise self._places.error(SECOND_DOCUMENT, start)
            if kind == "AliasEvent":
                node, weight = self.alias(event.anchor, start)
                items.append(node)
                size += weight
                continue
            if kind == "ScalarEvent":
                before, size = size, size + 1 + len(event.value) // 4
                node = Scalar(start, shift + event.end_mark.index, event.value, not (event.style or event.tag))
            elif kind in ("SequenceEndEvent", "MappingEndEvent"):
                inner, (event, items, before) = items, stack.pop()
                start = shift + event.start_mark.index
                pairs = zip(inner[::2], inner[1::2], strict=False)
                node = List(start, inner) if kind == "SequenceEndEvent" else Map(start, list(pairs))
            else:
                continue
            items.append(node)
            if event.anchor:
                self.anchors[event.anchor] = (node, size - before)
        return roots[0] if roots else Scalar(shift, shift, "", True)

    def alias(self, anchor: str, start: int) -> tuple[Node, int]:
        if anchor not in self.anchors:
            raise self._places.error(
                f"*{anchor} refers to no finished anchor; define &{anchor} first, or use quotes", start
            )
        self.aliased += self.anchors[anchor][1]
        if self.aliased > limits.ALIAS_NODES:
            raise self._places.error(f"the aliases stand for over {limits.ALIAS_NODES:,} values; use fewer", start)
        return self.anchors[anchor]
