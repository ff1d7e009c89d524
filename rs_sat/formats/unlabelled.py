"""Which worlds have a label, for a Task from a file or from `make_task`."""

from __future__ import annotations

from dataclasses import replace

from rs_sat.errors import InputError
from rs_sat.model import ops
from rs_sat.model.expr import Op, postorder, shifted
from rs_sat.model.lengths import absent
from rs_sat.model.oracle import NO_LABEL
from rs_sat.model.problem import Formula, Label
from rs_sat.model.rewrite import substitute
from rs_sat.model.task import Task, world_name


def with_labelled(task: Task) -> Task:
    """Checks the `labelled` that the user gave, and adds to it that no label is NO_LABEL and no array has a gap."""
    marked = ops.and_(*[label.when.expr for label in task.labels if label.when and _may_be_missing(label)])
    called = [label.value.expr for label in task.labels if label.value.expr.op is Op.CALL and label.value.expr.named]
    if task.labelled is not None and task.has_label is not marked:
        _check_told_apart(task, task.labelled)
    both = ops.and_(task.has_label, marked, *[ops.ne(call, ops.const(NO_LABEL)) for call in called])
    text = task.labelled.text if task.labelled and both is task.has_label else None  # a text implies there is no gap
    both = ops.and_(both, task.lengths.gapless)
    return task if both is task.has_label else replace(task, labelled=Formula(both, text))


def _may_be_missing(label: Label) -> bool:
    leaves = (node for node in postorder([label.value.expr]) if node.named and not node.args)
    return any(NO_LABEL in (leaf.data[1] if leaf.op is Op.TABLE else [leaf.data]) for leaf in leaves)


def _check_told_apart(task: Task, labelled: Formula) -> None:
    """Refuses a Task in which a world outside `labelled` has the same labels as one inside it.

    The engines only compare labels, so they would not see that predicting such a world is a mistake.
    """
    if any(
        label.value.expr is labelled.expr and (label.when or labelled).expr is labelled.expr for label in task.labels
    ):
        return
    from rs_sat.lowering.knowledge import Knowledge
    from rs_sat.lowering.worlds import find_world

    size = len(task.slots)
    others = shifted(task.slots, size)
    predicted = dict(enumerate(map(ops.var, others)))
    wrong = [*substitute([labelled.expr], predicted), *Knowledge(task).mistakes({}, predicted)]
    alike = [task.lengths.gapless, *[ops.eq(absent(s), absent(others[s.index])) for s in task.lengths.optional]]
    pair = find_world([*task.slots, *others], [labelled.expr, *alike, *map(ops.not_, wrong)])
    if pair is not None:
        cause = f"the world {world_name(pair[size:])} is not `labelled`, yet has the label of {world_name(pair[:size])}"
        remedy = "give such worlds a value of their own, as in `a // b if b > 0 else -1`"
        raise InputError(f"{cause}; {remedy}", labelled.location)
