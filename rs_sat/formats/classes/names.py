"""Files that name the classes or the concepts of a table, one on each line."""

from __future__ import annotations

import re
from dataclasses import replace

from rs_sat.errors import InputError, Location
from rs_sat.formats import files
from rs_sat.formats.classes.sheet import Column, Sheet
from rs_sat.formats.tables.cells import number
from rs_sat.formats.tables.layout import is_comment

_NUMBERED = re.compile(r"([0-9]{1,9})[\s,;:]+(\S.*)")


def with_concept_names(sheet: Sheet, path: str) -> Sheet:
    names = _in_order(path, len(sheet.concepts), "concepts")
    concepts = [replace(column, title=name) for column, name in zip(sheet.concepts, names, strict=True)]
    return sheet._replace(concepts=concepts)


def with_class_names(sheet: Sheet, path: str) -> Sheet:
    """The names are those of the rows, in order, or else of the numbers in the table's column of classes."""
    column, sheet = sheet.classes, sheet._replace(is_numbered=False)
    if column is None or (not column.repeats and column.has_words):
        return sheet._replace(classes=Column(-1, "", _in_order(path, len(sheet.lines), "classes")))
    if column.has_words:
        cause = f"the column {column.name!r} names the classes already"
        raise InputError(f"{cause}; leave out --class-names", sheet.at_header(column))
    names, first = _listed(path)
    numbers = {cell: number(cell) or 0 for cell in column.spellings}
    lowest = min(numbers.values())
    if not column.repeats and len(names) == len(column.cells) and lowest > 1:  # such numbers are no places in a list
        return sheet._replace(classes=replace(column, cells=names))
    if first is None or len(numbers) == len(names):
        first = 1 if lowest >= 1 and max(numbers.values()) == len(names) else 0
    name_of: dict[float, str] = dict(enumerate(names, first))
    for cell, place in numbers.items():
        if place not in name_of:
            cause = f"{files.display_name(path)} has {len(names):,} names, and none for the class {cell}"
            raise InputError(f"{cause}; give one for each class", sheet.at(column.cells.index(cell), column))
    cells = [name_of[numbers[cell]] if cell in numbers else None for cell in column.cells]
    return sheet._replace(classes=replace(column, cells=cells))


def _in_order(path: str, size: int, what: str) -> list[str]:
    names, _ = _listed(path)
    if len(names) != size:
        cause = f"this file has {len(names):,} names, and the table has {size:,} {what}"
        raise InputError(f"{cause}; give one on each line, in the table's order", Location(files.display_name(path)))
    return names


def _listed(path: str) -> tuple[list[str], int | None]:
    """The names and, if the lines are numbered as in AwA and CUB, the number of the first."""
    file = files.read(path)
    lines = {i: " ".join(line.split()) for i, line in enumerate(file.text.splitlines(), 1)}
    lines = {i: line for i, line in lines.items() if line and not is_comment(line)}
    names, first = list(lines.values()), None
    numbered = [found for found in map(_NUMBERED.fullmatch, names) if found]
    for start in (0, 1):
        if [int(found[1]) for found in numbered] == list(range(start, start + len(names))):
            names, first = [found[2] for found in numbered], start
            break
    seen: set[str] = set()
    for line, name in zip(lines, names, strict=True):
        if name in seen:
            raise InputError(f"the name {name!r} is listed twice; give each its own", Location(file.name, line, 1))
        seen.add(name)
    return names, first
