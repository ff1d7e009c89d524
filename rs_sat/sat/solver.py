"""Incremental SAT solving, by PySAT."""

from __future__ import annotations

from collections.abc import Iterable, Sequence

from rs_sat.errors import GaveUp
from rs_sat.model.expr import Value
from rs_sat.sat.encoder import Encoder


class Sat:
    """A SAT solver for an encoder's CNF. Clauses added since the last call are passed on before the next."""

    def __init__(self, encoder: Encoder) -> None:
        from pysat.solvers import Cadical195

        self.encoder = encoder
        self._solver = Cadical195()
        self._sent = 0
        self._model: list[int] = []
        self._readers: dict[range, _Reader] = {}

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
        """Makes the solver try these literals first."""
        self._sync()
        self._solver.set_phases(list(lits))

    def holds(self, lit: int) -> bool:
        # A variable that the solver never saw is free, and reads as false.
        return self._model[abs(lit) - 1] == lit if abs(lit) <= len(self._model) else lit < 0

    def values(self, variables: range) -> tuple[Value, ...]:
        """The last model's value of each variable, given by index."""
        if variables not in self._readers:
            self._readers[variables] = _Reader([self.encoder.one_hot[index].equal for index in variables])
        return self._readers[variables](self._model)


class _Reader:
    """Decodes models in one pass, since enumeration does little else."""

    def __init__(self, one_hots: Sequence[dict[Value, int]]) -> None:
        self._defaults = [next(iter(equal)) for equal in one_hots]  # stands if the solver never saw the variable
        self._meaning = {
            lit: (i, value) for i, equal in enumerate(one_hots) for value, lit in equal.items() if lit != 1
        }
        self._top = max(map(abs, self._meaning), default=0)

    def __call__(self, model: list[int]) -> tuple[Value, ...]:
        values = self._defaults.copy()
        for position, value in filter(None, map(self._meaning.get, model[: self._top])):
            values[position] = value
        return tuple(values)
