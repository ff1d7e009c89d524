"""How many mappings permute the points in a given way, once pins and annotations have had their say."""

from __future__ import annotations

from collections import Counter
from collections.abc import Iterator, Sequence
from itertools import permutations, product
from math import factorial, prod

from rs_sat.errors import GaveUp
from rs_sat.model.expr import Value
from rs_sat.model.presolve import presolve
from rs_sat.model.problem import Assignment
from rs_sat.structure.budget import Budget
from rs_sat.symmetry.chain import Chain, compose
from rs_sat.symmetry.points import Permutation, Points
from rs_sat.task.space import TaskSpace

Choices = list[tuple[int, Sequence[Value]]]
"""Outputs, and the concepts that each may take."""


class Weights:
    """The number of mappings is a product with one factor for each point and its source."""

    def __init__(self, space: TaskSpace, points: Points) -> None:
        task, layout = space.task, space.layout
        self._points, self._bijective = points, task.mappings == "bijective"
        conditions = [constraint.expr for constraint in space.stated]
        self._shown: dict[int, set[tuple[Value, ...]]] = {}  # under `permuted`, the worlds that annotate each slot
        for annotation in task.annotated:
            if task.architecture == "permuted":
                for slot in annotation.slots:
                    self._shown.setdefault(slot, set()).add(annotation.world)
            else:
                conditions += space.annotating(annotation)
        system = presolve(layout.outputs, conditions)
        if system.conditions or system.groups:
            raise GaveUp("a constraint ties several outputs together")
        sizes = [mask.bit_count() for mask in system.allowed]
        self._allowed = {o.index: set(system.values(o.index)) for o in layout.outputs if sizes[o.index] < len(o.domain)}
        self._known: dict[tuple[int, int], int] = {}

    def order(self) -> list[int]:
        """The points, restricted ones first, since their choices then prune at once. A slot leads its classes."""
        points, layout = self._points, self._points.layout

        def loose(point: int) -> bool:
            slot, values = points[point]
            outputs = [layout.entries[slot][value] for value in values] or [slot]
            return slot not in self._shown and self._allowed.keys().isdisjoint(outputs)

        blocks = [[point] for point in range(len(points))]
        if layout.rewires:
            blocks = [[slot, *sorted(classes, key=loose)] for slot, classes in enumerate(points.of_slot)]
        return [point for block in sorted(blocks, key=lambda block: all(map(loose, block))) for point in block]

    def _choices(self, source: int, target: int) -> Choices:
        layout, (slot, values) = self._points.layout, self._points[target]
        if not values:
            concepts = layout.outputs[slot].domain if slot in self._points.idle else (layout.slots[source].name,)
            choices: Choices = [(slot, concepts)]
        else:
            reads, seen = self._points[source]
            choices = []
            for value in seen:
                kept = {world[slot] for world in self._shown.get(slot, ()) if world[reads] == value}
                choices.append((layout.entries[slot][value], [v for v in values if kept == {v}] if kept else values))
        allowed = self._allowed
        return [(i, [c for c in concepts if c in allowed[i]] if i in allowed else concepts) for i, concepts in choices]

    def __call__(self, source: int, target: int) -> int:
        if (source, target) not in self._known:
            choices, size = self._choices(source, target), len(self._points[target].values)
            if self._bijective and size:
                ways = _bijections([concepts for _, concepts in choices]) if len(choices) == size else 0
            else:
                ways = prod(len(concepts) for _, concepts in choices)
            self._known[source, target] = ways
        return self._known[source, target]

    def mappings(self, permutation: Permutation) -> Iterator[Assignment]:
        """The mappings with this permutation, whose weight is not 0."""
        points = self._points
        if not (points.merging or points.idle):
            return iter([points.mapping(permutation)])
        parts = [self._choices(source, target) for target, source in enumerate(permutation)]
        if self._bijective:
            return _one_to_one([part for part in parts if len(part) > 1], list(points.mapping(permutation)))
        return product(*[concepts for _, concepts in sorted(pair for part in parts for pair in part)])

    def total(self, chain: Chain, start: Permutation, budget: Budget) -> int:
        """The sum of the weights over the coset `start` times the group.

        Level by level. Partial products merge when the later points cannot tell their remaining sources apart.
        """
        order = chain.order
        rows = [{start[p]: self(start[p], point) for p in chain.orbit_of[point]} for point in order]
        uneven = [len(set(row.values())) > 1 for row in rows]
        depth = max((level + 1 for level, differs in enumerate(uneven) if differs), default=0)
        looks = [[0] * len(order)]  # for each level from the last, how each source looks to the points from there on
        for row, differs in zip(rows[depth - 1 :: -1] if depth else (), uneven[depth - 1 :: -1], strict=False):
            numbers: dict[tuple[int, int | None], int] = {}
            pairs = [(look, row.get(source) if differs else None) for source, look in enumerate(looks[-1])]
            looks.append([numbers.setdefault(pair, len(numbers)) for pair in pairs])
        states = [(start, 1)]
        for level in range(depth):
            steps = [
                (compose(element, chain.element(level, source)), ways * weight)
                for element, ways in states
                for source in chain.orbits[level]
                if (weight := rows[level][element[source]])
            ]
            budget.spend(len(steps) * len(order) / 4)
            states = _merged(steps, chain, level + 1, looks[depth - level - 1], budget) if len(steps) > 1 else steps
        even = prod(next(iter(row.values())) for row in rows[depth:])
        return sum(ways for _, ways in states) * even * chain.size(depth)


def _merged(
    steps: list[tuple[Permutation, int]], chain: Chain, level: int, look: list[int], budget: Budget
) -> list[tuple[Permutation, int]]:
    """Moving within the level's subgroup changes no sum, so each element is first sorted greedily."""
    later = [(k, orbit) for k, orbit in enumerate(chain.orbits) if k >= level and len(orbit) > 1]
    merged: dict[tuple[int, ...], tuple[Permutation, int]] = {}
    for element, ways in steps:
        for k, orbit in later if any(look) else ():
            seen = [look[element[point]] for point in orbit]
            if best := seen.index(min(seen)):
                element = compose(element, chain.element(k, orbit[best]))
            budget.spend(1 + len(orbit) / 20)
        key = tuple([look[element[point]] for point in chain.order[level:]])
        merged[key] = element, ways + merged.get(key, (element, 0))[1]
    return list(merged.values())


def _bijections(choices: Sequence[Sequence[Value]]) -> int:
    """The ways to take one different concept from each list, where there are as many concepts as lists."""
    restricted = [concepts for concepts in choices if len(concepts) < len(choices)]
    ways: Counter[frozenset[Value]] = Counter([frozenset()])
    for concepts in sorted(restricted, key=len):
        before, ways = ways, Counter()
        for used, number in before.items():
            ways.update({used | {concept}: number for concept in concepts if concept not in used})
    return ways.total() * factorial(len(choices) - len(restricted))


def _one_to_one(parts: Sequence[Choices], mapping: list[Value]) -> Iterator[Assignment]:
    if not parts:
        yield tuple(mapping)
        return
    restricted = [pair for pair in parts[0] if len(pair[1]) < len(parts[0])]
    free = [pair for pair in parts[0] if len(pair[1]) == len(parts[0])]
    outputs = [output for output, _ in restricted + free]
    for first in product(*[concepts for _, concepts in restricted]):
        if len(set(first)) == len(first):
            for rest in permutations([concept for concept in free[0][1] if concept not in first] if free else []):
                for output, concept in zip(outputs, first + rest, strict=True):
                    mapping[output] = concept
                yield from _one_to_one(parts[1:], mapping)
