"""Pins: each fixes one output to its intended concept, at a cost of 1."""

from __future__ import annotations

from collections.abc import Sequence
from copy import copy
from dataclasses import replace
from fractions import Fraction

from rs_sat.analyses.repair.candidates import Candidates, Opening
from rs_sat.engines.valid import ValidMappings
from rs_sat.lowering.supervision import Outputs
from rs_sat.model.problem import Assignment, Problem, Text
from rs_sat.model.task import Task, World
from rs_sat.runtime.job import Job


class Pins(Candidates[int]):
    def __init__(self, valid: ValidMappings, job: Job) -> None:
        super().__init__(valid, job)
        self.listed = range(len(self.lowering.outputs))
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
        known = self.valid.known_pins()
        return Opening(known.outputs, known.suffice, Fraction(known.bound), known.needs)

    def world_of(self, candidate: int) -> World | None:
        return self.valid.world_of(candidate)

    def pinned_outputs(self, candidate: int) -> list[int]:
        return [candidate]

    def excluders(self, shortcut: Assignment) -> list[int]:
        return [output for output in self.search.changes(shortcut) if output not in self._left_out]


def pinned(model: Problem | Task, names: Sequence[Text]) -> Problem | Task:
    if isinstance(model, Task):
        return replace(model, pins=(*model.pins, *names))
    return replace(model, constraints=(*model.constraints, *Outputs(model.outputs, model.intended).pins(names)))
