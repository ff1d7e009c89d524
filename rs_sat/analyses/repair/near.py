"""Candidates that also have to rule out near-shortcuts, so that a repair leaves nothing for `verify` to object to."""

from __future__ import annotations

from collections import Counter
from collections.abc import Sequence
from dataclasses import replace
from functools import cached_property, partial
from typing import TYPE_CHECKING, TypeGuard

from rs_sat import tuning
from rs_sat.analyses.repair.candidates import C, Candidates, Opening
from rs_sat.analyses.repair.library import Library
from rs_sat.analyses.repair.pins import Pins
from rs_sat.analyses.repair.worlds import Annotations, Examples, with_copies
from rs_sat.engines.valid import ValidMappings
from rs_sat.errors import InputError, Location
from rs_sat.lowering.lower import lower
from rs_sat.lowering.lowering import Changes
from rs_sat.lowering.tolerance.totals import fragile_share, harmful_share, row_totals
from rs_sat.model.problem import Assignment, Problem
from rs_sat.model.task import Task, World
from rs_sat.runtime.job import Job

if TYPE_CHECKING:
    from rs_sat.engines.risk.quick import QuickFrontier


def can_have_near_shortcuts(model: Problem | Task) -> TypeGuard[Task]:
    """Whether `verify` can give this input the status `near-shortcut`."""
    if not isinstance(model, Task) or model.rows is None or model.tolerance is not None:
        return False
    return not model.source.chance and model.test is None


def _allowance(rows: int) -> int:
    """The most labels that a near-shortcut gets wrong among this many rows."""
    return int(fragile_share() * rows)


class NearCheck:
    """The search that `verify` makes, on an input that is known to have no shortcut."""

    def __init__(self, model: Problem | Task, job: Job) -> None:
        self.search: QuickFrontier | None = None
        self.decided = True
        self._of_traces: Changes | None = None
        if not can_have_near_shortcuts(model) or not _allowance(row_totals(model).rows):
            return
        if model.traces is not None:
            self._check_traces(model)
            return
        from rs_sat.engines.risk.quick import find_near_shortcut

        try:
            self.search = find_near_shortcut(model, job.silent())
        except InputError:  # the rows cannot be scored, which `verify` reports too
            self.search = None
        self.decided = self.search is not None and self.search.decided

    def _check_traces(self, task: Task) -> None:
        from rs_sat.engines.risk.traces import ScoredTraces

        scored = ScoredTraces(task)
        frontier = scored.frontier(_allowance(scored.totals.rows), lambda _: None, tuning.TRACE_NEAR_CONFLICTS)
        near = [point for point in frontier.points if point.concept_errors >= harmful_share() * scored.rows.concepts]
        self._of_traces = scored.changes(near[0].mapping) if near else None
        self.decided = frontier.complete

    @property
    def found(self) -> bool:
        return self._of_traces is not None or (self.search is not None and self.search.near_shortcut is not None)

    def changes(self) -> Changes | None:
        """Those of a small near-shortcut, if one was found."""
        if self.search is None or not self.found:
            return self._of_traces
        return self.search.lowering.changes(self.search.smallest_near_shortcut())


class Guarded(Candidates[C]):
    """Once a choice leaves no shortcut, a near-shortcut that it leaves counts as one.

    `bound_holds` tells whether every repair has to rule out each mapping that has survived a choice.
    """

    bound_holds = True
    last_near: Assignment | None = None  # the last survivor, if it was a near-shortcut

    @cached_property
    def _checks(self) -> dict[frozenset[C], NearCheck]:
        """Of the choices that leave no near-shortcut."""
        return {}

    def check(self, chosen: Sequence[C]) -> NearCheck:
        check = self._checks.get(frozenset(chosen)) or NearCheck(self.applied(chosen), self.job)
        if not check.found:
            check.search = None  # it holds all the rows
            self._checks[frozenset(chosen)] = check
        return check

    def fallback(self) -> list[C] | None:
        chosen = super().fallback()
        return None if chosen is None or self.check(chosen).found else chosen

    def opening(self) -> Opening[C]:
        opening = super().opening()
        return replace(opening, suffice=opening.suffice and not self.check(opening.chosen).found)

    def surviving(self, chosen: Sequence[C]) -> Assignment | None:
        shortcut = super().surviving(chosen)
        self.last_near = self._near_shortcut(chosen) if shortcut is None else None
        return self.last_near if shortcut is None else shortcut

    def _near_shortcut(self, chosen: Sequence[C]) -> Assignment | None:
        changes = self.check(chosen).changes()
        if changes is None:
            return None
        outputs = zip(self.lowering.outputs, self.lowering.intended, strict=True)
        return tuple([changes[output.name][1] if output.name in changes else concept for output, concept in outputs])


class GuardedPins(Guarded[int], Pins):
    def fallback(self) -> list[int]:
        return Pins.fallback(self)  # these fix every output


class GuardedAnnotations(Guarded[World], Annotations):
    pass


class GuardedLibrary(Guarded[int], Library):
    """An auxiliary label only adds to the errors of a near-shortcut, so it may take several to rule one out."""

    @cached_property
    def _needs(self) -> dict[Assignment, list[int]]:
        return {}

    def _near_shortcut(self, chosen: Sequence[int]) -> Assignment | None:
        near = super()._near_shortcut(chosen)
        if near is not None and any(entry.labels for entry in self._entries):
            self._needs[near] = self._outside_largest(chosen, partial(self._leaves, near))
        return near

    def _leaves(self, mapping: Assignment, chosen: Sequence[int]) -> bool:
        task = self.applied(chosen)
        assert isinstance(task, Task)
        return lower(replace(task, tolerance=fragile_share())).is_valid(mapping)

    def surviving(self, chosen: Sequence[int]) -> Assignment | None:
        self._needs.clear()  # under another choice, the same mapping may have another need
        return super().surviving(chosen)

    def excluders(self, shortcut: Assignment) -> list[int]:
        return self._needs[shortcut] if shortcut in self._needs else super().excluders(shortcut)


class GuardedExamples(Guarded[World], Examples):
    """Each example gets as many copies as put the near-shortcuts that mislabel it beyond their allowance."""

    def __init__(self, valid: ValidMappings, job: Job) -> None:
        super().__init__(valid, job, seen_too=True)
        self._rows = row_totals(self.task).rows
        self._copies: dict[frozenset[World], dict[World, int]] = {}

    def copies(self, chosen: Sequence[World]) -> dict[World, int]:
        return self._copies.get(frozenset(chosen)) or dict.fromkeys(chosen, 1)

    def applied(self, chosen: Sequence[World]) -> Task:
        return with_copies(self.task, self.copies(chosen))

    def _near_shortcut(self, chosen: Sequence[World]) -> Assignment | None:
        """One that keeps the labels of all these examples. Against any other, copies are added."""
        to_outweigh: list[tuple[int, list[World]]] = []
        if frozenset(chosen) not in self._checks:
            self._copies.pop(frozenset(chosen), None)
        while (check := self.check(chosen)).search is not None:
            near, copies = check.search.smallest_near_shortcut(), self.copies(chosen)
            scored = check.search.lowering
            lost = dict(scored.given_up(near))
            mislabelled = [world for world in chosen if world in lost]
            errors = sum(lost.values()) - sum(copies[world] for world in mislabelled)
            if not mislabelled:
                self.bound_holds &= self._before.is_near_shortcut(near)  # or else only these copies let it in
                return near
            to_outweigh.append((errors, mislabelled))
            self._copies[frozenset(chosen)] = self._outweighing(chosen, to_outweigh)
        return None

    @cached_property
    def _before(self) -> QuickFrontier:
        from rs_sat.engines.risk.quick import quick_frontier

        return quick_frontier(self.task, self.job.silent())

    def _outweighing(self, chosen: Sequence[World], mappings: Sequence[tuple[int, list[World]]]) -> dict[World, int]:
        """Copies for mappings that each have some errors already, and mislabel some of the examples."""
        copies, uses = dict.fromkeys(chosen, 1), Counter(world for _, worlds in mappings for world in worlds)

        def missing(errors: int, worlds: Sequence[World]) -> int:
            return _allowance(self._rows + sum(copies.values())) + 1 - errors - sum(copies[world] for world in worlds)

        # The copies raise the allowance, so each mapping is looked at until none lacks any.
        while any(missing(*mapping) > 0 for mapping in mappings):
            for errors, worlds in mappings:
                copies[max(worlds, key=uses.__getitem__)] += max(missing(errors, worlds), 0)
            if sum(copies.values()) > tuning.MOST_GROWTH_BY_COPIES * (self._rows + len(chosen)):
                raise near_shortcut_stays(self.task, "so many examples need copies that they outweigh one another")
        return copies


def near_shortcut_stays(task: Task, cause: str) -> InputError:
    remedy = "choose another kind with --by, or rule out only exact shortcuts with --tolerance 0"
    return InputError(f"these candidates leave a near-shortcut, since {cause}; {remedy}", Location(task.source.name))
