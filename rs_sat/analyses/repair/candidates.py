"""What a repair may choose from, and the shortcuts that survive a choice."""

from __future__ import annotations

from abc import ABC, abstractmethod
from collections.abc import Iterable, Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass
from fractions import Fraction
from functools import cached_property
from typing import Generic, TypeVar

from rs_sat import tuning
from rs_sat.engines.valid import ValidMappings
from rs_sat.engines.verdict import find_shortcut
from rs_sat.errors import GaveUp
from rs_sat.lowering.lower import lower
from rs_sat.lowering.lowering import Lowering
from rs_sat.lowering.search import Search
from rs_sat.model.problem import Assignment, Problem
from rs_sat.model.task import Task, World
from rs_sat.runtime.job import Job

C = TypeVar("C")


@dataclass(frozen=True)
class Opening(Generic[C]):
    """What is known before any search: every repair costs `bound`, and meets each of the `needs`.

    `chosen` is a good start, and a repair if it is known to `suffice`.
    """

    chosen: Sequence[C] = ()
    suffice: bool = False
    bound: Fraction = Fraction(0)
    needs: Iterable[list[C]] = ()


class Candidates(ABC, Generic[C]):
    """Candidates of one kind. Here a shortcut holds the values of the outputs, then those of the hidden variables."""

    listed: Sequence[C] | None = None  # None if there are too many to list
    copies_add_up = False  # whether taking a candidate twice rules out more than taking it once

    def __init__(self, valid: ValidMappings, job: Job) -> None:
        self.valid, self.job = valid, job
        self.model: Problem | Task = valid.model
        self.lowering: Lowering = valid.lowering

    @cached_property
    def search(self) -> Search:
        return Search(self.lowering, near_intended=True)

    def fallback(self) -> list[C] | None:
        """A repair that takes no search to find, to stand if a limit comes before any better one."""
        if self.job.deadline is None or self.listed is None or len(self.listed) > tuning.ENCODED_CANDIDATE_WORLDS:
            return None
        everything = list(self.listed)
        return everything if ValidMappings(self.applied(everything), self.job).find_shortcut() is None else None

    def opening(self) -> Opening[C]:
        return Opening()

    def cost(self, candidate: C) -> Fraction:
        return Fraction(1)

    def total(self, chosen: Sequence[C]) -> Fraction:
        return sum(map(self.cost, chosen), Fraction(0))

    @abstractmethod
    def name(self, candidate: C) -> str: ...

    @abstractmethod
    def advice(self, candidate: C) -> str:
        """What the user should do, in their terms."""

    @abstractmethod
    def applied(self, chosen: Sequence[C]) -> Problem | Task:
        """The input with these candidates added."""

    @abstractmethod
    def literal(self, candidate: C) -> int:
        """A literal that, when assumed, limits the search to the mappings that this candidate allows."""

    @abstractmethod
    def excluders(self, shortcut: Assignment) -> list[C]:
        """The candidates that rule this shortcut out; if they cannot be listed, some of them."""

    def task_with(self, times: Mapping[C, int]) -> Task:
        """For the candidates of a Task: that Task with each of these added so many times."""
        task = self.applied(list(times))
        assert isinstance(task, Task)
        return task

    def pinned_outputs(self, candidate: C) -> list[int]:
        return []

    def world_of(self, candidate: C) -> World | None:
        """The world that the candidate stands for, if it stands for one."""
        return None

    def for_spending(self) -> Candidates[C]:
        """What a budget may be spent on."""
        return self

    def never_occurs(self, candidate: C) -> bool:
        """Whether all that it pins are values of which training has no example to label."""
        pins = self.pinned_outputs(candidate)
        return bool(pins) and self.lowering.never_shown.issuperset(pins)

    def can_repeat(self, candidate: C) -> bool:
        """Whether the candidate stands for labels, of which more are better in training."""
        return True

    def worth_spreading(self, budget: int) -> Sequence[C]:
        """The candidates that get what is left of a budget."""
        return self.listed or ()

    def spread_order(self, options: Sequence[C], taken: Mapping[C, int]) -> list[C]:
        """The options, with those first that add most to what is taken."""
        return list(options)

    def surviving(self, chosen: Sequence[C]) -> Assignment | None:
        """A shortcut that survives the chosen candidates. One that few others rule out is preferred."""
        conditions = list(map(self.literal, chosen))
        found = find_shortcut(self.search, self.job, conditions, lambda: lower(self.applied(chosen)))
        if found is None:
            return None
        with self.search.budget(tuning.SHRINK_WORLDS, tuning.SHRINK_CLAUSES):
            return self._shrunk(found + self.search.hidden, conditions)

    def _shrunk(self, shortcut: Assignment, conditions: Sequence[int]) -> Assignment:
        """Moves on to shortcuts that fewer candidates rule out, since those narrow the choice most."""
        search = self.search
        with suppress(GaveUp):
            while len(against := set(self.excluders(shortcut))) > 1:
                passed = [self.literal(candidate) for candidate in self.listed or () if candidate not in against]
                one_more = search.cnf.or_(map(self.literal, against))
                found = search.find([search.shortcut, *passed, one_more], tuning.SHRINK_CONFLICTS)
                if found is None:
                    break
                shortcut = found + search.hidden
        return shortcut
