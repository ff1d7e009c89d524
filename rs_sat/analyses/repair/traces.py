"""Short traces as candidates: one more training trace, with its ordinary labels."""

from __future__ import annotations

from dataclasses import replace
from functools import cached_property
from itertools import count, product
from typing import Any

from rs_sat import tuning
from rs_sat.analyses.repair.candidates import Candidates
from rs_sat.analyses.repair.choosing import chosen_and_planned
from rs_sat.analyses.repair.result import Repair
from rs_sat.analyses.repair.run import RepairSettings, impossible
from rs_sat.engines.valid import ValidMappings
from rs_sat.errors import InputError, Location
from rs_sat.lowering.tolerance.totals import fragile_share, row_totals
from rs_sat.lowering.traces.lowering import TraceLowering
from rs_sat.model.problem import Assignment
from rs_sat.model.task import Task, world_name
from rs_sat.model.traces import Trace
from rs_sat.render import words
from rs_sat.runtime.job import Job


class ShortTraces(Candidates[Trace]):
    """All the traces up to some length, and a shortest longer one wherever none of those will do.

    `valid` has the tolerance to beat. Each trace is added to `task` so often that no mapping can give it up.
    """

    lowering: TraceLowering

    def __init__(self, valid: ValidMappings, job: Job, task: Task) -> None:
        super().__init__(valid, job)
        self.task, self.copies = task, self.lowering.most_errors + 1
        self._literals: dict[Trace, int] = {}

    @cached_property
    def _short(self) -> list[Trace]:
        worlds, found = self.lowering.few_worlds or (), list[Trace]()
        for length in count(1):
            if len(worlds) < 2 or len(found) + len(worlds) ** length > tuning.SHORT_TRACES:
                break
            found += map(Trace, product(worlds, repeat=length))
        return found

    def name(self, candidate: Trace) -> str:
        return " ".join(map(world_name, candidate.steps))

    def advice(self, candidate: Trace) -> str:
        steps, labels = self.lowering.by_name(candidate.steps), self.lowering.labels_of(candidate.steps)
        traces = words.amount(self.copies, "training trace")
        return f"collect {traces} with {words.world(steps)}, where {words.world(labels)}"

    def applied(self, chosen: Any) -> Task:
        return self.task.with_traces([trace._replace(rows=self.copies) for trace in chosen])

    def literal(self, candidate: Trace) -> int:
        if candidate not in self._literals:
            self._literals[candidate] = self.search.literal(self.lowering.keeping(candidate))
        return self._literals[candidate]

    def excluders(self, shortcut: Assignment) -> list[Trace]:
        shortest = self.lowering.shortest_mistake(shortcut)
        if shortest is not None and shortest not in self._short:
            self._short.append(shortest)
        return [trace for trace in self._short if self.lowering.mislabels(shortcut, trace)]

    def surviving(self, chosen: Any) -> Assignment | None:
        return self.search.find([self.search.shortcut, *map(self.literal, chosen)])


def repair_by_traces(task: Task, blank: Repair, settings: RepairSettings, job: Job) -> Repair:
    """A longer trace might do the work of several short ones, so only a cost of 0 or 1 is a proved minimum."""
    place = Location(task.source.name)
    if settings.budget or settings.alternatives:
        raise InputError("--budget and --alternatives do not apply to a repair by traces; leave them out", place)
    if found := ValidMappings(task.widened(), job).find_shortcut():
        return impossible(blank, found.lowering, found.mapping)
    if task.rows is None:
        return chosen_and_planned(ShortTraces(ValidMappings(task, job), job, task), blank, settings)

    def allowance(of: Task) -> int:
        return row_totals(of if of.tolerance is not None else replace(of, tolerance=fragile_share())).tolerance

    allowed, quiet = allowance(task), job.silent()
    for _ in range(tuning.GROWING_TOLERANCE_ROUNDS):  # new rows raise a tolerance that is a share
        candidates = ShortTraces(ValidMappings(replace(task, tolerance=allowed), quiet), quiet, task)
        result = chosen_and_planned(candidates, blank, settings)
        if not isinstance(result.repaired, Task) or allowance(result.repaired) <= allowed:
            bound = min(result.lower_bound or 0, int(ValidMappings(task, quiet).find_shortcut() is not None))
            copies = (candidates.copies,) * len(result.added) if candidates.copies > 1 else ()
            return replace(result, lower_bound=bound, optimal=result.cost == bound, copies=copies)
        allowed = allowance(result.repaired)
    raise InputError("the new traces raise the tolerance as fast as they are added; give it as a number of rows", place)
