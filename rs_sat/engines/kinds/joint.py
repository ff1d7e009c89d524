"""A `joint` Task, whose outputs are the worlds of its support."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from contextlib import suppress
from dataclasses import replace
from random import Random
from typing import TYPE_CHECKING

from rs_sat.engines import portfolio
from rs_sat.engines.engine import CountSettings, EngineCount
from rs_sat.engines.valid import Run, ValidMappings
from rs_sat.errors import Declined
from rs_sat.lowering.cubes import cubes_of
from rs_sat.lowering.joint import JointLowering, windows
from rs_sat.lowering.lower import whole_window
from rs_sat.model.problem import Formula, Label
from rs_sat.model.task import Task, World

if TYPE_CHECKING:
    from rs_sat.engines.sampling import Sampler


_ALLOWING_CLOSED_FORM = ("auto", "structure")


class AnyJointMappings(ValidMappings):
    """What holds with a tolerance and without. Closed forms answer where the worlds are too many to lower."""

    model: Task
    lowering: JointLowering
    worlds_are_outputs = True

    def violation(self) -> str | None:
        if self.model.constraints:
            return super().violation()
        cubes_of(self.model)  # checks the pins
        return None  # the identity keeps every label, and no part need be built to see it

    def _count(self, settings: CountSettings, known: portfolio.Known) -> EngineCount:
        if settings.method in _ALLOWING_CLOSED_FORM:
            with suppress(Declined):
                return self._closed_form(known)
        return super()._count(settings, known)

    def _closed_form(self, known: portfolio.Known) -> EngineCount:
        raise NotImplementedError

    def is_worth_splitting(self, settings: CountSettings) -> bool:
        return settings.method not in _ALLOWING_CLOSED_FORM or bool(self.model.constraints)

    def count_on_all_worlds(self, count: int) -> int | None:
        """More worlds are more outputs, and remove nothing, unless a world with no supervision can take their place."""
        task = self.model
        crowded = task.mappings == "bijective" and task.support != task.labelled and any(y.when for y in task.labels)
        return count if count == 1 or not (crowded or task.tolerance is not None) else None

    def is_small(self, most_pairs: int) -> bool:
        """Whether it has at most this many pairs of a training world and a world. If so, `lowering` is ready."""
        window = whole_window(self.model, most_pairs)
        if window is not None:
            self.lowering = window
        return window is not None

    def has_formula_for_pins(self) -> bool:
        from rs_sat.engines.joint.pins import has_closed_form

        return has_closed_form(self.model)

    def fewest_pins(self) -> tuple[int, list[World] | None]:
        """By that formula: how many worlds have to be pinned, and which, unless they are too many to list."""
        from rs_sat.engines.joint.pins import fewest_pins

        return fewest_pins(self.model)

    def world_of(self, output: int) -> World:
        return self.lowering.moving[output]

    def extra_labels(self, labels: tuple[Label, ...]) -> tuple[Sequence[Formula], None]:
        window = self.lowering
        labelled = JointLowering(
            replace(self.model, labels=labels), list(window.world_named.values()), window.exhaustive
        )
        return labelled.base.constraints, None

    def keeping_worlds_apart(self) -> Task:
        return replace(self.model, mappings="bijective")


class JointMappings(AnyJointMappings):
    """With no allowance that all the worlds draw on, a few of them can be lowered alone."""

    def parts(self) -> Iterator[JointLowering]:
        return windows(self.model)

    def _closed_form(self, known: portfolio.Known) -> EngineCount:
        from rs_sat.engines.joint.engine import count_strictly

        return count_strictly(self.model, self._job, known)

    def is_settled(self) -> bool:
        return False

    def is_shortcut_free(self) -> bool:
        from rs_sat.engines.joint.count import count_joint

        return super().is_shortcut_free() if self.model.constraints else count_joint(self.model).log10 == 0

    def shortcuts(self) -> Iterator[Run]:
        from rs_sat.engines.joint.engine import shortcuts_by_part

        return shortcuts_by_part(self.model)

    def samples(self) -> Sampler:
        from rs_sat.engines import sampling

        if not sampling.suits_closed_form(self.model):
            return super().samples()
        self._job.progress("preparing to draw")
        random = Random(self._job.seed)
        return sampling.by_closed_form(self.model, lambda problem: self._beside(problem).draws(random)[1])


KIND = JointMappings
