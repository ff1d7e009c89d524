"""Reading a table that has a row for each prediction, and leaving out the rows that say nothing."""

from __future__ import annotations

from collections import Counter
from collections.abc import Callable, Sequence
from itertools import chain, compress, islice
from typing import NamedTuple

import numpy as np

from rs_sat.formats.predictions.counts import Amounts, amount_column
from rs_sat.formats.python.values import native
from rs_sat.formats.tables.csv_file import CsvTable
from rs_sat.formats.tables.places import MISSING
from rs_sat.formats.tables.table import Batch, Table
from rs_sat.model.columns import Column
from rs_sat.model.rows import EMPTY_COUNT, NO_CONCEPT, NO_COUNT, TableUse


class Rows(NamedTuple):
    """`places` has a column for each row that was used. `times` has its count, if the table has counts."""

    places: Column
    times: Column | None
    use: TableUse


def read_rows(table: Table, header: Sequence[str], used: Sequence[int], read: Callable[[Batch], Column]) -> Rows | None:
    """`read` turns the columns `used` of a batch into rows of places. None if the table has no rows.

    `header` has the titles as they were written.
    """
    batches = (_without_header(batch, header) if isinstance(table, CsvTable) else batch for batch in table.batches())
    batches = (batch for batch in batches if batch.lines)
    first = list(islice(batches, 1))
    if not first:
        return None
    counted, amounts = amount_column(table, first[0], used), Amounts(table)
    places, times, left_out = [], [], Counter[str]()
    for batch in chain(first, batches):
        counts = np.ones(len(batch.lines))
        if counted is not None:
            cells = zip(native(batch.columns[counted]), batch.lines, strict=True)
            counts = np.array([amounts.read(cell, line, counted) for cell, line in cells])
        occurs = counts > 0
        left_out[NO_COUNT] += int((counts == 0).sum())
        left_out[EMPTY_COUNT] += int(np.isnan(counts).sum())
        if occurs.any():
            found = read(only(batch, occurs))
            complete = (found != MISSING).all(axis=0)
            left_out[NO_CONCEPT] += int((~complete).sum())
            places.append(found[:, complete])
            times.append(counts[occurs][complete])
    amounts.check()
    use = table.use(sum(map(len, times)), used if counted is None else [*used, counted], left_out)
    use.check(table.at(table.line))
    return Rows(np.concatenate(places, axis=1), None if counted is None else np.concatenate(times), use)


def _without_header(batch: Batch, header: Sequence[str]) -> Batch:
    """Appending to a file repeats its header."""
    if header[0] not in batch.columns[0]:
        return batch
    rows = zip(*batch.columns[: len(header)], strict=True)
    return only(batch, np.array([row != tuple(header) for row in rows]))


def only(batch: Batch, chosen: Column) -> Batch:
    """The chosen rows of a batch."""
    if chosen.all():
        return batch
    kept = chosen.tolist()
    columns = [
        cells[chosen] if isinstance(cells, np.ndarray) else list(compress(cells, kept)) for cells in batch.columns
    ]
    return Batch(list(compress(batch.lines, kept)), list(columns))
