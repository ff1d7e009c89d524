"""An answer as a piece of HTML, for notebooks."""

from __future__ import annotations

from collections.abc import Iterable, Sequence
from html import escape

from rs_sat.render.escape import printable
from rs_sat.render.words import TextRow, some

_MOST_ROWS = 60  # about a screen


def fragment(headline: str, rows: Sequence[TextRow], numbers: Sequence[Sequence[str]] = ()) -> str:
    """A headline, any table of `numbers`, and the details."""
    shown = [*rows[:_MOST_ROWS], *[("", more) for more in some(rows, _MOST_ROWS)[_MOST_ROWS:]]]
    counts = _table(numbers, "right") if numbers else ""
    return f"<p><strong>{_text(headline)}</strong></p>{counts}{_table(shown, 'left')}"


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
