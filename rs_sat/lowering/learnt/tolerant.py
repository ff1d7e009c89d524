"""The lowering of a Task with a learnt label layer and a tolerance. Each constraint forbids some merges together."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from functools import cached_property
from typing import NamedTuple

from rs_sat import tuning
from rs_sat.diagrams.budget import Budget
from rs_sat.errors import Declined, GaveUp
from rs_sat.lowering.learnt.best_table import BestTable
from rs_sat.lowering.learnt.collisions import Collisions, Kernel
from rs_sat.lowering.learnt.lowering import LearntLowering
from rs_sat.lowering.learnt.merges import Merge, Merges
from rs_sat.lowering.learnt.renaming import BestRenaming
from rs_sat.lowering.lowering import Lowering
from rs_sat.lowering.tolerance.weighted import Score
from rs_sat.model import ops
from rs_sat.model.expr import Expr
from rs_sat.model.problem import Assignment
from rs_sat.model.task import Task, World
from rs_sat.runtime.job import Job


class Branch(NamedTuple):
    """The merges `made` are within the tolerance, and so is every choice of the `free` ones on top of them.

    Each of the `refused` ones is beyond it, on top of those that are made.
    """

    made: tuple[Merge, ...]
    free: Sequence[Merge]
    refused: Sequence[Merge]


class ToleratedMerges(Merges):
    """Here a merge is harmless if the best table stays within the tolerance. All merges draw on that one allowance."""

    def __init__(self, lowering: TolerantLearntLowering) -> None:
        super().__init__(lowering.knowledge, lowering.layout, lowering.fits)
        self._rows = lowering.rows

    def branches(self, budget: Budget) -> Iterator[Branch]:
        """Every way to merge that is within the tolerance, each in just one branch."""
        waiting: list[tuple[tuple[Merge, ...], Sequence[Merge]]] = [((), self.harmless)]
        while waiting:
            made, options = waiting.pop()
            budget.spend(self._rows.units)
            untouched = not made or all(merge.table != made[-1].table for merge in options)
            if untouched and (not options or self.are_harmless([*made, *options])):
                yield Branch(made, options, ())
                continue
            budget.spend(self._rows.units * len(options))
            fitting = {merge: self.are_harmless([*made, merge]) for merge in options}
            yield Branch(made, (), [merge for merge in options if not fitting[merge]])
            kept = [merge for merge in options if fitting[merge]]
            waiting += [((*made, merge), self.following(merge, kept[i + 1 :])) for i, merge in enumerate(kept)]


class TolerantLearntLowering(LearntLowering):
    features = frozenset(
        {"learnt", "per-slot", "rewired", "permuted", "bijective", "tolerance", "wrong labels"}
        | {"support", "labelled", "when", "annotated", "pins", "constraints"}
    )

    def __init__(self, task: Task, same_rows: TolerantLearntLowering | None = None) -> None:
        """`same_rows` is the lowering of a Task with the same rows and labels, whose arrays are then shared."""
        self.rows: BestTable = same_rows.rows.within(task) if same_rows else BestTable(task)
        super().__init__(task)

    @cached_property
    def collisions(self) -> Collisions:
        raise Declined("with a tolerance, two worlds of different labels need not stay apart")

    @cached_property
    def merges(self) -> ToleratedMerges:
        return ToleratedMerges(self)

    @property
    def checks_on_rows(self) -> bool:
        return True

    def fits(self, kernel: Kernel) -> bool:
        return self.rows.fits(kernel)

    @cached_property
    def renaming(self) -> BestRenaming:
        return BestRenaming(self.layout, self.rows)

    def concept_errors(self, mapping: Assignment) -> int:
        return self.renaming.concept_errors(self.kernel(mapping), self.layout.sources(mapping))

    def score(self, mapping: Assignment) -> Score:
        return Score(self.rows.extra_errors(self.kernel(mapping)), self.concept_errors(mapping))

    def given_up(self, mapping: Assignment) -> list[tuple[World, int]]:
        return self.rows.given_up(self.kernel(mapping))

    def accepts(self, values: Assignment) -> bool:
        Lowering.accepts(self, values)
        broken = self.objection(values)
        if broken is not None:
            self.derived.append(broken)
        return broken is None

    def objection(self, mapping: Assignment) -> Expr | None:
        """As few of the mapping's merges as are beyond the tolerance together, since that rules out most."""
        kernel = self.kernel(mapping)
        if self.fits(kernel):
            return None
        needed = self.merges.of_kernel(kernel)
        for merge in list(needed):
            fewer = [other for other in needed if other != merge]
            if not self.merges.are_harmless(fewer):
                needed = fewer
        return ops.or_(*map(self.avoiding, needed))

    def learn_everything(self, job: Job) -> bool:
        if not self.complete:
            job.progress("finding the merges that are within the tolerance")
            learnt = list(map(self.avoiding, self.harmful()))
            try:
                for made, _, refused in self.merges.branches(Budget(tuning.TOLERATED_MERGE_UNITS)):
                    learnt += [ops.or_(*map(self.avoiding, (*made, merge))) for merge in refused]
            except GaveUp:
                raise Declined("too many ways to merge values are within the tolerance to list them") from None
            self.derived += learnt
            self.complete = self.whole = True
        return True
