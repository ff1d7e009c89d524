"""The rows of a Task as arrays with weights, and the errors that predictions make on them."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from typing import NamedTuple

import numpy as np

from rs_sat.lowering.arrays import RowArrays
from rs_sat.lowering.knowledge import Demand, Knowledge
from rs_sat.lowering.tolerance.totals import row_totals, worlds_of
from rs_sat.model.columns import Column, evaluate_columns
from rs_sat.model.expr import Expr, Value
from rs_sat.model.task import Task, World


class Score(NamedTuple):
    """The rows with a wrong label beyond those of the intended mapping, and the wrong pairs of a row and a slot."""

    extra_errors: int
    concept_errors: int


class WeightedRows(RowArrays):
    """Equal rows are one *entry*: a world, the labels that the table gives it, and a weight.

    `places` and `present` have a row for each slot and a column for each distinct world. `world_of`, `weights`, and the
    `targets` and `supervised` of each label have an element for each entry. Rows with a label that no world can have
    are wrong under every mapping, so they have no entry, and `intended_errors` leaves them out too.
    """

    def __init__(self, task: Task) -> None:
        knowledge, table = Knowledge(task), task.table
        super().__init__(task, worlds_of(task), np.int32)
        self.totals = row_totals(task, self.worlds)
        self.labels, whens = list(knowledge.labels), list(knowledge.whens)
        if table.wrong and task.labelled:  # a wrong label could be the very value that stands for "no label"
            self.labels.append(task.has_label)
            whens.append(task.has_label)
        values, supervised = self.labelled(self.labels, whens)

        index = {world: i for i, world in enumerate(self.worlds)} if table.wrong else {}
        right, wrong = self.counts.copy(), []
        for (world, observed), rows in table.wrong.items():
            right[index[world]] -= rows
            if rows and all(_can_be(self.labels[label], value) for label, value in observed):
                wrong.append((index[world], observed, rows))
        seen = np.flatnonzero(right)
        self.world_of = np.concatenate([seen, np.array([world for world, _, _ in wrong], np.intp)])
        self.weights = np.concatenate([right[seen], np.array([rows for _, _, rows in wrong], np.int64)])
        self.targets = [column[self.world_of] for column in values]
        self.supervised = [column[self.world_of] for column in supervised]
        for entry, (_, observed, _) in enumerate(wrong, len(seen)):
            if task.labelled:  # the row has a label, even where the knowledge gives its world none
                observed = (*observed, (len(self.labels) - 1, 1))
            for label, value in observed:
                self.targets[label][entry], self.supervised[label][entry] = value, True
        self.intended_errors = sum(rows for _, _, rows in wrong)
        self.most_errors = self.intended_errors + self.totals.tolerance

    @property
    def concepts(self) -> int:
        """The pairs of a row and a slot that it has."""
        return int(self.present.sum(axis=0) @ self.counts)

    def wrong_entries(self, predicted: Sequence[Column]) -> Column:
        """Which entries get some supervised label wrong. `predicted` is as `places`."""
        wrong = np.zeros(len(self.weights), bool)
        found = evaluate_columns(self.labels, predicted, len(self.worlds))
        for labels, targets, supervised in zip(found, self.targets, self.supervised, strict=True):
            wrong |= supervised & (labels[self.world_of] != targets)
        return wrong

    def score(self, predicted: Sequence[Column]) -> Score:
        errors = int(self.weights[self.wrong_entries(predicted)].sum())
        concepts = sum(int(self.counts[now != was].sum()) for now, was in zip(predicted, self.places, strict=True))
        return Score(errors - self.intended_errors, concepts)

    def given_up(self, predicted: Sequence[Column]) -> list[tuple[World, int]]:
        """The rows that these predictions get wrong and the true worlds get right, the rarest worlds first."""
        lost = np.flatnonzero(self.wrong_entries(predicted) & ~self.wrong_entries(list(self.places)))
        lost = lost[np.argsort(self.weights[lost], kind="stable")]
        return [
            (self.worlds[world], rows)
            for world, rows in zip(self.world_of[lost], self.weights[lost].tolist(), strict=True)
        ]

    def entries(self) -> Iterator[tuple[World, Demand, int]]:
        """The world, the labels to predict and the weight of each entry, as plain values."""
        labels = [
            [y if on else None for y, on in zip(targets.tolist(), supervised, strict=True)]
            for targets, supervised in zip(self.targets, self.supervised, strict=True)
        ]
        for entry, (world, weight) in enumerate(zip(self.world_of.tolist(), self.weights.tolist(), strict=True)):
            yield self.worlds[world], tuple([column[entry] for column in labels]), weight


def _can_be(label: Expr, value: Value) -> bool:
    return label.named or (isinstance(value, int) and label.lo <= value <= label.hi)
