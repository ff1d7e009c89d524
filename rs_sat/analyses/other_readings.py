"""Does a shortcut-free input stay so when its reader's assumptions fail?"""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass
from functools import partial
from itertools import combinations

from rs_sat import tuning
from rs_sat.engines.valid import ValidMappings
from rs_sat.errors import GaveUp, InputError
from rs_sat.model.assumptions import Assumption
from rs_sat.model.problem import Problem
from rs_sat.model.task import Task
from rs_sat.render.words import TextRow
from rs_sat.runtime.job import Job

_FOUND = "and then there is a shortcut"
_NOT_RULED_OUT = "and then a shortcut cannot be ruled out"


@dataclass(frozen=True)
class Doubt:
    """An assumption that a verdict depends on: what was `assumed`, what follows `otherwise`, and what to do."""

    assumed: str
    otherwise: str
    settle: str

    def rows(self) -> list[TextRow]:
        return [
            ("depends", f"this assumes that {self.assumed}"),
            ("", f"but it may be that {self.otherwise}"),
            ("", f"to settle it, {self.settle}"),
        ]


def _doubt(assumption: Assumption, outcome: str) -> Doubt:
    return Doubt(assumption.assumed, f"{assumption.otherwise}, {outcome}", assumption.settle)


def unexamined(assumptions: Sequence[Assumption]) -> tuple[Doubt, ...]:
    return tuple([_doubt(each, _NOT_RULED_OUT) for each in assumptions])


def doubts_about(model: Problem | Task, job: Job) -> tuple[Doubt, ...]:
    """The assumptions of a shortcut-free input without which a shortcut exists, or cannot be ruled out."""
    doubts = unexamined(model.source.open)
    if isinstance(model, Problem) or all(each.reading == "unknown" for each in model.source.open):
        return doubts
    from rs_sat.runtime.race import Entrant, result_within

    job.progress("trying the other readings of the input")
    found = result_within(job, Entrant("readings", partial(_try_readings, model)), tuning.OTHER_READINGS_SECONDS)
    return doubts if found is None else found


def _try_readings(task: Task, job: Job) -> tuple[Doubt, ...]:
    """Assumptions that may each fail alone can still matter together, so sets of them are tried, the smallest first."""
    assumptions = task.source.open
    for size in range(1, len(assumptions) + 1):
        doubts: dict[Assumption, Doubt] = {}
        for failing in combinations(assumptions, size):
            outcome = _outcome(task, failing, job)
            if outcome:
                doubts |= {each: _doubt(each, outcome if size == 1 else _NOT_RULED_OUT) for each in failing}
        if doubts:
            return tuple(doubts.values())
    return ()


def _outcome(task: Task, failing: Sequence[Assumption], job: Job) -> str | None:
    """What follows when these assumptions fail, or None if the input is then still proved to be shortcut-free."""
    from rs_sat.lowering.readings import read_otherwise

    try:
        for other in read_otherwise(task, failing):
            valid = ValidMappings(other, job.silent())
            if valid.violation():
                return _NOT_RULED_OUT
            if valid.find_shortcut():
                return _FOUND
    except (GaveUp, InputError):
        return _NOT_RULED_OUT
    return None
