"""The frontier under a learnt label layer, by branch and bound over the merges.

Merging more never lowers the label errors, and the concept errors have a bound that rises with the merges too.
"""

from __future__ import annotations

import heapq
from collections.abc import Callable, Iterator, Sequence
from contextlib import suppress
from itertools import islice
from math import inf
from typing import NamedTuple

from rs_sat import tuning
from rs_sat.diagrams.budget import Budget
from rs_sat.engines.learnt.realise import Realiser
from rs_sat.engines.risk.frontier import Frontier, Point
from rs_sat.errors import GaveUp
from rs_sat.lowering.learnt.collisions import Kernel
from rs_sat.lowering.learnt.merges import Merge
from rs_sat.lowering.learnt.tolerant import TolerantLearntLowering
from rs_sat.runtime.job import Job

Wanted = Callable[[int, int], bool]
"""Whether a mapping with these extra errors and concept errors would be news. It favours fewer and more."""


class Option(NamedTuple):
    """A merge, and the extra errors once it is added to those that are made."""

    extra_errors: int
    merge: Merge


class MergeSearch:
    """`frontier` is what has been found so far. Each step raises GaveUp when the budget is spent."""

    def __init__(self, lowering: TolerantLearntLowering, budget: Budget, found: Callable[[], object] = bool) -> None:
        """`found` is called whenever the frontier has gained a point."""
        self._lowering, self._merges, self._budget, self._found = lowering, lowering.merges, budget, found
        self._realiser, self._tolerance = Realiser(lowering, budget), lowering.rows.totals.tolerance
        self.frontier, self._singles = Frontier(), list[Option]()

    # What is looked for

    def lowers_margin(self, extra_errors: int, concept_errors: int) -> bool:
        points = self.frontier.points
        return concept_errors > 0 and (not points or extra_errors < points[0].extra_errors)

    def extends_frontier(self, extra_errors: int, concept_errors: int) -> bool:
        if extra_errors > self._tolerance:
            return self.lowers_margin(extra_errors, concept_errors)
        return concept_errors > self._most_found(extra_errors)

    def reaching(self, harmful: int) -> Wanted:
        """Any one mapping within the tolerance that has this many concept errors."""
        tolerance = self._tolerance
        return lambda extra, concepts: extra <= tolerance and concepts >= harmful > self._most_found(tolerance)

    def _most_found(self, extra_errors: int) -> int:
        return max(
            [point.concept_errors for point in self.frontier.points if point.extra_errors <= extra_errors] or [0]
        )

    # The steps

    def try_single_merges(self) -> None:
        """Comes first. It gives a bound, and the margin unless restrictions rule out the cheapest merge by itself."""
        merges = () if self._lowering.task.mappings == "bijective" else self._merges.every()
        for merge in merges:
            if not self._realiser.is_forbidden(merge):
                extra = self._extra_errors([merge])
                self._singles.append(Option(extra, merge))
                self._offer([merge], extra, self.extends_frontier, most=1)
        within = [merge for extra, merge in self._singles if extra <= self._tolerance]
        proved = not any(self.lowers_margin(extra, self._bound([merge])) for extra, merge in self._singles)
        self.frontier = self.frontier._replace(bound=self._bound(within), margin_proved=proved)

    def merge_greedily(self, enough: float = inf) -> None:
        """Adds the merge that costs the fewest labels for each concept. Prices are renewed only for the cheapest."""
        made, extra, concepts = list[Merge](), 0, 0
        prices = sorted(((e + 1) / (self._bound([m]) + 1), m) for e, m in self._singles if e <= self._tolerance)
        while prices and self._most_found(self._tolerance) < enough:
            merge = heapq.heappop(prices)[1]
            tried = [*made, merge]
            gain = self._bound(tried) - concepts
            if gain == 0:
                continue
            errors = self._extra_errors(tried)
            if errors > self._tolerance:
                continue
            price = (errors - extra + 1) / (gain + 1)
            if prices and price > prices[0][0] and errors > extra:
                heapq.heappush(prices, (price, merge))
            elif next(self._realiser.mappings(self._kernel(tried)), None) is not None:
                made, extra, concepts = tried, errors, concepts + gain
                self._offer(made, extra, self.extends_frontier, most=1)

    def explore(self, wanted: Wanted) -> None:
        """When it returns, no mapping is wanted any more."""
        waiting = [self._children([], self._singles, wanted)]
        while waiting:
            child = next(waiting[-1], None)
            if child is None:
                waiting.pop()
            else:
                waiting.append(self._children(*child, wanted))

    def _children(
        self, made: list[Merge], options: Sequence[Option], wanted: Wanted
    ) -> Iterator[tuple[list[Merge], list[Option]]]:
        """Offers each further merge, and gives it with the later ones that may still be of use on top of it."""
        for i, (extra, merge) in enumerate(options):
            child, errors = [*made, merge], {option.merge: option.extra_errors for option in options[i + 1 :]}
            self._offer(child, extra, wanted)
            later = [Option(max(errors[each], extra), each) for each in self._merges.following(merge, list(errors))]
            later = self._of_use(child, later, wanted)
            if later:
                later = [Option(self._extra_errors([*child, option.merge]), option.merge) for option in later]
                yield child, self._of_use(child, later, wanted)

    def _of_use(self, made: Sequence[Merge], options: list[Option], wanted: Wanted) -> list[Option]:
        """Drops the merges that cost too many labels, even if all the others came free with them."""
        while options:
            bound = self._bound([*made, *[option.merge for option in options]])
            kept = [option for option in options if wanted(option.extra_errors, bound)]
            if len(kept) == len(options):
                break
            options = kept
        return options

    def _offer(self, made: Sequence[Merge], extra_errors: int, wanted: Wanted, most: int | None = None) -> None:
        lowering, bound = self._lowering, self._bound(made)
        if not wanted(extra_errors, bound):
            return
        for mapping in filter(None, islice(self._realiser.mappings(self._kernel(made)), most)):
            concept_errors = lowering.concept_errors(mapping)
            if wanted(extra_errors, concept_errors):
                self.frontier = self.frontier.with_points([Point(extra_errors, concept_errors, mapping)])
                self._found()
                if not wanted(extra_errors, bound):
                    return

    def _kernel(self, made: Sequence[Merge]) -> Kernel:
        self._budget.spend(tuning.JOINED_MERGE_UNITS * (len(made) + 2))
        return self._merges.kernel(self._merges.joined(made))

    def _extra_errors(self, made: Sequence[Merge]) -> int:
        self._budget.spend(self._lowering.rows.units)
        return self._lowering.rows.extra_errors(self._kernel(made))

    def _bound(self, made: Sequence[Merge]) -> int:
        return self._lowering.renaming.most_concept_errors(self._kernel(made))


def by_merges(lowering: TolerantLearntLowering, job: Job, known: Callable[[Frontier], object]) -> Frontier:
    """The frontier of a wide table is never proved, so without a time limit its bound has to do."""
    budget = Budget(tuning.LEARNT_RISK_UNITS if job.remaining() is None else inf)
    search = MergeSearch(lowering, budget, lambda: known(search.frontier))
    job.progress("finding the merges that cost the fewest labels")
    with suppress(GaveUp):
        search.try_single_merges()
        known(search.frontier)
        search.merge_greedily()
        search.explore(search.extends_frontier)
        return search.frontier.completed(lowering.rows.totals.tolerance)._replace(margin_proved=True)
    return search.frontier
