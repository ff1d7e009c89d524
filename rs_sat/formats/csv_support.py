"""A support from a CSV file: one column for each slot, matched by name, and perhaps a `label` column to check."""

from __future__ import annotations

import csv
import re
from collections.abc import Iterator, Sequence
from decimal import Decimal
from itertools import chain
from operator import getitem

from rs_sat.errors import InputError, Location, suggestion
from rs_sat.formats import files
from rs_sat.language import limits
from rs_sat.model.evaluate import Evaluator
from rs_sat.model.expr import Value, Variable
from rs_sat.model.ops import TRUE
from rs_sat.model.problem import Label
from rs_sat.model.task import World, world_name

_TRUTH = {"true": "1", "false": "0"}
_DELIMITERS = ",;\t"
_NUMBER = re.compile(r"[-+]?[0-9]{1,100}(?:\.[0-9]{0,100})?(?:[eE][-+]?[0-9]{1,2})?")
_THOUSANDS = re.compile(r"[-+]?[1-9][0-9]{0,2}\.000")  # one, or one thousand


def read_support(path: str, slots: Sequence[Variable], labels: Sequence[Label]) -> tuple[World, ...]:
    """The distinct worlds, in order. In a message, a column is the number of a field."""
    name = files.display_name(path)
    wanted = [slot.name for slot in slots]
    records = _records(path, name, wanted)
    line, header = next(records, (1, []))
    if not header:
        raise InputError("the file is empty; it needs a header with a column for each slot", Location(name, 1, 1))
    header = _titles(header, wanted)
    columns = _columns(header, wanted, Location(name, line, 1))
    checked = "label" in header and "label" not in wanted
    label_column = _columns(header, ["label"], Location(name, line, 1))[0] if checked else None
    check = _LabelCheck(labels)
    tables = {id(slot.domain): slot.domain for slot in slots}
    spelt = {key: {str(value): value for value in domain} for key, domain in tables.items()}
    spellings = [spelt[id(slot.domain)] for slot in slots]

    worlds: dict[World, str] = {}  # with the label last checked, so that a repeated row costs little
    for line, cells in records:
        if len(cells) != len(header):
            message = f"this row has {len(cells)} fields and the header has {len(header)}; give it one for each column"
            raise InputError(message, Location(name, line, min(len(cells), len(header)) + 1))
        try:
            world = tuple(map(getitem, spellings, map(cells.__getitem__, columns)))
        except KeyError:
            places = zip(slots, spellings, columns, strict=True)
            world = tuple(_value(cells[i], slot, known, Location(name, line, i + 1)) for slot, known, i in places)
        seen = worlds.setdefault(world, "")
        if label_column is not None and cells[label_column] != seen:
            worlds[world] = cells[label_column]
            check(world, cells[label_column].strip(), Location(name, line, label_column + 1))
        if len(worlds) > limits.SUPPORT_ROWS:
            message = f"the support has over {limits.SUPPORT_ROWS:,} worlds; describe it with `where`, or use `all`"
            raise InputError(message, Location(name, line, 1))
    if not worlds:
        raise InputError("the file has a header but no rows; add the training worlds", Location(name, line, 1))
    return tuple(worlds)


def _records(path: str, name: str, wanted: list[str]) -> Iterator[tuple[int, list[str]]]:
    """The rows that hold something, with their lines. The delimiter is the one that finds the most slots."""
    lines = files.lines(path)
    skipped, header = 0, next(lines, "")
    while header and re.fullmatch(r"(?:sep=.)?[\s,;]*", header):
        skipped, header = skipped + 1, next(lines, "")

    def named(delimiter: str) -> int:
        return len(set(wanted).intersection(_titles(header.replace('"', "").split(delimiter), wanted)))

    delimiter = max(_DELIMITERS, key=named)
    reader = csv.reader(chain([header], lines), delimiter=delimiter, strict=True, skipinitialspace=True)
    try:
        for cells in reader:
            if any(cells):
                yield skipped + reader.line_num, cells
    except csv.Error as error:
        location = Location(name, skipped + reader.line_num, 1)
        raise InputError(f"not valid CSV: {error}; check the quotes", location) from None


def _titles(cells: list[str], wanted: list[str]) -> list[str]:
    """The header, spelt as the slots are. Case matters only where it tells two names apart."""
    titles = [cell.strip() for cell in cells]
    present, names = set(titles), {*wanted, "label"}
    absent: dict[str, list[str]] = {}
    for name in names - present:
        absent.setdefault(name.casefold(), []).append(name)
    spelling = {folded: found[0] for folded, found in absent.items() if len(found) == 1}
    return [title if title in names else spelling.get(title.casefold(), title) for title in titles]


def _columns(header: list[str], wanted: list[str], location: Location) -> list[int]:
    first = {title: i for i, title in reversed(list(enumerate(header)))}
    last = {title: i for i, title in enumerate(header)}
    for title in wanted:
        if title not in first:
            found = ", ".join(repr(other[:40]) for other in header[:12]) + ", ..." * (len(header) > 12)
            remedy = "the first row must name every slot, with commas, semicolons or tabs between"
            raise InputError(f"no column for the slot {title!r} among {found}; {remedy}", location)
        if first[title] != last[title]:
            message = f"two columns are called {title!r}; rename or remove one"
            raise InputError(message, location._replace(column=last[title] + 1))
    return [first[title] for title in wanted]


def _plain(cell: str) -> str:
    """The usual spelling of a number or a truth value."""
    if _NUMBER.fullmatch(cell) and not _THOUSANDS.fullmatch(cell) and (number := Decimal(cell)) == int(number):
        return str(int(number))
    return _TRUTH.get(cell.lower(), cell)


def _value(cell: str, slot: Variable, known: dict[str, Value], location: Location) -> Value:
    for spelling in (cell, cell.strip(), _plain(cell.strip())):
        if spelling in known:
            return known.setdefault(cell, known[spelling])
    remedy = suggestion(cell, map(str, slot.domain))
    raise InputError(f"{cell[:60]!r} is not a value of the slot {slot.name!r}; {remedy}", location)


class _LabelCheck:
    """Compares a row's label with the knowledge. Several labels share the field, as in `1 0` or `"(1, 0)"`."""

    def __init__(self, labels: Sequence[Label]) -> None:
        labels = [label for label in labels if label.name == "label"] or labels
        self._total = len(labels)
        conditions = [label.when.expr if label.when else TRUE for label in labels]
        self._evaluate = Evaluator([*[label.value.expr for label in labels], *conditions])

    def __call__(self, world: World, cell: str, location: Location) -> None:
        results = self._evaluate(world)
        values, supervised = results[: self._total], results[self._total :]
        given = [cell] if self._total == 1 else re.findall(r"[^\s,;()\[\]]+", cell)
        if not cell or (len(given) == self._total and all(map(_agrees, given, values, supervised))):
            return
        derived = values[0] if self._total == 1 else world_name(values)
        raise InputError(
            f"row {location.line} has the label {cell[:60]}, but the knowledge gives {derived} for the world "
            f"{world_name(world)}; correct the row or the knowledge",
            location,
        )


def _agrees(cell: str, value: Value, supervised: Value) -> bool:
    return not supervised or cell == str(value) or _plain(cell) == str(value)
