"""The assignment that fits best, and its rivals. A small puzzle is solved by trying everything."""

from __future__ import annotations

from collections.abc import Callable
from typing import NamedTuple

import numpy as np

from rs_sat import definitions, tuning
from rs_sat.engines.identify.annealing import annealed, chains_for
from rs_sat.engines.identify.beam import beam
from rs_sat.engines.identify.expectation import likely_assignments
from rs_sat.engines.identify.puzzle import Puzzle
from rs_sat.model.columns import Column

_CHAINS = 16
_KEPT = 100  # of the assignments that a beam ends with
_RENAMED = 4  # How many different assignments have their values renamed in search of a better fit.
_MOST_RIVALS = 64
_MOST_RESTARTS = 4  # The search for rivals starts again when it meets a better fit, at most this often.


class Found(NamedTuple):
    """`rivals` come best first. If the search was `exhaustive` and found none, there is none."""

    best: Column
    fit: int
    optimal: bool
    rivals: Column
    exhaustive: bool = False


def search(puzzle: Puzzle, hints: Column, seed: int, known: Callable[[Found], object] = lambda _: None) -> Found:
    """`hints` are assignments to try. Where several fit equally well, the first hint is preferred."""
    hints, random = puzzle.within_allowed(hints), np.random.default_rng(seed)
    choices = np.log(puzzle.allowed.sum(axis=1)).sum()
    if choices + np.log(puzzle.groups.size * puzzle.rules.cost + len(puzzle.types)) <= np.log(
        tuning.IDENTIFY_ALL_CELLS
    ):
        return _judged(puzzle, np.vstack([hints, _every_assignment(puzzle)]))._replace(optimal=True, exhaustive=True)
    few = puzzle.thinned(max(tuning.IDENTIFY_ROWS, tuning.IDENTIFY_ROWS_OF_A_GROUP * len(puzzle.types)), random)
    chains = chains_for(few, _CHAINS)
    pool = np.vstack([hints, likely_assignments(few, _CHAINS, random), beam(few, random)[:_KEPT]])
    pool = annealed(few, _starts(few, pool, chains), random)
    renamed = [_renamed(few, each, random, for_rivals=False) for each in _far_apart(few, pool, _RENAMED)]
    pool = np.vstack([pool, annealed(few, _starts(few, np.vstack(renamed), chains), random)])
    if few is not puzzle:
        pool = np.vstack([annealed(puzzle, _leading(pool, few.fit, 2), random, cold=True), pool])
    pool = np.vstack([hints, pool])
    found = _judged(puzzle, pool)
    for _ in range(_MOST_RESTARTS):
        known(found)
        pool = np.vstack([[found.best], pool, _likely_rivals(puzzle, few, found.best, pool, random)])
        before, found = found, _judged(puzzle, pool)
        if found.fit == before.fit:
            break
    return found._replace(optimal=found.fit == puzzle.most_fit())


def _renamed(puzzle: Puzzle, assignment: Column, random: np.random.Generator, for_rivals: bool) -> Column:
    """Good assignments that rename or merge the values of this one. Most rivals are of that kind."""
    coarse, merged = puzzle.merged(assignment)
    own = np.zeros(len(coarse.types), np.int64)
    own[merged] = assignment
    found = np.vstack([own, beam(coarse, random, own if for_rivals else None)[:_KEPT]])
    if len(found) == 1:  # the values are too many for a beam
        found = annealed(coarse, likely_assignments(coarse, _CHAINS, random), random, own if for_rivals else None)
    return found[:, merged]


def _likely_rivals(puzzle: Puzzle, few: Puzzle, best: Column, pool: Column, random: np.random.Generator) -> Column:
    def merit(assignments: Column) -> Column:
        return few.merit(few.fit(assignments), few.apart(assignments, best))

    chains, renamed = chains_for(few, _CHAINS), _renamed(few, best, random, for_rivals=True)
    starts = _leading(np.vstack([renamed, beam(few, random, best)[:_KEPT], pool]), merit, chains - 2)
    found = annealed(few, np.resize(np.vstack([starts, best, best]), (chains, len(best))), random, best)
    if few is puzzle:
        return np.vstack([found, renamed])
    found = np.vstack([_leading(found, merit, 4), _leading(found, few.fit, 1)])
    return np.vstack([found, annealed(puzzle, found[[0, -1]], random, best, cold=True)])


def _leading(assignments: Column, score: Callable[[Column], Column], most: int) -> Column:
    """The different assignments with the highest scores."""
    different = np.array(list({row.tobytes(): row for row in assignments}.values()))
    best: Column = different[np.argsort(-score(different), kind="stable")[:most]]
    return best


def _far_apart(puzzle: Puzzle, assignments: Column, most: int) -> Column:
    """Good assignments of which none is a mere variant of a better one."""
    left, chosen = _leading(assignments, puzzle.fit, len(assignments)), list[Column]()
    while len(left) and len(chosen) < most:
        chosen.append(left[0])
        left = left[puzzle.apart(left, left[0]) * definitions.RIVAL_PARTS >= puzzle.pairs]
    return np.array(chosen)


def _starts(puzzle: Puzzle, assignments: Column, chains: int) -> Column:
    return np.resize(_far_apart(puzzle, assignments, chains), (chains, len(puzzle.types)))


def _every_assignment(puzzle: Puzzle) -> Column:
    total = int(np.prod(puzzle.allowed.sum(axis=1)))
    rest, columns = np.arange(total), []
    for allowed in puzzle.allowed:
        places = np.flatnonzero(allowed).astype(np.int32)
        rest, choice = np.divmod(rest, len(places))
        columns.append(places[choice])
    return np.stack(columns, axis=1)


def _judged(puzzle: Puzzle, assignments: Column) -> Found:
    """Scores the assignments afresh, and tests the rivals in exact integers."""
    fits = puzzle.fit(assignments)
    best, fit = assignments[fits.argmax()], int(fits.max())
    apart = puzzle.apart(assignments, best)
    merit = puzzle.merit(fits, apart)
    rivals: dict[bytes, Column] = {}
    for place in np.argsort(-merit, kind="stable")[: 4 * _MOST_RIVALS]:
        lost = (fit - int(fits[place])) * definitions.RIVAL_RATIO * puzzle.pairs
        if merit[place] > -np.inf and lost <= int(apart[place]) * puzzle.rows:
            rivals.setdefault(assignments[place].tobytes(), assignments[place])
    kept = np.array(list(rivals.values())[:_MOST_RIVALS], np.int64).reshape(-1, len(best))
    return Found(best.astype(np.int64), fit, False, kept)
