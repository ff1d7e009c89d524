"""How many mappings are valid? A forced engine answers alone. Under `auto` the engines race."""

from __future__ import annotations

from collections.abc import Callable
from contextlib import suppress
from dataclasses import replace
from functools import partial
from math import isfinite
from time import monotonic

from rs_sat.analysis import engines
from rs_sat.analysis.engines import Tally
from rs_sat.analysis.lower import finish, whole_space
from rs_sat.analysis.subject import Model, is_joint, scope_of, spaces_of, violation
from rs_sat.backends import counters
from rs_sat.errors import EngineError, GaveUp
from rs_sat.joint.count import count_joint
from rs_sat.model.results import MAX_EXPANDED_DIGITS, Count, Scope
from rs_sat.model.task import Task
from rs_sat.runtime.job import Job
from rs_sat.runtime.race import Entrant, Race
from rs_sat.task.saturate import complete
from rs_sat.task.search import Search
from rs_sat.task.space import Lessons, Space, TaskSpace

PATIENCE = 30.0  # with no time limit, the seconds after which an estimate ends the wait for an exact count
_LAST_MOMENT = 0.3
_GROUP_LEAD = 0.5


def count(
    model: Model, job: Job, *, method: str = "auto", cap: int = 10_000, epsilon: float = 0.8, delta: float = 0.2
) -> Count:
    scope = scope_of(model, job)
    job.known(unknown := Count(scope=scope, status="unknown", valid=None, kind="lower-bound", method=method))
    if isinstance(model, Task) and is_joint(model) and method in ("auto", "structure") and not model.constraints:
        return _count_joint(model, scope, job)
    space = whole_space(model)
    if cause := violation(space):
        return replace(unknown, status="intended-invalid", kind="exact", violation=cause)
    counting = _Counting(space, scope, job, cap, epsilon, delta)
    return counting.result(counting.auto() if method == "auto" else counting.forced(method))


class _Counting:
    def __init__(self, space: Space, scope: Scope, job: Job, cap: int, epsilon: float, delta: float) -> None:
        self._space, self._scope, self._job = space, scope, job
        self._cap, self._epsilon, self._delta = cap, epsilon, delta
        self._bound = 1
        self._estimate: Tally | None = None

    def _engine(self, method: str) -> Callable[[Job], Tally]:
        space = self._space
        runs: dict[str, Callable[[Job], Tally]] = {
            "enumerate": partial(engines.by_enumeration, space, self._cap),
            "structure": partial(engines.by_structure, space),
            "group": partial(engines.by_group, space),
            "ganak": partial(engines.by_ganak, space),
            "approxmc": partial(engines.by_approxmc, space, self._epsilon, self._delta),
        }
        return runs[method]

    def result(self, tally: Tally) -> Count:
        if tally.valid < self._bound and tally.kind == "exact":
            raise EngineError(f"{tally.method} counts fewer mappings than were found; please report this input")
        valid = max(tally.valid, self._bound)
        approximate = tally.kind == "approximate"
        return Count(
            scope=self._scope,
            status="shortcuts" if valid > 1 else "unknown" if tally.kind == "lower-bound" else "shortcut-free",
            valid=valid,
            kind=tally.kind,
            method=tally.method,
            epsilon=self._epsilon if approximate else None,
            delta=self._delta if approximate else None,
            explanation=tally.explanation,
            stopped="cap" if tally.kind == "lower-bound" else None,
        )

    def _note(self, tally: Tally) -> None:
        """Records what is short of an exact count."""
        if tally.kind == "approximate":
            self._estimate = tally
        else:
            self._bound = max(self._bound, tally.valid)
        best = self._estimate or Tally(self._bound, "lower-bound", "enumerate")
        self._job.known(replace(self.result(best), stopped=None))

    def forced(self, method: str) -> Tally:
        if method in ("ganak", "approxmc"):
            counters.library(method)
        entrants = [Entrant("engine", partial(_completed, self._space, method, self._engine(method)))]
        if method not in ("enumerate", "approxmc"):  # so that a limit still leaves a verdict
            entrants.append(Entrant("verdict", partial(engines.by_enumeration, self._space, 1), 1))
        with Race(self._job, entrants) as race:
            while event := race.next():
                if isinstance(event.value, Tally):
                    if event.name == "engine" and event.kind == "result":
                        return event.value
                    self._note(event.value)
                elif event.name == "engine" and event.kind == "failed":
                    raise event.value
                elif event.name == "engine":
                    raise EngineError(f"the method {method} cannot count this input: {event.value}; use --method auto")
        raise AssertionError("the engine left the race without a word")

    def auto(self) -> Tally:
        self._note(Tally(1, "lower-bound", "auto"))
        if self._space.complete and not self._group_first:
            with suppress(GaveUp):
                return engines.by_structure(self._space, self._job, engines.QUICK_UNITS)
        start, failure = monotonic(), None
        with Race(self._job, self._entrants()) as race:
            while not race.over:
                event = race.next(self._wait(start))
                if event is None:
                    break
                if isinstance(event.value, Tally):
                    if event.value.kind == "exact":
                        return event.value
                    self._note(event.value)
                elif event.kind == "gave-up" and event.name == "group":
                    race.hasten(_GROUP_LEAD * self._group_first)
                elif event.kind == "result" and isinstance(self._space, TaskSpace):
                    self._space.adopt(event.value)
                    for entrant in self._counters():
                        race.add(entrant)
                elif event.kind == "failed":
                    failure = event.value
        if self._estimate is None and failure:
            raise failure
        return self._estimate or Tally(self._bound, "lower-bound", "enumerate")

    @property
    def _group_first(self) -> bool:
        """The group is the quickest way on all worlds and on long supports, and it explains its count."""
        return isinstance(self._space, TaskSpace) and (self._space.task.support is None or not self._space.complete)

    def _entrants(self) -> list[Entrant]:
        space, lead = self._space, _GROUP_LEAD * self._group_first
        entrants = [Entrant("enumerate", self._engine("enumerate"), lead)]
        if isinstance(space, TaskSpace):
            entrants.insert(0, Entrant("group", self._engine("group"), _GROUP_LEAD - lead))
            if not space.complete:
                _ = space.checker  # built once, for all the entrants
                return [*entrants, Entrant("worlds", partial(_lessons, space), lead)]
        return [*entrants, *self._counters(lead)]

    def _counters(self, after: float = 0) -> list[Entrant]:
        """The engines that need a complete space. The delays keep two cores for the likeliest ones."""
        delays = {"structure": 0.0, "ganak": 0.3, "approxmc": 2.0}
        usable = [method for method in delays if method == "structure" or counters.installed(method)]
        return [Entrant(method, self._engine(method), after + delays[method]) for method in usable]

    def _wait(self, start: float) -> float | None:
        """How much longer to wait for an exact count."""
        if self._estimate is None:
            return None
        remaining = self._job.remaining()
        return max(0, start + PATIENCE - monotonic() if remaining is None else remaining - _LAST_MOMENT)


def _completed(space: Space, method: str, engine: Callable[[Job], Tally], job: Job) -> Tally:
    if method not in ("enumerate", "group"):
        finish(space, job)
    return engine(job)


def _lessons(space: TaskSpace, job: Job) -> Lessons:
    complete(space, job)
    return space.lessons()


def _count_joint(task: Task, scope: Scope, job: Job) -> Count:
    with Race(
        job, [Entrant("form", partial(_closed_form, task, scope)), Entrant("verdict", partial(_some, task), 0.5)]
    ) as race:
        while event := race.next():
            if event.name == "form" and event.kind == "result":
                return event.value  # type: ignore[no-any-return]
            if event.name == "form":
                raise event.value if event.kind == "failed" else MemoryError
            if event.kind == "result":
                bound = Count(scope=scope, status="shortcuts", valid=2, kind="lower-bound", method="enumerate")
                if not event.value:
                    return replace(bound, status="shortcut-free", valid=1, kind="exact")
                job.known(bound)
    raise AssertionError("the closed form left the race without a word")


def _some(task: Task, job: Job) -> bool:
    searches = map(Search, spaces_of(task))
    return any(search.find([search.shortcut]) is not None for search in searches)


def _closed_form(task: Task, scope: Scope, job: Job) -> Count:
    job.progress("counting the worlds of each label")
    product = count_joint(task)
    size = product.log10
    valid = product.expanded() if size < MAX_EXPANDED_DIGITS else None
    return Count(
        scope=scope,
        status="shortcut-free" if valid == 1 else "shortcuts",
        valid=valid,
        kind="exact",
        method="closed form",
        formula=str(product),
        log10=size if isfinite(size) else None,
    )
