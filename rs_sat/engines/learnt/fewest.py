"""A smallest set of slots that keeps all the labels apart. It has a slot in which each two such worlds differ.

That is a set cover with a need for each pair of worlds. A local search finds a small cover, and CP-SAT proves a bound
on the few pairs that its own covers have failed on. Under a tolerance, `fewest_within` does the search.
"""

from __future__ import annotations

from collections.abc import Collection, Iterator
from functools import cache

import numpy as np

from rs_sat import tuning
from rs_sat.engines.learnt.fewest_within import Fewest, fewest_for_labels, fewest_within
from rs_sat.lowering.learnt.collisions import AmongRows
from rs_sat.lowering.learnt.lowering import LearntLowering
from rs_sat.lowering.learnt.tolerant import TolerantLearntLowering
from rs_sat.lowering.search import Search
from rs_sat.model.columns import Column
from rs_sat.sat.cover import cheapest_cover

Need = tuple[int, ...]
"""The slots in which two worlds of different labels differ."""
_WEIGHTS = 1_000_003  # The cells for the weights of pairs, of which there may be far more.
_ROUNDING = 1e-9  # An entropy is given this much slack, so that rounding never raises a lower bound.


def fewest_slots_within_tolerance(lowering: TolerantLearntLowering, seed: int) -> Iterator[Fewest]:
    rows, sizes = lowering.rows, [len(slot.domain) for slot in lowering.task.slots]

    def excess(kept: frozenset[int]) -> int:
        return rows.extra_errors(rows.without(set(range(len(sizes))) - kept)) - rows.totals.tolerance

    rows_of_labels = [0] * len(rows.demands)
    for label, weight in zip(rows.label_of.tolist(), rows.weights.tolist(), strict=True):
        if None not in rows.demands[label]:  # a row with only some of its labels may share an entry with any other
            rows_of_labels[label] += weight
    bound = fewest_for_labels(sizes, rows_of_labels, rows.totals.noise + rows.totals.tolerance)
    return fewest_within(len(sizes), excess, bound, seed)


def fewest_slots(lowering: LearntLowering, seed: int) -> Iterator[Fewest]:
    """Ever better answers. The last is proved minimum, which may take for ever."""
    cover = _Cover(lowering)
    rows = _Rows(lowering.collisions, seed) if isinstance(lowering.collisions, AmongRows) else None
    kept = cover.pruned(rows.greedy() if rows else range(len(lowering.task.slots)))
    best = Fewest(kept, max(cover.forced(), rows.entropy_bound() if rows else 0))
    yield best
    seconds, swaps = tuning.FEWEST_SOLVER_SECONDS, tuning.FEWEST_SWAPS
    while best.lower_bound < len(best.slots):
        while rows and best.lower_bound < len(best.slots) and (smaller := rows.one_fewer(best.slots, swaps)):
            best = best._replace(slots=min(best.slots, cover.pruned(smaller), key=len))
            yield best
        while best.lower_bound < len(best.slots):
            chosen, bound = cheapest_cover([1] * len(lowering.task.slots), list(cover.needs), seconds, seed)
            best = best._replace(lower_bound=max(best.lower_bound, bound))
            if chosen is not None and cover.suffices(chosen):
                best = best._replace(slots=min(best.slots, tuple(chosen), key=len))
            elif chosen is not None and rows:
                cover.needs |= dict.fromkeys(rows.nearest_needs(chosen))
            yield best
            if chosen is None or bound < len(chosen):
                break
        seconds, swaps = seconds * 2, swaps * 5


def can_be_lost(lowering: LearntLowering, slots: Collection[int]) -> bool:
    """Whether one valid mapping loses all these slots altogether."""
    if not slots:
        return True
    search = Search(lowering, near_intended=True)
    return search.find([search.literal(lowering.losing(slot)) for slot in slots]) is not None


def needed_slots(lowering: LearntLowering) -> list[int]:
    """The slots that no valid mapping loses altogether: for the labels' sake, or because of a shared table or a pin."""
    search = cache(lambda: Search(lowering, near_intended=True))

    def is_needed(slot: int) -> bool:
        if len(lowering.task.slots[slot].domain) == 1:
            return False
        lost = {slot: [0] * len(lowering.task.slots[slot].domain)}
        if lowering.task.mappings == "bijective" or not lowering.fits(lost):
            return True
        return search().find([search().literal(lowering.losing(slot))]) is None

    return list(filter(is_needed, range(len(lowering.task.slots))))


class _Cover:
    """Checks sets of slots against the support, and keeps a need from each one that fails."""

    def __init__(self, lowering: LearntLowering) -> None:
        self._lowering, self._slots = lowering, range(len(lowering.task.slots))
        self.needs: dict[Need, None] = {}

    def suffices(self, kept: Collection[int]) -> bool:
        pair = self._lowering.collision_without(set(self._slots).difference(kept))
        if pair:
            self.needs[tuple([slot for slot in self._slots if pair[0][slot] != pair[1][slot]])] = None
        return pair is None

    def pruned(self, kept: Collection[int]) -> tuple[int, ...]:
        """Slots that suffice, and of which none can be spared. They are among those given, if those suffice."""
        left = set(kept if self.suffices(kept) else self._slots)
        for slot in sorted(left, reverse=True):
            if self.suffices(left - {slot}):
                left.remove(slot)
        return tuple(sorted(left))

    def forced(self) -> int:
        return sum(len(need) == 1 for need in self.needs)


class _Rows:
    """Quick guesses on a listed support. A row is known by a hash of its kept slots, so a guess is checked later."""

    def __init__(self, rows: AmongRows, seed: int) -> None:
        self._places, self._random = rows.by_world, np.random.default_rng(seed)
        self._labels = [(np.flatnonzero(code >= 0), code) for code in rows.codes]
        shape = rows.by_world.shape[1], int(rows.by_world.max(initial=0)) + 1
        self._hashes = self._random.integers(2**64, size=shape, dtype=np.uint64)

    def _keys(self, slots: Collection[int]) -> Column:
        keys = np.zeros(len(self._places), np.uint64)
        for slot in slots:
            keys += self._hashes[slot, self._places[:, slot]]
        return keys

    def _pairs(self, keys: Column) -> tuple[Column, Column]:
        """Some pairs of rows with one key and different labels. There is one if there are any."""
        firsts, seconds = [np.zeros(0, np.intp)], [np.zeros(0, np.intp)]
        for supervised, code in self._labels:
            order = supervised[np.argsort(keys[supervised])]
            first, second = order[:-1], order[1:]
            clash = (keys[first] == keys[second]) & (code[first] != code[second])
            firsts.append(first[clash])
            seconds.append(second[clash])
        return np.concatenate(firsts), np.concatenate(seconds)

    def _clashes(self, keys: Column) -> Column:
        """For each of those pairs, the slots in which it differs."""
        first, second = self._pairs(keys)
        return np.asarray(self._places[first] != self._places[second])

    def _cells(self, first: Column, second: Column) -> Column:
        """Where the weight of each pair is kept. Two pairs may share a cell, which only blurs the search."""
        return np.asarray((np.minimum(first, second) * len(self._places) + np.maximum(first, second)) % _WEIGHTS)

    def nearest_needs(self, kept: Collection[int]) -> list[Need]:
        clashes = self._clashes(self._keys(kept))
        nearest = np.argsort(clashes.sum(axis=1), kind="stable")[: tuning.FEWEST_NEEDS_PER_ROUND]
        return [tuple(np.flatnonzero(differs).tolist()) for differs in clashes[nearest]]

    def greedy(self) -> list[int]:
        kept: list[int] = []
        while len(clashes := self._clashes(self._keys(kept))) and len(kept) < len(self._hashes):
            kept.append(int(clashes.sum(axis=0).argmax()))
        return kept

    def one_fewer(self, slots: Collection[int], swaps: int) -> list[int] | None:
        """Each step swaps the slot that leaves the lightest clashes. A pair grows heavier while it clashes."""
        weights = np.ones(_WEIGHTS)
        kept, back_at = self._random.permutation(list(slots)).tolist()[1:], np.zeros(len(self._hashes))
        for step in range(min(swaps, swaps * tuning.FEWEST_SWAP_CELLS // (len(self._places) * len(slots)))):
            if len(kept) < 2:
                break
            keys, left = self._keys(kept), []
            for slot in kept[:-1]:  # the last one has only just come in
                first, second = self._pairs(keys - self._keys([slot]))
                left.append(weights[self._cells(first, second)] @ (self._places[first] == self._places[second]))
            scores = np.array(left) + self._random.random((len(left), len(back_at)))
            scores[:, kept] = np.inf
            scores[(scores >= 1) & (back_at > step)] = np.inf
            leaves, enters = divmod(int(scores.argmin()), len(back_at))
            if np.isfinite(scores[leaves, enters]):
                back_at[kept.pop(leaves)] = step + self._random.integers(2, tuning.FEWEST_TABU_STEPS)
                kept.append(enters)
                clashing = self._cells(*self._pairs(self._keys(kept)))
                if not len(clashing):
                    return list(kept)
                weights[clashing] += 1
        return None

    def entropy_bound(self) -> int:
        """One row of each of n labels takes log n of entropy to tell apart, and a slot has no more than its own."""
        bound = 0
        for supervised, code in self._labels:
            chosen = self._places[supervised[np.unique(code[supervised], return_index=True)[1]]]
            if len(chosen) > 1:
                shares = [np.unique(column, return_counts=True)[1] / len(chosen) for column in chosen.T]
                totals = np.cumsum(sorted([-(each * np.log(each)).sum() for each in shares], reverse=True))
                bound = max(bound, 1 + int((totals < np.log(len(chosen)) - _ROUNDING).sum()))
        return bound
