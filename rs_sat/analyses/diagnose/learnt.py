"""A diagnosis with a learnt label layer. Renaming the concepts is harmless there, so only what is merged counts."""

from __future__ import annotations

from collections import Counter
from collections.abc import Collection
from dataclasses import replace
from functools import partial

import numpy as np

from rs_sat.analyses.diagnose.accuracy import holds
from rs_sat.analyses.diagnose.advice import advised, if_quick, minimum_repair
from rs_sat.analyses.diagnose.evidence import Evidence
from rs_sat.analyses.diagnose.findings import first_findings
from rs_sat.analyses.diagnose.fitting import majority, nearest_valid
from rs_sat.analyses.diagnose.result import Collision, Diagnosis
from rs_sat.lowering.learnt.lowering import LearntLowering
from rs_sat.lowering.learnt.tolerant import TolerantLearntLowering
from rs_sat.lowering.search import Search
from rs_sat.model.classes import observed_classes_of
from rs_sat.model.columns import evaluate_columns
from rs_sat.model.predictions import Pairs, Predictions
from rs_sat.model.problem import Assignment
from rs_sat.runtime.job import Job
from rs_sat.runtime.race import Entrant


def without_unseen_merges(
    lowering: LearntLowering, mapping: Assignment, valid: bool, seen: Collection[int]
) -> Assignment:
    """Gives each unseen output a concept that is left over, so that the model is blamed only for what it showed."""
    spread = list(mapping)
    for group in lowering.groups:
        used = {mapping[output] for output in group if output in seen}
        unseen = sorted(set(group).difference(seen), key=lambda output: lowering.intended[output] in used)
        for output in unseen:
            concepts = [lowering.intended[output], *lowering.outputs[output].domain]
            spread[output] = next(concept for concept in concepts if concept not in used)
            used.add(spread[output])
    return tuple(spread) if not valid or lowering.is_valid(tuple(spread)) else mapping


def best_label_accuracy(pairs: Pairs, lowering: LearntLowering) -> float | None:
    """The share of the rows that the best label table for these very predictions gets right."""
    if lowering.knowledge.conditional:
        return None
    if observed_classes_of(lowering.task) and lowering.task.table.wrong:
        return None  # a true world does not say which class its example has
    pairs = pairs.only(holds(lowering.task.has_label, pairs.true))
    if not len(pairs):
        return None
    labels = [column.tolist() for column in evaluate_columns(lowering.knowledge.labels, list(pairs.true), len(pairs))]
    votes: dict[bytes, Counter[object]] = {}
    for world, times, *label in zip(np.ascontiguousarray(pairs.predicted.T), pairs.times, *labels, strict=True):
        votes.setdefault(world.tobytes(), Counter())[tuple(label)] += times
    return float(sum(max(each.values()) for each in votes.values()) / pairs.times.sum())


def under_learnt_layer(
    lowering: LearntLowering, search: Search, evidence: Evidence, predictions: Predictions, job: Job
) -> Diagnosis:
    mapping, valid = majority(search, evidence)
    seen = {output for output, votes in enumerate(evidence.votes) if votes}
    mapping = without_unseen_merges(lowering, mapping, valid, seen)
    accuracy = best_label_accuracy(predictions.pairs, lowering) if predictions.pairs else None
    result = first_findings(evidence, predictions, mapping, valid, accuracy)
    unsure = [output for output in range(len(mapping)) if len(evidence.leaders(output)) != 1]
    kernel = lowering.kernel(mapping)
    if result.status == "shortcut" and not kernel:
        result = replace(result, status="renaming", renaming={n: now for n, (_, now) in (result.changes or {}).items()})
        result = result.unless_inconclusive()
    result = replace(result, loses=lowering.losses(mapping))
    if isinstance(lowering, TolerantLearntLowering):
        totals, extra = lowering.rows.totals, lowering.rows.extra_errors(kernel)
        result = replace(result, extra_errors=extra, mislabelled_rows=totals.noise + extra, training_rows=totals.rows)
    else:
        pair = lowering.collisions.find(kernel)
        result = replace(result, collision=Collision.of(lowering.knowledge, *pair) if pair else None)
    merging = _merging(lowering, mapping)
    wrong = search.changes(mapping) if result.status == "invalid" and lowering.fits(kernel) else []
    result = advised(result, lowering, merging + wrong + unsure)
    job.known(result)
    job.progress("finding the nearest valid mapping")
    nearest = _nearest(search, evidence, job) if result.status == "invalid" else mapping
    if nearest is None:
        return result
    result = replace(result, nearest=lowering.named(nearest), nearest_changes=lowering.changes(nearest))
    result = replace(result, nearest_unexplained=evidence.unexplained(nearest))
    job.known(result)
    job.progress("finding the fewest concepts to label")
    pins = minimum_repair(lowering.task, job) if result.status == "shortcut" else None
    if pins is not None:
        result = replace(result, repair=tuple([lowering.outputs[i].name for i in pins]))
    return result


def _nearest(search: Search, evidence: Evidence, job: Job) -> Assignment | None:
    """None if it takes long, as it can: choosing the fewest lost slots to restore is a set cover."""
    nearest: Assignment | None = if_quick(job, Entrant("nearest", partial(_fitted, search, evidence)))
    return nearest


def _fitted(search: Search, evidence: Evidence, job: Job) -> Assignment:
    return nearest_valid(search, evidence, job.seed)


def _merging(lowering: LearntLowering, mapping: Assignment) -> list[int]:
    """The outputs that share their concept with another of their table. Labels for all of them undo the merges."""
    found = []
    for group in lowering.groups:
        users = Counter(mapping[output] for output in group)
        found += [output for output in group if users[mapping[output]] > 1]
    return found
