"""Running the counting engines: one that is forced, or all of them in a race."""

from __future__ import annotations

from collections.abc import Callable
from dataclasses import replace
from functools import partial
from time import monotonic

from rs_sat import tuning
from rs_sat.analysis import engines
from rs_sat.analysis.lower import finish
from rs_sat.analysis.tally import EngineCount, group_first
from rs_sat.errors import EngineError, GaveUp
from rs_sat.lowering.lowering import Lessons, Lowering, TaskLowering
from rs_sat.lowering.saturate import complete
from rs_sat.model.results import Count, Scope
from rs_sat.runtime.job import Job
from rs_sat.runtime.race import Entrant, Race
from rs_sat.sat import counters


class Counting:
    def __init__(self, lowering: Lowering, scope: Scope, job: Job, cap: int, epsilon: float, delta: float) -> None:
        self._lowering, self._scope, self._job = lowering, scope, job
        self._cap, self._epsilon, self._delta = cap, epsilon, delta
        self._bound = 1
        self._estimate: EngineCount | None = None

    def _engine(self, method: str) -> Callable[[Job], EngineCount]:
        lowering = self._lowering
        runs: dict[str, Callable[[Job], EngineCount]] = {
            "enumerate": partial(engines.by_enumeration, lowering, self._cap),
            "structure": partial(engines.by_structure, lowering),
            "group": partial(engines.by_group, lowering),
            "ganak": partial(engines.by_ganak, lowering),
            "approxmc": partial(engines.by_approxmc, lowering, self._epsilon, self._delta),
        }
        return runs[method]

    def result(self, tally: EngineCount) -> Count:
        if tally.valid < self._bound and tally.kind == "exact":
            raise EngineError(f"{tally.method} counts fewer mappings than were found; please report this input")
        found = tally._replace(valid=max(tally.valid, self._bound)).as_count(self._scope)
        return replace(found, epsilon=self._epsilon, delta=self._delta) if tally.kind == "approximate" else found

    def _note(self, tally: EngineCount) -> None:
        """Records what is short of an exact count."""
        if tally.kind == "approximate":
            self._estimate = tally
        else:
            self._bound = max(self._bound, tally.valid)
        best = self._estimate or EngineCount(self._bound, "lower-bound", "enumerate")
        self._job.known(replace(self.result(best), stopped=None))

    def forced(self, method: str) -> EngineCount:
        if method in ("ganak", "approxmc"):
            counters.library(method)
        entrants = [Entrant("engine", partial(_completed, self._lowering, method, self._engine(method)))]
        if method not in ("enumerate", "approxmc"):  # so that a limit still leaves a verdict
            entrants.append(Entrant("verdict", partial(engines.by_enumeration, self._lowering, 1), 1))
        with Race(self._job, entrants) as race:
            while event := race.next():
                if isinstance(event.value, EngineCount):
                    if event.name == "engine" and event.kind == "result":
                        return event.value
                    self._note(event.value)
                elif event.name == "engine" and event.kind == "failed":
                    raise event.value
                elif event.name == "engine":
                    raise EngineError(f"the method {method} cannot count this input: {event.value}; use --method auto")
        raise AssertionError("the engine left the race without a word")

    def auto(self) -> EngineCount:
        self._note(EngineCount(1, "lower-bound", "auto"))
        start, failure = monotonic(), None
        with Race(self._job, self._entrants()) as race:
            while not race.over:
                event = race.next(self._wait(start))
                if event is None:
                    break
                if isinstance(event.value, EngineCount):
                    if event.value.kind == "exact":
                        return event.value
                    self._note(event.value)
                elif event.kind == "gave-up" and event.name == "group":
                    race.hasten(tuning.GROUP_LEAD_SECONDS * group_first(self._lowering))
                elif event.kind == "result" and isinstance(self._lowering, TaskLowering):
                    self._lowering.adopt(event.value)
                    for entrant in self._counters():
                        race.add(entrant)
                elif event.kind == "failed":
                    failure = event.value
        if self._estimate is None and failure:
            raise failure
        return self._estimate or EngineCount(self._bound, "lower-bound", "enumerate")

    def _entrants(self) -> list[Entrant]:
        lowering, lead = self._lowering, tuning.GROUP_LEAD_SECONDS * group_first(self._lowering)
        entrants = [Entrant("enumerate", self._engine("enumerate"), 0 if self._job.hurried else lead)]
        if isinstance(lowering, TaskLowering):
            entrants.insert(0, Entrant("group", self._engine("group"), tuning.GROUP_LEAD_SECONDS - lead))
            if not lowering.complete:
                _ = lowering.checker  # built once, for all the entrants
                return [*entrants, Entrant("worlds", partial(_lessons, lowering), lead)]
        return [*entrants, *self._counters(lead)]

    def _counters(self, after: float = 0) -> list[Entrant]:
        """The engines that need a complete lowering. The delays keep two cores for the likeliest ones."""
        delays = {"structure": 0.0, "ganak": 0.3, "approxmc": 2.0}
        return [Entrant(m, partial(_if_installed, m, self._engine(m)), after + delay) for m, delay in delays.items()]

    def _wait(self, start: float) -> float | None:
        """How much longer to wait for an exact count."""
        if self._estimate is None:
            return None
        remaining = self._job.remaining()
        return max(
            0,
            start + tuning.PATIENCE_SECONDS - monotonic()
            if remaining is None
            else remaining - tuning.LAST_MOMENT_SECONDS,
        )


def _completed(lowering: Lowering, method: str, engine: Callable[[Job], EngineCount], job: Job) -> EngineCount:
    if method not in ("enumerate", "group"):
        finish(lowering, job)
    return engine(job)


def _if_installed(method: str, engine: Callable[[Job], EngineCount], job: Job) -> EngineCount:
    """Asked only once the entrant starts, since finding out takes longer than many counts."""
    if method != "structure" and not counters.installed(method):
        raise GaveUp(f"{method} is not installed")
    return engine(job)


def _lessons(lowering: TaskLowering, job: Job) -> Lessons:
    complete(lowering, job)
    return lowering.lessons()
