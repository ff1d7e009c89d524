"""Lets a sweep that an earlier release stored go on.

The first release grounded every program, and both turned every label function into a table. That spells a label
differently, and so gave another fingerprint.
"""

from __future__ import annotations

from dataclasses import dataclass, replace
from functools import cache
from itertools import product
from typing import Any

from rs_sat import limits, tuning
from rs_sat.analyses.command import Call, Input
from rs_sat.analyses.options import Options
from rs_sat.analyses.result import Result
from rs_sat.engines.valid import ValidMappings
from rs_sat.formats import files
from rs_sat.formats.logic.tables import FoldedTable
from rs_sat.model.evaluate import Evaluator
from rs_sat.model.expr import Expr
from rs_sat.model.lengths import ABSENT
from rs_sat.model.problem import Formula, Label
from rs_sat.model.task import Task
from rs_sat.runtime.job import Job
from rs_sat.studies.sweep.fingerprint import fingerprint


def former_stamp(stamp: dict[str, str], source: Input, options: Options, flags: object) -> dict[str, str]:
    """Reads the input again as it was read then. One that cannot be read again keeps today's stamp."""
    is_built = isinstance(source, Task)
    if not is_built and source == files.STDIN:
        return stamp
    call = Call(_fingerprinted, _Fingerprinted(), source, options, flags=flags, as_tables=is_built)
    if not is_built:
        call.reading["grounded"] = True
    return stamp | {"fingerprint": call.wait().fingerprint or stamp["fingerprint"]}


@dataclass(frozen=True, kw_only=True, repr=False)
class _Fingerprinted(Result):
    fingerprint: str = ""

    with_learnt_layer = True
    describes_support = False


def _fingerprinted(valid: ValidMappings, job: Job, flags: object, as_tables: bool) -> _Fingerprinted:
    task = valid.model
    assert isinstance(task, Task)
    if as_tables and task.world_total <= limits.FUNCTION_WORLDS:
        task = _with_tables(task)
    return _Fingerprinted(fingerprint=fingerprint(task, flags))


def _with_tables(task: Task) -> Task:
    """A formula that has no text may be a traced function."""

    @cache
    def table(expr: Expr) -> Expr:
        evaluate, choices = Evaluator([expr]), []
        for shape in task.lengths.shapes():
            domains = {slot.index: slot.domain for slot in shape.present}
            worlds = product(*[domains.get(slot.index, (ABSENT,)) for slot in task.slots])
            folded = FoldedTable.of_table(shape.present, [evaluate(world)[0] for world in worlds])
            choices.append(folded.as_choices(folded.leaves))
        return task.lengths.joined(choices)

    def tabulated(old: Any) -> Any:
        return old._replace(expr=table(old.expr)) if isinstance(old, Formula) and old.text is None else old

    def supervision(label: Label) -> Any:
        """On a listed support, a large function was called only on the rows, and so needed no `when` for its None."""
        was_called = task.rows is not None and task.world_total > tuning.TABULATED_FUNCTION_WORLDS
        is_for_none = label.when is not None and label.when.text is None and label.when.expr is task.has_label
        return None if was_called and is_for_none else tabulated(label.when)

    labels = [label._replace(value=tabulated(label.value), when=supervision(label)) for label in task.labels]
    return replace(task, labels=tuple(labels), support=tabulated(task.support), labelled=tabulated(task.labelled))
