"""Which mapping did a trained model learn, and is it the intended one, a shortcut, or neither?"""

from __future__ import annotations

from dataclasses import replace
from typing import Any, Unpack

from rs_sat.analyses.command import Call, Command, Input
from rs_sat.analyses.diagnose.result import Diagnosis
from rs_sat.analyses.options import Options
from rs_sat.engines.valid import ValidMappings
from rs_sat.errors import InputError
from rs_sat.formats.predictions.sources import portable
from rs_sat.options import Option
from rs_sat.runtime.job import Job


def diagnose(source: Input, predictions: Any, **options: Unpack[Options]) -> Diagnosis:
    """Finds the mapping that a model learnt.

    `predictions` is the path of a CSV file, a data frame, a confusion matrix as an array, or a pair `(true, predicted)`
    of arrays or tensors with a world in each row. `predicted` may hold probabilities or logits: in the shape rows x
    slots x values, as a list or dict with an array for each slot, or as one score for each Boolean slot.
    """
    return Call(_diagnose, Diagnosis(), source, options, predictions=portable(predictions)).wait()


def _diagnose(valid: ValidMappings, job: Job, predictions: Any) -> Diagnosis:
    from rs_sat.analyses.diagnose.examine import examine
    from rs_sat.formats.predictions.reader import read_predictions

    job.progress("reading the predictions")
    result = examine(valid.untested, job, read_predictions(predictions, valid.model))
    if valid.untested is valid or result.mapping is None:
        return result
    job.known(result)
    return replace(result, test_accuracy=_test_accuracy(valid, result))


def _test_accuracy(valid: ValidMappings, result: Diagnosis) -> float | None:
    """None where the test worlds cannot be counted, or depend on an output that no prediction shows."""
    from rs_sat.engines.accuracy import accuracy_on_test
    from rs_sat.engines.kinds.tested import TestedMappings

    assert isinstance(valid, TestedMappings) and result.mapping is not None
    lowering, learnt = valid.lowering, result.mapping
    if valid.model.traces or valid.needed_by_test() & {*(result.unseen or ())}:
        return None
    mapping = tuple([learnt.get(name, meant) for name, meant in zip(lowering.names, lowering.intended, strict=True)])
    try:
        return accuracy_on_test(valid.harmless, mapping)
    except InputError:
        return None


_PREDICTIONS = Option(
    "a CSV file with the columns true_SLOT and pred_SLOT (concepts or probabilities), or a confusion matrix",
    "PREDICTIONS",
    "the name of a file",
    lambda name: isinstance(name, str),
    action="positional",
)
COMMAND = Command(diagnose, {"predictions": _PREDICTIONS})
