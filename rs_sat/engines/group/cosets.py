"""The valid permutations on a support that is not closed. They are no group, but whole cosets of one.

An automorphism of the labels, applied after a valid mapping, gives a valid mapping. So it is enough to find the least
permutation of each coset, which a few order constraints single out (Puget, 2005).
"""

from __future__ import annotations

from collections.abc import Collection, Sequence
from contextlib import suppress

from rs_sat.engines.group.budget import GroupBudget
from rs_sat.engines.group.chain import Chain
from rs_sat.engines.group.points import Permutation, Points
from rs_sat.errors import GaveUp
from rs_sat.lowering.search import Search
from rs_sat.lowering.task import TaskLowering
from rs_sat.model import ops
from rs_sat.model.expr import Expr


def always_permute(lowering: TaskLowering, points: Points, free: Collection[int], budget: GroupBudget) -> bool:
    """Whether every valid mapping permutes the points, but for what it does at the `free` outputs."""
    if points.layout.rewires:
        with suppress(GaveUp):
            return obeyed(lowering, points.laws(), budget)
    return obeyed(lowering, points.keeping_classes(free) + points.one_to_one(free), budget)


def obeyed(lowering: TaskLowering, laws: Sequence[Expr], budget: GroupBudget) -> bool:
    if not laws:
        return True
    search = Search(lowering)
    search.allow(budget.worlds, budget.clauses)
    return all(search.find([-search.literal(law)], budget.conflicts) is None for law in laws)


def coset_leaders(search: Search, points: Points, chain: Chain, budget: GroupBudget) -> list[Permutation]:
    """The least valid permutation of each coset, the identity first."""
    search.allow(budget.worlds, budget.clauses)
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
    mapping = search.lowering.intended
    while True:
        leaders.append(leader := points.permutation(mapping))
        if len(leaders) > budget.cosets:
            raise GaveUp("the valid mappings form too many cosets")
        search.cnf.add(-guard, *[-search.literal(points.sends(source, p)) for p, source in enumerate(leader)])
        found = search.find([guard], budget.conflicts)
        if found is None:
            return leaders
        mapping = found
