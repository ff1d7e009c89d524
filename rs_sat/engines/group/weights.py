"""How many mappings permute the points in a given way, once pins and annotations have had their say."""

from __future__ import annotations

from collections import Counter
from collections.abc import Iterator, Sequence
from itertools import permutations, product
from math import factorial, prod

from rs_sat.diagrams.budget import Budget
from rs_sat.engines.group.chain import Chain, compose
from rs_sat.engines.group.points import Permutation, Points
from rs_sat.errors import Declined
from rs_sat.lowering.architectures import ARCHITECTURES
from rs_sat.lowering.task import TaskLowering
from rs_sat.model.expr import Value
from rs_sat.model.presolve import presolve
from rs_sat.model.problem import Assignment

Choices = list[tuple[int, Sequence[Value]]]
"""Outputs, and the concepts that each may take."""


class Weights:
    """The number of mappings is a product with one factor for each point and its source."""

    def __init__(self, lowering: TaskLowering, points: Points, free: frozenset[int] = frozenset()) -> None:
        self.free = free  # these outputs may take any concept, whatever their class does
        task, layout = lowering.task, lowering.layout
        self._points, self._bijective = points, task.mappings == "bijective"
        conditions = [constraint.expr for constraint in lowering.stated]
        self._shown: dict[int, set[tuple[Value, ...]]] = {}  # under `permuted`, the worlds that annotate each slot
        for annotation in task.annotated:
            if ARCHITECTURES[task.architecture].permutes:
                for slot in annotation.slots:
                    self._shown.setdefault(slot, set()).add(annotation.world)
            else:
                conditions += lowering.annotating(annotation)
        system = presolve(layout.outputs, conditions)
        if system.conditions or system.groups:
            raise Declined("a constraint ties several outputs together")
        sizes = [mask.bit_count() for mask in system.allowed]
        self._allowed = {o.index: set(system.values(o.index)) for o in layout.outputs if sizes[o.index] < len(o.domain)}
        self._known: dict[tuple[int, int], int] = {}
        self.pinned = frozenset(() if layout.rewires else filter(self._stays, range(len(points))))

    def _stays(self, point: int) -> bool:
        """Whether some value of the class has to stay in it, so that every valid permutation fixes the point."""
        slot, values = self._points[point]
        outputs = map(self._points.layout.entries[slot].__getitem__, values)
        return any(i in self._allowed and i not in self.free and self._allowed[i] <= set(values) for i in outputs)

    def is_unrestricted(self, output: int) -> bool:
        return output not in self._allowed and output not in self.free

    def is_plain(self, point: int) -> bool:
        """Whether the point is a class whose weight as a source depends only on sizes."""
        layout, (slot, values) = self._points.layout, self._points[point]
        return not layout.rewires and all(self.is_unrestricted(layout.entries[slot][value]) for value in values)

    def restricts_within(self, point: int) -> bool:
        """Whether some value of the class may not take some value of the same class."""
        values = set(self._points[point].values)
        return not all(values.issubset(concepts) for _, concepts in self._choices(point, point))

    def order(self) -> list[int]:
        """The points, with restricted ones first so that they prune early. A slot comes before its classes."""
        points, layout = self._points, self._points.layout

        def loose(point: int) -> bool:
            slot, values = points[point]
            if not values or layout.rewires:
                outputs = layout.entries[slot].values() if values else [slot]
                return slot not in self._shown and self._allowed.keys().isdisjoint(outputs)
            narrowed = [self._allowed[output] for output in layout.entries[slot].values() if output in self._allowed]
            return all(concepts.isdisjoint(values) for concepts in narrowed)

        restricted = [point for point in range(len(points)) if not loose(point)]
        if layout.rewires:
            restricted = [p for point in restricted for p in (points[point].slot, point)]
        # The rest go round the tables: a sum shows nothing to the colours until a value of each slot is fixed.
        turn = [(p - points.of_slot[slot].start if values else 0, slot) for p, (slot, values) in enumerate(points)]
        return list(dict.fromkeys(restricted + sorted(range(len(points)), key=turn.__getitem__)))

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
                output = layout.entries[slot][value]
                concepts = layout.outputs[output].domain if output in self.free else values
                choices.append((output, [v for v in concepts if kept == {v}] if kept else concepts))
        allowed = self._allowed
        return [(i, [c for c in concepts if c in allowed[i]] if i in allowed else concepts) for i, concepts in choices]

    def __call__(self, source: int, target: int) -> int:
        if source != target and (source in self.pinned or target in self.pinned):
            return 0
        if (source, target) not in self._known:
            choices, size = self._choices(source, target), len(self._points[target].values)
            if self._bijective and size:
                ways = _bijections([concepts for _, concepts in choices]) if len(choices) == size else 0
            else:
                ways = prod(len(concepts) for _, concepts in choices)
            self._known[source, target] = ways
        return self._known[source, target]

    def by_concept(self, source: int, target: int) -> Iterator[tuple[int, Value, int]]:
        """The weight, split for each of the target's outputs by the concept that it takes."""
        choices, weight = self._choices(source, target), self(source, target)
        lists = [concepts for _, concepts in choices]
        uniform = not self._bijective or all(len(concepts) == len(lists) for concepts in lists) or len(lists) == 1
        for i, (output, concepts) in enumerate(choices):
            for concept in concepts:
                ways = weight // len(concepts) if uniform else _bijections([*lists[:i], [concept], *lists[i + 1 :]])
                yield output, concept, ways

    def most_unlike(self, mapping: Assignment, source: int, target: int) -> int:
        """At how many of the target's outputs some mapping with this source is known to differ from the given one."""
        choices = self._choices(source, target)
        if self._bijective and any(len(concepts) < len(choices) for _, concepts in choices):
            other = next(_one_to_one([choices], list(mapping)))
            return sum(other[output] != mapping[output] for output, _ in choices)
        return sum(list(concepts) != [mapping[output]] for output, concepts in choices)

    def mappings(self, permutation: Permutation) -> Iterator[Assignment]:
        """The mappings that make this permutation. Its weight must not be 0."""
        points = self._points
        if not (points.merging or points.idle or self.free):
            return iter([points.mapping(permutation)])
        parts = [self._choices(source, target) for target, source in enumerate(permutation)]
        if self._bijective:
            return _one_to_one([part for part in parts if len(part) > 1], list(points.mapping(permutation)))
        return product(*[concepts for _, concepts in sorted(pair for part in parts for pair in part)])

    def _rows(self, chain: Chain, start: Permutation) -> list[dict[int, int]]:
        """Each point's weight by source. Where all the unpinned points of an orbit weigh the same, one entry does."""
        rows = [dict[int, int]()] * len(start)
        for orbit in {id(orbit): orbit for orbit in chain.orbit_of}.values():
            sources = [start[point] for point in orbit]
            loose, spare = ([point for point in each if point not in self.pinned] for each in (orbit, sources))
            sizes = {len(self._points[point].values) for point in loose + spare}
            even = len(sizes) == 1 and len(loose) == len(spare) and all(map(self.is_plain, spare))
            if even:
                for point, source in zip(loose, spare, strict=True):
                    rows[point] = {source: self(source, point)}
            for point in orbit:
                rows[point] = rows[point] or {source: self(source, point) for source in sources}
        return rows

    def _stages(
        self, chain: Chain, start: Permutation
    ) -> tuple[list[dict[int, int]], int, list[tuple[int, list[int]]]]:
        """Each point's weight by source; the product of the even ones; the uneven ones that each level settles."""
        rows = _with_forced_pairs(self._rows(chain, start))
        uneven = [len(set(row.values())) > 1 for row in rows]
        even = prod(next(iter(row.values())) for row, differs in zip(rows, uneven, strict=True) if not differs)
        stages = [(level, [p for p in moved if uneven[p]]) for level, moved in sorted(chain.settling.items())]
        while stages and not stages[-1][1]:
            stages.pop()
        return rows, even, stages

    def even_from(self, chain: Chain, start: Permutation) -> int:
        """The first level whose subgroup changes no weight in the coset of `start`."""
        stages = self._stages(chain, start)[2]
        return stages[-1][0] + 1 if stages else 0

    def total(self, chain: Chain, start: Permutation, budget: Budget) -> int:
        """The sum of the weights over the coset `start` times the group.

        Level by level, each weighing the points that no deeper level moves. Partial products merge when the other
        points cannot tell their remaining sources apart.
        """
        size, (rows, even, stages) = len(start), self._stages(chain, start)
        looks = [[0] * size]  # for each stage from the last, how each source looks to the points weighed after it
        for _, weighed in reversed(stages):
            numbers: dict[tuple[int | None, ...], int] = {}
            seen = [(look, *[rows[point].get(source) for point in weighed]) for source, look in enumerate(looks[-1])]
            looks.append([numbers.setdefault(each, len(numbers)) for each in seen])
        states = [(start, 1)]
        for (level, weighed), look in zip(stages, looks[-2::-1], strict=False):
            steps = []
            for source in chain.orbits[level]:
                own = rows[chain.order[level]]
                if chain.order[level] in weighed and not any(own[element[source]] for element, _ in states):
                    continue  # spares making an element that no state can use
                move = chain.element(level, source)
                for element, ways in states:
                    weight = prod([rows[point][element[move[point]]] for point in weighed])
                    if weight:
                        steps.append((compose(element, move), ways * weight))
            budget.spend(len(steps) * size / 4)
            states = _merged(steps, chain, level + 1, look, budget) if len(steps) > 1 else steps
        return sum(ways for _, ways in states) * even * chain.size(stages[-1][0] + 1 if stages else 0)


def _with_forced_pairs(rows: list[dict[int, int]]) -> list[dict[int, int]]:
    """If only one point can take a source, forces that pair. Every permutation keeps its total weight, and more rows
    become constant, so `total` can skip them."""
    takers = Counter(source for row in rows for source, weight in row.items() if weight)
    forced = []
    for row in rows:
        own = [source for source, weight in row.items() if weight and takers[source] == 1]
        usual = max([weight for source, weight in row.items() if takers[source] != 1], default=1)
        if own:
            forced.append({source: weight if own == [source] else 0 for source, weight in row.items()})
        else:
            forced.append({source: usual if takers[source] == 1 else weight for source, weight in row.items()})
    return forced


def _merged(
    steps: list[tuple[Permutation, int]], chain: Chain, level: int, look: list[int], budget: Budget
) -> list[tuple[Permutation, int]]:
    """Moving within the level's subgroup changes no sum, so each element is first sorted greedily."""
    later = [(k, orbit) for k, orbit in enumerate(chain.orbits) if k >= level and len(orbit) > 1]
    unsettled = [point for k, moved in sorted(chain.settling.items()) if k >= level for point in moved]
    merged: dict[tuple[int, ...], tuple[Permutation, int]] = {}
    for element, ways in steps:
        if any(look):
            for k, orbit in later:
                seen = [look[element[point]] for point in orbit]
                best = seen.index(min(seen))
                if best:
                    element = compose(element, chain.element(k, orbit[best]))
                budget.spend(1 + len(orbit) / 20)
        key = tuple([look[element[point]] for point in unsettled])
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
