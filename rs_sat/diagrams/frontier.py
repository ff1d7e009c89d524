"""Counting one-to-one solutions by carrying, along the diagrams, how many concepts of each class are taken.

Two things keep the states few. A class that no later edge names is forgotten. And an edge that allows nearly every
concept is read as "any concept" minus "one of the others", as in a rook polynomial; the outputs that took "any" are
placed at the end, by a falling factorial.
"""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Sequence
from math import perm

from rs_sat import tuning
from rs_sat.diagrams.budget import Budget
from rs_sat.diagrams.classes import classes_of, edge_masks
from rs_sat.diagrams.diagram import Diagram
from rs_sat.errors import GaveUp

Transition = tuple[int, int, int, int]
"""A counter's shift and mask within a state, the size of its class (0 for "any"), and a sign."""


class _Counters:
    """The counters of one group, packed into an integer from bit `start` on."""

    def __init__(self, diagrams: Sequence[Diagram], group: Sequence[int], start: int) -> None:
        masks = edge_masks(diagrams, set(group))
        self.outputs = len(group)
        self.concepts = 0
        self._any = (start, (1 << self.outputs.bit_length()) - 1)
        self.end = start + self.outputs.bit_length()
        fields = {}
        for members in classes_of(masks):
            size = members.bit_count()
            fields[members] = (self.end, (1 << size.bit_length()) - 1, size)
            self.end += size.bit_length()
            self.concepts += size
        self.moves: dict[int, list[Transition]] = {}
        for mask in masks:
            inside = [(*field, 1) for members, field in fields.items() if members & mask]
            outside = [(*field, -1) for members, field in fields.items() if not members & mask]
            self.moves[mask] = [(*self._any, 0, 1), *outside] if len(outside) < len(inside) else inside

    def named(self, mask: int) -> int:
        """The bits of the class counters that an edge reads."""
        return sum(field << shift for shift, field, size, _ in self.moves[mask] if size)

    def placements(self, state: int) -> int:
        anywhere = state >> self._any[0] & self._any[1]
        return perm(self.concepts - self.outputs + anywhere, anywhere)


def count_by_frontier(diagrams: Sequence[Diagram], groups: Sequence[Sequence[int]], budget: Budget) -> int:
    counters: list[_Counters] = []
    for group in groups:
        counters.append(_Counters(diagrams, group, counters[-1].end if counters else 0))
    if any(counter.concepts < counter.outputs for counter in counters):
        return 0
    counters_of = {member: counter for group, counter in zip(groups, counters, strict=True) for member in group}

    def named(diagram: Diagram) -> list[int]:
        bits = [0] * len(diagram.layers)
        for depth, (variable, layer) in enumerate(zip(diagram.variables, diagram.layers, strict=True)):
            if counter := counters_of.get(variable.index):
                for mask in {mask for edges in layer for _, mask in edges}:
                    bits[depth] |= counter.named(mask)
        return bits

    steps = [
        step
        for diagram, bits in in_frontier_order([(diagram, named(diagram)) for diagram in diagrams], budget)
        for step in zip(diagram.variables, diagram.layers, bits, strict=True)
    ]
    keeps, later = [], 0
    for _, _, bits in reversed(steps):
        keeps.append(~(bits & ~later))
        later |= bits

    states: dict[int, dict[int, int]] = {0: {0: 1}}
    for (variable, layer, _), keep in zip(steps, reversed(keeps), strict=True):
        counter = counters_of.get(variable.index)
        following: dict[int, dict[int, int]] = defaultdict(lambda: defaultdict(int))
        for node, ways_of in states.items():
            for child, mask in layer[node]:
                target = following[child]
                if counter is None:
                    budget.spend(len(ways_of) / 3)
                    for state, ways in ways_of.items():
                        target[state] += ways * mask.bit_count()
                    continue
                for shift, field, size, sign in counter.moves[mask]:
                    budget.spend(1 + len(ways_of) / 3)
                    for state, ways in ways_of.items():
                        if free := size - (state >> shift & field) if size else 1:
                            target[(state + (1 << shift)) & keep] += sign * free * ways
                    if len(target) > tuning.FRONTIER_STATES:
                        raise GaveUp
        states = following
        if sum(map(len, states.values())) > tuning.FRONTIER_STATES:
            raise GaveUp
    total = 0
    for state, ways in states.get(0, {}).items():
        for each in counters:
            ways *= each.placements(state)
        total += ways
    return total


def in_frontier_order(parts: list[tuple[Diagram, list[int]]], budget: Budget) -> list[tuple[Diagram, list[int]]]:
    """Orders diagrams greedily: next is the one that opens the fewest counters, then that reads the most open ones."""
    waiting = {}
    for position, (_, bits) in enumerate(parts):
        waiting[position] = 0
        for mask in bits:
            waiting[position] |= mask
    order = [position for position, mask in waiting.items() if not mask]
    waiting = {position: mask for position, mask in waiting.items() if mask}
    opened = 0
    while waiting:
        budget.spend(len(waiting) / 4)
        scores = {p: (mask & ~opened).bit_count() - (mask & opened).bit_count() for p, mask in waiting.items()}
        order.append(min(scores, key=scores.__getitem__))
        opened |= waiting.pop(order[-1])
    return [parts[position] for position in order]
