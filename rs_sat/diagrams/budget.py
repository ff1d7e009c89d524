"""A bound on work that, unlike a clock, ends a method at the same point on every machine."""

from __future__ import annotations

from rs_sat.errors import GaveUp


class Budget:
    """A unit is roughly a microsecond of Python."""

    def __init__(self, units: float) -> None:
        self.left = units

    def spend(self, units: float) -> None:
        self.left -= units
        if self.left < 0:
            raise GaveUp
