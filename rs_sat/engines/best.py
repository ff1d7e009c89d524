"""The most that is known of a count while several engines work on it."""

from __future__ import annotations

from collections.abc import Callable

from rs_sat.engines.engine import EngineCount


class BestCount:
    """An exact count says most, and then an estimate, which is never let fall below the highest lower bound."""

    def __init__(self, bound: EngineCount, known: Callable[[EngineCount], object]) -> None:
        self._bound, self._known = bound, known
        self._exact: EngineCount | None = None
        self.estimate: EngineCount | None = None

    @property
    def count(self) -> EngineCount:
        if self._exact is not None:
            return self._exact
        if self.estimate is None:
            return self._bound
        return self.estimate._replace(valid=max(self.estimate.valid or 1, self._bound.valid or 1))

    def note(self, found: EngineCount) -> EngineCount:
        """Tells `known` the best count so far, and returns it.

        Only the first estimate is kept, since a second would add its chance of missing to that of the first.
        """
        if found.kind == "exact":
            self._exact = found
        elif found.kind == "approximate":
            self.estimate = self.estimate or found
        elif (found.valid or 1) > (self._bound.valid or 1):
            self._bound = found
        self._known(self.count)
        return self.count
