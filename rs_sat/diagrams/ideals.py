"""Counting the solutions of comparisons, such as `x < y` and `y <= z`, by sweeping over the values from the least up.

After each value, all that matters is which variables have been given one. Those sets are the *ideals* of the order that
the comparisons make, and they are few where a diagram would have to remember a value for each variable.
"""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from graphlib import CycleError, TopologicalSorter
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from rs_sat import tuning
from rs_sat.errors import Declined, GaveUp
from rs_sat.model.columns import evaluate_columns
from rs_sat.model.expr import Expr, indices
from rs_sat.model.presolve import System

Positions = NDArray[np.int32]
_LIMB_BITS = 32  # A count is kept in pieces of this size, so that a sum over all the ideals fits in 64 bits.


class Comparison(NamedTuple):
    lower: int
    upper: int
    strict: bool


class _Element(NamedTuple):
    """A variable, or the point `just_above` its value, which whatever is strictly greater has to wait for."""

    variable: int
    just_above: bool = False


def comparison_in(system: System, condition: Expr) -> Comparison:
    """Reads a condition by its truth table, however it is written. Raises Declined if it is no comparison."""
    pair = [system.variables[index] for index in indices(condition.scope)]
    if len(pair) == 2 and all(isinstance(value, int) for variable in pair for value in variable.domain):
        a, b = pair
        if len(a.domain) * len(b.domain) <= tuning.COMPARED_PAIRS:
            rows, columns = (grid.ravel() for grid in np.meshgrid(*[indices(system.allowed[v.index]) for v in pair]))
            [holds] = evaluate_columns([condition], {a.index: rows, b.index: columns}, len(rows))
            rank = {value: place for place, value in enumerate(sorted({*a.domain, *b.domain}))}
            x, y = np.array([rank[v] for v in a.domain])[rows], np.array([rank[v] for v in b.domain])[columns]
            for lower, upper, gap in ((a, b, y - x), (b, a, x - y)):
                for strict in (False, True):
                    if np.array_equal(holds, gap > 0 if strict else gap >= 0):
                        return Comparison(lower.index, upper.index, strict)
    raise Declined("some constraint is not a comparison of two outputs")


def count_by_ideals(values: Mapping[int, Sequence[int]], comparisons: Sequence[Comparison]) -> int:
    """The ways to give each variable one of its `values`. Raises GaveUp if the ideals are too many."""
    steps, size = _steps(_elements_below(values, comparisons))
    allowed = {variable: set(each) for variable, each in values.items()}
    limbs = [np.zeros(size, np.uint64)]
    limbs[0][0] = 1
    for value in sorted(set().union(*allowed.values())):
        for ways in limbs:
            for element, (before, after) in steps.items():
                if not element.just_above and value in allowed[element.variable]:
                    np.add.at(ways, after, ways.take(before))  # twice as fast as `+=` on indexed arrays
            for element, (before, after) in steps.items():
                if element.just_above:  # passing that point is no choice, so the ways move and are not copied
                    np.add.at(ways, after, ways.take(before))
                    ways[before] = 0
        _carry(limbs)
    return sum(int(ways[-1]) << _LIMB_BITS * place for place, ways in enumerate(limbs))


def _elements_below(
    values: Mapping[int, Sequence[int]], comparisons: Sequence[Comparison]
) -> dict[_Element, list[_Element]]:
    """For each element, those right below it. They all come before it."""
    below: dict[_Element, list[_Element]] = {_Element(variable): [] for variable in values}
    for lower, upper, strict in comparisons:
        below[_Element(upper)].append(_Element(lower, strict))
        if strict:
            below[_Element(lower, strict)] = [_Element(lower)]
    try:
        return {element: below[element] for element in TopologicalSorter(below).static_order()}
    except CycleError:
        raise Declined("the comparisons go round in a circle") from None


def _steps(below: Mapping[_Element, list[_Element]]) -> tuple[dict[_Element, tuple[Positions, Positions]], int]:
    """For each element, the ideals that it can join and those that result; and how many ideals there are.

    The empty ideal is the first and the full one the last.
    """
    steps: dict[_Element, tuple[Positions, Positions]] = {}
    members: list[NDArray[np.uint64]] = []  # one bit for each element, in words of 64
    place, size, total = {element: divmod(i, 64) for i, element in enumerate(below)}, 1, 0
    for element, needed in below.items():
        word, bit = place[element]
        if not bit:
            members.append(np.zeros(size, np.uint64))
        fits = np.ones(size, np.bool_)
        for position, bits in enumerate(members):
            if mask := np.uint64(sum({1 << place[each][1] for each in needed if place[each][0] == position})):
                fits &= bits & mask == mask
        joined = np.flatnonzero(fits).astype(np.int32)
        result = np.cumsum(fits, dtype=np.int32) + np.int32(size - 1)
        for other, (before, after) in steps.items():
            kept = np.flatnonzero(fits.take(before))
            if len(kept):
                steps[other] = np.append(before, result[before[kept]]), np.append(after, result[after[kept]])
                total += len(kept)
        steps[element] = joined, result[joined]
        members = [np.append(bits, bits[joined]) for bits in members]
        members[word][size:] |= np.uint64(1 << bit)
        size, total = size + len(joined), total + len(joined)
        if total + size * len(members) > tuning.IDEAL_CELLS:
            raise GaveUp("the comparisons leave too many outputs unordered")
    return steps, size


def _carry(limbs: list[NDArray[np.uint64]]) -> None:
    for place, ways in enumerate(limbs):
        carry = ways >> np.uint64(_LIMB_BITS)
        if carry.any():
            ways &= np.uint64(2**_LIMB_BITS - 1)
            if place + 1 == len(limbs):
                limbs.append(carry)
            else:
                limbs[place + 1] += carry
