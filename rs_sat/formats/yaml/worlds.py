"""Reading the worlds in a Task file: the rows of its support, and its annotations."""

from __future__ import annotations

from collections import Counter
from collections.abc import Sequence
from operator import getitem
from typing import Any

from rs_sat.errors import Location, suggestion
from rs_sat.formats.yaml import common
from rs_sat.formats.yaml.document import Document, is_null
from rs_sat.formats.yaml.nodes import Map, Node, Row, Scalar
from rs_sat.model.expr import Value, Variable
from rs_sat.model.problem import Label
from rs_sat.model.rows import RowCounts
from rs_sat.model.task import Annotation, World


class Worlds:
    """Reads worlds. It remembers how values were spelt, so most rows of a long list are one split and some lookups."""

    def __init__(self, doc: Document, slots: tuple[Variable, ...]) -> None:
        self.doc = doc
        self.slots = slots
        self._every_slot = tuple(range(len(slots)))
        self._index = {slot.name: slot.index for slot in slots}
        domains = {id(slot.domain): slot.domain for slot in slots}
        values = {key: {value: value for value in domain} for key, domain in domains.items()}
        spellings: dict[int, dict[str, Value]] = {key: {} for key in domains}
        self._values = [values[id(slot.domain)] for slot in slots]
        self._spellings = [spellings[id(slot.domain)] for slot in slots]

    def world(self, node: Node) -> World:
        words = node.inside.split(",") if isinstance(node, Row) else []
        if words and len(words) == len(self.slots):
            try:
                return tuple(map(getitem, self._spellings, words))
            except KeyError:
                pass
        world = tuple(
            common.value_of(self.doc, item, known, f"a value of the slot {slot.name!r}")
            for item, slot, known in zip(self._items(node), self.slots, self._values, strict=True)
        )
        for spellings, word, value in zip(self._spellings, words, world, strict=False):
            spellings[word] = value
        return world

    def _items(self, node: Node) -> list[Node]:
        if isinstance(node, Map):
            given = self.doc.fields(node, "a world", self._index, required=list(self._index))
            return [given[name] for name in self._index]
        if isinstance(node, Scalar):
            raise self.doc.mismatch(node, "a world", "write each as a list of values, as in [[0, 1], [1, 1]]")
        items = node.items
        if len(items) != len(self.slots):
            order = ", ".join(slot.name for slot in self.slots[:8]) + (", ..." if len(self.slots) > 8 else "")
            cause = f"this world has {len(items)} values for {len(self.slots)} slots"
            raise self.doc.error(f"{cause}; give one flat list in the order {order}", node)
        return items

    def annotation(self, node: Node) -> Annotation:
        entries = self.doc.entries(node, "an annotation") if isinstance(node, Map) else {}
        if entries.keys() <= self._index.keys() and all(isinstance(value, Scalar) for _, value in entries.values()):
            return Annotation(self.world(node), self._every_slot)
        fields = self.doc.fields(node, "an annotation", ("world", "slots"), required=["world"])
        if "slots" not in fields:
            return Annotation(self.world(fields["world"]), self._every_slot)
        chosen = {index for item in self.doc.items(fields["slots"], "slots") for index in self._named(item)}
        return Annotation(self.world(fields["world"]), tuple(sorted(chosen)))

    def _named(self, node: Node) -> list[int]:
        """One slot, or all those of an array or of one of its rows."""
        name = self.doc.name(node, "the name of a slot")
        if name in self._index:
            return [self._index[name]]
        found = [slot.index for slot in self.slots if slot.name.startswith(f"{name}[")]
        if not found:
            raise self.doc.error(f"unknown slot {name!r}; {suggestion(name, self._index)}", node)
        return found

    def row(self, node: Node) -> tuple[World, dict[str, Node]]:
        """A world, and any `count` and `label` beside it: `{world: [1, 2], count: 5}`, or `{a: 1, b: 2, count: 5}`."""
        if not isinstance(node, Map):
            return self.world(node), {}
        entries = self.doc.entries(node, "a row")
        more = {name: value for name, (_, value) in entries.items() if name in ("count", "label")}
        if "world" in entries and not isinstance(entries["world"][1], Scalar):
            return self.world(self.doc.fields(node, "a row", ("world", "count", "label"))["world"]), more
        more = {name: value for name, value in more.items() if name not in self._index}
        return self.world(Map(node.start, [pair for name, pair in entries.items() if name not in more])), more


def listed_rows(
    doc: Document, nodes: Sequence[Node], reader: Worlds, labels: Sequence[Label]
) -> tuple[tuple[World, ...], RowCounts]:
    """The distinct worlds of a list, in order, and what else its rows say."""
    if not any(isinstance(node, Map) for node in nodes):  # the usual list spares loading the reader of tables
        counts = Counter(worlds := list(map(reader.world, nodes)))
        first = dict(zip(reversed(worlds), reversed(range(len(worlds))), strict=True))
        return tuple(counts), RowCounts({world: rows for world, rows in counts.items() if rows > 1}, positions=first)
    from rs_sat.formats.tables.labels import LabelColumn
    from rs_sat.formats.tables.rows import RowCollector

    def place(row: int) -> tuple[int, Location]:
        location = doc.location(nodes[row])
        return location.line or row, location

    def cell(node: Node | None) -> Any:
        if node is None or isinstance(node, Scalar):
            return None if node is None or is_null(node) else node.text
        if isinstance(node, Map):
            return {name: cell(value) for name, (_, value) in doc.entries(node, "a map of labels").items()}
        return list(map(cell, node.items))

    found = list(map(reader.row, nodes))
    worlds, rows = [world for world, _ in found], RowCollector()
    column = LabelColumn("label", range(len(labels)), labels, reader.slots)
    wrong = column.wrong([cell(more.get("label")) for _, more in found], worlds, place)
    rows.first_wrong = column.first_wrong
    rows.add(worlds, wrong, [cell(more["count"]) if "count" in more else 1 for _, more in found], place)
    support, table = rows.finish()
    if table.bad_count:  # here, unlike in a table, `count` can mean nothing else
        raise table.bad_count
    return support, table
