"""The frontier and the margin under `joint`, where each world chooses its prediction alone: a knapsack problem."""

from __future__ import annotations

from math import inf
from typing import NamedTuple

import numpy as np

from rs_sat.diagrams.budget import Budget
from rs_sat.engines.joint.tolerant import FEATURES
from rs_sat.engines.risk.frontier import Frontier, Point
from rs_sat.errors import Declined
from rs_sat.lowering.tolerance.lowerings import JointRows, Tolerant
from rs_sat.model.columns import Column
from rs_sat.model.features import decline_unlisted
from rs_sat.runtime.job import Job


class _Choices(NamedTuple):
    """The predictions of one world that no other beats, in rising order of both kinds of error."""

    predictions: Column
    errors: Column
    concepts: Column


def by_knapsack(lowering: Tolerant, job: Job, budget: Budget | None = None) -> Frontier:
    """Raises GaveUp once the budget is spent, if there is one."""
    budget = budget or Budget(inf)
    decline_unlisted(lowering.model, FEATURES)
    if not isinstance(lowering, JointRows):
        raise Declined("it needs worlds that choose their predictions alone")
    job.progress("finding the worst predictions of each world")
    budget.spend(len(lowering.rows.worlds) * (50 + len(lowering.world_named) / 30))
    worlds, rows = [_unbeaten(*costs) for costs in lowering.costs_of_predictions()], lowering.rows

    def point(taken: dict[int, int]) -> Point:
        """The worlds that are not named take their first choice."""
        budget.spend(2 * len(worlds))
        chosen = [(each, taken.get(world, 0)) for world, each in enumerate(worlds)]
        errors = sum(int(each.errors[i]) for each, i in chosen) - rows.intended_errors
        mapping = lowering.predicting([each.predictions[i] for each, i in chosen])
        return Point(errors, sum(int(each.concepts[i]) for each, i in chosen), mapping)

    base, torn = point({}), [world for world, each in enumerate(worlds) if len(each.errors) > 1]
    nearest = min(torn, key=lambda world: worlds[world].errors[1] - worlds[world].errors[0], default=None)
    frontier = Frontier(margin_proved=True).with_points([base] if nearest is None else [base, point({nearest: 1})])
    job.known(frontier)

    job.progress("finding the frontier")
    errors, concepts, history = np.zeros(1, np.int64), np.zeros(1, np.int64), list[Column]()
    for world in torn:
        _, more_errors, more_concepts = worlds[world]
        errors = np.add.outer(errors, more_errors - more_errors[0]).ravel()
        concepts = np.add.outer(concepts, more_concepts - more_concepts[0]).ravel()
        budget.spend(30 + len(errors) / 5)
        order = np.lexsort((-concepts, errors))
        order = order[errors[order] <= rows.totals.tolerance - base.extra_errors]
        kept = order[np.diff(np.maximum.accumulate(concepts[order]), prepend=-1) > 0]
        history.append(kept)
        errors, concepts = errors[kept], concepts[kept]

    frontier = frontier._replace(bound=base.concept_errors + int(concepts.max(initial=0)))
    job.known(frontier)

    def traced(state: int) -> Point:
        taken = {}
        for world, kept in zip(reversed(torn), reversed(history), strict=True):
            state, taken[world] = divmod(int(kept[state]), len(worlds[world].errors))
        return point(taken)

    for state in range(len(errors))[-1:]:  # the worst point comes first, in case the others are never reached
        frontier = frontier.with_points([traced(state)])
        job.known(frontier)
    return frontier.with_points(map(traced, range(len(errors)))).completed(rows.totals.tolerance)


def _unbeaten(predictions: Column, errors: Column, concepts: Column) -> _Choices:
    best, left = [], np.arange(len(predictions))
    while len(left):  # one round for each slot at most, and one more
        fewest = left[errors[left] == errors[left].min()]
        best.append(fewest[concepts[fewest].argmax()])
        left = left[concepts[left] > concepts[best[-1]]]
    return _Choices(predictions[best], errors[best], concepts[best])
