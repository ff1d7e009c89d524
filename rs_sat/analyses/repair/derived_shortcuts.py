"""More small shortcuts from those already found, with no solver: their products and conjugates are often valid too."""

from __future__ import annotations

from collections.abc import Iterator

from rs_sat import tuning
from rs_sat.lowering.lowering import Lowering
from rs_sat.model.problem import Assignment

Borrowing = dict[int, int]
"""For each output that changes, the output whose intended concept it takes."""


class DerivedShortcuts:
    def __init__(self, lowering: Lowering) -> None:
        self._lowering = lowering
        self._tables = [lowering.table_of(output.index) for output in lowering.outputs]
        self._owner = {pair: i for i, pair in enumerate(zip(self._tables, lowering.intended, strict=True))}
        self._from_solver: dict[int, list[Borrowing]] = {}  # for each output, the solver's shortcuts that change it
        self._known: dict[int, list[Borrowing]] = {}  # the same, together with the shortcuts derived from them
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
        pairs = [(given, other) for i in given for other in self._known.get(i, ())]
        for index in (self._from_solver, self._known):
            for i in given:
                index.setdefault(i, []).append(given)
        for first, second in pairs:
            product = _product(first, second)
            for derived in (product, _product(product, first)):
                key = frozenset(derived.items())
                if self._credit <= 0 or len(self._tried) > tuning.DERIVED_CHECKS:
                    return
                if 0 < len(derived) <= len(second) and key not in self._tried:
                    self._tried.add(key)
                    mapping = tuple([intended[derived.get(i, i)] for i in range(len(intended))])
                    valid = self._lowering.is_valid(mapping) and not self._lowering.acceptable.includes(mapping)
                    self._credit += 1 if valid else -1
                    if valid:
                        pairs += [(other, derived) for i in derived for other in self._from_solver.get(i, ())]
                        for i in derived:
                            self._known.setdefault(i, []).append(derived)
                        yield mapping


def _product(first: Borrowing, second: Borrowing) -> Borrowing:
    middles = {i: second.get(i, i) for i in first.keys() | second.keys()}
    ends = {i: first.get(middle, middle) for i, middle in middles.items()}
    return {i: end for i, end in ends.items() if i != end}
