"""Random mappings, each checked on the rows. In a wide table most are valid, so no constraint need be written."""

from __future__ import annotations

from collections.abc import Iterator
from itertools import islice
from random import Random

from rs_sat import tuning
from rs_sat.errors import GaveUp
from rs_sat.lowering.learnt.lowering import LearntLowering
from rs_sat.model.expr import Value
from rs_sat.model.presolve import system_of
from rs_sat.model.problem import Assignment


def options_of(lowering: LearntLowering) -> list[list[Value]]:
    """The concepts that the pins leave to each output. Raises GaveUp if a check would take a solver."""
    if not lowering.checks_on_rows:
        raise GaveUp
    system = system_of(lowering.base)
    return [system.values(output.index) for output in lowering.outputs]


def draws(options: list[list[Value]], random: Random) -> Iterator[Assignment]:
    while True:
        yield tuple(map(random.choice, options))


def valid_draws(lowering: LearntLowering, random: Random) -> Iterator[Assignment]:
    """Exactly uniform, since an invalid draw is simply dropped. Raises GaveUp at once if too many would be."""
    options = options_of(lowering)
    probes = islice(draws(options, Random(0)), tuning.CHECKED_DRAWS_PER_HIT)
    if sum(map(lowering.is_valid, probes)) < tuning.PROBED_HITS:
        raise GaveUp
    return filter(lowering.is_valid, draws(options, random))
