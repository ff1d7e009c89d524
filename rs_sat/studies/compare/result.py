"""A table of counts."""

from __future__ import annotations

from dataclasses import dataclass
from math import log10
from typing import Any

from rs_sat.analyses.count.result import Count
from rs_sat.analyses.result import Result, Summary
from rs_sat.errors import Exit
from rs_sat.model.digits import scientific
from rs_sat.render.html import fragment
from rs_sat.render.words import under

_SHORT_BELOW = 10**12  # A count of more digits would make its column too wide, so it is rounded.
_FORMULA_CHARACTERS = 200  # A longer formula would bury the table, so it is left out.
_MARKS = {"exact": "", "approximate": "~", "lower-bound": ">= "}


@dataclass(frozen=True)
class Cell:
    """One count of a comparison. A Problem has no architecture."""

    architecture: str | None
    mitigation: str
    count: Count


@dataclass(frozen=True, kw_only=True, repr=False)
class Comparison(Result):
    cells: tuple[Cell, ...] = ()
    notes: tuple[str, ...] = ()

    def own_json(self) -> dict[str, Any]:
        cells = [
            {"architecture": cell.architecture, "mitigation": cell.mitigation, "stopped": cell.count.stopped}
            | cell.count.own_json()
            for cell in self.cells
        ]
        return {"cells": cells, "assumed": self.notes}

    def exit_code(self) -> Exit:
        if any(cell.count.status == "intended-invalid" and cell.mitigation == "none" for cell in self.cells):
            return Exit.INTENDED_INVALID
        return super().exit_code()

    def grid(self) -> list[list[str]]:
        """A heading, then a row for each mitigation with a column for each architecture."""
        cells = {(cell.mitigation, cell.architecture): _short(cell.count) for cell in self.cells}
        mitigations, architectures = (dict.fromkeys(key[side] for key in cells) for side in (0, 1))
        rows = [[str(name), *[cells.get((str(name), each), "n/a") for each in architectures]] for name in mitigations]
        return [["mitigation", *[each or "shortcuts" for each in architectures]], *rows]

    def _summary(self) -> Summary:
        if not self.cells:
            return Summary("Unknown: nothing was counted.")
        table = self.grid()
        widths = [max(map(len, column)) for column in zip(*table, strict=True)]
        lines = ["  ".join([row[0].ljust(widths[0]), *map(str.rjust, row[1:], widths[1:])]) for row in table]
        forms = [
            f"{cell.mitigation}: {cell.count.formula}"
            for cell in self.cells
            if cell.count.formula and len(cell.count.formula) <= _FORMULA_CHARACTERS
        ]
        rows = under("shortcuts", lines) + under("joint, valid", forms) + under("assumed", self.notes)
        return Summary(
            "Shortcuts under each mitigation. "
            "A count is exact unless marked: ~ approximate, >= a lower bound, ? unknown.",
            rows,
        )

    def _repr_html_(self) -> str:
        headline, rows = self.in_words()
        numbers = self.grid() if self.cells else []
        return fragment(headline, rows[len(numbers) :], numbers)


def _short(count: Count) -> str:
    if count.status == "intended-invalid":
        return "invalid"
    if count.status == "unknown":
        return "?"
    if count.status in ("near-shortcut", "depends"):
        return count.status
    if count.shortcuts is None:
        return "huge" if count.log10 is None else scientific(count.log10)
    return _MARKS[count.kind] + (
        f"{count.shortcuts:,}" if count.shortcuts < _SHORT_BELOW else scientific(log10(count.shortcuts))
    )
