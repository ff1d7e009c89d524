"""Which engine answers: one that is forced, the cheapest that applies, or the winner of a race.

Engines are imported where they are first needed, because loading them all takes longer than a small count.
"""

from __future__ import annotations

from collections.abc import Callable, Iterator
from contextlib import suppress
from functools import partial
from typing import TYPE_CHECKING, cast

from rs_sat import tuning
from rs_sat.diagrams.diagram import Diagram
from rs_sat.engines import structure
from rs_sat.engines.engine import CountSettings, EngineCount
from rs_sat.engines.interchangeable import without_wiring
from rs_sat.errors import Declined, GaveUp
from rs_sat.lowering.lower import is_class_matrix, is_searched, lower
from rs_sat.lowering.lowering import Lowering
from rs_sat.lowering.search import Search
from rs_sat.lowering.task import TaskLowering
from rs_sat.model.problem import Assignment
from rs_sat.runtime.job import Job

if TYPE_CHECKING:
    from rs_sat.engines.group.solve import Symmetry
    from rs_sat.lowering.classes.lowering import ClassLowering

Known = Callable[[EngineCount], object]
"""Is told of each better bound or estimate on the way to a count."""


def count(lowering: Lowering, settings: CountSettings, job: Job, known: Known) -> EngineCount:
    """A small input is counted by structure at once. Any other goes to a race of the engines."""
    if settings.method == "auto" and is_class_matrix(lowering.model):
        from rs_sat.engines.classes.portfolio import count_classes

        return count_classes(cast("ClassLowering", lowering), settings, job, known, count)
    if settings.method == "auto" and lowering.complete:
        with suppress(GaveUp):
            units = tuning.QUICK_UNITS / 10 if favours_group(lowering) or job.hurried else tuning.QUICK_UNITS
            found = structure.count_within(lowering, units)
            if found.valid == 1 or not favours_group(lowering):
                return found
    if settings.method == "auto" and not favours_group(lowering) and (plain := without_wiring(lowering.model)):
        task, wirings = plain

        def for_all_wirings(found: EngineCount) -> EngineCount:
            return found._replace(valid=(found.valid or 1) * wirings)

        return for_all_wirings(count(lower(task), settings, job, lambda found: known(for_all_wirings(found))))
    from rs_sat.engines.racing import CountRace

    race = CountRace(lowering, settings, job, known)
    return race.auto(favours_group(lowering)) if settings.method == "auto" else race.forced(saturate_or_encode)


def favours_group(lowering: Lowering) -> bool:
    """The group is the quickest way on all worlds and on long supports, and it explains its count."""
    if not isinstance(lowering, TaskLowering) or is_searched(lowering.task):
        return False
    return lowering.task.support is None or not lowering.complete


def find_group(lowering: Lowering, job: Job, attempts: int = 1) -> Symmetry | None:
    """The valid mappings as cosets of a group, if they have that form and a few attempts find it."""
    from rs_sat.engines.group.budget import GroupBudget
    from rs_sat.engines.group.solve import find_symmetry

    budget = GroupBudget()
    with suppress(Declined):
        for _ in range(attempts):
            if symmetry := find_symmetry(lowering, budget, job):
                return symmetry
            budget = budget.raised()
    return None


def saturate_or_encode(lowering: Lowering, job: Job) -> None:
    """Completes a lowering. Where there is a group, it proves at once that a few worlds suffice."""
    if isinstance(lowering, TaskLowering) and not lowering.complete and not lowering.learn_everything(job):
        from rs_sat.engines.group.budget import GroupBudget
        from rs_sat.lowering.saturate import complete

        if (group := find_group(lowering, job)) and (shown := group.with_worlds(GroupBudget())).suffice:
            lowering.learn_all(shown.worlds, whole=False)
        elif not _by_diagram_or_worlds(lowering, job):
            complete(lowering, job)


def _by_diagram_or_worlds(lowering: TaskLowering, job: Job) -> bool:
    """Where quantifying the worlds away is promising, it races the search for those that matter."""
    from rs_sat.engines import quantify
    from rs_sat.engines.racing import worlds_that_matter
    from rs_sat.runtime.race import Entrant, Race

    if not quantify.is_promising(lowering):
        return False
    entrants = [
        Entrant("quantify", partial(quantify.valid_diagram, lowering)),
        Entrant("worlds", partial(worlds_that_matter, lowering), tuning.QUANTIFY_DELAY_SECONDS),
    ]
    with Race(job, entrants) as race:
        while not lowering.complete and (event := race.next()):
            if event.kind == "result":
                (lowering.learn_diagram if event.name == "quantify" else lowering.adopt)(event.value)
    return lowering.complete


def _quick_diagram(lowering: Lowering, job: Job) -> Diagram | None:
    """The diagram of the valid mappings, if it comes soon enough not to hold up a listing."""
    from rs_sat.engines import quantify
    from rs_sat.runtime.race import Entrant, Race

    entrants = (
        [Entrant("quantify", partial(quantify.valid_diagram, lowering))] if quantify.is_promising(lowering) else []
    )
    with Race(job, entrants) as race:
        event = race.next(tuning.QUICK_DIAGRAM_SECONDS)
    return event.value if event and event.kind == "result" else None


def mappings(lowering: Lowering, job: Job) -> Iterator[Assignment]:
    """Each valid mapping: from diagrams if a few worlds stand for the support, else from the group, else by SAT."""
    from rs_sat.engines import enumeration

    if lowering.moves:
        from rs_sat.engines.classes.count import mappings_by_moves

        return mappings_by_moves(lowering.moves)
    if is_class_matrix(lowering.model) and not cast("ClassLowering", lowering).is_tractable:
        return Search(lowering, near_intended=True).mappings()
    if is_searched(lowering.model):
        saturate_or_encode(lowering, job)
    if isinstance(lowering, TaskLowering) and not lowering.complete:
        if (group := find_group(lowering, job)) is None:
            diagram = _quick_diagram(lowering, job)
            return diagram.assignments() if diagram else enumeration.with_worlds_on_demand(lowering, job)
        if not (shown := group.with_worlds()).suffice or group.points.merging:
            return group.mappings()
        lowering.learn_all(shown.worlds, whole=False)
    return enumeration.of_complete(lowering)
