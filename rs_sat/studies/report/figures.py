"""The geometry of a report's figures. The template draws them."""

from __future__ import annotations

from math import ceil, cos, floor, log10, pi, sin
from typing import Any, NamedTuple

from rs_sat.analyses.labels import LabelPlan
from rs_sat.analyses.measures.result import Analysis
from rs_sat.analyses.risk import Risk
from rs_sat.model.expr import Value
from rs_sat.render.words import hedged, percent
from rs_sat.studies.report.extras import Shares

MOST_ROWS, MOST_COLUMNS = 100, 64  # The outputs and concepts of a grid that can still be read on a page.
MOST_NODES = 48  # The outputs whose names fit around the circle of a graph.
_GAP_NODES = 0.6  # The gap between two components on that circle, as a share of the room for one node.
_COLOURS = 6  # The colours that the template has for components.
_WIDTH, _HEIGHT = 560, 200  # The pixels of the box in which the template draws a plot.
_LINE = "The line is the guarantee: no model lies below it, even if it mixes mappings or misreads its inputs."
_UNFINISHED = "The search did not finish, so worse mappings may exist."
_MOST_TICKS = 6  # The steps along an axis whose numbers fit beside each other.
_MOST_HORIZONTAL_NAMES = 8  # more names than this would overlap unless they were turned


class Square(NamedTuple):
    """One output and one concept. `share` is the part of the valid mappings that pair them, if it is known."""

    possible: bool
    share: float | None
    intended: bool


class Grid(NamedTuple):
    concepts: tuple[Value, ...]
    rows: list[tuple[str, list[Square]]]
    left_out: int


def grids(shares: Shares) -> list[Grid]:
    """Makes one grid for each set of concepts. A very large one shows only its first outputs and concepts."""
    if shares.concepts is None or shares.possible is None or shares.intended is None:
        return []
    outputs: dict[tuple[Value, ...], list[str]] = {}
    for name, concepts in shares.concepts.items():
        outputs.setdefault(concepts, []).append(name)
    found = []
    for concepts, names in outputs.items():
        rows = []
        for name in names[:MOST_ROWS]:
            counts, possible = shares.counts and shares.counts[name], set(shares.possible[name])
            squares = [
                Square(
                    c in possible,
                    counts.get(c, 0) / shares.valid if counts and shares.valid else None,
                    c == shares.intended[name],
                )
                for c in concepts[:MOST_COLUMNS]
            ]
            rows.append((name, squares))
        found.append(Grid(concepts[:MOST_COLUMNS], rows, max(len(names) - MOST_ROWS, len(concepts) - MOST_COLUMNS, 0)))
    return found


def graph(analysis: Analysis) -> dict[str, Any] | None:
    """Outputs on a circle, each component in one arc. None if there are too many to read."""
    parts = analysis.components or ()
    names = [name for part in parts for name in part]
    if analysis.edges is None or not 0 < len(names) <= MOST_NODES:
        return None
    gap = _GAP_NODES if len(parts) > 1 else 0
    radius, steps, step = max(100, 8 * len(names)), len(names) + gap * len(parts), 0.0
    nodes = {}
    for colour, part in enumerate(parts):
        for name in part:
            angle, step = 2 * pi * (step + 0.5) / steps - pi / 2, step + 1
            flipped = cos(angle) < -1e-9
            turn = round(angle * 180 / pi + (180 if flipped else 0), 1)
            nodes[name] = {
                "name": name,
                "x": round(radius * cos(angle), 1),
                "y": round(radius * sin(angle), 1),
                "turn": turn if len(names) > _MOST_HORIZONTAL_NAMES else 0,
                "flipped": flipped,
                "colour": colour % _COLOURS,
                "varies": name in (analysis.disagreement or ()),
            }
        step += gap
    reach = radius + 20 + 7 * min(max(map(len, names)), 24)
    return {"nodes": list(nodes.values()), "edges": [(nodes[a], nodes[b]) for a, b in analysis.edges], "reach": reach}


def curve(plan: LabelPlan) -> dict[str, Any] | None:
    """Plots the number of valid mappings after each label, on a logarithmic axis."""
    if not plan.queries or not plan.valid:
        return None
    counts = [plan.valid, *[query.remaining for query in plan.queries]]
    notes = ["no labels", *[f"{query.output} → {query.concept}" for query in plan.queries]]
    kinds = [plan.kind, *[query.kind for query in plan.queries]]
    # The axis ends at a tick above the largest count, so that even two mappings have a tick on either side.
    digits, last = ceil(log10(max(*counts, 2))), len(counts) - 1
    step = ceil(digits / _MOST_TICKS)
    top = step * ceil(digits / step)
    points = [
        {
            "x": round(_WIDTH * i / last, 1),
            "y": round(_HEIGHT - _HEIGHT * log10(count) / top, 1),
            "title": f"{note}: {hedged(count, kind, 'mapping')}",
            "exact": kind == "exact",
        }
        for i, (count, note, kind) in enumerate(zip(counts, notes, kinds, strict=True))
    ]
    powers = range(0, top + 1, step)
    return {
        "points": points,
        "xs": [(points[i]["x"], i) for i in range(0, last + 1, last // 16 + 1)],
        "ys": [(round(_HEIGHT - _HEIGHT * power / top, 1), power) for power in powers],
    }


def staircase(risk: Risk) -> dict[str, Any] | None:
    """Plots the guarantee as a line, and single mappings as points. None if they span no range of labels."""
    shown = [point for point in risk.frontier if risk.optimal or point.concept_errors]
    if not risk.rows or not (shown or risk.promises_something):
        return None
    reach = min((risk.noise or 0) + (risk.scope.tolerance or 0), risk.rows)
    most_labels = max([point.label_accuracy for point in shown[:1]] + [1 - (risk.noise or 0) / risk.rows])
    fewest_labels = 1 - reach / risk.rows
    corners = []
    if risk.curve:
        errors = [*[x for x, _ in risk.curve.corners if x < reach], reach]
        corners = [(1 - x / risk.rows, float(risk.curve.concept_accuracy(x))) for x in errors]
        most_labels = max(most_labels, corners[0][0])
    if fewest_labels >= most_labels:
        return None
    least = min([concepts for _, concepts in corners] + [point.concept_accuracy for point in shown])
    across = _ticks(fewest_labels, most_labels)
    up = _ticks(least if least < 1 else 0, 1)

    def x(share: float) -> float:
        return round(_WIDTH * (share - across[0]) / (across[-1] - across[0]), 1)

    def y(share: float) -> float:
        return round(_HEIGHT * (up[-1] - share) / (up[-1] - up[0]), 1)

    points = [
        {
            "x": x(point.label_accuracy),
            "y": y(point.concept_accuracy),
            "title": f"labels {percent(point.label_accuracy)}, concepts {percent(point.concept_accuracy)}",
        }
        for point in shown
    ]
    return {
        "points": points,
        "line": [{"x": x(labels), "y": y(concepts)} for labels, concepts in corners],
        "xs": [(x(share), f"{100 * share:.12g}%") for share in across],
        "ys": [(y(share), f"{100 * share:.12g}%") for share in up],
        "proved": risk.optimal,
        "caption": " ".join([_LINE] * bool(corners) + [_UNFINISHED] * (not risk.optimal)),
    }


def _ticks(low: float, high: float) -> list[float]:
    """Round numbers at equal steps, from one at or below `low` to one at or above `high`."""
    least = (high - low) / _MOST_TICKS
    step = next(size for digit in (1, 2, 5, 10) if (size := digit * 10.0 ** floor(log10(least))) >= least)
    return [i * step for i in range(floor(round(low / step, 3)), ceil(round(high / step, 3)) + 1)]
