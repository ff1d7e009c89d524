"""How an input was understood, and what about it looks unintended."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass, field, replace
from itertools import groupby, islice
from random import Random
from typing import Any, Unpack

from rs_sat import tuning
from rs_sat.analyses.command import Call, Command, Input, Section
from rs_sat.analyses.options import Options
from rs_sat.analyses.result import Mapping, Result, Summary
from rs_sat.diagrams.count import count_by_structure
from rs_sat.engines.engine import Kind
from rs_sat.engines.valid import ValidMappings
from rs_sat.errors import GaveUp
from rs_sat.language.unparse import spelt
from rs_sat.lowering.architectures import architecture_of
from rs_sat.lowering.architectures.layout import Layout
from rs_sat.lowering.knowledge import Knowledge
from rs_sat.lowering.lowering import Lowering
from rs_sat.lowering.worlds import find_world, listed_support, some_worlds, unseen_values
from rs_sat.model import ops
from rs_sat.model.classes import class_table_of, observed_classes_of
from rs_sat.model.digits import readable
from rs_sat.model.expr import Value
from rs_sat.model.lengths import ABSENT, by_name
from rs_sat.model.names import first_few
from rs_sat.model.presolve import presolve
from rs_sat.model.problem import Formula, Problem
from rs_sat.model.rewrite import substitute
from rs_sat.model.task import Task, World
from rs_sat.model.traces import Traces
from rs_sat.render import words
from rs_sat.render.words import (
    amount,
    assignment,
    domain,
    listed,
    some,
    under,
)
from rs_sat.runtime.job import Job

_EXAMPLES = 5


@dataclass(frozen=True)
class State:
    """`moves` has the number of the next state for each kind of step, which is named by one of its worlds."""

    labels: dict[str, Value]
    moves: dict[str, int]

    def in_words(self, number: int) -> str:
        moves = [f"to {target} on steps like {{{step}}}" for step, target in self.moves.items() if target != number]
        return (
            f"{number} ({words.world(self.labels) if self.labels else 'start'}): {'; '.join(some(moves, 4)) or 'stays'}"
        )


@dataclass(frozen=True, kw_only=True, repr=False)
class Description(Result):
    """How an input was understood. A Problem has constraints and no slots; a Task has the reverse."""

    outputs: int | None = None  # None under `joint`, when the size of the support is not known
    sharing: str = ""  # in words: which tables there are, and which slots use them
    types: dict[str, tuple[Value, ...]] = field(
        default_factory=dict
    )  # for a Problem: "concepts", and each hidden variable
    slots: dict[str, str] = field(default_factory=dict)  # slot to type
    lengths: dict[str, tuple[int, int]] = field(default_factory=dict)  # of each varying array: least and most
    labels: dict[str, str] = field(default_factory=dict)  # name to rule
    defines: tuple[tuple[str, str], ...] = ()  # name and rule
    constraints: tuple[str, ...] = ()
    intended: Mapping | None = None
    worlds: int | None = None
    support_size: int | None = None
    support_size_kind: Kind = "exact"
    annotated: int = 0
    automaton: tuple[State, ...] = ()  # of a Task of traces: the minimal one, which starts in the first state
    examples: tuple[tuple[dict[str, Value], dict[str, Value]], ...] = ()  # a world and its labels
    warnings: tuple[str, ...] = ()

    with_learnt_layer = with_test = True
    _counts = ("outputs", "worlds", "support_size")

    @property
    def is_known(self) -> bool:
        return not self.stopped or bool(self.types)

    def _summary(self) -> Summary:
        if not self.is_known:
            return Summary("Unknown: the input was not fully examined.")
        rows = under("warnings", self.warnings)
        rows += under("types", some([f"{name}: {domain(values)}" for name, values in self.types.items()]))
        runs = groupby(self.slots, self.slots.__getitem__)
        rows += under("slots", some([f"{listed(list(names))}: {kind}" for kind, names in runs]))
        rows += under("lengths", [f"{name}: {least} to {most}" for name, (least, most) in self.lengths.items()])
        rows += under("defines", some([f"{name}: {rule}" for name, rule in self.defines]))
        rows += under("labels", some([f"{name}: {rule}" for name, rule in self.labels.items()]))
        rows += under("automaton", some([state.in_words(number) for number, state in enumerate(self.automaton)]))
        if self.sharing:
            rows.append(("sharing", self.sharing))
        if self.intended:
            rows.append(("intended", assignment(self.intended, " -> ")))
        rows += under("constraints", some(self.constraints))
        if self.scope.architecture and any(text.endswith(" is pinned") for text in self.constraints):
            rows.append(("", "(a pinned output is fixed to its intended concept)"))
        if self.worlds is not None:
            rows.append(("worlds", f"{readable(self.worlds)}, {self._support_in_words()}"))
        if self.annotated:
            rows.append(("annotated", amount(self.annotated, "world")))
        rows += under("examples", ["  =>  ".join(map(words.world, example)) for example in self.examples])
        sizes = [amount(len(self.slots), "slot")] if self.scope.architecture else []
        sizes += [] if self.outputs is None else [amount(self.outputs, "output")]
        return Summary(f"A {'Task' if self.scope.architecture else 'Problem'} with {' and '.join(sizes)}.", rows)

    def _support_in_words(self) -> str:
        if self.support_size is None:
            return "of which an unknown number are in the support"
        hedge = {"exact": "", "approximate": "about ", "lower-bound": "at least "}[self.support_size_kind]
        return f"with {hedge}{readable(self.support_size)} in the support"

    def own_json(self) -> dict[str, Any]:
        examples = [{"world": world, "labels": labels} for world, labels in self.examples]
        status = {"status": "unknown"} if self.stopped else {}
        return status | super().own_json() | {"defines": dict(self.defines), "examples": examples}


def describe(source: Input, **options: Unpack[Options]) -> Description:
    """Says how the input was understood."""
    return Call(_describe, Description(), source, options).wait()


def _describe(valid: ValidMappings, job: Job) -> Description:
    warnings = [f"the intended mapping is invalid: {cause}" for cause in [valid.violation()] if cause]
    model = valid.untested.model
    if isinstance(model, Problem):
        return _describe_problem(model, warnings)
    return _describe_task(model, warnings, job)


def _describe_problem(problem: Problem, warnings: list[str]) -> Description:
    read = 0
    for constraint in problem.constraints:
        read |= constraint.expr.scope
    if free := [output.name for output in problem.outputs if not read >> output.index & 1]:
        warnings.append(f"no constraint restricts {first_few(free)}")
    warnings += [f"the constraint {spelt(c)} always holds" for c in problem.constraints if c.expr is ops.TRUE]
    domains = {id(output.domain): output.domain for output in problem.outputs}.values()
    concepts = tuple(dict.fromkeys(value for domain in domains for value in domain))
    return Description(
        outputs=len(problem.outputs),
        types={"concepts": concepts} | {hidden.name: hidden.domain for hidden in problem.hidden},
        slots={},
        labels={},
        defines=_defines(problem),
        constraints=tuple(map(spelt, problem.constraints)),
        intended=Lowering(problem).named(problem.intended),
        warnings=tuple(warnings),
    )


def _labels(task: Task) -> dict[str, str]:
    if table := class_table_of(task) or observed_classes_of(task):
        return {table.label.name: table.title}
    return {y.name: _rule(task, y.value) + (f" (where {spelt(y.when)})" if y.when else "") for y in task.labels}


def _rule(task: Task, label: Formula) -> str:
    """An item of a list label may exist for only some lengths of a varying array, and is then given for those."""
    if label.text or not task.lengths:
        return spelt(label)
    shapes: dict[str, list[str]] = {}
    for shape in task.lengths.shapes():
        there = {slot.index: ops.var(slot) for slot in shape.present}
        gone = {slot.index: ops.const(ABSENT) for slot in shape.lacking}
        shapes.setdefault(spelt(Formula(substitute([label.expr], there | gone)[0])), []).append(str(shape))
    if shapes.pop(spelt(Formula(ops.const(ABSENT))), None) is None:
        return spelt(label)
    return "; ".join(some([f"{rule} where {' or '.join(some(where, 4))}" for rule, where in shapes.items()], 4))


def _describe_task(task: Task, warnings: list[str], job: Job) -> Description:
    knowledge, slots = Knowledge(task), [slot.name for slot in task.slots]
    architecture = architecture_of(task)
    outputs = len(architecture.outputs) if isinstance(architecture, Layout) else None
    known = Description(
        outputs=outputs,
        sharing=architecture.sharing(),
        types=task.types,
        slots=dict(zip(slots, task.slot_types, strict=True)),
        lengths={array.name: (array.shortest, len(array.slots)) for array in task.lengths.arrays},
        labels=_labels(task),
        constraints=(*[f"{pin.text} is pinned" for pin in task.pins], *[text.text for text in task.constraints]),
        defines=_defines(task),
        worlds=task.world_total,
        annotated=len({each.world for each in task.annotated}),
    )
    if task.traces is not None:
        return replace(_with_automaton(known, task, task.traces), warnings=(*warnings, *_trace_warnings(task.traces)))
    job.known(known)
    worlds = _examples(task, job.seed)
    size, kind = _support_size(task, len(worlds))
    known = replace(
        known,
        outputs=size if outputs is None and kind == "exact" else outputs,
        support_size=size,
        support_size_kind=kind,
        examples=tuple([(by_name(task.slots, w), by_name(task.labels, knowledge.label(w))) for w in worlds]),
    )
    job.known(known)
    return replace(known, warnings=(*warnings, *_warnings(knowledge, worlds)))


def _with_automaton(known: Description, task: Task, traces: Traces) -> Description:
    automaton = traces.automaton
    steps = [words.world(by_name(task.slots, world)) for world in automaton.examples]
    states = [
        State(dict(zip(automaton.names, output, strict=False)), dict(zip(steps, moves, strict=True)))
        for output, moves in zip(automaton.outputs, automaton.moves, strict=True)
    ]
    labels = dict(traces.written.formulas) or {"label": "the output of the automaton's last state"}
    size = task.world_total if task.rows is None else len(task.rows)
    return replace(known, labels=labels, automaton=tuple(states), support_size=size)


def _trace_warnings(traces: Traces) -> Iterator[str]:
    for label, name in enumerate(traces.automaton.names):
        if len({output[label] for output in traces.automaton.outputs if output}) == 1:
            yield f"the label {name!r} is the same on every trace"


def _defines(model: Problem | Task) -> tuple[tuple[str, str], ...]:
    return tuple([(name, spelt(Formula(ops.TRUE, text))) for name, text in model.defines])


def _examples(task: Task, seed: int) -> Sequence[World]:
    if task.rows is not None:
        return task.rows[:_EXAMPLES]
    random = Random(seed)
    worlds = listed_support(task, 5000)
    if worlds is not None:
        return [worlds[i] for i in sorted(random.sample(range(len(worlds)), min(_EXAMPLES, len(worlds))))]
    if task.condition is not None and task.condition.expr is not task.lengths.gapless:
        return list(islice(some_worlds(task.slots, [task.condition.expr]), _EXAMPLES))
    return [task.lengths.drawn(random) for _ in range(_EXAMPLES)]


def _support_size(task: Task, found: int) -> tuple[int, Kind]:
    if task.condition is None:
        return task.world_total if task.rows is None else len(task.rows), "exact"
    with suppress(GaveUp):
        return count_by_structure(presolve(task.slots, [task.condition.expr]), tuning.SUPPORT_SIZE_UNITS), "exact"
    return found, "exact" if found < _EXAMPLES else "lower-bound"


def _warnings(knowledge: Knowledge, examples: Sequence[World]) -> Iterator[str]:
    task = knowledge.task
    if not examples:
        yield "the support is empty, so the labels rule out no mapping"
        return
    read = 0
    for i, (label, value) in enumerate(zip(task.labels, knowledge.label(examples[0]), strict=True)):
        for _, rule in task.lengths.cases(label.value.expr):
            read |= rule.scope
        if value != ABSENT and all(knowledge.label(world)[i] == value for world in task.rows or examples):
            other = ops.ne(label.value.expr, ops.const(value))
            if task.rows is not None or find_world(task.slots, [knowledge.condition, other]) is None:
                yield f"the label {label.name!r} is constant: it is {value} on every world of the support"
    if ignored := [slot.name for slot in task.slots if not read >> slot.index & 1 and len(slot.domain) > 1]:
        yield f"no label depends on {first_few(ignored)}"
    together: dict[str, list[int]] = {}
    for slot, type_name in zip(task.slots, task.slot_types, strict=True):
        together.setdefault(slot.name if task.architecture == "per-slot" else type_name, []).append(slot.index)
    for name, values in zip(together, unseen_values(task, list(together.values())), strict=True):
        if values:
            yield f"values of {name} that are never seen in the support: {first_few(values)}"


COMMAND = Command(describe, section=Section("task", "The task as it was understood", turn=10, with_test=True))
