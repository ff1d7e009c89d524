"""Expectation-maximisation. Each group has a distribution over values, and each row shares its weight among the worlds
that have its label, in proportion to their chances. The shares add up to the next distributions."""

from __future__ import annotations

from collections.abc import Callable

import numpy as np

from rs_sat import tuning
from rs_sat.engines.identify.puzzle import Puzzle
from rs_sat.engines.identify.rules import TabulatedRules
from rs_sat.model.columns import Column

Step = Callable[[Column], Column]
"""From the distributions of the groups to the weight that the rows give each group and value."""

_ROUNDS = 40
_SETTLED = 2e-3  # The rounds end when no chance changes by more than this.
_FLOOR = 1e-4  # No value ever loses all its chance, since it could not win it back.
_MOST_WORLDS_OF_A_ROW = 1_000  # on average; with more, worlds are drawn
_DRAWS = 100  # worlds for each row in each round


def likely_assignments(puzzle: Puzzle, most: int, random: np.random.Generator) -> Column:
    """Up to this many assignments. The first starts from even chances, and the others from random ones."""
    step, cells = _listing(puzzle) or _drawing(puzzle, random)
    found: list[Column] = []
    for start in range(int(np.clip(tuning.IDENTIFY_EXPECTATION_CELLS // (cells * _ROUNDS + 1), 1, most))):
        chances = _normalised(puzzle, random.gamma(1 if start else 100, size=puzzle.allowed.shape))
        for _ in range(_ROUNDS):
            before, chances = chances, _normalised(puzzle, step(chances))
            if np.abs(chances - before).max() < _SETTLED:
                break
        found.append(chances.argmax(axis=1))
    return np.array(found)


def _normalised(puzzle: Puzzle, weights: Column) -> Column:
    shares = (weights / np.maximum(weights.sum(axis=1, keepdims=True), 1e-300) + _FLOOR) * puzzle.allowed
    chances: Column = shares / shares.sum(axis=1, keepdims=True)
    return chances


def _listing(puzzle: Puzzle) -> tuple[Step, int] | None:
    """The exact step and its size, if the worlds of every row's label can be listed."""
    rules, width = puzzle.rules, puzzle.allowed.shape[1]
    if not isinstance(rules, TabulatedRules):
        return None
    counts = rules.world_counts[puzzle.shown]
    if counts.mean() > _MOST_WORLDS_OF_A_ROW or counts.sum() * len(puzzle.groups) > tuning.IDENTIFY_LISTED_CELLS:
        return None
    worlds = {label: rules.worlds_with(label) for label in np.unique(puzzle.shown).tolist()}
    row_of = np.repeat(np.arange(len(counts)), counts)
    cells = puzzle.groups[:, row_of] * width + np.hstack([worlds[label] for label in puzzle.shown.tolist()])

    def step(chances: Column) -> Column:
        likelihood = chances.take(cells).prod(axis=0)
        total = np.bincount(row_of, likelihood, len(counts))
        share = likelihood * (puzzle.weights / np.maximum(total, 1e-300))[row_of]
        found: Column = np.sum([np.bincount(slot, share, chances.size) for slot in cells], axis=0)
        return found.reshape(chances.shape)

    return step, cells.size


def _drawing(puzzle: Puzzle, random: np.random.Generator) -> tuple[Step, int]:
    """The step on worlds that are drawn from the distributions, and its size."""
    groups, width = puzzle.groups, puzzle.allowed.shape[1]
    size = groups.size * (1 + puzzle.rules.expression_cost // len(groups))
    draws = int(np.clip(tuning.IDENTIFY_LISTED_CELLS // size, 4, _DRAWS))
    offsets = np.arange(len(puzzle.allowed))[:, None]

    def step(chances: Column) -> Column:
        ladder = (chances.cumsum(axis=1).clip(max=1) + offsets).ravel()  # one sorted array serves all the groups
        points = groups[:, None] + random.uniform(1e-9, 1 - 1e-9, (len(groups), draws, groups.shape[1]))
        cells = np.searchsorted(ladder, points)
        closeness = puzzle.rules.closeness(list(cells % width), puzzle.shown)
        share = (closeness * puzzle.weights / np.maximum(closeness.sum(axis=0), 1e-300)).ravel()
        found = np.sum([np.bincount(slot.ravel(), share, chances.size) for slot in cells], axis=0)
        return _normalised(puzzle, found.reshape(chances.shape)) ** tuning.IDENTIFY_SHARPENING

    return step, draws * size
