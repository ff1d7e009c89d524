"""Clauses together with weighted sums of their literals, optimised by CP-SAT."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from math import floor
from typing import Any

from rs_sat.errors import EngineError
from rs_sat.model.problem import Assignment
from rs_sat.sat.encoder import Encoder


class LinearModel:
    """The clauses that the encoder has at this time. Solutions are the values of its first `outputs` variables."""

    def __init__(self, encoder: Encoder, outputs: int, seed: int) -> None:
        from ortools.sat.python import cp_model

        self._library, self._model, self._seed = cp_model, cp_model.CpModel(), seed
        self._one_hots = [encoder.one_hot[index].equal for index in range(outputs)]
        self._variables = [self._model.new_bool_var("") for _ in range(encoder.cnf.top + 1)]
        for clause in encoder.cnf.clauses:
            self._model.add_bool_or([self._literal(lit) for lit in clause])

    def _literal(self, lit: int) -> Any:
        return self._variables[lit] if lit > 0 else ~self._variables[-lit]

    def sum(self, terms: Sequence[tuple[int, int]]) -> Any:
        """A variable that equals the sum of the weights whose literals hold. No weight is negative."""
        weights, literals = [weight for weight, _ in terms], [self._literal(lit) for _, lit in terms]
        total = self._model.new_int_var(0, sum(weights), "")
        self._model.add(total == self._library.LinearExpr.weighted_sum(literals, weights))
        return total

    def maximum(
        self,
        objective: Any,
        conditions: Sequence[Any],
        on_solution: Callable[[Assignment], object],
        on_bound: Callable[[int], object] | None = None,
    ) -> int | None:
        """The proved maximum under the conditions, or None if they have no solution."""
        model, solver, one_hots, literal = self._model.clone(), self._library.CpSolver(), self._one_hots, self._literal
        for condition in conditions:
            model.add(condition)
        model.maximize(objective)

        class Listener(self._library.CpSolverSolutionCallback):  # type: ignore[name-defined,misc]
            def on_solution_callback(self) -> None:
                holds = self.boolean_value
                on_solution(tuple([next(v for v, lit in equal.items() if holds(literal(lit))) for equal in one_hots]))

        if on_bound:
            solver.best_bound_callback = lambda bound: on_bound(floor(bound + 0.5))  # type: ignore[assignment]
        options = solver.parameters
        options.num_workers, options.random_seed, options.catch_sigint_signal = 1, self._seed, False
        options.absolute_gap_limit = 0
        status = solver.solve(model, Listener())
        if status == self._library.INFEASIBLE:
            return None
        if status != self._library.OPTIMAL:
            raise EngineError(f"CP-SAT answered {solver.status_name(status)} where it had no limit")
        if on_bound:
            on_bound(solver.value(objective))
        return int(solver.value(objective))
