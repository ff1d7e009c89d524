"""Conditions with hidden variables, which are solved for each world and never eliminated.

"Some values satisfy the body" is easy to demand: the body is encoded with a copy of the hidden variables. To deny it,
every choice of values would have to fail. So the solver is told only the choices that it turns out to need.
"""

from __future__ import annotations

from collections.abc import Sequence
from contextlib import suppress
from functools import cached_property
from threading import Lock
from typing import Any

from rs_sat import tuning
from rs_sat.errors import EngineError, GaveUp
from rs_sat.model import ops
from rs_sat.model.evaluate import Evaluator
from rs_sat.model.expr import Expr, Value, variables_of
from rs_sat.model.oracle import Existential
from rs_sat.model.rewrite import conjuncts
from rs_sat.sat import unary
from rs_sat.sat.cnf import FALSE, TRUE
from rs_sat.sat.encoder import Call, Encoder
from rs_sat.sat.solver import Sat
from rs_sat.sat.unary import Unary

Renaming = dict[tuple[tuple[Value, ...], Value], Value]
"""For a domain of hidden variables and one of its values, the value to take instead."""


def exists(condition: Expr, first_hidden: int) -> Expr:
    """The condition that some values of the variables from index `first_hidden` on satisfy this one."""
    parts = conjuncts([condition])
    body = ops.and_(*[part for part in parts if part.scope >> first_hidden])
    if not body.scope:
        return condition
    variables = variables_of([body])
    parameters = tuple([variable for variable in variables if variable.index < first_hidden])
    oracle = Exists(body, parameters, tuple(variables[len(parameters) :]))
    plain = [part for part in parts if not part.scope >> first_hidden]
    return ops.and_(*plain, ops.call(oracle, list(map(ops.var, parameters))))


class Exists(Existential):
    def __reduce__(self) -> tuple[Any, ...]:
        """A solver cannot be sent to another process, so each process makes its own."""
        return Exists, (self.body, self.parameters, self.hidden)

    @cached_property
    def _solutions(self) -> _Solutions:
        return _Solutions(self)

    def __call__(self, values: Sequence[Value]) -> int:
        return int(self._solutions.witness(tuple(values)) is not None)

    def correct(self, call: Call, sat: Sat) -> None:
        if sat.holds(call.literal):
            self._demand(call, sat.encoder)
            return
        cnf, values = sat.encoder.cnf, tuple(map(sat.value, call.args))
        # A mapping that only renames values keeps a world solvable by the same renaming of its solution. One such
        # lesson covers all the worlds, where a fixed solution would cover a few.
        solved = [each for each in cnf.calls if each.oracle == self and sat.holds(each.literal)]
        source = max(solved, key=lambda each: (each.scope & call.scope).bit_count(), default=None)
        if source is not None and source.scope & call.scope:
            if source.witness is None:
                self._demand(source, sat.encoder)
                return
            if renaming := self._solutions.renaming(values, list(map(sat.value, source.witness))):
                tables = [{v: renaming.get((each.domain, v), v) for v in each.domain} for each in self.hidden]
                renamed = [old.map(table.__getitem__) for old, table in zip(source.witness, tables, strict=True)]
                self._offer(call, renamed, sat.encoder)
                return
        self._offer(call, [Unary(cnf, {value: TRUE}) for value in self._solutions.witness(values) or ()], sat.encoder)

    def _demand(self, call: Call, encoder: Encoder) -> None:
        """If the call's answer is yes, a copy of the hidden variables satisfies the body."""
        call.witness = [unary.fresh(encoder.cnf, variable.domain) for variable in self.hidden]
        encoder.apart(self.parameters + self.hidden, call.args + call.witness).require([self.body], call.literal)

    def _offer(self, call: Call, hidden: list[Unary], encoder: Encoder) -> None:
        """If these values satisfy the body, the call's answer is yes."""
        satisfied = encoder.apart(self.parameters + self.hidden, call.args + hidden).literal(self.body)
        encoder.cnf.add(-satisfied, call.literal)


class _Solutions:
    """One solver for the body, which is asked about one world after another."""

    def __init__(self, oracle: Existential) -> None:
        self._oracle, self._holds = oracle, Evaluator([oracle.body])
        encoder = Encoder()
        self._parameters = [encoder.declare(variable) for variable in oracle.parameters]
        self._hidden = [encoder.declare(variable) for variable in oracle.hidden]
        encoder.require([oracle.body])
        self._sat, self._lock = Sat(encoder), Lock()
        self._known: dict[tuple[Value, ...], tuple[Value, ...] | None] = {}
        self._last: Renaming = {}

    def _given(self, values: Sequence[Value]) -> list[int]:
        return [each.equal.get(value, FALSE) for each, value in zip(self._parameters, values, strict=True)]

    def witness(self, values: tuple[Value, ...]) -> tuple[Value, ...] | None:
        """Checked values of the hidden variables. None is a proof that there are none."""
        with self._lock:  # a caller's threads may share a Task
            if values not in self._known:
                if len(self._known) >= tuning.REMEMBERED_ANSWERS:
                    self._known.clear()
                self._known[values] = self._checked(values) if self._sat.solve(self._given(values)) else None
            return self._known[values]

    def _checked(self, values: Sequence[Value]) -> tuple[Value, ...]:
        found = tuple(map(self._sat.value, self._hidden))
        indices = [variable.index for variable in self._oracle.parameters + self._oracle.hidden]
        if not self._holds(dict(zip(indices, (*values, *found), strict=True)))[0]:
            raise EngineError("a solver gave hidden values that do not check; please report this input")
        return found

    def renaming(self, values: Sequence[Value], solution: Sequence[Value]) -> Renaming | None:
        """A renaming that turns another world's solution into one of this world. It stays close to the last one."""
        keys = [(variable.domain, value) for variable, value in zip(self._oracle.hidden, solution, strict=True)]
        with self._lock, suppress(GaveUp):
            cnf = self._sat.encoder.cnf
            guard, first = cnf.fresh(), dict(zip(keys, self._hidden, strict=True))
            for key, each in zip(keys, self._hidden, strict=True):
                if each is not first[key]:
                    for value, lit in each.equal.items():
                        cnf.add(-guard, -lit, first[key].equal[value])
            tied = [guard, *self._given(values)]
            if self._sat.solve(tied, tuning.CARRY_OVER_CONFLICTS):
                for key, each in first.items():
                    as_before = each.equal[self._last.get(key, key[1])]
                    if self._sat.holds(as_before) or self._sat.solve([*tied, as_before], tuning.CARRY_OVER_CONFLICTS):
                        tied.append(as_before)
                self._last = self._last | {key: self._sat.value(each) for key, each in first.items()}
                return self._last
        return None
