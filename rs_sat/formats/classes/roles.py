"""Finding which column of a table holds the classes, which the counts, and which are concepts."""

from __future__ import annotations

import re
from collections.abc import Sequence
from itertools import chain

from rs_sat.errors import InputError, suggestion
from rs_sat.formats.classes.sheet import Column, Sheet
from rs_sat.formats.tables.cells import folded, number
from rs_sat.formats.tables.counts import count_column, whole_count
from rs_sat.formats.tables.table import Table
from rs_sat.formats.tables.titles import LABEL_TITLES, NAMING, matches, titled
from rs_sat.model.names import first_few

_FEWEST_NUMBERED = 6  # fewer rows could well count upwards in a concept
_NUMBERING = re.compile(r"id|index|idx|no\.?|#|unnamed: 0")
_NUMBERING_ENDS = (" id", "_id", "_index", "_idx", "_no", "_num")
_OF_EXAMPLES = re.compile(r"(?:image|img|photo|file|path|sample|example|case|patient)(?:[ _.-]?(?:name|path|id))?")
_ALSO_CONCEPTS = ("category", "name")  # beside a column that names the classes, these titles may be those of concepts


def sheet_of(table: Table, class_column: str | None, ignore: Sequence[str], only_concepts: bool = False) -> Sheet:
    """With `only_concepts` nothing is guessed, as suits an array."""
    lines, columns = _columns(table)
    if only_concepts:
        return Sheet(table, lines, columns, None, None, [])
    ignored = [_called(name, columns, table, "--ignore") for name in ignore]
    classes = None if class_column is None else _called(class_column, columns, table, "--class-column")
    free = [column for column in columns if column not in ignored and column is not classes]

    counts = _counts(table, free)
    free = [column for column in free if column is not counts]
    numbering = [column for column in free if _numbers_rows(column, columns, table.has_header)]
    free = [column for column in free if column not in numbering]
    classes = classes or _classes(table, free)
    free = [column for column in free if column is not classes]

    row_names = [column for column in free if _names_rows(column, classes)]
    is_numbered = classes is None and bool(numbering)
    if is_numbered:
        classes = None if numbering[0].repeats else numbering[0]
    concepts = [column for column in free if column not in row_names]
    if not concepts:
        remedy = "give a column for each, with commas, semicolons, tabs or spaces between"
        raise InputError(f"the table has no concepts; {remedy}", table.at(table.line))
    return Sheet(table, lines, concepts, classes, counts, row_names, is_numbered)


def check_has_classes(sheet: Sheet) -> None:
    """With no column of classes, each row is a class. That is not assumed where some column could be the class."""
    if sheet.classes is not None and not sheet.is_numbered:
        return
    worded = [column for column in sheet.concepts if column.has_words]
    if sheet.row_names:
        cause = f"{sheet.row_names[0].name!r} seems to name single examples, and no title says where their class is"
    elif len(worded) == 1 and len(sheet.concepts) > 2 and _could_be_classes(worded[0]):
        cause = f"{worded[0].name!r} could hold the classes or a concept, and its title does not say which"
    else:
        return
    options = first_few([column.name for column in worded or sheet.concepts])
    remedy = f"give --class-column NAME ({options}) or, if each row is a class, --class-names FILE"
    raise InputError(f"{cause}; {remedy}", sheet.at_header())


def _could_be_classes(column: Column) -> bool:
    """A slip among numbers is not a name, and neither are `yes` and `no`."""
    words = {folded(str(cell)) for cell in column.spellings}
    return all(number(word) is None for word in words) and len(words) > 1 and words != {"yes", "no"}


def _columns(table: Table) -> tuple[Sequence[int], list[Column]]:
    """The line of each row, and the columns that have a title or some cell."""
    lines, cells = table.whole()
    if not lines:
        raise InputError("the table has a header but no rows; add one for each class", table.at(table.line))
    columns = [Column(i, " ".join(title.split()), cells[i]) for i, title in enumerate(table.header)]
    for column in columns:
        if {list, tuple, dict, set} & set(map(type, column.cells)):
            row = [isinstance(cell, list | tuple | dict | set) for cell in column.cells].index(True)
            cause = "a cell of this row holds several values"
            raise InputError(f"{cause}; give each concept a column", table.at(lines[row], column.position))
    return lines, [column for column in columns if column.title or column.spellings or column.cells[0] != ""]


def _called(name: str, columns: list[Column], table: Table, flag: str) -> Column:
    """The column with this title, or else with this number, from 1."""
    names = [column.name for column in columns]
    found = matches(names, [name]).get(name, [])
    if not found:
        found = [i for i, column in enumerate(columns) if name.strip() == str(column.position + 1)]
    if len(found) == 1:
        return columns[found[0]]
    if found:
        raise InputError(f"two columns are called {name!r}; give {flag} the number of one", table.at(table.line))
    raise InputError(f"{flag} names {name!r}, which is no column; {suggestion(name, names)}", table.at(table.line))


def _counts(table: Table, free: list[Column]) -> Column | None:
    """Under a title such as `n`, a column of words, or of only 0 and 1, is a concept."""

    def could_count(column: Column) -> bool:
        if folded(column.title) == "count":
            return True
        return not column.has_words and any((whole_count(cell) or 0) > 1 for cell in column.spellings)

    possible = {column.position: column for column in free if could_count(column)}
    position = count_column(table, [i for i in range(len(table.header)) if i not in possible])
    return None if position is None else possible[position]


def _numbers_rows(column: Column, columns: list[Column], has_header: bool) -> bool:
    if column.has_words or NAMING.fullmatch(folded(column.title)):
        return False
    if has_header and column.position == 0 and not column.title:  # the index that pandas writes
        return True
    title, is_long = folded(column.title), len(column.cells) >= _FEWEST_NUMBERED
    if len(column.spellings) == len(column.cells):
        if _NUMBERING.fullmatch(title) or _OF_EXAMPLES.fullmatch(title):
            return True
        if is_long and title.endswith(_NUMBERING_ENDS):
            return True
    if column is not columns[0] or not column.counts_upwards:
        return False
    return is_long or (not has_header and len(columns) > 1 and columns[1].has_different_names)


def _classes(table: Table, free: list[Column]) -> Column | None:
    """The column that its title marks as the class, or else a first column of names."""
    marked = _marked_as_classes(table, free)
    different = [column for column in marked if not column.repeats]
    repeating = [column for column in marked if column.repeats]
    if different:
        names = max(different, key=lambda column: column.has_words)
        is_surely_the_class = folded(names.title) != "name"
    elif free and free[0].has_different_names and not _names_examples(free[0]):
        names, is_surely_the_class = free[0], False
    else:
        return _only_one(table, repeating)
    rivals = [column for column in repeating if folded(column.title) not in _ALSO_CONCEPTS]
    if is_surely_the_class or not (rivals or names.repeats):
        return names
    if not rivals:
        cause = f"some names in {names.name!r} repeat, and its title does not say that they are classes"
        raise InputError(f"{cause}; correct them, or give --class-column NAME", table.at(table.line, names.position))
    raise _which_one(table, names, rivals[0])


def _marked_as_classes(table: Table, free: list[Column]) -> list[Column]:
    labels = titled(table.header, list(chain(*LABEL_TITLES)))
    if titled(table.header, ["x", "z"]):  # `y` is then one of several letters
        labels = [i for i in labels if i not in titled(table.header, ["y"])]
    marked = [column for column in free if column.position in labels or NAMING.fullmatch(folded(column.title))]
    return [column for column in marked if not column.has_paths]


def _only_one(table: Table, marked: list[Column]) -> Column | None:
    """Several columns may spell the same classes, as `class_id` and `class_name` do. Their words are preferred."""
    for other in marked[1:]:
        if not _are_alike(marked[0], other):
            raise _which_one(table, marked[0], other)
    return max(marked, key=lambda column: column.has_words, default=None)


def _which_one(table: Table, first: Column, second: Column) -> InputError:
    cause = f"the columns {first.name!r} and {second.name!r} could each hold the class"
    return InputError(f"{cause}; say which with --class-column NAME", table.at(table.line, second.position))


def _are_alike(first: Column, second: Column) -> bool:
    """Whether the two part the rows into the same groups."""
    return len(set(zip(first.cells, second.cells, strict=True))) == len(set(first.cells)) == len(set(second.cells))


def _names_examples(column: Column) -> bool:
    return column.has_paths or bool(_OF_EXAMPLES.fullmatch(folded(column.title)))


def _names_rows(column: Column, classes: Column | None) -> bool:
    """Whether a column that is not the class is no concept either."""
    if classes is not None and NAMING.fullmatch(folded(column.title)) and _are_alike(column, classes):
        return True
    if classes is not None and classes.repeats:
        return column.has_different_names or (column.counts_upwards and len(column.cells) >= _FEWEST_NUMBERED)
    return column.identifies_rows or (column.has_different_names and _names_examples(column))
