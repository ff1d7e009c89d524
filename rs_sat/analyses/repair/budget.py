"""The best use of a fixed number of labels. A minimum repair is necessary, and in training it is rarely enough."""

from __future__ import annotations

from collections import Counter
from collections.abc import Sequence
from contextlib import suppress
from fractions import Fraction
from functools import cache
from heapq import heapify, heappop, heappush
from math import ceil, inf
from typing import Generic

from rs_sat import tuning
from rs_sat.analyses.repair.candidates import C, Candidates
from rs_sat.engines.valid import ValidMappings
from rs_sat.errors import GaveUp
from rs_sat.lowering.tolerance.totals import row_totals
from rs_sat.model.task import Task


def planned(candidates: Candidates[C], repair: Counter[C], budget: int, enough: bool) -> Counter[C]:
    """How often to take each candidate. `enough` says whether the budget pays for the whole repair."""
    spending = Spending(candidates, budget)
    if enough:
        for candidate, times in repair.items():
            spending.take(candidate, times)
        spending.on_the_margin()
    else:
        spending.on_part_of(repair)
    spending.evenly()
    return spending.times


class Spending(Generic[C]):
    """`times` says how often each candidate is taken so far. Each time costs what the candidate costs."""

    def __init__(self, candidates: Candidates[C], budget: int) -> None:
        self._candidates, self.left = candidates, Fraction(budget)
        self.times: Counter[C] = Counter()
        self._shown = candidates.lowering.times_shown()

    def take(self, candidate: C, times: int = 1) -> None:
        self.times[candidate] += times
        self.left -= times * self._candidates.cost(candidate)

    def _affordable(self, options: Sequence[C]) -> list[C]:
        return [candidate for candidate in options if self._can_pay_for(candidate)]

    def _can_pay_for(self, candidate: C) -> bool:
        return self._candidates.cost(candidate) <= self.left and not self._candidates.never_occurs(candidate)

    def _commonest_first(self, options: Sequence[C]) -> list[C]:
        """In training, the label of a common value does more than that of a rare one (docs/repair.md)."""
        pins = self._candidates.pinned_outputs
        return sorted(options, key=lambda option: -max([self._shown[output] for output in pins(option)], default=0))

    def _best_first(self, options: Sequence[C]) -> list[C]:
        return self._commonest_first(self._candidates.spread_order(options, self.times))

    def on_part_of(self, repair: Counter[C]) -> None:
        """Takes what is affordable of a repair that is not, each time the part that leaves the fewest mappings."""
        counts_left = tuning.PARTIAL_REPAIR_COUNTS
        while options := self._commonest_first(self._affordable(list(repair - self.times))):
            fewest = min(self.times[candidate] for candidate in options)
            options = [candidate for candidate in options if self.times[candidate] == fewest]
            if not fewest and 1 < len(options) <= counts_left:
                counts_left -= len(options)
                options.sort(key=self._mappings_left_with)
            self.take(options[0])

    def _mappings_left_with(self, candidate: C) -> int:
        return ValidMappings(self._candidates.applied([*self.times, candidate]), self._candidates.job.silent()).size[0]

    def on_the_margin(self) -> None:
        """Again and again, takes what widens the margin most. Only what rules out the nearest mapping can widen it.

        Concept labels stop once the margin is wide, because from there on this would pick the rarest values.
        """
        from rs_sat.engines.risk.margins import Margins

        candidates, margins = self._candidates, Margins(tuning.BUDGET_MARGIN_UNITS)
        task = candidates.model
        if not isinstance(task, Task):
            return
        wide = cache(lambda: tuning.WIDE_MARGIN * row_totals(task).rows)

        def margin_with(candidate: C, times: int) -> float:
            nearest = margins.nearest(candidates.task_with(self.times + Counter({candidate: times})))
            return inf if nearest is None else nearest.extra_errors

        with suppress(GaveUp):
            for rounds_left in range(tuning.BUDGET_ROUNDS, 0, -1):
                nearest = margins.nearest(candidates.task_with(self.times)) if self.left else None
                if nearest is None:
                    return
                if not candidates.copies_add_up and nearest.extra_errors > wide():
                    return
                options = self._affordable(candidates.excluders(nearest.mapping))
                options = [option for option in options if candidates.copies_add_up or option not in self.times]
                if not options:
                    return
                options = self._best_first(options)[: tuning.BUDGET_OPTIONS]
                times = ceil(self.left / rounds_left) if candidates.copies_add_up else 1
                widths = [margin_with(option, times) for option in options] if len(options) > 1 else [0.0]
                self.take(options[widths.index(max(widths))], times)

    def evenly(self) -> None:
        """Spends the rest, each time on a candidate that has been taken least often."""
        candidates = self._candidates
        pool = self._best_first(list(dict.fromkeys([*self.times, *candidates.worth_spreading(int(self.left))])))
        queue = [(self.times[candidate], place) for place, candidate in enumerate(pool)]
        heapify(queue)
        while queue and self.left:
            times, place = heappop(queue)
            candidate = pool[place]
            if self._can_pay_for(candidate) and (not times or candidates.can_repeat(candidate)):
                self.take(candidate)
                heappush(queue, (times + 1, place))
