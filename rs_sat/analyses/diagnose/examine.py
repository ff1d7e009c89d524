"""The steps of a diagnosis, the quickest and most telling first."""

from __future__ import annotations

from collections.abc import Iterator
from contextlib import suppress
from dataclasses import replace
from itertools import islice

from rs_sat import tuning
from rs_sat.analyses.diagnose.accuracy import concept_accuracy, label_accuracy
from rs_sat.analyses.diagnose.evidence import Evidence
from rs_sat.analyses.diagnose.fitting import majority, nearest_valid
from rs_sat.analyses.diagnose.mixture import mixture
from rs_sat.analyses.diagnose.result import Diagnosis
from rs_sat.analyses.diagnose.window import lowering_for
from rs_sat.diagrams.count import count_by_structure
from rs_sat.engines.valid import ValidMappings
from rs_sat.errors import GaveUp, InputError, Location
from rs_sat.lowering.joint import JointLowering
from rs_sat.lowering.lowering import Lowering, Mislabelled
from rs_sat.lowering.search import Search
from rs_sat.lowering.task import TaskLowering
from rs_sat.lowering.worlds import find_world, some_worlds
from rs_sat.model import ops
from rs_sat.model.predictions import Predictions
from rs_sat.model.presolve import presolve
from rs_sat.model.problem import Assignment
from rs_sat.model.task import Task
from rs_sat.runtime.job import Job

_EXAMPLES = 5


def learnt_mapping(mappings: ValidMappings, job: Job, predictions: Predictions) -> Diagnosis:
    result, model = Diagnosis(), mappings.model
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
    wrong = sorted(
        [i for i in seen if learnt[i] != lowering.intended[i]], key=lambda i: -max(evidence.votes[i].values())
    )
    unsure = [i for i, concepts in enumerate(leaders) if len(concepts) != 1 and i not in wrong]
    result = replace(
        _noted(result, *predictions.notes, *_notes(evidence, predictions)),
        concept_accuracy=concept_accuracy(predictions, lowering),
        label_accuracy=label_accuracy(predictions.pairs, model)
        if predictions.pairs and isinstance(model, Task)
        else None,
        status="invalid" if not valid else "shortcut" if learnt != lowering.intended else "intended",
        mapping=lowering.named(learnt),
        changes=lowering.changes(learnt),
        unexplained=evidence.unexplained(learnt),
        ties={lowering.outputs[i].name: tuple(concepts) for i, concepts in enumerate(leaders) if len(concepts) > 1},
        unseen=tuple([output.name for output in lowering.outputs if not leaders[output.index]]),
    )
    job.known(result := _with_advice(result, lowering, wrong + unsure))
    job.progress("finding the worlds that the model will mislabel")
    if isinstance(lowering, JointLowering):
        job.known(result := _with_joint_mistakes(result, lowering, learnt))
    elif isinstance(lowering, TaskLowering):
        job.known(result := _with_mistakes(result, lowering, learnt, valid))
    job.progress("finding the nearest valid mapping")
    nearest = learnt if valid else nearest_valid(search, evidence, job.seed)
    result = replace(result, nearest=lowering.named(nearest), nearest_changes=lowering.changes(nearest))
    job.known(result := replace(result, nearest_unexplained=evidence.unexplained(nearest)))
    job.progress("looking for a mixture of valid mappings")
    try:
        parts = mixture(search, evidence, learnt, nearest, job.seed)
    except GaveUp:
        note = "whether the predictions are a mixture of valid mappings is unknown: it would take very many"
        return _noted(result, note)
    strayed = [i for i in seen if any(mapping[i] != lowering.intended[i] for _, mapping in parts)]
    result = _with_advice(result, lowering, list(dict.fromkeys(wrong + strayed + unsure)))
    return replace(result, mixture=tuple([(weight, lowering.named(mapping)) for weight, mapping in parts]))


def _noted(result: Diagnosis, *notes: str) -> Diagnosis:
    return replace(result, scope=replace(result.scope, notes=(*result.scope.notes, *notes)))


def _with_advice(result: Diagnosis, lowering: Lowering, outputs: list[int]) -> Diagnosis:
    names = tuple([lowering.outputs[i].name for i in outputs])
    return replace(result, label_next=names, advice=tuple([lowering.label_advice(i) for i in outputs]))


def _notes(evidence: Evidence, predictions: Predictions) -> Iterator[str]:
    if len(evidence.pairs) < len(predictions.worlds):
        share = 1 - sum(evidence.pairs.values()) / sum(predictions.worlds.values())
        yield f"{share:.1%} of the predictions are left out: under `joint` a mapping covers only the support"
    if isinstance(evidence.lowering, JointLowering) and not evidence.lowering.exhaustive:
        yield "the diagnosis covers only the worlds that the predictions name or push aside; any others are unseen"


def _with_joint_mistakes(result: Diagnosis, lowering: JointLowering, mapping: Assignment) -> Diagnosis:
    knowledge, task = lowering.knowledge, lowering.task
    pairs = zip(lowering.moving, [lowering.world_named[str(name)] for name in mapping], strict=True)
    wrong = [(true, predicted) for true, predicted in pairs if not knowledge.meets(knowledge.demand(true), predicted)]
    slots, labels = [slot.name for slot in task.slots], [label.name for label in task.labels]
    examples = [
        Mislabelled(
            *[dict(zip(slots, world, strict=True)) for world in pair],
            *[dict(zip(labels, knowledge.label(world), strict=True)) for world in pair],
        )
        for pair in wrong[:_EXAMPLES]
    ]
    # A `joint` mapping says nothing of other worlds, so finding no mistake does not show that it makes none.
    if not wrong and len(lowering.moving) < task.world_total:
        return result
    return replace(result, mislabelled=tuple(examples), mislabelled_worlds=len(wrong))


def _with_mistakes(result: Diagnosis, lowering: TaskLowering, mapping: Assignment, valid: bool) -> Diagnosis:
    slots, total = lowering.task.slots, None
    mistake = ops.and_(
        lowering.task.has_label, ops.or_(*lowering.knowledge.mistakes({}, lowering.layout.image(mapping)))
    )
    if (valid and lowering.task.support is None) or find_world(slots, [mistake]) is None:
        return replace(result, mislabelled=(), mislabelled_worlds=0)
    with suppress(GaveUp):
        total = count_by_structure(presolve(slots, [mistake]), tuning.MISLABELLED_UNITS)
    worlds = islice(some_worlds(slots, [mistake]), _EXAMPLES)
    return replace(
        result,
        mislabelled=tuple([Mislabelled.of(lowering.knowledge, w, lowering.layout.apply(mapping, w)) for w in worlds]),
        mislabelled_worlds=total,
    )
