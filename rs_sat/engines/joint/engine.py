"""Counting and listing the valid mappings of a `joint` Task of any size."""

from __future__ import annotations

from collections.abc import Callable, Iterable, Iterator, Sequence
from functools import partial
from math import isfinite

from rs_sat import limits, tuning
from rs_sat.engines.engine import EngineCount
from rs_sat.engines.joint.count import FEATURES, count_joint
from rs_sat.engines.joint.product import Product
from rs_sat.engines.portfolio import Known
from rs_sat.lowering.joint import JointLowering, windows
from rs_sat.lowering.search import Search
from rs_sat.model.features import decline_unlisted
from rs_sat.model.problem import Assignment
from rs_sat.model.task import Task
from rs_sat.runtime.job import Job
from rs_sat.runtime.race import Entrant, Race


def count_strictly(task: Task, job: Job, known: Known) -> EngineCount:
    decline_unlisted(task, FEATURES)
    return _by_closed_form(count_joint, task, job, known, EngineCount(1, "exact", "enumerate"))


def count_within_tolerance(task: Task, job: Job, known: Known) -> EngineCount:
    from rs_sat.engines.joint import tolerant

    decline_unlisted(task, tolerant.FEATURES)
    found = _by_closed_form(tolerant.count_tolerant, task, job, known, None)
    return found if found.valid is None else found._replace(formula=None)  # it would only repeat the count


def _by_closed_form(
    form: Callable[[Task], Product], task: Task, job: Job, known: Known, without_shortcut: EngineCount | None
) -> EngineCount:
    """In case the worlds of each label take too long to count, a search for a strict shortcut runs beside the form.

    If that finds none, the count is `without_shortcut`, where one is given.
    """
    verdict = Entrant("verdict", partial(_has_shortcut, task.strict()), tuning.VERDICT_DELAY_SECONDS)
    with Race(job, [Entrant("form", partial(_closed_form, form, task)), verdict]) as race:
        while event := race.next():
            if isinstance(event.value, EngineCount):
                return event.value
            if event.name == "form":
                raise event.value if event.kind == "failed" else MemoryError
            if event.kind == "result" and event.value:
                known(EngineCount(2, "lower-bound", "enumerate"))
            elif event.kind == "result" and without_shortcut:
                return without_shortcut
    raise AssertionError("the closed form left the race without a word")


def _has_shortcut(task: Task, job: Job) -> bool:
    return any(search.find([search.shortcut]) is not None for search in map(Search, windows(task)))


def _closed_form(form: Callable[[Task], Product], task: Task, job: Job) -> EngineCount:
    job.progress("counting the worlds of each label")
    product = form(task)
    size = product.log10
    valid = product.expanded() if size < limits.EXPANDED_DIGITS else None
    return EngineCount(valid, "exact", "closed form", formula=str(product), log10=size if isfinite(size) else None)


def shortcuts_by_part(task: Task) -> Iterator[tuple[Sequence[str], Iterator[Assignment]]]:
    """For each window, its outputs and the shortcuts that no smaller window has. A small support is named whole."""
    before = None
    for window in windows(task):
        resting = tuple(window.resting(limits.JOINT_WORLDS_LISTED))
        yield [*window.names, *resting], _followed_by(_beyond(window, before), resting)
        before = window


def _beyond(window: JointLowering, before: JointLowering | None) -> Iterator[Assignment]:
    search = Search(window)
    if before is None:
        return search.mappings([search.shortcut])
    new = [-lit for lit in search.agrees[len(before.outputs) :]]
    for name in window.world_named.keys() - before.world_named.keys():
        new += [search.takes(output.index, name) for output in before.outputs]
    return search.mappings([search.cnf.or_(new)])


def _followed_by(rows: Iterable[Assignment], tail: Assignment) -> Iterator[Assignment]:
    return (row + tail for row in rows)
