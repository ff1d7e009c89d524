"""The part of the portfolio that runs counting engines side by side, each in a process of its own."""

from __future__ import annotations

from collections.abc import Callable
from functools import partial
from math import inf
from time import monotonic

from rs_sat import tuning
from rs_sat.engines import linear, order, quantify
from rs_sat.engines.best import BestCount
from rs_sat.engines.bounded import BOUNDED
from rs_sat.engines.bounds import from_all_worlds, from_independent_parts, from_neighbours
from rs_sat.engines.completion import complete, worlds_that_matter
from rs_sat.engines.counters import APPROXMC, GANAK
from rs_sat.engines.engine import CountSettings, Engine, EngineCount
from rs_sat.engines.enumeration import ENUMERATE
from rs_sat.engines.group.engine import GROUP
from rs_sat.engines.linear import LINEAR
from rs_sat.engines.montecarlo import MONTECARLO
from rs_sat.engines.order import ORDER
from rs_sat.engines.quantify import QUANTIFY
from rs_sat.engines.structure import STRUCTURE
from rs_sat.errors import EngineError, GaveUp
from rs_sat.lowering.lowering import Lowering
from rs_sat.lowering.task import KeptWorlds, TaskLowering
from rs_sat.model.digits import readable
from rs_sat.runtime.job import Job
from rs_sat.runtime.race import Entrant, Race
from rs_sat.sat import counters

ENGINES = {
    engine.name: engine
    for engine in (STRUCTURE, GROUP, QUANTIFY, BOUNDED, LINEAR, ORDER, MONTECARLO, ENUMERATE, GANAK, APPROXMC)
}
# Whichever estimate comes first is used, so their chances of missing add up. Random draws need little more for less.
_DELTA_SHARES = {APPROXMC.name: 0.95, MONTECARLO.name: 0.05}
# The sweep of `order` either gives up soon or is sure to finish, so these engines leave it the cores for a while.
_BEHIND_ORDER = (GANAK.name, MONTECARLO.name, APPROXMC.name)


class CountRace:
    """Keeps the best lower bound and any estimate while it waits for an exact count, and tells `known` of them."""

    def __init__(
        self, lowering: Lowering, settings: CountSettings, job: Job, known: Callable[[EngineCount], object]
    ) -> None:
        self._lowering, self._settings, self._job, self._known = lowering, settings, job, known
        self._best = BestCount(EngineCount(1, "lower-bound", ENUMERATE.name), known)
        self._order_lead = min(tuning.ORDER_LEAD_SECONDS, (job.remaining() or inf) / 3)

    def forced(self) -> EngineCount:
        """The count of the engine that the settings name. A search runs beside it, so that a limit leaves a verdict."""
        engine = ENGINES[self._settings.method]
        if engine.name in (GANAK.name, APPROXMC.name):
            counters.library(engine.name)
        entrants = [Entrant("engine", partial(_completed_first, engine, self._lowering, self._settings))]
        if engine.name not in (ENUMERATE.name, APPROXMC.name):
            verdict = partial(ENUMERATE.count, self._lowering, CountSettings(cap=1))
            entrants.append(Entrant("verdict", verdict, tuning.VERDICT_DELAY_SECONDS))
        with Race(self._job, entrants) as race:
            while event := race.next():
                if isinstance(event.value, EngineCount):
                    if event.name == "engine" and event.kind == "result":
                        return self._best.final(event.value)
                    self._note(event.value)
                elif event.name == "engine" and event.kind == "failed":
                    raise event.value
                elif event.name == "engine":
                    cause = f"the method {engine.name} cannot count this input: {event.value}"
                    raise EngineError(f"{cause}; use --method auto")
        raise AssertionError("the engine left the race without a word")

    def auto(self, group_first: bool = False) -> EngineCount:
        """The first exact count, or else an estimate, or else a lower bound."""
        self._known(self._best.count)
        lead = tuning.GROUP_LEAD_SECONDS if group_first else 0
        start, failure = monotonic(), None
        with Race(self._job, [*self._engines(lead), *self._specialists(lead)]) as race:
            while event := race.next(self._patience(start)):
                if isinstance(event.value, EngineCount):
                    if event.value.kind == "exact":
                        return self._best.final(event.value)
                    self._note(event.value)
                    if self._best.estimate:
                        for name in _DELTA_SHARES:
                            race.stop(name)
                elif event.kind == "gave-up" and event.name == GROUP.name:
                    race.hasten(lead)
                elif event.kind == "gave-up" and event.name == ORDER.name:
                    race.hasten(self._order_lead, (*_BEHIND_ORDER, "parts"))
                elif event.kind == "result":
                    self._adopt(event.value, race)
                elif event.kind == "failed":
                    failure = event.value
            is_sweeping = race.is_running(ORDER.name)
        if self._best.estimate is None and failure:
            raise failure
        return _with_way_to_exact(self._best.count, is_sweeping)

    def _adopt(self, worlds: KeptWorlds, race: Race) -> None:
        """Only a race with an entrant that looks for the worlds that matter has something to adopt."""
        raise NotImplementedError

    def _specialists(self, lead: float) -> list[Entrant]:
        """The engines and bounds that suit only some inputs."""
        return [self._entrant(LINEAR, lead)] if linear.is_promising(self._lowering) else []

    def _bounds_delay(self) -> float:
        """A bound matters only if no count comes, so it starts late, but early enough for any time limit."""
        return min(tuning.BOUNDS_DELAY_SECONDS, (self._job.remaining() or inf) / 4)

    def _engines(self, lead: float) -> list[Entrant]:
        return [self._enumeration(lead), *self._of_complete_lowering(lead)]

    def _enumeration(self, lead: float) -> Entrant:
        return self._entrant(ENUMERATE, 0 if self._job.hurried else lead)

    def _of_complete_lowering(self, after: float) -> list[Entrant]:
        delays = tuning.ENGINE_DELAY_SECONDS
        if order.is_promising(self._lowering):
            delays = {ORDER.name: 0, **delays, **{name: delays[name] + self._order_lead for name in _BEHIND_ORDER}}
        else:
            delays = {**delays, ORDER.name: tuning.LATE_ORDER_SECONDS}
        engines = [self._entrant(ENGINES[name], after + delay) for name, delay in delays.items()]
        parts = self._product_of_parts()
        return [*engines, parts._replace(delay=max(parts.delay, delays[GANAK.name]))]

    def _product_of_parts(self) -> Entrant:
        return Entrant("parts", partial(from_independent_parts, self._lowering), self._bounds_delay())

    def _entrant(self, engine: Engine, delay: float) -> Entrant:
        settings = self._settings
        if engine.name in _DELTA_SHARES:
            settings = settings._replace(delta=settings.delta * _DELTA_SHARES[engine.name])
        elif engine is ENUMERATE and self._lowering.complete and settings.cap >= CountSettings().cap:
            settings = settings._replace(cap=max(settings.cap, tuning.RACED_MAPPINGS))
        return Entrant(engine.name, partial(_if_installed, engine, self._lowering, settings), delay)

    def _patience(self, start: float) -> float | None:
        """How many more seconds to wait for an exact count. Without an estimate, there is no end to the wait."""
        if self._best.estimate is None:
            return None
        remaining = self._job.remaining()
        if remaining is None:
            return max(0, start + tuning.PATIENCE_SECONDS - monotonic())
        return max(0, remaining - tuning.LAST_MOMENT_SECONDS)

    def _note(self, found: EngineCount) -> None:
        """Records what falls short of an exact count."""
        if found.kind == "approximate":
            self._job.remark(f"about {readable(found.valid or 1)} valid mappings, by an estimate")
        self._best.note(found)


class TaskRace(CountRace):
    """The group and the diagram run too. The engines that read constraints wait for the worlds that matter."""

    _lowering: TaskLowering

    def _engines(self, lead: float) -> list[Entrant]:
        """With a `lead`, the group starts that many seconds before the others. Without one, it starts after them."""
        group = self._entrant(GROUP, tuning.GROUP_LEAD_SECONDS - lead)
        if self._lowering.complete:
            return [group, *super()._engines(lead)]
        _ = self._lowering.checker  # built once, for all the entrants
        return [group, self._enumeration(lead), self._worlds(lead), self._product_of_parts()]

    def _specialists(self, lead: float) -> list[Entrant]:
        lowering, entrants = self._lowering, super()._specialists(lead)
        if quantify.is_promising(lowering):
            entrants.insert(0, self._entrant(QUANTIFY, min(lead, tuning.QUANTIFY_DELAY_SECONDS)))
        if lowering.task.is_opaque:
            entrants.append(Entrant("neighbours", partial(from_neighbours, lowering), self._bounds_delay()))
        if lowering.task != lowering.task.widened():
            entrants.append(Entrant("all worlds", partial(from_all_worlds, lowering), self._bounds_delay()))
        return entrants

    def _worlds(self, delay: float) -> Entrant:
        return Entrant("worlds", partial(worlds_that_matter, self._lowering), delay)

    def _adopt(self, worlds: KeptWorlds, race: Race) -> None:
        self._lowering.adopt(worlds)
        for entrant in self._of_complete_lowering(0):
            race.add(entrant)


class RowsRace(TaskRace):
    """The search through the rows has a head start."""

    def _engines(self, lead: float) -> list[Entrant]:
        if self._lowering.complete:
            return super()._engines(lead)
        later = 0 if self._job.hurried else tuning.BOUNDED_LEAD_SECONDS
        return [
            self._entrant(BOUNDED, 0),
            self._worlds(later),
            self._entrant(ENUMERATE, 2 * later),
            self._product_of_parts(),
        ]


def _with_way_to_exact(found: EngineCount, is_sweeping: bool) -> EngineCount:
    """Only two engines are sure to finish: a sweep that has not given up, and a listing of few enough mappings."""
    if found.kind != "approximate":
        return found
    is_listable = (found.valid or 1) <= tuning.LISTABLE_MAPPINGS
    return found._replace(exact_method=ORDER.name if is_sweeping else ENUMERATE.name if is_listable else None)


def _completed_first(engine: Engine, lowering: Lowering, settings: CountSettings, job: Job) -> EngineCount:
    if engine.needs_complete:
        complete(lowering, job)
    return engine.count(lowering, settings, job)


def _if_installed(engine: Engine, lowering: Lowering, settings: CountSettings, job: Job) -> EngineCount:
    """Asked only once the entrant starts, since finding out takes longer than many counts."""
    if engine.name in (GANAK.name, APPROXMC.name) and not counters.installed(engine.name):
        raise GaveUp(f"{engine.name} is not installed")
    return engine.count(lowering, settings, job)
