"""A sweep as a plot."""

from __future__ import annotations

import io
import re
from statistics import median

from rs_sat.studies.sweep.result import CsvRow, Sweep, unsettled

PLOT_FORMATS = ("png", "svg", "pdf")
_NUMBER = re.compile(r"[0-9]+(\.[0-9]*)?([eE][-+]?[0-9]+)?")


def plot(result: Sweep, form: str) -> bytes:
    """The median over the seeds, with their range as a band. A cross marks a row that is not exact."""
    from matplotlib.figure import Figure

    measure = "log10" if result.run == "count" else "cost"
    varying = [name for name in ("support", "annotated", "architecture") if len({row[name] for row in result.rows}) > 1]
    across, *others = varying or ["support"]
    places = {value: place for place, value in enumerate(dict.fromkeys(row[across] for row in result.rows))}
    lines: dict[str, dict[int, list[CsvRow]]] = {}
    for row in result.rows:
        if _NUMBER.fullmatch(row[measure]):
            name = ", ".join(
                f"{row[other]} annotated" if other == "annotated" else row[other] for other in reversed(others)
            )
            lines.setdefault(name, {}).setdefault(places[row[across]], []).append(row)
    figure = Figure(figsize=(8, 4.5), layout="constrained")
    axes = figure.subplots()
    for name, points in lines.items():
        xs = sorted(points)
        values = [[float(row[measure]) for row in points[x]] for x in xs]
        [line] = axes.plot(xs, list(map(median, values)), marker="o", label=name or None)
        axes.fill_between(xs, list(map(min, values)), list(map(max, values)), color=line.get_color(), alpha=0.15, lw=0)
        crossed = [(x, float(row[measure])) for x in xs for row in points[x] if unsettled(row)]
        axes.plot([x for x, _ in crossed], [y for _, y in crossed], "x", color=line.get_color())
    shown = list(places)[:: len(places) // 20 + 1]
    axes.set_xticks([places[value] for value in shown], shown)
    axes.set_xlabel({"support": "training worlds", "annotated": "annotated worlds"}.get(across, across))
    axes.set_ylabel("log10 of the valid mappings" if result.run == "count" else "cost of the repair")
    crosses = "; a cross is not exact" if any(map(unsettled, result.rows)) else ""
    axes.set_title(f"{result.scope.source}: median and range over the seeds{crosses}", fontsize=10, parse_math=False)
    axes.grid(alpha=0.3)
    if others and lines:
        figure.legend(loc="outside right upper", fontsize=8)
    stream = io.BytesIO()
    figure.savefig(stream, format=form, dpi=150)
    return stream.getvalue()
