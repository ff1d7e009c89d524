"""A CSV file that grows by whole rows, so that work that was cut off can go on from it."""

from __future__ import annotations

import csv
import io
import os
from collections.abc import Callable, Iterable, Mapping, Sequence
from functools import cache

from rs_sat.errors import InputError, Location
from rs_sat.formats import files
from rs_sat.studies.sweep.result import CsvRow


class Journal:
    """Every row ends in the cells of `stamp`, which tell this work's rows from another's, and whole from torn ones.

    `former` gives the stamp that an earlier release gave the same work. It is asked only if a row has another stamp.
    """

    def __init__(
        self, path: str, columns: Sequence[str], stamp: Mapping[str, str], former: Callable[[], Mapping[str, str]]
    ) -> None:
        self._former = cache(former)
        self._path, self._columns, self._stamp = path, [*columns, *stamp], dict(stamp)
        files.check_writable(path)
        if path == files.STDIN or (os.path.exists(path) and not os.path.isfile(path)):
            raise InputError(
                "a sweep reads its own rows again, so it cannot go to a stream; name a file", Location(path)
            )
        self.rows = self._read() if os.path.exists(path) and os.path.getsize(path) else []

    def _read(self) -> list[CsvRow]:
        text = files.read(self._path).text
        # A count can be longer than the csv module allows. Its limit holds for the whole process, so it is put back.
        limit = csv.field_size_limit(max(len(text), csv.field_size_limit()))
        try:
            header, *lines = csv.reader(io.StringIO(text))
        finally:
            csv.field_size_limit(limit)
        if header != self._columns:
            raise InputError("this file holds something other than such a sweep; name another", Location(self._path, 1))
        if lines and not text.endswith("\n") and self._is_torn(lines[-1]):
            lines.pop()
        rows = []
        for number, line in enumerate(lines, 2):
            if not "".join(line).strip():
                continue
            if len(line) != len(header):
                raise InputError("this row has the wrong number of cells; delete it", Location(self._path, number))
            rows.append(dict(zip(header, line, strict=True)))
            if not (self._stamp.items() <= rows[-1].items() or self._former().items() <= rows[-1].items()):
                message = "this file holds a sweep of another input or with other flags; name another, or delete it"
                raise InputError(message, Location(self._path, number))
        return [row | self._stamp for row in rows]

    def _is_torn(self, line: Sequence[str]) -> bool:
        stamp, written = ",".join(self._stamp.values()), ",".join(line[len(self._columns) - len(self._stamp) :])
        if len(written) >= len(stamp):
            return False
        return stamp.startswith(written) or ",".join(self._former().values()).startswith(written)

    def _text(self, rows: Iterable[CsvRow]) -> str:
        stream = io.StringIO()
        csv.DictWriter(stream, self._columns, lineterminator="\n").writerows(rows)
        return stream.getvalue()

    def rewrite(self, rows: Iterable[CsvRow]) -> None:
        self.rows = list(rows)
        files.write(self._path, ",".join(self._columns) + "\n" + self._text(self.rows))

    def append(self, row: CsvRow) -> None:
        """After `rewrite`. The row is on the disk when this returns."""
        self.rows.append(row := row | self._stamp)
        files.append(self._path, self._text([row]))
