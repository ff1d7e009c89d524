"""Reading a Task file."""

from __future__ import annotations

import re
from collections.abc import Iterator, Mapping
from dataclasses import replace
from math import prod

from rs_sat import limits
from rs_sat.errors import InputError, Location, suggestion
from rs_sat.formats import files
from rs_sat.formats.checks import check_annotated
from rs_sat.formats.options import ARCHITECTURES, LABEL_LAYERS, MAPPINGS, MATCHES, Options
from rs_sat.formats.support import Rules, rules_of, with_support
from rs_sat.formats.unlabelled import with_labelled
from rs_sat.formats.yaml import common
from rs_sat.formats.yaml.assumptions import left_open
from rs_sat.formats.yaml.document import Document, is_null
from rs_sat.formats.yaml.nodes import List, Map, Node, Row, Scalar
from rs_sat.formats.yaml.worlds import Worlds, listed_rows
from rs_sat.language.names import Hiding, Names, element_names
from rs_sat.language.parse import parse_condition, parse_formulas
from rs_sat.model.classes import ClassTable
from rs_sat.model.deployment import Deployment
from rs_sat.model.expr import Value, Variable
from rs_sat.model.lengths import ABSENT
from rs_sat.model.problem import Candidate, Formula, Label, Source
from rs_sat.model.rows import RowCounts, parse_tolerance
from rs_sat.model.task import Task, World

KEYS = (
    "types",
    "slots",
    "hidden",
    "label",
    "temporal",
    "automaton",
    "supervised",
    "classes",
    "match",
    "examples",
    "labelled",
    "support",
    "tolerance",
    "annotated",
    "architecture",
    "label_layer",
    "pins",
    "test",
    "test_label",
    "open",
    "chance",
    *common.COMMON_KEYS,
)
Types = dict[str, tuple[Value, ...]]
_LENGTHS = re.compile(r"\[ *([0-9]{1,30}) *\.\. *([0-9]{1,30}) *\]")
_AS_LONG_AS = re.compile(r"\[ *len\( *(\w+) *\) *\]")
_ARRAY = re.compile(r"(?:\[ *[0-9]{1,30} *\]){1,32}\Z")


def read_task(doc: Document, options: Options) -> Task:
    task, annotations = as_written(doc, options)
    task = with_support(with_labelled(task), task.support, Location(doc.file.name))
    task = _with_annotated_worlds(task)
    check_annotated(task, annotations)
    return task


def _with_annotated_worlds(task: Task) -> Task:
    """A world whose rows were left out still supervises if all its concepts are labelled, so it stays, with no rows."""
    if not task.annotated or task.rows is None or task.table.use is None or not task.table.use.left_out:
        return task
    listed = set(task.rows)
    worlds = [world for world, slots in task.annotated if len(slots) == len(task.slots) and world not in listed]
    uncounted = dict.fromkeys(worlds, 0)
    table = replace(task.table, counts={**task.table.counts, **uncounted})
    return replace(task, support=(*task.rows, *uncounted), table=table)


def as_written(doc: Document, options: Options) -> tuple[Task, list[Location]]:
    """The Task, whose support may still hold worlds with no label, and the place of each annotation."""
    has_other_rule = bool({"classes", "examples", "temporal", "automaton"} & doc.entries(doc.root, "a Task").keys())
    fields = doc.fields(doc.root, "a Task", KEYS, required=["slots", *([] if has_other_rule else ["label"])])
    types, declared = _types(doc, fields.get("types")), common.Declarations(doc)
    slot_types = _slots(doc, fields["slots"], types, declared)
    slots = tuple(declared.variables.values())
    hidden = _hidden(doc, fields.get("hidden"), types, declared)
    names, defines = common.scope(doc, fields.get("define"), slots + hidden, _hiding(len(slots)) if hidden else None)
    worlds = Worlds(doc, slots)
    classes = _classes(doc, fields, worlds)
    labels = _labels(doc, fields["label"], "label", names) if "label" in fields else ()
    annotated = doc.items(fields.get("annotated"), "worlds")
    task = Task(
        slots=slots,
        slot_types=slot_types,
        labels=(classes.label,) if classes else labels,
        annotated=tuple(map(worlds.annotation, annotated)),
        architecture=doc.word(fields.get("architecture"), ARCHITECTURES, "architecture"),
        label_layer=doc.word(fields.get("label_layer"), LABEL_LAYERS, "label layer"),
        mappings=doc.word(fields.get("mappings"), MAPPINGS, "kind of mappings"),
        pins=doc.texts(fields.get("pins"), "outputs"),
        constraints=doc.texts(fields.get("constraints"), "constraints"),
        candidates=tuple(_candidates(doc, fields.get("candidates"), names)),
        defines=defines,
        hidden_variables=hidden,
        labelled=_condition(doc, fields["labelled"], names) if "labelled" in fields else None,
        tolerance=parse_tolerance(*doc.text(fields["tolerance"])) if "tolerance" in fields else None,
    )
    if "temporal" in fields or "automaton" in fields:
        from rs_sat.formats.traces.task import with_traces

        task = with_traces(task, doc, fields, names, options)
    elif "supervised" in fields:
        raise doc.error("`supervised` applies to `temporal` or `automaton`; remove it", fields["supervised"])
    elif "examples" in fields:
        from rs_sat.formats.yaml.examples import with_listed_examples

        task = with_listed_examples(task, doc, fields, worlds)
    elif options.rules_only:
        task, annotated = replace(task, annotated=()), []
    elif options.support is None and classes and "support" not in fields:
        task = replace(task, support=classes.rows)
    elif options.support is None:
        node = fields.get("support")
        data = node.text if isinstance(node, Scalar) and node.text != "all" else None
        support, table = _support(doc, node, worlds, names, rules_of(task))
        task = replace(task, support=support, table=table, source=Source(data=data))
    if classes:
        from rs_sat.formats.classes.task import match_note

        task = replace(task, source=task.source._replace(notes=(match_note(classes.match),)))
    if "test" in fields or "test_label" in fields:
        task = replace(task, test=_test(doc, fields, task, worlds, names, options))
    chance = "chance" in fields and doc.value(fields["chance"]) != 0
    task = replace(task, source=task.source._replace(open=left_open(doc, fields, task), chance=chance))
    return task, [doc.location(node) for node in annotated]


def _test(
    doc: Document, fields: Mapping[str, Node], task: Task, worlds: Worlds, names: Names, options: Options
) -> Deployment:
    from rs_sat.formats.deployment import read_test, rules_of_test

    labels = _labels(doc, fields["test_label"], "test_label", names) if "test_label" in fields else None
    node = fields.get("test")
    if node is None or options.test is not None or (isinstance(node, Scalar) and node.text == "all"):
        return Deployment(labels=labels)
    if task.traces is not None:
        raise doc.error("the only test for a Task of traces is `all`", node)
    if isinstance(node, List | Row) and node.items:
        listed, table = listed_rows(doc, node.items, worlds, rules_of_test(task, labels))
        return Deployment(listed, table.counts, labels)
    forms = "`all`, a list of worlds or a CSV file"
    path = doc.file.beside(doc.name(node, forms))
    if not files.exists(path):
        raise doc.error(f"there is no file {path!r}; the test is {forms}, with a path from this file's folder", node)
    return read_test(path, task, labels)


def _classes(doc: Document, fields: Mapping[str, Node], worlds: Worlds) -> ClassTable | None:
    """A class table stands in the place of `label`."""
    if "classes" not in fields:
        if "match" in fields:
            raise doc.error("`match` applies to a table under `classes`; add one, or remove it", fields["match"])
        return None
    from rs_sat.formats.classes.task import check_distinct

    if "label" in fields:
        raise doc.error("`classes` already gives each world its label; remove one of the two", fields["label"])
    node = fields["classes"]
    if not isinstance(node, Map) or not (entries := node.pairs):  # the keys may be numbers, which `entries` refuses
        raise doc.mismatch(node, "a map from each class to its row", "write it as in {zebra: [1, 0], horse: [0, 0]}")
    names = tuple([doc.value(key) for key, _ in entries])
    rows = tuple([worlds.world(row) for _, row in entries])
    check_distinct(names, rows, [doc.location(key) for key, _ in entries])
    return ClassTable(worlds.slots, names, rows, doc.word(fields.get("match"), MATCHES, "kind of match"))


def _types(doc: Document, node: Node | None) -> Types:
    types = {"bool": common.BOOL}
    total = 0
    for name, (key, values) in doc.entries(node, "a map of types").items():
        types[name] = common.domain(doc, values)
        if types["bool"] != common.BOOL:
            raise doc.error("the type `bool` is built in, as 0 and 1; give this one another name", key)
        total += len(types[name])
        if total > limits.VARIABLE_VALUES // 10:
            raise doc.error(f"the types have over {limits.VARIABLE_VALUES // 10:,} values in all; use fewer", key)
    return types


def _slots(doc: Document, node: Node, types: Types, declared: common.Declarations) -> tuple[str, ...]:
    """Declares the slots, and returns the type of each."""
    slot_types: list[str] = []
    shapes, lengths = 1, dict[str, str]()
    for stem, (key, value) in doc.entries(node, "a map of slots").items():
        if not isinstance(value, Scalar) or is_null(value):
            raise doc.mismatch(value, "the name of a type", "declare the values under `types`, and name that type here")
        follows = None if value.text in types else _AS_LONG_AS.search(value.text)
        if follows:
            if follows[1] not in lengths:
                raise doc.error(f"declare {follows[1]!r} first, with a length of its own such as [1..4]", value)
            value = value._replace(text=value.text.replace(follows[0], lengths[follows[1]]))
        kind, shape, shortest = _varying(doc, value, types) or (*_typed(doc, value, types), None)
        if shortest and not follows:
            lengths[stem], shapes = f"[{shortest}..{shape[0]}]", shapes * (1 + shape[0] - shortest)
        if shapes > limits.SHAPES:
            raise doc.error(f"the arrays have over {limits.SHAPES:,} combinations of lengths; allow fewer", value)
        declared.reserve(prod(shape), types[kind], value)
        optional = (*types[kind], ABSENT) if shortest else types[kind]
        for place, name in enumerate(element_names(stem, shape)):
            values = optional if shortest and place >= shortest else types[kind]
            declared.add(name, values, key, follows[1] if follows else None)
            slot_types.append(kind)
    return tuple(slot_types)


def _varying(doc: Document, value: Scalar, types: Types) -> tuple[str, list[int], int] | None:
    """The type, the longest shape and the shortest length in `digit[1..4]`, if that is the form."""
    if value.text in types or not (found := _LENGTHS.search(value.text)):
        return None
    kind, shape = _typed(doc, value._replace(text=value.text.replace(found[0], f"[{found[2]}]", 1)), types)
    if len(shape) != 1:
        raise doc.error("only a flat array can vary in length; declare one such array for each column", value)
    if not 1 <= int(found[1]) <= shape[0]:
        raise doc.error("give the shortest length first, and make it 1 or more, as in digit[1..4]", value)
    return kind, shape, int(found[1])


def _hidden(doc: Document, node: Node | None, types: Types, declared: common.Declarations) -> tuple[Variable, ...]:
    """A hidden variable has a type, as a slot does, or values of its own, as in a Problem."""
    first = len(declared.variables)
    for stem, (key, value) in doc.entries(node, "a map of hidden variables").items():
        if isinstance(value, Scalar) and _varying(doc, value, types):
            raise doc.error("a hidden array cannot vary in length; declare its longest form", value)
        if isinstance(value, Scalar) and not is_null(value) and (value.text in types or ".." not in value.text):
            kind, shape = _typed(doc, value, types)
            values = types[kind]
        else:
            values, shape = common.domain(doc, value), []
        declared.reserve(prod(shape), values, value)
        for name in element_names(stem, shape):
            declared.add(name, values, key)
    return tuple(declared.variables.values())[first:]


def _hiding(slots: int) -> Hiding:
    from rs_sat.sat.exists import exists

    return Hiding(slots, exists)


def _closed(formula: Formula, names: Names) -> Formula:
    """A label or a condition that reads hidden variables holds if some values of them make it hold."""
    if names.hiding is None or not formula.expr.scope >> names.hiding.first:
        return formula
    if not formula.expr.boolean:
        raise InputError(
            "this label depends on hidden variables, so the slots do not determine its value; make it a condition, or "
            "list the values that it can have, as in [exists(total == v) for v in range(10)]",
            formula.location,
        )
    return formula._replace(expr=names.hiding.closed(formula.expr))


def _typed(doc: Document, value: Scalar, types: Types) -> tuple[str, list[int]]:
    """The type and the shape in `digit[9][9]`."""
    array = None if value.text in types else _ARRAY.search(value.text)
    kind = value.text[: array.start()].rstrip() if array else value.text
    shape = [int(size) for size in re.findall("[0-9]+", array[0])] if array else []
    if kind not in types:
        remedy = "write an array as digit[3], digit[9][9] or digit[1..4]" if "[" in kind else suggestion(kind, types)
        raise doc.error(f"the type {kind!r} is not declared under `types`; {remedy}", value)
    if 0 in shape:
        raise doc.error("an array cannot be empty; give it a size of 1 or more", value)
    return kind, shape


def _condition(doc: Document, node: Node, names: Names) -> Formula:
    text = doc.text(node)
    return _closed(parse_condition(text.text, names, text.location), names)


def _labels(doc: Document, node: Node, default_name: str, names: Names) -> tuple[Label, ...]:
    named = {default_name: node}
    if isinstance(node, Map):
        entries = {name: value for name, (_, value) in doc.entries(node, "a map of labels").items()}
        if entries.keys() != {"value", "when"} or any(isinstance(value, Map) for value in entries.values()):
            named = entries
    labels: dict[str, Label] = {}
    for name, value in named.items():
        when = None
        if isinstance(value, Map):
            fields = doc.fields(value, "a label", ("value", "when"), required=["value"])
            value = fields["value"]
            when = _condition(doc, fields["when"], names) if "when" in fields else None
        found: Formula | list[Formula]
        if isinstance(value, List | Row):
            parts = [parse_formulas(text, names, at) for text, at in doc.texts(value, "labels")]
            found = [formula for part in parts for formula in (part if isinstance(part, list) else [part])]
        else:
            text, at = doc.text(value)
            found = parse_formulas(text, names, at)
        several = isinstance(found, list)
        for i, formula in enumerate(found if isinstance(found, list) else [found]):
            label = Label(f"{name}[{i}]" if several else name, _closed(formula, names), when)
            if labels.setdefault(label.name, label) is not label:
                raise doc.error(f"two labels are called {label.name!r}; rename one", value)
    return tuple(labels.values())


def _support(
    doc: Document, node: Node | None, worlds: Worlds, names: Names, rules: Rules
) -> tuple[tuple[World, ...] | Formula | None, RowCounts]:
    if node is None or (isinstance(node, Scalar) and node.text == "all"):
        return None, RowCounts()
    if isinstance(node, Map):
        return _condition(
            doc, doc.fields(node, "`support`", ["where"], required=["where"])["where"], names
        ), RowCounts()
    if isinstance(node, List | Row):
        if len(node.items) > limits.SUPPORT_ROWS:
            raise doc.error(f"the support has over {limits.SUPPORT_ROWS:,} worlds; describe it with `where`", node)
        return listed_rows(doc, node.items, worlds, rules)
    forms = "`all`, a list of worlds, a CSV file or {where: CONDITION}"
    path = doc.file.beside(doc.name(node, forms))
    if not files.exists(path):
        raise doc.error(f"there is no file {path!r}; the support is {forms}, with a path from this file's folder", node)
    from rs_sat.formats.tables.support import read_support

    return read_support(path, worlds.slots, rules)


def _candidates(doc: Document, node: Node | None, names: Names) -> Iterator[Candidate]:
    for candidate, fields in common.candidates(doc, node, ("pins", "constraint", "label")):
        yield candidate._replace(
            constraint=doc.text(fields["constraint"]) if "constraint" in fields else None,
            labels=_labels(doc, fields["label"], candidate.name, names) if "label" in fields else (),
        )
