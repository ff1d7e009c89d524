"""Holding the labels in a table against those that the knowledge gives."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from typing import Any

from rs_sat.errors import InputError
from rs_sat.formats.python.values import flattened
from rs_sat.formats.tables.cells import ambiguity, elements, is_missing, meaning, scalar
from rs_sat.formats.tables.table import Batch, Table
from rs_sat.language.names import split_name
from rs_sat.model.expr import Value, Variable
from rs_sat.model.ops import TRUE
from rs_sat.model.problem import Label
from rs_sat.model.task import World, world_name


def label_groups(labels: Sequence[Label], slots: Sequence[str]) -> dict[str, list[Label]]:
    """The labels that a column of each title would hold: one, a list of them, or under `label` all."""
    groups: dict[str, list[Label]] = {}
    for label in labels:
        for title in dict.fromkeys([label.name, label.name.partition("[")[0]]):
            groups.setdefault(title, []).append(label)
    groups.setdefault("label", list(labels))
    taken = {*slots, *[split_name(name)[0] for name in slots]}
    return {title: group for title, group in groups.items() if group and title not in taken}


class LabelColumn:
    """One column that holds these labels. Several share a cell, as in `1 0` or `(1, 'red')`."""

    def __init__(self, table: Table, column: int, labels: Sequence[Label], slots: Sequence[Variable]) -> None:
        self._table, self._column, self._labels, self._slots = table, column, labels, slots
        self._roots = [y.value.expr for y in labels] + [y.when.expr if y.when else TRUE for y in labels]

    def check(self, batch: Batch, worlds: Sequence[World]) -> None:
        from rs_sat.model.columns import evaluate_columns, places_of

        results = evaluate_columns(self._roots, places_of(self._slots, worlds), len(worlds))
        cells, size = batch.columns[self._column], len(self._labels)
        keys = cells if {str, int}.issuperset(map(type, cells)) else map(repr, cells)
        cases = list(zip(keys, *[result.tolist() for result in results], strict=True))
        first_row = dict(zip(reversed(cases), reversed(range(len(cases))), strict=True))
        for case in dict.fromkeys(cases):
            if size == 1 and case[0] in (case[1], str(case[1])):
                continue
            row, values = first_row[case], case[1 : size + 1]
            if not self._agrees(cells[row], values, case[size + 1 :]):
                raise self._contradiction(batch.lines[row], cells[row], worlds[row], values)

    def _agrees(self, cell: Any, values: Sequence[Value], supervised: Sequence[Value]) -> bool:
        """A missing label contradicts nothing, nor does one that is not supervised."""
        if is_missing(cell) or not any(supervised):
            return True
        parts = self._parts(cell)
        return len(parts) == len(values) and all(
            not counts or is_missing(part) or _same(part, value)
            for part, value, counts in zip(parts, values, supervised, strict=True)
        )

    def _parts(self, cell: Any) -> list[Any]:
        names = [label.name for label in self._labels]
        if isinstance(cell, Mapping) and (named := flattened(cell, "")).keys() == set(names):
            return [named[name] for name in names]
        return [cell] if len(names) == 1 and not isinstance(cell, Mapping) else elements(cell)

    def _contradiction(self, line: int, cell: Any, world: World, values: Sequence[Value]) -> InputError:
        title = self._table.header[self._column].strip()
        under = "" if title.lower() == "label" else f" under {title!r}"
        derived = values[0] if len(values) == 1 else world_name(tuple(values))
        return InputError(
            f"row {line} has the label {str(cell).strip()[:60]}{under}, but the knowledge gives {derived} for the "
            f"world {world_name(world)}; {ambiguity(cell) or 'correct the row or the knowledge'}",
            self._table.at(line, self._column),
        )


def _same(part: Any, value: Value) -> bool:
    return (plain := scalar(part)) is not None and (plain == str(value) or meaning(plain) == meaning(value))
