"""The ways to count valid mappings. Each returns a Tally or raises GaveUp, and may run as an entrant of a race."""

from __future__ import annotations

from contextlib import suppress

from rs_sat.analysis.tally import QUICK_UNITS, Tally
from rs_sat.backends import counters
from rs_sat.encode.cnf import FALSE, Cnf
from rs_sat.encode.simplify import simplified
from rs_sat.encode.system import encode, projection
from rs_sat.errors import GaveUp
from rs_sat.model.presolve import system_of
from rs_sat.model.results import Explanation
from rs_sat.runtime.job import Job
from rs_sat.structure.count import count_by_structure
from rs_sat.symmetry.effort import Effort
from rs_sat.symmetry.explain import explain
from rs_sat.symmetry.solve import attempt
from rs_sat.task.search import Search
from rs_sat.task.space import Space, TaskSpace

_MOST_UNITS = 1e9
_MOST_CLAUSES_SIMPLIFIED = 200_000


def by_enumeration(space: Space, cap: int, job: Job) -> Tally:
    """Lists up to `cap` shortcuts, and tells of the lower bound as it grows."""
    search = Search(space, near_intended=True)
    valid, news = 1, 2
    for _ in search.mappings([search.shortcut], checked=False):
        if cap and valid > cap:
            return Tally(valid, "lower-bound", "enumerate")
        valid += 1
        if valid >= news:
            job.known(Tally(valid, "lower-bound", "enumerate"))
            job.progress(f"{valid - 1:,} shortcuts found")
            news = valid + 1 + valid // 50
    return Tally(valid, "exact", "enumerate", worlds_used(space))


def by_structure(space: Space, job: Job) -> Tally:
    """Needs a complete space, as the counters below do."""
    system, units = system_of(space.problem), QUICK_UNITS
    while True:
        job.progress("counting by structure")
        with suppress(GaveUp):
            return Tally(count_by_structure(system, units), "exact", "structure", worlds_used(space))
        if units >= _MOST_UNITS:
            raise GaveUp("the constraints have too little structure")
        units *= 10


def by_group(space: Space, job: Job) -> Tally:
    if not isinstance(space, TaskSpace):
        raise GaveUp("groups are found from the labels of a Task that is not `joint`")
    effort = Effort()
    while (symmetry := attempt(space, effort, job)) is None:
        effort = effort.raised()
    return Tally(symmetry.count(), "exact", "group", explain(symmetry if space.whole else symmetry.with_worlds()))


def by_ganak(space: Space, job: Job) -> Tally:
    job.progress("counting with Ganak")
    cnf, projected, apart = _for_counter(space)
    valid = counters.ganak(cnf, projected, job.seed) + apart
    return Tally(valid, "exact", "ganak", worlds_used(space))


def by_approxmc(space: Space, epsilon: float, delta: float, job: Job) -> Tally:
    """Whether there is a shortcut at all is never left to the estimate."""
    search = Search(space)
    some = search.find([search.shortcut]) is not None
    if some:
        job.known(Tally(2, "lower-bound", "enumerate"))
    job.progress("estimating with ApproxMC")
    cnf, projected, apart = _for_counter(space)
    estimate = counters.approxmc(cnf, projected, epsilon, delta, job.seed) + apart
    return Tally(max(estimate, 2) if some else 1, "approximate", "approxmc", worlds_used(space))


def _for_counter(space: Space) -> tuple[Cnf, list[int], int]:
    """A formula, its projection, and how many valid mappings it leaves out. The intended mapping must be valid.

    Constraints that make an exception of the intended mapping hide their structure from a counter. So that mapping is
    counted apart if the formula shrinks without it. Otherwise it stays, as excluding it ties the components together.
    """
    encoder = encode(system_of(space.problem))
    cnf, projected = encoder.cnf, projection(encoder, len(space.outputs))
    if len(cnf.clauses) > _MOST_CLAUSES_SIMPLIFIED:
        return cnf, projected, 0
    whole = simplified(cnf)
    intended = cnf.and_([encoder.one_hot[i].equal.get(concept, FALSE) for i, concept in enumerate(space.intended)])
    shortcuts = simplified(cnf, [-intended], probes=range(cnf.top, 1, -1))
    if sum(map(len, shortcuts.clauses)) < sum(map(len, whole.clauses)):
        return shortcuts, projected, 1
    return whole, projected, 0


def worlds_used(space: Space) -> Explanation | None:
    """The worlds that were found on demand. A support that was lowered whole needs no such explanation."""
    if isinstance(space, TaskSpace) and space.worlds and not space.whole:
        return Explanation(worlds=tuple(space.worlds), worlds_suffice=True)
    return None
