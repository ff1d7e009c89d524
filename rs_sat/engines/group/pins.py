"""What a large symmetric group says of the pins that a repair needs, with no search."""

from __future__ import annotations

from contextlib import suppress
from typing import NamedTuple

from rs_sat.engines.group.budget import GroupBudget
from rs_sat.engines.group.closure import on_all_worlds
from rs_sat.engines.group.interchangeable import Interchangeable
from rs_sat.engines.group.solve import Symmetry, find_symmetry
from rs_sat.errors import Declined
from rs_sat.lowering.knowledge import Knowledge
from rs_sat.lowering.lowering import Lowering
from rs_sat.lowering.task import TaskLowering
from rs_sat.runtime.job import Job


class GroupPins(NamedTuple):
    """Pinning `outputs` rules out the group's permutations, and if they `suffice`, every shortcut.

    Each of the disjoint `cliques` holds sets of outputs. For any two sets of one clique, some shortcut changes only
    their outputs. So a repair pins an output in all its sets but one.
    """

    outputs: list[int]
    suffice: bool
    cliques: list[list[list[int]]]


def has_large_symmetry(lowering: Lowering) -> bool:
    """Whether many values or slots are interchangeable, so that a solver would repeat one argument for each."""
    if not isinstance(lowering, TaskLowering) or lowering.task.counts_rows:
        return False
    found = Interchangeable(Knowledge(on_all_worlds(lowering.task)), lowering.layout)
    return bool(found.twins or found.blocks)


def group_pins(lowering: Lowering, job: Job) -> GroupPins | None:
    """None unless there is a large symmetry, and a first attempt finds the group."""
    with suppress(Declined):
        if has_large_symmetry(lowering) and (symmetry := find_symmetry(lowering, GroupBudget(), job)):
            return _read_off(symmetry)
    return None


def _read_off(symmetry: Symmetry) -> GroupPins:
    """A permutation that fixes the point of each level with an orbit is the identity."""
    points, chain, weights = symmetry.points, symmetry.chain, symmetry.weights
    output_of = [points.layout.entries[slot][values[0]] for slot, values in points]
    outputs = [output_of[orbit[0]] for orbit in chain.orbits if len(orbit) > 1 and orbit[0] not in weights.pinned]
    cliques, used = [], set[int]()
    for clique in chain.cliques:
        sets = [
            members
            for members in clique
            if used.isdisjoint(members) and all(len(points[p].values) == 1 and weights.is_plain(p) for p in members)
        ]
        if len(sets) > 1:
            used.update(point for members in sets for point in members)
            cliques.append([[output_of[point] for point in members] for members in sets])
    for slot, values in points:  # the values of a class can merge or swap among themselves
        alike = [output for value in values if weights.is_unrestricted(output := points.layout.entries[slot][value])]
        if len(values) > 1 and symmetry.task.mappings == "bijective":
            outputs += alike[1:]
            cliques += [[[output] for output in alike]] if alike else []
        elif len(values) > 1:
            outputs += alike
            cliques += [[[output], []] for output in alike]
    suffice = len(symmetry.leaders) == 1 and not (points.merging or weights.free)
    return GroupPins(list(dict.fromkeys(outputs)), suffice, cliques)
