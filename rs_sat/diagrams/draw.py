"""Solutions of a system, drawn exactly uniformly and independently, one independent part at a time.

A draw is one random whole number below the count, which is then read as the rank of a solution. No float takes part.
"""

from __future__ import annotations

from bisect import bisect_right
from collections.abc import Callable, Iterator, Sequence
from contextlib import suppress
from dataclasses import replace
from functools import cache, reduce
from itertools import accumulate, chain, islice, repeat
from operator import itemgetter, or_
from random import Random
from typing import NamedTuple

from rs_sat import tuning
from rs_sat.diagrams.budget import Budget
from rs_sat.diagrams.count import Part, diagrams_of, independent_parts
from rs_sat.diagrams.diagram import Diagram
from rs_sat.errors import GaveUp
from rs_sat.model.evaluate import Evaluator
from rs_sat.model.expr import Value, indices
from rs_sat.model.presolve import System

Row = tuple[Value, ...]


class Draws(NamedTuple):
    """Endless rows of values for the variables with these indices."""

    scope: Sequence[int]
    rows: Iterator[Row]


def side_by_side(parts: Sequence[Draws]) -> Draws:
    """Independent draws as one, with the variables in the order of their indices."""
    scope = [index for part in parts for index in part.scope]
    rows = parts[0].rows if len(parts) == 1 else _joined([part.rows for part in parts])
    places = sorted(range(len(scope)), key=scope.__getitem__)
    return Draws(sorted(scope), rows if places == sorted(places) else map(itemgetter(*places), rows))


def _joined(parts: Sequence[Iterator[Row]]) -> Iterator[Row]:
    return map(tuple, map(chain.from_iterable, zip(*parts, strict=True))) if parts else repeat(())


def from_system(system: System, units: float, random: Random) -> Iterator[Row]:
    """The system must have a solution. Raises GaveUp if some part needs more than `units` of work by each method."""
    parts = independent_parts(range(len(system.variables)), system.conditions, system.groups)
    return side_by_side([_from_part(system, part, units, random) for part in parts]).rows


def _from_part(system: System, part: Part, units: float, random: Random) -> Draws:
    if units > tuning.QUICK_SAMPLING_UNITS:
        with suppress(GaveUp):
            return _by_rank(system, part, tuning.QUICK_SAMPLING_UNITS, random)
        for looser in _relaxations(system, part):
            with suppress(GaveUp):
                proposals = _by_rank(*looser, tuning.QUICK_SAMPLING_UNITS, random)
                return _by_rejection(proposals, _test(system, part, looser[1], proposals.scope))
    return _by_rank(system, part, units, random)


def _by_rank(system: System, part: Part, units: float, random: Random) -> Draws:
    if large := [group for group in part.groups if len(group) > tuning.INLINED_GROUP_OUTPUTS]:
        from rs_sat.diagrams.one_to_one import OneToOne

        with suppress(GaveUp):
            budget = Budget(units)
            diagrams = diagrams_of(system, part, budget, [group for group in part.groups if group not in large])
            found = OneToOne(diagrams, large, budget)
            return Draws(found.scope, found.draws(random))
    return side_by_side([from_diagram(each, random) for each in diagrams_of(system, part, Budget(units), part.groups)])


def from_diagram(diagram: Diagram, random: Random) -> Draws:
    """The diagram must have a solution."""
    paths = [[1] * len(diagram.leaves)]  # from each node to the leaves
    for layer in reversed(diagram.layers):
        paths.append([sum(mask.bit_count() * paths[-1][child] for child, mask in edges) for edges in layer])
    paths.reverse()

    @cache
    def branches(depth: int, node: int) -> tuple[list[int], list[tuple[int, list[Value]]]]:
        """The first rank that takes each edge of a node; and each edge's child and values."""
        domain, edges = diagram.variables[depth].domain, diagram.layers[depth][node]
        firsts = accumulate([mask.bit_count() * paths[depth + 1][child] for child, mask in edges], initial=0)
        return list(firsts), [(child, [domain[place] for place in indices(mask)]) for child, mask in edges]

    def solution(rank: int) -> Row:
        node, row = 0, []
        for depth in range(len(diagram.layers)):
            firsts, edges = branches(depth, node)
            edge = bisect_right(firsts, rank) - 1
            node, values = edges[edge]
            rank, place = divmod(rank - firsts[edge], len(values))
            row.append(values[place])
        return tuple(row)

    total, scope = paths[0][0], [variable.index for variable in diagram.variables]
    if total <= tuning.TABULATED_SOLUTIONS:
        solutions = list(diagram.solutions())
        return Draws(scope, repeat(solutions[0]) if total == 1 else map(random.choice, repeat(solutions)))
    return Draws(scope, map(solution, map(random.randrange, repeat(total))))


def _relaxations(system: System, part: Part) -> Iterator[tuple[System, Part]]:
    """Easier parts that have all the solutions of this one, and perhaps not many more."""
    if part.groups:
        yield system, part._replace(groups=[])
    if max(part.scope) < system.counted:  # a dropped condition is evaluated, which hidden variables would prevent
        allowed = list(system.allowed)
        for group in part.groups:
            concepts = reduce(or_, [allowed[member] for member in group])
            for member in group:
                if 2 * allowed[member].bit_count() > concepts.bit_count():
                    allowed[member] = concepts
        if part.conditions:
            yield system, part._replace(conditions=[])
        if tuple(allowed) != system.allowed:
            yield replace(system, allowed=tuple(allowed)), part._replace(conditions=[])


def _test(system: System, part: Part, looser: Part, scope: Sequence[int]) -> Callable[[Row], bool]:
    """Whether a solution of the looser part is one of the part itself."""
    allowed = [set(system.values(index)) for index in scope]
    dropped = Evaluator([] if looser.conditions else part.conditions)

    def passes(row: Row) -> bool:
        values = dict(zip(scope, row, strict=True))
        return (
            all(map(set.__contains__, allowed, row))
            and all(len({values[member] for member in group}) == len(group) for group in part.groups)
            and all(dropped(values))
        )

    return passes


def _by_rejection(proposals: Draws, passes: Callable[[Row], bool]) -> Draws:
    """Uniform proposals that pass are uniform among all that would. Raises GaveUp if too few of a trial pass."""
    trial = filter(passes, islice(proposals.rows, tuning.REJECTION_TRIALS))
    if len(list(islice(trial, tuning.REJECTION_PASSES))) < tuning.REJECTION_PASSES:
        raise GaveUp
    return Draws(proposals.scope, filter(passes, proposals.rows))
