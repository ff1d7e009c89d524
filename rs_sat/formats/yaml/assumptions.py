"""What a YAML file leaves open about training: by saying nothing, or in the list `open` that an export writes."""

from __future__ import annotations

from collections.abc import Iterator, Mapping, Sequence
from typing import get_args

from rs_sat.formats.yaml import spelling as spell
from rs_sat.formats.yaml.document import Document
from rs_sat.formats.yaml.nodes import Node
from rs_sat.language.names import split_name
from rs_sat.model.assumptions import Assumption, Reading
from rs_sat.model.classes import EXACT_MATCH
from rs_sat.model.task import Task

_KEYS = ("assumed", "otherwise", "reading", "sample_size", "label_groups")
_READINGS: tuple[Reading, ...] = ("unknown", *get_args(Reading))
_SETTLED_BY: dict[Reading, tuple[str, ...]] = {
    "per-slot": ("architecture",),
    "joint": ("architecture",),
    "learnt": ("match", "label_layer"),
    "sample": ("support", "subsample"),
}
_ONE_DETECTOR = Assumption(
    "one network reads all the `bool` slots alike",
    "each slot has a detector of its own",
    "give --architecture shared or --architecture per-slot, or the key `architecture`",
    "per-slot",
    ("architecture",),
)


def left_open(doc: Document, fields: Mapping[str, Node], task: Task) -> tuple[Assumption, ...]:
    found = list(listed(doc, fields, [label.name for label in task.labels]))
    stems = {split_name(slot.name)[0] for slot, kind in zip(task.slots, task.slot_types, strict=True) if kind == "bool"}
    if len(stems) > 1 and not {"architecture", "examples"} & fields.keys():
        found.append(_ONE_DETECTOR)
    if "classes" in fields and not {"match", "label_layer"} & fields.keys():
        found.append(EXACT_MATCH)
    return tuple(found)


def listed(doc: Document, fields: Mapping[str, Node], labels: Sequence[str] = ()) -> tuple[Assumption, ...]:
    return tuple([_entry(doc, node, set(labels)) for node in doc.items(fields.get("open"), "assumptions")])


def _entry(doc: Document, node: Node, labels: set[str]) -> Assumption:
    fields = doc.fields(node, "an entry of `open`", _KEYS, required=_KEYS[:2])
    reading = doc.word(fields.get("reading"), _READINGS, "reading")
    size = doc.value(fields["sample_size"]) if "sample_size" in fields else 0
    if not isinstance(size, int) or (reading == "sample" and size < 1):
        raise doc.error("the reading `sample` needs `sample_size`, a number of worlds from 1", node)
    lists = doc.items(fields.get("label_groups"), "lists of labels")
    groups = tuple([tuple(map(doc.name, doc.items(each, "labels"))) for each in lists])
    if (reading == "labels-alone" and not groups) or not all(labels.issuperset(group) for group in groups):
        raise doc.error("this entry needs `label_groups` that are lists of the Task's labels", node)
    texts = [doc.name(fields[key], "a clause") for key in _KEYS[:2]]
    settle = "delete its entry under `open` in the file, if it holds"
    return Assumption(texts[0], texts[1], settle, reading, _SETTLED_BY.get(reading, ()), size, groups)


def entries(assumptions: Sequence[Assumption]) -> Iterator[str]:
    """The lines of the list `open`."""
    for each in assumptions:
        yield f"- assumed: {spell.value(each.assumed)}"
        yield f"  otherwise: {spell.value(each.otherwise)}"
        yield f"  reading: {each.reading}"
        if each.sample_size:
            yield f"  sample_size: {each.sample_size}"
        if each.label_groups:
            yield f"  label_groups: [{', '.join(map(spell.row, each.label_groups))}]"
