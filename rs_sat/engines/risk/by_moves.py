"""A harmful mapping of a class table, by a search through the sets of moves that stay within the tolerance."""

from __future__ import annotations

from contextlib import suppress

import numpy as np

from rs_sat.diagrams.budget import Budget
from rs_sat.engines.classes.risk import by_single_moves
from rs_sat.engines.risk.frontier import Frontier, Point
from rs_sat.errors import GaveUp
from rs_sat.lowering.classes.moves import Moves, Position
from rs_sat.model.columns import Column


def until_harmful(moves: Moves, harmful: int, budget: Budget) -> Frontier:
    """Ends at the first mapping that has this many concept errors, or with the proof that none has.

    More moves never lose fewer rows, so a move that does not fit now is of no use further on either.
    """
    frontier, position = by_single_moves(moves), Position(moves)
    if frontier.complete:
        return frontier
    waiting = [moves.valid[moves.gains[moves.valid] > 0]]  # for each depth, the moves that are still to be tried
    with suppress(GaveUp):
        while waiting:
            gained = int(moves.gains[position.made].sum())
            if gained > frontier.points[-1].concept_errors:
                frontier = frontier.with_points([Point(position.errors, gained, moves.mapping(position.made))])
            if frontier.points[-1].concept_errors >= harmful:
                return frontier
            budget.spend(200 + position.leads.size / 100 + len(waiting[-1]) * len(moves.weights) / 50)
            options = _best_first(position, waiting.pop())
            if gained + moves.gains[options].sum() >= harmful:
                position.make(int(options[0]))
                waiting += [options[1:], options[1:]]
            elif waiting:
                position.undo()
        return frontier._replace(bound=harmful - 1)
    return frontier


def _best_first(position: Position, options: Column) -> Column:
    """Those that fit: the ones that lose the fewest rows, and among them the ones that gain most for their strain."""
    moves, options = position.moves, position.open_among(options)
    if not len(options):
        return options
    errors = position.errors_with(options)
    options, errors = options[errors <= moves.tolerance], errors[errors <= moves.tolerance]
    worth = moves.gains[options] / (position.strains(options) + 1e-9)
    # Rounded, since the last digits of a sum of floats differ between machines.
    return np.asarray(options[np.lexsort((-np.log(worth).round(2), errors))])
