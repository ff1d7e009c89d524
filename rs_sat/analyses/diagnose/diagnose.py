"""Which mapping did a trained model learn, and is it the intended one, a shortcut, or neither?"""

from __future__ import annotations

from typing import Any, Unpack

from rs_sat.analyses.command import Call, Command, Input
from rs_sat.analyses.diagnose.result import Diagnosis
from rs_sat.analyses.options import Options
from rs_sat.engines.valid import ValidMappings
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
    return examine(valid, job, read_predictions(predictions, valid.model))


_PREDICTIONS = Option(
    "a CSV file with the columns true_SLOT and pred_SLOT (concepts or probabilities), or a confusion matrix",
    "PREDICTIONS",
    "the name of a file",
    lambda name: isinstance(name, str),
    action="positional",
)
COMMAND = Command(diagnose, {"predictions": _PREDICTIONS})
