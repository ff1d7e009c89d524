"""The key `examples` of a Task file, which lists the rows of each class in the place of `label` and `support`."""

from __future__ import annotations

from collections.abc import Iterator, Mapping
from dataclasses import replace

from rs_sat import limits
from rs_sat.formats.classes.examples import Example, with_examples
from rs_sat.formats.yaml.document import Document
from rs_sat.formats.yaml.nodes import Map, Node
from rs_sat.formats.yaml.worlds import Worlds
from rs_sat.model.oracle import NO_LABEL
from rs_sat.model.task import Task

_NEED_RULES = ("label", "classes", "labelled", "support")


def with_listed_examples(task: Task, doc: Document, fields: Mapping[str, Node], worlds: Worlds) -> Task:
    for key in _NEED_RULES:
        if key in fields:
            raise doc.error(f"`examples` already gives the rows and their classes; remove `{key}`", fields[key])
    if "label_layer" in fields and task.label_layer == "given":
        raise doc.error("`examples` has no rules, so its label layer is learnt; remove this", fields["label_layer"])
    if task.lengths:
        raise doc.error("under `examples` no array can vary in length; give each one length", fields["slots"])
    if "architecture" not in fields:
        task = replace(task, architecture="per-slot")
    examples = list(_examples(doc, fields["examples"], worlds))
    if not examples:
        raise doc.error("there are no examples; list the rows of each class", fields["examples"])
    if sum(example.rows for example in examples) > limits.ROW_TOTAL:
        raise doc.error(f"the counts add up to over {limits.ROW_TOTAL:,} rows; scale them down", fields["examples"])
    return with_examples(task, examples)


def _examples(doc: Document, node: Node, worlds: Worlds) -> Iterator[Example]:
    if not isinstance(node, Map):
        raise doc.mismatch(node, "a map from each class to its rows", "write it as in {cat: [[1, 0], [1, 1]]}")
    position = 0
    for key, rows in node.pairs:
        name = doc.value(key)
        if name == NO_LABEL:
            raise doc.error(f"the name {name!r} stands for a world that has no class; rename this class", key)
        for row in doc.items(rows, "worlds"):
            world, beside = worlds.row(row)
            if "label" in beside:
                raise doc.error("this row has the class that it is listed under; remove `label`", row)
            count = doc.value(beside["count"]) if "count" in beside else 1
            if not isinstance(count, int) or count < 1:
                raise doc.error("this count is not a number of rows; write a whole number from 1 on", row)
            yield Example(world, name, position, count)
            position += 1
