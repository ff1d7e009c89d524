"""A growing list of clauses, and logic gates that return a literal equivalent to their result."""

from __future__ import annotations

from collections.abc import Iterable, Sequence
from itertools import combinations
from typing import Any

from rs_sat import tuning
from rs_sat.errors import Declined

TRUE, FALSE = 1, -1


class Cnf:
    """Variable 1 is always true, so constants are literals like any other."""

    def __init__(self) -> None:
        self.top = 1
        self.clauses: list[list[int]] = [[TRUE]]
        self.calls: list[Any] = []  # of oracles, each with a literal that only `Sat` holds to its meaning
        self._gates: dict[object, int] = {}

    @property
    def whole(self) -> list[list[int]]:
        """The clauses, for a reader that takes them to say everything. It is turned away if they do not."""
        if self.calls:
            raise Declined(f"it needs every rule as clauses, and {self.calls[0].oracle.title} is too large for that")
        return self.clauses

    def fresh(self) -> int:
        self.top += 1
        return self.top

    def add(self, *lits: int) -> None:
        """Adds a clause. It is never stored empty, which some counters misread."""
        if TRUE not in lits:
            self.clauses.append([lit for lit in lits if lit != FALSE] or [FALSE])

    def and_(self, lits: Iterable[int]) -> int:
        inputs = frozenset(lits) - {TRUE}
        if len(inputs) < 2:
            return next(iter(inputs), TRUE)
        if FALSE in inputs or any(-lit in inputs for lit in inputs):
            return FALSE
        gate = self._gates.get(inputs)
        if gate is None:
            gate = self._gates[inputs] = self.fresh()
            self.clauses += [[-gate, lit] for lit in inputs]
            self.clauses.append([gate, *[-lit for lit in inputs]])
        return gate

    def or_(self, lits: Iterable[int]) -> int:
        return -self.and_([-lit for lit in lits])

    def xor(self, a: int, b: int) -> int:
        sign = 1 if (a > 0) == (b > 0) else -1
        a, b = sorted((abs(a), abs(b)))
        if a in (b, TRUE):
            return sign * (FALSE if a == b else -b)
        gate = self._gates.get((a, b))
        if gate is None:
            gate = self._gates[a, b] = self.fresh()
            self.clauses += [[-gate, a, b], [-gate, -a, -b], [gate, -a, b], [gate, a, -b]]
        return sign * gate

    def majority(self, a: int, b: int, c: int) -> int:
        for fixed, others in ((a, (b, c)), (b, (a, c)), (c, (a, b))):
            if abs(fixed) == TRUE:
                return self.or_(others) if fixed == TRUE else self.and_(others)
        gate = self.fresh()
        for x, y in ((a, b), (a, c), (b, c)):
            self.clauses += [[gate, -x, -y], [-gate, x, y]]
        return gate

    def choose(self, selectors: Sequence[int], options: Sequence[int]) -> int:
        """The option whose selector holds. Exactly one selector does."""
        if len(set(options)) == 1:
            return options[0]
        gate = self.fresh()
        for selector, option in zip(selectors, options, strict=True):
            self.add(-selector, -option, gate)
            self.add(-selector, option, -gate)
        return gate

    def two_of(self, lits: Sequence[int]) -> int:
        """Whether at least two of the literals hold."""
        if len(lits) <= 4:
            return self.or_([self.and_(pair) for pair in combinations(lits, 2)])
        seen, clashes = FALSE, []
        for lit in lits:
            clashes.append(self.and_((seen, lit)))
            seen = self.or_((seen, lit))
        return self.or_(clashes)

    def at_most_one(self, lits: Sequence[int]) -> None:
        lits = [lit for lit in lits if lit != FALSE]
        if len(lits) <= tuning.PAIRWISE_LITERALS:
            self.clauses += [[-a, -b] for a, b in combinations(lits, 2) if a != -b]
            return
        # Chen's product encoding: two true literals would differ in their row or in their column.
        width = int(len(lits) ** 0.5)
        self.at_most_one([self.or_(lits[i : i + width]) for i in range(0, len(lits), width)])
        self.at_most_one([self.or_(lits[i::width]) for i in range(width)])

    def exactly_one(self, lits: Sequence[int]) -> None:
        self.add(*lits)
        self.at_most_one(lits)

    def one_hot(self, size: int) -> list[int]:
        """`size` new literals, of which exactly one holds. Two need only one variable."""
        if size == 1:
            return [TRUE]
        if size == 2:
            return [-self.fresh(), self.top]
        lits = [self.fresh() for _ in range(size)]
        self.exactly_one(lits)
        return lits
