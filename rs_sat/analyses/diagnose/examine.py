"""The steps of a diagnosis, the quickest and most telling first."""

from __future__ import annotations

from dataclasses import replace
from functools import singledispatch

from rs_sat.analyses.diagnose.accuracy import label_accuracy
from rs_sat.analyses.diagnose.advice import advised, minimum_repair
from rs_sat.analyses.diagnose.by_slots import SlotEvidence
from rs_sat.analyses.diagnose.by_worlds import WorldEvidence
from rs_sat.analyses.diagnose.evidence import Evidence
from rs_sat.analyses.diagnose.findings import blank, first_findings, noted
from rs_sat.analyses.diagnose.fitting import majority, nearest_valid
from rs_sat.analyses.diagnose.learnt import under_learnt_layer
from rs_sat.analyses.diagnose.mixture import may_be_mixture, mixture
from rs_sat.analyses.diagnose.result import Diagnosis
from rs_sat.analyses.diagnose.window import lowering_for
from rs_sat.engines.valid import ValidMappings
from rs_sat.errors import GaveUp, InputError, Location
from rs_sat.lowering.joint import JointLowering
from rs_sat.lowering.learnt.lowering import LearntLowering
from rs_sat.lowering.lowering import Lowering
from rs_sat.lowering.search import Search
from rs_sat.lowering.slots import SlotLowering
from rs_sat.model.predictions import Predictions
from rs_sat.model.problem import Problem
from rs_sat.model.task import Task
from rs_sat.runtime.job import Job


def examine(mappings: ValidMappings, job: Job, predictions: Predictions) -> Diagnosis:
    model = mappings.model
    try:
        lowering = lowering_for(model, predictions)
    except GaveUp:
        return noted(
            blank(predictions), "too many unseen worlds would have to move to tell whether the mapping is valid"
        )
    evidence, search = _evidence(lowering, predictions), Search(lowering, near_intended=True)
    if not any(evidence.votes):
        raise InputError(
            "under `joint` a mapping covers only the support, and no prediction is for a world of it; add some",
            Location(model.source.name),
        )
    if isinstance(lowering, LearntLowering):
        return under_learnt_layer(lowering, search, evidence, predictions, job)
    return _under_given_knowledge(model, search, evidence, predictions, job)


@singledispatch
def _evidence(lowering: Lowering, predictions: Predictions) -> Evidence:
    """What an output stands for decides how predictions are counted, whatever the kind of input."""
    return Evidence(lowering, predictions)


_evidence.register(SlotLowering, SlotEvidence)
_evidence.register(JointLowering, WorldEvidence)


def _under_given_knowledge(
    model: Problem | Task, search: Search, evidence: Evidence, predictions: Predictions, job: Job
) -> Diagnosis:
    lowering = search.lowering
    found, valid = majority(search, evidence)
    accuracy = label_accuracy(predictions.pairs, model) if predictions.pairs and isinstance(model, Task) else None
    result = first_findings(evidence, predictions, found, valid, accuracy)
    leaders = [evidence.leaders(output.index) for output in lowering.outputs]
    seen = [output for output, concepts in enumerate(leaders) if concepts]
    wrong = sorted(
        [i for i in seen if found[i] != lowering.intended[i]], key=lambda i: -max(evidence.votes[i].values())
    )
    unsure = [i for i, concepts in enumerate(leaders) if len(concepts) != 1 and i not in wrong]
    # A mixture is a shortcut even if its majority is intended, so that status has to wait for the search.
    waiting = result.status == "intended" and may_be_mixture(evidence, found)
    if waiting:
        result = replace(result, status="unknown")
    result = advised(result, lowering, wrong + unsure)
    job.known(result)
    job.progress("finding the worlds that the model will mislabel")
    result = evidence.with_mistakes(result, found, valid)
    job.known(result)
    job.progress("finding the nearest valid mapping")
    try:
        nearest = found if valid else nearest_valid(search, evidence, job.seed)
    except GaveUp:
        return noted(result, "the nearest valid mapping was not found quickly, so no mixture of them was looked for")
    result = replace(result, nearest=lowering.named(nearest), nearest_changes=lowering.changes(nearest))
    result = replace(result, nearest_unexplained=evidence.unexplained(nearest))
    job.known(result)
    job.progress("looking for a mixture of valid mappings")
    try:
        parts = mixture(search, evidence, found, nearest, job.seed)
        result = replace(result, mixture=tuple([(weight, lowering.named(mapping)) for weight, mapping in parts]))
    except GaveUp:
        parts = []
        result = noted(
            result, "whether the predictions are a mixture of valid mappings is unknown: it would take very many"
        )
    if parts:  # it fits the labels and is not the intended mapping, whatever its majority is
        result = replace(result, status="shortcut")
    elif waiting:
        result = replace(result, status="inconclusive" if result.mixture is None else "intended")
    strayed = [i for i in seen if any(mapping[i] != lowering.intended[i] for _, mapping in parts)]
    result = advised(result, lowering, wrong + strayed + unsure)
    job.known(result)
    # Under `joint` a pin fixes little more than its own world, so the wrong worlds are the ones to label.
    if result.status in ("intended", "inconclusive") or not evidence.pins_generalise:
        return result
    job.progress("finding the fewest concepts to label")
    pins = minimum_repair(model, job)
    if pins is None:
        return noted(
            result,
            "no minimum repair was found quickly, so the advice is to label what the model gets wrong; "
            "`repair` may need fewer labels, or others",
        )
    result = replace(result, repair=tuple([lowering.outputs[i].name for i in pins]))
    return advised(result, lowering, pins if result.status == "shortcut" else pins + wrong)
