"""What a sweep has done."""

from __future__ import annotations

from dataclasses import dataclass
from typing import Any

from rs_sat.analyses.result import MEMORISING, Result, Summary, memorising_in_words
from rs_sat.errors import Exit
from rs_sat.render.words import amount

CsvRow = dict[str, str]
"""One line of a sweep's CSV file, by column."""

KEY = ("architecture", "support", "annotated", "seed")
ANSWERS = {
    "count": ("status", "valid", "shortcuts", "log10", "kind", "stopped"),
    "repair": ("status", "cost", "optimal", "lower_bound", "stopped"),
}
"""A row holds its point of the grid (`KEY`) and its answer. It has no time or engine, as those vary between runs."""


@dataclass(frozen=True, kw_only=True, repr=False)
class Sweep(Result):
    """`rows` are those that are done, of `planned`. `resumed` of them were in the file already."""

    run: str = "count"
    rows: tuple[CsvRow, ...] = ()
    planned: int = 0
    resumed: int = 0

    def own_json(self) -> dict[str, Any]:
        done = {"done": len(self.rows), "unsettled": sum(map(unsettled, self.rows))}
        return {"run": self.run, "planned": self.planned, "resumed": self.resumed, **done}

    def _settled(self) -> Exit | None:
        if not self.stopped and any(row["status"] == "intended-invalid" for row in self.rows):
            return Exit.INTENDED_INVALID
        return Exit.STOPPED if any(row["stopped"] for row in self.rows) else None

    def _summary(self) -> Summary:
        rows = [("resumed", f"{amount(self.resumed, 'row')} from the file")] if self.resumed else []
        if bounds := sum(map(unsettled, self.rows)):
            rows.append(("not exact", f"{amount(bounds, 'row')}; see the columns `stopped` and `kind` or `optimal`"))
        if invalid := sum(row["status"] == "intended-invalid" for row in self.rows):
            rows.append(("no answer", f"{amount(invalid, 'row')}, where the intended mapping is invalid"))
        if not self.planned:
            return Summary("The sweep stopped before its first row.", rows)
        if len(self.rows) < self.planned:
            rows.append(("to go on", "run the same command again"))
        summary = Summary(f"{len(self.rows):,} of {amount(self.planned, self.run)} done.", rows)
        if self.scope.memorised is None:
            return summary
        return summary.plus(warnings=[f"Warning: {memorising_in_words(self.scope.memorised)}."], alarms=MEMORISING)


def unsettled(row: CsvRow) -> bool:
    """Whether a row holds only a bound, an estimate or nothing."""
    return bool(row["stopped"]) or row.get("kind", "exact") != "exact"
