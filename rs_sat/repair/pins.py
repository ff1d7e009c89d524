"""Pins: each fixes one output to its intended concept, at a cost of 1."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import replace

from rs_sat.model.problem import Assignment, Problem, Text
from rs_sat.model.task import Task
from rs_sat.repair.menu import Menu
from rs_sat.runtime.job import Job
from rs_sat.task.restrictions import Outputs
from rs_sat.task.space import Space, TaskSpace


class Pins(Menu[int]):
    def __init__(self, model: Problem | Task, space: Space, job: Job) -> None:
        super().__init__(model, space, job)
        self.candidates = range(len(space.outputs))

    def name(self, candidate: int) -> str:
        return self.space.outputs[candidate].name

    def advice(self, candidate: int) -> str:
        return label_advice(self.space, candidate)

    def applied(self, chosen: Sequence[int]) -> Problem | Task:
        return pinned(self.model, [Text(self.name(output)) for output in chosen])

    def literal(self, candidate: int) -> int:
        return self.search.agrees[candidate]

    def excluders(self, shortcut: Assignment) -> list[int]:
        return self.search.changes(shortcut)


def pinned(model: Problem | Task, names: Sequence[Text]) -> Problem | Task:
    if isinstance(model, Task):
        return replace(model, pins=(*model.pins, *names))
    return replace(model, constraints=(*model.constraints, *Outputs(model.outputs, model.intended).pins(names)))


def label_advice(space: Space, output: int) -> str:
    """The supervision that pins an output."""
    name, concept = space.outputs[output].name, space.intended[output]
    if not isinstance(space, TaskSpace):
        is_world = name == concept and name.startswith("(")
        return f"label the concepts of the world {name}" if is_world else f"label {name} with its concept, {concept}"
    if space.layout.rewires and output < len(space.task.slots):
        return f"label the concept {name}, so that its output reads no other"
    table = name.removesuffix(f"({concept})")
    if space.task.architecture == "shared":
        return f"label images of the {table} {concept}"
    return f"label {table} in examples where it is {concept}"
