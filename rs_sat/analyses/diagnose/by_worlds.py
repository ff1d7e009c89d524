"""Predictions of a model that reads a world as a whole, so that each world is an output."""

from __future__ import annotations

import numpy as np

from rs_sat.analyses.diagnose.evidence import TaskEvidence
from rs_sat.analyses.diagnose.mistakes import with_joint_mistakes
from rs_sat.analyses.diagnose.result import Diagnosis
from rs_sat.lowering.joint import JointLowering
from rs_sat.lowering.search import Search
from rs_sat.lowering.worlds import listed_support
from rs_sat.model.columns import Column
from rs_sat.model.predictions import Pair, Pairs, Predictions
from rs_sat.model.problem import Assignment
from rs_sat.model.task import World, world_name
from rs_sat.render.words import percent


class WorldEvidence(TaskEvidence):
    lowering: JointLowering
    pins_generalise = False

    def __init__(self, lowering: JointLowering, predictions: Predictions) -> None:
        super().__init__(lowering, predictions)
        if self.pairs:
            self._from_worlds(self.pairs)
        if not lowering.exhaustive:
            self.notes.append(
                "the diagnosis covers only the worlds that the predictions name or push aside; any others are unseen"
            )

    def _from_worlds(self, pairs: Pairs) -> None:
        self.pairs = kept = pairs.only(pairs.among(self.lowering.moving))
        self._cells = [(self._output[world_name(true)], world_name(seen)) for true, seen in kept.listed()]
        for (output, concept), times in zip(self._cells, kept.times.tolist(), strict=True):
            self.votes[output][concept] += times
        if 0 < len(kept) < len(pairs):
            share = percent(float(1 - kept.times.sum() / pairs.times.sum()))
            self.notes.append(
                f"{share} of the predictions are left out: under `joint` a mapping covers only the support"
            )

    def given(self, mapping: Assignment) -> Column:
        return np.array([mapping[output] == concept for output, concept in self._cells], bool)

    def predicted(self, mapping: Assignment, world: World) -> World:
        return self.lowering.world_named[str(mapping[self._output[world_name(world)]])]

    def giving(self, search: Search, pair: Pair) -> list[int]:
        true, predicted = pair
        return [search.takes(self.lowering.moving.index(true), world_name(predicted))]

    def untested(self) -> tuple[str, ...]:
        if self.lowering.exhaustive or listed_support(self.task, len(self.lowering.moving)) is not None:
            return super().untested()
        return (*super().untested(), "the worlds of the support that no prediction names")

    def with_mistakes(self, result: Diagnosis, mapping: Assignment, valid: bool) -> Diagnosis:
        return with_joint_mistakes(result, self.lowering, mapping)
