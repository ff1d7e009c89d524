"""Holding the labels in a table against those that the knowledge gives."""

from __future__ import annotations

import re
from collections.abc import Callable, Mapping, Sequence
from fractions import Fraction
from functools import lru_cache
from itertools import takewhile
from typing import Any, NamedTuple

from rs_sat.errors import InputError, Location
from rs_sat.formats.python.values import flattened, native, rounded
from rs_sat.formats.tables.cells import NUMBER, Signs, Values, ambiguity, elements, is_missing, meaning, scalar
from rs_sat.formats.tables.table import Table
from rs_sat.formats.tables.titles import LABEL_TITLES, titled
from rs_sat.language.names import split_name
from rs_sat.model.expr import Expr, Op, Value, postorder
from rs_sat.model.lengths import ABSENT
from rs_sat.model.ops import TRUE
from rs_sat.model.problem import Label
from rs_sat.model.rows import NO_LABEL, SOME_LABELS, Observed
from rs_sat.model.task import World, world_name

AS_KNOWN = object()
"""Stands for the label of a listed row that gives none, and so has the knowledge's."""

_ANSWER = re.compile(r"(?:\([^)]*\)|\[[^]]*\]|[^,;])+")  # Commas within brackets separate nothing.
_FRACTION = re.compile(r"[0-9]+/[0-9]+")


def label_groups(labels: Sequence[Label], slots: Sequence[str]) -> dict[str, list[int]]:
    """The labels that a column of each title would hold: one, a list of them, or under `label` all."""
    groups: dict[str, list[int]] = {}
    for index, label in enumerate(labels):
        for title in dict.fromkeys([label.name, label.name.partition("[")[0]]):
            groups.setdefault(title, []).append(index)
    answers = [index for index, label in enumerate(labels) if _is_answer(label)]
    stem = _stem([labels[index].name for index in answers])
    if len(answers) > 1 and stem:
        groups.setdefault(stem, answers)
    groups.setdefault("label", list(range(len(labels))))
    taken = {*slots, *[split_name(name)[0] for name in slots]}
    return {title: group for title, group in groups.items() if group and title not in taken}


def label_columns(
    table: Table, labels: Sequence[Label], slots: Sequence[str], found: Mapping[str, int]
) -> dict[int, list[int]]:
    """The labels that each column holds. `found` has the columns of the slots, and of any title of `label_groups`."""
    groups = label_groups(labels, slots)
    held = {found[title]: groups[title] for title in groups if title in found}
    if held or not labels:
        return held
    taken = {*found.values(), *table.array_columns}
    usual = next(filter(None, [titled(table.header, titles, taken) for titles in LABEL_TITLES]), [])
    return {column: list(range(len(labels))) for column in usual}


class CheckedRows(NamedTuple):
    """The rows of a batch. `places` and `labelled` are about the rows whose indices are `kept`."""

    worlds: Sequence[World]
    kept: Sequence[int]
    places: Sequence[Any]  # for each slot, an array of places in its domain
    labelled: Sequence[int]  # whether the knowledge gives the row's world a label


class Findings(NamedTuple):
    """By the index of a row: its labels that contradict the knowledge, or the reason why it supervises nothing."""

    wrong: dict[int, Observed]
    left_out: dict[int, str]


class LabelColumn:
    """One column that holds the labels of these indices. Several share a cell, as in `1 0` or `(1, 'red')`."""

    def __init__(self, title: str, indices: Sequence[int], labels: Sequence[Label]) -> None:
        self._title, self._indices = title.strip(), indices
        self._labels = [labels[index] for index in indices]
        self._roots = [y.value.expr for y in self._labels] + [y.when.expr if y.when else TRUE for y in self._labels]
        self._names: set[Value] = set()  # the names that the labels are known to take, as they are spelt
        for label in self._labels:
            self._names.update(_names_in(label.value.expr))
        first = self._roots[0]
        is_boolean = len(indices) == 1 and not first.named and (first.lo, first.hi) == (0, 1)
        self._signs = Signs(f"the column {self._title!r}") if is_boolean else None
        self.first_wrong: InputError | None = None

    def read(self, cells: Sequence[Any], rows: CheckedRows, place: Callable[[int], tuple[int, Location]]) -> Findings:
        """Checks the rows of `rows.kept`. `place` gives a row's number and its cell's place."""
        from rs_sat.model.columns import evaluate_columns

        size, cells = len(self._labels), [cells[row] for row in rows.kept]
        results = [result.tolist() for result in evaluate_columns(self._roots, rows.places, len(cells))]
        self._names.update(value for values in results[:size] for value in set(values) if isinstance(value, str))
        keys = cells if {str, int}.issuperset(map(type, cells)) else map(repr, cells)
        cases = list(zip(keys, rows.labelled, *results, strict=True))
        first_index = dict(zip(reversed(cases), reversed(range(len(cases))), strict=True))
        outcomes: dict[tuple[Any, ...], Observed | str] = {}
        for case in dict.fromkeys(cases):
            index, labelled, values = first_index[case], case[1], case[2 : size + 2]
            row, cell = rows.kept[index], cells[index]
            if self._signs and labelled:
                cell = _without_sign(cell, self._signs, place(row)[1])
            if size == 1 and labelled and case[0] in (values[0], str(values[0])):
                continue
            # Where the knowledge gives no label, any that the row has contradicts it.
            outcome = self._outcome(cell, values, case[size + 2 :] if labelled else [1] * size)
            if outcome is None or (outcome and not isinstance(outcome, str)):
                error = self._contradiction(cell, rows.worlds[row], values if labelled else ["no label"], *place(row))
                if outcome is None:
                    remedy = ambiguity(cell) or f"a cell of this column must hold {size} labels"
                    raise InputError(f"{error.message}; {remedy}", error.location)
                self.first_wrong = self.first_wrong or error
            if outcome:
                outcomes[case] = outcome
        found = Findings({}, {})
        for row, case in zip(rows.kept, cases, strict=True):
            outcome = outcomes.get(case)
            if isinstance(outcome, str):
                found.left_out[row] = outcome
            elif outcome:
                found.wrong[row] = outcome
        return found

    def shown(self, cell: Any, place: Location, pad: bool = False) -> list[Value | None]:
        """The labels in a cell of a row whose world is not known, with None for any that it does not show.

        With `pad`, the cell may lack the last labels, as it does for a short array.
        """
        size = len(self._labels)
        cell = _without_sign(cell, self._signs, place) if self._signs else cell
        parts = [cell] * size if is_missing(cell) else self._parts(cell)
        parts += [None] * (size - len(parts) if pad else 0)
        if len(parts) != size or any(map(ambiguity, parts)):
            remedy = next(filter(None, map(ambiguity, parts)), f"a cell of this column must hold {size} labels")
            raise InputError(f"the label {str(cell).strip()[:60]!r} cannot be read; {remedy}", place)
        found: list[Value | None] = []
        for label, part in zip(self._labels, parts, strict=True):
            is_empty = part is AS_KNOWN or (is_missing(part) and scalar(part) not in self._names)
            value = None if is_empty else _as_value_of(label, _rounded(part, label.decimals))
            found.append(None if value == 0 and _is_answer(label) else value)
        return found

    def _outcome(self, cell: Any, values: Sequence[Value], supervised: Sequence[Value]) -> Observed | str | None:
        """The labels that differ or, if none does and some are empty, why the row is left out. None if unreadable."""
        if cell is AS_KNOWN or not any(supervised):
            return ()
        parts = [cell] * len(values) if is_missing(cell) else self._parts(cell)
        if len(parts) == len(values) - values.count(ABSENT):  # a list as long as the example
            given = iter(parts)
            parts = [None if value == ABSENT else next(given) for value in values]
        if len(parts) != len(values):
            return None
        found, empty = [], 0
        for index, label, part, value, counts in zip(
            self._indices, self._labels, parts, values, supervised, strict=True
        ):
            part = _rounded(part, label.decimals)
            if not counts or part is AS_KNOWN or self._same(part, value):
                continue
            if is_missing(part) and scalar(part) not in self._names:
                empty += value != ABSENT
            elif ambiguity(part):
                return None
            else:
                found.append((index, _as_value_of(label, part)))
        if empty and not found:
            return NO_LABEL if is_missing(cell) else SOME_LABELS
        return tuple(found)

    def _same(self, part: Any, value: Value) -> bool:
        """Case is folded only where the cell spells no name exactly."""
        plain = scalar(part)
        if isinstance(plain, str) and plain.strip() in self._names and not plain.lstrip().startswith("{"):
            return str(value) in (plain, plain.strip())
        if plain is not None and (plain == str(value) or meaning(plain) == meaning(value)):
            return True
        return isinstance(value, str) and value.startswith("{") and _shows(str(part if plain is None else plain), value)

    def _parts(self, cell: Any) -> list[Any]:
        names = [label.name for label in self._labels]
        if isinstance(cell, Mapping) and cell.keys() <= set(names):
            return [cell.get(name, AS_KNOWN) for name in names]
        if isinstance(cell, Mapping) and (named := flattened(cell, "")).keys() == set(names):
            return [named[name] for name in names]
        if len(names) > 1 and all(map(_is_answer, self._labels)) and (listed := _listed_answers(cell, names)):
            return listed
        return [cell] if len(names) == 1 and not isinstance(cell, Mapping) else elements(cell)

    def _contradiction(self, cell: Any, world: World, values: Sequence[Value], row: int, place: Location) -> InputError:
        under = "" if self._title.lower() == "label" else f" under {self._title!r}"
        derived = values[0] if len(values) == 1 else world_name(tuple(values))
        found = f"row {row} has the label {str(cell).strip()[:60]}{under}"
        return InputError(f"{found}, but the knowledge gives {derived} for the world {world_name(world)}", place)


def _is_answer(label: Label) -> bool:
    """Whether the label is one of a program's answers, which training shows only where it is true."""
    return label.when is not None and label.when.expr is label.value.expr


def _stem(names: Sequence[str]) -> str:
    """The words that all the names start with: `wear` for `wear_hat` and `wear_coat`."""
    columns = zip(*[name.split("_")[:-1] for name in names], strict=False)
    return "_".join(words[0] for words in takewhile(lambda words: len(set(words)) == 1, columns))


def _listed_answers(cell: Any, names: Sequence[str]) -> list[int] | None:
    """Whether the cell lists each answer, as `{hat, coat}` lists `wear_hat`. None if it holds anything else."""
    plain = scalar(cell)
    text = str(cell if plain is None else plain).strip().strip("{}[]")
    stem = _stem(names)
    for parts in (_ANSWER.findall(text), text.split()):
        listed = {"_".join([stem, *re.findall(r"[^\W_]+", part.replace("-", " m"))]) for part in parts}
        if stem and listed and listed <= set(names):
            return [int(name in listed) for name in names]
    return None


def _rounded(part: Any, decimals: int | None) -> Any:
    """A number, rounded as the label's own values were. Anything else stays as it is."""
    if decimals is None or ambiguity(part) or not NUMBER.fullmatch(text := str(native(part)).strip().lower()):
        return part
    return rounded(Fraction(text.replace(",", ".")), decimals)


def _without_sign(cell: Any, signs: Signs, place: Location) -> Any:
    """A Boolean label, with 0 in the place of -1."""
    plain = scalar(cell)
    value = None if plain is None else meaning(plain)
    if value == 0:
        signs.met_zero()
    if value == -1:
        signs.met_minus_one(place)
        return 0
    return cell


def _shows(cell: str, outcome: str) -> bool:
    """Whether a cell lists a program's set of answers in any order, or is one answer that chance may have drawn."""
    answers = [answer.rpartition(": ") for answer in _ANSWER.findall(outcome[1:-1])]
    if any(colon and _FRACTION.fullmatch(chance) for _, colon, chance in answers):
        return any(meaning(cell) == meaning(answer or rest) for answer, _, rest in answers)
    listed = [part.strip("'\" ") for part in _ANSWER.findall(cell.strip().strip("{}[]"))]
    wanted = {meaning("".join(answer)) for answer in answers}
    return wanted in ({*map(meaning, listed)}, {*map(meaning, cell.split())})


def _as_value_of(label: Label, part: Any) -> Value:
    """The value of the label that a cell spells. One that the label can never have stays as it was written."""
    found = scalar(part)
    plain = str(part) if found is None else found
    if label.value.expr.named and (name := _names_of(label.value.expr).get(plain)) is not None:
        return name
    number = meaning(plain)
    return number if isinstance(number, int) else str(plain).strip()


@lru_cache(maxsize=16)
def _names_of(label: Expr) -> Values:
    return Values(_names_in(label))


def _names_in(label: Expr) -> list[Value]:
    leaves = [node for node in postorder([label]) if node.named and not node.args and label.named]
    return list(dict.fromkeys(v for leaf in leaves for v in (leaf.data[1] if leaf.op is Op.TABLE else [leaf.data])))
