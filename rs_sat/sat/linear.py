"""Clauses together with weighted sums of their literals, solved and optimised by CP-SAT."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from dataclasses import replace
from math import floor, inf
from typing import Any

from rs_sat.errors import EngineError, GaveUp
from rs_sat.model.expr import Expr, Op
from rs_sat.model.presolve import System
from rs_sat.model.problem import Assignment
from rs_sat.sat.cnf import FALSE, TRUE
from rs_sat.sat.encoder import Encoder
from rs_sat.sat.system import encode

_LARGEST_SUM = 2**40  # well within the 64-bit integers of CP-SAT, even with a term for each value


class LinearModel:
    """The clauses that the encoder has at this time. Solutions are the values of its first `outputs` variables."""

    def __init__(self, encoder: Encoder, outputs: int, seed: int, seconds: float = inf) -> None:
        """All the maxima together may take this many deterministic `seconds`. After that they raise GaveUp."""
        from rs_sat.sat import cp_sat

        self._seconds_left = seconds
        self._library, self._model, self._seed = cp_sat, cp_sat.CpModel(), seed
        self._one_hots = [encoder.one_hot[index].equal for index in range(outputs)]
        self._variables = [self._model.new_bool_var("") for _ in range(encoder.cnf.top + 1)]
        for clause in encoder.cnf.whole:
            self._model.add_bool_or([self._literal(lit) for lit in clause])

    def _literal(self, lit: int) -> Any:
        return self._variables[lit] if lit > 0 else ~self._variables[-lit]

    def sum(self, terms: Sequence[tuple[int, int]]) -> Any:
        """A variable that equals the sum of the weights whose literals hold. No weight is negative."""
        weights, literals = [weight for weight, _ in terms], [self._literal(lit) for _, lit in terms]
        total = self._model.new_int_var(0, sum(weights), "")
        self._model.add(total == self._library.LinearExpr.weighted_sum(literals, weights))
        return total

    def require_between(self, terms: Sequence[tuple[int, int]], least: int, most: int) -> None:
        """Bounds the sum of the weights whose literals hold."""
        total = self._library.LinearExpr.weighted_sum([self._literal(lit) for _, lit in terms], [w for w, _ in terms])
        self._model.add_linear_constraint(total, least, most)

    def solution(self) -> Assignment | None:
        solver = self._library.new_solver(self._seed)
        solver.parameters.linearization_level = 2  # without it, one worker does not reason over the sums together
        status = solver.solve(self._model)
        if status == self._library.INFEASIBLE:
            return None
        if status not in (self._library.OPTIMAL, self._library.FEASIBLE):
            raise EngineError(f"CP-SAT answered {solver.status_name(status)} where it had no limit")
        return self._values(solver.boolean_value)

    def _values(self, holds: Callable[[Any], bool]) -> Assignment:
        return tuple([next(v for v, lit in equal.items() if holds(self._literal(lit))) for equal in self._one_hots])

    def maximum(
        self,
        objective: Any,
        conditions: Sequence[Any],
        on_solution: Callable[[Assignment], object],
        on_bound: Callable[[int], None] | None = None,
    ) -> int | None:
        """The proved maximum under the conditions, or None if they have no solution."""
        model, solver, values = self._model.clone(), self._library.new_solver(self._seed), self._values
        for condition in conditions:
            model.add(condition)
        model.maximize(objective)

        class Listener(self._library.Listener):  # type: ignore[name-defined,misc]
            def on_solution_callback(self) -> None:
                on_solution(values(self.boolean_value))

        if on_bound:
            solver.best_bound_callback = lambda bound: on_bound(floor(bound + 0.5))
        solver.parameters.max_deterministic_time = max(self._seconds_left, 0)
        status = solver.solve(model, Listener())
        self._seconds_left -= solver.deterministic_time
        if status in (self._library.UNKNOWN, self._library.FEASIBLE) and self._seconds_left < inf:
            raise GaveUp
        if status == self._library.INFEASIBLE:
            return None
        if status != self._library.OPTIMAL:
            raise EngineError(f"CP-SAT answered {solver.status_name(status)} where it had no limit")
        if on_bound:
            on_bound(solver.value(objective))
        return int(solver.value(objective))


def solution_other_than(system: System, excluded: Assignment, seed: int) -> Assignment | None:
    """Values of all the variables, of which the first are not those excluded. Bounds on sums stay linear."""
    bounds = {condition: found for condition in system.conditions if (found := _as_bounds(condition))}
    encoder = encode(replace(system, conditions=tuple([c for c in system.conditions if c not in bounds])))
    encoder.cnf.add(*[-encoder.one_hot[index].equal.get(value, FALSE) for index, value in enumerate(excluded)])
    sums = [(_terms(encoder, total), least, most) for total, least, most in bounds.values()]
    model = LinearModel(encoder, len(system.variables), seed)
    for terms, least, most in sums:
        model.require_between(terms, least, most)
    return model.solution()


def _as_bounds(condition: Expr) -> tuple[Expr, int, int] | None:
    """A sum, and the least and the most that the condition allows it."""
    negated = condition.op is Op.NOT
    comparison = condition.args[0] if negated else condition
    if comparison.op not in (Op.LE, Op.EQ) or (negated and comparison.op is Op.EQ):
        return None
    total, bound = comparison.args
    if total.op is not Op.SUM or bound.op is not Op.CONST or total.magnitude > _LARGEST_SUM:
        return None
    if not all(arg.boolean or arg.op is Op.TABLE for arg in total.args):
        return None
    if comparison.op is Op.EQ:
        return total, bound.data, bound.data
    return (total, bound.data + 1, total.hi) if negated else (total, total.lo, bound.data)


def _terms(encoder: Encoder, total: Expr) -> list[tuple[int, int]]:
    offset, weights = total.data
    terms = [(offset, TRUE)]
    for weight, arg in zip(weights, total.args, strict=True):
        if arg.op is Op.TABLE:
            results = dict(zip(arg.data[0].domain, arg.data[1], strict=True))
            terms += [(weight * results[value], lit) for value, lit in encoder.one_hot[arg.data[0].index].equal.items()]
        else:
            terms.append((weight, encoder.literal(arg)))
    return [(weight, lit) for weight, lit in terms if weight]
