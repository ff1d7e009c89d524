"""The concepts of a class table: their names, their values, and what had to be assumed about them."""

from __future__ import annotations

from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from typing import Any, NamedTuple

from rs_sat import limits
from rs_sat.errors import InputError
from rs_sat.formats.classes.sheet import Column, Sheet
from rs_sat.formats.tables.cells import ambiguity, folded, is_number, meaning, number, scalar
from rs_sat.model.assumptions import Assumption
from rs_sat.model.expr import Value, Variable
from rs_sat.model.names import first_few
from rs_sat.model.task import World

Domain = tuple[Value, ...]
Meanings = dict[Any, Value]
"""The value of each different cell of a column, but for the empty ones."""

BOOL: Domain = (0, 1)
_PAIRS: tuple[Domain, ...] = (BOOL, ("no", "yes"))  # a column that shows only one of a pair can take the other too
_MOST_CATEGORIES = 20  # a column with more values is more likely a measurement or a remark


class Concepts(NamedTuple):
    """`incomplete` has the indices of the rows that lack some value, and so are no worlds."""

    columns: list[Column]
    slots: tuple[Variable, ...]
    rows: list[World]
    incomplete: set[int]
    assumptions: tuple[Assumption, ...]
    notes: tuple[str, ...]


def concepts_of(sheet: Sheet, threshold: float | None) -> Concepts:
    if len(sheet.concepts) > limits.VARIABLES:
        raise InputError(f"the table has over {limits.VARIABLES:,} concepts; use fewer", sheet.at(0))
    # To keep a column of remarks, which is mostly empty, would leave out most of the examples.
    sparse = [column for column in sheet.concepts if sheet.has_examples and 2 * column.filled < len(column.cells)]
    if len(sparse) == len(sheet.concepts):
        sparse = []
    columns = [column for column in sheet.concepts if column not in sparse]
    titles = _titles(sheet, columns)
    incomplete = _incomplete_rows(sheet, columns, titles)
    meanings = [_meanings(sheet, column, title, threshold) for column, title in zip(columns, titles, strict=True)]
    meanings = _signs_as_truth(meanings)
    slots = tuple(map(Variable, range(len(titles)), titles, _domains(meanings)))
    values = [map(meant.get, column.cells) for column, meant in zip(columns, meanings, strict=True)]
    rows: list[Any] = list(zip(*values, strict=True))

    notes: tuple[str, ...] = ()
    if wide := [f"{slot.name} ({len(slot.domain):,})" for slot in slots if len(slot.domain) > 2]:
        notes = (f"Concepts with more than two values take them as categories, with no order: {first_few(wide)}.",)
    return Concepts(columns, slots, rows, incomplete, tuple(_assumptions(slots, meanings, sparse)), notes)


def _titles(sheet: Sheet, columns: list[Column]) -> list[str]:
    """Columns with no titles, or with numbers for titles, are the array `c`."""
    titles = [column.title for column in columns]
    if not any(titles) or titles == list(map(str, range(len(titles)))):
        return [f"c[{index}]" for index in range(len(titles))]
    seen: set[str] = set()
    for column in columns:
        if not column.title or column.title in seen:
            cause = f"two columns are called {column.title!r}" if column.title else "this column has no title"
            raise InputError(f"{cause}; give each its own name", sheet.at_header(column))
        seen.add(column.title)
    return titles


def _incomplete_rows(sheet: Sheet, columns: list[Column], titles: list[str]) -> set[int]:
    """An example may be left out. A class may not, since the others would then be easier to tell apart."""
    incomplete: set[int] = set()
    for column, title in zip(columns, titles, strict=True):
        if column.filled == len(column.cells):
            continue
        spellings = set(column.spellings)
        empty = [row for row, cell in enumerate(column.cells) if cell not in spellings]
        if not sheet.has_examples:
            remedy = "fill it in, or leave the column out with --ignore"
            raise InputError(f"the concept {title!r} has no value here; {remedy}", sheet.at(empty[0], column))
        incomplete.update(empty)
    return incomplete


def _meanings(sheet: Sheet, column: Column, title: str, threshold: float | None) -> Meanings:
    """Whole numbers, or else names. The first spelling of a name stands for those that differ only in case."""
    numbers = {cell for cell in column.spellings if is_number(cell)}
    is_numeric = not column.has_words or 2 * sum(map(numbers.__contains__, column.cells)) >= column.filled
    first_spellings: dict[Value, Value] = {word: word for pair in _PAIRS for word in pair}
    meanings: Meanings = {}
    for cell in column.spellings:
        amount = None if threshold is None else number(cell)
        if amount is not None and threshold is not None:
            meanings[cell] = int(amount >= threshold)
            continue
        plain = scalar(cell)
        value = None if plain is None else meaning(plain)
        shown = str(cell).strip()[:40]
        if ambiguity(cell):
            cause = f"the value of the concept {title!r} is unclear; {ambiguity(cell)}"
        elif cell in numbers and not isinstance(value, int):
            cause = (
                f"the concept {title!r} has the continuous value {shown}, and a concept needs discrete ones; give the "
                "--threshold that your training uses, or leave the column out with --ignore"
            )
        elif value is None or (is_numeric and not isinstance(value, int)):
            cause = f"the concept {title!r} has numbers, and also {shown!r}; correct it"
        else:
            meanings[cell] = first_spellings.setdefault(value, value if isinstance(value, int) else str(plain).strip())
            continue
        raise InputError(cause, sheet.at(column.cells.index(cell), column))
    return meanings


def _signs_as_truth(meanings: list[Meanings]) -> list[Meanings]:
    """Reads -1 and 1 as false and true, unless some column has -1 beside a third value."""
    signed = [set(meant.values()) for meant in meanings if -1 in meant.values()]
    if not all(values <= {-1, 1} for values in signed):
        return meanings
    return [{cell: 0 if value == -1 else value for cell, value in meant.items()} for meant in meanings]


def _domains(meanings: Sequence[Meanings]) -> list[Domain]:
    """The values that each column shows. A two-valued concept has both values even where every class has one."""
    shown = [set(meant.values()) for meant in meanings]
    everywhere = set().union(*shown)
    pairs = [everywhere] if len(everywhere) == 2 else list(map(set, _PAIRS))
    whole = [next((pair for pair in pairs if values <= pair), values) for values in shown]
    return [tuple(sorted(values, key=lambda value: (isinstance(value, str), value))) for values in whole]


def _assumptions(slots: Sequence[Variable], meanings: list[Meanings], sparse: list[Column]) -> Iterator[Assumption]:
    """The readings of columns that could change a verdict."""
    fixed = [slot.name for slot in slots if len(slot.domain) == 1]
    if fixed:
        yield Assumption(
            f"a concept that shows one value has no other ({first_few(fixed)})",
            "such a concept has other values, which a network could predict",
            "leave it out with --ignore, or export the table to a Task file and list its values there",
        )
    wide = [slot.name for slot in slots if len(slot.domain) > _MOST_CATEGORIES]
    if wide:
        yield Assumption(
            f"a column with over {_MOST_CATEGORIES} values is a concept with as many categories ({first_few(wide)})",
            "such a column is a measurement or a remark",
            "give --threshold, leave it out with --ignore, or export the table to a Task file",
        )
    if sparse:
        yield Assumption(
            f"a column that is mostly empty is no concept ({first_few([column.name for column in sparse])})",
            "an empty cell there stands for a value of a concept",
            "fill it in, or leave it out with --ignore",
        )
    merged = []
    for meant in meanings:
        names = [cell.strip() for cell, value in meant.items() if isinstance(value, str) and value not in _PAIRS[1]]
        merged += unlike_in_case(names)
    if merged:
        yield Assumption(
            f"values that differ only in case are the same ({first_few(merged)})",
            "they are different values",
            "spell each value in one way, and let different ones differ in more than case",
        )


def unlike_in_case(values: Iterable[Value]) -> list[str]:
    """The names that differ from another one only in case."""
    names = [value for value in dict.fromkeys(values) if isinstance(value, str)]
    sizes = Counter(map(folded, names))
    return [name for name in names if sizes[folded(name)] > 1]
