"""Listing and counting the valid mappings of a class table, and a lower bound where they are too many."""

from __future__ import annotations

from collections import Counter
from collections.abc import Callable, Iterator
from itertools import count
from math import inf, prod

import numpy as np

from rs_sat import tuning
from rs_sat.engines.engine import EngineCount
from rs_sat.lowering.classes.moves import Moves, Position
from rs_sat.model.columns import Column
from rs_sat.model.problem import Assignment

METHOD = "classes"


def mappings_by_moves(moves: Moves) -> Iterator[Assignment]:
    """Each valid mapping once, those of the fewest moves first."""
    yield moves.mapping([])
    position, found = Position(moves), True
    for depth in count():
        if not found:
            return
        found = False
        for made, further in _extensions(position, moves.valid, depth):
            if len(made) != depth:
                continue
            for move in further.tolist():
                found = True
                yield moves.mapping([*made, move])


def _extensions(position: Position, valid: Column, depth: float = inf) -> Iterator[tuple[list[int], Column]]:
    """The valid sets of up to `depth` moves, each with the later moves that can be added to it."""
    moves, stack = position.moves, [(valid, iter(range(len(valid) - 1)))]
    yield position.made, valid
    while stack:
        options, places = stack[-1]
        place = next(places, None)
        if len(stack) > depth or place is None:
            stack.pop()
            if stack:
                position.undo()
            continue
        move = int(options[place])
        position.make(move)
        later = options[place + 1 :]
        later = later[moves.groups[later] != moves.groups[move]]
        later = later[position.errors_with(later) <= moves.tolerance]
        yield position.made, later
        stack.append((later, iter(range(len(later) - 1))))


def count_by_moves(moves: Moves, units: float, known: Callable[[EngineCount], object]) -> EngineCount:
    """Exact if this much work lists the mappings, and else a lower bound. Moves that change no row only multiply."""
    is_idle = ~np.isin(moves.groups[moves.valid], moves.groups[moves.valid[moves.gains[moves.valid] > 0]])
    factor, active = _choices(moves, moves.valid[is_idle]), moves.valid[~is_idle]
    known(EngineCount(factor * (1 + len(active)), "lower-bound", METHOD))
    bound = max(_within_reach(moves, active), 2 ** len(_many_at_once(moves, active)))
    known(EngineCount(factor * max(bound, 1 + len(active)), "lower-bound", METHOD))
    position, found = Position(moves), 1
    steps = units // (tuning.CLASS_STEP_UNITS + position.leads.size // 100)
    if bound <= steps * max(len(active), 1):
        for _, further in _extensions(position, active):
            found += len(further)
            steps -= 1
            if steps < 0:
                break
        else:
            return EngineCount(factor * found, "exact", METHOD)
    return EngineCount(factor * max(found, bound, 1 + len(active)), "lower-bound", METHOD)


def _choices(moves: Moves, among: Column) -> int:
    """The ways to make at most one of these moves from each group."""
    return prod(options + 1 for options in Counter(moves.groups[among].tolist()).values())


def _within_reach(moves: Moves, active: Column) -> int:
    """Counts the mappings that change fewer slots than half the distance of the nearest two classes. All are valid."""
    slots = np.unique(moves.slots[active]).tolist()
    reach = 0 if moves.matrix.exact or not slots else min((int(moves.distances.min()) - 1) // 2, len(slots))
    ways = [1] + [0] * reach  # by the number of slots changed
    for slot in slots:
        tables = _choices(moves, active[moves.slots[active] == slot]) - 1
        ways = [same + tables * fewer for same, fewer in zip(ways, [0, *ways], strict=False)]
    return sum(ways)


def _many_at_once(moves: Moves, active: Column) -> list[int]:
    """A large valid set of moves, found greedily. Each of its subsets is another valid mapping."""
    position = Position(moves)
    while True:
        active = active[position.errors_with(active) <= moves.tolerance]
        if not len(active):
            return position.made
        position.make(int(active[position.strains(active).argmin()]))
        active = position.open_among(active)
