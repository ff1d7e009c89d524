"""The steps of a diagnosis, the quickest and most telling first."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Collection, Iterator
from dataclasses import replace

from rs_sat.analyses.diagnose.accuracy import concept_accuracy, label_accuracy
from rs_sat.analyses.diagnose.advice import advised, minimum_repair
from rs_sat.analyses.diagnose.coverage import untested
from rs_sat.analyses.diagnose.evidence import Evidence
from rs_sat.analyses.diagnose.fitting import majority, nearest_valid
from rs_sat.analyses.diagnose.learnt import best_label_accuracy, with_losses, without_unseen_merges
from rs_sat.analyses.diagnose.mistakes import with_joint_mistakes, with_mistakes
from rs_sat.analyses.diagnose.mixture import may_be_mixture, mixture
from rs_sat.analyses.diagnose.result import Diagnosis
from rs_sat.analyses.diagnose.window import lowering_for
from rs_sat.analyses.result import Scope
from rs_sat.engines.valid import ValidMappings
from rs_sat.errors import GaveUp, InputError, Location
from rs_sat.lowering.joint import JointLowering
from rs_sat.lowering.learnt.lowering import LearntLowering
from rs_sat.lowering.lowering import Lowering
from rs_sat.lowering.search import Search
from rs_sat.lowering.task import TaskLowering
from rs_sat.model.expr import Value, Variable
from rs_sat.model.predictions import Predictions
from rs_sat.model.problem import Assignment
from rs_sat.model.task import Task
from rs_sat.render.words import percent
from rs_sat.runtime.job import Job


def learnt_mapping(mappings: ValidMappings, job: Job, predictions: Predictions) -> Diagnosis:
    model = mappings.model
    result = Diagnosis(scope=Scope(tables=(predictions.use,) if predictions.use else ()))
    try:
        lowering = lowering_for(model, predictions)
    except GaveUp:
        return _noted(result, "too many unseen worlds would have to move to tell whether the mapping is valid")
    evidence, search = Evidence(lowering, predictions), Search(lowering, near_intended=True)
    if not any(evidence.votes):
        raise InputError(
            "under `joint` a mapping covers only the support, and no prediction is for a world of it; add some",
            Location(model.source.name),
        )
    learnt, valid = majority(search, evidence)
    leaders = [evidence.leaders(output.index) for output in lowering.outputs]
    seen = [output for output, concepts in enumerate(leaders) if concepts]
    if isinstance(lowering, LearntLowering):
        learnt = without_unseen_merges(lowering, learnt, valid, set(seen))
    wrong = sorted(
        [i for i in seen if learnt[i] != lowering.intended[i]], key=lambda i: -max(evidence.votes[i].values())
    )
    unsure = [i for i, concepts in enumerate(leaders) if len(concepts) != 1 and i not in wrong]
    result = replace(
        _noted(result, *predictions.notes, *_notes(evidence, predictions)),
        concept_accuracy=concept_accuracy(predictions, lowering),
        label_accuracy=_label_accuracy(predictions, lowering),
        status="invalid" if not valid else "shortcut" if learnt != lowering.intended else "intended",
        mapping=lowering.named(learnt),
        changes=lowering.changes(learnt),
        merged=_merged(lowering, learnt, set(seen)),
        unexplained=evidence.unexplained(learnt),
        ties={lowering.outputs[i].name: tuple(concepts) for i, concepts in enumerate(leaders) if len(concepts) > 1},
        unseen=tuple([output.name for output in lowering.outputs if not leaders[output.index]]),
        untested=untested(evidence),
    ).unless_inconclusive()
    if isinstance(lowering, LearntLowering):
        unsettled = [output for output, concepts in enumerate(leaders) if len(concepts) != 1]
        return with_losses(result, search, evidence, learnt, unsettled, job)
    # A mixture is a shortcut even if its majority is intended, so that status has to wait for the search.
    waiting = result.status == "intended" and may_be_mixture(evidence, learnt)
    if waiting:
        result = replace(result, status="unknown")
    job.known(result := advised(result, lowering, wrong + unsure))
    job.progress("finding the worlds that the model will mislabel")
    if isinstance(lowering, JointLowering):
        job.known(result := with_joint_mistakes(result, lowering, learnt))
    elif isinstance(lowering, TaskLowering):
        job.known(result := with_mistakes(result, lowering, learnt, valid))
    job.progress("finding the nearest valid mapping")
    try:
        nearest = learnt if valid else nearest_valid(search, evidence, job.seed)
    except GaveUp:
        return _noted(result, "the nearest valid mapping was not found quickly, so no mixture of them was looked for")
    result = replace(result, nearest=lowering.named(nearest), nearest_changes=lowering.changes(nearest))
    job.known(result := replace(result, nearest_unexplained=evidence.unexplained(nearest)))
    job.progress("looking for a mixture of valid mappings")
    try:
        parts = mixture(search, evidence, learnt, nearest, job.seed)
        result = replace(result, mixture=tuple([(weight, lowering.named(mapping)) for weight, mapping in parts]))
    except GaveUp:
        parts = []
        result = _noted(
            result, "whether the predictions are a mixture of valid mappings is unknown: it would take very many"
        )
    if parts:  # it fits the labels and is not the intended mapping, whatever its majority is
        result = replace(result, status="shortcut")
    elif waiting:
        result = replace(result, status="inconclusive" if result.mixture is None else "intended")
    strayed = [i for i in seen if any(mapping[i] != lowering.intended[i] for _, mapping in parts)]
    job.known(result := advised(result, lowering, wrong + strayed + unsure))
    # Under `joint` a pin fixes little more than its own world, so the wrong worlds are the ones to label.
    if result.status in ("intended", "inconclusive") or isinstance(lowering, JointLowering):
        return result
    job.progress("finding the fewest concepts to label")
    if (pins := minimum_repair(model, job)) is None:
        return _noted(
            result,
            "no minimum repair was found quickly, so the advice is to label what the model gets wrong; "
            "`repair` may need fewer labels, or others",
        )
    result = replace(result, repair=tuple([lowering.outputs[i].name for i in pins]))
    return advised(result, lowering, pins if result.status == "shortcut" else pins + wrong)


def _label_accuracy(predictions: Predictions, lowering: Lowering) -> float | None:
    if not predictions.pairs or not isinstance(lowering.model, Task):
        return None
    if isinstance(lowering, LearntLowering):
        return best_label_accuracy(predictions.pairs, lowering)
    return label_accuracy(predictions.pairs, lowering.model)


def _noted(result: Diagnosis, *notes: str) -> Diagnosis:
    return replace(result, scope=replace(result.scope, notes=(*result.scope.notes, *notes)))


def _notes(evidence: Evidence, predictions: Predictions) -> Iterator[str]:
    if predictions.pairs and evidence.pairs and len(evidence.pairs) < len(predictions.pairs):
        share = percent(float(1 - evidence.pairs.times.sum() / predictions.pairs.times.sum()))
        yield f"{share} of the predictions are left out: under `joint` a mapping covers only the support"
    if isinstance(evidence.lowering, JointLowering) and not evidence.lowering.exhaustive:
        yield "the diagnosis covers only the worlds that the predictions name or push aside; any others are unseen"


def _merged(lowering: Lowering, mapping: Assignment, seen: Collection[int]) -> tuple[tuple[str, ...], ...]:
    """The groups of outputs that one table should keep apart, and that the predictions give one concept."""
    tables: dict[object, list[Variable]] = defaultdict(list)
    for output in lowering.outputs:
        tables[lowering.table_of(output.index) or output.domain].append(output)
    groups: list[list[str]] = []
    for outputs in tables.values():
        if len({lowering.intended[output.index] for output in outputs}) < len(outputs):
            continue  # these outputs of a Problem are meant to share concepts
        sharing: dict[Value, list[str]] = defaultdict(list)
        for output in outputs:
            if output.index in seen:
                sharing[mapping[output.index]].append(output.name)
        groups += sharing.values()
    return tuple([tuple(names) for names in groups if len(names) > 1])
