"""Incremental SAT solving, by PySAT."""

from __future__ import annotations

from collections.abc import Iterable, Sequence

from rs_sat.encode.encoder import Encoder
from rs_sat.errors import GaveUp
from rs_sat.model.expr import Value


class Sat:
    """Follows an encoder: whatever was added to its CNF is passed on before each call."""

    def __init__(self, encoder: Encoder) -> None:
        from pysat.solvers import Cadical195

        self.encoder = encoder
        self._solver = Cadical195()
        self._sent = 0
        self._model: list[int] = []

    def solve(self, assumptions: Sequence[int] = (), conflicts: int | None = None) -> bool:
        """Whether there is a model. Past `conflicts` it raises GaveUp, so that unknown cannot be read as no."""
        self._sync()
        if conflicts is None:
            answer = self._solver.solve(assumptions)
        else:
            self._solver.conf_budget(conflicts)
            answer = self._solver.solve_limited(assumptions)
        if answer is None:
            raise GaveUp
        if answer:
            self._model = self._solver.get_model()
        return bool(answer)

    def _sync(self) -> None:
        clauses, add = self.encoder.cnf.clauses, self._solver.add_clause
        for clause in clauses[self._sent :]:
            add(clause)
        self._sent = len(clauses)

    def prefer(self, lits: Iterable[int]) -> None:
        """Try these literals first."""
        self._sync()
        self._solver.set_phases(list(lits))

    def holds(self, lit: int) -> bool:
        # A variable that the solver never saw is free, and reads as false.
        return self._model[abs(lit) - 1] == lit if abs(lit) <= len(self._model) else lit < 0

    def values(self, variables: Iterable[int]) -> tuple[Value, ...]:
        """The last model's value of each variable, given by index."""
        one_hot, holds = self.encoder.one_hot, self.holds
        return tuple([next(v for v, lit in one_hot[index].equal.items() if holds(lit)) for index in variables])

    def core(self) -> list[int]:
        """Assumptions that suffice for the last refutation."""
        return list(self._solver.get_core() or ())
