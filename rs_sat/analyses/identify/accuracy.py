"""What a check of some random items proves about all of them."""

from __future__ import annotations

from math import exp, lgamma, log

from rs_sat import definitions


def accuracy_at_least(right: int, checked: int) -> float:
    """The one-sided bound of Clopper and Pearson: below this share, so many right items would be too unlikely."""
    low, high = 0.0, 1.0
    for _ in range(50 if right else 0):
        middle = (low + high) / 2
        chance = sum(_binomial(checked, hits, middle) for hits in range(right, checked + 1))
        low, high = (middle, high) if chance < 1 - definitions.CONFIDENCE else (low, middle)
    return low


def _binomial(trials: int, hits: int, share: float) -> float:
    ways = lgamma(trials + 1) - lgamma(hits + 1) - lgamma(trials - hits + 1)
    return exp(ways + hits * log(share) + (trials - hits) * log(1 - share))
