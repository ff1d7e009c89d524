"""Incremental SAT solving, by PySAT."""

from __future__ import annotations

from collections.abc import Iterable, Mapping, Sequence
from typing import Protocol, TypeVar, runtime_checkable

from rs_sat import tuning
from rs_sat.errors import GaveUp
from rs_sat.model.expr import Value
from rs_sat.sat.encoder import Call, Encoder
from rs_sat.sat.unary import Unary

Key = TypeVar("Key")


@runtime_checkable
class Teacher(Protocol):
    """An oracle that can say more than its answer to one question."""

    def correct(self, call: Call, sat: Sat) -> None:
        """Adds true clauses, which rule out the last model since it has the wrong answer to this call."""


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
        """Whether there is a model. Past `conflicts` it raises GaveUp, so that unknown cannot be read as no.

        A model counts only if every oracle agrees with it. One that does not adds clauses that say why.
        """
        lessons = 0
        while self._solve_clauses(assumptions, conflicts):
            if (call := next(filter(self._is_wrong, self.encoder.cnf.calls), None)) is None:
                return True
            if isinstance(call.oracle, Teacher):
                call.oracle.correct(call, self)
            else:
                self._correct(call)
            lessons += 1
            if conflicts is not None and lessons * tuning.CONFLICTS_PER_LESSON > conflicts:
                raise GaveUp
        return False

    def _is_wrong(self, call: Call) -> bool:
        if call.witness is not None and self.holds(call.literal):
            return False
        return (call.oracle(tuple(map(self.value, call.args))) == call.answer) != self.holds(call.literal)

    def _correct(self, call: Call) -> None:
        right = -call.literal if self.holds(call.literal) else call.literal
        self.encoder.cnf.add(right, *{-arg.equal[self.value(arg)] for arg in call.args})

    def _solve_clauses(self, assumptions: Sequence[int], conflicts: int | None) -> bool:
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

    def impossible(self, cases: Mapping[Key, Sequence[int]], conflicts: int | None = None) -> set[Key]:
        """The cases whose literals hold together in no model. Each model is made to settle as many as it can."""
        waiting, found, has_changed = dict(cases), set(), True
        while waiting:
            key, lits = waiting.popitem()
            if has_changed:
                self.prefer({abs(lit): lit for each in waiting.values() for lit in each if abs(lit) > 1}.values())
            if has_changed := self.solve(lits, conflicts):
                waiting = {other: each for other, each in waiting.items() if not all(map(self.holds, each))}
            else:
                found.add(key)
        return found

    def prefer(self, lits: Iterable[int]) -> None:
        """Makes the solver try these literals first."""
        self._sync()
        self._solver.set_phases(list(lits))

    def holds(self, lit: int) -> bool:
        # A variable that the solver never saw is free, and reads as false.
        return self._model[abs(lit) - 1] == lit if abs(lit) <= len(self._model) else lit < 0

    def value(self, quantity: Unary) -> Value:
        """The last model's value of a quantity whose literals for "equals" were made before that model."""
        return next(value for value, lit in quantity.equal.items() if self.holds(lit))  # type: ignore[no-any-return]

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
