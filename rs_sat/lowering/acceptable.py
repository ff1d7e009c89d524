"""Which valid mappings are no shortcuts. Every search, listing and export asks here."""

from __future__ import annotations

from rs_sat.model.expr import Expr
from rs_sat.model.problem import Assignment


class Acceptable:
    """The valid mappings that a user would accept. Unless a subclass says otherwise, that is the intended one alone."""

    def __init__(self, intended: Assignment) -> None:
        self._intended = intended

    def includes(self, mapping: Assignment) -> bool:
        """Whether this valid mapping is no shortcut."""
        return mapping == self._intended

    def excluding(self) -> Expr | None:
        """The condition that a valid mapping is a shortcut. It is None if every one but the intended mapping is."""
        return None
