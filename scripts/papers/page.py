"""Tables between the markers of a page, as in benchmark.md."""

from __future__ import annotations

import re
from collections.abc import Sequence
from pathlib import Path
from statistics import fmean

import rs_sat

Table = list[list[str]]
"""A header, and then the rows."""

_SIGNS = {"exact": "", "approximate": "≈ ", "lower-bound": "≥ "}


def store(page: Path, name: str, table: Table) -> None:
    """Replaces what stands between the table's markers. A table without markers goes at the end."""
    header, *body = table
    rows = "\n".join(f"| {' | '.join(row)} |" for row in [header, ["---"] * len(header), *body])
    start, end = f"<!-- {name} -->", f"<!-- /{name} -->"
    block = f"{start}\n{rows}\n{end}"
    text = page.read_text("utf-8") if page.exists() else "# The papers, reproduced\n"
    text, found = re.subn(f"{re.escape(start)}.*?{re.escape(end)}", lambda _: block, text, flags=re.DOTALL)
    page.write_text(text if found else f"{text}\n{block}\n", "utf-8")


def shortcuts(count: rs_sat.Count) -> str:
    return "unknown" if count.shortcuts is None else f"{_SIGNS[count.kind]}{count.shortcuts:,}"


def spread(values: Sequence[float]) -> str:
    """The mean and the range, or the one value that all runs gave."""
    low, high = min(values), max(values)
    return f"{low:g}" if low == high else f"{fmean(values):.1f} ({low:g} to {high:g})"
