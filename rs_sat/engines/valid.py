"""The one door to the engines: every question about the valid mappings of an input is asked here."""

from __future__ import annotations

from collections import Counter
from collections.abc import Callable, Iterator, Sequence
from contextlib import suppress
from dataclasses import replace
from functools import cached_property
from operator import itemgetter
from typing import TYPE_CHECKING, cast

from rs_sat import tuning
from rs_sat.engines import portfolio, structure
from rs_sat.engines.engine import CountSettings, EngineCount, Kind
from rs_sat.engines.sampled_rows import complete_by_evaluation
from rs_sat.errors import Declined, EngineError, GaveUp
from rs_sat.language.phrases import identifier, literal
from rs_sat.lowering.cubes import cubes_of
from rs_sat.lowering.lower import (
    check_features,
    grows_in_parts,
    independent_rows,
    is_joint,
    is_learnt,
    lower,
    lowerings,
)
from rs_sat.lowering.lowering import Lowering
from rs_sat.lowering.supervision import takes
from rs_sat.model.classes import with_classes_listed
from rs_sat.model.expr import Value
from rs_sat.model.presolve import system_of
from rs_sat.model.problem import Assignment, Formula, Problem, Text
from rs_sat.model.task import Task
from rs_sat.runtime.job import Job

if TYPE_CHECKING:
    from rs_sat.engines.group.solve import Symmetry
    from rs_sat.engines.risk.frontier import Frontier, Scored
    from rs_sat.engines.sampling import Sampler
    from rs_sat.engines.verdict import Shortcut
    from rs_sat.lowering.learnt.lowering import LearntLowering

Marginals = list[Counter[Value]]
"""For each output, how many valid mappings give it each concept."""


class ValidMappings:
    """The valid mappings of a Problem or a Task. What one question finds out is kept for the next."""

    def __init__(self, model: Problem | Task, job: Job) -> None:
        check_features(model)
        if isinstance(model, Task):
            model = with_classes_listed(model)
        if isinstance(model, Task) and (model.rows is None or is_joint(model)):
            model = model.written_out()  # every world is needed
        self.model, self._job = model, job
        self.marginals_kind: Kind = "exact"  # of what `marginals` has returned

    @cached_property
    def lowering(self) -> Lowering:
        """All the outputs, and what is known of their constraints. A large `joint` Task has none, and is refused."""
        complete_by_evaluation(lowering := lower(self.model))
        return lowering

    @cached_property
    def scored(self) -> Scored:
        """What names and scores the mappings of `frontier`. Under `joint` it can exist where `lowering` does not."""
        return cast("Scored", independent_rows(self.model) or self.lowering)

    @property
    def learnt(self) -> LearntLowering:
        """The lowering of a Task that has a learnt label layer."""
        return cast("LearntLowering", self.lowering)

    def parts(self) -> Iterator[Lowering]:
        """The lowering or, for a `joint` Task, ever larger parts of it, which exist at any size."""
        return lowerings(self.model) if grows_in_parts(self.model) else iter([self.lowering])

    def violation(self) -> str | None:
        """Why the intended mapping is invalid, if it is."""
        if is_joint(self.model) and not self.model.constraints:
            cubes_of(self.model)  # checks the pins
            return None  # the identity keeps every label, and no part need be built to see it
        return next(self.parts()).violation()

    def is_settled(self) -> bool:
        """Whether pins, annotations and constraints alone fix every output, as plain propagation shows."""
        if grows_in_parts(self.model):
            return False
        system = system_of(self.lowering.base)
        return not system.contradictory and all(mask.bit_count() == 1 for mask in system.allowed[: system.counted])

    def find_shortcut(self) -> Shortcut | None:
        """A checked shortcut, or None as a proof that there is none."""
        from rs_sat.engines.verdict import first_shortcut

        # Under `joint`, a shortcut that gives up no row can be found at any size, and is within any tolerance.
        strict = self.model.strict() if is_joint(self.model) and self.model.tolerance is not None else None
        if strict and (found := ValidMappings(strict, self._job).find_shortcut()):
            return found
        return next(filter(None, (first_shortcut(part, self._job) for part in self.parts())), None)

    def count(self, settings: CountSettings = CountSettings(), known: portfolio.Known = lambda _: None) -> EngineCount:
        """How many mappings are valid, given that the intended one is. `known` hears of bounds on the way."""
        if is_learnt(self.model):
            from rs_sat.engines.learnt.count import count_learnt

            return count_learnt(self.learnt, lambda: self.find_shortcut() is not None, settings, self._job, known)
        found = self._closed_form(known) if settings.method in ("auto", "structure") else None
        found = found or portfolio.count(self.lowering, settings, self._job, known)
        if found.valid == 0:
            raise EngineError(f"{found.method} counts no valid mapping, though the intended one is; please report this")
        return found

    def _closed_form(self, known: portfolio.Known) -> EngineCount | None:
        if is_joint(self.model):
            from rs_sat.engines.joint.engine import count_by_closed_form

            with suppress(Declined):
                return count_by_closed_form(self.model, self._job, known)
        return None

    def shortcuts(self) -> Iterator[tuple[Sequence[str], Iterator[Assignment]]]:
        """Every shortcut once, in runs. Each run has the names of its outputs, which differ only under `joint`."""
        if grows_in_parts(self.model):
            from rs_sat.engines.joint.engine import shortcuts_by_part

            yield from shortcuts_by_part(self.model)
        elif is_learnt(self.model):
            from rs_sat.lowering.search import Search

            if self.find_shortcut() is not None:  # the renamings may be far too many to go through and leave out
                search = Search(self.lowering, near_intended=True)
                yield self.lowering.names, search.mappings([search.shortcut])
        else:
            found = portfolio.mappings(self.lowering, self._job)
            yield self.lowering.names, filter(self.lowering.intended.__ne__, found)

    def samples(self) -> Sampler:
        """Endless valid mappings, drawn exactly uniformly and independently from the job's seed. May raise GaveUp."""
        from rs_sat.engines.sampling import sampler

        return sampler(self, lambda problem: ValidMappings(problem, self._job.silent()), self._job)

    def frontier(self, known: Callable[[Frontier], object]) -> Frontier:
        """For a Task with a tolerance: the most concept errors for each number of label errors, and the margin."""
        from rs_sat.engines.risk.race import find_frontier

        return find_frontier(self.scored, self._job, known)

    def as_problem(self) -> Problem:
        """A Problem with just the same valid mappings. A few worlds that matter stand for a large support."""
        portfolio.saturate_or_encode(self.lowering, self._job)
        return self.lowering.problem

    @cached_property
    def group(self) -> Symmetry | None:
        """The valid mappings as cosets of a group, where that is the quickest way to them."""
        if portfolio.favours_group(self.lowering):
            return portfolio.find_group(self.lowering, self._job, attempts=2)
        return None

    @cached_property
    def size(self) -> tuple[int, Kind]:
        """The count, for use beside further questions, which share its work. The intended mapping need not be valid."""
        if (is_learnt(self.model) or self.lowering.moves) and not self.violation():
            return (counted := self.count()).valid or 1, counted.kind
        if self.group:
            with suppress(GaveUp):
                return self.group.count(), "exact"
        problem = self.as_problem()
        if self.lowering.diagram:
            return self.lowering.diagram.count(), "exact"
        if (plain := Lowering(problem)).violation():
            from rs_sat.lowering.search import Search

            with suppress(GaveUp):
                return structure.count_within(plain, tuning.FOLLOW_UP_UNITS).valid or 0, "exact"
            if (other := Search(plain).find()) is None:
                return 0, "exact"
            problem = replace(problem, intended=other)
        found = ValidMappings(problem, self._job.silent()).count()
        return found.valid or 1, found.kind

    def possible(self) -> list[tuple[Value, ...]]:
        """The concepts that each output takes in some valid mapping."""
        return self._possible

    def marginals(self) -> Marginals:
        """How many valid mappings give each output each concept. `marginals_kind` then says if they are exact."""
        return self._group_marginals or self._marginals

    def given(self, output: int, concept: Value) -> ValidMappings:
        """Those of the valid mappings that give this output this concept."""
        if (self._group_marginals or self.lowering.diagram) and isinstance(task := self.model, Task):
            pin = Text(f"{identifier(self.lowering.outputs[output].name)} == {literal(concept)}")
            return ValidMappings(replace(task, constraints=(*task.constraints, pin)), self._job)
        return self._pinned(output, concept)

    def _pinned(self, output: int, concept: Value) -> ValidMappings:
        problem, pin = self.as_problem(), Formula(takes(self.lowering.outputs[output], concept))
        return ValidMappings(replace(problem, constraints=(*problem.constraints, pin)), self._job)

    @cached_property
    def _group_marginals(self) -> Marginals | None:
        from rs_sat.engines.group.marginals import marginals

        with suppress(GaveUp):
            return marginals(self.group) if self.group else None
        return None

    @cached_property
    def _possible(self) -> list[tuple[Value, ...]]:
        from rs_sat.engines.enumeration import witnessed_concepts

        self._job.progress("finding the concepts that each output can take")
        if not self._group_marginals and self.as_problem() and self.lowering.diagram:
            found = self._marginals
        else:
            found = self._group_marginals or witnessed_concepts(
                self.as_problem(), lambda *pin: self._pinned(*pin).size[0]
            )
        return [tuple([c for c in output.domain if found[output.index][c]]) for output in self.lowering.outputs]

    @cached_property
    def _marginals(self) -> Marginals:
        from rs_sat.diagrams.marginals import marginals, of_diagram
        from rs_sat.engines.enumeration import of_complete

        self._job.progress("counting the mappings that use each concept")
        problem = self.as_problem()
        if self.lowering.diagram:
            return [counts for _, counts in sorted(of_diagram(self.lowering.diagram), key=itemgetter(0))]
        with suppress(GaveUp):
            return marginals(system_of(problem), tuning.FOLLOW_UP_UNITS)
        if self.size[0] <= tuning.MARGINALS_BY_LISTING:
            return list(map(Counter, zip(*of_complete(self.lowering), strict=True)))
        sizes = [
            {concept: self._pinned(output, concept).size if len(concepts) > 1 else self.size for concept in concepts}
            for output, concepts in enumerate(self.possible())
        ]
        kinds = {kind for row in sizes for _, kind in row.values()}
        self.marginals_kind = next(kind for kind in ("lower-bound", "approximate", "exact") if kind in kinds)
        return [Counter({concept: count for concept, (count, _) in row.items()}) for row in sizes]
