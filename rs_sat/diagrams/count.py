"""The exact number of solutions of a system, as a product over its independent parts."""

from __future__ import annotations

from collections.abc import Sequence
from contextlib import suppress
from typing import NamedTuple

from rs_sat import tuning
from rs_sat.diagrams.budget import Budget
from rs_sat.diagrams.compile import apart, compile_diagram
from rs_sat.diagrams.diagram import Diagram
from rs_sat.diagrams.elimination import count_by_elimination
from rs_sat.diagrams.frontier import count_by_frontier
from rs_sat.errors import GaveUp
from rs_sat.model.expr import Expr, indices
from rs_sat.model.presolve import System, overlapping


class Part(NamedTuple):
    """Variables that share no condition and no group with any others."""

    scope: list[int]
    conditions: list[Expr]
    groups: list[Sequence[int]]


def independent_parts(
    scope: Sequence[int], conditions: Sequence[Expr], groups: Sequence[Sequence[int]] = ()
) -> list[Part]:
    masks = [1 << i for i in scope] + [c.scope for c in conditions] + [sum(1 << i for i in group) for group in groups]
    first_condition, first_group = len(scope), len(scope) + len(conditions)
    return [
        Part(
            [scope[i] for i in items if i < first_condition],
            [conditions[i - first_condition] for i in items if first_condition <= i < first_group],
            [groups[i - first_group] for i in items if i >= first_group],
        )
        for items in overlapping(range(len(masks)), masks.__getitem__)
    ]


def count_by_structure(system: System, units: float) -> int:
    """Raises GaveUp if some part needs more than `units` of work by each method."""
    if system.contradictory:
        return 0
    total = 1
    for part in independent_parts(range(len(system.variables)), system.conditions, system.groups):
        total *= count_part(system, part, units)
        if not total:
            break
    return total


def diagram_of(system: System, budget: Budget) -> Diagram:
    """The diagrams of a system's independent parts, end to end. Its groups count as conditions."""
    parts = (
        []
        if system.contradictory
        else independent_parts(range(len(system.variables)), system.conditions, system.groups)
    )
    diagrams = [diagram for part in parts for diagram in diagrams_of(system, part, budget, part.groups)]
    if system.contradictory or not all(diagram.leaves for diagram in diagrams):
        return Diagram(system.variables[: system.counted], [[] for _ in range(system.counted)], [])
    variables = [variable for diagram in diagrams for variable in diagram.variables]
    return Diagram(variables, [layer for diagram in diagrams for layer in diagram.layers], [()])


def diagrams_of(system: System, part: Part, budget: Budget, inlined: Sequence[Sequence[int]]) -> list[Diagram]:
    """Independent diagrams for a part's conditions and its `inlined` groups."""
    diagrams = []
    for scope, conditions, _ in independent_parts(part.scope, [*part.conditions, *apart(system, inlined)]):
        if conditions or scope[0] >= system.counted:
            diagrams.append(compile_diagram(system, scope, conditions, budget))
        else:
            diagrams.append(Diagram([system.variables[scope[0]]], [[((0, system.allowed[scope[0]]),)]], [()]))
    return diagrams


def count_part(system: System, part: Part, units: float) -> int:
    if len(part.scope) >= tuning.ELIMINATION_VARIABLES and not part.groups and max(part.scope) < system.counted:
        with suppress(GaveUp):
            domains = {i: [system.variables[i].domain[at] for at in indices(system.allowed[i])] for i in part.scope}
            return count_by_elimination(domains, part.conditions)
    large = [group for group in part.groups if len(group) > tuning.INLINED_GROUP_OUTPUTS]
    if large:
        with suppress(GaveUp):
            budget = Budget(units)
            diagrams = diagrams_of(system, part, budget, [group for group in part.groups if group not in large])
            return _count_one_to_one(diagrams, large, budget)
    # Where the groups prune more than they add, one diagram with everything in it is the smaller.
    [diagram] = diagrams_of(system, part, Budget(units), part.groups)
    return diagram.count()


def _count_one_to_one(diagrams: Sequence[Diagram], groups: Sequence[Sequence[int]], budget: Budget) -> int:
    if not all(diagram.leaves for diagram in diagrams):
        return 0
    if len(groups) == 1 and budget.left > tuning.QUICK_FRONTIER_UNITS:
        with suppress(GaveUp):
            units = tuning.QUICK_FRONTIER_UNITS + tuning.FRONTIER_UNITS_PER_OUTPUT * len(groups[0])
            return count_by_frontier(diagrams, groups, Budget(units))
        with suppress(GaveUp):
            from rs_sat.diagrams.sieve import count_by_sieve

            return count_by_sieve(diagrams, groups[0], Budget(budget.left))
    return count_by_frontier(diagrams, groups, budget)
