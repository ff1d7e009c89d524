"""More small shortcuts from those already found, with no solver: their products and conjugates are often valid too."""

from __future__ import annotations

from collections.abc import Iterator

from rs_sat import tuning
from rs_sat.lowering.lowering import Lowering
from rs_sat.model.problem import Assignment

Move = dict[int, int]
"""For each output that changes, the output whose intended concept it takes."""


class DerivedShortcuts:
    def __init__(self, lowering: Lowering) -> None:
        self._lowering = lowering
        self._tables = [lowering.table_of(output.index) for output in lowering.outputs]
        self._owner = {pair: i for i, pair in enumerate(zip(self._tables, lowering.intended, strict=True))}
        self._from_solver: dict[int, list[Move]] = {}  # for each output, the solver's shortcuts that change it
        self._moves: dict[int, list[Move]] = {}  # the same, together with the shortcuts derived from them
        self._tried: set[frozenset[tuple[int, int]]] = set()
        self._credit = 0 if lowering.base.hidden else tuning.DERIVED_FAILURES

    def of(self, shortcut: Assignment) -> Iterator[Assignment]:
        """Combines this shortcut with earlier ones, and yields the new results that are valid and no larger."""
        intended = self._lowering.intended
        changed = [i for i, concept in enumerate(intended) if shortcut[i] != concept]
        given = {i: self._owner.get((self._tables[i], shortcut[i]), -1) for i in changed}
        if len(given) > tuning.DERIVED_CHANGES or -1 in given.values():
            return
        self._tried.add(frozenset(given.items()))
        pairs = [(given, other) for i in given for other in self._moves.get(i, ())]
        for index in (self._from_solver, self._moves):
            for i in given:
                index.setdefault(i, []).append(given)
        for first, second in pairs:
            product = _product(first, second)
            for move in (product, _product(product, first)):
                key = frozenset(move.items())
                if self._credit <= 0 or len(self._tried) > tuning.DERIVED_CHECKS:
                    return
                if 0 < len(move) <= len(second) and key not in self._tried:
                    self._tried.add(key)
                    mapping = tuple([intended[move.get(i, i)] for i in range(len(intended))])
                    valid = self._lowering.is_valid(mapping) and not self._lowering.is_harmless(mapping)
                    self._credit += 1 if valid else -1
                    if valid:
                        pairs += [(other, move) for i in move for other in self._from_solver.get(i, ())]
                        for i in move:
                            self._moves.setdefault(i, []).append(move)
                        yield mapping


def _product(first: Move, second: Move) -> Move:
    ends = {i: first.get(middle := second.get(i, i), middle) for i in first.keys() | second.keys()}
    return {i: end for i, end in ends.items() if i != end}
