"""The one door to the engines: every question about the valid mappings of an input is asked here."""

from __future__ import annotations

from collections import Counter
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import suppress
from dataclasses import replace
from functools import cached_property
from importlib import import_module
from itertools import filterfalse
from operator import itemgetter
from random import Random
from typing import TYPE_CHECKING, ClassVar

from rs_sat import tuning
from rs_sat.engines import completion, portfolio, structure
from rs_sat.engines.engine import CountSettings, EngineCount, Kind
from rs_sat.engines.known_pins import KnownPins
from rs_sat.errors import Declined, EngineError, GaveUp, InputError, Location
from rs_sat.language.phrases import identifier, literal
from rs_sat.lowering.lower import check_features, is_joint, kind_of, lower
from rs_sat.lowering.lowering import Lowering
from rs_sat.lowering.supervision import takes
from rs_sat.model.classes import with_classes_listed
from rs_sat.model.expr import Value
from rs_sat.model.presolve import system_of
from rs_sat.model.problem import Assignment, Formula, Label, Problem, Text
from rs_sat.model.task import Task, World
from rs_sat.runtime.job import Job

if TYPE_CHECKING:
    from rs_sat.engines.group.solve import Symmetry
    from rs_sat.engines.risk.frontier import Frontier, Scored
    from rs_sat.engines.sampling import Method, Sampler
    from rs_sat.engines.verdict import Shortcut
    from rs_sat.lowering.slots import SlotLowering
    from rs_sat.lowering.task import TaskLowering

Run = tuple[Sequence[str], Iterator[Assignment]]
"""The names of some outputs, and mappings of them."""
Marginals = list[Counter[Value]]
"""For each output, how many valid mappings give it each concept."""


class ValidMappings:
    """The valid mappings of a Problem or a Task. What one question finds out is kept for the next.

    `ValidMappings(model, job)` gives an instance of the subclass in `kinds` that suits the input. The methods here read
    only the constraints of the lowering, so they are right for any kind. A kind overrides those that it can do better.
    """

    model: Problem | Task
    kind: str  # the name of its row in the table of kinds
    marginals_kind: Kind = "exact"  # of what `marginals` has returned
    worlds_are_outputs: ClassVar[bool] = False  # if so, an annotation is a pin, and a new world is a new output
    accepts_renamings: ClassVar[bool] = False  # if so, measures that a renaming would change mean nothing
    _job: Job

    def __new__(cls, model: Problem | Task, job: Job) -> ValidMappings:
        check_features(model)
        if isinstance(model, Task):
            model = with_classes_listed(model)
            if model.rows is None or is_joint(model):
                model = model.written_out()  # every world is needed
        kind = kind_of(model).name
        self: ValidMappings = super().__new__(import_module(f"rs_sat.engines.kinds.{kind}").KIND)
        self.model, self.kind, self._job = model, kind, job
        return self

    def __getnewargs__(self) -> tuple[Problem | Task, Job]:
        return self.model, self._job

    @cached_property
    def lowering(self) -> Lowering:
        """All the outputs, and what is known of their constraints. A large `joint` Task has none, and is refused."""
        return self._lowered()

    def _lowered(self) -> Lowering:
        return lower(self.model)

    @property
    def untested(self) -> ValidMappings:
        """The same mappings, of which all that are not acceptable count as shortcuts, whether harmful or not."""
        return self

    def parts(self) -> Iterator[Lowering]:
        """The lowering or, for a `joint` Task, ever larger parts of it, which exist at any size."""
        yield self.lowering

    def violation(self) -> str | None:
        """Why the intended mapping is invalid, if it is."""
        return next(self.parts()).violation()

    def is_settled(self) -> bool:
        """Whether pins, annotations and constraints alone fix every output, as plain propagation shows."""
        system = system_of(self.lowering.base)
        return not system.contradictory and all(mask.bit_count() == 1 for mask in system.allowed[: system.counted])

    # Shortcuts

    def find_shortcut(self) -> Shortcut | None:
        """A checked shortcut, or None as a proof that there is none."""
        from rs_sat.engines.verdict import by_search

        return next(filter(None, (by_search(part, self._job) for part in self.parts())), None)

    def shortcuts(self) -> Iterator[Run]:
        """Every shortcut once, in runs. Each run has the names of its outputs, which differ only under `joint`."""
        yield self.lowering.names, filterfalse(self.lowering.acceptable.includes, self._mappings())

    def _mappings(self) -> Iterator[Assignment]:
        from rs_sat.engines.enumeration import of_complete

        completion.complete(self.lowering, self._job)
        return of_complete(self.lowering)

    def losses(self, mapping: Assignment) -> tuple[str, ...]:
        """With a learnt label layer: in words, what the mapping loses."""
        return ()

    def shows_no_margin(self, lowering: Lowering, shortcut: Assignment) -> bool:
        """Whether the shortcut gets a concept of a listed row wrong and gives up no row, so that the margin is 0."""
        return lowering.mispredicts_a_row(shortcut)

    # Repairs and mitigations

    def is_shortcut_free(self) -> bool:
        """Whether the intended mapping is valid, and no shortcut is."""
        return not self.violation() and (self.is_settled() or self.find_shortcut() is None)

    def known_pins(self) -> KnownPins:
        return KnownPins()

    def small_shortcuts(self) -> Iterable[Assignment]:
        """Shortcuts that are known with no search."""
        return ()

    def world_of(self, output: int) -> World | None:
        """The training world that this output is, where `worlds_are_outputs`."""
        return None

    def slot_lowering(self, question: str) -> SlotLowering:
        """For a question about the concepts of worlds. A kind that has no such lowering refuses the question."""
        raise self._refusal(question)

    def task_lowering(self, question: str) -> TaskLowering:
        """For a question that also needs the rules to label any world."""
        raise self._refusal(question)

    def extra_labels(self, labels: tuple[Label, ...]) -> tuple[Sequence[Formula], SlotLowering | None]:
        """What keeping these labels too asks of a mapping: constraints, and a lowering that finds more on demand."""
        raise self._refusal("an auxiliary label")

    def keeping_worlds_apart(self) -> Problem | Task | None:
        """An input with just those valid mappings that keep all training worlds apart, if a plain one is known."""
        return None

    def _refusal(self, question: str) -> InputError:
        return InputError(
            f"{question} does not apply to an input of the kind `{self.kind}`", Location(self.model.source.name)
        )

    # Samples

    def samples(self) -> Sampler:
        """Endless valid mappings, drawn exactly uniformly and independently from the job's seed. May raise GaveUp."""
        from rs_sat.engines.sampling import checked_sampler

        self._job.progress("preparing to draw")
        return checked_sampler(self.lowering, self.draws(Random(self._job.seed)))

    def draws(self, random: Random) -> Method:
        """The draws before they are checked. The intended mapping must be valid."""
        from rs_sat.engines.sampling import from_constraints

        completion.complete_repeatably(self.lowering, self._job, self.group)
        return from_constraints(self.lowering, lambda problem: self._beside(problem).size, self._job, random)

    def _beside(self, model: Problem | Task) -> ValidMappings:
        """The valid mappings of another input, whose progress the user need not hear of."""
        return ValidMappings(model, self._job.silent())

    # Rows that may be given up

    @property
    def scored(self) -> Scored:
        """What names and scores the mappings of `frontier`. Under `joint` it can exist where `lowering` does not."""
        raise Declined("only a Task with a tolerance has rows that a mapping may give up")

    def frontier(self, known: Callable[[Frontier], object]) -> Frontier:
        """For a Task with a tolerance: the most concept errors for each number of label errors, and the margin."""
        raise Declined("only a Task with a tolerance has a frontier")

    # Counts

    def count(self, settings: CountSettings = CountSettings(), known: portfolio.Known = lambda _: None) -> EngineCount:
        """How many mappings are valid, given that the intended one is. `known` hears of bounds on the way."""
        found = self._count(settings, known)
        if found.valid == 0:
            raise EngineError(f"{found.method} counts no valid mapping, though the intended one is; please report this")
        return found

    def _count(self, settings: CountSettings, known: portfolio.Known) -> EngineCount:
        lowering = self.lowering if self.lowering.complete else Lowering(self.as_problem())
        return portfolio.count(lowering, settings, self._job, known)

    def count_on_all_worlds(self, count: int) -> int | None:
        """How many of the `count` valid mappings no further training world rules out, if that can be told exactly."""
        return None

    def is_worth_splitting(self, settings: CountSettings) -> bool:
        """Whether workers should share the count. Raises Declined if they cannot."""
        return True

    def as_problem(self) -> Problem:
        """A Problem with just the same valid mappings. A few worlds that matter stand for a large support."""
        completion.complete(self.lowering, self._job)
        return self.lowering.problem

    @property
    def _favours_group(self) -> bool:
        return False

    @property
    def _counts_without_constraints(self) -> bool:
        """Whether `count` has a way that is quicker than completing the lowering."""
        return False

    @cached_property
    def group(self) -> Symmetry | None:
        """The valid mappings as cosets of a group, where that is the quickest way to them."""
        return completion.find_group(self.lowering, self._job, attempts=2) if self._favours_group else None

    @cached_property
    def size(self) -> tuple[int, Kind]:
        """The count, for use beside further questions, which share its work. The intended mapping need not be valid."""
        if self._counts_without_constraints and not self.violation():
            counted = self.count()
            return counted.valid or 1, counted.kind
        if self.group:
            with suppress(GaveUp):
                return self.group.count(), "exact"
        problem = self.as_problem()
        if self.lowering.diagram:
            return self.lowering.diagram.count(), "exact"
        plain = Lowering(problem)
        if plain.violation():
            from rs_sat.lowering.search import Search

            with suppress(GaveUp):
                return structure.count_within(plain, tuning.FOLLOW_UP_UNITS).valid or 0, "exact"
            other = Search(plain).find()
            if other is None:
                return 0, "exact"
            problem = replace(problem, intended=other)
        found = self._beside(problem).count()
        return found.valid or 1, found.kind

    # The concepts of each output

    def possible(self) -> list[tuple[Value, ...]]:
        """The concepts that each output takes in some valid mapping."""
        return self._possible

    def marginals(self) -> Marginals:
        """How many valid mappings give each output each concept. `marginals_kind` then says if they are exact."""
        return self._group_marginals or self._marginals

    def given(self, output: int, concept: Value) -> ValidMappings:
        """Those of the valid mappings that give this output this concept."""
        if (self._group_marginals or self.lowering.diagram) and isinstance(self.model, Task):
            pin = Text(f"{identifier(self.lowering.outputs[output].name)} == {literal(concept)}")
            return ValidMappings(replace(self.model, constraints=(*self.model.constraints, pin)), self._job)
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
