"""A support from a list of worlds, an array or a data frame."""

from __future__ import annotations

import re
from collections.abc import Iterable, Iterator, Mapping, Sequence
from operator import getitem
from typing import Any, NamedTuple

from rs_sat import limits
from rs_sat.errors import InputError, Location, suggestion
from rs_sat.formats.python.values import flattened, label_value, native, value
from rs_sat.language.names import split_name
from rs_sat.model.evaluate import Evaluator
from rs_sat.model.expr import Value, Variable
from rs_sat.model.ops import TRUE
from rs_sat.model.problem import Label
from rs_sat.model.task import World, world_name

_SUPPORT = Location("support")


class Rows(NamedTuple):
    """A table in plain Python objects, which a worker can read without the library that held it."""

    rows: Sequence[Any]
    header: Sequence[str] | None = None


def copied(table: Any) -> Rows:
    """Takes a data frame, a dict of columns, an array with or without named fields, or any iterable of worlds."""
    fields = getattr(getattr(table, "dtype", None), "names", None)
    header = list(table if isinstance(table, Mapping) else fields or _column_names(table))
    if not header:
        rows = native(table)
        if not isinstance(rows, Iterable):
            raise InputError(f"expected worlds, found {rows!r:.60}; give a list, an array or a data frame", _SUPPORT)
        return Rows([row if type(row) in (tuple, list) and _plain(row) else _copy(row) for row in rows])
    if len(set(header)) < len(header):
        twice = next(title for title in header if header.count(title) > 1)
        raise InputError(f"two columns are called {twice!r}; rename or remove one", _SUPPORT)
    columns = [native(table[title]) for title in header]
    if not all(isinstance(column, list | tuple | range) and len(column) == len(columns[0]) for column in columns):
        cause = "a dict must hold columns of one length, by name"
        raise InputError(f"{cause}; {{'where': CONDITION}} belongs in make_task or in a file", _SUPPORT)
    numbered = header == list(range(len(header)))  # a frame made from an array has no names
    return Rows(list(zip(*columns, strict=True)), None if numbered else [str(title) for title in header])


def _column_names(table: Any) -> Any:
    return getattr(table, "column_names", None) or getattr(table, "columns", ())


def _plain(row: Iterable[Any]) -> bool:
    return {int, str, bool, float}.issuperset(map(type, row))


def _copy(row: Any) -> Any:
    row = native(row._asdict() if hasattr(row, "_asdict") else row)
    if isinstance(row, Mapping):
        return {key: native(cell) for key, cell in row.items()}
    return list(flattened(row, "").values())


def read_rows(table: Rows, slots: Sequence[Variable], labels: Sequence[Label]) -> tuple[World, ...]:
    """The distinct worlds, in order. Rows count from 0, as Python indexes them."""
    if table.header is not None and not table.rows:
        raise InputError("the table has columns but no rows; add the training worlds", _SUPPORT)
    domains = {id(slot.domain): slot.domain for slot in slots}
    lookups: dict[int, dict[Any, Value]] = {key: {v: v for v in domain} for key, domain in domains.items()}
    known = [lookups[id(slot.domain)] for slot in slots]
    columns, check = _Columns(slots), _Check(labels)
    header = None if table.header is None else tuple(table.header)
    worlds: dict[World, Any] = {}  # with the label last checked, so that a repeated row costs little
    for number, row in enumerate(table.rows):
        try:
            if isinstance(row, Mapping):
                cells, label = columns.pick(tuple(map(str, row)), list(row.values()))
            else:
                cells, label = (row, None) if header is None else columns.pick(header, row)
            if len(cells) != len(slots):
                order = ", ".join(slot.name for slot in slots[:8]) + ", ..." * (len(slots) > 8)
                raise InputError(f"this row has {len(cells)} values for {len(slots)} slots; give them as {order}")
            try:
                world = tuple(map(getitem, known, cells))
            except (KeyError, TypeError):
                world = tuple(map(_value, cells, slots, known))
            if world not in worlds or worlds[world] is not label:
                check(world, label)
                worlds[world] = label
        except InputError as error:
            raise InputError(error.message, Location(f"support, row {number}")) from None
        if len(worlds) > limits.SUPPORT_ROWS:
            raise InputError(f"there are over {limits.SUPPORT_ROWS:,} worlds; describe them with `where`", _SUPPORT)
    return tuple(worlds)


def _readings(cell: Any) -> Iterator[Value]:
    """A column of numbers and names is all text in NumPy, and the name "3" becomes a number in pandas."""
    found = label_value(cell)
    if isinstance(found, int):
        yield from (found, str(found)) if found.bit_length() <= limits.INTEGER_BITS else [found]
    elif found is not None:
        yield from (found, found.strip())
        if whole := re.fullmatch(r"\s*([-+]?[0-9]{1,100})(?:\.0)?\s*", found):
            yield int(whole[1])


def _value(cell: Any, slot: Variable, known: dict[Any, Value]) -> Value:
    for reading in _readings(cell):
        if reading in known:
            return known.setdefault(cell, known[reading]) if isinstance(cell, str) else known[reading]
    if _missing(cell):
        raise InputError(f"the slot {slot.name!r} has no value; fill it in, or drop the row")
    remedy = suggestion(str(cell), map(str, slot.domain))
    raise InputError(f"{cell!r:.60} is not a value of the slot {slot.name!r}; {remedy}")


def _missing(cell: Any) -> bool:
    return value(cell) is None and str(cell) in ("None", "nan", "<NA>")


class _Columns:
    """Finds the slots and the label among named cells. One column may hold a whole array."""

    def __init__(self, slots: Sequence[Variable]) -> None:
        self._names = [slot.name for slot in slots]
        self._plans: dict[tuple[str, ...], tuple[list[int], list[int], int | None]] = {}

    def pick(self, header: tuple[str, ...], row: Sequence[Any]) -> tuple[list[Any], Any]:
        if header not in self._plans:
            self._plans[header] = self._plan(header)
        places, arrays, label = self._plans[header]
        cells = [row[i] for i in places]
        for column in arrays:
            stem = split_name(self._names[places.index(column)])[0]
            elements = flattened(row[column], stem)
            wanted = [i for i, place in enumerate(places) if place == column]
            if elements.keys() != {self._names[i] for i in wanted}:
                raise InputError(f"{row[column]!r:.60} does not have the shape of the array {stem!r}; correct it")
            for i in wanted:
                cells[i] = elements[self._names[i]]
        return cells, None if label is None else row[label]

    def _plan(self, header: tuple[str, ...]) -> tuple[list[int], list[int], int | None]:
        taken = {*self._names, *(split_name(name)[0] for name in self._names)}

        def find(name: str) -> int | None:
            if name in header:
                return header.index(name)
            alike = [i for i, t in enumerate(header) if t not in taken and t.strip().casefold() == name.casefold()]
            if len(alike) > 1:
                raise InputError(f"two columns could be {name!r}; rename or remove one")
            return alike[0] if alike else None

        places, arrays = [], set()
        for name in self._names:
            if (place := find(name)) is None:
                if (place := find(split_name(name)[0])) is None:
                    found = ", ".join(repr(title[:40]) for title in header[:12]) + ", ..." * (len(header) > 12)
                    raise InputError(f"no column for the slot {name!r} among {found}; rename one, or add it")
                arrays.add(place)
            places.append(place)
        return places, sorted(arrays), None if "label" in taken else find("label")


class _Check:
    """Compares a row's label, if it has one, with the knowledge."""

    def __init__(self, labels: Sequence[Label]) -> None:
        labels = [label for label in labels if label.name == "label"] or labels
        self._names = [label.name for label in labels]
        self._values = Evaluator([label.value.expr for label in labels])
        self._supervised = Evaluator([label.when.expr if label.when else TRUE for label in labels])

    def __call__(self, world: World, label: Any) -> None:
        if label is None or _missing(label):
            return
        values, parts = self._values(world), flattened(label, "label")
        given = [parts[name] for name in self._names] if parts.keys() == set(self._names) else list(parts.values())
        if len(values) > 1 and isinstance(label, str):
            given = re.findall(r"[^\s,;()\[\]]+", label)
        if len(given) != len(values) or not all(map(_agrees, given, values, self._supervised(world))):
            derived = values[0] if len(values) == 1 else world_name(values)
            cause = f"the label is {label!r:.60}, but the knowledge gives {derived} for the world {world_name(world)}"
            raise InputError(f"{cause}; correct the row or the knowledge")


def _agrees(cell: Any, derived: Value, supervised: Value) -> bool:
    return not supervised or derived in _readings(cell)
