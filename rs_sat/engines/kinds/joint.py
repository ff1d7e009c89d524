"""A `joint` Task, whose outputs are the worlds of its support."""

from __future__ import annotations

from collections.abc import Iterator
from contextlib import suppress
from random import Random
from typing import TYPE_CHECKING

from rs_sat.engines import portfolio
from rs_sat.engines.engine import CountSettings, EngineCount
from rs_sat.engines.valid import Run, ValidMappings
from rs_sat.errors import Declined
from rs_sat.lowering.cubes import cubes_of
from rs_sat.lowering.joint import JointLowering, windows
from rs_sat.model.task import Task

if TYPE_CHECKING:
    from rs_sat.engines.sampling import Sampler


_ALLOWING_CLOSED_FORM = ("auto", "structure")


class AnyJointMappings(ValidMappings):
    """What holds with a tolerance and without. Closed forms answer where the worlds are too many to lower."""

    model: Task
    lowering: JointLowering

    def violation(self) -> str | None:
        if self.model.constraints:
            return super().violation()
        cubes_of(self.model)  # checks the pins
        return None  # the identity keeps every label, and no part need be built to see it

    def _count(self, settings: CountSettings, known: portfolio.Known) -> EngineCount:
        from rs_sat.engines.joint.engine import count_by_closed_form

        if settings.method in _ALLOWING_CLOSED_FORM:
            with suppress(Declined):
                return count_by_closed_form(self.model, self._job, known)
        return super()._count(settings, known)

    def is_worth_splitting(self, settings: CountSettings) -> bool:
        return settings.method not in _ALLOWING_CLOSED_FORM or bool(self.model.constraints)


class JointMappings(AnyJointMappings):
    """With no allowance that all the worlds draw on, a few of them can be lowered alone."""

    def parts(self) -> Iterator[JointLowering]:
        return windows(self.model)

    def is_settled(self) -> bool:
        return False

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
