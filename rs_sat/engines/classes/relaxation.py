"""The valid set of moves with the greatest gain, by CP-SAT, which is told of rival classes only as they matter."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from math import floor
from typing import Any

import numpy as np

from rs_sat import tuning
from rs_sat.errors import EngineError, GaveUp
from rs_sat.lowering.classes.moves import Moves, Position
from rs_sat.model.columns import Column
from rs_sat.model.expr import Value
from rs_sat.model.problem import Assignment

_GAIN_UNITS = 2**24  # the greatest gain, once the gains are whole numbers


def heaviest_by_moves(moves: Moves, votes: Sequence[Mapping[Value, float]], seed: int) -> Assignment:
    """The valid mapping whose concepts have the most votes. Raises GaveUp if a few turns do not prove one best."""
    outputs, intended = moves.layout.outputs, moves.layout.intended

    def gain(output: int, place: int) -> float:
        return votes[output].get(outputs[output].domain[place], 0) - votes[output].get(intended[output], 0)

    gains = np.array(
        [sum(gain(*change) for change in moves.changes(move).items()) for move in range(len(moves.listed))]
    )
    if not (gains[moves.valid] > 0).any():
        return intended
    relaxation = Relaxation(moves, np.rint(gains / gains.max() * _GAIN_UNITS).astype(np.int64), seed)
    while relaxation.spent < tuning.CLASS_HEAVIEST_SECONDS:
        made, bound = relaxation.best(moves.tolerance, tuning.CLASS_HEAVIEST_SECONDS - relaxation.spent)
        position = Position(moves, made)
        if position.errors > moves.tolerance:
            relaxation.learn_from(position)
        elif relaxation.gains[made].sum() == bound:
            return moves.mapping(made)
    raise GaveUp


class Relaxation:
    """A CP-SAT model with a variable for each move and for each row that may be lost."""

    def __init__(self, moves: Moves, gains: Column, seed: int) -> None:
        from rs_sat.sat import cp_sat

        self._library, self._model, self._moves, self._seed = cp_sat, cp_sat.CpModel(), moves, seed
        self.gains, self.spent = gains, 0.0  # `spent` is CP-SAT's deterministic time so far
        self._useful = useful = moves.valid[gains[moves.valid] > 0]
        self._made = [self._model.new_bool_var("") for _ in useful]
        self._lost = [self._model.new_int_var(0, int(weight <= moves.tolerance), "") for weight in moves.weights]
        for group in np.unique(moves.groups[useful]):
            self._model.add_at_most_one(self._made[i] for i in np.flatnonzero(moves.groups[useful] == group))
        self._model.maximize(self._sum(self._made, gains[useful]))
        if moves.matrix.exact:
            for move, row in np.argwhere(moves.changed[useful]).tolist():
                self._model.add(self._made[move] <= self._lost[row])

    def _sum(self, variables: list[Any], weights: Column) -> Any:
        used = np.flatnonzero(weights)
        return self._library.LinearExpr.weighted_sum([variables[i] for i in used], weights[used].tolist())

    def learn_from(self, position: Position) -> None:
        """Adds the worst rival of the rows that this position loses worst."""
        moves, least = self._moves, position.leads.min(axis=1)
        rows = np.argsort(least, kind="stable")[: min(tuning.CLASS_RIVALS_PER_ROUND, (least <= 0).sum())]
        rivals = position.leads[rows].argmin(axis=1)
        for row, rival, costs in zip(rows, rivals, moves.costs(self._useful, rows, rivals).T, strict=True):
            distance = int(moves.distances[row, rival])
            self._model.add(self._sum(self._made, costs) <= distance - 1 + (distance + 1) * self._lost[row])

    def best(self, most_errors: int, seconds: float) -> tuple[list[int], int]:
        """The moves with the greatest gain that this much work finds, and a bound on that of any others."""
        model, solver = self._model.clone(), self._library.new_solver(self._seed)
        model.add(self._sum(self._lost, self._moves.weights) <= most_errors)
        solver.parameters.max_deterministic_time = seconds
        status = solver.solve(model)
        self.spent += solver.deterministic_time
        if status == self._library.UNKNOWN:
            return [], int(self.gains[self._useful].sum())
        if status not in (self._library.OPTIMAL, self._library.FEASIBLE):
            raise EngineError(f"CP-SAT answered {solver.status_name(status)}, though making no move is a solution")
        made = self._useful[list(map(solver.boolean_value, self._made))]
        proved = status == self._library.OPTIMAL
        return made.tolist(), int(self.gains[made].sum()) if proved else floor(solver.best_objective_bound + 0.5)
