"""What `sweep` returns."""

from __future__ import annotations

from dataclasses import dataclass

from rs_sat.model.results import Result

Row = dict[str, str]
"""One line of a sweep's CSV file, by column."""

KEY = ("architecture", "support", "annotated", "seed")
ANSWERS = {
    "count": ("status", "valid", "shortcuts", "log10", "kind", "stopped"),
    "repair": ("status", "cost", "optimal", "lower_bound", "stopped"),
}
"""The columns: what a row is for, and its answer. No time or engine, as those differ by the run."""


@dataclass(frozen=True, kw_only=True, repr=False)
class Sweep(Result):
    """`rows` are those that are done, of `planned`. `resumed` of them were in the file already."""

    run: str = "count"
    rows: tuple[Row, ...] = ()
    planned: int = 0
    resumed: int = 0
