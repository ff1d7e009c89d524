"""Finding items by their names."""

from __future__ import annotations

from collections.abc import Sequence
from typing import Any

from rs_sat.formats.tables.cells import is_missing, scalar
from rs_sat.model.items import Item


def item_in(cell: Any) -> Item | None:
    """The name or the number in a cell. A name keeps its case, since it is often that of a file."""
    if is_missing(cell):
        return None
    found = scalar(cell)
    return found if isinstance(found, int) else str(cell if found is None else found).strip()


class ItemIndex:
    """The position of each item. The number 3 and the text "3" are one item."""

    def __init__(self, items: Sequence[Item]) -> None:
        self._places = {str(item): place for place, item in enumerate(items)}

    def find(self, item: Item) -> int | None:
        """A name that a spreadsheet would run as a formula is written with an apostrophe before it."""
        return self._places.get(str(item), self._places.get(str(item).removeprefix("'")))
