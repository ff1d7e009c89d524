"""A CSV file that grows by whole rows, so that work that was cut off can go on from it."""

from __future__ import annotations

import csv
import io
import os
from collections.abc import Iterable, Sequence

from rs_sat.errors import InputError, Location
from rs_sat.formats import files

Row = dict[str, str]


class Journal:
    def __init__(self, path: str, columns: Sequence[str]) -> None:
        self._path, self._columns = path, list(columns)
        files.check_writable(path)
        self.rows = self._read() if os.path.isfile(path) and os.path.getsize(path) else []

    def _read(self) -> list[Row]:
        csv.field_size_limit(2**30)
        text = files.read(self._path).text
        header, *lines = csv.reader(io.StringIO(text))
        if header != self._columns:
            raise InputError("this file holds something other than such a sweep; name another", Location(self._path, 1))
        if not text.endswith("\n") and lines and len(lines[-1]) <= len(header):  # the last row may be torn
            whole = len(lines[-1]) == len(header) and len(lines) > 1 and lines[-1][-1] == lines[0][-1]
            lines = lines if whole else lines[:-1]
        for number, line in enumerate(lines, 2):
            if line and len(line) != len(header):
                raise InputError("this row has the wrong number of cells; delete it", Location(self._path, number))
        return [dict(zip(header, line, strict=True)) for line in lines if line]

    def _text(self, rows: Iterable[Row]) -> str:
        stream = io.StringIO()
        csv.DictWriter(stream, self._columns, lineterminator="\n").writerows(rows)
        return stream.getvalue()

    def rewrite(self, rows: Iterable[Row]) -> None:
        self.rows = list(rows)
        files.write(self._path, ",".join(self._columns) + "\n" + self._text(self.rows))

    def append(self, row: Row) -> None:
        """After `rewrite`. The row is on the disk when this returns."""
        self.rows.append(row)
        files.append(self._path, self._text([row]))
