"""The engines `ganak` and `approxmc`: general model counters, which are given the constraints as clauses."""

from __future__ import annotations

from rs_sat import tuning
from rs_sat.engines.engine import CountSettings, Engine, EngineCount, exact_count
from rs_sat.lowering.calls import without_calls
from rs_sat.lowering.lower import LOWERED_FEATURES
from rs_sat.lowering.lowering import Lowering
from rs_sat.lowering.search import Search
from rs_sat.model.presolve import system_of
from rs_sat.runtime.job import Job
from rs_sat.sat import counters
from rs_sat.sat.cnf import FALSE, Cnf
from rs_sat.sat.simplify import simplified
from rs_sat.sat.system import encode, projection


def _by_ganak(lowering: Lowering, settings: CountSettings, job: Job) -> EngineCount:
    job.progress("counting with Ganak")
    cnf, projected, left_out = _formula(lowering)
    return exact_count(counters.ganak(cnf, projected, job.seed) + left_out, "ganak", lowering)


def _by_approxmc(lowering: Lowering, settings: CountSettings, job: Job) -> EngineCount:
    """Whether there is a shortcut at all is never left to the estimate."""
    search = Search(lowering)
    has_shortcut = search.find([search.shortcut]) is not None
    if has_shortcut:
        job.known(EngineCount(2, "lower-bound", "enumerate"))
    job.progress("estimating with ApproxMC")
    cnf, projected, left_out = _formula(lowering)
    estimate = counters.approxmc(cnf, projected, settings.epsilon, settings.delta, job.seed) + left_out
    return exact_count(max(estimate, 2) if has_shortcut else 1, "approxmc", lowering)._replace(kind="approximate")


def _formula(lowering: Lowering) -> tuple[Cnf, list[int], int]:
    """A formula, its projection, and how many valid mappings it leaves out. The intended mapping must be valid.

    Constraints that make an exception of the intended mapping hide their structure from a counter. So that mapping is
    counted apart if the formula shrinks without it. Otherwise it stays, as excluding it ties the components together.
    """
    encoder = encode(system_of(without_calls(lowering.problem)))
    cnf, projected = encoder.cnf, projection(encoder, len(lowering.outputs))
    if len(cnf.clauses) > tuning.SIMPLIFIED_CLAUSES:
        return cnf, projected, 0
    whole = simplified(cnf)
    intended = cnf.and_([encoder.one_hot[i].equal.get(concept, FALSE) for i, concept in enumerate(lowering.intended)])
    shortcuts = simplified(cnf, [-intended], probes=range(cnf.top, 1, -1))
    if sum(map(len, shortcuts.clauses)) < sum(map(len, whole.clauses)):
        return shortcuts, projected, 1
    return whole, projected, 0


GANAK = Engine("ganak", LOWERED_FEATURES, needs_complete=True, run=_by_ganak)
APPROXMC = Engine("approxmc", LOWERED_FEATURES, needs_complete=True, run=_by_approxmc)
