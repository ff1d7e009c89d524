"""What a repair labels, in the forms that code can use."""

from __future__ import annotations

from dataclasses import dataclass, field

from rs_sat.model.expr import Value, Variable
from rs_sat.model.task import Task, World


@dataclass(frozen=True)
class Pin:
    """A pinned output as code can use it: label `value` wherever one of the `columns` of the training concepts has it.

    `slot` is None if all the slots of the `type` share the pin, and `value` is None for the pin of a wiring, which any
    value serves. A Problem's pins have only a value.
    """

    name: str
    type: str | None
    slot: str | None
    value: Value | None
    columns: tuple[int, ...] = ()


@dataclass(frozen=True)
class Targets:
    """What `Repair.mask` needs: by the name of each candidate, its pins or its world; and what a cell can hold."""

    pins: dict[str, list[Pin]] = field(default_factory=dict)
    worlds: dict[str, World] = field(default_factory=dict)
    slots: tuple[Variable, ...] = ()  # of a Task
    outputs: tuple[Variable, ...] = ()  # of a Problem, with their `intended` concepts
    intended: tuple[Value, ...] = ()
    rewiring: Task | None = None  # the Task, if its slots may read each other
