"""Adding up the rows of a support, from a table or from a list in a file."""

from __future__ import annotations

from collections import Counter
from collections.abc import Callable, Sequence
from itertools import compress, count
from operator import ne
from typing import Any

from rs_sat import limits
from rs_sat.errors import InputError, Location
from rs_sat.formats.tables.cells import ambiguity, meaning, scalar
from rs_sat.model.rows import Observed, RowCounts, World


class RowCollector:
    """A column called `count` may mean something else. So until a tolerance needs it, a bad cell only sets it aside."""

    def __init__(self) -> None:
        self.size = 0  # the rows so far, each taken once
        self.positions: dict[World, int] = {}
        self.first_wrong: InputError | None = None
        self._wrong_positions: dict[tuple[World, Observed], int] = {}
        self._repeats: Counter[Any] = Counter()  # the rows after the first of a world, or of a world with wrong labels
        self._from_counts: Counter[Any] = Counter()  # what the counts add to that
        self._total = 0
        self._bad_count: InputError | None = None

    def add(
        self,
        worlds: Sequence[World],
        wrong: dict[int, Observed],
        counts: Sequence[Any] = (),
        place: Callable[[int], tuple[int, Location]] = lambda row: (row, Location("support")),
    ) -> None:
        """`wrong` has the labels of some rows, by index. `counts` has a cell for each, which stands at its `place`."""
        firsts = map(self.positions.setdefault, worlds, count(self.size))
        self._repeats.update(compress(worlds, map(ne, firsts, count(self.size))))
        for row, observed in sorted(wrong.items()):
            if self._wrong_positions.setdefault((worlds[row], observed), self.size + row) != self.size + row:
                self._repeats[worlds[row], observed] += 1
        self.size += len(worlds)
        for row, cell in enumerate(() if self._bad_count else counts):
            rows = int(cell) if type(cell) is str and cell.isdecimal() and len(cell) < 10 else _whole(cell)
            self._total += rows or 0
            if rows is None or self._total > limits.ROW_TOTAL:
                self._bad_count = InputError(_why_no_count(cell), place(row)[1])
                break
            self._from_counts[worlds[row]] += rows - 1
            if row in wrong:
                self._from_counts[worlds[row], wrong[row]] += rows - 1

    def finish(self) -> tuple[tuple[World, ...], RowCounts]:
        """The distinct worlds, in order, and what else the rows say."""
        more = self._repeats
        if not self._bad_count:
            more.update(self._from_counts)
        wrong = {key: 1 + more.pop(key, 0) for key in self._wrong_positions}
        counts = {world: 1 + number for world, number in more.items() if number}
        table = RowCounts(counts, wrong, self.positions, self._wrong_positions, self.first_wrong, self._bad_count)
        return tuple(self.positions), table


def _whole(cell: Any) -> int | None:
    number = None if (plain := scalar(cell)) is None else meaning(plain)
    return number if isinstance(number, int) and number >= 0 else None


def _why_no_count(cell: Any) -> str:
    if _whole(cell) is not None:
        return f"the counts add up to over {limits.ROW_TOTAL:,} rows here; scale them down"
    remedy = ambiguity(cell) or "write a whole number from 0 on, or rename the column if it means something else"
    return f"the count {str(cell).strip()[:60]!r} is not a number of rows; {remedy}"
