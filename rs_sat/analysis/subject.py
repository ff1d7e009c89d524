"""What every analysis settles first: what its answer is about, and whether the intended mapping is valid at all."""

from __future__ import annotations

from collections.abc import Iterator

from rs_sat.errors import InputError, Location
from rs_sat.lowering.layout import Layout
from rs_sat.lowering.lowering import Lowering, TaskLowering
from rs_sat.lowering.supervision import takes
from rs_sat.lowering.worlds import find_world, free_outputs
from rs_sat.model.digits import readable
from rs_sat.model.problem import Problem
from rs_sat.model.results import Scope
from rs_sat.model.task import Task
from rs_sat.runtime.job import Job

Model = Problem | Task


def is_joint(model: Model) -> bool:
    return isinstance(model, Task) and model.architecture == "joint"


def spaces_of(model: Model) -> Iterator[Lowering]:
    """The lowering of the valid mappings; for `joint`, ever larger parts of it."""
    if isinstance(model, Problem):
        yield Lowering(model)
    elif model.architecture == "joint":
        from rs_sat.lowering.joint import windows

        yield from windows(model)
    else:
        yield TaskLowering(model)


def whole_space(model: Model) -> Lowering:
    """One lowering with all the outputs, which for `joint` has to be small."""
    if isinstance(model, Problem):
        return Lowering(model)
    if not is_joint(model):
        return TaskLowering(model)
    from rs_sat.lowering.joint import MOST_PAIRS, whole_window

    if (window := whole_window(model, MOST_PAIRS)) is None:
        raise InputError(
            f"this `joint` Task has over {MOST_PAIRS:,} pairs of a training world and a world, too many to treat one "
            "by one; `count` (with --method auto and no `constraints`), `verify`, `enumerate` and `repair` still work",
            Location(model.source.name),
        )
    return window


def scope_of(model: Model, job: Job) -> Scope:
    name, digest, notes, data, stamp = model.source
    if isinstance(model, Problem):
        return Scope(name, digest, model.mappings, notes=notes, seed=job.seed, fingerprint=stamp)
    return Scope(
        name, digest, model.mappings, model.architecture, _support(model), _free(model), notes, job.seed, data, stamp
    )


def _support(task: Task) -> str:
    if task.rows is not None:
        words = f"{len(task.rows):,} listed world{'s' * (len(task.rows) != 1)}"
    elif task.condition is not None:
        from rs_sat.language.unparse import spelt

        words = f"the worlds where {spelt(task.condition)}"
    else:
        words = f"all {readable(task.world_total)} worlds"
    return words + f", {len({each.world for each in task.annotated}):,} annotated" * bool(task.annotated)


def _free(task: Task) -> tuple[str, ...]:
    if task.architecture in ("joint", "rewired") or task.support is None:
        return ()
    layout = Layout(task)
    return tuple([layout.outputs[index].name for index in free_outputs(task, layout)])


def violation(lowering: Lowering) -> str | None:
    """Why the intended mapping is invalid, if it is. It keeps every label, so only `base` can be at fault."""
    base = lowering.base
    if not lowering.one_to_one(base.intended):
        return "it gives two outputs the same concept, and the mappings are bijective"
    if not base.hidden:
        if (broken := lowering.broken(base.intended)) is None:
            return None
        from rs_sat.language.unparse import spelt

        return f"it breaks the constraint {spelt(broken)}" + (f" ({broken.location})" if broken.location else "")
    conditions = [*map(takes, base.outputs, base.intended), *[constraint.expr for constraint in base.constraints]]
    if find_world(base.variables, conditions) is None:
        return "with it, no values of the hidden variables satisfy the constraints"
    return None
