"""Holding the labels in a table against those that the knowledge gives."""

from __future__ import annotations

import re
from collections.abc import Callable, Mapping, Sequence
from fractions import Fraction
from functools import lru_cache
from itertools import takewhile
from typing import Any

from rs_sat.errors import InputError, Location
from rs_sat.formats.python.values import flattened, native, rounded
from rs_sat.formats.tables.cells import NUMBER, Values, ambiguity, elements, is_missing, meaning, scalar
from rs_sat.language.names import split_name
from rs_sat.model.expr import Expr, Op, Value, Variable, postorder
from rs_sat.model.lengths import ABSENT
from rs_sat.model.ops import TRUE
from rs_sat.model.problem import Label
from rs_sat.model.rows import Observed
from rs_sat.model.task import World, world_name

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


class LabelColumn:
    """One column that holds the labels of these indices. Several share a cell, as in `1 0` or `(1, 'red')`."""

    def __init__(self, title: str, indices: Sequence[int], labels: Sequence[Label], slots: Sequence[Variable]) -> None:
        self._title, self._indices, self._slots = title.strip(), indices, slots
        self._labels = [labels[index] for index in indices]
        self._roots = [y.value.expr for y in self._labels] + [y.when.expr if y.when else TRUE for y in self._labels]
        self.first_wrong: InputError | None = None

    def wrong(
        self, cells: Sequence[Any], worlds: Sequence[World], place: Callable[[int], tuple[int, Location]]
    ) -> dict[int, Observed]:
        """The rows that contradict the knowledge, by index. `place` gives a row's number and its cell's place."""
        from rs_sat.model.columns import evaluate_columns, places_of

        results, size = evaluate_columns(self._roots, places_of(self._slots, worlds), len(worlds)), len(self._labels)
        keys = cells if {str, int}.issuperset(map(type, cells)) else map(repr, cells)
        cases = list(zip(keys, *[result.tolist() for result in results], strict=True))
        first_row = dict(zip(reversed(cases), reversed(range(len(cases))), strict=True))
        contradictions: dict[tuple[Any, ...], Observed] = {}
        for case in dict.fromkeys(cases):
            if size == 1 and case[0] in (case[1], str(case[1])):
                continue
            row, values = first_row[case], case[1 : size + 1]
            if (observed := self._differences(cells[row], values, case[size + 1 :])) != ():
                error = self._contradiction(cells[row], worlds[row], values, *place(row))
                if observed is None:
                    remedy = ambiguity(cells[row]) or f"a cell of this column must hold {size} labels"
                    raise InputError(f"{error.message}; {remedy}", error.location)
                contradictions[case], self.first_wrong = observed, self.first_wrong or error
        return (
            {row: contradictions[case] for row, case in enumerate(cases) if case in contradictions}
            if contradictions
            else {}
        )

    def _differences(self, cell: Any, values: Sequence[Value], supervised: Sequence[Value]) -> Observed | None:
        """None if the cell cannot be read. A missing label contradicts nothing, nor does an unsupervised one."""
        if is_missing(cell) or not any(supervised):
            return ()
        if len(parts := self._parts(cell)) == len(values) - values.count(ABSENT):  # a list as long as the example
            given = iter(parts)
            parts = [None if value == ABSENT else next(given) for value in values]
        if len(parts) != len(values):
            return None
        found = []
        for index, label, part, value, counts in zip(
            self._indices, self._labels, parts, values, supervised, strict=True
        ):
            part = _rounded(part, label.decimals)
            if counts and not is_missing(part) and not _same(part, value):
                if ambiguity(part):
                    return None
                found.append((index, _as_value_of(label, part)))
        return tuple(found)

    def _parts(self, cell: Any) -> list[Any]:
        names = [label.name for label in self._labels]
        if isinstance(cell, Mapping) and cell.keys() <= set(names):
            return [cell.get(name) for name in names]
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
    text = str(cell if (plain := scalar(cell)) is None else plain).strip().strip("{}[]")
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


def _same(part: Any, value: Value) -> bool:
    if (plain := scalar(part)) is not None and (plain == str(value) or meaning(plain) == meaning(value)):
        return True
    return isinstance(value, str) and value.startswith("{") and _shows(str(part if plain is None else plain), value)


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
    plain = str(part) if (found := scalar(part)) is None else found
    if label.value.expr.named and (name := _names_of(label.value.expr).get(plain)) is not None:
        return name
    return number if isinstance(number := meaning(plain), int) else str(plain).strip()


@lru_cache(maxsize=16)
def _names_of(label: Expr) -> Values:
    leaves = [node for node in postorder([label]) if node.named and not node.args]
    return Values(dict.fromkeys(v for leaf in leaves for v in (leaf.data[1] if leaf.op is Op.TABLE else [leaf.data])))
