"""Adding up the rows of a support, from a table or from a list in a file."""

from __future__ import annotations

from collections import Counter
from collections.abc import Callable, Mapping, Sequence
from itertools import compress
from operator import ne
from typing import Any

from rs_sat import limits
from rs_sat.errors import InputError, Location
from rs_sat.formats.tables.cells import ambiguity, is_missing, number
from rs_sat.formats.tables.counts import whole_count
from rs_sat.model.rows import EMPTY_COUNT, NO_COUNT, Observed, RowCounts, World

NO_ROWS: Mapping[int, str] = {}


class RowCollector:
    """A column of counts may hold shares or weights. So until a tolerance needs it, such a cell only sets it aside.

    A count of 0 leaves its row out in any case. `used` and `left_out` count the rows as they stand in the table.
    """

    def __init__(self) -> None:
        self.size = 0  # the rows so far, each taken once
        self.left_out: Counter[str] = Counter()
        self.positions: dict[World, int] = {}
        self.first_wrong: InputError | None = None
        self._wrong_positions: dict[tuple[World, Observed], int] = {}
        self._repeats: Counter[Any] = Counter()  # the rows after the first of a world, or of a world with wrong labels
        self._from_counts: Counter[Any] = Counter()  # what the counts add to that
        self._total = 0
        self._bad_count: InputError | None = None

    @property
    def used(self) -> int:
        return self.size - self.left_out.total()

    def add(
        self,
        worlds: Sequence[World],
        wrong: Mapping[int, Observed],
        counts: Sequence[Any] = (),
        place: Callable[[int], tuple[int, Location]] = lambda row: (row, Location("support")),
        left_out: Mapping[int, str] = NO_ROWS,
    ) -> None:
        """`wrong` has the labels of some rows, by index, and `left_out` the reason why some supervise nothing.

        `counts` has a cell for each row, which stands at its `place`.
        """
        left_out = {**left_out, **uncounted(counts)}
        self.left_out.update(left_out.values())
        kept = [row for row in range(len(worlds)) if row not in left_out]
        used, positions = [worlds[row] for row in kept], [self.size + row for row in kept]
        self._repeats.update(compress(used, map(ne, map(self.positions.setdefault, used, positions), positions)))
        for row in sorted(wrong.keys() - left_out.keys()):
            key = worlds[row], wrong[row]
            if self._wrong_positions.setdefault(key, self.size + row) != self.size + row:
                self._repeats[key] += 1
        self.size += len(worlds)
        if self._bad_count or not len(counts):
            return
        for row in kept:
            rows = whole_count(counts[row])
            self._total += rows or 0
            if rows is None or self._total > limits.ROW_TOTAL:
                self._bad_count = InputError(why_no_count(counts[row]), place(row)[1])
                return
            self._from_counts[worlds[row]] += rows - 1
            if row in wrong:
                self._from_counts[worlds[row], wrong[row]] += rows - 1

    def finish(self) -> tuple[tuple[World, ...], RowCounts]:
        """The distinct worlds, in order, and what else the rows say."""
        more = self._repeats
        if not self._bad_count:
            more.update(self._from_counts)
        wrong = {key: 1 + more.pop(key, 0) for key in self._wrong_positions}
        counts = {world: 1 + rows for world, rows in more.items() if rows}
        table = RowCounts(counts, wrong, self.positions, self._wrong_positions, self.first_wrong, self._bad_count)
        return tuple(self.positions), table


def uncounted(counts: Sequence[Any]) -> dict[int, str]:
    """The rows whose count says that they never occur, by index, each with the reason."""
    texts = list(map(str, counts))
    reasons = {}
    for text, cell in dict(zip(texts, counts, strict=True)).items():
        if is_missing(cell):
            reasons[text] = EMPTY_COUNT
        elif whole_count(cell) == 0 or number(str(cell).removesuffix("%")) == 0:
            reasons[text] = NO_COUNT
    return {row: reasons[text] for row, text in enumerate(texts) if text in reasons} if reasons else {}


def why_no_count(cell: Any) -> str:
    if whole_count(cell) is not None:
        return f"the counts add up to over {limits.ROW_TOTAL:,} rows here; scale them down"
    remedy = ambiguity(cell) or "write a whole number from 0 on, or rename the column if it means something else"
    return f"the count {str(cell).strip()[:60]!r} is not a number of rows; {remedy}"
