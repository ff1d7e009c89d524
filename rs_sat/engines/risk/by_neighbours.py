"""A harmful mapping close to the intended one, where the outputs are too many to search through. It proves nothing."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Iterator
from contextlib import suppress
from itertools import combinations

from rs_sat.diagrams.budget import Budget
from rs_sat.engines.risk.frontier import Frontier, Point
from rs_sat.errors import GaveUp
from rs_sat.lowering.tolerance.lowerings import Tolerant
from rs_sat.model.expr import Value
from rs_sat.model.problem import Assignment

Change = dict[int, Value]
"""The new concepts of some outputs."""


def until_harmful(lowering: Tolerant, harmful: int, budget: Budget) -> Frontier:
    """Tries each small change alone. Then it adds up those within the tolerance, the most harm for an error first.

    The budget counts the mappings that are scored.
    """
    rows, frontier = lowering.rows, Frontier()

    def scored(mapping: Assignment, change: Change) -> Point | None:
        """The mapping with this change, if that is within the tolerance."""
        nonlocal frontier
        budget.spend(1)
        mapping = tuple([change.get(output, concept) for output, concept in enumerate(mapping)])
        point = Point(*lowering.score(mapping), mapping)
        if point.extra_errors > rows.totals.tolerance or lowering.broken(mapping) or not lowering.one_to_one(mapping):
            return None
        frontier = frontier.with_points([point])
        return point

    with suppress(GaveUp):
        fitting: list[tuple[float, Change]] = []
        for change in _small_changes(lowering):
            point = scored(lowering.intended, change)
            if point and point.concept_errors >= harmful:
                return frontier
            if point and point.concept_errors:
                fitting.append((point.extra_errors / point.concept_errors, change))
            if budget.left <= len(fitting) + 2:  # what is left is for adding them up
                break
        best = Point(0, 0, lowering.intended)
        for _, change in sorted(fitting, key=lambda each: each[0]):
            point = scored(best.mapping, change)
            if point and point.concept_errors > best.concept_errors:
                best = point
    return frontier


def _small_changes(lowering: Tolerant) -> Iterator[Change]:
    """One output takes another concept or, where that cannot be, two outputs of one table swap theirs."""
    intended, tables = lowering.intended, defaultdict[object, list[int]](list)
    for variable in lowering.outputs:
        tables[lowering.table_of(variable.index), variable.domain].append(variable.index)
    for outputs in sorted(tables.values(), key=len):  # small tables have few changes, and each does much harm
        for output in outputs:
            others = [concept for concept in lowering.outputs[output].domain if concept != intended[output]]
            if others and lowering.one_to_one((*intended[:output], others[0], *intended[output + 1 :])):
                yield from ({output: concept} for concept in others)
        for first, second in combinations(outputs, 2):
            yield {first: intended[second], second: intended[first]}
