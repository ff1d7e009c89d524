"""Which engine answers: one that is forced, the cheapest that applies, or the winner of a race.

Engines are imported where they are first needed, because loading them all takes longer than a small count.
"""

from __future__ import annotations

from collections.abc import Callable, Iterator
from contextlib import suppress
from functools import partial

from rs_sat import tuning
from rs_sat.diagrams.diagram import Diagram
from rs_sat.engines import structure
from rs_sat.engines.completion import find_group
from rs_sat.engines.engine import CountSettings, EngineCount
from rs_sat.errors import GaveUp
from rs_sat.lowering.lowering import Lowering
from rs_sat.lowering.task import TaskLowering
from rs_sat.model.problem import Assignment
from rs_sat.runtime.job import Job

Known = Callable[[EngineCount], object]
"""Is told of each better bound or estimate on the way to a count."""


def count(lowering: Lowering, settings: CountSettings, job: Job, known: Known) -> EngineCount:
    """The engine that the settings name. `auto` takes a complete lowering, and tries a quick count before a race."""
    found = quick_count(lowering, brief=job.hurried) if settings.method == "auto" else None
    if found:
        return found
    from rs_sat.engines.racing import CountRace

    race = CountRace(lowering, settings, job, known)
    return race.auto() if settings.method == "auto" else race.forced()


def quick_count(lowering: Lowering, brief: bool) -> EngineCount | None:
    """The count of a small input, which needs no other process."""
    if lowering.complete:
        with suppress(GaveUp):
            return structure.count_within(lowering, tuning.QUICK_UNITS / 10 if brief else tuning.QUICK_UNITS)
    return None


def _quick_diagram(lowering: Lowering, job: Job) -> Diagram | None:
    """The diagram of the valid mappings, if it comes soon enough not to hold up a listing."""
    from rs_sat.engines import quantify
    from rs_sat.runtime.race import Entrant, result_within

    if not quantify.is_promising(lowering):
        return None
    entrant = Entrant("quantify", partial(quantify.valid_diagram, lowering))
    diagram: Diagram | None = result_within(job, entrant, tuning.QUICK_DIAGRAM_SECONDS)
    return diagram


def mappings(lowering: TaskLowering, job: Job) -> Iterator[Assignment]:
    """Each valid mapping. A listing has to start soon, so the lowering is completed only where that is quick."""
    from rs_sat.engines import enumeration

    if lowering.complete:
        return enumeration.of_complete(lowering)
    group = find_group(lowering, job)
    if group is None:
        diagram = _quick_diagram(lowering, job)
        return diagram.assignments() if diagram else enumeration.with_worlds_on_demand(lowering, job)
    shown = group.with_worlds()
    if not shown.suffice or group.points.merging:
        return group.mappings()
    lowering.learn_all(shown.worlds, whole=False)
    return enumeration.of_complete(lowering)
