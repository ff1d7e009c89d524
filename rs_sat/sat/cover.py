"""Weighted set cover, by OR-Tools CP-SAT."""

from __future__ import annotations

from collections.abc import Sequence
from math import ceil

from rs_sat.errors import EngineError

_LARGEST_TOTAL = 2**40  # CP-SAT reports its bound as a float


def cheapest_cover(
    costs: Sequence[int], needs: Sequence[Sequence[int]], seconds: float, seed: int
) -> tuple[list[int] | None, int]:
    """Sets that include one from each of `needs`, if any were found in time, and a lower bound on their cost.

    The seconds are CP-SAT's deterministic ones, so a run repeats.
    """
    if sum(costs) > _LARGEST_TOTAL:
        return _by_maxsat(costs, needs)
    from rs_sat.sat import cp_sat

    model = cp_sat.CpModel()
    chosen = [model.new_bool_var("") for _ in costs]
    for need in needs:
        model.add_bool_or([chosen[i] for i in need])
    model.minimize(cp_sat.LinearExpr.weighted_sum(chosen, costs))
    solver = cp_sat.new_solver(seed)
    solver.parameters.max_deterministic_time = seconds
    solver.parameters.linearization_level = 2  # without it, one worker proves no bound
    status = solver.solve(model)
    if status == cp_sat.UNKNOWN:
        return None, 0
    if status not in (cp_sat.OPTIMAL, cp_sat.FEASIBLE):
        raise EngineError(f"CP-SAT answered {solver.status_name(status)} on a set cover that has a solution")
    cover = [i for i, variable in enumerate(chosen) if solver.value(variable)]
    if status == cp_sat.OPTIMAL:
        return cover, sum(costs[i] for i in cover)
    return cover, ceil(solver.best_objective_bound - 0.01)


def _by_maxsat(costs: Sequence[int], needs: Sequence[Sequence[int]]) -> tuple[list[int], int]:
    """Finds the cheapest cover exactly, however large the costs are."""
    from pysat.examples.rc2 import RC2
    from pysat.formula import WCNF

    formula = WCNF()
    formula.extend([[i + 1 for i in need] for need in needs])
    for i, cost in enumerate(costs):
        if cost:
            formula.append([-i - 1], weight=cost)
    with RC2(formula) as solver:
        cover = [lit - 1 for lit in solver.compute() if lit > 0]
    return cover, sum(costs[i] for i in cover)
