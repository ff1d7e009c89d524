"""The options `test` and `test_label`."""

from __future__ import annotations

from dataclasses import replace
from typing import TYPE_CHECKING

from rs_sat.errors import InputError, Location
from rs_sat.formats.support import Rules
from rs_sat.language.names import Names
from rs_sat.language.parse import parse_formulas
from rs_sat.model.deployment import Deployment
from rs_sat.model.problem import Label
from rs_sat.model.task import Task

if TYPE_CHECKING:
    from rs_sat.formats.tables.memory import Snapshot


def with_test(task: Task, worlds: str | Snapshot | None, label: str | None) -> Task:
    """Each of the two replaces its own part of any test that the Task has. `none` takes the test away."""
    if isinstance(worlds, str) and worlds == "none":
        if label is not None:
            raise InputError("--test none asks for no test, so --test-label cannot be given too")
        return replace(task, test=None)
    test = task.test or Deployment()
    if label is not None:
        test = replace(test, labels=_parsed(task, label))
    if isinstance(worlds, str) and worlds == "all":
        test = Deployment(labels=test.labels)
    elif worlds is not None:
        test = read_test(worlds, task, test.labels)
    return replace(task, test=test)


def rules_of_test(task: Task, labels: tuple[Label, ...] | None) -> Rules:
    """A test's labels follow from the rules, so no column of labels is read."""
    return Rules([], task.has_label if labels is None else task.lengths.gapless)


def read_test(source: str | Snapshot, task: Task, labels: tuple[Label, ...] | None) -> Deployment:
    from rs_sat.formats.tables.support import read_support

    if task.traces is not None:
        raise InputError("the only test for a Task of traces is `all`", Location(task.source.name))
    worlds, table = read_support(source, task.slots, rules_of_test(task, labels))
    if table.bad_count:
        raise table.bad_count
    if not worlds:
        raise InputError("the test has no worlds; add some, or give `all`", Location("test"))
    return Deployment(worlds, table.counts, labels, table.use)


def _parsed(task: Task, text: str) -> tuple[Label, ...]:
    names = Names(task.slots, () if task.hidden_variables else task.defines)
    found = parse_formulas(text, names, Location("--test-label", 1, 1))
    if isinstance(found, list):
        return tuple([Label(f"test_label[{i}]", formula) for i, formula in enumerate(found)])
    return (Label("test_label", found),)
