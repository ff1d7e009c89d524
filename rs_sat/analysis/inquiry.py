"""Many questions about one set of valid mappings: from its group if it has one, and else from a complete Problem."""

from __future__ import annotations

from collections import Counter
from contextlib import suppress
from dataclasses import replace
from functools import cached_property

from rs_sat import tuning
from rs_sat.analysis.counting import count
from rs_sat.analysis.lower import finish
from rs_sat.analysis.subject import Model, violation, whole_space
from rs_sat.diagrams import marginals as structural
from rs_sat.diagrams.count import count_by_structure
from rs_sat.engines.group import marginals as symmetric
from rs_sat.engines.group.budget import GroupBudget, Unsuitable
from rs_sat.engines.group.solve import Symmetry, attempt
from rs_sat.errors import GaveUp
from rs_sat.language.phrases import identifier, literal
from rs_sat.lowering.lowering import Lowering, TaskLowering
from rs_sat.lowering.search import Search
from rs_sat.lowering.supervision import takes
from rs_sat.model.expr import Value
from rs_sat.model.presolve import system_of
from rs_sat.model.problem import Formula, Problem, Text
from rs_sat.model.results import Kind
from rs_sat.runtime.job import Job


class Inquiry:
    """The intended mapping need not be valid, since a user's answers may rule it out. Some mapping has to be."""

    def __init__(self, model: Model, job: Job) -> None:
        self.lowering, self._job = whole_space(model), job

    @cached_property
    def symmetry(self) -> Symmetry | None:
        lowering = self.lowering
        if isinstance(lowering, TaskLowering) and (lowering.task.support is None or not lowering.complete):
            with suppress(Unsuitable):
                return attempt(lowering, GroupBudget(), self._job) or attempt(
                    lowering, GroupBudget().raised(), self._job
                )
        return None

    @cached_property
    def problem(self) -> Problem:
        finish(self.lowering, self._job)
        return self.lowering.problem

    @cached_property
    def count(self) -> tuple[int, Kind]:
        if self.symmetry:
            with suppress(GaveUp):
                return self.symmetry.count(), "exact"
        return count_problem(self.problem, self._job)

    @cached_property
    def _group_marginals(self) -> list[Counter[Value]] | None:
        with suppress(GaveUp):
            return symmetric.marginals(self.symmetry) if self.symmetry else None
        return None

    @cached_property
    def possible(self) -> list[tuple[Value, ...]]:
        """The concepts that each output takes in some valid mapping."""
        self._job.progress("finding the concepts that each output can take")
        found = self._group_marginals or self._witnessed()
        return [tuple([c for c in output.domain if found[output.index][c]]) for output in self.lowering.outputs]

    def _witnessed(self) -> list[Counter[Value]]:
        search = Search(Lowering(self.problem))
        seen: list[Counter[Value]] = [Counter() for _ in self.lowering.outputs]

        def unseen(output: int) -> dict[Value, int]:
            return {c: lit for c, lit in search.encoder.one_hot[output].equal.items() if c not in seen[output]}

        for output in self.lowering.outputs:
            try:
                while wanted := unseen(output.index):
                    search.prefer([next(iter(rest.values())) for rest in map(unseen, range(len(seen))) if rest])
                    if (
                        mapping := search.candidate([search.cnf.or_(wanted.values())], tuning.PIGEONHOLE_CONFLICTS)
                    ) is None:
                        break
                    for counts, concept in zip(seen, mapping, strict=False):
                        counts[concept] += 1
            except GaveUp:  # a pigeonhole argument, most likely, which counting settles
                for concept in unseen(output.index):
                    seen[output.index][concept] = count_problem(self._pinned(output.index, concept), self._job)[0]
        return seen

    @cached_property
    def marginals(self) -> list[Counter[Value]]:
        """How many valid mappings give each output each concept. They are as exact as `count` is."""
        self._job.progress("counting the mappings that use each concept")
        if self._group_marginals:
            return self._group_marginals
        with suppress(GaveUp):
            return structural.marginals(system_of(self.problem), tuning.FOLLOW_UP_UNITS)
        if self.count[0] <= tuning.MARGINALS_BY_LISTING:
            return list(map(Counter, zip(*Search(Lowering(self.problem)).mappings(checked=False), strict=True)))
        return [
            Counter({concept: count_problem(self._pinned(output, concept), self._job)[0] for concept in concepts})
            for output, concepts in enumerate(self.possible)
        ]

    def _pinned(self, output: int, concept: Value) -> Problem:
        pin = Formula(takes(self.lowering.outputs[output], concept))
        return replace(self.problem, constraints=(*self.problem.constraints, pin))

    def given(self, output: int, concept: Value) -> Inquiry:
        """The inquiry into those of the mappings that give this output this concept."""
        if self._group_marginals and isinstance(self.lowering, TaskLowering):
            task, pin = self.lowering.task, f"{identifier(self.lowering.outputs[output].name)} == {literal(concept)}"
            return Inquiry(replace(task, constraints=(*task.constraints, Text(pin))), self._job)
        return Inquiry(self._pinned(output, concept), self._job)


def count_problem(problem: Problem, job: Job) -> tuple[int, Kind]:
    """The number of valid mappings, whether or not the intended one is among them."""
    if violation(lowering := Lowering(problem)):
        with suppress(GaveUp):
            return count_by_structure(system_of(problem), tuning.FOLLOW_UP_UNITS), "exact"
        if (other := Search(lowering).find()) is None:
            return 0, "exact"
        problem = replace(problem, intended=other)
    found = count(problem, job.silent())
    return found.valid or 1, found.kind


def query_bounds(valid: int, kind: Kind, concepts: int, disagreeing: int) -> tuple[int, int]:
    """Theorem 2: the least q with concepts^q >= valid, and the size of the disagreement set. Estimates prove no q."""
    lower, reach = 0, 1
    while reach < (min(valid, 2) if kind == "approximate" else valid):
        lower, reach = lower + 1, reach * concepts
    return lower, disagreeing
