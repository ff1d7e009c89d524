"""A `joint` Task with a tolerance."""

from __future__ import annotations

from collections.abc import Callable
from functools import cached_property
from itertools import product
from typing import TYPE_CHECKING

from rs_sat import limits
from rs_sat.engines.engine import EngineCount
from rs_sat.engines.kinds.joint import AnyJointMappings
from rs_sat.engines.portfolio import Known
from rs_sat.engines.valid import ValidMappings
from rs_sat.errors import InputError, Location
from rs_sat.lowering.lowering import Lowering
from rs_sat.lowering.tolerance.lowerings import JointRows
from rs_sat.lowering.tolerance.totals import worlds_of
from rs_sat.model.problem import Assignment

if TYPE_CHECKING:
    from rs_sat.engines.risk.frontier import Frontier
    from rs_sat.engines.verdict import Shortcut
    from rs_sat.lowering.tolerance.lowerings import TolerantJointLowering


class TolerantJointMappings(AnyJointMappings):
    """All the worlds draw on one allowance, so only a small Task has a lowering."""

    lowering: TolerantJointLowering

    def find_shortcut(self) -> Shortcut | None:
        """A shortcut that gives up no row can be found at any size, and is within any tolerance."""
        return ValidMappings(self.model.strict(), self._job).find_shortcut() or super().find_shortcut()

    def _closed_form(self, known: Known) -> EngineCount:
        from rs_sat.engines.joint.engine import count_within_tolerance

        return count_within_tolerance(self.model, self._job, known)

    def shows_no_margin(self, lowering: Lowering, shortcut: Assignment) -> bool:
        return False

    @cached_property
    def scored(self) -> JointRows:
        """Worlds that share nothing but the tolerance are scored one by one, even if they are too many to lower."""
        task = self.model
        if task.mappings == "bijective" or task.constraints:
            return self.lowering
        worlds = task.world_total
        if worlds > limits.TOLERATED_WORLDS or worlds * len(worlds_of(task)) > limits.JOINT_RISK_PAIRS:
            raise InputError(
                f"`risk` under `joint` takes at most {limits.TOLERATED_WORLDS:,} worlds, and "
                f"{limits.JOINT_RISK_PAIRS:,} pairs of a training world and a world; draw fewer with --subsample, or "
                "choose another architecture",
                Location(task.source.name),
            )
        return JointRows(task, list(product(*[slot.domain for slot in task.slots])))

    def frontier(self, known: Callable[[Frontier], object]) -> Frontier:
        from rs_sat.engines.risk.race import frontier_of_joint_rows

        return frontier_of_joint_rows(self.scored, self._job, known)


KIND = TolerantJointMappings
