"""A smallest set of slots whose best label table gets no more rows wrong than is allowed.

More slots never make the best table worse. So where a set fails, every set that suffices has a slot outside it, and
those needs make a set cover whose cheapest solution is a lower bound. A local search supplies the upper bound.
"""

from __future__ import annotations

from collections.abc import Callable, Iterable, Iterator, Sequence
from functools import lru_cache
from random import Random
from typing import NamedTuple

from rs_sat import tuning
from rs_sat.sat.cover import cheapest_cover

Slots = frozenset[int]
_REMEMBERED_SETS = 100_000


class Fewest(NamedTuple):
    """`slots` are enough for the labels, and fewer than `lower_bound` are not."""

    slots: tuple[int, ...]
    lower_bound: int


def fewest_within(slots: int, excess: Callable[[Slots], int], lower_bound: int, seed: int) -> Iterator[Fewest]:
    """Ever better answers, of which the last is proved minimum.

    `excess` gives the errors of the best table on some slots, less those that are allowed.
    """
    search = _Search(slots, excess, seed)
    best = search.pruned(search.everything)
    bound = max(lower_bound, len(search.needs), min(len(best), 1))

    def answer() -> Fewest:
        return Fewest(tuple(sorted(best)), bound)

    yield answer()
    seconds = tuning.FEWEST_SOLVER_SECONDS
    attempts = search.attempts(lambda: best)
    while bound < len(best):
        chosen, proved = cheapest_cover([1] * slots, search.needs, seconds, seed)
        bound = max(bound, proved)
        if chosen is None or proved < len(chosen):
            seconds *= 2
        if chosen is not None and bound < len(best):
            if search.suffices(frozenset(chosen)):
                best = min(best, frozenset(chosen), key=len)
            else:
                search.add_need(frozenset(chosen))
        yield answer()
        if bound < len(best) and search.suffices(attempt := next(attempts)):
            best = min(best, search.pruned(attempt), key=len)
            yield answer()


def fewest_for_labels(sizes: Sequence[int], rows_of_labels: Iterable[int], allowed: int) -> int:
    """A lower bound: a table on slots of these sizes has only so many entries, and each gives one label."""
    labels, given_up = sorted(rows_of_labels, reverse=True), 0
    while labels and given_up + labels[-1] <= allowed:
        given_up += labels.pop()
    slots, entries = 0, 1
    for size in sorted(sizes, reverse=True):
        if entries < len(labels):
            slots, entries = slots + 1, entries * size
    return slots


class _Search:
    """Every set that suffices has a slot from each of the `needs`. At first they are the slots that it must have."""

    def __init__(self, slots: int, excess: Callable[[Slots], int], seed: int) -> None:
        self._excess, self._random = lru_cache(_REMEMBERED_SETS)(excess), Random(seed)
        self.everything = frozenset(range(slots))
        self._weakest_first = sorted(range(slots), key=lambda slot: (-self._excess(frozenset([slot])), -slot))
        self._forced = frozenset(slot for slot in range(slots) if not self.suffices(self.everything - {slot}))
        self.needs = [[slot] for slot in sorted(self._forced)]

    def suffices(self, kept: Slots) -> bool:
        return self._excess(kept) <= 0

    def pruned(self, kept: Slots) -> Slots:
        """Some of these slots, of which none can be spared."""
        for slot in self._weakest_first:
            if slot in kept - self._forced and self.suffices(kept - {slot}):
                kept -= {slot}
        return kept

    def add_need(self, failing: Slots) -> None:
        """Grows the set for as long as it fails, since the fewer slots a need has, the more it rules out."""
        order = list(self._weakest_first)
        if self._random.random() < 0.5:
            self._random.shuffle(order)
        for slot in order:
            if not self.suffices(failing | {slot}):
                failing |= {slot}
        self.needs.append(sorted(self.everything - failing))

    def attempts(self, best: Callable[[], Slots]) -> Iterator[Slots]:
        """Sets that may suffice: first a greedy one, and then a walk by swaps among those smaller than the best."""
        kept = self._forced
        while not self.suffices(kept) and len(kept) < len(best()) - 1:
            kept = self._best_of(kept | {slot} for slot in self.everything - kept)
        yield kept
        recent: list[int] = []  # slots that have just left the set, and stay out so that the walk moves on
        while True:
            if self.suffices(kept):
                kept = best()
            while len(kept) >= len(best()):
                kept = self._best_of(kept - {slot} for slot in kept - self._forced)
            yield kept
            outside = self.everything - kept
            wider = self._best_of(kept | {slot} for slot in outside.difference(recent) or outside)
            narrower = self._best_of(wider - {slot} for slot in kept - self._forced or wider - kept)
            recent = [*wider - narrower, *recent][: self._random.randrange(1, tuning.FEWEST_TABU_STEPS)]
            kept = narrower

    def _best_of(self, options: Iterable[Slots]) -> Slots:
        return min(options, key=lambda kept: (self._excess(kept), self._random.random()))
