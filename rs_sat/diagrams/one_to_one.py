"""The one-to-one solutions of diagrams as NumPy arrays, from which come draws by rank, and marginals.

The quick ways to count them subtract, and a negative term gives no solution to draw. Here every term is positive. A
state is a node, together with how many concepts of each class are taken. One pass forwards finds the states, and one
backwards counts the ways to finish from each. Numbers that could pass 62 bits stay Python integers.
"""

from __future__ import annotations

from collections import Counter
from collections.abc import Iterator, Sequence
from functools import reduce
from math import perm, prod
from operator import or_
from random import Random
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from rs_sat import tuning
from rs_sat.diagrams.budget import Budget
from rs_sat.diagrams.classes import classes_of, edge_masks
from rs_sat.diagrams.diagram import Diagram
from rs_sat.diagrams.frontier import in_frontier_order
from rs_sat.errors import GaveUp
from rs_sat.model.expr import Value, Variable, indices

Array = NDArray[Any]


class _Pool(NamedTuple):
    """A class of concepts. Those of a `group` are used up, and counted in the state's digit with this `unit`."""

    mask: int
    values: list[Value]
    group: int | None = None
    unit: int = 0

    def taken(self, states: Array) -> Array:
        return np.asarray(states // self.unit % (len(self.values) + 1))


class _Step(NamedTuple):
    """One layer: for each pool that it draws on, the child of each node or -1; and the pools that it names last."""

    variable: Variable
    children: dict[int, Array]
    forgotten: list[int]


class OneToOne:
    """Raises GaveUp if the states are too many. There must be a solution."""

    def __init__(self, diagrams: Sequence[Diagram], groups: Sequence[Sequence[int]], budget: Budget) -> None:
        self._group_of = {member: g for g, group in enumerate(groups) for member in group}
        self._nodes = max([len(layer) for diagram in diagrams for layer in diagram.layers])
        self._pools: list[_Pool] = []
        # An output that may take any concept has as many left whatever the others take, so it needs no state.
        self._free: list[list[int]] = []
        variables = {variable.index: variable for diagram in diagrams for variable in diagram.variables}
        unit, most = self._nodes, prod(len(v.domain) for v in variables.values() if v.index not in self._group_of)
        for g, group in enumerate(groups):
            masks, domain = edge_masks(diagrams, set(group)), variables[group[0]].domain
            concepts = reduce(or_, masks)
            alone = {d.variables[0].index for d in diagrams if list(map(list, d.layers)) == [[((0, concepts),)]]}
            self._free.append([member for member in group if member in alone])
            most *= perm(concepts.bit_count(), len(group) - len(self._free[g]))
            for mask in classes_of(masks):
                self._pools.append(_Pool(mask, [domain[place] for place in indices(mask)], g, unit))
                unit *= mask.bit_count() + 1
        free = [member for members in self._free for member in members]
        bound = [d for d in diagrams if d.variables and d.variables[0].index not in free]
        self._steps = self._laid_out(self._ordered(bound, unit // self._nodes, budget), budget)
        self.scope = [step.variable.index for step in self._steps] + free
        self._states = self._reached(np.zeros(1, _wide_enough(2 * unit)), budget)
        self._ways = self._completions(_wide_enough(min(most, prod(diagram.count() for diagram in bound))))

    def _named(self, variable: Variable, masks: set[int]) -> list[int]:
        group, named = self._group_of.get(variable.index, -1), reduce(or_, masks)
        return [p for p, pool in enumerate(self._pools) if pool.group == group and pool.mask & named]

    def _ordered(self, diagrams: list[Diagram], tallies: int, budget: Budget) -> list[Diagram]:
        """The widest diagram comes first, while few concepts are taken. With many classes, few stay open at a time."""
        if tallies <= tuning.SIEVE_TERMS:
            return sorted(diagrams, key=lambda diagram: -max(map(len, diagram.layers)))
        named = [
            (d, [sum(1 << p for p in self._named(v, edge_masks([d], {v.index}))) for v in d.variables])
            for d in diagrams
        ]
        return [diagram for diagram, _ in in_frontier_order(named, budget)]

    def _laid_out(self, diagrams: Sequence[Diagram], budget: Budget) -> list[_Step]:
        steps: list[_Step] = []
        last: dict[int, _Step] = {}
        for variable, layer in [pair for d in diagrams for pair in zip(d.variables, d.layers, strict=True)]:
            masks = {mask for edges in layer for _, mask in edges}
            step = _Step(variable, {}, [])
            steps.append(step)
            if variable.index in self._group_of:
                pools = self._named(variable, masks)
                last |= dict.fromkeys(pools, step)
            else:
                first = len(self._pools)
                self._pools += [_Pool(m, [variable.domain[i] for i in indices(m)]) for m in classes_of(masks)]
                pools = list(range(first, len(self._pools)))
            budget.spend(len(pools) * (20 + len(layer)))
            for p in pools:
                own = self._pools[p].mask
                step.children[p] = np.array([next((c for c, mask in edges if mask & own), -1) for edges in layer])
        for p, step in last.items():
            step.forgotten.append(p)
        return steps

    def _moves(self, step: _Step, states: Array) -> Iterator[tuple[int, Array, Array, Array]]:
        """For each pool: the states that can draw on it, how many concepts each has left, and where it goes."""
        nodes = (states % self._nodes).astype(np.intp)
        kept = states - nodes
        for p in step.forgotten:
            kept = kept - self._pools[p].taken(states) * self._pools[p].unit
        for p, children in step.children.items():
            pool, child = self._pools[p], children[nodes]
            left = len(pool.values) - (pool.taken(states).astype(np.int64) if pool.unit else np.zeros_like(child))
            able = np.flatnonzero((child >= 0) & (left > 0))
            yield p, able, left[able], kept[able] + child[able] + (0 if p in step.forgotten else pool.unit)

    def _reached(self, start: Array, budget: Budget) -> list[Array]:
        states = [start]
        for step in self._steps:
            moves = len(states[-1]) * len(step.children)
            budget.spend(moves * (2 if start.dtype == object else 1 / 20))
            if sum(map(len, states)) + moves / 4 > tuning.SIEVE_STATES:
                raise GaveUp
            following = np.sort(np.concatenate([to for *_, to in self._moves(step, states[-1])]))
            states.append(following[np.diff(following, prepend=-1) != 0])
        return states

    def _completions(self, dtype: type) -> list[Array]:
        ways: list[Array] = [np.ones(len(self._states[-1]), dtype)]
        for depth in reversed(range(len(self._steps))):
            here: Array = np.zeros(len(self._states[depth]), dtype)
            for _, able, left, to in self._moves(self._steps[depth], self._states[depth]):
                here[able] += left * ways[-1][np.searchsorted(self._states[depth + 1], to)]
            ways.append(here)
        return ways[::-1]

    def marginals(self) -> dict[int, Counter[Value]]:
        """For each variable, the number of solutions with each value. The values of a pool all have the same."""
        found: dict[int, dict[int, int]] = {}  # by variable and pool, before the free outputs are placed
        arrivals = np.ones(1, self._ways[0].dtype)
        for depth, step in enumerate(self._steps):
            following, found[step.variable.index] = np.zeros_like(self._ways[depth + 1]), {}
            for p, able, left, to in self._moves(step, self._states[depth]):
                ways, places = arrivals[able] * left, np.searchsorted(self._states[depth + 1], to)
                np.add.at(following, places, ways)
                found[step.variable.index][p] = int((ways * self._ways[depth + 1][places]).sum())
            arrivals = following
        total, placements, spare = int(self._ways[0][0]), 1, dict[int, int]()
        for g, free in enumerate(self._free):
            pools = {p: len(pool.values) for p, pool in enumerate(self._pools) if pool.group == g}
            others = [ways for index, ways in found.items() if self._group_of.get(index) == g]
            unused = {p: total * size - sum(ways.get(p, 0) for ways in others) for p, size in pools.items()}
            placements *= perm(room := sum(pools.values()) - len(others), len(free))
            found |= dict.fromkeys(free, unused)
            spare |= dict.fromkeys(free, room)  # a free output takes each unused concept equally often
        return {
            index: Counter(
                {
                    value: number * placements // (len(self._pools[p].values) * spare.get(index, 1))
                    for p, number in ways.items()
                    for value in self._pools[p].values
                }
            )
            for index, ways in found.items()
        }

    def draws(self, random: Random) -> Iterator[tuple[Value, ...]]:
        """Endless solutions, in the order of `scope`."""
        size, total = 1, int(self._ways[0][0])
        while True:
            ranks = np.array([random.randrange(total) for _ in range(size)], self._ways[0].dtype)
            for pools, places in zip(*self._paths(ranks), strict=True):
                left = [pool.values.copy() if pool.unit else pool.values for pool in self._pools]
                row = [
                    left[p].pop(place) if self._pools[p].unit else left[p][place]
                    for p, place in zip(pools, places, strict=True)
                ]
                for g, free in enumerate(self._free):
                    unused = [v for pool, rest in zip(self._pools, left, strict=True) if pool.group == g for v in rest]
                    row += random.sample(unused, len(free))
                yield tuple(row)
            size = min(8 * size, tuning.RANKS_AT_ONCE)

    def _paths(self, ranks: Array) -> tuple[list[list[int]], list[list[int]]]:
        """For each rank and each step, the pool that is drawn on and the place among the concepts left in it."""
        pools, places = np.zeros((2, len(ranks), len(self._steps)), np.intp)
        states = self._states[0].repeat(len(ranks))
        for depth, step in enumerate(self._steps):
            waiting, following = np.ones(len(ranks), bool), states.copy()
            for p, able, left, to in self._moves(step, states):
                ways = left * self._ways[depth + 1][np.searchsorted(self._states[depth + 1], to)]
                ways[~waiting[able]] = 0
                takes = ranks[able] < ways
                chosen = able[takes]
                ranks[able[~takes]] -= ways[~takes]
                pools[chosen, depth], places[chosen, depth] = p, ranks[chosen] % left[takes]
                ranks[chosen] //= left[takes]
                following[chosen], waiting[chosen] = to[takes], False
            states = following
        return pools.tolist(), places.tolist()


def _wide_enough(most: int) -> type:
    return object if most >> 62 else np.int64
