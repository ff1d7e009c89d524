"""What a fixed number of steps shows about near-shortcuts and the margin. No clock or seed has a part in it.

A *near-shortcut* has extra errors within the fragile share of the rows, and gets the harmful share of the concepts
wrong. Whether there is one decides the status of an answer, so that question comes first and the margin second.
"""

from __future__ import annotations

from contextlib import suppress
from dataclasses import replace
from functools import cached_property
from math import ceil

from rs_sat import tuning
from rs_sat.diagrams.budget import Budget
from rs_sat.engines.joint import tolerant
from rs_sat.engines.risk import by_moves, by_neighbours
from rs_sat.engines.risk.by_knapsack import by_knapsack
from rs_sat.engines.risk.by_search import FrontierSearch
from rs_sat.engines.risk.by_solver import by_solver
from rs_sat.engines.risk.frontier import Frontier, Point, check_point
from rs_sat.engines.valid import ValidMappings
from rs_sat.errors import GaveUp
from rs_sat.lowering.classes.lowering import ClassLowering
from rs_sat.lowering.classes.moves import Moves
from rs_sat.lowering.learnt.tolerant import TolerantLearntLowering
from rs_sat.lowering.tolerance.lowerings import JointRows, Tolerant, TolerantLowering
from rs_sat.lowering.tolerance.totals import fragile_share, harmful_share
from rs_sat.model.expr import postorder
from rs_sat.model.features import features_of
from rs_sat.model.problem import Assignment
from rs_sat.model.rewrite import calls_in
from rs_sat.model.task import Task
from rs_sat.runtime.job import Job


class QuickFrontier:
    """`frontier` is what has been found so far. Its tolerance is the fragile share, whatever that of the Task."""

    def __init__(self, valid: ValidMappings, budget: Budget) -> None:
        self.valid, self._budget = valid, budget
        lowering = valid.scored
        self.lowering, self.frontier = lowering, Frontier()
        self.tolerance = lowering.rows.totals.tolerance
        self.harmful = max(ceil(harmful_share() * lowering.rows.concepts), 1)  # in concept errors

    @property
    def near_shortcut(self) -> Point | None:
        within = [point for point in self.frontier.points if point.extra_errors <= self.tolerance]
        return next((point for point in within if point.concept_errors >= self.harmful), None)

    @property
    def decided(self) -> bool:
        """Whether a near-shortcut is found, or it is proved that there is none."""
        bound = self.frontier.bound
        return self.near_shortcut is not None or (bound is not None and bound < self.harmful)

    def is_near_shortcut(self, mapping: Assignment) -> bool:
        lowering = self.lowering
        if lowering.broken(mapping) or not lowering.one_to_one(mapping):
            return False
        extra_errors, concept_errors = lowering.score(mapping)
        return extra_errors <= self.tolerance and concept_errors >= self.harmful

    def smallest_near_shortcut(self) -> Assignment:
        """The one found, less the changes that it can do without. Fewer candidates of a repair rule that one out."""
        assert self.near_shortcut is not None
        mapping, intended = self.near_shortcut.mapping, self.lowering.intended
        tables = [self.lowering.table_of(output) for output in range(len(intended))]
        for output in range(len(intended)):
            if mapping[output] == intended[output]:
                continue
            undone = (*mapping[:output], intended[output], *mapping[output + 1 :])
            trials = [undone]
            for other, concept in enumerate(mapping):  # an output that took this one's concept gets its old one
                if concept == intended[output] != intended[other] and tables[other] == tables[output]:
                    if mapping[output] in self.lowering.outputs[other].domain:
                        trials.append((*undone[:other], mapping[output], *undone[other + 1 :]))
                    break
            mapping = next(filter(self.is_near_shortcut, trials), mapping)
        return mapping

    def decide(self) -> None:
        """Looks for a near-shortcut."""
        raise NotImplementedError

    def find_margin(self) -> None:
        """Goes on to the margin, unless `decide` finds that on the way. The decision stands."""

    def _add(self, found: Frontier) -> None:
        self.frontier = self.frontier.merged(found)
        for point in filter(None, [*self.frontier.points[:1], self.near_shortcut]):  # those that an answer shows
            check_point(self.lowering, point)


class _UnderRules(QuickFrontier):
    """The rules label the rows, so the mappings next to the intended one can be tried where all else fails."""

    lowering: Tolerant

    def _try_neighbours(self) -> None:
        if self.decided:
            return
        lowering, rows = self.lowering, self.lowering.rows
        units = 50 + len(lowering.outputs) + self._label_steps * (3 + len(rows.weights) / 400) + rows.places.size / 100
        self._add(by_neighbours.until_harmful(lowering, self.harmful, Budget(tuning.NEIGHBOUR_UNITS / units)))

    @cached_property
    def _label_steps(self) -> int:
        """About how many operations on arrays it takes to label the rows."""
        labels = self.lowering.rows.labels
        return sum(1 + len(node.args) for node in postorder(labels)) + tuning.CALL_STEPS * len(calls_in(labels))


class _BySearch(_UnderRules):
    lowering: TolerantLowering

    def decide(self) -> None:
        with suppress(GaveUp):
            self._search.until_harmful(self.harmful, self._budget)
        self._add(self._search.frontier)
        self._try_neighbours()

    def find_margin(self) -> None:
        """Also finds the near-shortcut with the fewest errors."""
        if self._budget.left <= 0:
            return
        search = self._search
        self._budget.left = min(self._budget.left, tuning.MARGIN_UNITS)
        with suppress(GaveUp):
            search.explore(self.tolerance, self.harmful if self.near_shortcut else 1, self._budget)
            if not search.frontier.points:
                search.frontier = search.frontier.completed(self.tolerance)
                search.explore(self.lowering.rows.totals.rows, 1, self._budget)
            search.frontier = search.frontier._replace(margin_proved=True)
        self._add(search.frontier)

    @cached_property
    def _search(self) -> FrontierSearch:
        """The search counts the rows that it evaluates, whatever their rules, so costly rules get fewer steps."""
        search = FrontierSearch(self.lowering)
        if search.evaluates_rules:
            steps = self._label_steps / len(self.lowering.rows.labels)
            self._budget.left /= max(1, steps / tuning.PLAIN_LABEL_STEPS)
        return search


class _ByMoves(_BySearch):
    """A class table that has no moves is searched like any other Task."""

    lowering: ClassLowering

    @property
    def _moves(self) -> Moves | None:
        return self.lowering.moves

    def decide(self) -> None:
        if self._moves:
            self._add(by_moves.until_harmful(self._moves, self.harmful, self._budget))
        else:
            super().decide()

    def find_margin(self) -> None:
        if not self._moves:
            super().find_margin()


class _ByWorlds(_UnderRules):
    lowering: JointRows

    def decide(self) -> None:
        self._add(self._found())
        self._try_neighbours()

    def _found(self) -> Frontier:
        lowering, job = self.lowering, Job()
        with suppress(GaveUp):
            if features_of(lowering.model) <= tolerant.FEATURES:
                return by_knapsack(lowering, job, self._budget)
            self._budget.spend(tuning.SOLVER_PAIR_UNITS * sum(len(output.domain) for output in lowering.outputs))
            return by_solver(lowering, job, tuning.NEAR_SHORTCUT_SOLVER_SECONDS)
        return job.best or Frontier()


class _ByMerges(QuickFrontier):
    lowering: TolerantLearntLowering

    def decide(self) -> None:
        from rs_sat.engines.learnt.frontier import MergeSearch

        search = MergeSearch(self.lowering, Budget(tuning.LEARNT_NEAR_SHORTCUT_UNITS))
        with suppress(GaveUp):
            search.try_single_merges()
            search.merge_greedily(self.harmful)
            self._add(search.frontier)
            if not self.decided:
                search.explore(search.reaching(self.harmful))
                self._add(search.frontier)
                if self.near_shortcut is None:
                    self._add(Frontier(bound=self.harmful - 1))
            if not search.frontier.margin_proved:
                search.explore(search.lowers_margin)
                search.frontier = search.frontier._replace(margin_proved=True)
        self._add(search.frontier)


_BY_KIND = {"searched": _BySearch, "classes": _ByMoves, "joint_tolerant": _ByWorlds, "learnt_tolerant": _ByMerges}


def quick_frontier(task: Task, job: Job, arranged: TolerantLearntLowering | None = None) -> QuickFrontier:
    """Raises GaveUp if the rows are too many to arrange, and InputError if they cannot be scored at all.

    `arranged` is a lowering of the Task that has them as arrays already.
    """
    budget = Budget(tuning.NEAR_SHORTCUT_UNITS)
    if arranged is None:
        budget.spend(len(task.rows or ()) * len(task.slots) * tuning.ARRANGED_CELL_UNITS)
    fragile = replace(task, tolerance=fragile_share())
    valid = ValidMappings(fragile, job)
    if arranged is not None:
        valid.lowering = TolerantLearntLowering(fragile, same_rows=arranged)
    return _BY_KIND[valid.kind](valid, budget)


def find_near_shortcut(task: Task, job: Job, arranged: TolerantLearntLowering | None = None) -> QuickFrontier | None:
    """The search after it has tried to decide, or None if the rows are too many for it to begin."""
    try:
        quick = quick_frontier(task, job, arranged)
    except GaveUp:
        return None
    quick.decide()
    return quick
