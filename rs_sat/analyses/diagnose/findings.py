"""What the predictions say of one mapping, before anything is searched for."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Collection
from dataclasses import replace

from rs_sat.analyses.diagnose.accuracy import concept_accuracy
from rs_sat.analyses.diagnose.evidence import Evidence
from rs_sat.analyses.diagnose.result import Diagnosis
from rs_sat.analyses.result import Scope
from rs_sat.lowering.lowering import Lowering
from rs_sat.model.expr import Value, Variable
from rs_sat.model.predictions import Predictions
from rs_sat.model.problem import Assignment


def first_findings(
    evidence: Evidence, predictions: Predictions, found: Assignment, valid: bool, label_accuracy: float | None
) -> Diagnosis:
    """The status is that under given knowledge, where every valid mapping but the intended one is a shortcut."""
    lowering = evidence.lowering
    leaders = [evidence.leaders(output.index) for output in lowering.outputs]
    seen = [output for output, concepts in enumerate(leaders) if concepts]
    return replace(
        noted(blank(predictions), *evidence.notes),
        concept_accuracy=concept_accuracy(predictions, lowering),
        label_accuracy=label_accuracy,
        status="invalid" if not valid else "shortcut" if found != lowering.intended else "intended",
        mapping=lowering.named(found),
        changes=lowering.changes(found),
        merged=_merged(lowering, found, set(seen)),
        unexplained=evidence.unexplained(found),
        confusion={
            output.name: {concept: times / sum(votes.values()) for concept, times in votes.items()}
            for output, votes in zip(lowering.outputs, evidence.votes, strict=True)
            if sum(votes.values())
        },
        ties={lowering.outputs[i].name: tuple(concepts) for i, concepts in enumerate(leaders) if len(concepts) > 1},
        unseen=tuple([output.name for output in lowering.outputs if not leaders[output.index]]),
        untested=evidence.untested(),
    ).unless_inconclusive()


def blank(predictions: Predictions) -> Diagnosis:
    return Diagnosis(scope=Scope(tables=(predictions.use,) if predictions.use else ()))


def noted(result: Diagnosis, *notes: str) -> Diagnosis:
    return replace(result, scope=replace(result.scope, notes=(*result.scope.notes, *notes)))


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
