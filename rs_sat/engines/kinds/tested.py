"""A Task with a test. Its valid mappings are those without the test, and only the harmful ones are shortcuts."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from dataclasses import replace
from functools import cached_property
from itertools import islice
from typing import TYPE_CHECKING, cast

from rs_sat import tuning
from rs_sat.engines import portfolio
from rs_sat.engines.engine import CountSettings, EngineCount
from rs_sat.engines.valid import Run, ValidMappings
from rs_sat.engines.verdict import Shortcut
from rs_sat.errors import Declined, GaveUp
from rs_sat.lowering.lower import free_output_names, whole_window
from rs_sat.lowering.lowering import Lowering
from rs_sat.lowering.search import Search
from rs_sat.lowering.tested import Harmless, JointHarmless, TestedLowering, check_joint_test, unseen_test_world
from rs_sat.model.expr import Expr, Value
from rs_sat.model.problem import Assignment, Formula, Label, Problem
from rs_sat.model.task import Task, World
from rs_sat.runtime.job import Job

if TYPE_CHECKING:
    from rs_sat.engines.sampling import Sampler
    from rs_sat.lowering.slots import SlotLowering
    from rs_sat.lowering.task import TaskLowering


class TestedMappings(ValidMappings):
    """`untested` answers every question that the test has no part in."""

    model: Task

    @cached_property
    def untested(self) -> ValidMappings:
        found = ValidMappings(replace(self.model, test=None), self._job)
        if found.worlds_are_outputs:
            check_joint_test(self.model)
        return found

    @property
    def worlds_are_outputs(self) -> bool:  # type: ignore[override]
        return self.untested.worlds_are_outputs

    def _lowered(self) -> Lowering:
        lowering: Lowering = TestedLowering.of(self.model, _LowersBeside(self._job.seed))
        return lowering

    @property
    def harmless(self) -> Harmless:
        acceptable = self.lowering.acceptable
        assert isinstance(acceptable, Harmless)
        return acceptable

    @cached_property
    def is_covered(self) -> bool:
        """Whether training already holds every test world to its test label, so that no valid mapping is harmful."""
        task = self.model
        if task.traces is not None:
            return task.traces.listed is None
        return task.tolerance is None and task.deployed().labels == task.labels and unseen_test_world(task) is None

    def needed_by_test(self) -> set[str]:
        """The outputs that some test world is read through."""
        if isinstance(self.harmless, JointHarmless):
            return {output.name for output in self.harmless.outputs.values()}
        return set(self.lowering.names).difference(free_output_names(self.model.deployed()))

    def violation(self) -> str | None:
        return self.untested.violation()

    def is_settled(self) -> bool:
        return self.untested.is_settled()

    def find_shortcut(self) -> Shortcut | None:
        """Any shortcut is tried first, which is quick to find and often harmful."""
        found = None if self.is_covered else self.untested.find_shortcut()
        if found is None:
            return None
        if not self.worlds_are_outputs and not self.harmless.includes(found.mapping):
            nearest = found.closest()
            if not self.harmless.includes(nearest):
                return Shortcut(self.lowering, nearest, is_closest=True)
        search = Search(self.lowering, near_intended=True)
        mapping = search.find([search.shortcut])
        return None if mapping is None else Shortcut(self.lowering, mapping, search)

    def shortcuts(self) -> Iterator[Run]:
        if not self.is_covered:
            search = Search(self.lowering, near_intended=True)
            yield self.lowering.names, search.mappings([search.shortcut])

    def _count(self, settings: CountSettings, known: portfolio.Known) -> EngineCount:
        """`harmless` is set only where both counts are exact."""
        found = self.untested.count(settings, known)
        known(found)
        if found.kind != "exact" or found.valid is None:
            return found
        if found.valid == 1 or self.is_covered:
            return found._replace(harmless=found.valid)
        self._job.progress("counting the harmless mappings")
        harmless = self._beside(self._of_harmless_mappings()).count(settings._replace(method="auto"))
        return found._replace(harmless=harmless.valid) if harmless.kind == "exact" else found

    def _of_harmless_mappings(self) -> Problem | Task:
        """Where it can be, that is the Task with the test worlds in its support, which suits every engine."""
        task, test = replace(self.model, test=None), self.model.deployed()
        if task.tolerance is None and test.labels == task.labels and not self.worlds_are_outputs:
            if test.rows is None:
                return task.widened()
            if task.rows is not None:
                return replace(task.strict(), support=tuple(dict.fromkeys([*task.rows, *test.rows])))
        return self._with(self.harmless.keeping)

    def _with(self, condition: Expr) -> Problem:
        problem = self.untested.as_problem()
        return replace(problem, constraints=(*problem.constraints, Formula(condition)))

    def is_worth_splitting(self, settings: CountSettings) -> bool:
        raise Declined("a count with a test is not split into parts; leave out the workers")

    def as_problem(self) -> Problem:
        return self.untested.as_problem()

    def possible(self) -> list[tuple[Value, ...]]:
        return self.untested.possible()

    def samples(self) -> Sampler:
        """Uniform draws of the harmful mappings. Where those are rare, they are made a Problem of their own."""
        found = self.find_shortcut()
        if found is None:
            raise GaveUp("no valid mapping is harmful, so there is none to draw")

        def of_problem() -> Sampler:
            return self._beside(replace(self._with(self.harmless.excluding()), intended=found.mapping)).samples()

        def rows(draws: Iterator[Assignment]) -> Iterator[Assignment]:
            while (harmful := self._first_harmful(draws)) is not None:
                yield harmful
            yield from of_problem().rows

        if self.worlds_are_outputs:
            return of_problem()
        valid = self.untested.samples()
        return valid._replace(rows=rows(valid.rows))

    def _first_harmful(self, draws: Iterator[Assignment]) -> Assignment | None:
        tried = islice(draws, tuning.HARMLESS_DRAWS)
        return next((mapping for mapping in tried if not self.harmless.includes(mapping)), None)

    # What a repair asks

    def world_of(self, output: int) -> World | None:
        return self.untested.world_of(output)

    def slot_lowering(self, question: str) -> SlotLowering:
        self.untested.slot_lowering(question)
        return cast("SlotLowering", self.lowering)

    def task_lowering(self, question: str) -> TaskLowering:
        self.untested.task_lowering(question)
        return cast("TaskLowering", self.lowering)

    def extra_labels(self, labels: tuple[Label, ...]) -> tuple[Sequence[Formula], SlotLowering | None]:
        return self.untested.extra_labels(labels)

    def is_small(self, most_pairs: int) -> bool:
        return whole_window(replace(self.model, test=None), most_pairs) is not None

    def has_formula_for_pins(self) -> bool:
        return False


class _LowersBeside:
    """A class and not a closure, so that a lowering can be sent to another process."""

    def __init__(self, seed: int) -> None:
        self._seed = seed

    def __call__(self, test: Task) -> Problem:
        return ValidMappings(test, Job(self._seed)).as_problem()


KIND = TestedMappings
