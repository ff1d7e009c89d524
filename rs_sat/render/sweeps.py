"""A sweep in words, as JSON and as a plot."""

from __future__ import annotations

import io
import re
from statistics import median
from typing import Any

from rs_sat.model.sweeps import Row, Sweep
from rs_sat.render import words
from rs_sat.render.json import answer
from rs_sat.render.text import summary

PLOT_FORMATS = ("png", "svg", "pdf")
_NUMBER = re.compile(r"[0-9]+(\.[0-9]*)?([eE][-+]?[0-9]+)?")


def unsettled(row: Row) -> bool:
    """Whether a row holds only a bound, an estimate or nothing."""
    return bool(row["stopped"]) or row.get("kind", "exact") != "exact"


@summary.register
def _words(result: Sweep) -> tuple[str, list[words.Row]]:
    rows = [("resumed", f"{words.amount(result.resumed, 'row')} from the file")] * bool(result.resumed)
    if bounds := sum(map(unsettled, result.rows)):
        rows.append(("not exact", f"{words.amount(bounds, 'row')}; see the columns `stopped` and `kind` or `optimal`"))
    if invalid := sum(row["status"] == "intended-invalid" for row in result.rows):
        rows.append(("no answer", f"{words.amount(invalid, 'row')}, where the intended mapping is invalid"))
    if not result.planned:
        return "The sweep stopped before its first row.", rows
    if len(result.rows) < result.planned:
        rows.append(("to go on", "run the same command again"))
    return f"{len(result.rows):,} of {words.amount(result.planned, result.run)} done.", rows


@answer.register
def _json(result: Sweep) -> dict[str, Any]:
    done = {"done": len(result.rows), "unsettled": sum(map(unsettled, result.rows))}
    return {"run": result.run, "planned": result.planned, "resumed": result.resumed, **done}


def plot(result: Sweep, form: str) -> bytes:
    """The median over the seeds, with their range as a band. A cross marks a row that is not exact."""
    from matplotlib.figure import Figure

    measure = "log10" if result.run == "count" else "cost"
    varying = [name for name in ("support", "annotated", "architecture") if len({row[name] for row in result.rows}) > 1]
    across, *others = varying or ["support"]
    places = {value: place for place, value in enumerate(dict.fromkeys(row[across] for row in result.rows))}
    lines: dict[str, dict[int, list[Row]]] = {}
    for row in result.rows:
        if _NUMBER.fullmatch(row[measure]):
            name = ", ".join(row[other] + " annotated" * (other == "annotated") for other in reversed(others))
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
    crosses = "; a cross is not exact" * any(map(unsettled, result.rows))
    axes.set_title(f"{result.scope.source}: median and range over the seeds{crosses}", fontsize=10, parse_math=False)
    axes.grid(alpha=0.3)
    if others and lines:
        figure.legend(loc="outside right upper", fontsize=8)
    stream = io.BytesIO()
    figure.savefig(stream, format=form, dpi=150)
    return stream.getvalue()
