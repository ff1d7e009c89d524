"""Keyword arguments as the nodes of a YAML document, so that the readers of files check them."""

from __future__ import annotations

from collections.abc import Iterable, Mapping
from itertools import islice
from math import isfinite
from typing import Any

from rs_sat import limits
from rs_sat.errors import InputError, Location
from rs_sat.formats.files import File
from rs_sat.formats.python.values import native, value
from rs_sat.formats.yaml.document import Document, is_null
from rs_sat.formats.yaml.nodes import List, Map, Node, Scalar
from rs_sat.model.problem import Text


def is_pysmt(item: object) -> bool:
    return type(item).__module__.startswith("pysmt.")


class Arguments(Document):
    """A node's `start` is the number of its place, such as `candidates[0]['cost']`.

    A function or a pysmt formula is read as the expression `1`, and waits in `objects` for the builder to put it in.
    """

    def __init__(self, caller: str, keys: Mapping[str, object]) -> None:
        self.file = File(caller, "")
        self.objects: dict[Location | None, Any] = {}
        self._paths = [Location(caller)]
        given = {key: item for key, item in keys.items() if item is not None}
        only = given.get("constraints")
        if isinstance(only, str) or is_pysmt(only):
            given["constraints"] = [only]
        self.root = Map(0, [(self._node(key, key), self._node(item, key)) for key, item in given.items()])

    def location(self, node: Node) -> Location:
        return self._paths[node.start]

    def text(self, node: Node, what: str = "an expression") -> Text:
        if not isinstance(node, Scalar) or is_null(node):
            raise self.mismatch(node, what, "write it as a string")
        return Text(node.text.strip(), self.location(node))

    def texts(self, node: Node | None, what: str) -> tuple[Text, ...]:
        return tuple(self.text(item, f"one of the {what}") for item in self.items(node, what))

    def name(self, node: Node, what: str = "a name") -> str:
        if isinstance(node, Scalar) and node.plain:
            raise self.mismatch(node, what, "write it as a string")
        return super().name(node, what)

    def _node(self, item: Any, path: str, depth: int = 0) -> Node:
        start, at = len(self._paths), Location(path)
        self._paths.append(at)
        if depth > limits.YAML_DEPTH:
            raise InputError(f"this is nested over {limits.YAML_DEPTH} levels deep; flatten it", at)
        item = "bool" if item is bool else native(item)
        scalar = value(item)
        if scalar is not None:
            if isinstance(scalar, int) and scalar.bit_length() > limits.INTEGER_BITS:
                raise InputError(f"this number has over {limits.INTEGER_BITS:,} bits; use a smaller one", at)
            return Scalar(start, start, str(scalar), isinstance(scalar, int))
        if item is None or (isinstance(item, float) and isfinite(item)):
            return Scalar(start, start, "" if item is None else repr(item), True)
        if is_pysmt(item) or (callable(item) and not isinstance(item, type)):
            self.objects[at] = item
            return Scalar(start, start, "1", True)
        if isinstance(item, Mapping):
            places = [(key, part, f"{path}[{key!r}]") for key, part in item.items()]
            return Map(start, [(self._node(k, p, depth + 1), self._node(v, p, depth + 1)) for k, v, p in places])
        if isinstance(item, set | frozenset):
            raise InputError("a set has no order; give a list", at)
        if isinstance(item, Iterable) and not isinstance(item, bytes):
            most = limits.DOMAIN_VALUES if isinstance(item, range) else limits.SUPPORT_ROWS
            items = list(islice(item, most + 1))
            if len(items) > most:
                raise InputError(f"this has over {most:,} items; use fewer", at)
            return List(start, [self._node(part, f"{path}[{i}]", depth + 1) for i, part in enumerate(items)])
        raise InputError(f"{item!r:.60} cannot be used here; give integers, strings, lists and dicts", at)
