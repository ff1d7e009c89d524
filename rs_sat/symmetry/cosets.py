"""The valid permutations on a support that is not closed. They are no group, but whole cosets of one.

An automorphism of the labels, applied after a valid mapping, gives a valid mapping. So it is enough to find the least
permutation of each coset, which a few order constraints single out (Puget, 2005).
"""

from __future__ import annotations

from collections.abc import Collection, Sequence
from contextlib import suppress

from rs_sat.errors import GaveUp
from rs_sat.model import ops
from rs_sat.model.expr import Expr
from rs_sat.symmetry.chain import Chain
from rs_sat.symmetry.effort import Effort
from rs_sat.symmetry.points import Permutation, Points
from rs_sat.task.search import Search
from rs_sat.task.space import TaskSpace


def always_permute(space: TaskSpace, points: Points, free: Collection[int], effort: Effort) -> bool:
    """Whether every valid mapping permutes the points, but for what it does at the `free` outputs."""
    onto = points.layout.rewires
    with suppress(GaveUp):
        return _obeyed(space, points.laws(onto, free), effort)
    if free:
        raise GaveUp
    return _obeyed(space, points.laws(not onto), effort)


def _obeyed(space: TaskSpace, laws: Sequence[Expr], effort: Effort) -> bool:
    search = Search(space)
    search.allow(effort.worlds, effort.clauses)
    for law in laws:
        try:
            breach = search.find([-search.literal(law)], effort.conflicts // 10)
        except GaveUp:  # the worlds kept for other laws can make a puzzle of one that needs none of them
            alone = Search(fresh := TaskSpace(space.task, small=0))
            alone.allow(effort.worlds // 10, effort.clauses // 10)
            breach = alone.find([-alone.literal(law)], effort.conflicts)
            space.learn_new(fresh.worlds)
        if breach is not None:
            return False
    return True


def coset_leaders(search: Search, points: Points, chain: Chain, effort: Effort) -> list[Permutation]:
    """The least valid permutation of each coset, the identity first."""
    search.allow(effort.worlds, effort.clauses)
    guard = search.cnf.fresh()
    search.encoder.require(points.laws(onto=True), guard)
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
