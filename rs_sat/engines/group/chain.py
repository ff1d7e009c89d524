"""A permutation group as a stabiliser chain: points are fixed one after another, and the orbits' sizes multiply."""

from __future__ import annotations

from collections.abc import Callable, Iterable, Iterator, Sequence
from math import prod

from rs_sat.engines.group.points import Permutation

Clique = list[Sequence[int]]
"""Disjoint sets of points. For any two of them, some element of the group moves their points and no others."""


class Shuffle(dict[int, int]):
    """A permutation that lists only the points that it moves, so that a large group has small generators."""

    def __missing__(self, point: int) -> int:
        return point

    @classmethod
    def of(cls, permutation: Permutation) -> Shuffle:
        return cls({point: source for point, source in enumerate(permutation) if point != source})


def compose(first: Permutation | Shuffle, second: Permutation) -> Permutation:
    return [first[point] for point in second]


class Chain:
    """Level k is the subgroup that fixes `order[:k]`. Its orbit holds the sources that `order[k]` has there."""

    def __init__(self, order: Sequence[int]) -> None:
        self.order = order
        self.generators: list[Shuffle] = []  # the deepest first
        self.cliques: list[Clique] = []  # those that are known
        self.orbits: list[list[int]] = [[point] for point in order]
        self.orbit_of = [[point] for point in range(len(order))]  # under all the generators so far; lists are shared
        self.settling: dict[int, list[int]] = {}  # the points that each level moves and no deeper one does
        self._usable = [0] * len(order)  # how many of the generators belong to each level
        self._trees: dict[int, dict[int, tuple[int, Shuffle]]] = {}
        self._elements: dict[tuple[int, int], Permutation] = {}

    def build(
        self, candidates: Callable[[int], Iterable[int]], find: Callable[[int, int], Permutation | Shuffle | None]
    ) -> None:
        """`find(level, source)` gives an element of the level with that source, or proves that there is none.

        From the deepest level up, so that each generator found settles many candidates.
        """
        for level in reversed(range(len(self.order))):
            point, refuted = self.order[level], set[int]()
            for source in candidates(level):
                if self.orbit_of[source] is not self.orbit_of[point] and source not in refuted:
                    found = find(level, source)
                    if found is None:
                        refuted.update(self.orbit_of[source])
                    else:
                        self._add(level, found if isinstance(found, Shuffle) else Shuffle.of(found))
            self.orbits[level] = [point, *sorted(set(self.orbit_of[point]) - {point})]
            self._usable[level] = len(self.generators)

    def _add(self, level: int, generator: Shuffle) -> None:
        self.generators.append(generator)
        first_moved = sorted(point for point in generator if len(self.orbit_of[point]) == 1)
        self.settling.setdefault(level, []).extend(first_moved)
        for point, source in generator.items():
            small, large = sorted((self.orbit_of[point], self.orbit_of[source]), key=len)
            if small is not large:
                large += small
                for member in small:
                    self.orbit_of[member] = large

    def generators_from(self, level: int) -> list[Shuffle]:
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

    def _tree(self, level: int) -> dict[int, tuple[int, Shuffle]]:
        if level not in self._trees:
            tree: dict[int, tuple[int, Shuffle]] = {}
            movers: dict[int, list[Shuffle]] = {}
            for generator in self.generators_from(level):
                for point in generator:
                    movers.setdefault(point, []).append(generator)
            reached = [self.order[level]]
            for point in reached:
                for generator in movers.get(point, ()):
                    source = generator[point]
                    if source not in tree and source != reached[0]:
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

        def children(depth: int, element: Permutation) -> Iterator[Permutation]:
            level = levels[depth]
            point = self.order[level]
            decided = [*self.order[level + 1 : ends[depth + 1]], *self.settling.get(level, ())]
            for source in self.orbits[level]:
                if allowed(element[source], point):
                    child = element if source == point else compose(element, self.element(level, source))
                    if all(allowed(child[other], other) for other in decided):
                        yield child

        # A stack stands in for recursion, since a chain may have thousands of levels.
        stack = [iter([start])] if all(allowed(start[point], point) for point in self.order[: ends[0]]) else []
        while stack:
            element = next(stack[-1], None)
            if element is None:
                stack.pop()
            elif len(stack) > len(levels):
                yield element
            else:
                stack.append(children(len(stack) - 1, element))
