"""What is known of a frontier and a margin, while engines work on them and when they are done."""

from __future__ import annotations

from collections.abc import Iterable
from typing import TYPE_CHECKING, NamedTuple, TypeAlias

from rs_sat.errors import EngineError
from rs_sat.model.problem import Assignment

if TYPE_CHECKING:
    from rs_sat.lowering.learnt.tolerant import TolerantLearntLowering
    from rs_sat.lowering.tolerance.lowerings import Tolerant

Scored: TypeAlias = "Tolerant | TolerantLearntLowering"
"""A lowering that gives each mapping its label errors and concept errors."""


class Point(NamedTuple):
    """A mapping that has a concept error."""

    extra_errors: int
    concept_errors: int
    mapping: Assignment


def check_point(lowering: Scored, point: Point) -> None:
    strict = not lowering.broken(point.mapping) and lowering.one_to_one(point.mapping)
    if not strict or lowering.score(point.mapping) != point[:2]:
        raise EngineError("an engine gave a point of the frontier that does not check; please report this input")


class Frontier(NamedTuple):
    """`points` are the best found, in rising order. They may lie beyond the tolerance, and the first gives the margin.

    No mapping within the tolerance has more concept errors than `bound`, if there is one. Once the frontier is
    `complete`, the points within the tolerance are all of it. Once `margin_proved`, no mapping comes before the first.
    """

    points: tuple[Point, ...] = ()
    bound: int | None = None
    complete: bool = False
    margin_proved: bool = False

    def with_points(self, points: Iterable[Point]) -> Frontier:
        kept: list[Point] = []
        for point in sorted([*self.points, *points], key=lambda point: (point.extra_errors, -point.concept_errors)):
            if point.concept_errors > (kept[-1].concept_errors if kept else 0):
                kept.append(point)
        return self._replace(points=tuple(kept))

    def completed(self, tolerance: int) -> Frontier:
        """The same points, as all that there are within the tolerance."""
        within = [point.concept_errors for point in self.points if point.extra_errors <= tolerance]
        return self._replace(
            bound=max(within, default=0), complete=True, margin_proved=self.margin_proved or bool(within)
        )

    def merged(self, other: Frontier) -> Frontier:
        """What two engines know together."""
        bound = min([each for each in (self.bound, other.bound) if each is not None], default=None)
        points = self.with_points(other.points).points
        return Frontier(points, bound, self.complete or other.complete, self.margin_proved or other.margin_proved)
