"""The functions that turn a count into advice."""

from __future__ import annotations

from collections.abc import Callable
from functools import partial
from typing import TYPE_CHECKING, Any, Unpack

from rs_sat.dispatch import Call, Input
from rs_sat.model.findings import Analysis, Diagnosis, LabelPlan, Question
from rs_sat.options import LABELLING, LabelStrategy, Options, checked

if TYPE_CHECKING:
    from rs_sat.model.problem import Problem
    from rs_sat.model.task import Task
    from rs_sat.runtime.job import Job


def analyse(source: Input, **options: Unpack[Options]) -> Analysis:
    """Measures the valid mappings: where they disagree, their symmetries, and whether data or rules are at fault."""
    return Call("rs_sat.analysis.analyse:analyse", partial(Analysis, status="unknown"), source, options).wait()


def plan_labels(
    source: Input,
    *,
    strategy: LabelStrategy = "uncertainty",
    answer: Callable[[Question], object] | None = None,
    **options: Unpack[Options],
) -> LabelPlan:
    """Asks for the concepts of outputs, one by one, until only one valid mapping is left.

    The intended mapping answers, unless `answer` does: it returns a concept, or None to stop.
    """
    own = checked({"strategy": strategy}, LABELLING)
    unknown = partial(LabelPlan, status="unknown", strategy=strategy)
    call = Call("rs_sat.analysis.labels:plan_labels", unknown, source, options, interactive=answer is not None, **own)
    call.answer = answer
    return call.wait()


def diagnose(source: Input, predictions: Any, **options: Unpack[Options]) -> Diagnosis:
    """Finds the mapping that a model learnt.

    `predictions` is the path of a CSV file, a data frame, a pair of arrays of true and predicted worlds, or a
    confusion matrix as an array.
    """
    from rs_sat.formats.predictions import plain

    unknown = partial(Diagnosis, status="unknown")
    return Call(f"{__name__}:_diagnosed", unknown, source, options, predictions=plain(predictions)).wait()


def _diagnosed(model: Problem | Task, job: Job, predictions: Any) -> Diagnosis:
    from rs_sat.analysis import diagnose
    from rs_sat.formats.predictions import read_predictions

    job.progress("reading the predictions")
    return diagnose.diagnose(model, job, read_predictions(predictions, model))
