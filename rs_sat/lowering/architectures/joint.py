"""The architecture whose outputs are the worlds of the support."""

from __future__ import annotations

from rs_sat.model.task import Task


class Joint:
    """Its outputs are usually far too many to list. `lowering.joint` lowers as many of them as a question needs."""

    meaning = "any function from the support to worlds"
    change_in_words = "the model predicts the world {now} where the true one is {meant}"
    rewires = permutes = fits_a_matrix = False

    def __init__(self, task: Task) -> None:
        self.task = task

    def sharing(self) -> str:
        return "none: each world of the support is mapped on its own"
