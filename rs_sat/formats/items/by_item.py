"""Tables with a row for each item: its group, its value, or its features."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from typing import Any, NamedTuple

import numpy as np

from rs_sat.errors import InputError, Location
from rs_sat.formats.items.names import ItemIndex, item_in
from rs_sat.formats.python.values import native
from rs_sat.formats.tables.cells import Values, elements, is_missing, number
from rs_sat.formats.tables.memory import Snapshot
from rs_sat.formats.tables.opening import open_table
from rs_sat.formats.tables.table import Table
from rs_sat.formats.tables.titles import titled
from rs_sat.model.columns import Column
from rs_sat.model.expr import Value
from rs_sat.model.items import Examples, Item
from rs_sat.model.names import first_few
from rs_sat.model.task import Task

_ITEM_TITLES = ("item", "image", "img", "file", "filename", "path", "name", "id")
_TITLES = {
    "group": ("group", "cluster", "prediction", "predicted", "pred"),
    "value": ("value", "answer", "concept", "true"),
}


class _Entry(NamedTuple):
    item: Item
    position: int | None  # among the items of the examples
    cell: Any
    place: Location


def read_groups(source: str | Snapshot, examples: Examples) -> list[Item]:
    """The group of each item. Items that no example shows are passed over, and scores stand for their largest."""
    groups: dict[int, Item] = {}
    for item, position, cell, place in _entries(source, examples, "groups", "group"):
        scores = native(cell)
        group = int(np.argmax(scores)) if isinstance(scores, list) and len(scores) > 1 else item_in(cell)
        if position is not None and group is not None and groups.setdefault(position, group) != group:
            raise InputError(f"the item {item!r} is in the group {groups[position]!r} too; give it one", place)
    _check_complete(groups, examples, "no group", _name(source, "groups"))
    return [groups[position] for position in range(len(examples.items))]


def read_answers(source: str | Snapshot, examples: Examples, task: Task, name: str) -> dict[int, Value]:
    """The value of some items, by their positions. An empty cell is no answer."""
    values = {kind: Values(domain) for kind, domain in task.types.items()}
    answers: dict[int, Value] = {}
    for item, position, cell, place in _entries(source, examples, name, "value"):
        if position is None:
            raise InputError(f"no usable example shows the item {item!r}; correct its name, or remove it", place)
        kind = examples.types[position]
        if is_missing(cell) and values[kind].get(cell) is None:
            continue
        value = values[kind].read(cell, f"the type {kind}", place)
        if answers.setdefault(position, value) != value:
            raise InputError(f"the item {item!r} has the value {answers[position]} too; keep one answer", place)
    return answers


def read_features(source: str | Snapshot, examples: Examples) -> list[Column]:
    """A vector for each item. Those of one type have one length."""
    table = open_table(source, (), "features")
    lines: Sequence[int]
    if isinstance(source, Snapshot):  # arrays stay as they are, which is far quicker than going cell by cell
        lines, columns = range(len(source.data[0])), source.data
    else:
        lines, columns = table.whole()
    named = _item_column(table) if _titles_items(table) else None
    if named is None and not table.has_header and _names_items(columns[0], examples):
        named = 0
    items = list(range(len(lines))) if named is None else list(map(item_in, columns[named]))
    kept = [i for i, column in enumerate(columns) if i != named and not _is_blank(column)]
    index, vectors = ItemIndex(examples.items), dict[int, Column]()
    lengths: dict[str, int] = {}
    for row, item in enumerate(items):
        position = None if item is None else index.find(item)
        if position is None:
            continue
        place = table.at(lines[row])
        vector = _vector([columns[i][row] for i in kept])
        if not len(vector) or not np.isfinite(vector).all():
            cause = "a feature that is NaN, empty or no number" if len(vector) else "no features"
            if len(vector) == len(kept) > 0:
                place = table.at(lines[row], kept[int(np.isfinite(vector).argmin())])
            remedy = "give every item a vector of numbers, and remove any other column"
            raise InputError(f"the item {item!r} has {cause}; {remedy}", place)
        length = lengths.setdefault(examples.types[position], len(vector))
        if len(vector) != length:
            cause = f"the item {item!r} has {len(vector):,} features, and others of its type have {length:,}"
            raise InputError(f"{cause}; give them all one length", place)
        if not np.array_equal(vectors.setdefault(position, vector), vector):
            raise InputError(f"the item {item!r} has other features in an earlier row; give it one row", place)
    _check_complete(vectors, examples, "no features", _name(source, "features"))
    return [vectors[position] for position in range(len(examples.items))]


def _is_blank(cells: Sequence[Any]) -> bool:
    """A separator at the end of each line makes such a column."""
    return all(isinstance(cell, str) and not cell.strip() for cell in cells)


def _titles_items(table: Table) -> bool:
    """pandas writes the names in its index as a first column with no title."""
    return bool(titled(table.header, _ITEM_TITLES)) or (table.has_header and not table.header[0].strip())


def _names_items(cells: Sequence[Any], examples: Examples) -> bool:
    return set(map(str, examples.items)) <= {str(item_in(cell)) for cell in cells}


def _vector(cells: list[Any]) -> Column:
    try:
        return np.asarray(cells, np.float32).ravel()
    except (TypeError, ValueError):  # decimal commas, empty cells, or a whole vector in one cell
        is_whole = len(cells) == 1 and number(cells[0]) is None
        return np.array([number(cell) for cell in (elements(cells[0]) if is_whole else cells)], np.float32)


def _item_column(table: Table) -> int:
    return next((found[0] for title in _ITEM_TITLES for found in [titled(table.header, [title])] if found), 0)


def _columns(table: Table, column: str) -> tuple[int, int]:
    """The column that names the items, and the one that holds their groups or values."""
    named = _item_column(table)
    held = [found for title in _TITLES[column] for found in titled(table.header, [title], [named])]
    if not held or not _titles_items(table):
        titles = first_few([repr(title[:40]) for title in table.header])
        raise InputError(f"the titles are {titles}; call two columns `item` and `{column}`", table.at(table.line))
    return named, held[0]


def _entries(source: str | Snapshot, examples: Examples, name: str, column: str) -> Iterator[_Entry]:
    table = open_table(source, ["item", column], name)
    named, held = _columns(table, column)
    index = ItemIndex(examples.items)
    for lines, columns in table.batches():
        for line, title, cell in zip(lines, columns[named], columns[held], strict=True):
            item = item_in(title)
            if item is not None and (title, cell) != (table.header[named], table.header[held]):
                yield _Entry(item, index.find(item), cell, table.at(line, held))


def _check_complete(found: dict[int, Any], examples: Examples, fault: str, name: str) -> None:
    missing = [repr(item) for position, item in enumerate(examples.items) if position not in found]
    if missing:
        which = f"the item {missing[0]} has" if len(missing) == 1 else f"{len(missing):,} items have"
        some = "" if len(missing) == 1 else f" ({first_few(missing)})"
        raise InputError(f"{which} {fault}{some}; give a row for every item that the examples show", Location(name))


def _name(source: str | Snapshot, name: str) -> str:
    return source if isinstance(source, str) else name


def with_answer(path: str, item: Item, value: Value) -> list[Sequence[Any]]:
    """The rows of a file of answers, with every column that it has, and one more answer at the end."""
    table = open_table(path, ["item", "value"])
    added: list[Any] = [""] * len(table.header)
    named, held = _columns(table, "value")
    added[named], added[held] = item, value
    return [table.header, *zip(*table.whole().columns, strict=True), added]
