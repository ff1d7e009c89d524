"""The choices that a NeurASP program makes by itself. A few are eliminated, and many stay as hidden variables."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Sequence
from contextlib import suppress
from functools import cached_property

import clingo

from rs_sat import tuning
from rs_sat.errors import GaveUp
from rs_sat.formats.asp.grounding import Ground, values_of
from rs_sat.formats.asp.recover import takes, tidied
from rs_sat.formats.asp.stable import StableModels
from rs_sat.formats.logic.tables import compact, size
from rs_sat.model import ops
from rs_sat.model.expr import Expr, Value, Variable, indices
from rs_sat.model.rewrite import conjuncts, substitute
from rs_sat.sat.encoder import Encoder
from rs_sat.sat.exists import exists
from rs_sat.sat.solver import Sat

Family = dict[clingo.Symbol, Expr]
"""Guessed atoms that differ only in their last argument: the truth of each, by that argument."""


class Choices:
    """`conditions` say which values of the slots and the guessed atoms are stable models."""

    def __init__(
        self,
        ground: Ground,
        models: StableModels,
        slots: Sequence[Variable],
        conditions: list[Expr],
        hidden: list[Variable],
    ) -> None:
        self._ground, self._models, self._slots = ground, models, slots
        self._conditions, self._hidden, self._steps = conditions, hidden, 0

    def allowing(self, goal: Expr) -> Expr:
        """The condition on the slots that some choices meet the goal. More engines can use it without them."""
        with suppress(GaveUp):
            return self._eliminated(goal)
        return exists(ops.and_(*self._body, *substitute([goal], self._as_hidden)), len(self._slots))

    def _eliminated(self, goal: Expr) -> Expr:
        """Takes the choices one by one, first the one that shares conditions with the fewest others."""
        first, conditions = len(self._slots), conjuncts([*self._conditions, goal])
        while True:
            reach: dict[int, int] = defaultdict(int)
            for condition in conditions:
                for index in indices(condition.scope >> first):
                    reach[first + index] |= condition.scope
                    self._steps += 1
            if not reach:
                return ops.and_(*conditions)
            chosen = min(reach, key=lambda index: reach[index].bit_count())
            bucket = [condition for condition in conditions if condition.scope >> chosen & 1]
            self._steps += (cost := 2 * size(bucket))
            if (
                self._steps + len(reach) * (cost + len(conditions)) > tuning.ELIMINATION_STEPS
            ):  # later steps cost no less
                raise GaveUp
            no, yes = (conjuncts(substitute(bucket, {chosen: value})) for value in (ops.FALSE, ops.TRUE))
            shared = set(no) & set(yes)
            either = ops.or_(*[ops.and_(*[part for part in side if part not in shared]) for side in (no, yes)])
            rest = [condition for condition in conditions if not condition.scope >> chosen & 1]
            either = compact(either) if either.scope.bit_count() <= tuning.COMPACTED_VARIABLES else either
            conditions = conjuncts([*rest, *[part for part in no if part in shared], either])

    @cached_property
    def _body(self) -> list[Expr]:
        return tidied(substitute(self._conditions, self._as_hidden))

    @cached_property
    def _as_hidden(self) -> dict[int, Expr]:
        """Each guess in terms of the Task's hidden variables. Atoms that exclude one another share a variable."""
        encoder = Encoder()
        encoder.require(self._conditions)
        sat, found = Sat(encoder), {}
        for family in self._families():
            lits = list(map(encoder.literal, family.values()))
            with suppress(GaveUp):
                if len(lits) > 1 and not sat.solve([encoder.cnf.two_of(lits)], tuning.EXCLUSION_CONFLICTS):
                    values = list(values_of(list(family)))
                    may_lack = sat.solve([-lit for lit in lits], tuning.EXCLUSION_CONFLICTS)
                    variable = self._declare([*values, "(none)"] if may_lack else values)
                    for truth, value in zip(family.values(), values, strict=True):
                        found[truth.data[0].index] = takes(variable, value)
        for guess in self._models.hidden:
            if guess.index not in found:
                found[guess.index] = ops.var(self._declare(guess.domain))
        return found

    def _families(self) -> list[Family]:
        families: dict[object, Family] = defaultdict(dict)
        for atom in self._ground.control.symbolic_atoms:
            if atom.literal in self._models.guesses and (arguments := atom.symbol.arguments):
                key = atom.symbol.name, atom.symbol.positive, *arguments[:-1]
                families[key][arguments[-1]] = self._models.truth(atom.literal)
        return [dict(sorted(family.items())) for family in families.values()]

    def _declare(self, values: Sequence[Value]) -> Variable:
        number = len(self._hidden)
        self._hidden.append(Variable(len(self._slots) + number, f"_choice[{number}]", values))
        return self._hidden[-1]
