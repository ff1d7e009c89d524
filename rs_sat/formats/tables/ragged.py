"""Rows of different lengths, for a Task that has varying arrays."""

from __future__ import annotations

from collections.abc import Callable, Mapping, Sequence
from typing import Any

from rs_sat.errors import InputError, Location
from rs_sat.formats.python.values import native
from rs_sat.formats.tables.memory import Snapshot
from rs_sat.language.names import split_name
from rs_sat.model.lengths import Lengths, misfit


def padded(table: Snapshot, lengths: Lengths, name: str) -> Snapshot:
    """Gives each row that has no names a cell for every slot, with None past the end of an array."""
    if not lengths or table.header is not None or getattr(table.data, "shape", ())[1:2] == (len(lengths.variables),):
        return table
    stems = list(dict.fromkeys(split_name(slot.name)[0] for slot in lengths.variables))
    rows = enumerate(native(table.data))
    return Snapshot([_padded(native(row), lengths, stems, Location(f"{name}, row {line}")) for line, row in rows])


def _padded(row: Any, lengths: Lengths, stems: Sequence[str], place: Location) -> Any:
    """A row holds one item for each slot or array. It may be flat if it is padded already, or if one array varies."""
    if isinstance(row, Mapping):
        return row
    row = list(row) if isinstance(row, list | tuple) else [row]
    items = dict(zip(stems, row, strict=True)) if len(row) == len(stems) else {}
    if all(_is_values(items.get(array.name)) for array in lengths.arrays):
        cells, sizes = _flat(row), [len(items[array.name]) for array in lengths.arrays]
    elif len(row) == len(lengths.variables):
        return row
    elif len(lengths.arrays) == 1:
        cells = _flat(row)
        sizes = [max(len(cells) - len(lengths.variables) + len(lengths.arrays[0].slots), 0)]
    else:
        raise InputError(f"this row does not say where each array ends; give one item for each of {stems}", place)
    for array, size in zip(lengths.arrays, sizes, strict=True):
        if size not in array.lengths:
            raise InputError(misfit(array.name, size, array.shortest, len(array.slots)), place)
        end = array.span.start + size
        cells[end:end] = [None] * (len(array.slots) - size)
    return cells


def _is_values(item: Any) -> bool:
    """Whether it is a list, other than one concept's scores."""
    return isinstance(item, list | tuple) and not any(isinstance(x, float) and x % 1 > 0 for x in item)


def _flat(items: Sequence[Any]) -> list[Any]:
    return [cell for item in items for cell in (_flat(item) if _is_values(item) else [item])]


def check_no_gaps(lengths: Lengths, has: Sequence[Sequence[bool]], place: Callable[[int, int], Location]) -> None:
    """`has` says for each optional slot which rows have it. `place` finds the cell of a row and a slot."""
    slots = lengths.optional
    for slot, following, here, there in zip(slots, slots[1:], has, has[1:], strict=False):
        if following.index == slot.index + 1:
            for row in (row for row, (a, b) in enumerate(zip(here, there, strict=True)) if b and not a):
                cause = f"the slot {slot.name!r} has no value, and {following.name!r} has one"
                raise InputError(f"{cause}; leave cells empty only at the end of an array", place(row, slot.index))
