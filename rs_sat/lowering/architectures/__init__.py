"""What a network can learn: one class for each architecture."""

from __future__ import annotations

from rs_sat.lowering.architectures.joint import Joint
from rs_sat.lowering.architectures.layout import Layout
from rs_sat.lowering.architectures.tables import PerSlot, Shared
from rs_sat.lowering.architectures.wiring import Permuted, Rewired
from rs_sat.model.task import Task

LAYOUTS: dict[str, type[Layout]] = {"shared": Shared, "per-slot": PerSlot, "rewired": Rewired, "permuted": Permuted}
ARCHITECTURES: dict[str, type[Layout | Joint]] = {**LAYOUTS, "joint": Joint}


def architecture_of(task: Task) -> Layout | Joint:
    return ARCHITECTURES[task.architecture](task)


def layout_of(task: Task) -> Layout:
    """The architecture of a Task that is not `joint`."""
    return LAYOUTS[task.architecture](task)
