"""What a table of training rows says beyond its distinct worlds: how often each occurs, and with which labels."""

from __future__ import annotations

import re
from collections.abc import Container, Mapping
from dataclasses import dataclass, field, replace
from fractions import Fraction

from rs_sat import limits
from rs_sat.errors import InputError, Location
from rs_sat.model.expr import Value

World = tuple[Value, ...]
"""One value for each slot, in the order of declaration."""
Observed = tuple[tuple[int, Value], ...]
"""Where a row's labels differ from the knowledge's: the index of each such label, and its value in the table."""
Tolerance = int | Fraction
"""A number of rows or, as a Fraction, a share of the rows."""

_AMOUNT = re.compile(r"((?:[0-9]{1,30}(?:\.[0-9]{0,30})?|\.[0-9]{1,30})(?:[eE]-[0-9]{1,2})?)\s*(%?)")


NO_COUNT = "a count of 0"
EMPTY_COUNT = "an empty count"
NO_LABEL = "an empty label"
SOME_LABELS = "only some of the labels"
NO_CONCEPT = "a missing concept"
UNLABELLED = "no label in the knowledge"


class ImpliedTolerance(int):
    """A tolerance that the kind of input brings with it. Nobody chose it, so a command's own default comes first."""


@dataclass(frozen=True)
class TableUse:
    """What was made of a table. Its rows are counted as they stand there, whatever a column of counts says.

    `left_out` has each reason, in words that can follow "3 rows with", and its number of rows.
    """

    name: str
    used: int
    left_out: tuple[tuple[str, int], ...] = ()
    ignored_columns: tuple[str, ...] = ()

    def reasons(self) -> str:
        return ", ".join(f"{rows:,} with {reason}" for reason, rows in self.left_out)

    def check(self, place: Location | None = None) -> None:
        """A table with no usable row is an error."""
        if self.left_out and not self.used:
            message = f"no row of this table can be used ({self.reasons()}); fill in or correct the rows"
            raise InputError(message, place or Location(self.name))

    def in_words(self) -> str:
        words = f"{self.used:,} {'row' if self.used == 1 else 'rows'} of {self.name} used, "
        left_out = sum(rows for _, rows in self.left_out)
        words += f"{left_out:,} left out ({self.reasons()})" if left_out else "none left out"
        if self.ignored_columns:
            words += f"; columns ignored: {', '.join(title[:40] for title in self.ignored_columns)}"
        return words

    def to_json(self) -> dict[str, object]:
        columns = list(self.ignored_columns)
        return {
            "name": self.name,
            "rows_used": self.used,
            "rows_left_out": dict(self.left_out),
            "ignored_columns": columns,
        }


@dataclass(frozen=True)
class RowCounts:
    """`counts` has the number of rows of each world that has not just one, and `wrong` the rows with a wrong label.

    The other fields say where rows stand in the user's table, and are no part of what the Task means. The two errors
    are raised only once it is known whether there is a tolerance.
    """

    counts: Mapping[World, int] = field(default_factory=dict)
    wrong: Mapping[tuple[World, Observed], int] = field(default_factory=dict)
    positions: Mapping[World, int] = field(default_factory=dict, compare=False)  # the first data row, from 0
    wrong_positions: Mapping[tuple[World, Observed], int] = field(default_factory=dict, compare=False)
    first_wrong: InputError | None = field(default=None, compare=False)
    bad_count: InputError | None = field(default=None, compare=False)
    use: TableUse | None = field(default=None, compare=False)

    def only(self, worlds: Container[World]) -> RowCounts:
        counts = {world: rows for world, rows in self.counts.items() if world in worlds}
        return replace(self, counts=counts, wrong={key: rows for key, rows in self.wrong.items() if key[0] in worlds})

    def __bool__(self) -> bool:
        """Whether it says more than that each world occurs once, with the knowledge's label."""
        return bool(self.counts or self.wrong)


def parse_tolerance(text: str, place: Location | None = None) -> Tolerance:
    """A whole number such as 25 is a number of rows. 1% and 0.01 are shares."""
    text = text.strip()
    if found := _AMOUNT.fullmatch(text):
        if text.isdigit() and int(text) <= limits.ROW_TOTAL:
            return int(text)
        if not text.isdigit() and (share := Fraction(found[1]) / (100 if found[2] else 1)) <= 1:
            return share
    raise InputError(
        f"the tolerance is {text[:60]!r}; give a whole number of rows from 0 to {limits.ROW_TOTAL:,}, or a share from "
        "0 to 1 such as 0.01 or 1%",
        place,
    )


def spell_tolerance(tolerance: Tolerance) -> str:
    """The text that `parse_tolerance` reads back."""
    if isinstance(tolerance, int):
        return str(tolerance)
    from decimal import Context

    return f"{Context(prec=200).divide(100 * tolerance.numerator, tolerance.denominator):f}%"
