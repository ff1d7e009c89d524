"""The true concepts of a user's training examples, entry by entry, from any table in memory."""

from __future__ import annotations

from collections.abc import Callable, Collection, Mapping, Sequence
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from rs_sat.errors import InputError, Location
from rs_sat.formats.python.values import native
from rs_sat.formats.tables.cells import Values, is_padding, scalar
from rs_sat.formats.tables.memory import MemoryTable, Snapshot, snapshot
from rs_sat.formats.tables.ragged import padded
from rs_sat.model.expr import Value, Variable
from rs_sat.model.lengths import Lengths, when_present

PLACE = Location("concepts")
UNKNOWN = -1  # the code of a missing cell, and also how data sets often write one


class Concepts(NamedTuple):
    """`codes` and `entries` have a row for each example. An entry is the cell's flat index in an array of `shape`."""

    codes: NDArray[np.intp]
    entries: NDArray[np.intp]
    shape: tuple[int, ...]


def read_slots(concepts: Any, slots: Sequence[Variable]) -> Concepts:
    """A column for each slot, whose codes are positions in its domain."""
    lengths, slots = Lengths(slots), list(map(when_present, slots))
    table, names = padded(snapshot(concepts, "concepts"), lengths, "concepts"), [slot.name for slot in slots]
    if table.header or (isinstance(table.data, list) and any(isinstance(row, Mapping) for row in table.data)):
        cells, entries, shape = _by_name(table, names, {slot.name for slot in lengths.optional})
    else:
        cells, entries, shape = _in_order(table.data)
        if cells.shape[1] != len(slots):
            wanted = f"a row for each example, with its {len(slots)} concepts in the order of the slots"
            hint = "; if it is one-hot, take the argmax first" if len(shape) > 2 else ""
            raise InputError(f"this array has the shape {shape}; give {wanted}{hint}", PLACE)
    columns = [_codes(cells[:, i], _reader(slot.domain, f"the slot {slot.name!r}")) for i, slot in enumerate(slots)]
    return Concepts(np.stack(columns, axis=1), entries, shape)


def read_outputs(concepts: Any, outputs: Sequence[Variable], intended: Sequence[Value]) -> Concepts:
    """In a Problem any cell can show any output, by its intended concept or its name. A code is an output's index."""
    table = snapshot(concepts, "concepts")
    cells, entries, shape = _in_order(list(zip(*table.data, strict=True)) if table.header else table.data)
    domain = list(dict.fromkeys(concept for output in outputs for concept in output.domain))
    named, position = {output.name: output.index for output in outputs}, _reader(domain, "this Problem")

    def output_of(cell: Any, place: Location) -> int:
        if isinstance(cell, str) and cell in named and cell not in domain:
            return named[cell]
        code = position(cell, place)
        found = [i for i, concept in enumerate(intended) if code != UNKNOWN and concept == domain[code]]
        if len(found) > 1:
            both = " and ".join(outputs[i].name for i in found[:2])
            raise InputError(f"{domain[code]!r} is the concept of both {both}; give the names of outputs", place)
        return found[0] if found else UNKNOWN

    return Concepts(np.stack([_codes(column, output_of) for column in cells.T], axis=1), entries, shape)


_Cells = tuple[NDArray[Any], NDArray[np.intp], tuple[int, ...]]
_Reader = Callable[[Any, Location], int]


def _in_order(rows: Sequence[Any]) -> _Cells:
    given = np.asarray(rows, dtype=object if isinstance(rows, list) else None)
    if not given.size:
        raise InputError("there are no examples here; give a row for each training example", PLACE)
    cells = given.reshape(len(given), -1)
    return cells, np.arange(cells.size).reshape(cells.shape), given.shape


def _by_name(source: Snapshot, names: Sequence[str], optional: Collection[str]) -> _Cells:
    """The shape is the table's own, but that a column of whole arrays counts as one column for each element."""
    table = MemoryTable(source, "concepts", names)
    table.optional = optional
    found = table.require(names, "slot")
    cells = np.empty((table.size, len(names)), object)
    for lines, columns in table.batches():
        for i, name in enumerate(names):
            cells[lines, i] = np.fromiter(columns[found[name]], object)
    order = table.columns_in_place()
    entries = np.arange(table.size * len(order)).reshape(table.size, len(order))
    return cells, entries[:, [order.index(found[name]) for name in names]], entries.shape


def _reader(domain: Sequence[Value], owner: str) -> _Reader:
    values, positions = Values(domain), {value: i for i, value in enumerate(domain)}
    all_names = all(isinstance(value, str) for value in domain)

    def position(cell: Any, place: Location) -> int:
        value = values.get(cell)
        if value is not None:
            return positions[value]
        if is_padding(cell):
            return UNKNOWN
        if all_names and isinstance(number := scalar(cell), int) and 0 <= number < len(domain):
            return number  # a tensor can hold a name only as its position in the type
        return positions[values.read(cell, owner, place)]

    return position


def _codes(column: NDArray[Any], read: _Reader) -> NDArray[np.intp]:
    """Reads each distinct cell once. Objects of mixed types cannot be sorted, so they are told apart by their text."""
    keys = np.array(list(map(repr, column))) if column.dtype == object else column
    _, rows, inverse = np.unique(keys, return_index=True, return_inverse=True)
    return np.array([read(native(column[row]), Location(f"concepts, row {row}")) for row in rows], np.intp)[inverse]
