"""The one way in to a table, wherever it is held."""

from __future__ import annotations

from collections.abc import Mapping, Sequence, Sized

from rs_sat.errors import InputError, Location
from rs_sat.formats.files import File
from rs_sat.formats.tables.csv_file import CsvTable
from rs_sat.formats.tables.memory import MemoryTable, Snapshot
from rs_sat.formats.tables.table import Table


def open_table(source: str | File | Snapshot, wanted: Sequence[str] = (), name: str = "table") -> Table:
    """A path, a file that was read, or a table in memory, which messages call `name`.

    The header of a file is the line that names the most of `wanted`, and rows in memory that have no names give those
    columns in order. With nothing wanted, the cells show whether there is a header.
    """
    if not isinstance(source, Snapshot):
        return CsvTable(source, wanted)
    if wanted or source.header is not None:
        return MemoryTable(source, name, wanted)
    first = source.data[0] if len(source.data) else None
    if not isinstance(first, Sized) or isinstance(first, str) or not len(first):
        raise InputError("expected a table, with several values in each row", Location(name))
    return MemoryTable(source, name, [] if isinstance(first, Mapping) else [""] * len(first), "column")
