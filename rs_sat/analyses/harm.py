"""What a test, or the worlds that training does not show, add to a verdict."""

from __future__ import annotations

from dataclasses import replace
from functools import partial

from rs_sat import tuning
from rs_sat.engines.valid import ValidMappings
from rs_sat.errors import GaveUp, InputError
from rs_sat.lowering.lowering import Mislabelled
from rs_sat.lowering.tolerance.totals import fragile_share, row_totals
from rs_sat.model.deployment import Deployment
from rs_sat.model.problem import Assignment
from rs_sat.model.task import Task
from rs_sat.runtime.job import Job
from rs_sat.runtime.race import Entrant, result_within

Harm = tuple[Assignment, Mislabelled] | tuple[()]
"""A harmful mapping and a world that it gets wrong, or nothing as a proof that there is none."""


def harm_on_any_world(task: Task, job: Job) -> Harm | None:
    """Looks for a shortcut that mislabels some world. It is None if that was not decided in time."""
    if task.keeps_every_label:
        return ()
    tested = replace(task, test=Deployment(labels=task.labels))
    found: Harm | None = result_within(job, Entrant("harm", partial(_harm, tested)), tuning.HARM_SECONDS)
    return found


def may_be_nearly_harmful(task: Task, job: Job) -> bool:
    """For a harmless input: whether a harmful mapping may get all but a few of the training labels right."""
    if task.rows is None or task.tolerance is not None or int(fragile_share() * row_totals(task).rows) == 0:
        return False
    fragile = replace(task, tolerance=fragile_share())
    return bool(result_within(job, Entrant("near", partial(_harm, fragile)), tuning.HARM_SECONDS) != ())


def _harm(task: Task, job: Job) -> Harm:
    from rs_sat.engines.kinds.tested import TestedMappings

    try:
        valid = ValidMappings(task, job.silent())
        found = valid.find_shortcut()
    except InputError:  # such as a Task that is too large for a tolerance
        raise GaveUp from None
    if found is None:
        return ()
    assert isinstance(valid, TestedMappings)
    mapping = found.closest()
    wrong = valid.harmless.mistake(mapping)
    assert wrong is not None
    return mapping, wrong


def least_test_accuracy(valid: ValidMappings, witness: Assignment, job: Job) -> float | None:
    """None if it was not proved in time."""
    if isinstance(valid.model, Task) and valid.model.traces:  # there is no share of all traces
        return None
    seconds = tuning.HARM_SECONDS if job.remaining() is None else (job.remaining() or 0) / 2
    found: float | None = result_within(job, Entrant("accuracy", partial(_least, valid, witness)), seconds)
    return found


def _least(valid: ValidMappings, witness: Assignment, job: Job) -> float:
    from rs_sat.engines.accuracy import least_accuracy
    from rs_sat.engines.kinds.tested import TestedMappings

    assert isinstance(valid, TestedMappings)
    try:
        return least_accuracy(valid, witness, job)
    except InputError:  # the test worlds could not be counted
        raise GaveUp from None
