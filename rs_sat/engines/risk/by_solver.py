"""The frontier and the margin by CP-SAT: from the worst point down, and two optimisations for each."""

from __future__ import annotations

from math import inf

from rs_sat.engines.risk.frontier import Frontier, Point
from rs_sat.lowering.tolerance.lowerings import Terms, Tolerant
from rs_sat.model.features import decline_unlisted
from rs_sat.model.presolve import system_of
from rs_sat.model.problem import Assignment
from rs_sat.runtime.job import Job
from rs_sat.sat.linear import LinearModel
from rs_sat.sat.system import encode

FEATURES = frozenset(
    {"per-slot", "rewired", "permuted", "joint", "bijective", "tolerance", "wrong labels"}
    | {"support", "labelled", "when", "annotated", "pins", "constraints", "varying lengths"}
)


def by_solver(lowering: Tolerant, job: Job, seconds: float = inf) -> Frontier:
    """Raises GaveUp after this many of the solver's deterministic `seconds`, which are the same on every machine."""
    decline_unlisted(lowering.model, FEATURES)
    encoder, rows = encode(system_of(lowering.base)), lowering.rows

    def weighted(terms: Terms) -> list[tuple[int, int]]:
        return [(weight, encoder.literal(condition)) for condition, weight in terms.items()]

    sums = weighted(lowering.error_terms()), weighted(lowering.concept_terms())
    model = LinearModel(encoder, len(lowering.outputs), job.seed, seconds)
    errors, concepts = model.sum(sums[0]), model.sum(sums[1])
    frontier = Frontier()

    def found(mapping: Assignment) -> None:
        nonlocal frontier
        frontier = frontier.with_points([Point(*lowering.score(mapping), mapping)])
        job.known(frontier)

    def proved(bound: int) -> None:
        nonlocal frontier
        frontier = frontier._replace(bound=max(bound, 0))
        job.known(frontier)

    most = rows.most_errors
    while True:
        job.progress(f"finding the frontier: {len(frontier.points):,} points so far")
        on_bound = proved if most == rows.most_errors else None
        worst = model.maximum(concepts, [errors <= most, concepts >= 1], found, on_bound)
        if worst is None:
            frontier = frontier.completed(rows.totals.tolerance)
            job.known(frontier)
            break
        fewest = model.maximum(-errors, [errors <= most, concepts >= worst], found)
        assert fewest is not None
        most = -fewest - 1
    if not frontier.margin_proved:
        job.progress("finding the margin")
        model.maximum(-errors, [concepts >= 1], found)
    return frontier._replace(margin_proved=True)
