"""The part of the portfolio that races the engines for a frontier, and checks every point that they give."""

from __future__ import annotations

from collections.abc import Callable
from functools import cache, partial
from time import monotonic

from rs_sat import tuning
from rs_sat.engines.classes import risk as classes
from rs_sat.engines.joint import tolerant
from rs_sat.engines.risk.by_knapsack import by_knapsack
from rs_sat.engines.risk.by_search import by_search
from rs_sat.engines.risk.by_solver import by_solver
from rs_sat.engines.risk.frontier import Frontier, Scored, check_point
from rs_sat.lowering.classes.lowering import ClassLowering
from rs_sat.lowering.tolerance.lowerings import JointRows, Tolerant
from rs_sat.model.features import features_of
from rs_sat.runtime.job import Job
from rs_sat.runtime.race import Entrant, Race


def find_frontier(lowering: Scored, job: Job, known: Callable[[Frontier], object]) -> Frontier:
    """The search suits many rows over few outputs, and the solver the reverse. What they find is put together."""
    check = cache(partial(check_point, lowering))
    if not isinstance(lowering, Tolerant):
        from rs_sat.engines.learnt.frontier import by_merges

        def checked(frontier: Frontier) -> Frontier:
            for point in frontier.points:
                check(point)
            return frontier

        return checked(by_merges(lowering, job, lambda frontier: known(checked(frontier))))
    entrants = [
        Entrant("search", partial(by_search, lowering)),
        Entrant("solver", partial(by_solver, lowering), tuning.RISK_SOLVER_DELAY_SECONDS),
    ]
    if isinstance(lowering, JointRows) and features_of(lowering.model) <= tolerant.FEATURES:
        entrants = [Entrant("knapsack", partial(by_knapsack, lowering))]
    frontier, failure, deadline = Frontier(), None, None
    moves = lowering.moves if isinstance(lowering, ClassLowering) else None
    if moves:
        if (frontier := classes.by_single_moves(moves)).complete:
            return frontier
        known(frontier)
        entrants = [
            Entrant("local search", partial(classes.by_local_search, moves)),
            Entrant("solver", partial(classes.by_solver, moves)),
        ]
        # The frontier of a large table is never proved, so without a time limit its bound has to do.
        deadline = monotonic() + tuning.CLASS_RISK_SECONDS if job.remaining() is None else None
    with Race(job, entrants) as race:
        while event := race.next(deadline and max(deadline - monotonic(), 0)):
            if isinstance(event.value, Frontier):
                frontier = frontier.merged(event.value)
                for point in frontier.points:
                    check(point)
                if event.kind == "result" or (frontier.complete and frontier.margin_proved):
                    return frontier
                known(frontier)
            elif event.kind == "failed":
                failure = event.value
            if moves and (failure or (deadline and monotonic() > deadline)):
                break
    if deadline and not failure:
        return frontier
    raise failure or MemoryError
