"""Writing a Problem or a Task as a file that loads to an equivalent one."""

from __future__ import annotations

from collections.abc import Iterable, Iterator, Sequence
from itertools import groupby

from rs_sat.errors import Declined, InputError, Location
from rs_sat.formats.one_table import as_one_table
from rs_sat.formats.traces.task import rule_lines, support_lines
from rs_sat.formats.yaml import assumptions, spelling as spell
from rs_sat.formats.yaml.common import BOOL
from rs_sat.language.names import array_shapes, element_names, split_name
from rs_sat.language.unparse import unparse
from rs_sat.model import ops
from rs_sat.model.classes import ClassTable, ObservedClasses, class_table_of, observed_classes_of
from rs_sat.model.deployment import Deployment
from rs_sat.model.expr import Value, Variable
from rs_sat.model.oracle import NO_LABEL
from rs_sat.model.problem import Candidate, Formula, Label, Problem, Text
from rs_sat.model.rows import Observed, World, spell_tolerance
from rs_sat.model.task import Annotation, Task


def dump(model: Problem | Task) -> str:
    """The user's own expressions and defines are kept. The notes of the model's reader become comments."""
    notes = [f"# {line}" for note in model.source.notes for line in note.splitlines() if line.isprintable()]
    lines = _problem(as_one_table(model)) if isinstance(model, Problem) else _task(_in_expressions(model))
    return "\n".join([*notes, "format: 1", *lines, ""])


def _in_expressions(task: Task) -> Task:
    try:
        return task if _keeps_class_table(task) or _examples_of(task) else task.written_out()
    except Declined as cause:
        raise InputError(f"this Task cannot be written as a file: {cause}", Location(task.source.name)) from None


def _keeps_class_table(task: Task) -> bool:
    """A condition that refers to the table has no text, unless it says only that a world has a class."""
    table = class_table_of(task)
    whole = table is not None and task.has_label is ops.ne(table.label.value.expr, ops.const(NO_LABEL))
    return whole and (task.condition is None or task.condition.expr is task.has_label)


def _examples_of(task: Task) -> ObservedClasses | None:
    """The observed classes, where the key `examples` can say all that the Task does."""
    return observed_classes_of(task) if task.rows else None


class _Texts:
    """The text of each formula of a model. Those without one are written together, so that they share defines."""

    def __init__(self, model: Problem | Task, variables: Sequence[Variable], formulas: Iterable[object]) -> None:
        roots = list(dict.fromkeys(f.expr for f in formulas if isinstance(f, Formula) and f.text is None))
        domains = {id(variable.domain): variable.domain for variable in variables}
        taken = {value for domain in domains.values() for value in domain if isinstance(value, str)}
        taken.update(name for variable in variables for name in (variable.name, split_name(variable.name)[0]))
        taken.update(name for name, _ in model.defines)
        defines, texts = unparse(roots, taken)
        self._written = dict(zip(roots, texts, strict=True))
        self.defines = spell.section(
            "define", (f"{spell.value(name)}: {spell.line(text)}" for name, text in [*model.defines, *defines])
        )

    def __call__(self, formula: Formula | Text) -> str:
        if isinstance(formula, Text):
            return spell.line(formula.text)
        return spell.line(self._written[formula.expr] if formula.text is None else formula.text)


def _problem(problem: Problem) -> Iterator[str]:
    texts = _Texts(problem, problem.variables, [*problem.constraints, *(c.constraint for c in problem.candidates)])
    yield f"outputs: {spell.row(output.name for output in problem.outputs)}"
    yield f"concepts: {spell.domain(problem.outputs[0].domain if problem.outputs else BOOL)}"
    yield f"intended: {spell.row(problem.intended)}"
    yield f"mappings: {problem.mappings}"
    yield from spell.section("open", assumptions.entries(problem.source.open))
    yield from _hidden(problem.hidden)
    yield from texts.defines
    yield from spell.section("constraints", (f"- {texts(constraint)}" for constraint in problem.constraints))
    yield from spell.section("candidates", _candidates(problem.candidates, texts))


def _hidden(variables: Sequence[Variable]) -> list[str]:
    return spell.section("hidden", (f"{spell.value(each.name)}: {spell.domain(each.domain)}" for each in variables))


def _task(task: Task) -> Iterator[str]:
    classes, examples = class_table_of(task), _examples_of(task)
    labels = [
        *([] if classes or examples else task.labels),
        *(label for each in task.candidates for label in each.labels),
    ]
    labels += (task.test and task.test.labels) or ()
    formulas = [formula for label in labels for formula in (label.value, label.when)]
    labelled = None if classes or examples else task.labelled  # these say themselves which worlds have a label
    if task.lengths and task.has_label is task.lengths.gapless:  # and a varying array that it has no gaps
        labelled = None
    condition = None if task.condition and task.labelled and task.condition.expr is task.has_label else task.condition
    texts = _Texts(task, task.slots + task.hidden_variables, [*formulas, condition, labelled])
    types = task.types
    if types.pop("bool", BOOL) != BOOL:
        raise InputError("in a YAML file the type `bool` is 0 and 1; give this type another name")
    yield from spell.section("types", (f"{spell.value(name)}: {spell.domain(types[name])}" for name in types))
    yield from spell.section("slots", _slots(task)) or ["slots: {}"]
    yield from _hidden(task.hidden_variables)
    yield from texts.defines
    if task.traces:
        yield from rule_lines(task.traces)
    elif not examples:
        yield from _classes(classes) if classes else _labels(task.labels, "label", texts)
    if labelled is not None:
        yield f"labelled: {texts(labelled)}"
    yield f"architecture: {task.architecture}"
    yield f"mappings: {task.mappings}"
    if task.label_layer != "given":
        yield f"label_layer: {task.label_layer}"
    if task.tolerance is not None:
        yield f"tolerance: {spell_tolerance(task.tolerance)}"
    if task.test is not None:
        yield from _test(task, task.test, texts)
    if task.source.chance:
        yield "chance: true"
    yield from spell.section("open", assumptions.entries(task.source.open))
    if task.pins:
        yield f"pins: {spell.row(pin.text for pin in task.pins)}"
    yield from spell.section("constraints", (f"- {texts(constraint)}" for constraint in task.constraints))
    yield from spell.section("candidates", _candidates(task.candidates, texts))
    yield from spell.section("annotated", (f"- {_annotation(entry, task)}" for entry in task.annotated))
    if classes and task.rows == classes.rows and not task.table:
        return
    if task.traces:
        yield from support_lines(task.traces)
    elif examples:
        yield from spell.section("examples", _examples(task, examples))
    elif condition is not None:
        yield from spell.section("support", [f"where: {texts(condition)}"])
    elif task.rows is not None:
        yield from spell.section("support", _rows(task)) or ["support: []"]
    else:
        yield "support: all"


def _test(task: Task, test: Deployment, texts: _Texts) -> Iterator[str]:
    if test.labels is not None:
        first, *rest = _labels(test.labels, "test_label", texts)
        yield from [f"test_{first}", *rest]
    if test.worlds is None:
        yield "test: all"
    else:
        yield from spell.section("test", _rows(task.deployed()))


def _classes(table: ClassTable) -> list[str]:
    rows = (f"{spell.value(name)}: {spell.row(row)}" for name, row in zip(table.names, table.rows, strict=True))
    return [*spell.section("classes", rows), f"match: {table.match}"]


def _examples(task: Task, classes: ObservedClasses) -> Iterator[str]:
    """The rows of each class."""
    sizes: dict[Value, dict[World, int]] = {}
    for world in task.rows or ():
        sizes.setdefault(classes.class_of[world], {})[world] = task.table.counts.get(world, 1)
    for (world, ((_, name),)), rows in task.table.wrong.items():
        sizes[classes.class_of[world]][world] -= rows
        sizes.setdefault(name, {})[world] = rows
    for name, worlds in sizes.items():
        yield f"{spell.value(name)}:"
        for world, rows in worlds.items():
            yield f"  - {spell.row(world)}" if rows == 1 else f"  - {{world: {spell.row(world)}, count: {rows}}}"


def _rows(task: Task) -> Iterator[str]:
    """For each world, a line for its rows with the knowledge's labels, then one for each kind of wrong label."""
    wrong: dict[World, list[tuple[Observed, int]]] = {}
    for (world, observed), rows in task.table.wrong.items():
        wrong.setdefault(world, []).append((observed, rows))
    for world in task.rows or ():
        right = task.table.counts.get(world, 1) - sum(rows for _, rows in wrong.get(world, ()))
        if right or world not in wrong:
            yield f"- {_alone(world, task)}" if right == 1 else f"- {{world: {_world(world, task)}, count: {right}}}"
        for observed, rows in wrong.get(world, ()):
            named = ", ".join(f"{spell.value(task.labels[i].name)}: {spell.value(value)}" for i, value in observed)
            label = spell.value(observed[0][1]) if len(task.labels) == 1 else f"{{{named}}}"
            yield f"- {{world: {_world(world, task)}, label: {label}, count: {rows}}}"


def _world(world: World, task: Task) -> str:
    """A list of values or, where lengths vary, a map that has a list for each such array."""
    if not task.lengths:
        return spell.row(world)
    entries = [f"{spell.value(slot.name)}: {spell.value(world[slot.index])}" for slot in task.slots]
    for array in reversed(task.lengths.arrays):
        entries[array.span] = [f"{spell.value(array.name)}: {spell.row(array.values(world))}"]
    return f"{{{', '.join(entries)}}}"


def _alone(world: World, task: Task) -> str:
    """A world as an item of a list, where an array called `world` would be taken for the whole."""
    clash = any(array.name == "world" for array in task.lengths.arrays)
    return f"{{world: {_world(world, task)}}}" if clash else _world(world, task)


def _slots(task: Task) -> Iterator[str]:
    """An array takes one line if its elements have one type and stand together, row by row."""
    shapes = array_shapes(slot.name for slot in task.slots)
    varying = {
        array.name: f"{array.shortest}..{len(array.slots)}" if array.leader == array.name else f"len({array.leader})"
        for array in task.lengths.arrays
    }
    typed = zip(task.slots, task.slot_types, strict=True)
    for (stem, kind), run in groupby(typed, lambda pair: (split_name(pair[0].name)[0], pair[1])):
        names, shape = [slot.name for slot, _ in run], shapes.get(stem)
        if stem in varying:
            yield f"{spell.value(stem)}: {spell.line(f'{kind}[{varying[stem]}]')}"
            continue
        if shape and kind.isidentifier() and names == element_names(stem, shape):
            array = kind + "".join(f"[{size}]" for size in shape)
            if array not in task.slot_types:
                yield f"{spell.value(stem)}: {spell.line(array)}"
                continue
        yield from (f"{spell.value(name)}: {spell.value(kind)}" for name in names)


def _labels(labels: Sequence[Label], default_name: str, texts: _Texts) -> list[str]:
    names = [label.name for label in labels]
    if not any(label.when for label in labels):
        if names == [default_name]:
            return [f"label: {texts(labels[0].value)}"]
        if names == element_names(default_name, [len(labels)]):
            return spell.section("label", (f"- {texts(label.value)}" for label in labels)) or ["label: []"]
    lines: list[str] = []
    used: set[str] = set()
    for name, value, when, _ in labels:
        while name in used:
            name += "_"
        used.add(name)
        if when is not None:
            lines += spell.section(spell.value(name), [f"value: {texts(value)}", f"when: {texts(when)}"])
        elif name == "when":  # beside one called `value`, it would be read as that one's condition
            lines += spell.section(name, [f"value: {texts(value)}"])
        else:
            lines.append(f"{spell.value(name)}: {texts(value)}")
    return spell.section("label", lines)


def _annotation(annotation: Annotation, task: Task) -> str:
    if len(annotation.slots) == len(task.slots):
        return _alone(annotation.world, task)
    slots = spell.row(task.slots[i].name for i in annotation.slots)
    return f"{{world: {_world(annotation.world, task)}, slots: {slots}}}"


def _candidates(candidates: Sequence[Candidate], texts: _Texts) -> Iterator[str]:
    for candidate in candidates:
        parts = [] if candidate.constraint is None else [f"constraint: {texts(candidate.constraint)}"]
        if candidate.labels:
            parts += _labels(candidate.labels, candidate.name, texts)
        if candidate.pins or not parts:
            parts.append(f"pins: {spell.row(pin.text for pin in candidate.pins)}")
        yield f"- name: {spell.line(candidate.name)}"
        yield from (f"  {part}" for part in [f"cost: {candidate.cost}", *parts])
