"""What to label next. Where labels alone cannot have told the model better, that is what `repair` asks for."""

from __future__ import annotations

from collections.abc import Iterable
from dataclasses import replace
from functools import partial
from math import inf
from typing import Any

from rs_sat import tuning
from rs_sat.analyses.diagnose.result import Diagnosis
from rs_sat.analyses.repair.pins import Pins
from rs_sat.analyses.repair.result import Repair
from rs_sat.analyses.repair.run import RepairRun, RepairSettings
from rs_sat.engines.valid import ValidMappings
from rs_sat.lowering.lowering import Lowering
from rs_sat.model.problem import Problem
from rs_sat.model.task import Task
from rs_sat.runtime.job import Job
from rs_sat.runtime.race import Entrant, first_result


def advised(result: Diagnosis, lowering: Lowering, outputs: Iterable[int]) -> Diagnosis:
    chosen = list(dict.fromkeys(outputs))
    names = tuple([lowering.outputs[i].name for i in chosen])
    return replace(result, label_next=names, advice=tuple(map(lowering.label_advice, chosen)))


def minimum_repair(model: Problem | Task, job: Job) -> list[int] | None:
    """The outputs that `repair --by pins` chooses. None if that takes long, since a diagnosis is whole without them."""
    pins: list[int] | None = if_quick(job, Entrant("repair", partial(_pins, model)))
    return pins


def if_quick(job: Job, step: Entrant) -> Any:
    """The result of an optional step, or None if it takes long. Under a time limit it may use all the time left."""
    event = first_result(job, [step], tuning.DIAGNOSIS_REPAIR_SECONDS if job.remaining() is None else inf)
    if event and event.kind == "failed":
        raise event.value
    return event.value if event else None


def _pins(model: Problem | Task, job: Job) -> list[int] | None:
    run = RepairRun(Pins(ValidMappings(model, job.silent()), job.silent()), Repair(by="pins"), RepairSettings())
    status = run.choose().status
    return run.chosen if status == "repaired" else None
