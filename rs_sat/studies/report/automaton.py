"""The picture of a small automaton: its states in a row, with moves to the right above them and the others below."""

from __future__ import annotations

from collections.abc import Sequence
from typing import NamedTuple

from rs_sat.analyses.show import State

_MOST_STATES, _MOST_KINDS_OF_STEP, _SPACING, _RADIUS = 6, 6, 130, 20


class Arc(NamedTuple):
    path: str
    x: float
    y: float
    steps: str  # the numbers of the kinds of step that take it


class Drawing(NamedTuple):
    box: str
    states: list[tuple[int, str]]  # the place and the labels of each
    arcs: list[Arc]
    steps: list[str]


def drawing(states: Sequence[State]) -> Drawing | None:
    if not 0 < len(states) <= _MOST_STATES or len(states[0].moves) > _MOST_KINDS_OF_STEP:
        return None
    places, arcs = [_SPACING // 2 + _SPACING * number for number in range(len(states))], []
    for source, state in enumerate(states):
        for target in sorted({*state.moves.values()} - {source}):
            side, start, end = -1 if target > source else 1, places[source], places[target]
            height, middle = side * (80 * abs(target - source) - 30), (start + end) / 2
            steps = ", ".join(str(kind) for kind, to in enumerate(state.moves.values(), 1) if to == target)
            path = f"M{start} {side * _RADIUS}Q{middle} {height} {end} {side * _RADIUS}"
            arcs.append(Arc(path, middle, (height + side * _RADIUS) / 2 + 4 + 9 * side, steps))
    top, bottom = min([-25, *[arc.y for arc in arcs]]) - 15, max([25, *[arc.y for arc in arcs]]) + 10
    labels = [",".join(map(str, state.labels.values()))[:6] for state in states]
    box = f"0 {top} {_SPACING * max(len(states), 5)} {bottom - top}"
    return Drawing(box, list(zip(places, labels, strict=True)), arcs, list(states[0].moves))
