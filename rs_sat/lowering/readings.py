"""The Tasks that stand for the other readings of an input. `model/assumptions.py` says what each reading means."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import replace

from rs_sat.errors import Declined
from rs_sat.lowering.knowledge import Knowledge
from rs_sat.lowering.subsample import sampled, support_size
from rs_sat.model import ops
from rs_sat.model.assumptions import Assumption
from rs_sat.model.problem import Formula
from rs_sat.model.task import Task

_SAMPLES = 5  # One sample can be lucky, so the reading `sample` tries this many. Their seeds do not follow --seed.


def read_otherwise(task: Task, assumptions: Sequence[Assumption]) -> list[Task]:
    """The Tasks in which all of these assumptions fail. Raises Declined if no Task stands for that."""
    tasks = [task]
    for assumption in assumptions:
        tasks = [other for each in tasks for other in _other_tasks(each, assumption)]
    return tasks


def _other_tasks(task: Task, assumption: Assumption) -> list[Task]:
    match assumption.reading:
        case "per-slot" | "joint":
            return [replace(task, architecture=assumption.reading)]
        case "learnt":
            return [replace(task, label_layer="learnt")]
        case "positives":
            return [_positives_only(task, [name for group in assumption.label_groups for name in group])]
        case "sample":
            size = min(assumption.sample_size, support_size(task))
            return [sampled(task, str(size), None, seed) for seed in range(_SAMPLES)]
        case "labels-alone":
            return [_observing(task, names) for names in assumption.label_groups]
    raise Declined("no Task stands for this reading")


def _positives_only(task: Task, names: Sequence[str]) -> Task:
    """The labels of these names, or all if there are none, are supervised only where they are true."""
    knowledge = Knowledge(task)
    shown = list(knowledge.whens)
    for place, label in enumerate(task.labels):
        if not names or label.name in names:
            if not names and not label.value.expr.boolean:
                raise Declined("a label is not a truth value")
            # A named label may have a third value, for the worlds that have no label.
            shown[place] = ops.and_(shown[place], ops.eq(label.value.expr, ops.TRUE))
    labels = tuple([label._replace(when=Formula(when)) for label, when in zip(task.labels, shown, strict=True)])
    if task.rows is not None:
        return replace(task, labels=labels)
    support = Formula(ops.and_(knowledge.condition, ops.or_(*shown)))
    return replace(task, labels=labels if len(labels) > 1 else task.labels, support=support)


def _observing(task: Task, names: Sequence[str]) -> Task:
    """The other labels keep their places, by which a table's wrong labels refer to them, and are never supervised."""
    never = Formula(ops.FALSE)
    return replace(task, labels=tuple([y if y.name in names else y._replace(when=never) for y in task.labels]))
