"""The frontier of a class table: the margin from single moves, bad mappings by local search, and proofs by CP-SAT."""

from __future__ import annotations

from collections.abc import Iterator
from itertools import count

import numpy as np

from rs_sat import tuning
from rs_sat.engines.classes.relaxation import Relaxation
from rs_sat.engines.risk.frontier import Frontier, Point
from rs_sat.lowering.classes.moves import Moves, Position
from rs_sat.model.columns import Column
from rs_sat.runtime.job import Job


def by_single_moves(moves: Moves) -> Frontier:
    """More moves never lose fewer rows, so the margin is that of a single move."""
    harmful = np.flatnonzero(moves.gains).tolist()
    points = [Point(int(moves.errors[move]), int(moves.gains[move]), moves.mapping([move])) for move in harmful]
    frontier = Frontier(margin_proved=True).with_points(points)
    within = tuple([point for point in frontier.points if point.extra_errors <= moves.tolerance])
    frontier = frontier._replace(points=within or frontier.points[:1])
    return frontier if len(_useful(moves)) else frontier.completed(moves.tolerance)


def _useful(moves: Moves) -> Column:
    return np.asarray(moves.valid[moves.gains[moves.valid] > 0])


def _point(position: Position) -> Point:
    return Point(position.errors, int(position.moves.gains[position.made].sum()), position.moves.mapping(position.made))


def by_local_search(moves: Moves, job: Job) -> Frontier:
    """Never ends. Again and again, it takes back a few moves of one of the best mappings, and fills it up anew."""
    random, frontier = np.random.default_rng(job.seed), Frontier()
    made: dict[Point, list[int]] = {}
    start: list[int] = []
    while True:
        for position in _fillings(Position(moves, start), random, noisy=bool(made)):
            point, before = _point(position), frontier
            # The new point comes first, so that it replaces its equal and the search drifts along a plateau.
            frontier = Frontier((point,)).with_points(frontier.points)
            made = {each: made.get(each, list(position.made)) for each in frontier.points}
            if [each[:2] for each in frontier.points] != [each[:2] for each in before.points]:
                job.known(frontier)
        start = made[frontier.points[random.integers(len(made))]]
        start = random.permutation(start)[random.integers(1, tuning.CLASS_MOVES_TAKEN_BACK + 1) :].tolist()


def _fillings(position: Position, random: np.random.Generator, noisy: bool) -> Iterator[Position]:
    """Adds the moves that lose the fewest rows, and yields the position whenever the next one has to lose more."""
    moves, options = position.moves, _useful(position.moves)
    while True:
        options = position.open_among(options)
        errors = position.errors_with(options)
        options, errors = options[errors <= moves.tolerance], errors[errors <= moves.tolerance]
        if position.made and (not len(options) or errors.min() > position.errors):
            yield position
        if not len(options):
            return
        cheapest = options[errors == errors.min()]
        worth = moves.gains[cheapest] / (position.strains(cheapest) + 1e-9)
        noise = random.lognormal(0, tuning.CLASS_SEARCH_NOISE * noisy, len(cheapest))
        position.make(int(cheapest[(worth * noise).argmax()]))


def by_solver(moves: Moves, job: Job) -> Frontier:
    """From the worst point down. The solver knows only some of the rivals, so its bounds hold for all the more."""
    relaxation, most = Relaxation(moves, moves.gains, job.seed), moves.tolerance
    frontier = Frontier(bound=_most_by_distance(moves))
    job.known(frontier)
    while most >= 0:
        for attempt in count():
            job.progress(f"finding the frontier: {len(frontier.points):,} points so far")
            made, bound = relaxation.best(most, tuning.CLASS_SOLVER_SECONDS * (1 + attempt / 4))
            position = Position(moves, made)
            if most == moves.tolerance:
                frontier = frontier.merged(Frontier(bound=bound))
            point = _point(position)
            frontier = frontier.with_points([point] if point.extra_errors <= most else [])
            job.known(frontier)
            if point.extra_errors > most:
                relaxation.learn_from(position)
            elif point.concept_errors == bound:
                break
        most = point.extra_errors - 1 if bound else -1
    return frontier.completed(moves.tolerance)


def _most_by_distance(moves: Moves) -> int:
    """A row that is kept has under half of its slots wrong, among those in which it differs from its farthest rival."""
    useful, weights = _useful(moves), moves.weights
    wrong = np.zeros((len(moves.matrix.places), len(weights)), bool)
    np.logical_or.at(wrong, moves.slots[useful], moves.changed[useful])
    if_lost = if_kept = wrong.sum(axis=0)
    if moves.matrix.exact:
        if_kept = 0 * if_lost
    elif moves.matrix.classes > 1 and np.diff(moves.matrix.first).max() <= 2:
        farthest = np.where(moves.distances > len(wrong), 0, moves.distances).max(axis=1)
        if_kept = np.minimum(if_lost, len(wrong) - farthest + (farthest - 1) // 2)
    return int(min(if_lost @ weights, if_kept @ weights + moves.tolerance * (if_lost - if_kept).max()))
