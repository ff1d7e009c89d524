"""The most that is known of a count while several engines work on it."""

from __future__ import annotations

from collections.abc import Callable

from rs_sat.engines.engine import EngineCount
from rs_sat.errors import EngineError


class BestCount:
    """An exact count says most, and then an estimate, which never falls below the highest lower bound."""

    def __init__(self, bound: EngineCount, known: Callable[[EngineCount], object]) -> None:
        self._bound, self._known = bound, known
        self._exact: EngineCount | None = None
        self.estimate: EngineCount | None = None

    @property
    def count(self) -> EngineCount:
        return self.final(self._exact or self.estimate or self._bound)

    def final(self, found: EngineCount) -> EngineCount:
        """No answer is below the number of mappings that have been found."""
        if found.valid is None or found.valid >= (self._bound.valid or 1):
            return found
        if found.kind == "exact":
            raise EngineError(f"{found.method} counts fewer mappings than were found; please report this input")
        return found._replace(valid=self._bound.valid)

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
