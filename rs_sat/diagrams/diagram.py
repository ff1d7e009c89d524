"""Layered decision diagrams: one layer a variable, one node for each distinct thing that is left to decide."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from itertools import chain, product, repeat
from operator import itemgetter

from rs_sat import tuning
from rs_sat.model import ops
from rs_sat.model.expr import Expr, Value, Variable, indices

Edges = tuple[tuple[int, int], ...]
"""A node: pairs of a node of the next layer and the values that lead there, as a mask over the domain."""


@dataclass(frozen=True)
class Diagram:
    """Each path from node 0 of the first layer to a leaf is a solution. There are no dead ends.

    A leaf holds the values of the observed expressions. With no solution there is no node and no leaf.
    """

    variables: Sequence[Variable]
    layers: Sequence[Sequence[Edges]]
    leaves: Sequence[tuple[Value, ...]]

    def arrivals(self) -> Iterator[list[int]]:
        """For each layer and then the leaves, the number of paths into each node."""
        paths = [1] if self.leaves else []
        yield paths
        for layer, below in zip(self.layers, [*self.layers[1:], self.leaves], strict=False):
            paths, above = [0] * len(below), paths
            for ways, edges in zip(above, layer, strict=True):
                for child, mask in edges:
                    paths[child] += ways * mask.bit_count()
            yield paths

    def histogram(self) -> dict[tuple[Value, ...], int]:
        """The number of solutions with each leaf."""
        *_, paths = self.arrivals()
        return dict(zip(self.leaves, paths, strict=True))

    def count(self) -> int:
        return sum(self.histogram().values())

    def solutions(self) -> Iterator[tuple[Value, ...]]:
        """Each solution once, in the order of `variables`. The endings of the last layers are built only once."""
        depth = len(self.layers)
        endings: list[list[tuple[Value, ...]]] = [[()] for _ in self.leaves]
        while depth:
            layer = self.layers[depth - 1]
            if (
                sum(mask.bit_count() * len(endings[child]) for edges in layer for child, mask in edges)
                > tuning.SHARED_ENDINGS
            ):
                break
            depth -= 1
            endings = [
                [
                    (value, *end)
                    for child, mask in edges
                    for value in self._values(depth, mask)
                    for end in endings[child]
                ]
                for edges in layer
            ]
        if not depth or not self.leaves:
            return chain.from_iterable(endings)
        return chain.from_iterable(map(start.__add__, endings[node]) for start, node in self._beginnings(depth))

    def assignments(self) -> Iterator[tuple[Value, ...]]:
        """Each solution once, in the order of the variables' indices."""
        places = sorted(range(len(self.variables)), key=lambda place: self.variables[place].index)
        return self.solutions() if places == sorted(places) else map(itemgetter(*places), self.solutions())

    def as_condition(self) -> Expr:
        """An expression that holds on just the solutions, and is about as large as the diagram."""
        below = [ops.TRUE] * len(self.leaves)
        for variable, layer in zip(reversed(self.variables), reversed(self.layers), strict=True):
            places = range(len(variable.domain))
            below = [
                ops.select(
                    ops.table(
                        variable, [next((i for i, (_, m) in enumerate(edges, 1) if m >> p & 1), 0) for p in places]
                    ),
                    [ops.FALSE, *[below[child] for child, _ in edges]],
                )
                for edges in layer
            ]
        return below[0] if below else ops.FALSE

    def _values(self, depth: int, mask: int) -> list[Value]:
        return [self.variables[depth].domain[place] for place in indices(mask)]

    def _beginnings(self, end: int) -> Iterator[tuple[tuple[Value, ...], int]]:
        """The values along each path through the first layers, and the node that it reaches."""
        path: list[list[Value]] = []
        stack = [iter(self.layers[0][0])]
        while stack:
            depth = len(stack) - 1
            for child, mask in stack[-1]:
                path[depth:] = [self._values(depth, mask)]
                if depth + 1 < end:
                    stack.append(iter(self.layers[depth + 1][child]))
                    break
                yield from zip(product(*path), repeat(child))
            else:
                stack.pop()


def reduced(
    variables: Sequence[Variable], layers: list[list[Edges]], leaves: Sequence[tuple[Value, ...]], counted: int
) -> Diagram:
    """Drops dead ends and merges equal nodes. From layer `counted` on, all that matters is whether a path exists."""
    distinct = {leaf: i for i, leaf in enumerate(dict.fromkeys(leaves))}
    renamed: list[int | None] = [distinct[leaf] for leaf in leaves]
    kept: list[list[Edges]] = []
    while layers:
        nodes: dict[Edges, int] = {}
        below, renamed = renamed, []
        for edges in layers.pop():
            masks: dict[int, int] = {}
            for old, mask in edges:
                child = below[old]
                if child is not None:
                    masks[child] = masks.get(child, 0) | mask
            merged = tuple(sorted(masks.items())) if len(layers) < counted else ()
            renamed.append(nodes.setdefault(merged, len(nodes)) if masks else None)
        if len(layers) < counted:
            kept.append(list(nodes))
    return Diagram(variables[:counted], kept[::-1], list(distinct))
