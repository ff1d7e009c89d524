"""What an rssgen file leaves open: which worlds its generator really makes, and which networks read them."""

from __future__ import annotations

from fractions import Fraction
from math import expm1, floor, log1p

from rs_sat.model.assumptions import Assumption

EXAMPLES = 1000  # the size of rssgen's training set, unless its command line gives another
_GIVE_THE_WORLDS = "give the worlds of the generated data with --support FILE"

SHARED_NETWORK = Assumption(
    "the slots of one type share a network",
    "each slot has a network of its own, since the file does not describe the networks",
    "give --architecture shared or --architecture per-slot",
    "per-slot",
    ("architecture",),
)
CLEVR_SCENES = Assumption(
    "the attributes have the values of RSBench's properties.json, and every scene has all its objects",
    "the scenes were rendered with other values or fewer objects, which the file does not say",
    "write a Task file with your values",
)


def only_a_sample(size: int, cause: str) -> Assumption:
    return Assumption(
        "training shows every world of the support",
        f"training shows only about {size:,} worlds, since {cause}",
        f"{_GIVE_THE_WORLDS}, or give --support all or --subsample N",
        "sample",
        ("support", "subsample"),
        sample_size=size,
    )


def list_not_made(fault: str) -> Assumption:
    return Assumption(
        "training shows the worlds of combinations_in_distribution",
        f"training shows other worlds, since {fault}",
        _GIVE_THE_WORLDS,
        settled_by=("support",),
    )


def different_worlds(draws: int, total: int) -> int:
    """How many different worlds to expect among uniform draws. It is all of them only if that is nearly certain."""
    if total == 1 or total > 100 * draws**2:
        return min(draws, total)
    return floor(-total * expm1(draws * log1p(-1 / total)) + 0.01)


def in_distribution(candidates: int, share: float) -> int:
    """rssgen splits its candidates in two groups, and rounds the share of each down."""
    half = candidates // 2
    return max(1, sum(floor(group * Fraction(str(share))) for group in (half, candidates - half)))
