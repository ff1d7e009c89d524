"""What makes a Task file one of traces, and writing that part of it again."""

from __future__ import annotations

from collections.abc import Iterator, Mapping
from dataclasses import replace

from rs_sat.errors import InputError, Location
from rs_sat.formats import files
from rs_sat.formats.options import Options
from rs_sat.formats.traces.listed import from_list
from rs_sat.formats.traces.rules import read_rule
from rs_sat.formats.yaml import spelling as spell
from rs_sat.formats.yaml.document import Document
from rs_sat.formats.yaml.nodes import List, Node, Row, Scalar
from rs_sat.formats.yaml.worlds import Worlds
from rs_sat.language.names import Names
from rs_sat.model.evaluate import evaluate
from rs_sat.model.task import Task
from rs_sat.model.traces import SUPERVISED, Supervised, Trace, Traces

_NOT_WITH_TRACES = ("label", "classes", "examples", "labelled", "annotated", "hidden", "test_label", "chance")


def with_traces(task: Task, doc: Document, fields: Mapping[str, Node], names: Names, options: Options) -> Task:
    key = "temporal" if "temporal" in fields else "automaton"
    for other in [*_NOT_WITH_TRACES, *["automaton"] * (key == "temporal")]:
        if other in fields:
            raise doc.error(f"`{other}` does not apply to a Task with `{key}`; remove one of the two", fields[other])
    if task.lengths:
        raise doc.error("every step of a trace has the same slots; give each array one length", fields["slots"])
    supervised = options.supervised or doc.word(fields.get("supervised"), SUPERVISED, "kind of supervision")
    task = replace(task, traces=Traces(*read_rule(doc, fields, task, names), supervised))
    node = fields.get("support")
    if node is None or options.support is not None or (isinstance(node, Scalar) and node.text == "all"):
        return task
    if isinstance(node, List | Row):
        return from_list(task, doc, node.items, Worlds(doc, task.slots))
    name = doc.name(node, "`all`, a list of traces or a CSV file")
    if not files.exists(doc.file.beside(name)):
        raise doc.error(f"there is no file {name!r}; give its path from this file's folder", node)
    from rs_sat.formats.traces.table import from_table

    return replace(from_table(task, doc.file.beside(name)), source=task.source._replace(data=name))


def with_supervised(task: Task, supervised: Supervised) -> Task:
    if task.traces is None:
        message = "--supervised applies to a Task with `temporal` or `automaton`; leave it out"
        raise InputError(message, Location(task.source.name))
    if supervised != task.traces.supervised and any(trace.wrong for trace in task.traces.listed or ()):
        message = f"these traces have wrong labels that were read as `{task.traces.supervised}`; give the support again"
        raise InputError(message, Location(task.source.name))
    return replace(task, traces=task.traces._replace(supervised=supervised))


def rule_lines(traces: Traces) -> Iterator[str]:
    formulas, start, edges, outputs = traces.written
    yield from spell.section("temporal", (f"{spell.value(name)}: {spell.line(text)}" for name, text in formulas))
    if not formulas:
        states = ", ".join(f"{spell.value(state)}: {spell.value(output)}" for state, output in outputs)
        lines = spell.section("edges", (f"- {spell.row(edge)}" for edge in edges)) or ["edges: []"]
        yield from spell.section("automaton", [f"start: {spell.value(start)}", *lines, f"outputs: {{{states}}}"])
    yield f"supervised: {traces.supervised}"


def support_lines(traces: Traces) -> list[str]:
    if traces.listed is None:
        return ["support: all"]
    return spell.section("support", (f"- {_spelt(traces, trace)}" for trace in traces.listed)) or ["support: []"]


def _spelt(traces: Traces, trace: Trace) -> str:
    steps = f"[{', '.join(map(spell.row, trace.steps))}]"
    if not trace.wrong:
        return steps if trace.rows == 1 else f"{{trace: {steps}, count: {trace.rows}}}"
    letters = [int(evaluate(traces.automaton.letter.expr, world)) for world in trace.steps]
    labels = ", ".join(map(spell.row, traces.demand(trace, letters).values()))
    return (
        f"{{trace: {steps}, count: {trace.rows}, label: {f'[{labels}]' if traces.supervised == 'every' else labels}}}"
    )
