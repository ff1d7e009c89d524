"""Reading the worlds in a Task file: the rows of its support, and its annotations."""

from __future__ import annotations

from collections import Counter
from collections.abc import Sequence
from dataclasses import replace
from itertools import zip_longest
from operator import getitem
from typing import Any

from rs_sat.errors import Location, suggestion
from rs_sat.formats.support import Rules
from rs_sat.formats.yaml import common
from rs_sat.formats.yaml.document import Document, is_null
from rs_sat.formats.yaml.nodes import Map, Node, Row, Scalar
from rs_sat.language.names import array_shapes
from rs_sat.model.expr import Value, Variable
from rs_sat.model.lengths import ABSENT, Lengths, VaryingArray, is_optional, misfit
from rs_sat.model.rows import RowCounts, TableUse
from rs_sat.model.task import Annotation, World


class Worlds:
    """Reads worlds. It remembers how values were spelt, so most rows of a long list are one split and some lookups."""

    def __init__(self, doc: Document, slots: tuple[Variable, ...]) -> None:
        self.doc = doc
        self.slots = slots
        self._every_slot = tuple(range(len(slots)))
        self._index = {slot.name: slot.index for slot in slots}
        self._varying = {array.name: array for array in Lengths(slots).arrays}
        self._arrays = {stem: shape for stem, shape in array_shapes(self._index).items() if shape}
        domains = {id(slot.domain): slot.domain for slot in slots}
        values = {key: {value: value for value in domain if value != ABSENT} for key, domain in domains.items()}
        spellings: dict[int, dict[str, Value]] = {key: {} for key in domains}
        self._values = [values[id(slot.domain)] for slot in slots]
        self._spellings = [spellings[id(slot.domain)] for slot in slots]

    def world(self, node: Node) -> World:
        words = node.inside.split(",") if isinstance(node, Row) and not self._varying else []
        if words and len(words) == len(self.slots):
            try:
                return tuple(map(getitem, self._spellings, words))
            except KeyError:
                pass
        world = tuple(
            ABSENT if item is None else common.value_of(self.doc, item, known, f"a value of the slot {slot.name!r}")
            for item, slot, known in zip(self._items(node), self.slots, self._values, strict=True)
        )
        for spellings, word, value in zip(self._spellings, words, world, strict=False):
            spellings[word] = value
        return world

    def _items(self, node: Node) -> Sequence[Node | None]:
        """The value of each slot, or None where it is absent."""
        if isinstance(node, Map):
            return self._by_name(node)
        if isinstance(node, Scalar):
            raise self.doc.mismatch(node, "a world", "write each as a list of values, as in [[0, 1], [1, 1]]")
        items = node.items
        if self._varying:
            array, *others = self._varying.values()
            if others or not all(isinstance(item, Scalar) for item in items):
                raise self.doc.error(f"give this world as a map, as in {{{array.name}: [...]}}", node)
            length = len(items) - len(self.slots) + len(array.slots)
            self._check_length(array, max(length, 0), node)
            end = array.span.start + length
            return [*items[:end], *[None] * (len(array.slots) - length), *items[end:]]
        if len(items) != len(self.slots):
            order = ", ".join(slot.name for slot in self.slots[:8]) + (", ..." if len(self.slots) > 8 else "")
            cause = f"this world has {len(items)} values for {len(self.slots)} slots"
            raise self.doc.error(f"{cause}; give one flat list in the order {order}", node)
        return items

    def _by_name(self, node: Map) -> list[Node | None]:
        """An array may be given whole, as in `{x: [1, 2]}`."""
        given: dict[str, Node] = {}
        for name, value in self.doc.fields(node, "a world", self._index | self._arrays).items():
            if name in self._varying:
                self._check_length(self._varying[name], len(self.doc.items(value, "values")), value)
            for key, part in self._elements(name, value, self._arrays.get(name, ())):
                if given.setdefault(key, part) is not part:
                    raise self.doc.error(f"this world gives {key!r} twice; remove one", part)
        items = [given.get(name) for name in self._index]
        for slot, item, following in zip_longest(self.slots, items, self.slots[1:]):
            ends = is_optional(slot) and not (following and is_optional(following) and following.name in given)
            if item is None and not ends:
                raise self.doc.error(f"a world needs the key {slot.name!r}; add it", node)
        return items

    def _elements(self, name: str, node: Node, shape: Sequence[int]) -> list[tuple[str, Node]]:
        if not shape:
            return [(name, node)]
        items = self.doc.items(node, "values")
        if len(items) != shape[0] and name not in self._varying:
            raise self.doc.error(f"this list has {len(items)} values, and {name} has {shape[0]}; correct it", node)
        return [pair for i, item in enumerate(items) for pair in self._elements(f"{name}[{i}]", item, shape[1:])]

    def _check_length(self, array: VaryingArray, length: int, node: Node) -> None:
        if length not in array.lengths:
            raise self.doc.error(misfit(array.name, length, array.shortest, len(array.slots)), node)

    def annotation(self, node: Node) -> Annotation:
        entries = self.doc.entries(node, "an annotation") if isinstance(node, Map) else {}
        if all(self._is_slot(name, value) for name, (_, value) in entries.items()):
            return Annotation(self.world(node), self._every_slot)
        fields = self.doc.fields(node, "an annotation", ("world", "slots"), required=["world"])
        if "slots" not in fields:
            return Annotation(self.world(fields["world"]), self._every_slot)
        chosen = {index for item in self.doc.items(fields["slots"], "slots") for index in self._named(item)}
        return Annotation(self.world(fields["world"]), tuple(sorted(chosen)))

    def _is_slot(self, key: str, value: Node) -> bool:
        """Whether an entry of a map gives a slot or an array. `world: [...]` is always the whole world."""
        return key in self._index if isinstance(value, Scalar) else key in self._arrays and key != "world"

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
        more = {name: value for name, value in more.items() if name not in self._index and name not in self._arrays}
        return self.world(Map(node.start, [pair for name, pair in entries.items() if name not in more])), more


def listed_rows(
    doc: Document, nodes: Sequence[Node], reader: Worlds, rules: Rules
) -> tuple[tuple[World, ...], RowCounts]:
    """The distinct worlds of a list, in order, and what else its rows say."""
    if not any(isinstance(node, Map) for node in nodes):  # the usual list spares loading the reader of tables
        worlds = list(map(reader.world, nodes))
        repeats = Counter(worlds)
        first = dict(zip(reversed(worlds), reversed(range(len(worlds))), strict=True))
        return tuple(repeats), RowCounts({world: rows for world, rows in repeats.items() if rows > 1}, positions=first)
    from rs_sat.formats.tables.labels import AS_KNOWN, LabelColumn
    from rs_sat.formats.tables.rows import RowCollector, uncounted
    from rs_sat.formats.tables.support import supervision
    from rs_sat.model.columns import places_of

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
    labels = [cell(more["label"]) if "label" in more else AS_KNOWN for _, more in found]
    counts = [cell(more["count"]) if "count" in more else 1 for _, more in found]
    columns = [(LabelColumn("label", range(len(rules.labels)), rules.labels), labels, place)] if rules.labels else []
    if not columns and (labelled := [node for node, (_, more) in zip(nodes, found, strict=True) if "label" in more]):
        raise doc.error("the labels of a test follow from the rules; remove `label` from this row", labelled[0])
    findings = supervision(worlds, places_of(reader.slots, worlds), uncounted(counts), rules, columns)
    rows.first_wrong = next((column.first_wrong for column, _, _ in columns), None)
    rows.add(worlds, findings.wrong, counts, place, findings.left_out)
    support, table = rows.finish()
    if table.bad_count:  # here, unlike in a table, `count` can mean nothing else
        raise table.bad_count
    use = TableUse(doc.file.name, rows.used, tuple(rows.left_out.items()))
    use.check(place(0)[1])
    return support, replace(table, use=use if use.left_out else None)
