"""What a counting engine returns."""

from __future__ import annotations

from typing import NamedTuple

from rs_sat.errors import EngineError
from rs_sat.lowering.lowering import Lowering, TaskLowering
from rs_sat.model.results import Count, Explanation, Kind, Scope


class EngineCount(NamedTuple):
    """`valid` includes the intended mapping."""

    valid: int
    kind: Kind
    method: str
    explanation: Explanation | None = None

    def as_count(self, scope: Scope) -> Count:
        """Callers have checked that the intended mapping is valid, so a count of 0 can only be a fault of ours."""
        if self.valid < 1:
            raise EngineError(f"{self.method} counts no valid mapping, though the intended one is; please report this")
        bound = self.kind == "lower-bound"
        return Count(
            scope=scope,
            status="shortcuts" if self.valid > 1 else "unknown" if bound else "shortcut-free",
            valid=self.valid,
            kind=self.kind,
            method=self.method,
            explanation=self.explanation,
            stopped="cap" if bound else None,
        )


def group_first(lowering: Lowering) -> bool:
    """The group is the quickest way on all worlds and on long supports, and it explains its count."""
    return isinstance(lowering, TaskLowering) and (lowering.task.support is None or not lowering.complete)
