"""A group in the user's terms: what may swap, and what may merge."""

from __future__ import annotations

from collections.abc import Iterator, Sequence

from rs_sat.model.presolve import overlapping
from rs_sat.model.results import Explanation
from rs_sat.symmetry.points import Permutation, Points
from rs_sat.symmetry.solve import Symmetry

_MOST_LEADERS = 10


def explain(symmetry: Symmetry) -> Explanation:
    """Only moves that are valid as they stand are named. Under pins, some products of others may be valid too."""
    points, task = symmetry.points, symmetry.task
    moves = [*symmetry.chain.generators[::-1], *symmetry.leaders[1:_MOST_LEADERS]]
    valid = [move for move in moves if all(map(symmetry.weights, move, range(len(move))))]
    group = symmetry.chain.generators
    pairs = [cycles[0] for move in valid if move in group and _is_swap(cycles := _cycles(points, move))]
    swaps = [
        _any_two(points, sorted({point for pair in linked for point in pair}))
        for linked in overlapping(pairs, lambda pair: sum(1 << point for point in pair))
    ]
    for move in valid:
        if move not in group:
            swaps.append(f"on this support only, {_together(points, move)}")
        elif not _is_swap(_cycles(points, move)):
            swaps.append(_together(points, move))
    alike = [
        _name(points, p, braces=False) for p, point in enumerate(points) if symmetry.weights(p, p) > 1 < len(point[1])
    ]
    if task.mappings == "bijective":
        swaps, merges = [f"the labels never tell apart {values}, so these may swap" for values in alike] + swaps, []
    else:
        merges = [f"the labels never tell apart {values}, so these may merge" for values in alike]
    merges += [f"no label depends on {task.slots[slot].name}, so it may read any slot" for slot in sorted(points.idle)]
    return Explanation(tuple(swaps), tuple(merges), symmetry.worlds, symmetry.suffice)


def _is_swap(cycles: Sequence[Sequence[int]]) -> bool:
    return list(map(len, cycles)) == [2]


def _cycles(points: Points, move: Permutation) -> list[list[int]]:
    """The cycles, each in the direction of prediction. Values that just follow their slot are left out."""
    target_of = {source: target for target, source in enumerate(move) if source != target}
    if points.layout.rewires:
        for classes in points.of_slot:
            if all(points[move[point]].values == points[point].values for point in classes):
                for point in classes:
                    target_of.pop(move[point], None)
    cycles = []
    for start in sorted(target_of):
        if start in target_of:
            cycle = [start]
            while cycle[-1] in target_of and (point := target_of.pop(cycle[-1])) != start:
                cycle.append(point)
            cycles.append(cycle)
    return cycles


def _name(points: Points, point: int, braces: bool = True) -> str:
    slot, values = points[point]
    if not values:
        return points.layout.slots[slot].name
    table = next(name for name, users in points.layout.tables.items() if users[0] == slot)
    listed = ", ".join(map(str, values))
    return f"{table}({listed})" if braces else f"the values {listed} of {table}"


def _any_two(points: Points, members: Sequence[int]) -> str:
    names = [_name(points, point) for point in members]
    if len(names) == 2:
        return f"{names[0]} and {names[1]} may swap"
    noun = "values" if points[members[0]].values else "slots"
    return f"any two of these {len(names)} {noun} may swap: {', '.join(names)}"


def _together(points: Points, move: Permutation) -> str:
    def steps() -> Iterator[str]:
        for cycle in _cycles(points, move):
            names = [_name(points, point) for point in cycle]
            closes = move[cycle[0]] == cycle[-1]
            yield " <-> ".join(names) if len(names) == 2 and closes else " -> ".join(names + names[:1] * closes)

    return "these may change together: " + "; ".join(steps())
