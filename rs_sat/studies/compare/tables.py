"""A comparison as a table to paste: CSV, Markdown or LaTeX. The user's words stay text in each."""

from __future__ import annotations

import csv
import io
import re
from collections.abc import Callable

from rs_sat.model.digits import in_full
from rs_sat.render.escape import csv_cell, latex, markdown
from rs_sat.render.words import sentence
from rs_sat.studies.compare.result import Comparison


def _caption(result: Comparison) -> str:
    """Names the input and the assumptions, which a pasted table would otherwise lose."""
    return " ".join([f"Shortcuts of {result.scope.source} under each mitigation.", *map(sentence, result.notes)])


def as_csv(result: Comparison) -> str:
    stream = io.StringIO()
    writer = csv.writer(stream, lineterminator="\n")
    writer.writerow(["architecture", "mitigation", "status", "valid", "shortcuts", "kind", "method", "formula"])
    for cell in result.cells:
        count = cell.count
        numbers = ["" if number is None else in_full(number) for number in (count.valid, count.shortcuts)]
        words = [cell.architecture or "", csv_cell(cell.mitigation), count.status]
        writer.writerow([*words, *numbers, count.kind, count.method, count.formula or ""])
    return stream.getvalue()


def as_markdown(result: Comparison) -> str:
    heading, *rows = [
        [markdown(row[0]), *[text.replace("~", "≈ ").replace(">=", "≥") for text in row[1:]]] for row in result.grid()
    ]
    lines = [f"| {' | '.join(row)} |" for row in [heading, ["---", *["--:"] * (len(heading) - 1)], *rows]]
    return "\n".join([*lines, "", markdown(_caption(result)), ""])


def as_latex(result: Comparison) -> str:
    heading, *rows = result.grid()
    lines = [" & ".join([latex(row[0]), *map(_latex_number, row[1:])]) + r" \\" for row in rows]
    begin = rf"\begin{{tabular}}{{l{'r' * (len(heading) - 1)}}}"
    top = [begin, r"\hline", " & ".join(map(latex, heading)) + r" \\", r"\hline"]
    return "\n".join([*top, *lines, r"\hline", r"\end{tabular}", f"% {latex(_caption(result))}", ""])


def _latex_number(text: str) -> str:
    if not any(map(str.isdigit, text)):
        return text
    text = re.sub(r"\^\((.*)\)", r"^{\1}", re.sub(r"e\+?(\d+)", r" \\times 10^{\1}", text))
    return "$" + text.replace(",", "{,}").replace("~", r"\approx ").replace(">=", r"\geq") + "$"


FORMS: dict[str, Callable[[Comparison], str]] = {"csv": as_csv, "markdown": as_markdown, "latex": as_latex}
