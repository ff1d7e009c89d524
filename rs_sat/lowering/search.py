"""Asking one incremental solver for valid mappings. Worlds are added on demand, whenever a candidate mislabels one."""

from __future__ import annotations

from collections.abc import Iterable, Iterator, Sequence
from contextlib import contextmanager, suppress
from math import inf
from typing import Any

from rs_sat import tuning
from rs_sat.errors import GaveUp
from rs_sat.lowering.lowering import Lowering
from rs_sat.lowering.slots import SlotLowering
from rs_sat.lowering.supervision import takes
from rs_sat.model import ops
from rs_sat.model.equations import Equations
from rs_sat.model.expr import Expr, Value
from rs_sat.model.presolve import system_of
from rs_sat.model.problem import Assignment
from rs_sat.model.rewrite import conjuncts
from rs_sat.sat.cnf import FALSE, TRUE
from rs_sat.sat.solver import Sat
from rs_sat.sat.system import encode


class Search:
    """Conditions are literals, from `takes` and `literal`. Past a budget of `conflicts`, a call raises GaveUp."""

    def __init__(self, lowering: Lowering, near_intended: bool = False) -> None:
        self.lowering = lowering
        system = system_of(lowering.problem)
        self.encoder, self._equations = encode(system), Equations()
        if not lowering.complete:
            for condition in system.conditions:
                self._equations.add(condition)
        self.cnf, self.sat = self.encoder.cnf, Sat(self.encoder)
        self._given = len(lowering.derived)
        self._variables = range(len(lowering.base.variables))
        self.agrees = [self.takes(index, concept) for index, concept in enumerate(lowering.intended)]
        unacceptable = lowering.acceptable.excluding()
        self.shortcut = -self.cnf.and_(self.agrees) if unacceptable is None else self.literal(unacceptable)
        self._most_derived = self._most_clauses = inf
        self._optional: dict[int, SlotLowering] = {}
        self.hidden: Assignment = ()  # the values that the last mapping found needs
        if near_intended:
            self.prefer(self.agrees)

    def __reduce__(self) -> tuple[Any, ...]:
        """A solver cannot be sent to another process. Its clauses can, and a new one is given them."""
        return _resumed, ({name: value for name, value in vars(self).items() if name != "sat"},)

    def optional(self, other: SlotLowering, condition: int) -> int:
        """A literal under which the condition holds and the other lowering's labels are kept too."""
        guard = self.cnf.fresh()
        self.cnf.add(-guard, condition)
        self._optional[guard] = other
        self.prefer([-guard])
        return guard

    def _keeps_optional(self, mapping: Assignment) -> bool:
        for guard, other in self._optional.items():
            broken = other.objection(mapping) if self.sat.holds(guard) else None
            if broken is not None:
                self.encoder.require([broken], guard)
                return False
        return True

    def allow(self, worlds: float, clauses: float) -> None:
        """From now on, a call raises GaveUp once this many more worlds or clauses have been added."""
        self._most_derived, self._most_clauses = len(self.lowering.derived) + worlds, len(self.cnf.clauses) + clauses

    @contextmanager
    def budget(self, worlds: float, clauses: float) -> Iterator[None]:
        """The same for the length of a `with` block."""
        before = self._most_derived, self._most_clauses
        self.allow(worlds, clauses)
        try:
            yield
        finally:
            self._most_derived, self._most_clauses = before

    def takes(self, output: int, concept: Value) -> int:
        return self.encoder.one_hot[output].equal.get(concept, FALSE)

    def literal(self, condition: Expr) -> int:
        return self.encoder.literal(condition)

    def prefer(self, lits: Iterable[int]) -> None:
        self.sat.prefer(lit for lit in lits if abs(lit) != TRUE)

    def candidate(self, conditions: Sequence[int] = (), conflicts: int | None = None) -> Assignment | None:
        """Values of the outputs and the hidden variables that satisfy what is known so far. They are not checked."""
        if len(self.lowering.derived) > self._most_derived or len(self.cnf.clauses) > self._most_clauses:
            raise GaveUp
        if self._given < len(self.lowering.derived):
            for condition in conjuncts(self.lowering.derived[self._given :]):
                self.encoder.require(self._equations.add(condition) or [condition])
            self._given = len(self.lowering.derived)
        return self.sat.values(self._variables) if self.sat.solve(conditions, conflicts) else None

    def find(self, conditions: Sequence[int] = (), conflicts: int | None = None) -> Assignment | None:
        """A checked, valid mapping under these conditions. None is a proof that there is none."""
        while (values := self.candidate(conditions, conflicts)) is not None:
            if self.lowering.accepts(values) and self._keeps_optional(values):
                self.hidden = values[len(self.agrees) :]
                return values[: len(self.agrees)]
        return None

    def block(self, mapping: Assignment) -> None:
        self.cnf.add(*[-self.takes(index, concept) for index, concept in enumerate(mapping)])

    def mappings(self, conditions: Sequence[int] = (), checked: bool = True) -> Iterator[Assignment]:
        """Each valid mapping once. They stay blocked. Unchecked ones are sound only in a complete lowering."""
        find = self.find if checked or not self.lowering.complete else self.candidate
        while (values := find(conditions)) is not None:
            yield values[: len(self.agrees)]
            self.block(values[: len(self.agrees)])

    def changes(self, mapping: Assignment) -> list[int]:
        return [index for index, concept in enumerate(self.lowering.intended) if mapping[index] != concept]

    def shrunk(self, mapping: Assignment, conditions: Sequence[int]) -> Assignment:
        """A valid mapping under the conditions that changes a subset of what this one does, minimal within a budget."""
        with suppress(GaveUp):
            while changed := self.changes(mapping):
                unchanged = [
                    lit for lit, a, b in zip(self.agrees, mapping, self.lowering.intended, strict=True) if a == b
                ]
                fewer = self.cnf.or_([self.agrees[index] for index in changed])
                smaller = self.find([*conditions, *unchanged, fewer], tuning.SHRINK_CONFLICTS)
                if smaller is None:
                    break
                mapping = smaller
        return mapping

    def closest(self, mapping: Assignment, conditions: Sequence[int]) -> Assignment:
        """A valid mapping under the conditions that changes few outputs: the fewest, if a small budget can prove it."""
        pairs = zip(self.lowering.outputs, self.lowering.intended, strict=True)
        changes = ops.add(*[ops.not_(takes(output, concept)) for output, concept in pairs])
        with suppress(GaveUp), self.budget(tuning.SHRINK_WORLDS, tuning.SHRINK_CLAUSES):
            mapping = self.shrunk(mapping, conditions)
            while (changed := len(self.changes(mapping))) > 1:
                fewer = self.literal(ops.lt(changes, ops.const(changed)))
                closer = self.find([*conditions, fewer], tuning.SHRINK_CONFLICTS)
                if closer is None:
                    break
                mapping = self.shrunk(closer, conditions)
        return mapping


def _resumed(state: dict[str, Any]) -> Search:
    search = Search.__new__(Search)
    vars(search).update(state, sat=Sat(state["encoder"]))
    return search
