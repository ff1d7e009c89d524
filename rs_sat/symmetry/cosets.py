"""The valid permutations on a support that is not closed. They are no group, but whole cosets of one.

An automorphism of the labels, applied after a valid mapping, gives a valid mapping. So it is enough to find the least
permutation of each coset, which a few order constraints single out (Puget, 2005).
"""

from __future__ import annotations

from rs_sat.errors import GaveUp
from rs_sat.model import ops
from rs_sat.symmetry.chain import Chain
from rs_sat.symmetry.effort import Effort
from rs_sat.symmetry.points import Permutation, Points
from rs_sat.task.search import Search


def always_permute(search: Search, points: Points, effort: Effort) -> bool:
    """Whether every valid mapping permutes the points."""
    search.most_worlds = effort.worlds
    return all(search.find([-search.literal(law)], effort.conflicts) is None for law in points.laws())


def coset_leaders(search: Search, points: Points, chain: Chain, effort: Effort) -> list[Permutation]:
    """The least valid permutation of each coset, the identity first."""
    search.most_worlds = effort.worlds
    guard = search.cnf.fresh()
    search.encoder.require(points.laws(), guard)
    position = {point: i for i, point in enumerate(chain.order)}
    # Each point needs comparing only with the last level that can move it.
    after = {point: orbit[0] for orbit in chain.orbits for point in orbit[1:]}
    for point, earlier in after.items():
        sooner = ops.FALSE
        for source in sorted(points.rivals(point), key=position.__getitem__):
            search.encoder.require([ops.implies(points.sends(source, point), sooner)], guard)
            sooner = ops.or_(sooner, points.sends(source, earlier))

    leaders: list[Permutation] = []
    mapping = search.space.intended
    while True:
        leaders.append(leader := points.permutation(mapping))
        if len(leaders) > effort.cosets:
            raise GaveUp("the valid mappings form too many cosets")
        search.cnf.add(-guard, *[-search.literal(points.sends(source, p)) for p, source in enumerate(leader)])
        if (found := search.find([guard], effort.conflicts)) is None:
            return leaders
        mapping = found
