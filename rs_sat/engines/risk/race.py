"""The part of the portfolio that races the engines for a frontier, and checks every point that they give."""

from __future__ import annotations

from collections.abc import Callable
from functools import cache, partial
from time import monotonic
from typing import TYPE_CHECKING

from rs_sat import tuning
from rs_sat.engines.classes import risk as classes
from rs_sat.engines.joint import tolerant
from rs_sat.engines.risk.by_knapsack import by_knapsack
from rs_sat.engines.risk.by_search import by_search
from rs_sat.engines.risk.by_solver import by_solver
from rs_sat.engines.risk.frontier import Frontier, check_point
from rs_sat.lowering.classes.moves import Moves
from rs_sat.lowering.tolerance.lowerings import JointRows, Tolerant, TolerantLowering
from rs_sat.model.features import features_of
from rs_sat.runtime.job import Job
from rs_sat.runtime.race import Entrant, Race

if TYPE_CHECKING:
    from rs_sat.lowering.learnt.tolerant import TolerantLearntLowering

Known = Callable[[Frontier], object]


def frontier_of_rows(lowering: TolerantLowering, job: Job, known: Known) -> Frontier:
    """The search suits many rows over few outputs, and the solver the reverse."""
    entrants = [
        Entrant("search", partial(by_search, lowering)),
        Entrant("solver", partial(by_solver, lowering), tuning.RISK_SOLVER_DELAY_SECONDS),
    ]
    return _raced(lowering, entrants, job, known)


def frontier_of_joint_rows(lowering: JointRows, job: Job, known: Known) -> Frontier:
    if features_of(lowering.model) <= tolerant.FEATURES:
        return _raced(lowering, [Entrant("knapsack", partial(by_knapsack, lowering))], job, known)
    return _raced(lowering, [Entrant("solver", partial(by_solver, lowering))], job, known)


def frontier_of_moves(lowering: Tolerant, moves: Moves, job: Job, known: Known) -> Frontier:
    """The frontier of a large class table is never proved, so without a time limit its bound has to do."""
    frontier = classes.by_single_moves(moves)
    if frontier.complete:
        return frontier
    known(frontier)
    entrants = [
        Entrant("local search", partial(classes.by_local_search, moves)),
        Entrant("solver", partial(classes.by_solver, moves)),
    ]
    deadline = monotonic() + tuning.CLASS_RISK_SECONDS if job.remaining() is None else None
    return _raced(lowering, entrants, job, known, frontier, deadline, needs_all=True)


def frontier_of_merges(lowering: TolerantLearntLowering, job: Job, known: Known) -> Frontier:
    from rs_sat.engines.learnt.frontier import by_merges

    check = cache(partial(check_point, lowering))

    def checked(frontier: Frontier) -> Frontier:
        for point in frontier.points:
            check(point)
        return frontier

    return checked(by_merges(lowering, job, lambda frontier: known(checked(frontier))))


def _raced(
    lowering: Tolerant,
    entrants: list[Entrant],
    job: Job,
    known: Known,
    start: Frontier | None = None,
    deadline: float | None = None,
    needs_all: bool = False,
) -> Frontier:
    """Puts together what the entrants find. If it `needs_all` of them, the first that fails ends the race."""
    check = cache(partial(check_point, lowering))
    frontier, failure = start or Frontier(), None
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
            if (needs_all and failure) or (deadline and monotonic() > deadline):
                break
    if deadline and not failure:
        return frontier
    raise failure or MemoryError
