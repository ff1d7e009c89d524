"""Other repairs of the minimum cost, and the one among them that leaves the widest margin."""

from __future__ import annotations

from collections import Counter
from collections.abc import Iterator, Sequence
from contextlib import suppress
from fractions import Fraction
from math import inf
from typing import Generic

from rs_sat import tuning
from rs_sat.analyses.repair.candidates import C, Candidates
from rs_sat.diagrams.budget import Budget
from rs_sat.errors import GaveUp
from rs_sat.model.task import Task


class Alternatives(Generic[C]):
    """A *need* is the candidates that rule out one mapping. A repair holds one from the need of every shortcut."""

    def __init__(self, candidates: Candidates[C], needs: Sequence[Sequence[C]], cost: Fraction) -> None:
        self._candidates, self._needs, self._cost = candidates, list(needs), cost

    def repairs(self, budget: Budget, also: Sequence[Sequence[C]] = ()) -> Iterator[list[C]]:
        """Each repair within the cost once, if it `also` meets these needs."""
        return self._extending([], frozenset(), also, budget)

    def _extending(
        self, chosen: list[C], barred: frozenset[C], also: Sequence[Sequence[C]], budget: Budget
    ) -> Iterator[list[C]]:
        candidates, taken = self._candidates, set(chosen)
        budget.spend(20 + len(self._needs))
        unmet = [[c for c in need if c not in barred] for need in (*also, *self._needs) if taken.isdisjoint(need)]
        if not unmet:
            budget.spend(tuning.SURVIVOR_UNITS)
            shortcut = candidates.surviving(chosen)
            if shortcut is None:
                yield chosen
                return
            self._needs.append(candidates.excluders(shortcut))
            unmet = [[c for c in self._needs[-1] if c not in barred]]
        unmet.sort(key=len)
        if unmet[0] and candidates.total(chosen) + self._least_cost(unmet) <= self._cost:
            for position, candidate in enumerate(unmet[0]):  # the earlier ones are barred, so no repair comes twice
                if candidates.total([*chosen, candidate]) <= self._cost:
                    yield from self._extending([*chosen, candidate], barred.union(unmet[0][:position]), also, budget)

    def _least_cost(self, needs: Sequence[Sequence[C]]) -> Fraction:
        """Needs that share no candidate each take their own."""
        total, used = Fraction(0), set[C]()
        for need in needs:
            if used.isdisjoint(need):
                total += min(map(self._candidates.cost, need))
                used.update(need)
        return total

    def widest(self, repair: list[C]) -> list[C]:
        """The repair with the widest margin that a small budget finds.

        A wider one has to rule out the nearest mapping of every repair so far, so each of those is one more need.
        """
        task = self._candidates.model
        if not isinstance(task, Task) or not task.rows or not repair:
            return repair
        from rs_sat.engines.risk.margins import Margins

        margins, budget = Margins(tuning.WIDEST_MARGIN_UNITS), Budget(tuning.WIDEST_MARGIN_UNITS)
        best, widest, nearer = repair, -inf, list[Sequence[C]]()
        trial: list[C] | None = repair
        with suppress(GaveUp):
            while trial is not None:
                nearest = margins.nearest(self._candidates.task_with(Counter(trial)))
                if nearest is None:
                    return trial
                if nearest.extra_errors > widest:
                    best, widest = trial, nearest.extra_errors
                nearer.append([c for c in self._candidates.excluders(nearest.mapping) if c not in trial])
                trial = next(self.repairs(budget, nearer), None)
        return best
