"""A Task whose examples are traces that an automaton labels."""

from __future__ import annotations

from collections.abc import Callable, Iterator
from functools import cached_property
from itertools import islice
from random import Random
from typing import TYPE_CHECKING, cast

from rs_sat import tuning
from rs_sat.engines import portfolio, traces
from rs_sat.engines.engine import CountSettings, EngineCount
from rs_sat.engines.risk.frontier import Frontier
from rs_sat.engines.risk.traces import ScoredTraces
from rs_sat.engines.valid import ValidMappings
from rs_sat.errors import InputError, Location
from rs_sat.lowering.search import Search
from rs_sat.lowering.traces.lowering import TraceLowering
from rs_sat.model import ops
from rs_sat.model.problem import Assignment, Problem
from rs_sat.model.task import Task

if TYPE_CHECKING:
    from rs_sat.engines.risk.frontier import Scored
    from rs_sat.engines.sampling import Method


class TraceMappings(ValidMappings):
    """A search needs only the traces that its candidates get wrong. Every other question completes the lowering."""

    model: Task
    lowering: TraceLowering

    @cached_property
    def _readings(self) -> list[traces.Readings]:
        return traces.possible_readings(self.lowering)

    def _completed(self) -> None:
        lowering = self.lowering
        if lowering.complete:
            return
        if lowering.listed is None:
            ways = [traces.condition(lowering, each, self._problem_of) for each in self._readings]
            lowering.derived.append(ops.or_(*ways))
        else:
            # Once a search has run out of valid mappings, the traces that it learnt rule out all the others.
            found = list(islice(Search(lowering).mappings(), tuning.TRACE_MAPPINGS))
            lowering.learn(lowering.listed if len(found) == tuning.TRACE_MAPPINGS else [])
        lowering.complete = lowering.whole = True

    def _problem_of(self, steps: Task) -> Problem:
        return self._beside(steps).as_problem()

    def as_problem(self) -> Problem:
        self._completed()
        return self.lowering.problem

    def _mappings(self) -> Iterator[Assignment]:
        self._completed()
        return super()._mappings()

    def draws(self, random: Random) -> Method:
        self._completed()
        return super().draws(random)

    def _count(self, settings: CountSettings, known: portfolio.Known) -> EngineCount:
        if self.lowering.listed is None and len(self._readings) == 1:
            return self._beside(traces.step_task(self.model, self._readings[0])).count(settings, known)
        return self._beside(self.as_problem()).count(settings, known)

    def count_on_all_worlds(self, count: int) -> int | None:
        if count == 1 or self.lowering.listed is None:
            return count
        found = self._beside(self.model.widened()).count()
        return found.valid if found.kind == "exact" else None

    @cached_property
    def scored_traces(self) -> ScoredTraces:
        return ScoredTraces(self.model)

    @property
    def scored(self) -> Scored:
        return cast("Scored", self.scored_traces)

    def frontier(self, known: Callable[[Frontier], object]) -> Frontier:
        return self.scored_traces.frontier(self.scored_traces.totals.tolerance, known)

    def _refusal(self, question: str) -> InputError:
        return InputError(f"{question} does not apply to a Task of traces", Location(self.model.source.name))


KIND = TraceMappings
