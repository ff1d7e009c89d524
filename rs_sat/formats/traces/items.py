"""Traces of items, for `identify`: each becomes one example of a Task that is unrolled to the longest."""

from __future__ import annotations

from dataclasses import replace
from itertools import product

from rs_sat.errors import InputError
from rs_sat.formats.items.examples import read_examples
from rs_sat.formats.tables.memory import Snapshot
from rs_sat.formats.traces.table import TraceTable
from rs_sat.model import ops
from rs_sat.model.expr import Expr, Variable
from rs_sat.model.items import Examples
from rs_sat.model.lengths import ABSENT, Lengths, absent
from rs_sat.model.problem import Formula, Label
from rs_sat.model.rewrite import clamped, substitute
from rs_sat.model.task import Task


def read_item_traces(source: object, task: Task) -> tuple[Task, Examples]:
    if not isinstance(source, str | Snapshot):
        raise InputError("traces of items are one table, with a row for each step and the columns `trace` and `label`")
    assert task.traces is not None
    table = TraceTable(task, source)
    given = list(table.traces(of_items=True))
    if not given[0].labels:
        raise InputError("no column holds the labels of the traces; call it `label`", table.header_place)
    longest, every = max(len(each.steps) for each in given), task.traces.supervised == "every"
    flat = unrolled(task, longest)
    columns: list[list[object]] = [
        [each.steps[step][slot] if step < len(each.steps) else None for each in given]
        for slot, step in product(range(len(task.slots)), range(longest))
    ]
    for step, label in product(range(longest) if every else [None], range(len(task.traces.automaton.names))):
        keys = [(len(each.steps) - 1 if step is None else step, label) for each in given]
        columns.append([each.labels[k][0] if k in each.labels else None for each, k in zip(given, keys, strict=True)])
    titles = [*[slot.name for slot in flat.slots], *[label.name for label in flat.labels], "count"]
    examples = read_examples(Snapshot([*columns, [each.rows for each in given]], titles), flat)
    return flat, examples._replace(use=table.use)


def unrolled(task: Task, longest: int) -> Task:
    """Each slot becomes an array with a place for each step. The state stays as it is past the end of a trace."""
    assert task.traces is not None
    automaton, slots = task.traces.automaton, list[Variable]()
    for slot, step in product(task.slots, range(longest)):
        slots.append(Variable(len(slots), f"{slot.name}[{step}]", (*slot.domain, ABSENT) if step else slot.domain))
    states: list[Expr] = [ops.const(0)]
    for step in range(longest):
        shown = {slot.index: clamped(slots[slot.index * longest + step], slot.domain) for slot in task.slots}
        [letter] = substitute([automaton.letter.expr], shown)
        moved = ops.select(states[-1], [ops.select(letter, list(map(ops.const, row))) for row in automaton.moves])
        states.append(ops.ite(absent(slots[step]), states[-1], moved))
    outputs = [output or automaton.outputs[-1] for output in automaton.outputs]  # no trace ends in a start with none
    labels = [
        Label(f"y{step}_{label}", Formula(ops.select(state, [ops.const(output[label]) for output in outputs])))
        for step, state in enumerate(states[1:] if task.traces.supervised == "every" else states[-1:])
        for label in range(len(automaton.names))
    ]
    kinds = tuple([kind for kind in task.slot_types for _ in range(longest)])
    labelled = Formula(Lengths(slots).gapless)
    return replace(task, slots=tuple(slots), slot_types=kinds, labels=tuple(labels), labelled=labelled, traces=None)
