"""What a trained model predicted."""

from __future__ import annotations

from dataclasses import dataclass

from rs_sat.model.expr import Value
from rs_sat.model.task import World


@dataclass(frozen=True)
class Predictions:
    """What a model predicted, and how often: for whole worlds, or else as the cells of a confusion matrix."""

    worlds: dict[tuple[World, World], float]  # by the true world and the predicted one
    cells: dict[tuple[str, Value], float]  # by output and concept
