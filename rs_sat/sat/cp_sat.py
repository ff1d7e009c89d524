"""The one place that sets up OR-Tools CP-SAT. Importing it is slow, so it is imported where it is used."""

from __future__ import annotations

from ortools.sat.python import cp_model
from ortools.sat.python.cp_model import FEASIBLE, INFEASIBLE, OPTIMAL, UNKNOWN, CpModel, LinearExpr

__all__ = ["FEASIBLE", "INFEASIBLE", "OPTIMAL", "UNKNOWN", "CpModel", "LinearExpr", "Listener", "new_solver"]

Listener = cp_model.CpSolverSolutionCallback


def new_solver(seed: int) -> cp_model.CpSolver:
    """A solver whose runs repeat, whose optima are exact, and which leaves Ctrl-C to Python."""
    solver = cp_model.CpSolver()
    options = solver.parameters
    options.num_workers, options.random_seed = 1, seed
    options.catch_sigint_signal = False
    options.absolute_gap_limit = 0
    # With weights from about 10^9, this step of the presolve loses solutions (OR-Tools 9.15, issues 5274 and 5293).
    options.presolve_inclusion_work_limit = 0
    return solver
