"""The features of an input that an engine has to understand in order to answer rightly.

An engine that reads only constraints handles whatever the lowerings turn into constraints. An engine or a lowering that
reads the rows writes out its own list, so that it declines a new feature until somebody has taught it that feature.
"""

from __future__ import annotations

from dataclasses import MISSING, fields

from rs_sat.errors import Declined, InputError, Location
from rs_sat.model.problem import Problem
from rs_sat.model.task import Task

TOLERANCE = frozenset({"tolerance", "wrong labels"})
"""The features of a Task whose rows are soft. Whatever handles these also has to weigh the rows by their counts."""

# By themselves, these do not change which mappings are valid.
_NO_EFFECT = ("source", "defines", "hidden_variables", "candidates", "table")
_NAMED_BY_VALUE = ("architecture", "mappings", "label_layer")


def features_of(model: Problem | Task) -> set[str]:
    """Every optional field that is set is a feature, so a new field is one without anybody having to say so."""
    found = set()
    for field in fields(model):
        value = getattr(model, field.name)
        if field.default is not MISSING and field.name not in _NO_EFFECT and value != field.default:
            found.add(value if field.name in _NAMED_BY_VALUE else field.name)
    if isinstance(model, Task) and any(label.when for label in model.labels):
        found.add("when")
    if isinstance(model, Task) and model.table.wrong:
        found.add("wrong labels")
    if isinstance(model, Task) and model.lengths:
        found.add("varying lengths")
    return found


def check_architecture(task: Task) -> None:
    """Only one network for each type can read examples of any length."""
    if task.lengths and task.architecture != "shared":
        raise InputError(
            f"the length of {task.lengths.arrays[0].name!r} varies, which needs the architecture `shared`, not "
            f"`{task.architecture}`; use that, or give the array one length",
            Location(task.source.name),
        )


def decline_unlisted(model: Problem | Task, handled: frozenset[str]) -> None:
    """Raises Declined, naming the features of the input that are not among those handled."""
    unlisted = sorted(features_of(model) - handled)
    if unlisted:
        raise Declined("it does not handle " + " or ".join(f"`{feature}`" for feature in unlisted))
