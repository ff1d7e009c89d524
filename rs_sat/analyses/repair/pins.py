"""Pins: each fixes one output to its intended concept, at a cost of 1."""

from __future__ import annotations

from collections.abc import Sequence
from copy import copy
from dataclasses import replace
from fractions import Fraction
from itertools import combinations, islice
from typing import TYPE_CHECKING, cast

from rs_sat import tuning
from rs_sat.analyses.repair.candidates import Candidates, Opening
from rs_sat.engines.group.pins import group_pins
from rs_sat.lowering.lower import is_learnt
from rs_sat.lowering.lowering import Lowering
from rs_sat.lowering.supervision import Outputs
from rs_sat.model.problem import Assignment, Problem, Text
from rs_sat.model.task import Task
from rs_sat.runtime.job import Job

if TYPE_CHECKING:
    from rs_sat.lowering.learnt.lowering import LearntLowering


class Pins(Candidates[int]):
    def __init__(self, model: Problem | Task, lowering: Lowering, job: Job) -> None:
        super().__init__(model, lowering, job)
        self.listed = range(len(lowering.outputs))
        self._left_out: frozenset[int] = frozenset()

    def of_values_that_occur(self) -> Pins:
        """The same candidates, less those of which training has no example to label."""
        pins = copy(self)
        pins._left_out = self.lowering.never_shown
        pins.listed = [output for output in range(len(self.lowering.outputs)) if output not in pins._left_out]
        return pins

    def name(self, candidate: int) -> str:
        return self.lowering.outputs[candidate].name

    def advice(self, candidate: int) -> str:
        return self.lowering.label_advice(candidate)

    def applied(self, chosen: Sequence[int]) -> Problem | Task:
        return pinned(self.model, [Text(self.name(output)) for output in chosen])

    def literal(self, candidate: int) -> int:
        return self.search.agrees[candidate]

    def fallback(self) -> list[int]:
        return [output for output in self.listed or () if len(self.lowering.outputs[output].domain) > 1]

    def opening(self) -> Opening[int]:
        if self._left_out:
            return Opening()
        if is_learnt(self.lowering.model):
            learnt = cast("LearntLowering", self.lowering)
            needed = sorted(learnt.changeable_outputs())  # nothing but its own pin stops such an output
            # Under `permuted`, a slot can get round its pins by being read through another slot's table.
            suffice = learnt.single_changes_decide and learnt.task.architecture != "permuted"
            return Opening(needed, suffice, Fraction(len(needed)), [[each] for each in needed])
        if moves := self.lowering.moves:
            changed = [list(moves.changes(move)) for move in moves.valid.tolist()]
            # Moves that share no output each need a pin of their own, and every shortcut contains a move.
            distinct = sorted(set(map(tuple, changed)))
            apart = len(set().union(*distinct)) == sum(map(len, distinct))
            chosen = [outputs[0] for outputs in distinct] if apart else []
            return Opening(chosen, apart, Fraction(len(chosen)), list(map(list, distinct)))
        if (known := group_pins(self.lowering, self.job)) is None:
            return Opening()
        needs = (first + second for clique in known.cliques for first, second in combinations(clique, 2))
        bound = sum(len(clique) - 1 for clique in known.cliques)
        return Opening(known.outputs, known.suffice, Fraction(bound), islice(needs, tuning.CLIQUE_NEEDS))

    def pinned_outputs(self, candidate: int) -> list[int]:
        return [candidate]

    def excluders(self, shortcut: Assignment) -> list[int]:
        return [output for output in self.search.changes(shortcut) if output not in self._left_out]


def pinned(model: Problem | Task, names: Sequence[Text]) -> Problem | Task:
    if isinstance(model, Task):
        return replace(model, pins=(*model.pins, *names))
    return replace(model, constraints=(*model.constraints, *Outputs(model.outputs, model.intended).pins(names)))
