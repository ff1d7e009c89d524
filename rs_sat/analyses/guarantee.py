"""The guarantee of `risk` as shares, and in words. Every share is rounded to the safe side."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass
from fractions import Fraction
from itertools import pairwise
from math import ceil, floor

from rs_sat.render.words import percent

_ROUND_SHARES = (Fraction(999, 1000), Fraction(99, 100), Fraction(98, 100), Fraction(95, 100), Fraction(9, 10))


@dataclass(frozen=True)
class GuaranteeCorner:
    label_accuracy: float
    concept_accuracy: float


@dataclass(frozen=True)
class Guarantee:
    """`corners` are numbers of label errors and of concept errors, out of `rows` and `concepts`."""

    corners: Sequence[tuple[int, int]]
    rows: int
    concepts: int

    def as_shares(self, reach: int) -> tuple[GuaranteeCorner, ...]:
        """The corners, and a level end if they stop short of this many label errors."""
        corners, (last, worst) = list(self.corners), self.corners[-1]
        end = min(max(reach, last + (len(corners) == 1)), self.rows)
        corners += [(end, worst)] if end > last else []
        return tuple([GuaranteeCorner(1 - x / self.rows, 1 - y / self.concepts) for x, y in corners])

    def concept_accuracy(self, label_errors: int | Fraction) -> Fraction:
        """The least, for a model with at most this many label errors."""
        worst = Fraction(self.corners[-1][1] if label_errors > self.corners[0][0] else self.corners[0][1])
        for (x0, y0), (x1, y1) in pairwise(self.corners):
            if x0 <= label_errors <= x1:
                worst = y0 + Fraction(y1 - y0) * (label_errors - x0) / (x1 - x0)
        return 1 - worst / self.concepts

    def in_words(self, label_errors: int | Fraction) -> str:
        least = self.concept_accuracy(label_errors)
        if least == 0:  # from the first such corner on
            label_errors = min(label_errors, self.corners[-1][0])
        labels = percent(max(1 - Fraction(label_errors) / self.rows, Fraction(0)), ceil if least else floor)
        if least == 0:
            return f"with {labels} of the labels right, nothing is promised of the concepts"
        concepts = "all" if least == 1 else f"at least {percent(least, floor)}"
        return f"with {labels} of the labels right, {concepts} of the concepts are right"

    def steps_in_words(self, reach: int) -> list[str]:
        """What is promised at some accuracies above that of the reach."""
        first, last = Fraction(self.corners[0][0]), min(reach, self.corners[-1][0])
        errors = [(1 - share) * self.rows for share in _ROUND_SHARES]
        steps = [each for each in errors if first < each < last] or [(first + last) / 2]
        return [self.in_words(each) for each in [first, *steps] if first < last and self.concept_accuracy(each)]
