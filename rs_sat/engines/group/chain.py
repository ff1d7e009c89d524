"""A permutation group as a stabiliser chain: points are fixed one after another, and the orbits' sizes multiply."""

from __future__ import annotations

from collections.abc import Callable, Iterable, Iterator, Sequence
from math import prod

from rs_sat.engines.group.points import Permutation


def compose(first: Permutation, second: Permutation) -> Permutation:
    return [first[point] for point in second]


class Chain:
    """Level k is the subgroup that fixes `order[:k]`. Its orbit holds the sources that `order[k]` has there."""

    def __init__(self, order: Sequence[int]) -> None:
        self.order = order
        self.generators: list[Permutation] = []  # the deepest first
        self.orbits: list[list[int]] = [[point] for point in order]
        self.orbit_of = [[point] for point in range(len(order))]  # under all the generators so far; lists are shared
        self.settling: dict[int, list[int]] = {}  # the points that each level moves and no deeper one does
        self._usable = [0] * len(order)  # how many of the generators belong to each level
        self._trees: dict[int, dict[int, tuple[int, Permutation]]] = {}
        self._elements: dict[tuple[int, int], Permutation] = {}

    def build(self, candidates: Callable[[int], Iterable[int]], find: Callable[[int, int], Permutation | None]) -> None:
        """`find(level, source)` gives an element of the level with that source, or proves that there is none.

        From the deepest level up, so that each generator found settles many candidates.
        """
        for level in reversed(range(len(self.order))):
            point, refuted = self.order[level], set[int]()
            for source in candidates(level):
                if self.orbit_of[source] is not self.orbit_of[point] and source not in refuted:
                    if (found := find(level, source)) is None:
                        refuted.update(self.orbit_of[source])
                    else:
                        self._add(level, found)
            self.orbits[level] = [point, *sorted(set(self.orbit_of[point]) - {point})]
            self._usable[level] = len(self.generators)

    def _add(self, level: int, generator: Permutation) -> None:
        self.generators.append(generator)
        first_moved = [p for p, source in enumerate(generator) if p != source and len(self.orbit_of[p]) == 1]
        self.settling.setdefault(level, []).extend(first_moved)
        for point, source in enumerate(generator):
            small, large = sorted((self.orbit_of[point], self.orbit_of[source]), key=len)
            if small is not large:
                large += small
                for member in small:
                    self.orbit_of[member] = large

    def generators_from(self, level: int) -> list[Permutation]:
        return self.generators[: self._usable[level]] if level < len(self.order) else []

    def size(self, level: int = 0) -> int:
        return prod(map(len, self.orbits[level:]))

    def element(self, level: int, source: int) -> Permutation:
        """An element of the level that gives its point this source."""
        point = self.order[level]
        if source == point:
            return list(range(len(self.order)))
        if (level, source) not in self._elements:
            parent, generator = self._tree(level)[source]
            self._elements[level, source] = compose(generator, self.element(level, parent))
        return self._elements[level, source]

    def _tree(self, level: int) -> dict[int, tuple[int, Permutation]]:
        if level not in self._trees:
            tree: dict[int, tuple[int, Permutation]] = {}
            reached = [self.order[level]]
            for point in reached:
                for generator in self.generators_from(level):
                    if (source := generator[point]) not in tree and source != reached[0]:
                        tree[source] = point, generator
                        reached.append(source)
            self._trees[level] = tree
        return self._trees[level]

    def coset(
        self, start: Permutation, allowed: Callable[[int, int], object], end: int | None = None
    ) -> Iterator[Permutation]:
        """The elements of `start` times the group in which each pair of a source and its point is allowed.

        Given an `end`, only one from each coset of that level's subgroup.
        """
        levels = [level for level, orbit in enumerate(self.orbits[:end]) if len(orbit) > 1]
        ends = [*levels, len(self.order)]

        def descend(depth: int, element: Permutation, checked: int) -> Iterator[Permutation]:
            if all(allowed(element[point], point) for point in self.order[checked : ends[depth]]):
                if depth == len(levels):
                    yield element
                    return
                level = levels[depth]
                for source in self.orbits[level]:
                    if allowed(element[source], self.order[level]):
                        yield from descend(depth + 1, compose(element, self.element(level, source)), level + 1)

        return descend(0, start, 0)
