"""The one table of the kinds of input. Also lowering an input, and saying what its support is."""

from __future__ import annotations

from collections.abc import Callable
from importlib import import_module
from typing import Any, NamedTuple, TypeGuard

from rs_sat.errors import Declined, InputError, Location
from rs_sat.lowering.architectures import layout_of
from rs_sat.lowering.joint import JointLowering
from rs_sat.lowering.lowering import Lowering
from rs_sat.lowering.task import TaskLowering
from rs_sat.lowering.tolerance.totals import row_totals
from rs_sat.lowering.worlds import free_outputs
from rs_sat.model.classes import class_table_of
from rs_sat.model.digits import readable
from rs_sat.model.features import TOLERANCE, check_architecture, decline_unlisted, features_of
from rs_sat.model.problem import Problem
from rs_sat.model.task import Task

LOWERED_FEATURES = Lowering.features | TaskLowering.features | JointLowering.features | TOLERANCE
"""The features that a lowering turns into constraints. An engine that reads only constraints handles just these."""


def is_joint(model: Problem | Task) -> TypeGuard[Task]:
    return isinstance(model, Task) and model.architecture == "joint"


def is_tolerant(model: Problem | Task) -> TypeGuard[Task]:
    return isinstance(model, Task) and model.tolerance is not None


def is_learnt(model: Problem | Task) -> TypeGuard[Task]:
    return isinstance(model, Task) and model.label_layer == "learnt"


class InputKind(NamedTuple):
    """A kind of input. The module of this `name` in `engines/kinds` answers the questions about it."""

    name: str
    fits: Callable[[Task], bool]
    lowering: str  # its module in this package, and its class
    in_words: str = "this input"

    def lowering_class(self) -> Any:
        """Imported only now, since some lowerings need NumPy."""
        module, name = self.lowering.split(":")
        return getattr(import_module(f"rs_sat.lowering.{module}"), name)


def _having(*features: str) -> Callable[[Task], bool]:
    return lambda task: features_of(task) >= set(features)


def _needs_search(task: Task) -> bool:
    """Rows that may be given up, or labels that can only be called, make poor clauses. A search does without them."""
    return task.tolerance is not None or task.is_opaque


def _suits_matrix(task: Task) -> bool:
    """Under `shared` a class table has few outputs, and the search is quicker."""
    return (
        _needs_search(task) and task.architecture != "shared" and task.rows is not None and bool(class_table_of(task))
    )


_LEARNT = "this input with a learnt label layer"
PROBLEM = InputKind("problem", lambda _: False, "lowering:Lowering")
KINDS = (
    InputKind("tested", _having("test"), "tested:TestedLowering", "this input with a test"),
    InputKind("traces", _having("traces"), "traces.lowering:TraceLowering", "these traces"),
    InputKind("learnt_tolerant", _having("learnt", "tolerance"), "learnt.tolerant:TolerantLearntLowering", _LEARNT),
    InputKind("learnt", _having("learnt"), "learnt.lowering:LearntLowering", _LEARNT),
    InputKind("joint_tolerant", _having("joint", "tolerance"), "tolerance.lowerings:TolerantJointLowering"),
    InputKind("joint", _having("joint"), "joint:JointLowering"),
    InputKind("classes", _suits_matrix, "classes.lowering:ClassLowering"),
    InputKind("searched", _needs_search, "tolerance.lowerings:TolerantLowering"),
    InputKind("plain", _having(), "task:TaskLowering"),
)
"""A Task is of the first kind that fits it."""


def kind_of(model: Problem | Task) -> InputKind:
    return PROBLEM if isinstance(model, Problem) else next(kind for kind in KINDS if kind.fits(model))


def check_features(model: Problem | Task) -> None:
    """Refuses, by name, a feature that the input's lowering would leave out."""
    if isinstance(model, Task):
        check_architecture(model)
    kind = kind_of(model)
    handled = kind.lowering_class().features
    try:
        decline_unlisted(model, handled if is_tolerant(model) else handled - TOLERANCE)
    except Declined as cause:
        raise InputError(f"rs_sat cannot analyse {kind.in_words}: {cause}", Location(model.source.name)) from None


def lower(model: Problem | Task) -> Lowering:
    """One lowering with all the outputs, which for a `joint` Task has to be small."""
    lowering: Lowering = kind_of(model).lowering_class().of(model)
    return lowering


def whole_window(task: Task, most_pairs: int) -> JointLowering | None:
    """The lowering of a `joint` Task, if it has at most this many pairs of a training world and a world."""
    window: JointLowering | None = kind_of(task).lowering_class().if_small(task, most_pairs)
    return window


def support_in_words(task: Task) -> str:
    if task.traces is not None:
        labelled = "at every step" if task.traces.supervised == "every" else "at the end"
        if task.traces.listed is None:
            return f"all traces of every length, labelled {labelled}"
        rows = row_totals(task).rows
        return f"{rows:,} listed {'trace' if rows == 1 else 'traces'}, labelled {labelled}"
    if task.rows is not None:
        words = "1 listed world" if len(task.rows) == 1 else f"{len(task.rows):,} listed worlds"
        if task.table.counts:
            words += f" in {row_totals(task).rows:,} rows"
    elif task.condition is not None and task.condition.expr is not task.lengths.gapless:
        from rs_sat.language.unparse import spelt

        words = f"the worlds where {spelt(task.condition)}"
    else:
        words = f"all {readable(task.world_total)} worlds"
    return f"{words}, {len({each.world for each in task.annotated}):,} annotated" if task.annotated else words


def free_output_names(task: Task) -> tuple[str, ...]:
    """The table entries of values that the support never shows."""
    if is_joint(task) or task.support is None:
        return ()
    layout = layout_of(task)
    return tuple([layout.outputs[index].name for index in free_outputs(task, layout)])
