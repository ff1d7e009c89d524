"""The plans that a budget tries, and what each leaves. More rows can do harm, since they raise a share of the rows."""

from __future__ import annotations

from collections import Counter
from collections.abc import Iterator
from typing import Any, NamedTuple

from rs_sat import definitions
from rs_sat.analyses.repair.budget import planned
from rs_sat.analyses.repair.candidates import Candidates
from rs_sat.analyses.repair.fewest_rows import FewestRows
from rs_sat.analyses.repair.near import NearCheck
from rs_sat.engines.valid import ValidMappings
from rs_sat.lowering.lowering import Lowering
from rs_sat.lowering.tolerance.totals import fragile_share, row_totals
from rs_sat.model.problem import Assignment
from rs_sat.model.task import Task
from rs_sat.runtime.job import Job


class Survivor(NamedTuple):
    lowering: Lowering
    mapping: Assignment
    is_near: bool


class Plan(NamedTuple):
    """`valid` holds the input with the plan added. `decided` tells whether the search for near-shortcuts finished."""

    times: Counter[Any]
    valid: ValidMappings
    survivor: Survivor | None
    decided: bool = True


def best_plan(
    candidates: Candidates[Any], repair: Counter[Any], budget: int, enough: bool, rows: FewestRows | None, job: Job
) -> Plan:
    """The first that leaves no shortcut. Only examples have several, and only if the budget is `enough`."""
    for times in _in_turn(candidates, repair, budget, enough, rows):
        plan = _checked(candidates, times, job)
        if plan.survivor is None:
            break
    return plan


def _in_turn(
    candidates: Candidates[Any], repair: Counter[Any], budget: int, enough: bool, rows: FewestRows | None
) -> Iterator[Counter[Any]]:
    yield planned(candidates, repair, budget, enough)
    if not enough or not candidates.copies_add_up:
        return
    if rows is not None:
        yield planned(candidates, *rows.largest_plan(budget), enough)
    elif repair:
        in_proportion = Counter({world: times * budget // repair.total() for world, times in repair.items()})
        yield planned(candidates, in_proportion, budget, enough)
    yield repair


def _checked(candidates: Candidates[Any], times: Counter[Any], job: Job) -> Plan:
    model = candidates.task_with(times) if isinstance(candidates.model, Task) else candidates.applied(list(times))
    valid = ValidMappings(model, job)
    found = valid.find_shortcut()
    if found is not None:
        return Plan(times, valid, Survivor(found.lowering, found.mapping, is_near=False))
    near = NearCheck(model, job)
    if near.search is not None and near.search.near_shortcut is not None:
        return Plan(times, valid, Survivor(near.search.lowering, near.search.near_shortcut.mapping, is_near=True))
    return Plan(times, valid, None, near.decided)


def outlasts_any_rows(task: Task, mapping: Assignment, budget: int, job: Job) -> bool:
    """Whether the mapping is a near-shortcut even if it gets this many new rows wrong, and no concept in them."""
    from rs_sat.engines.risk.quick import quick_frontier

    extra_errors, concept_errors = quick_frontier(task, job.silent()).lowering.score(mapping)
    rows = row_totals(task).rows + budget
    is_harmful = concept_errors >= definitions.HARMFUL_SHARE * rows * len(task.slots)
    return is_harmful and extra_errors + budget <= fragile_share() * rows
