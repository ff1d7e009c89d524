"""A group in the user's terms: what may swap, and what may merge."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from itertools import permutations

from rs_sat.engines.engine import Explanation
from rs_sat.engines.group.chain import Shuffle
from rs_sat.engines.group.points import Points
from rs_sat.engines.group.solve import Symmetry
from rs_sat.model.presolve import overlapping

_MOST_LEADERS = 10
_PROVISO = ", as far as pins, annotations and constraints allow"


def explain(symmetry: Symmetry) -> Explanation:
    """Only moves that are valid as they stand are named. Under pins, some products of others may be valid too."""
    points, task = symmetry.points, symmetry.task
    weights, group = symmetry.weights, symmetry.chain.generators[::-1]
    cannot_stay = {point for point in range(len(points)) if not weights(point, point)}

    def is_valid(move: Shuffle) -> bool:
        return cannot_stay <= move.keys() and all(map(weights, move.values(), move))

    valid = list(filter(is_valid, group))
    pairs = [cycles[0] for move in valid if _is_swap(cycles := _cycles(points, move))]
    swaps = [
        _any_two(symmetry, sorted({point for pair in linked for point in pair}))
        for linked in overlapping(pairs, lambda pair: sum(1 << point for point in pair))
    ]
    swaps += [_together(points, move) for move in valid if not _is_swap(_cycles(points, move))]
    for move in filter(is_valid, map(Shuffle.of, symmetry.leaders[1:_MOST_LEADERS])):
        swaps.append(f"on this support only, {_together(points, move)}")
    if task.mappings == "bijective":
        swaps, merges = [*_alike(symmetry, "swap"), *swaps], []
    else:
        merges = list(_alike(symmetry, "merge"))
    for slot in sorted(points.idle):
        ways = symmetry.weights(slot, slot)
        if ways > 1:
            proviso = _PROVISO if ways < len(points.layout.peers[slot]) else ""
            merges.append(f"no label depends on {task.slots[slot].name}, so it may read any slot of its type{proviso}")
    return Explanation(tuple(swaps), tuple(merges), symmetry.worlds, symmetry.suffice)


def _alike(symmetry: Symmetry, verb: str) -> Iterator[str]:
    for point, (_, values) in enumerate(symmetry.points):
        if len(values) > 1 and symmetry.weights(point, point) > 1:
            named = _name(symmetry.points, point, braces=False)
            proviso = _PROVISO if symmetry.weights.restricts_within(point) else ""
            yield f"the labels never tell apart {named}, so these may {verb}{proviso}"


def _is_swap(cycles: Sequence[Sequence[int]]) -> bool:
    return list(map(len, cycles)) == [2]


def _cycles(points: Points, move: Shuffle) -> list[list[int]]:
    """The cycles, each in the direction of prediction. Values that just follow their slot are left out."""
    target_of = {source: target for target, source in move.items()}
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
    table = points.layout.table_name(points.layout.entries[slot][values[0]])
    listed = ", ".join(map(str, values))
    return f"{table}({listed})" if braces else f"the values {listed} of {table}"


def _any_two(symmetry: Symmetry, members: Sequence[int]) -> str:
    """Swaps that link the members imply all the others, but a constraint or an annotation may forbid one of those."""
    points, task = symmetry.points, symmetry.task
    names = [_name(points, point) for point in members]
    if len(names) == 2:
        return f"{names[0]} and {names[1]} may swap"
    noun = "values" if points[members[0]].values else "slots"
    doubtful = bool(task.constraints or task.annotated) and (
        bool(noun == "slots" and points.layout.tables)  # their tables move too
        or not all(symmetry.weights(a, b) for a, b in permutations(members, 2))
    )
    return f"any two of these {len(names)} {noun} may swap{_PROVISO if doubtful else ''}: {', '.join(names)}"


def _together(points: Points, move: Shuffle) -> str:
    def steps() -> Iterator[str]:
        for cycle in _cycles(points, move):
            names = [_name(points, point) for point in cycle]
            if move[cycle[0]] != cycle[-1]:
                yield " -> ".join(names)
            else:
                yield " <-> ".join(names) if len(names) == 2 else " -> ".join([*names, names[0]])

    return "these may change together: " + "; ".join(steps())
