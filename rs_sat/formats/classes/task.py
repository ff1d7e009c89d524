"""From the columns of a table to its Task: a class table, or single examples where classes repeat."""

from __future__ import annotations

import re
import unicodedata
from collections import Counter
from collections.abc import Sequence
from dataclasses import replace

from rs_sat import limits
from rs_sat.errors import InputError, Location
from rs_sat.formats.classes.concepts import BOOL, Concepts, concepts_of, unlike_in_case
from rs_sat.formats.classes.examples import Example, with_examples
from rs_sat.formats.classes.sheet import Sheet
from rs_sat.formats.support import with_support
from rs_sat.formats.tables.cells import is_missing, meaning
from rs_sat.formats.tables.counts import whole_count
from rs_sat.formats.tables.table import no_collection
from rs_sat.formats.unlabelled import with_labelled
from rs_sat.model import rows as reasons
from rs_sat.model.assumptions import Assumption
from rs_sat.model.classes import EXACT_MATCH, ClassTable, Match, class_table_of
from rs_sat.model.expr import Value
from rs_sat.model.names import first_few
from rs_sat.model.oracle import NO_LABEL
from rs_sat.model.problem import GivenLayerNote, Problem, Source
from rs_sat.model.rows import RowCounts, TableUse
from rs_sat.model.task import Task, World

_PLAIN_NUMBER = re.compile(r"-?(?:0|[1-9][0-9]{0,17})(?:[.,][0-9]+(?:e[-+][0-9]+)?)?")  # `007` and `True` stay names
_TELL_APART = "merge them, or add a concept in which they differ"


def task_of(sheet: Sheet, match: Match | None, threshold: float | None) -> Task:
    _check_no_totals(sheet)
    with no_collection():
        concepts = concepts_of(sheet, threshold)
        slots = concepts.slots
        domains = dict.fromkeys(slot.domain for slot in slots)
        types = {domain: f"values_{number}" for number, domain in enumerate(domains, 1)} | {BOOL: "bool"}
        source = Source("<classes>", open=concepts.assumptions)
        task = Task(slots, tuple([types[slot.domain] for slot in slots]), (), architecture="per-slot", source=source)
        if sheet.has_examples:
            return with_labelled(_of_examples(task, sheet, concepts))
        return with_labelled(_of_classes(task, sheet, concepts, match))


def _check_no_totals(sheet: Sheet) -> None:
    for column in filter(None, [sheet.classes, *sheet.row_names]):
        last = column.cells[-1]
        if str(last).strip().lower() in ("total", "totals", "sum") and column.cells.count(last) == 1:
            raise InputError("this row looks like the totals of the others; remove it", sheet.at(-1))


def _of_classes(task: Task, sheet: Sheet, concepts: Concepts, match: Match | None) -> Task:
    """A class with a count of 0 is outside the support, but can still be predicted."""
    names, rows, counts = _class_names(sheet), concepts.rows, _counts(sheet)
    if None in names:
        raise InputError("this class has no name; fill it in", sheet.at(names.index(None), sheet.classes))
    known = tuple([name for name in names if name is not None])
    remedy = f"{_TELL_APART}; if the rows are single examples, say where their class is with --class-column NAME"
    check_distinct(known, rows, list(map(sheet.at, range(len(rows)))), remedy)

    positions = {row: position for position, row in enumerate(rows) if counts[position]}
    sizes = {row: counts[position] for row, position in positions.items() if counts[position] > 1}
    use = _use(sheet, concepts, len(positions), {reasons.NO_COUNT: len(rows) - len(positions)})
    table = ClassTable(task.slots, known, tuple(rows), match or "exact")
    source = task.source._replace(
        notes=(f"The table has {_size(known, task)}.", match_note(table.match), *concepts.notes),
        open=task.source.open if match else (EXACT_MATCH, *task.source.open),
    )
    counted = RowCounts(sizes, positions=positions, use=use)
    return replace(task, labels=(table.label,), support=tuple(positions), table=counted, source=source)


def _of_examples(task: Task, sheet: Sheet, concepts: Concepts) -> Task:
    examples: list[Example] = []
    left_out: Counter[str] = Counter()
    for position, (world, name, rows) in enumerate(
        zip(concepts.rows, _class_names(sheet), _counts(sheet), strict=True)
    ):
        if rows == 0:
            left_out[reasons.NO_COUNT] += 1
        elif name is None:
            left_out[reasons.NO_LABEL] += 1
        elif position in concepts.incomplete:
            left_out[reasons.NO_CONCEPT] += 1
        else:
            examples.append(Example(world, name, position, rows))
    use = _use(sheet, concepts, len(examples), left_out)
    task = with_examples(task, examples)

    names = list(dict.fromkeys(example.name for example in examples))
    note = f"Classes repeat, so the rows are single examples with no rules. They have {_size(names, task)}."
    assumptions = task.source.open
    if alike := unlike_in_case(names):
        assumed = f"the classes {first_few(alike)} are different"
        settle = "spell each class in one way, and let different ones differ in more than case"
        assumptions += (Assumption(assumed, "they are spellings of one class", settle),)
    source = task.source._replace(notes=(note, *concepts.notes), open=assumptions)
    return replace(task, table=replace(task.table, use=use), source=source)


def _class_names(sheet: Sheet) -> list[Value | None]:
    """The class of each row, or None where its cell is empty. With no such column, the classes are numbered."""
    if sheet.classes is None:
        return list(range(len(sheet.lines)))
    names: dict[object, Value] = {}
    for cell in dict.fromkeys(sheet.classes.cells):
        name = unicodedata.normalize("NFC", " ".join(str(cell).split()))
        if name == NO_LABEL:
            place = sheet.at(sheet.classes.cells.index(cell), sheet.classes)
            raise InputError(f"the name {name!r} stands for a world that has no class; rename this class", place)
        if not is_missing(cell):
            is_whole = isinstance(meaning(name), int) and _PLAIN_NUMBER.fullmatch(name)
            names[cell] = meaning(name) if is_whole else name
    return list(map(names.get, sheet.classes.cells))


def _counts(sheet: Sheet) -> list[int]:
    if sheet.counts is None:
        return [1] * len(sheet.lines)
    counts, total = [], 0
    for row, cell in enumerate(sheet.counts.cells):
        count = whole_count(cell)
        if count is None:
            cause = f"the count {str(cell).strip()[:60]!r} is not a number of rows"
            remedy = "write a whole number from 0 on, or rename the column if it means something else"
            raise InputError(f"{cause}; {remedy}", sheet.at(row, sheet.counts))
        total += count
        if total > limits.ROW_TOTAL:
            cause = f"the counts add up to over {limits.ROW_TOTAL:,} rows here"
            raise InputError(f"{cause}; scale them down", sheet.at(row, sheet.counts))
        counts.append(count)
    return counts


def _use(sheet: Sheet, concepts: Concepts, used: int, left_out: dict[str, int]) -> TableUse:
    read = [column.position for column in (*concepts.columns, sheet.classes, sheet.counts) if column]
    use = sheet.table.use(used, read, left_out)
    use.check()
    return use


def _size(names: Sequence[Value], task: Task) -> str:
    """Says how the table was understood, since a header and names are told from data only by their looks."""
    slots = [slot.name for slot in task.slots]
    return f"{_span(names, 'class', 'classes')} by {_span(slots, 'concept', 'concepts')}"


def _span(names: Sequence[Value], one: str, several: str) -> str:
    return f"{len(names):,} {several} ({names[0]} to {names[-1]})" if len(names) > 1 else f"1 {one} ({names[0]})"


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


def check_distinct(
    names: Sequence[Value], rows: Sequence[World], places: Sequence[Location], remedy: str = _TELL_APART
) -> None:
    """Refuses a class that is listed twice, and two classes with the same row."""
    seen: set[Value] = set()
    owners: dict[World, Value] = {}
    for name, row, place in zip(names, rows, places, strict=True):
        if name == NO_LABEL:
            raise InputError(f"the name {name!r} stands for a world that has no class; rename this class", place)
        if name in seen:
            raise InputError(f"the class {name!r} is listed twice; give each class one row", place)
        seen.add(name)
        other = owners.setdefault(row, name)
        if other != name:
            cause = f"the classes {other!r} and {name!r} have the same row, so no concepts can tell them apart"
            raise InputError(f"{cause}; {remedy}", place)
