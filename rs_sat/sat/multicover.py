"""Set cover in which a set may be taken, and an element be needed, several times. By OR-Tools CP-SAT."""

from __future__ import annotations

from collections import Counter, defaultdict
from collections.abc import Hashable, Sequence
from typing import TypeVar

from rs_sat.errors import EngineError, GaveUp

S = TypeVar("S", bound=Hashable)
_MOST_TIMES = 2**30  # far beyond any budget, and small enough that no sum overflows


def smallest_multicover(needs: Sequence[tuple[Sequence[S], int]], seed: int) -> Counter[S]:
    """How often to take each set, as seldom as possible in all. A need is some sets, and how many of them it takes."""
    if not needs:
        return Counter()
    most = max(times for _, times in needs)
    if most > _MOST_TIMES:
        raise GaveUp
    from rs_sat.sat import cp_sat

    met = defaultdict[S, list[int]](list)
    for need, (sets, _) in enumerate(needs):
        for each in sets:
            met[each].append(need)
    different = {tuple(meets): each for each, meets in reversed(met.items())}  # the first of those that are alike
    model = cp_sat.CpModel()
    taken = {each: model.new_int_var(0, most, "") for each in different.values()}
    for sets, times in needs:
        model.add(cp_sat.LinearExpr.sum([taken[each] for each in sets if each in taken]) >= times)
    model.minimize(cp_sat.LinearExpr.sum(list(taken.values())))
    solver = cp_sat.new_solver(seed)
    solver.parameters.linearization_level = 2  # without it, one worker proves no bound
    if (status := solver.solve(model)) != cp_sat.OPTIMAL:
        raise EngineError(f"CP-SAT answered {solver.status_name(status)} on a cover that has a solution")
    return +Counter({each: solver.value(variable) for each, variable in taken.items()})
