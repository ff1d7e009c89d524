"""The engine `montecarlo`: it estimates the share of random mappings that are valid, with a proved guarantee.

It draws until a fixed number k of draws are valid, which is Huber's Gamma Bernoulli scheme. If each draw takes an
exponential time of mean 1 and is valid with probability p, the valid ones are a Poisson process of rate p. So p times
the whole time has the distribution Gamma(k) whatever p is, and a bound on its tails gives k.
"""

from __future__ import annotations

from fractions import Fraction
from math import ceil, log, log1p

from rs_sat import tuning
from rs_sat.diagrams.compile import apart
from rs_sat.diagrams.count import Part, count_part, independent_parts
from rs_sat.engines.engine import CountSettings, Engine, EngineCount, exact_count
from rs_sat.errors import Declined, GaveUp
from rs_sat.lowering.lower import LOWERED_FEATURES
from rs_sat.lowering.lowering import Lowering
from rs_sat.model.presolve import System, system_of
from rs_sat.runtime.job import Job

_ROUNDING_SHARE = 0.05  # of epsilon is kept for rounding the estimate to a whole number
_TOO_FEW = "there are too few valid mappings for an estimate"


def hits_needed(epsilon: float, delta: float) -> int:
    """A k for which Gamma(k) is within a factor of 1 + epsilon of k, except with probability delta.

    By Chernoff's bound each tail is at most exp(-k (t - 1 - ln t)), and t = 1 / (1 + epsilon) gives the larger.
    """
    return ceil(log(2 / delta) / (log1p(epsilon) - epsilon / (1 + epsilon)))


class GammaBernoulli:
    """Draw until `hits` draws are valid, and then ask for the `estimate`."""

    def __init__(self, settings: CountSettings) -> None:
        self._epsilon = settings.epsilon
        self.hits = hits_needed(settings.epsilon * (1 - _ROUNDING_SHARE), settings.delta)

    def estimate(self, size: int, time: float) -> int:
        """How many of `size` mappings are valid. After n draws, `time` is a random number from Gamma(n).

        Raises GaveUp if they are so few that rounding could break the guarantee.
        """
        valid = size * min(self.hits / Fraction(time), Fraction(1))
        if valid < (1 + 1 / self._epsilon) / (2 * _ROUNDING_SHARE):
            raise GaveUp(_TOO_FEW)
        return round(valid)


def _count(lowering: Lowering, settings: CountSettings, job: Job) -> EngineCount:
    """Parts that are easy to count are counted, and the others are drawn together."""
    system = system_of(lowering.problem)
    if system.contradictory:
        return exact_count(0, "structure", lowering)
    exact, hard = 1, Part([], [], [])
    for part in independent_parts(range(len(system.variables)), system.conditions, system.groups):
        try:
            exact *= count_part(system, part, tuning.QUICK_UNITS)
        except GaveUp:
            hard = Part(hard.scope + part.scope, hard.conditions + part.conditions, hard.groups + part.groups)
    if not hard.scope:
        return exact_count(exact, "structure", lowering)
    job.progress("drawing random mappings")
    valid = exact * estimate(system, hard, settings, job.seed)
    return exact_count(valid, "montecarlo", lowering)._replace(kind="approximate")


def estimate(system: System, part: Part, settings: CountSettings, seed: int) -> int:
    """The solutions of a part, of which it has seen at least two. Raises GaveUp if they are too rare or too few."""
    import numpy as np

    from rs_sat.engines.relaxation import Relaxation

    if max(part.scope) >= system.counted:
        raise Declined("it cannot draw hidden variables")
    conditions = [*part.conditions, *apart(system, part.groups)]
    if len(conditions) > tuning.DRAWN_CONDITIONS or settings.epsilon < tuning.LEAST_DRAWN_EPSILON:
        raise GaveUp("the constraints are too many, or the guarantee too tight, for random draws")
    relaxation, random = Relaxation(system, part.scope, conditions), np.random.default_rng(abs(seed))
    scheme = GammaBernoulli(settings)
    needed = scheme.hits
    batch = max(1, tuning.DRAWN_CELLS // len(part.scope))
    draws, hits, seen = 0, 0, set[tuple[int, ...]]()
    while hits < needed:
        if draws > (hits + 1) * tuning.DRAWS_PER_HIT:
            raise GaveUp("valid mappings are too rare among random ones")
        found, places = relaxation.solutions_among(batch, random)
        found = found[: needed - hits]
        hits += len(found)
        draws += int(found[-1]) + 1 if hits == needed else batch
        if len(seen) < 2:
            seen.update(zip(*[column[: len(found)].tolist() for column in places.values()], strict=True))
    if len(seen) < 2:
        raise GaveUp(_TOO_FEW)
    return scheme.estimate(relaxation.size, random.gamma(draws))


MONTECARLO = Engine("montecarlo", LOWERED_FEATURES, needs_complete=True, run=_count)
