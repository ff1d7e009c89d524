"""Counting with a learnt label layer: by partitions where that ends, else by random draws or the general engines."""

from __future__ import annotations

from collections.abc import Callable
from contextlib import suppress
from dataclasses import replace
from math import factorial, prod
from random import Random

from rs_sat import limits, tuning
from rs_sat.diagrams.budget import Budget
from rs_sat.engines import portfolio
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


def count_learnt(
    lowering: LearntLowering,
    has_shortcut: Callable[[], bool],
    settings: CountSettings,
    job: Job,
    known: portfolio.Known,
) -> EngineCount:
    """Whether there is a shortcut is settled first, and never left to an estimate."""
    renamings = count_renamings(lowering, job)
    known(best := EngineCount(renamings, "lower-bound", "partitions", renamings=renamings))
    if not (shortcuts := has_shortcut()) and settings.method == "auto":
        return best._replace(kind="exact")

    least = renamings + shortcuts

    def note(found: EngineCount) -> EngineCount:
        """Keeps what says most, which is never less than the mappings that are known."""
        nonlocal best, least
        least = max(least, found.valid or 0) if found.kind == "lower-bound" else least
        if found.kind != "lower-bound" or (best.kind == "lower-bound" and found.valid == least):
            valid = max(found.valid or 0, least) if shortcuts else renamings
            best = found._replace(valid=found.valid if found.kind == "exact" else valid, renamings=renamings)
        known(best)
        return best

    note(best._replace(valid=least))
    if settings.method == "auto":
        # A wide table defeats the exact count and suits the draws, so they come before most of its budget is spent.
        with suppress(GaveUp):
            return note(_by_partitions(lowering, tuning.PARTITION_UNITS / tuning.FIRST_PARTITION_PARTS, job, note))
        with suppress(GaveUp):
            note(EngineCount(_by_drawing(lowering, settings, job), "approximate", "montecarlo"))
        if best.kind == "approximate" and _defeats_exact_counts(lowering):
            return best
        with suppress(GaveUp):
            return note(_by_partitions(lowering, _units_for_exact_count(lowering), job, note))
        if isinstance(lowering, TolerantLearntLowering) and Partitions.handles(lowering):
            return best  # the general engines would need the same walk to end
    try:
        lowering.learn_everything(job)
    except Declined:
        if settings.method == "auto":
            return best
        raise
    estimated = best.kind == "approximate"  # a second estimate would add its chance of missing to the first one's

    def offer(found: EngineCount) -> EngineCount:
        return best if estimated and found.kind == "approximate" else note(found)

    return offer(portfolio.count(Lowering(lowering.problem), settings, job, offer))


def _units_for_exact_count(lowering: LearntLowering) -> float:
    """Under a tolerance, a count that is unlikely to end only improves the lower bound, and gets less."""
    hopeless = isinstance(lowering, TolerantLearntLowering) and _defeats_exact_counts(lowering)
    return tuning.PARTITION_UNITS / (tuning.DRAWING_PARTS if hopeless else 1)


def _defeats_exact_counts(lowering: LearntLowering) -> bool:
    if isinstance(lowering, TolerantLearntLowering):
        return (1 << len(lowering.merges.harmless)) > tuning.PARTITION_UNITS / tuning.BEST_TABLE_UNITS
    merges, rows = lowering.merges, lowering.collisions
    if len(merges.harmless) <= tuning.RACED_MERGES and isinstance(rows, AmongRows):
        with suppress(GaveUp):
            pairs = rows.pairs(merges.kernel(merges.joined(merges.harmless)), tuning.PARTITIONED_PAIRS)
            return sum(1 for _ in pairs) * len(merges.harmless) > tuning.RACED_MERGES**2 * tuning.PAIRS_PER_MERGE
    return True


def _by_partitions(lowering: LearntLowering, units: float, job: Job, known: portfolio.Known) -> EngineCount:
    partitions, merges = Partitions(lowering), lowering.merges
    job.progress("finding what can be merged")
    if merges.independent or merges.are_harmless(merges.harmless):
        return EngineCount(partitions.within(merges.joined(merges.harmless)), "exact", "partitions")
    together: list[Merge] = []
    for merge in merges.harmless[: tuning.GREEDY_MERGES]:
        together += [merge] if merges.are_harmless([*together, merge]) else []
    known(EngineCount(partitions.within(merges.joined(together)), "lower-bound", "partitions"))
    if isinstance(lowering, TolerantLearntLowering):
        return _by_branches(lowering, partitions, Budget(units), known)
    if isinstance(rows := lowering.collisions, AmongRows):
        everything, tables = merges.kernel(blocks := merges.joined(merges.harmless)), lowering.layout.tables
        if tables and len(blocks) == len(merges.harmless) <= tuning.SUBSET_MERGES:
            valid = partitions.by_subsets(merges.harmless, rows.pairs(everything, limits.COLLIDING_PAIRS))
            return EngineCount(valid, "exact", "partitions")
        pairs = list(rows.pairs(everything, tuning.PARTITIONED_PAIRS * units / max(tuning.PARTITION_UNITS, 1)))
    else:
        pairs = list(lowering.joint_collisions(job))
    job.progress("counting the ways to merge")
    needs = [*[frozenset([merge]) for merge in lowering.harmful()], *map(partitions.need, pairs)]
    return EngineCount(partitions.meeting(needs, Budget(units)), "exact", "partitions")


def _by_branches(
    lowering: TolerantLearntLowering, partitions: Partitions, budget: Budget, known: portfolio.Known
) -> EngineCount:
    """Goes through the ways to merge that are within the tolerance. Those that it has passed are a lower bound."""
    merges, valid = lowering.merges, 0
    try:
        for made, free, _ in merges.branches(budget):
            valid += partitions.within(merges.joined(free), exactly=merges.joined(made))
    except GaveUp:
        known(EngineCount(valid, "lower-bound", "partitions"))
        raise
    return EngineCount(valid, "exact", "partitions")


def _by_drawing(lowering: LearntLowering, settings: CountSettings, job: Job) -> int:
    """The scheme of the engine `montecarlo`, with each draw checked on the rows. In a wide table, most are valid."""
    scheme = GammaBernoulli(settings)
    needed = scheme.hits
    if needed > tuning.CHECKED_HITS:
        raise GaveUp
    job.progress("drawing random mappings")
    options, random, tries, hits = options_of(lowering), Random(job.seed), 0, 0
    names = _fix_tables_that_lose_nothing(lowering, options)
    mappings, budget = draws(options, random), Budget(tuning.PARTITION_UNITS / tuning.DRAWING_PARTS)
    while hits < needed:
        if (tries := tries + 1) > (hits + 1) * tuning.CHECKED_DRAWS_PER_HIT:
            raise GaveUp
        if isinstance(lowering, TolerantLearntLowering):
            budget.spend(lowering.rows.units)
        hits += lowering.is_valid(next(mappings))
    return scheme.estimate(names * prod(map(len, options)), random.gammavariate(tries, 1))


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
