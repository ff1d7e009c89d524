"""Annealing over the groups, on several chains at once."""

from __future__ import annotations

import numpy as np

from rs_sat import tuning
from rs_sat.engines.identify.puzzle import Puzzle
from rs_sat.model.columns import Column

_HEATS = (0.0, 0.3, 0.6, 0.15)  # The chains take these in turn, as multiples of the square root of a group's rows.
_PULLS = (1.0, 1.0, 1.6, 1.0, 3.0)  # Likewise for the bonus. A strong one gets a chain far enough from the best.
_COLD_SWEEPS = 3  # The last sweeps only climb.
_SWEEPS = 24


class _Records:
    """The assignment with the highest score that each chain has passed through."""

    def __init__(self, assignments: Column, scores: Column) -> None:
        self.assignments, self._scores = assignments.copy(), scores.astype(float)

    def note(self, assignments: Column, scores: Column) -> None:
        better = scores > self._scores
        if better.any():
            self.assignments[better], self._scores[better] = assignments[better], scores[better]


def chains_for(puzzle: Puzzle, most: int) -> int:
    """How many chains the budget pays for."""
    return int(np.clip(tuning.IDENTIFY_ANNEALING_CELLS // (_SWEEPS * _cells(puzzle)), 2, most))


def _cells(puzzle: Puzzle) -> int:
    return 1 + sum(part.values * len(part.weights) for part in puzzle.unlinked) * puzzle.rules.cost


def annealed(
    puzzle: Puzzle, starts: Column, random: np.random.Generator, away_from: Column | None = None, cold: bool = False
) -> Column:
    """The best assignments that the chains meet. With `away_from`, a group earns a bonus for leaving that one's value,
    and the likeliest rivals are returned too."""
    values, chains = starts.copy(), np.arange(len(starts))
    best = starts[0] if away_from is None else away_from
    fit, apart = puzzle.fit(values), puzzle.apart(values, best)
    fittest, rivals = _Records(values, fit), _Records(values, puzzle.merit(fit, apart))
    rate = 0 if away_from is None else puzzle.bonus
    pull, heat = rate * np.resize(_PULLS, len(starts)), np.resize(_HEATS, len(starts))
    affordable = tuning.IDENTIFY_ANNEALING_CELLS // (len(starts) * _cells(puzzle))
    warm_sweeps = 0 if cold else int(np.clip(affordable, 2, _SWEEPS - _COLD_SWEEPS))
    for warmth in [*np.linspace(1, 0, warm_sweeps, endpoint=False), *[0] * _COLD_SWEEPS]:
        for part in puzzle.unlinked:
            members, sizes = part.members, puzzle.sizes[part.members]
            fits = puzzle.rules.fits_each_value(values[:, part.groups], part.moving, part.values, part.shown)
            gains = np.add.reduceat(fits * part.weights, part.starts, axis=2)  # by chain, value and member
            leaving = (np.arange(part.values)[:, None] != best[members]) * sizes
            # Even a cold chain has a trace of noise, with which it wanders among values that fit equally well.
            noise = random.gumbel(size=gains.shape) * (warmth * heat[:, None, None] * np.sqrt(sizes) + 1e-6)
            scores = gains + pull[:, None, None] * leaving + noise
            old = values[:, members]
            new = np.where(puzzle.allowed[members, : part.values].T, scores, -np.inf).argmax(axis=1)
            each = np.arange(len(members))
            fit = fit + (gains[chains[:, None], new, each] - gains[chains[:, None], old, each]).sum(axis=1)
            values[:, members] = new
            fittest.note(values, fit)
            if away_from is not None:
                apart = apart + (leaving[new, each] - leaving[old, each]).sum(axis=1)
                rivals.note(values, puzzle.merit(fit, apart))
    return fittest.assignments if away_from is None else np.vstack([fittest.assignments, rivals.assignments])
