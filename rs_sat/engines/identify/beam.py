"""A beam search over the groups. Where rules tie values together, as sums do, it finds assignments between which no
chain of single changes leads."""

from __future__ import annotations

import numpy as np

from rs_sat import tuning
from rs_sat.engines.identify.puzzle import Puzzle
from rs_sat.model.columns import Column

_WIDEST = 1_500
_NARROWEST = 10  # If the budget pays for less, there is no search.


def beam(puzzle: Puzzle, random: np.random.Generator, away_from: Column | None = None) -> Column:
    """Assigns the groups one by one, and keeps the partial assignments that fit the most of the rows they complete.

    With `away_from`, a group earns the bonus of a rival for leaving that one's value. The best come first.
    """
    count = len(puzzle.types)
    cells = (puzzle.allowed.shape[1] + len(puzzle.groups)) * len(puzzle.weights) * puzzle.rules.cost + count**2
    width = min(tuning.IDENTIFY_BEAM_CELLS // cells, _WIDEST)
    values: Column = puzzle.allowed.argmax(axis=1)[None]
    scores = np.zeros(1)
    if width < _NARROWEST:
        return values[:0]
    waiting = puzzle.is_free & (puzzle.sizes > 0)
    while waiting.any():
        group = _most_linked(puzzle, waiting)
        waiting[group] = False
        rows = np.flatnonzero((puzzle.groups == group).any(axis=0) & ~waiting[puzzle.groups].any(axis=0))
        groups, size = puzzle.groups[:, rows], int(puzzle.values_of_type[group])
        fits = puzzle.rules.fits_each_value(values[:, groups], groups == group, size, puzzle.shown[rows])
        extended = scores[:, None] + fits @ puzzle.weights[rows].astype(float)
        if away_from is not None:
            extended += puzzle.bonus * puzzle.sizes[group] * (np.arange(size) != away_from[group])
        choices = np.flatnonzero(np.broadcast_to(puzzle.allowed[group, :size], extended.shape))
        ranks = extended.take(choices) + random.uniform(0, 1e-6, len(choices))  # ties must not all go one way
        kept = choices[np.argsort(-ranks)[:width]]
        values, scores = values[kept // size], extended.take(kept)
        values[:, group] = kept % size
    return values


def _most_linked(puzzle: Puzzle, waiting: Column) -> int:
    """The waiting group that comes nearest to completing the most rows."""
    nearness = puzzle.weights * 0.01 ** waiting[puzzle.groups].sum(axis=0)
    pull = np.bincount(puzzle.groups.ravel(), np.tile(nearness, len(puzzle.groups)), len(waiting))
    return int(np.where(waiting, pull, -1).argmax())
