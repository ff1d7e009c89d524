"""The geometry of a report's figures. The template draws them."""

from __future__ import annotations

from math import cos, log10, pi, sin
from typing import Any, NamedTuple

from rs_sat.analyses.labels import LabelPlan
from rs_sat.analyses.measures.result import Analysis
from rs_sat.model.expr import Value
from rs_sat.render.words import (
    hedged,
)
from rs_sat.studies.report.extras import Shares

MOST_ROWS, MOST_COLUMNS, MOST_NODES = 100, 64, 48
_MOST_LEVEL = 8  # more names than this would overlap unless they were turned


class Square(NamedTuple):
    """`share` is None if only its possibility is known."""

    possible: bool
    share: float | None
    intended: bool


class Grid(NamedTuple):
    concepts: tuple[Value, ...]
    rows: list[tuple[str, list[Square]]]
    left_out: int


def grids(shares: Shares) -> list[Grid]:
    """One for each set of concepts. A very large one shows only its first outputs and concepts."""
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
    gaps = len(parts) if len(parts) > 1 else 0
    radius, steps, step = max(100, 8 * len(names)), len(names) + 0.6 * gaps, 0.0
    nodes = {}
    for colour, part in enumerate(parts):
        for name in part:
            angle, step = 2 * pi * (step + 0.5) / steps - pi / 2, step + 1
            flipped = cos(angle) < -1e-9
            nodes[name] = {
                "name": name,
                "x": round(radius * cos(angle), 1),
                "y": round(radius * sin(angle), 1),
                "turn": round(angle * 180 / pi + 180 * flipped, 1) if len(names) > _MOST_LEVEL else 0,
                "flipped": flipped,
                "colour": colour % 6,
                "varies": name in (analysis.disagreement or ()),
            }
        step += 0.6 * bool(gaps)
    reach = radius + 20 + 7 * min(max(map(len, names)), 24)
    return {"nodes": list(nodes.values()), "edges": [(nodes[a], nodes[b]) for a, b in analysis.edges], "reach": reach}


def curve(plan: LabelPlan) -> dict[str, Any] | None:
    """The valid mappings after each label, on a logarithmic axis, within a box of 560 by 200."""
    if not plan.queries or not plan.valid:
        return None
    counts = [plan.valid, *[query.remaining for query in plan.queries]]
    notes = ["no labels", *[f"{query.output} → {query.concept}" for query in plan.queries]]
    kinds = [plan.kind, *[query.kind for query in plan.queries]]
    top, last = log10(max(*counts, 2)), len(counts) - 1
    points = [
        {
            "x": round(560 * i / last, 1),
            "y": round(200 - 200 * log10(count) / top, 1),
            "title": f"{note}: {hedged(count, kind, 'mapping')}",
            "exact": kind == "exact",
        }
        for i, (count, note, kind) in enumerate(zip(counts, notes, kinds, strict=True))
    ]
    powers = range(0, int(top) + 1, int(top // 6) + 1)
    return {
        "points": points,
        "xs": [(points[i]["x"], i) for i in range(0, last + 1, last // 16 + 1)],
        "ys": [(round(200 - 200 * power / top, 1), power) for power in powers],
    }
