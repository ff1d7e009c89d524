"""The heaviest model of a CNF, by CP-SAT, and the best mixture of some mappings, by linear programming."""

from __future__ import annotations

from collections.abc import Hashable, Mapping, Sequence
from itertools import count
from math import frexp, gcd, ldexp
from typing import TypeVar

from rs_sat import tuning
from rs_sat.errors import EngineError
from rs_sat.sat.cnf import Cnf

K = TypeVar("K", bound=Hashable)
_BITS = 30  # of the greatest gain; whole numbers within that are compared exactly


def heaviest(cnf: Cnf, gains: Sequence[tuple[int, float]], seed: int, preferred: Sequence[int] = ()) -> set[int]:
    """The true literals of the model with the greatest total gain. The formula must be satisfiable.

    Among equals, it is one with the most `preferred` literals.
    """
    from rs_sat.sat import cp_sat

    model = cp_sat.CpModel()
    variables = [model.new_bool_var("") for _ in range(cnf.top + 1)]
    for clause in cnf.clauses:
        model.add_bool_or([variables[lit] if lit > 0 else ~variables[-lit] for lit in clause])
    shift = _BITS - frexp(max((abs(gain) for _, gain in gains), default=0))[1]
    whole = [(lit, round(ldexp(gain, shift))) for lit, gain in gains]
    unit = gcd(*[gain for _, gain in whole]) or 1
    terms = [(lit, gain // unit * (len(preferred) + 1)) for lit, gain in whole] + [(lit, 1) for lit in preferred]
    weights = [gain if lit > 0 else -gain for lit, gain in terms]
    model.maximize(cp_sat.LinearExpr.weighted_sum([variables[abs(lit)] for lit, _ in terms], weights))
    solver = cp_sat.new_solver(seed)
    options = solver.parameters
    # Cores suit tight logic and the relaxation suits matchings. Each takes ages on the other's, so they take turns.
    for turn in count():
        by_cores = turn % 2 == 0
        options.optimize_with_core, options.cp_model_presolve = by_cores, not by_cores
        options.linearization_level = options.cp_model_probing_level = options.symmetry_level = 0 if by_cores else 2
        first_turn = tuning.CORE_TURN_SECONDS if by_cores else tuning.RELAXATION_TURN_SECONDS
        options.max_deterministic_time = first_turn * 3 ** (turn // 2)
        if (status := solver.solve(model)) == cp_sat.OPTIMAL:
            break
        if status not in (cp_sat.FEASIBLE, cp_sat.UNKNOWN):
            raise EngineError(f"CP-SAT answered {solver.status_name(status)} on a formula that has a model")
    return {index if solver.value(variable) else -index for index, variable in enumerate(variables) if index}


def best_blend(
    observed: Mapping[K, float], offers: Sequence[Mapping[K, float]]
) -> tuple[list[float], float, dict[K, float]]:
    """Weights for the offers, adding up to 1, under which they cover the most of what was observed.

    Also gives how much that is, and what one more unit offered for each key would be worth.
    """
    from ortools.linear_solver import pywraplp

    solver = pywraplp.Solver.CreateSolver("GLOP")
    weights = [solver.NumVar(0, solver.infinity(), "") for _ in offers]
    covered = {key: solver.NumVar(0, amount, "") for key, amount in observed.items()}
    limits = {}
    for key, variable in covered.items():
        offered = solver.Sum(
            [offer[key] * weight for offer, weight in zip(offers, weights, strict=True) if key in offer]
        )
        limits[key] = solver.Add(variable - offered <= 0)
    solver.Add(solver.Sum(weights) == 1)
    solver.Maximize(solver.Sum(covered.values()))
    if solver.Solve() != pywraplp.Solver.OPTIMAL:
        raise EngineError("the linear solver failed on a programme that has a solution")
    prices = {key: limit.dual_value() for key, limit in limits.items()}
    return [weight.solution_value() for weight in weights], solver.Objective().Value(), prices
