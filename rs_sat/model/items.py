"""Examples that name their items in the place of their concepts."""

from __future__ import annotations

from typing import TYPE_CHECKING, NamedTuple

from rs_sat.model.expr import Value
from rs_sat.model.rows import TableUse

if TYPE_CHECKING:
    from rs_sat.model.columns import Column

Item = int | str
"""The name of an image or the like, or its row number."""
Shown = tuple[Value | None, ...]
"""The labels that a row shows, with None for any that it does not."""

NO_ITEM = -1  # stands in a slot past the end of an array


class Examples(NamedTuple):
    """`shows` has a row for each slot and a column for each example, and holds positions in `items`."""

    items: list[Item]
    types: list[str]  # of each item
    shows: Column
    labels: list[Shown]  # each different one once
    label_of: Column  # for each example, a position in `labels`
    counts: Column
    use: TableUse
