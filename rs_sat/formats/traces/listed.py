"""Listed traces, from a table with a row for each step or from the list in a Task file."""

from __future__ import annotations

from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import replace
from typing import NamedTuple

from rs_sat.errors import InputError, Location
from rs_sat.formats.yaml.document import Document
from rs_sat.formats.yaml.nodes import List, Map, Node, Row
from rs_sat.formats.yaml.worlds import Worlds
from rs_sat.model.evaluate import Evaluator
from rs_sat.model.expr import Value
from rs_sat.model.rows import RowCounts, TableUse, World
from rs_sat.model.task import Task
from rs_sat.model.traces import Trace


class Given(NamedTuple):
    """A trace as it was read. `labels` has, by step and index, the labels that were given and their places."""

    steps: Sequence[World]
    rows: int
    labels: Mapping[tuple[int, int], tuple[Value, Location]]


def with_listed(task: Task, given: Iterable[Given], use: TableUse | None = None) -> Task:
    assert task.traces is not None
    automaton, letter = task.traces.automaton, Evaluator([task.traces.automaton.letter.expr])
    traces, first = [], None
    for steps, rows, labels in given:
        outputs, wrong = list(automaton.run(int(letter(world)[0]) for world in steps)), []
        for (step, label), (value, place) in sorted(labels.items()):
            if value != outputs[step][label]:
                wrong.append((step, label, value))
                message = f"{automaton.names[label]} is {value} here, but the rule gives {outputs[step][label]}"
                first = first or InputError(message, place)
        traces.append(Trace(tuple(steps), rows, tuple(wrong)))
    blank = replace(task, traces=task.traces._replace(listed=()), table=RowCounts(first_wrong=first, use=use))
    return blank.with_traces(traces)


def from_list(task: Task, doc: Document, items: Sequence[Node], worlds: Worlds) -> Task:
    return with_listed(task, [_item(task, doc, item, worlds) for item in items])


def _item(task: Task, doc: Document, node: Node, worlds: Worlds) -> Given:
    """A list of steps, or {trace: steps, count: n, label: y}. Under `every`, the label is a list with one per step."""
    fields = {"trace": node}
    if isinstance(node, Map):
        fields = doc.fields(node, "a trace", ("trace", "count", "label"), required=["trace"])
    steps = [worlds.world(step) for step in doc.items(fields["trace"], "steps")]
    if not steps:
        raise doc.error("a trace needs at least one step", node)
    rows = doc.value(fields["count"]) if "count" in fields else 1
    if not isinstance(rows, int) or rows < 0:
        raise doc.error("a count is a whole number of 0 or more", fields["count"])
    return Given(steps, rows, dict(_labels(task, doc, fields["label"], len(steps))) if "label" in fields else {})


def _labels(
    task: Task, doc: Document, node: Node, length: int
) -> Iterator[tuple[tuple[int, int], tuple[Value, Location]]]:
    assert task.traces is not None
    steps, names = task.traces.labelled_steps(length), task.traces.automaton.names
    by_step = doc.items(node, "labels, one for each step") if task.traces.supervised == "every" else [node]
    if len(by_step) != len(steps):
        raise doc.error(f"this trace has {length} steps, and each needs a label", node)
    for step, each in zip(steps, by_step, strict=True):
        values = each.items if isinstance(each, List | Row) else [each]
        if len(values) != len(names):
            raise doc.error(f"give one value for each of {', '.join(names)}", each)
        for label, value in enumerate(values):
            yield (step, label), (doc.value(value), doc.location(value))
