"""The peers' input for training on every world that satisfies some clauses, with a table for each concept.

No world is listed. The tables break a clause if some world makes them predict all its literals false. So a narrow
clause is written once for each way in which the worlds set its own concepts, and a wide one as a small circuit that
follows the decision diagram of those ways. This does part of the count for the peers, before their clock starts.
"""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from functools import cache, reduce
from operator import and_, or_

from oxidd.bdd import BDDFunction, BDDManager

Clause = Sequence[int]
NARROW = 6


class Lifted:
    """Clauses whose first `entries` variables are the entries of the tables. They determine all the others."""

    def __init__(self, concepts: int, clauses: Sequence[Clause], narrow: int = NARROW) -> None:
        manager = BDDManager(2**22, 2**18, 1)
        self._bits = {index + 1: manager.var(index) for index in manager.add_vars(concepts)}
        self.entries = self.top = 2 * concepts
        self.clauses: list[Clause] = []
        worlds = reduce(and_, [reduce(or_, map(self._literal, clause)) for clause in clauses])
        for clause in (sorted(clause, key=abs) for clause in clauses):
            others = [bit for concept, bit in self._bits.items() if concept not in map(abs, clause)]
            ways = worlds.exists(reduce(and_, others, manager.true()))
            self.clauses += self._listed(clause, ways) if len(clause) <= narrow else [[self._kept(clause, ways)]]

    def _literal(self, lit: int) -> BDDFunction:
        return self._bits[lit] if lit > 0 else ~self._bits[-lit]

    def _branches(self, lit: int, ways: BDDFunction) -> Iterator[tuple[int, BDDFunction]]:
        """For each true value that the literal's concept can have: the literal as predicted, and the ways to go on."""
        bit = self._bits[abs(lit)]
        for entry, value in enumerate((~bit, bit), 2 * abs(lit) - 1):
            if (rest := (ways & value).exists(bit)).satisfiable():
                yield (entry if lit > 0 else -entry), rest

    def _listed(self, clause: Clause, ways: BDDFunction) -> list[Clause]:
        if not clause:
            return [[]]
        return [[lit, *end] for lit, rest in self._branches(clause[0], ways) for end in self._listed(clause[1:], rest)]

    def _kept(self, clause: Clause, ways: BDDFunction) -> int:
        @cache
        def kept(start: int, ways: BDDFunction) -> int:
            branches, last = self._branches(clause[start], ways), start + 1 == len(clause)
            return self._and([lit if last else -self._and([-lit, -kept(start + 1, rest)]) for lit, rest in branches])

        return kept(0, ways)

    def _and(self, lits: Sequence[int]) -> int:
        if len(lits) == 1:
            return lits[0]
        self.top += 1
        self.clauses += [[self.top, *[-lit for lit in lits]], *[[-self.top, lit] for lit in lits]]
        return self.top

    def cnf(self) -> str:
        lines = [["c ind", *range(1, self.entries + 1)], *self.clauses]
        return f"p cnf {self.top} {len(self.clauses)}\n" + "".join(f"{' '.join(map(str, line))} 0\n" for line in lines)

    def asp(self) -> str:
        bodies = (", ".join(f"not v({lit})" if lit > 0 else f"v({-lit})" for lit in each) for each in self.clauses)
        return f"{{ v(1..{self.top}) }}.\n" + "".join(f":- {body}.\n" for body in bodies)
