"""A table of classes by concepts, or of examples and their classes, as the label of a Task."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from hashlib import sha256
from typing import Literal
from zlib import crc32

from rs_sat import limits
from rs_sat.errors import Declined
from rs_sat.model import ops
from rs_sat.model.assumptions import Assumption
from rs_sat.model.expr import Expr, Op, Value, Variable
from rs_sat.model.oracle import NO_LABEL, Opaque
from rs_sat.model.problem import Formula, Label, Problem
from rs_sat.model.task import Task, World

Match = Literal["exact", "nearest"]

EXACT_MATCH = Assumption(
    "a prediction is right only when it equals its class's row",
    "the step from concepts to classes is trained too, as in a concept bottleneck model",
    "give --match exact, --match nearest or --label-layer learnt, or the key `match` or `label_layer`",
    "learnt",
    ("match", "label_layer"),
)


@dataclass(frozen=True, repr=False)
class ClassTable(Opaque):
    """Labels a world with the class whose row it equals or, under `nearest`, whose row is strictly the nearest.

    Any other world has no label. The rows are distinct, and so are the names.
    """

    parameters: tuple[Variable, ...]
    names: tuple[Value, ...]
    rows: tuple[World, ...]
    match: Match = "exact"

    @property
    def title(self) -> str:
        return f"the class whose row is {'equal to' if self.match == 'exact' else 'nearest to'} the concepts"

    @property
    def label(self) -> Label:
        return _class_label(self)

    @cached_property
    def index_of(self) -> dict[World, int]:
        """The place of each row in the table."""
        return {row: index for index, row in enumerate(self.rows)}

    def __call__(self, values: Sequence[Value]) -> Value:
        index = self.index_of.get(tuple(values))
        if index is not None:
            return self.names[index]
        if self.match == "exact":
            return NO_LABEL
        shared = list(map(int.bit_count, map(self._as_bits(values).__and__, self._rows_as_bits)))
        most = max(shared)
        return self.names[shared.index(most)] if shared.count(most) == 1 else NO_LABEL

    @cached_property
    def _bits(self) -> list[dict[Value, int]]:
        """A bit for each value of each slot, so that two worlds share as many bits as they have equal slots."""
        places = iter(range(sum(len(slot.domain) for slot in self.parameters)))
        return [{value: 1 << next(places) for value in slot.domain} for slot in self.parameters]

    def _as_bits(self, world: Sequence[Value]) -> int:
        return sum(map(dict.__getitem__, self._bits, world))

    @cached_property
    def _rows_as_bits(self) -> list[int]:
        return list(map(self._as_bits, self.rows))

    def written_out(self) -> Expr:
        """The table as one expression, for the methods that need every world."""
        if len(self.rows) * len(self.parameters) > limits.WRITTEN_OUT_CLASS_CELLS:
            raise Declined(f"the class table has over {limits.WRITTEN_OUT_CLASS_CELLS:,} cells, too many to write out")
        slots = list(map(ops.var, self.parameters))
        agreements = [list(map(ops.eq, slots, map(ops.const, row))) for row in self.rows]
        if self.match == "exact":
            wins, decided = [ops.and_(*agreement) for agreement in agreements], ops.TRUE
        else:
            scores = [ops.add(*agreement) for agreement in agreements]
            best = ops.max_(*scores)
            wins = [ops.le(best, score) for score in scores]
            decided = ops.le(ops.add(*wins), ops.const(1))
        label = ops.const(NO_LABEL)
        for name, win in zip(self.names, wins, strict=True):
            label = ops.ite(win, ops.const(name), label)
        return ops.ite(decided, label, ops.const(NO_LABEL))

    @cached_property
    def _text(self) -> str:
        return f"{self.match} {sorted(map(repr, zip(self.names, self.rows, strict=True)))}"

    @cached_property
    def _digest(self) -> int:
        return crc32(self._text.encode(errors="backslashreplace"))

    def __repr__(self) -> str:
        return self._text

    def __hash__(self) -> int:
        return self._digest


@dataclass(frozen=True, repr=False)
class ObservedClasses(Opaque):
    """Stands for the rules where there are only examples: it labels a world with the commonest class of its rows.

    The rows of its other classes are the Task's wrong labels. A world that no example shows has no label.
    """

    parameters: tuple[Variable, ...]
    class_of: Mapping[World, Value]

    @property
    def title(self) -> str:
        return "the class that each example was observed to have"

    @property
    def label(self) -> Label:
        return _class_label(self)

    def __call__(self, values: Sequence[Value]) -> Value:
        return self.class_of.get(tuple(values), NO_LABEL)

    def written_out(self) -> Expr:
        return ClassTable(self.parameters, tuple(self.class_of.values()), tuple(self.class_of)).written_out()

    @cached_property
    def _digest(self) -> str:
        lines = sorted(map(repr, self.class_of.items()))
        return sha256("".join(lines).encode(errors="backslashreplace")).hexdigest()

    def __repr__(self) -> str:
        return f"observed {self._digest}"

    def __hash__(self) -> int:
        return len(self.class_of)


def _class_label(classes: Opaque) -> Label:
    value = ops.call(classes, list(map(ops.var, classes.parameters)))
    if value.op is Op.CALL:
        return Label("class", Formula(value))
    # Where a single concept varies, the call has become a plain table, which has to say where it has a class.
    return Label("class", Formula(value), Formula(ops.ne(value, ops.const(NO_LABEL))))


def class_table_of(model: Problem | Task) -> ClassTable | None:
    """The table, if it is the model's only label and is supervised on every row."""
    called = _only_call(model)
    return called if isinstance(called, ClassTable) else None


def observed_classes_of(model: Problem | Task) -> ObservedClasses | None:
    """The classes of the examples, if the model has no other label."""
    called = _only_call(model)
    return called if isinstance(called, ObservedClasses) else None


def _only_call(model: Problem | Task) -> object:
    if not isinstance(model, Task) or len(model.labels) != 1 or model.labels[0].when:
        return None
    label = model.labels[0].value.expr
    return label.data if label.op is Op.CALL else None


def with_classes_listed(task: Task) -> Task:
    """Under an exact match, all the worlds that have a label are just the rows of the table."""
    table = class_table_of(task)
    is_whole = task.condition is not None and task.condition.expr is task.has_label
    return replace(task, support=table.rows) if table and table.match == "exact" and is_whole else task


def class_named(task: Task, world: World) -> Value | None:
    """The class whose row this world is, which says more to a user than its hundred values."""
    table = class_table_of(task)
    return table(world) if table and world in table.index_of else None
