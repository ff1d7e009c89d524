"""Whether the valid bijections of a Task form a group, and of which labels they are then the automorphisms."""

from __future__ import annotations

from dataclasses import replace

from rs_sat.lowering.knowledge import Knowledge
from rs_sat.lowering.worlds import find_world
from rs_sat.model import ops
from rs_sat.model.expr import Expr, shifted
from rs_sat.model.problem import Formula, Label
from rs_sat.model.rewrite import substitute
from rs_sat.model.task import Task


def unrestricted(task: Task) -> Task:
    return replace(task, annotated=(), pins=(), constraints=())


def on_all_worlds(task: Task) -> Task:
    """The Task with its labels supervised on all worlds. A mapping that is valid for it is valid on any support."""
    return replace(unrestricted(task), support=None, labels=tuple([y._replace(when=None) for y in task.labels]))


def sees_everything(knowledge: Knowledge) -> bool:
    task = knowledge.task
    whole = knowledge.condition is ops.TRUE if task.rows is None else len(task.rows) == task.world_total
    return whole and not knowledge.conditional


def closed_form(knowledge: Knowledge) -> Task | None:
    """A Task on all worlds with the same valid bijections, if the labels decide where they are supervised.

    A valid bijection then maps each such region into itself, so onto itself, and so keeps what lies outside too.
    """
    if knowledge.task.rows is not None:
        return None
    labels: list[Expr] = []
    for when in dict.fromkeys(knowledge.whens):
        region = ops.and_(knowledge.condition, when)
        supervised = [y for y, w in zip(knowledge.labels, knowledge.whens, strict=True) if w in (when, ops.TRUE)]
        if not _decide(knowledge.task, supervised, region):
            return None
        labels.append(region)
        labels += [ops.ite(region, y, ops.const("" if y.named else y.lo)) for y in supervised]
    kept = [Label("", Formula(label)) for label in dict.fromkeys(labels) if label.scope]
    return replace(on_all_worlds(knowledge.task), labels=tuple(kept))


def _decide(task: Task, labels: list[Expr], region: Expr) -> bool:
    """Whether no world inside the region has the same labels as one outside."""
    if not region.scope or region in labels or ops.not_(region) in labels:
        return True
    others = shifted(task.slots, len(task.slots))
    inside, *theirs = substitute([region, *labels], dict(enumerate(map(ops.var, others))))
    return find_world([*task.slots, *others], [region, ops.not_(inside), *map(ops.eq, labels, theirs)]) is None
