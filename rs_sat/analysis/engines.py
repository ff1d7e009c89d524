"""The ways to count valid mappings. Each returns a EngineCount or raises GaveUp, and may run as an entrant of a race."""

from __future__ import annotations

from contextlib import suppress

from rs_sat import tuning
from rs_sat.analysis.tally import EngineCount
from rs_sat.diagrams.count import count_by_structure
from rs_sat.engines.group.budget import GroupBudget
from rs_sat.engines.group.explain import explain
from rs_sat.engines.group.solve import attempt
from rs_sat.errors import GaveUp
from rs_sat.lowering.lowering import Lowering, TaskLowering
from rs_sat.lowering.search import Search
from rs_sat.model.presolve import system_of
from rs_sat.model.results import Explanation
from rs_sat.runtime.job import Job
from rs_sat.sat import counters
from rs_sat.sat.cnf import FALSE, Cnf
from rs_sat.sat.simplify import simplified
from rs_sat.sat.system import encode, projection


def by_enumeration(lowering: Lowering, cap: int, job: Job) -> EngineCount:
    """Lists up to `cap` shortcuts, and tells of the lower bound as it grows."""
    search = Search(lowering, near_intended=True)
    valid, news = 1, 2
    for _ in search.mappings([search.shortcut], checked=False):
        if cap and valid > cap:
            return EngineCount(valid, "lower-bound", "enumerate")
        valid += 1
        if valid >= news:
            job.known(EngineCount(valid, "lower-bound", "enumerate"))
            job.progress(f"{valid - 1:,} shortcuts found")
            news = valid + 1 + valid // 50
    return EngineCount(valid, "exact", "enumerate", worlds_used(lowering))


def by_structure(lowering: Lowering, job: Job) -> EngineCount:
    """Needs a complete lowering, as the counters below do."""
    system, units = system_of(lowering.problem), tuning.QUICK_UNITS
    while True:
        job.progress("counting by structure")
        with suppress(GaveUp):
            return EngineCount(count_by_structure(system, units), "exact", "structure", worlds_used(lowering))
        if units >= tuning.STRUCTURE_UNITS:
            raise GaveUp("the constraints have too little structure")
        units *= 10


def by_group(lowering: Lowering, job: Job) -> EngineCount:
    if not isinstance(lowering, TaskLowering):
        raise GaveUp("groups are found from the labels of a Task that is not `joint`")
    effort = GroupBudget()
    while (symmetry := attempt(lowering, effort, job)) is None:
        effort = effort.raised()
    return EngineCount(
        symmetry.count(), "exact", "group", explain(symmetry if lowering.whole else symmetry.with_worlds())
    )


def by_ganak(lowering: Lowering, job: Job) -> EngineCount:
    job.progress("counting with Ganak")
    cnf, projected, apart = _for_counter(lowering)
    valid = counters.ganak(cnf, projected, job.seed) + apart
    return EngineCount(valid, "exact", "ganak", worlds_used(lowering))


def by_approxmc(lowering: Lowering, epsilon: float, delta: float, job: Job) -> EngineCount:
    """Whether there is a shortcut at all is never left to the estimate."""
    search = Search(lowering)
    some = search.find([search.shortcut]) is not None
    if some:
        job.known(EngineCount(2, "lower-bound", "enumerate"))
    job.progress("estimating with ApproxMC")
    cnf, projected, apart = _for_counter(lowering)
    estimate = counters.approxmc(cnf, projected, epsilon, delta, job.seed) + apart
    return EngineCount(max(estimate, 2) if some else 1, "approximate", "approxmc", worlds_used(lowering))


def _for_counter(lowering: Lowering) -> tuple[Cnf, list[int], int]:
    """A formula, its projection, and how many valid mappings it leaves out. The intended mapping must be valid.

    Constraints that make an exception of the intended mapping hide their structure from a counter. So that mapping is
    counted apart if the formula shrinks without it. Otherwise it stays, as excluding it ties the components together.
    """
    encoder = encode(system_of(lowering.problem))
    cnf, projected = encoder.cnf, projection(encoder, len(lowering.outputs))
    if len(cnf.clauses) > tuning.SIMPLIFIED_CLAUSES:
        return cnf, projected, 0
    whole = simplified(cnf)
    intended = cnf.and_([encoder.one_hot[i].equal.get(concept, FALSE) for i, concept in enumerate(lowering.intended)])
    shortcuts = simplified(cnf, [-intended], probes=range(cnf.top, 1, -1))
    if sum(map(len, shortcuts.clauses)) < sum(map(len, whole.clauses)):
        return shortcuts, projected, 1
    return whole, projected, 0


def worlds_used(lowering: Lowering) -> Explanation | None:
    """The worlds that were found on demand. A support that was lowered whole needs no such explanation."""
    if isinstance(lowering, TaskLowering) and lowering.worlds and not lowering.whole:
        return Explanation(worlds=tuple(lowering.worlds), worlds_suffice=True)
    return None
