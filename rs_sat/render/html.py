"""A result as a piece of HTML, for notebooks."""

from __future__ import annotations

from collections.abc import Iterable, Sequence
from html import escape

from rs_sat.model.findings import Comparison, Report
from rs_sat.model.results import Result
from rs_sat.render.escape import printable
from rs_sat.render.tables import grid
from rs_sat.render.text import in_words
from rs_sat.render.words import some

_MOST_ROWS = 60


def fragment(result: Result) -> str:
    if isinstance(result, Report) and result.html:
        return f'<iframe sandbox srcdoc="{escape(result.html)}" style="width:100%;height:48em;border:0"></iframe>'
    verdict, rows = in_words(result)
    counts = ""
    if isinstance(result, Comparison) and result.cells:
        counts, rows = _table(grid(result), "right"), rows[len(grid(result)) :]
    shown = [*rows[:_MOST_ROWS], *[("", more) for more in some(rows, _MOST_ROWS)[_MOST_ROWS:]]]
    return f"<p><strong>{_text(verdict)}</strong></p>{counts}{_table(shown, 'left')}"


def _table(rows: Iterable[Sequence[str]], align: str) -> str:
    lines = [
        f'<tr><th style="text-align:left">{_text(row[0])}</th>'
        + "".join(f'<td style="text-align:{align}">{_text(cell)}</td>' for cell in row[1:])
        + "</tr>"
        for row in rows
    ]
    return f'<table class="tex2jax_ignore mathjax_ignore">{"".join(lines)}</table>'  # or $ would start a formula


def _text(text: str) -> str:
    return escape(printable(text))
