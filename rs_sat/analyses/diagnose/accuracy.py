"""How many of the given predictions have the right concepts, and how many the right labels."""

from __future__ import annotations

import numpy as np

from rs_sat.lowering.knowledge import Knowledge
from rs_sat.lowering.lowering import Lowering
from rs_sat.model.columns import Column, evaluate_columns, present_in
from rs_sat.model.expr import Expr, postorder
from rs_sat.model.predictions import Pairs, Predictions
from rs_sat.model.task import Task

_CELLS_AT_ONCE = 2_000_000  # values of subexpressions that are held in memory together


def concept_accuracy(predictions: Predictions, lowering: Lowering) -> float:
    """The share of the slots, or of the single concepts, that are predicted rightly."""
    pairs = predictions.pairs
    if pairs:
        present = present_in(pairs.slots, pairs.true)
        return sum(map(pairs.share, present & (pairs.true == pairs.predicted))) / sum(map(pairs.share, present))
    intended, cells = lowering.named(lowering.intended), predictions.cells
    return sum(times for (name, concept), times in cells.items() if intended[name] == concept) / sum(cells.values())


def label_accuracy(pairs: Pairs, task: Task) -> float | None:
    """The share of the rows whose predicted world has the labels of the true one. Worlds with no label are left out."""
    labelled = holds(task.has_label, pairs.true)
    if task.traces or not labelled.any():  # a single step has no label
        return None
    kept = keeps_labels(Knowledge(task), pairs.true, pairs.predicted)
    return float(pairs.times[labelled & kept].sum() / pairs.times[labelled].sum())


def keeps_labels(knowledge: Knowledge, true: Column, predicted: Column) -> Column:
    """For each column of places, whether the predicted world has every supervised label of the true one."""
    labels, kept = knowledge.labels, np.ones(true.shape[1], bool)
    for part in _parts([*labels, *knowledge.whens], len(kept)):
        size = len(kept[part])
        before = evaluate_columns([*labels, *knowledge.whens], list(true[:, part]), size)
        after = evaluate_columns(labels, list(predicted[:, part]), size)
        for was, now, supervised in zip(before, after, before[len(labels) :], strict=False):
            kept[part] &= (was == now) | (supervised == 0)
    return kept


def holds(condition: Expr, worlds: Column) -> Column:
    found = np.empty(worlds.shape[1], bool)
    for part in _parts([condition], len(found)):
        found[part] = evaluate_columns([condition], list(worlds[:, part]), len(found[part]))[0]
    return found


def _parts(roots: list[Expr], size: int) -> list[slice]:
    step = max(_CELLS_AT_ONCE // (1 + sum(1 for _ in postorder(roots))), 1000)
    return [slice(start, start + step) for start in range(0, size, step)]
