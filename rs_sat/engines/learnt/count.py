"""Counting with a learnt label layer, where a mapping is valid or not by the values that it merges.

The ways are tried in this order: a short exact count of partitions, an estimate from random draws, a longer exact
count, and the general engines on the constraints written out. Each leaves its bounds for the next.
"""

from __future__ import annotations

from collections.abc import Callable
from contextlib import suppress
from dataclasses import replace
from math import factorial, prod
from random import Random

from rs_sat import limits, tuning
from rs_sat.diagrams.budget import Budget
from rs_sat.engines import portfolio
from rs_sat.engines.best import BestCount
from rs_sat.engines.engine import CountSettings, EngineCount
from rs_sat.engines.learnt.draw import draws, options_of
from rs_sat.engines.learnt.partitions import Partitions
from rs_sat.engines.montecarlo import GammaBernoulli
from rs_sat.errors import Declined, GaveUp
from rs_sat.lowering.learnt.collisions import AmongRows
from rs_sat.lowering.learnt.lowering import LearntLowering
from rs_sat.lowering.learnt.merges import Merge
from rs_sat.lowering.learnt.tolerant import TolerantLearntLowering
from rs_sat.lowering.lowering import Lowering
from rs_sat.model.expr import Value
from rs_sat.runtime.job import Job


def count_renamings(lowering: LearntLowering, job: Job) -> int:
    with suppress(Declined):
        return Partitions(lowering).within({})
    groups = tuple(dict.fromkeys([*lowering.base.one_to_one, *map(tuple, lowering.groups)]))
    found = portfolio.count(
        Lowering(replace(lowering.base, groups=groups)), CountSettings(), job.silent(), lambda _: None
    )
    if found.kind != "exact" or not found.valid:
        raise Declined("no engine counts the renamings that the `constraints` allow")
    return found.valid


class LearntCount:
    """One count. Whether there is a shortcut is settled first, and never left to an estimate."""

    def __init__(self, lowering: LearntLowering, settings: CountSettings, job: Job, known: portfolio.Known) -> None:
        self._lowering, self._settings, self._job, self._known = lowering, settings, job, known
        self._renamings = count_renamings(lowering, job)

    def run(self, has_shortcut: Callable[[], bool]) -> EngineCount:
        only_renamings = EngineCount(self._renamings, "lower-bound", "partitions", renamings=self._renamings)
        self._known(only_renamings)
        self._has_shortcut = has_shortcut()
        is_auto = self._settings.method == "auto"
        if is_auto and not self._has_shortcut:
            return only_renamings._replace(kind="exact")

        least = only_renamings._replace(valid=self._renamings + self._has_shortcut)
        self._best = BestCount(least, self._known)
        self._known(least)
        if is_auto and self._own_ways_suffice():
            return self._best.count
        try:
            self._lowering.learn_everything(self._job)
        except Declined:
            if is_auto:
                return self._best.count
            raise
        return self._note(portfolio.count(Lowering(self._lowering.problem), self._settings, self._job, self._note))

    def _note(self, found: EngineCount) -> EngineCount:
        if found.kind == "approximate" and not self._has_shortcut:
            found = found._replace(valid=self._renamings)  # an estimate must not suggest a shortcut
        return self._best.note(found._replace(renamings=self._renamings))

    def _own_ways_suffice(self) -> bool:
        """Tries partitions and draws, and says whether the general engines would have nothing to add."""
        # A wide table defeats the exact count and suits the draws, so they come before most of its budget is spent.
        if self._counts_exactly(tuning.PARTITION_UNITS / tuning.FIRST_PARTITION_PARTS):
            return True
        with suppress(GaveUp):
            self._note(EngineCount(self._by_drawing(), "approximate", "montecarlo"))
        if self._best.estimate and self._defeats_exact_counts():
            return True
        return self._last_attempt()

    def _last_attempt(self) -> bool:
        return self._counts_exactly(tuning.PARTITION_UNITS)

    # Exact counts

    def _counts_exactly(self, units: float) -> bool:
        try:
            self._note(EngineCount(self._by_partitions(units), "exact", "partitions"))
        except GaveUp:
            return False
        return True

    def _by_partitions(self, units: float) -> int:
        partitions, merges = Partitions(self._lowering), self._lowering.merges
        self._job.progress("finding what can be merged")
        if merges.independent or merges.are_harmless(merges.harmless):
            return partitions.within(merges.joined(merges.harmless))

        together: list[Merge] = []  # some merges that can all be made, for a lower bound
        for merge in merges.harmless[: tuning.GREEDY_MERGES]:
            if merges.are_harmless([*together, merge]):
                together.append(merge)
        self._note(EngineCount(partitions.within(merges.joined(together)), "lower-bound", "partitions"))
        return self._with_clashing_merges(partitions, units)

    def _with_clashing_merges(self, partitions: Partitions, units: float) -> int:
        """Each pair of worlds that harmless merges make alike together needs one of those merges to be left out."""
        lowering, merges, rows = self._lowering, self._lowering.merges, self._lowering.collisions
        if isinstance(rows, AmongRows):
            blocks = merges.joined(merges.harmless)
            all_merged = merges.kernel(blocks)
            one_for_each_table = bool(lowering.layout.tables) and len(blocks) == len(merges.harmless)
            if one_for_each_table and len(blocks) <= tuning.SUBSET_MERGES:
                return partitions.by_subsets(merges.harmless, rows.pairs(all_merged, limits.COLLIDING_PAIRS))
            pairs = list(rows.pairs(all_merged, tuning.PARTITIONED_PAIRS * units / max(tuning.PARTITION_UNITS, 1)))
        else:
            pairs = list(lowering.joint_collisions(self._job))
        self._job.progress("counting the ways to merge")
        harmful = [frozenset([merge]) for merge in lowering.harmful()]
        return partitions.meeting([*harmful, *map(partitions.need, pairs)], Budget(units))

    def _defeats_exact_counts(self) -> bool:
        """Whether the merges are too many, or the pairs of worlds that they make alike."""
        merges, rows = self._lowering.merges, self._lowering.collisions
        if len(merges.harmless) > tuning.RACED_MERGES or not isinstance(rows, AmongRows):
            return True
        try:
            pairs = sum(1 for _ in rows.pairs(merges.kernel(merges.joined(merges.harmless)), tuning.PARTITIONED_PAIRS))
        except GaveUp:
            return True
        return pairs * len(merges.harmless) > tuning.RACED_MERGES**2 * tuning.PAIRS_PER_MERGE

    # Estimates

    def _by_drawing(self) -> int:
        """The scheme of the engine `montecarlo`, with each draw checked on the rows. In a wide table, most pass."""
        scheme = GammaBernoulli(self._settings)
        if scheme.hits > tuning.CHECKED_HITS:
            raise GaveUp
        self._job.progress("drawing random mappings")
        options, random = options_of(self._lowering), Random(self._job.seed)
        names = _fix_tables_that_lose_nothing(self._lowering, options)
        mappings, budget = draws(options, random), Budget(tuning.PARTITION_UNITS / tuning.DRAWING_PARTS)
        tries, hits = 0, 0
        while hits < scheme.hits:
            tries += 1
            if tries > (hits + 1) * tuning.CHECKED_DRAWS_PER_HIT:
                raise GaveUp
            self._pay_for_draw(budget)
            hits += self._lowering.is_valid(next(mappings))
        return scheme.estimate(names * prod(map(len, options)), random.gammavariate(tries, 1))

    def _pay_for_draw(self, budget: Budget) -> None:
        """Looking for one collision is cheap, so only the number of draws limits them."""


class TolerantLearntCount(LearntCount):
    """Under a tolerance no pair of worlds has to stay apart, so each set of merges is scored on all the rows."""

    _lowering: TolerantLearntLowering

    def _last_attempt(self) -> bool:
        """A count that is unlikely to end only improves the lower bound, and gets less."""
        units = tuning.PARTITION_UNITS / (tuning.DRAWING_PARTS if self._defeats_exact_counts() else 1)
        # Where partitions apply, the general engines would need the same walk to end.
        return self._counts_exactly(units) or Partitions.handles(self._lowering)

    def _with_clashing_merges(self, partitions: Partitions, units: float) -> int:
        """Goes through the ways to merge that are within the tolerance. Those that it has passed are a lower bound."""
        merges, valid = self._lowering.merges, 0
        try:
            for made, free, _ in merges.branches(Budget(units)):
                valid += partitions.within(merges.joined(free), exactly=merges.joined(made))
        except GaveUp:
            self._note(EngineCount(valid, "lower-bound", "partitions"))
            raise
        return valid

    def _defeats_exact_counts(self) -> bool:
        sets_of_merges = 1 << len(self._lowering.merges.harmless)
        return sets_of_merges > tuning.PARTITION_UNITS / tuning.BEST_TABLE_UNITS

    def _pay_for_draw(self, budget: Budget) -> None:
        budget.spend(self._lowering.rows.units)


def _fix_tables_that_lose_nothing(lowering: LearntLowering, options: list[list[Value]]) -> int:
    """Spares the draws the tables that have no harmless merge, and returns the number of ways to rename those."""
    layout, names = lowering.layout, 1
    if layout.rewires or not Partitions.handles(lowering):
        return names
    for table in layout.tables.keys() - {merge.table for merge in lowering.merges.harmless}:
        outputs = layout.entries[layout.tables[table][0]].values()
        names *= factorial(sum(len(options[output]) > 1 for output in outputs))
        for output in outputs:
            options[output] = [lowering.intended[output]]
    return names
