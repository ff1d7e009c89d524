"""From the columns of a class table to its Task: the values of each concept, the classes and their sizes."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import replace

from rs_sat import limits
from rs_sat.errors import InputError, Location
from rs_sat.formats.classes.sheet import Column, Sheet, is_number
from rs_sat.formats.support import with_support
from rs_sat.formats.tables.cells import ambiguity, is_missing, meaning, scalar
from rs_sat.formats.tables.rows import RowCollector
from rs_sat.formats.unlabelled import with_labelled
from rs_sat.model.classes import EXACT_MATCH, ClassTable, Match, class_table_of
from rs_sat.model.expr import Value, Variable
from rs_sat.model.names import first_few
from rs_sat.model.oracle import NO_LABEL
from rs_sat.model.problem import GivenLayerNote, Problem, Source
from rs_sat.model.task import Task, World

Domain = tuple[Value, ...]
_BOOL: Domain = (0, 1)
_PAIRS: tuple[Domain, ...] = (_BOOL, ("no", "yes"))  # a column that shows only one of a pair can take the other too


def task_of(sheet: Sheet, given_match: Match | None) -> Task:
    match = given_match or "exact"
    if len(sheet.concepts) > limits.VARIABLES:
        raise InputError(f"the table has over {limits.VARIABLES:,} concepts; use fewer", sheet.place(sheet.lines[0], 0))
    if sheet.names and str(sheet.names.cells[-1]).strip().lower() in ("total", "totals", "sum"):
        raise InputError("this row looks like the totals of the others; remove it", sheet.place(sheet.lines[-1], 0))
    titles = _titles(sheet)
    columns = [_values(sheet, column, title) for column, title in zip(sheet.concepts, titles, strict=True)]
    domains, rows, names = _domains(columns), tuple(zip(*columns, strict=True)), _class_names(sheet)
    check_distinct(names, rows, [sheet.place(line, 0) for line in sheet.lines])
    slots = tuple(map(Variable, range(len(titles)), titles, domains))
    collector = RowCollector()
    if counts := sheet.counts:
        collector.add(rows, {}, counts.cells, lambda row: (row, sheet.place(sheet.lines[row], counts.position)))
    else:
        collector.add(rows, {})
    kinds = {domain: f"values_{number}" for number, domain in enumerate(dict.fromkeys(domains), 1)} | {_BOOL: "bool"}
    label = ClassTable(slots, names, rows, match).label
    task = Task(slots, tuple(map(kinds.__getitem__, domains)), (label,), rows, architecture="per-slot")
    left_open = () if given_match else (EXACT_MATCH,)
    source = Source("<classes>", notes=_notes(sheet, slots, names, match), open=left_open)
    return with_labelled(replace(task, table=collector.finish()[1], source=source))


class _MatchNote(GivenLayerNote):
    """A note that is replaced together with the match."""


def match_note(match: Match) -> str:
    right = "equals its class's row" if match == "exact" else "is strictly nearer to its class's row than to any other"
    return _MatchNote(f"A prediction is right when it {right} (--match {match}).")


def with_match(model: Problem | Task, match: Match) -> Task:
    """The same class table under this match."""
    place = Location(model.source.name)
    table = class_table_of(model)
    if isinstance(model, Task) and match_note(match) in model.source.notes:
        return model
    if not isinstance(model, Task) or table is None:
        raise InputError("--match applies to a class table; leave it out, or add --format classes", place)
    is_conditional = model.condition is not None and model.condition.expr is not model.has_label
    if is_conditional or not set(model.rows or ()) <= set(table.rows):
        raise InputError("this support was read under the other match; change `match` where the input sets it", place)
    notes = tuple([match_note(match) if isinstance(note, _MatchNote) else note for note in model.source.notes])
    task = replace(
        model, labels=(replace(table, match=match).label,), labelled=None, source=model.source._replace(notes=notes)
    )
    return with_support(with_labelled(task), model.rows, place)


def check_distinct(names: Sequence[Value], rows: Sequence[World], places: Sequence[Location]) -> None:
    """Refuses a class that is listed twice, and two classes with the same row."""
    seen: set[Value] = set()
    owners: dict[World, Value] = {}
    for name, row, place in zip(names, rows, places, strict=True):
        if name == NO_LABEL:
            raise InputError(f"the name {name!r} stands for a world that has no class; rename this class", place)
        if name in seen:
            raise InputError(f"the class {name!r} is listed twice; give each class one row", place)
        seen.add(name)
        if (other := owners.setdefault(row, name)) != name:
            cause = f"the classes {other!r} and {name!r} have the same row, so no concepts can tell them apart"
            raise InputError(f"{cause}; merge them, or add a concept in which they differ", place)


def _titles(sheet: Sheet) -> list[str]:
    """Columns with no titles, or with numbers for titles, are the array `c`."""
    titles = [" ".join((column.title or "").split()) for column in sheet.concepts]
    if sheet.concepts[0].title is None or titles == list(map(str, range(len(titles)))):
        return [f"c[{index}]" for index in range(len(titles))]
    seen: set[str] = set()
    for column, title in zip(sheet.concepts, titles, strict=True):
        if not title or title in seen:
            cause = f"two columns are called {title!r}" if title else "this column has no title"
            raise InputError(f"{cause}; give each its own name", sheet.place(sheet.header_line, column.position))
        seen.add(title)
    return titles


def _values(sheet: Sheet, column: Column, title: str) -> list[Value]:
    """Whole numbers, or else names. The first spelling of a name stands for those that differ only in case."""
    values: dict[object, Value] = {}
    spellings: dict[Value, Value] = {word: word for pair in _PAIRS for word in pair}
    numeric = 2 * sum(map(is_number, column.cells)) >= len(column.cells)
    for cell in dict.fromkeys(column.cells):
        plain = scalar(cell)
        value = None if plain is None else meaning(plain)
        if is_missing(cell):
            cause = f"the concept {title!r} has no value here; fill it in"
        elif remedy := ambiguity(cell):
            cause = f"the value of the concept {title!r} is unclear; {remedy}"
        elif is_number(cell) and not isinstance(value, int):
            cause = (
                f"the concept {title!r} has the continuous value {str(cell).strip()[:40]}; a class table needs "
                "discrete ones, so use the binary table, or apply the threshold that your training uses"
            )
        elif value is None or (numeric and not isinstance(value, int)):
            cause = f"the concept {title!r} has numbers, and also {str(cell).strip()[:40]!r}; correct it"
        else:
            values[cell] = spellings.setdefault(value, value if isinstance(value, int) else str(plain).strip())
            continue
        raise InputError(cause, sheet.place(sheet.lines[column.cells.index(cell)], column.position))
    return list(map(values.__getitem__, column.cells))


def _domains(columns: Sequence[Sequence[Value]]) -> list[Domain]:
    """The values that each column shows. A two-valued concept has both values even where every class has one."""
    shown = [set(column) for column in columns]
    everywhere = set().union(*shown)
    pairs = [everywhere] if len(everywhere) == 2 else list(map(set, _PAIRS))
    whole = [next((pair for pair in pairs if values <= pair), values) for values in shown]
    return [tuple(sorted(values, key=lambda value: (isinstance(value, str), value))) for values in whole]


def _class_names(sheet: Sheet) -> tuple[Value, ...]:
    if (column := sheet.names) is None:
        return tuple(range(len(sheet.lines)))
    names: list[Value] = []
    for line, cell in zip(sheet.lines, column.cells, strict=True):
        if cell is None or cell != cell or not (name := " ".join(str(cell).split())):
            raise InputError("this class has no name; fill it in", sheet.place(line, column.position))
        names.append(int(name) if name.isdecimal() and len(name) < 19 and name == str(int(name)) else name)
    return tuple(names)


def _notes(sheet: Sheet, slots: Sequence[Variable], names: Sequence[Value], match: Match) -> tuple[str, ...]:
    """Says how the table was understood, since a header and names are told from data only by their looks."""
    size = f"{len(names):,} classes ({_ends(names)}) by {len(slots):,} concepts ({_ends([s.name for s in slots])})"
    notes = [f"The table has {size}.", match_note(match)]
    if wide := [f"{slot.name} ({len(slot.domain):,})" for slot in slots if len(slot.domain) > 2]:
        notes.append(f"Concepts with more than two values take them as categories, with no order: {first_few(wide)}.")
    if fixed := [slot.name for slot in slots if len(slot.domain) == 1]:
        notes.append(f"Concepts with one value cannot be wrong; remove any that is only a remark: {first_few(fixed)}.")
    return tuple(notes)


def _ends(names: Sequence[Value]) -> str:
    return f"{names[0]} to {names[-1]}" if len(names) > 1 else str(names[0])
