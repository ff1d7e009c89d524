"""Building a Task or a Problem from the keys of its file."""

from __future__ import annotations

import os
import re
from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import replace
from functools import cache
from typing import Any

from rs_sat import limits
from rs_sat.errors import InputError, Location
from rs_sat.formats import registry
from rs_sat.formats.checks import check_annotated
from rs_sat.formats.options import Options
from rs_sat.formats.python.document import Arguments, is_pysmt
from rs_sat.formats.python.functions import LabelFunction
from rs_sat.formats.support import with_support
from rs_sat.formats.tables.memory import Snapshot, snapshot
from rs_sat.formats.tables.support import worlds_in
from rs_sat.formats.unlabelled import with_labelled
from rs_sat.formats.yaml import problem as yaml_problem, task as yaml_task
from rs_sat.language.unparse import unparse
from rs_sat.model import ops
from rs_sat.model.expr import Variable
from rs_sat.model.features import check_architecture
from rs_sat.model.problem import Formula, Label, Problem, Text
from rs_sat.model.task import Task, World

Rows = Callable[[], Sequence[World] | None]
"""Gives the worlds of the support, if it is a list."""

_NO_LABEL = "worlds that have no label are outside the support, and predicting one is a mistake"


def problem(keys: Mapping[str, object]) -> Problem:
    doc = Arguments("make_problem", keys)
    read = yaml_problem.read_problem(doc, Options())

    def filled(formula: Any) -> Any:
        if formula is None or not is_pysmt(doc.objects.get(formula.location)):
            return formula
        return _translated(doc.objects.pop(formula.location), read.variables, formula.location)

    constraints = tuple(map(filled, read.constraints))
    candidates = tuple(entry._replace(constraint=filled(entry.constraint)) for entry in read.candidates)
    _check_used(doc)
    return replace(read, constraints=constraints, candidates=candidates, source=read.source._replace(name="<problem>"))


def task(keys: Mapping[str, object], decimals: int | None = None) -> Task:
    if decimals is not None and (type(decimals) is not int or not 0 <= decimals <= limits.DECIMALS):
        raise InputError(f"give a whole number of decimal places from 0 to {limits.DECIMALS}", Location("decimals"))
    support = keys.get("support")
    conditional = isinstance(support, Mapping) and support.keys() == {"where"}
    doc = Arguments("make_task", {**keys, "support": support if conditional else None})
    read, _ = yaml_task.as_written(doc, Options())

    def filled(text: Any) -> Any:
        if text is None or not is_pysmt(doc.objects.get(text.location)):
            return text
        return _as_text(doc.objects.pop(text.location), read, text.location)

    given: str | Snapshot | None = None
    if support is not None and not conditional:
        given = os.fspath(support) if isinstance(support, str | os.PathLike) else snapshot(support, "support")

    @cache
    def rows() -> Sequence[World] | None:
        return None if given is None or given == "all" else worlds_in(given, read.slots)

    rules = _Rules(doc, read.slots, rows, decimals)
    built = replace(
        read,
        labels=rules.labels(read.labels),
        labelled=rules.condition(read.labelled),
        support=rules.condition(read.condition),
        constraints=tuple(map(filled, read.constraints)),
        candidates=tuple(
            entry._replace(constraint=filled(entry.constraint), labels=rules.labels(entry.labels, optional=True))
            for entry in read.candidates
        ),
        source=read.source._replace(name="<task>"),
    )
    _check_used(doc)
    check_architecture(built)
    built = with_support(with_labelled(built), built.support, Location("support"))
    if built.has_label is not built.lengths.gapless:
        built = replace(built, source=built.source._replace(notes=(*built.source.notes, _NO_LABEL)))
    if given is not None:
        built = replace(registry.override(replace(built, annotated=()), support=given), annotated=built.annotated)
    check_annotated(built, [Location(f"annotated[{i}]") for i in range(len(built.annotated))])
    return built


def _check_used(doc: Arguments) -> None:
    for location, item in doc.objects.items():
        kind = "a pysmt formula" if is_pysmt(item) else "a function"
        raise InputError(f"{kind} cannot stand here; write text, as in a file", location)


class _Rules:
    """Puts the functions and pysmt formulas among the arguments in the places that wait for them."""

    def __init__(self, doc: Arguments, slots: Sequence[Variable], rows: Rows, decimals: int | None) -> None:
        self._doc, self._slots, self._rows, self._decimals = doc, slots, rows, decimals
        self._conditions: dict[Location, Formula] = {}  # several labels can share a `when`

    def labels(self, labels: Sequence[Label], optional: bool = False) -> tuple[Label, ...]:
        """A world stays in the support without a label that is `optional` or has a `when`."""
        found: dict[str, Label] = {}
        for label in labels:
            for part in self._parts(label, optional or label.when is not None):
                if found.setdefault(part.name, part) is not part:
                    raise InputError(f"two labels are called {part.name!r}; rename one", part.value.location)
        return tuple(found.values())

    def _parts(self, label: Label, optional: bool) -> Iterator[Label]:
        at, when = label.value.location, self.condition(label.when)
        if at is None or at not in self._doc.objects:
            yield label._replace(when=when)
        elif is_pysmt(item := self._doc.objects.pop(at)):
            yield Label(label.name, _translated(item, self._slots, at), when)
        else:
            function = LabelFunction(item, self._slots, label.name, at, self._decimals, optional)
            for part in function.labels(self._rows):
                if when and part.when:
                    yield part._replace(when=Formula(ops.and_(when.expr, part.when.expr), None, when.location))
                else:
                    yield part._replace(when=when or part.when)

    def condition(self, formula: Formula | None) -> Formula | None:
        if formula is None or (at := formula.location) is None:
            return formula
        if at in self._doc.objects:
            item = self._doc.objects.pop(at)
            if is_pysmt(item):
                self._conditions[at] = _translated(item, self._slots, at)
            else:
                first, *others = LabelFunction(item, self._slots, "condition", at).labels(lambda: None)
                if others or first.value.expr.named:
                    raise InputError("a condition is one truth value; return True or False for every world", at)
                self._conditions[at] = Formula(ops.truth(first.value.expr), None, at)
        return self._conditions.get(at, formula)


def _translated(formula: Any, variables: Sequence[Variable], at: Location | None) -> Formula:
    from rs_sat.formats.smtlib.terms import from_pysmt

    try:
        return Formula(from_pysmt(formula, {variable.name: variable for variable in variables}), None, at)
    except InputError as error:
        raise InputError(error.message, at) from None


def _as_text(formula: Any, task: Task, at: Location | None) -> Text:
    """A Task's constraints are kept as text, because its outputs depend on the architecture."""
    tables = {slot.name: slot.domain for slot in task.slots} | task.types
    outputs: list[Variable] = []
    for name in sorted(symbol.symbol_name() for symbol in formula.get_free_variables()):
        if domain := tables.get(name.partition("(")[0] if name.endswith(")") else ""):
            outputs.append(Variable(len(outputs), name, domain))
    defines, (text,) = unparse([_translated(formula, outputs, at).expr])
    for name, part in reversed(defines):  # such a constraint cannot use defines
        text = f"({part})".join(re.split(rf"\b{name}\b", text))
        if len(text) > limits.EXPRESSION_CHARACTERS:
            raise InputError("this formula is too long when written out; split it into several", at)
    return Text(text, at)
