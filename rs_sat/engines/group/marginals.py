"""For each output and each concept, how many of a group's mappings pair them; and two that are far apart."""

from __future__ import annotations

from collections import Counter
from collections.abc import Iterator
from fractions import Fraction
from functools import cache, partial
from itertools import islice
from math import prod
from random import Random

from rs_sat import tuning
from rs_sat.engines.group.chain import compose
from rs_sat.engines.group.points import Permutation
from rs_sat.engines.group.solve import Symmetry
from rs_sat.errors import GaveUp
from rs_sat.model.expr import Value
from rs_sat.model.presolve import overlapping


def marginals(symmetry: Symmetry) -> list[Counter[Value]]:
    """Sums over the cosets of a subgroup that changes no weight. In each, a point's source is uniform on an orbit."""
    weights, chain, size = symmetry.weights, symmetry.chain, len(symmetry.points)
    depth, cosets = _even_cosets(symmetry)
    links = [1 << point for point in range(size)]
    links += [1 << point | 1 << source for move in chain.generators_from(depth) for point, source in move.items()]
    orbits = [
        [mask.bit_length() - 1 for mask in linked if mask.bit_count() == 1] for linked in overlapping(set(links), int)
    ]
    sent: Counter[tuple[int, int]] = Counter()
    for element in cosets:
        total = prod(map(weights, element, range(size))) * chain.size(depth)
        for orbit in orbits:
            sent.update({(element[other], point): total // len(orbit) for point in orbit for other in orbit})
    found: list[Counter[Value]] = [Counter() for _ in symmetry.points.layout.outputs]
    for (source, target), total in sent.items():
        for output, concept, ways in weights.by_concept(source, target):
            found[output][concept] += int(Fraction(total * ways, weights(source, target)))
    return found


def _even_cosets(symmetry: Symmetry) -> tuple[int, list[Permutation]]:
    """The first level whose subgroup keeps every weight, and one element of each of its cosets that has any."""
    weights, chain = symmetry.weights, symmetry.chain
    depth = max(weights.even_from(chain, leader) for leader in symmetry.leaders)
    cosets = (element for leader in symmetry.leaders for element in chain.coset(leader, weights, depth))
    found = list(islice(cosets, tuning.MARGINAL_COSETS + 1))
    if len(found) > tuning.MARGINAL_COSETS:
        raise GaveUp
    return depth, found


def distances(symmetry: Symmetry, random: Random) -> Iterator[int]:
    """The numbers of outputs at which ever more distant pairs of valid mappings differ, by a random climb."""
    weights, chain, points = symmetry.weights, symmetry.chain, symmetry.points
    start = next(element for leader in symmetry.leaders for element in chain.coset(leader, weights))
    first = next(weights.mappings(start))
    levels = [level for level, orbit in enumerate(chain.orbits) if len(orbit) > 1]

    unlike = cache(partial(weights.most_unlike, first))

    def distance(element: Permutation) -> int:
        return sum(map(unlike, element, range(len(points))))

    element, best = start, distance(start)
    yield best
    for _ in range(tuning.CLIMBS_PER_LEVEL * len(levels)):
        level = random.choice(levels)
        moved = compose(element, chain.element(level, random.choice(chain.orbits[level])))
        if all(map(weights, moved, range(len(points)))) and (reached := distance(moved)) >= best:
            element, best = moved, reached
            yield best
