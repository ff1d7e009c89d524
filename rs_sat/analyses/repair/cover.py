"""The set cover behind a repair: the shortcuts found so far are its elements, and the candidates its sets."""

from __future__ import annotations

from abc import ABC, abstractmethod
from collections.abc import Callable, Sequence
from fractions import Fraction
from functools import reduce
from heapq import heapify, heappop, heappush
from math import lcm
from operator import or_
from typing import Generic

from rs_sat import tuning
from rs_sat.analyses.repair.candidates import C, Candidates
from rs_sat.model.expr import indices
from rs_sat.model.problem import Assignment
from rs_sat.sat.cover import cheapest_cover


class Cover(ABC, Generic[C]):
    """Ruling out the shortcuts found so far costs at least `bound`, so every repair does too."""

    def __init__(self, candidates: Candidates[C]) -> None:
        self.candidates, self.bound = candidates, Fraction(0)
        self.shortcuts = 0

    @abstractmethod
    def add(self, shortcut: Assignment, excluders: Sequence[C]) -> None: ...

    @abstractmethod
    def excluded(self, candidate: C) -> int:
        """Bit i tells whether the candidate rules out shortcut i."""

    @abstractmethod
    def cheaper_than(self, cost: Fraction, on_bound: Callable[[], object]) -> list[C] | None:
        """Candidates that rule out all the shortcuts for less. None proves that there are none."""

    def best_of(self, excluders: Sequence[C]) -> C:
        return min(excluders, key=lambda c: self.candidates.cost(c) / self.excluded(c).bit_count())

    def covers(self, chosen: Sequence[C]) -> bool:
        return reduce(or_, map(self.excluded, chosen), 0).bit_count() == self.shortcuts


class ListedCover(Cover[C]):
    def __init__(self, candidates: Candidates[C]) -> None:
        super().__init__(candidates)
        self._excluded: dict[C, int] = {}
        self._seconds = tuning.FIRST_COVER_SECONDS

    def add(self, shortcut: Assignment, excluders: Sequence[C]) -> None:
        for candidate in excluders:
            self._excluded[candidate] = self.excluded(candidate) | 1 << self.shortcuts
        self.shortcuts += 1

    def excluded(self, candidate: C) -> int:
        return self._excluded.get(candidate, 0)

    def cheaper_than(self, cost: Fraction, on_bound: Callable[[], object]) -> list[C] | None:
        useful = self._undominated()
        scale = lcm(*[self.candidates.cost(candidate).denominator for candidate in useful])
        costs = [int(self.candidates.cost(candidate) * scale) for candidate in useful]
        sets = list(map(self.excluded, useful))
        needs: list[list[int]] = [[] for _ in range(self.shortcuts)]
        for i, members in enumerate(sets):
            for shortcut in indices(members):
                needs[shortcut].append(i)
        cover: list[int] | None = _greedy_cover(costs, sets)
        bound = _packing_bound(costs, needs)
        while True:
            if Fraction(bound, scale) > self.bound:
                self.bound = Fraction(bound, scale)
                on_bound()
            if self.bound >= cost:
                return None
            if cover is not None and sum(costs[i] for i in cover) < cost * scale:
                return [useful[i] for i in cover]
            cover, bound = cheapest_cover(costs, needs, self._seconds, self.candidates.job.seed)
            if cover is None or bound < sum(costs[i] for i in cover):
                self._seconds *= 3

    def _undominated(self) -> list[C]:
        """The candidates, less most of those whose shortcuts another one rules out at no greater cost."""
        kept: dict[int, C] = {}
        for candidate in sorted(self._excluded, key=lambda c: (self.candidates.cost(c), -self.excluded(c).bit_count())):
            own = self.excluded(candidate)
            if own not in kept and (
                len(kept) > tuning.COMPARED_CANDIDATES or not any(own & other == own for other in kept)
            ):
                kept[own] = candidate
        return list(kept.values())


def _greedy_cover(costs: Sequence[int], sets: Sequence[int]) -> list[int]:
    """Keeps taking the set with the lowest cost for each new element, then drops the sets that became needless."""
    heap = [(Fraction(cost, members.bit_count()), i) for i, (cost, members) in enumerate(zip(costs, sets, strict=True))]
    heapify(heap)
    cover, covered = [], 0
    while heap:
        price, i = heappop(heap)
        new = (sets[i] & ~covered).bit_count()
        if new:
            if Fraction(costs[i], new) > price:
                heappush(heap, (Fraction(costs[i], new), i))
            else:
                cover.append(i)
                covered |= sets[i]
    for i in sorted(cover, key=costs.__getitem__, reverse=True):
        if reduce(or_, [sets[other] for other in cover if other != i], 0) == covered:
            cover.remove(i)
    return cover


def _packing_bound(costs: Sequence[int], needs: Sequence[Sequence[int]]) -> int:
    """A lower bound that often spares loading CP-SAT: each element charges its sets what the cheapest has left."""
    left, bound = list(costs), 0
    for need in sorted(needs, key=len):
        share = min(left[i] for i in need)
        if share:
            bound += share
            for i in need:
                left[i] -= share
    return bound
