"""Completing a lowering, so that its constraints allow just the valid mappings.

The ladder has five rungs, the cheapest first: the lowering's own way, the few worlds that a group proves to suffice, a
diagram with the worlds quantified away, a search for the worlds that matter, and all the worlds.
"""

from __future__ import annotations

from collections.abc import Callable
from contextlib import suppress
from functools import partial
from time import monotonic
from typing import TYPE_CHECKING

from rs_sat import tuning
from rs_sat.errors import Declined, GaveUp
from rs_sat.lowering.lowering import Lowering
from rs_sat.lowering.task import KeptWorlds, TaskLowering
from rs_sat.lowering.worlds import listed_support
from rs_sat.runtime.job import Job

if TYPE_CHECKING:
    from rs_sat.engines.group.solve import Symmetry


def complete(lowering: Lowering, job: Job) -> None:
    """The quickest way. Which constraints come of it can depend on the clock."""
    _climb(lowering, job, partial(find_group, lowering, job), repeatable=False)


def complete_repeatably(lowering: Lowering, job: Job, group: Symmetry | None) -> None:
    """With no rivals and no clock, whose outcome would change the samples that a seed gives."""
    _climb(lowering, job, lambda: group, repeatable=True)


def _climb(lowering: Lowering, job: Job, group: Callable[[], Symmetry | None], repeatable: bool) -> None:
    if lowering.complete or lowering.learn_everything(job):
        return
    assert isinstance(lowering, TaskLowering), "any other lowering is complete, or has a way of its own"
    _by_group(lowering, group())
    if not lowering.complete:
        _by_diagram(lowering, job, repeatable)
    if not lowering.complete:
        _by_worlds(lowering, job, repeatable)


def find_group(lowering: Lowering, job: Job, attempts: int = 1) -> Symmetry | None:
    """The valid mappings as cosets of a group, if they have that form and a few attempts find it."""
    from rs_sat.engines.group.budget import GroupBudget
    from rs_sat.engines.group.solve import find_symmetry

    budget = GroupBudget()
    with suppress(Declined):
        for _ in range(attempts):
            symmetry = find_symmetry(lowering, budget, job)
            if symmetry:
                return symmetry
            budget = budget.raised()
    return None


def _by_group(lowering: TaskLowering, group: Symmetry | None) -> None:
    from rs_sat.engines.group.budget import GroupBudget

    shown = group.with_worlds(GroupBudget()) if group else None
    if shown and shown.suffice:
        lowering.learn_all(shown.worlds, whole=False)


def _by_diagram(lowering: TaskLowering, job: Job, repeatable: bool) -> None:
    """Unless the outcome has to be repeatable, the rungs that follow race against this one."""
    from rs_sat.engines import quantify
    from rs_sat.runtime.race import Entrant, first_result

    if not quantify.is_promising(lowering):
        return
    entrants = [Entrant("quantify", partial(quantify.valid_diagram, lowering))]
    if not repeatable:
        entrants.append(Entrant("worlds", partial(worlds_that_matter, lowering), tuning.QUANTIFY_DELAY_SECONDS))
    event = first_result(job, entrants)
    if event is None or event.kind != "result":
        return
    if event.name == "quantify":
        lowering.learn_diagram(event.value)
    else:
        lowering.adopt(event.value)


def _by_worlds(lowering: TaskLowering, job: Job, repeatable: bool) -> None:
    """Saturates the lowering or, if that takes longer than it would to lower every world, lowers every world."""
    from rs_sat.lowering.saturate import saturate

    worlds = listed_support(lowering.task, tuning.WHOLE_SUPPORT_STEPS // lowering.step_cost, 2e6)
    if worlds is None:
        saturate(lowering, job)
        return
    steps = len(worlds) * lowering.step_cost
    try:
        if repeatable:
            saturate(lowering, job, questions=steps // tuning.STEPS_PER_QUESTION)
        else:
            saturate(lowering, job, deadline=monotonic() + 2 * steps * tuning.SECONDS_PER_STEP)
    except GaveUp:
        job.progress(f"encoding {len(worlds):,} worlds")
        lowering.learn_all(worlds)


def worlds_that_matter(lowering: TaskLowering, job: Job) -> KeptWorlds:
    """For a race in which the group and the diagram run already: the other rungs, and what they find."""
    if not (lowering.complete or lowering.learn_everything(job)):
        _by_worlds(lowering, job, repeatable=False)
    return lowering.kept_worlds()
