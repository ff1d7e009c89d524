"""Choosing the lowering of an input, and saying what its support is."""

from __future__ import annotations

from collections.abc import Iterator
from itertools import product
from typing import TypeGuard

from rs_sat import limits
from rs_sat.errors import Declined, InputError, Location
from rs_sat.lowering.architectures import layout_of
from rs_sat.lowering.joint import JointLowering, whole_window, windows
from rs_sat.lowering.lowering import Lowering
from rs_sat.lowering.task import TaskLowering
from rs_sat.lowering.tolerance.totals import row_totals, worlds_of
from rs_sat.lowering.worlds import free_outputs
from rs_sat.model.classes import class_table_of
from rs_sat.model.digits import readable
from rs_sat.model.features import TOLERANCE, check_architecture, decline_unlisted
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


def is_searched(model: Problem | Task) -> TypeGuard[Task]:
    """Whether its valid mappings are found by a search through its rows, which does without the rules as clauses."""
    if not isinstance(model, Task) or is_joint(model) or is_learnt(model):
        return False
    return model.tolerance is not None or model.is_opaque


def is_class_matrix(model: Problem | Task) -> TypeGuard[Task]:
    """Whether it is a class table that is worked on as a matrix. Under `shared` it has few outputs, and is searched."""
    return (
        is_searched(model) and model.architecture != "shared" and model.rows is not None and bool(class_table_of(model))
    )


def grows_in_parts(model: Problem | Task) -> TypeGuard[Task]:
    """Whether parts of the input can be lowered alone. Under a tolerance, all the worlds draw on one allowance."""
    return is_joint(model) and model.tolerance is None


def check_features(model: Problem | Task) -> None:
    """Refuses, by name, a feature that the input's lowering would leave out."""
    if isinstance(model, Task):
        check_architecture(model)
    kind = Lowering if isinstance(model, Problem) else JointLowering if is_joint(model) else TaskLowering
    handled, this = kind.features, "this input"
    if is_learnt(model):
        from rs_sat.lowering.learnt.lowering import LearntLowering

        handled, this = LearntLowering.features, "this input with a learnt label layer"
    try:
        decline_unlisted(model, handled | TOLERANCE if is_tolerant(model) else handled)
    except Declined as cause:
        raise InputError(f"rs_sat cannot analyse {this}: {cause}", Location(model.source.name)) from None


def lowerings(model: Problem | Task) -> Iterator[Lowering]:
    """The lowering or, for a `joint` Task, ever larger parts of it."""
    return windows(model) if grows_in_parts(model) else iter([lower(model)])


def lower(model: Problem | Task) -> Lowering:
    """One lowering with all the outputs, which for a `joint` Task has to be small."""
    if isinstance(model, Problem):
        return Lowering(model)
    if is_learnt(model) and is_tolerant(model):
        from rs_sat.lowering.learnt.tolerant import TolerantLearntLowering

        return TolerantLearntLowering(model)
    if is_learnt(model):
        from rs_sat.lowering.learnt.lowering import LearntLowering

        return LearntLowering(model)
    if is_class_matrix(model):
        from rs_sat.lowering.classes.lowering import ClassLowering

        return ClassLowering(model)
    if is_searched(model):
        from rs_sat.lowering.tolerance.lowerings import TolerantLowering

        return TolerantLowering(model)
    if not is_joint(model):
        return TaskLowering(model)
    if (window := whole_window(model, limits.JOINT_PAIRS)) is None:
        raise InputError(
            f"this `joint` Task has over {limits.JOINT_PAIRS:,} pairs of a training world and a world, too many to "
            "treat one by one; `count` (with --method auto and no `constraints`), `verify`, `enumerate` and `repair` "
            "still work without a tolerance, and `count` and `risk` with one if the mappings are not bijective",
            Location(model.source.name),
        )
    return window


def independent_rows(model: Problem | Task) -> Lowering | None:
    """For a `joint` Task whose worlds share nothing but a tolerance: its rows, which may be too many to lower."""
    if not is_joint(model) or model.tolerance is None or model.mappings == "bijective" or model.constraints:
        return None
    if (
        model.world_total > limits.TOLERATED_WORLDS
        or model.world_total * len(worlds_of(model)) > limits.JOINT_RISK_PAIRS
    ):
        raise InputError(
            f"`risk` under `joint` takes at most {limits.TOLERATED_WORLDS:,} worlds, and {limits.JOINT_RISK_PAIRS:,} "
            "pairs of a training world and a world; draw fewer with --subsample, or choose another architecture",
            Location(model.source.name),
        )
    from rs_sat.lowering.tolerance.lowerings import JointRows

    return JointRows(model, list(product(*[slot.domain for slot in model.slots])))


def support_in_words(task: Task) -> str:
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
