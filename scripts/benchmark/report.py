"""Stored results as the tables of the page, and as its plot."""

from __future__ import annotations

import re
from collections.abc import Mapping
from decimal import Decimal
from pathlib import Path

from .run import Record, Suite

_SIGNS = {"exact": "", "approximate": "≈ ", "lower-bound": "≥ ", "upper-bound": "≤ "}


def rewrite(page: str, name: str, suite: Suite, result: Record) -> str:
    return between_markers(page, name, suite.title, _table(result))


def between_markers(page: str, name: str, title: str, text: str) -> str:
    """Replaces what stands between the markers of this name. A page without them gets a new section."""
    start, end = f"<!-- {name} -->", f"<!-- /{name} -->"
    block = f"{start}\n{text}\n{end}"
    page, found = re.subn(f"{re.escape(start)}.*?{re.escape(end)}", lambda _: block, page, flags=re.DOTALL)
    return page if found else f"{page}\n## {title}\n\n{block}\n"


def markdown(header: list[str], rows: list[list[str]]) -> str:
    return "\n".join(f"| {' | '.join(row)} |" for row in [header, ["---"] * len(header), *rows])


def _contenders(result: Record) -> list[str]:
    return list(dict.fromkeys(name for case in result["cases"] for name in case["runs"]))


def _table(result: Record) -> str:
    names = _contenders(result)
    rows = []
    for case in result["cases"]:
        answered = [run for run in case["runs"].values() if run["outcome"] == "answered"]
        best = min(answered, key=lambda run: list(_SIGNS).index(run["kind"]), default=None)
        cells = [_cell(case["runs"].get(name), result) for name in names]
        rows.append([case["name"], _answer(best) if best else "none", *cells])
    table = markdown(["Case", "Answer", *names], rows)
    return f"{table}\n\nCaps: {result['seconds']:g} s and {result['megabytes']:,g} MB."


def _answer(run: Record) -> str:
    value = int(run["value"])
    return _SIGNS[run["kind"]] + (f"{value:,}" if value < 10**15 else f"{Decimal(value):.3e}")


def _cell(run: Record | None, result: Record) -> str:
    if run is None:
        return "-"
    if run["outcome"] == "timed out":
        return f"over {result['seconds']:g} s"
    if run["outcome"] != "answered":
        return str(run["outcome"])
    cost = f"{run['seconds']:.2f} s, {run['megabytes']:.0f} MB"
    bound = f", {run['details']}" if run["kind"] == "upper-bound" and "details" in run else ""
    return cost if run["kind"] == "exact" else f"{cost} ({_answer(run)}{bound})"


def plot(series: Mapping[Suite, Record], path: Path) -> None:
    from matplotlib.figure import Figure

    figure = Figure(figsize=(4 * len(series), 3.6), layout="constrained")
    panels = figure.subplots(1, len(series), sharey=True, squeeze=False)[0]
    for axes, (suite, result) in zip(panels, series.items(), strict=True):
        for name in _contenders(result):
            runs = [(case["size"], case["runs"][name]) for case in result["cases"] if name in case["runs"]]
            answered = {size: run["seconds"] for size, run in runs if run["outcome"] == "answered"}
            (line,) = axes.loglog(list(answered), list(answered.values()), "o-", label=name, markersize=4)
            late = [size for size, run in runs if run["outcome"] == "timed out"]
            axes.plot(late, [result["seconds"]] * len(late), "x", color=line.get_color(), markersize=8)
        axes.axhline(result["seconds"], color="grey", linestyle=":", linewidth=1)
        axes.set(title=suite.title, xlabel=suite.axis)
        sizes = [case["size"] for case in result["cases"]]
        axes.set_xticks(sizes, [f"{size:,}" for size in sizes])
        axes.set_xticks([], minor=True)
    panels[0].set_ylabel("wall time (s)")
    panels[0].legend()
    figure.savefig(path, dpi=110)
