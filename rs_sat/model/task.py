"""A Task: slots, the knowledge that labels their worlds, and the worlds seen in training."""

from __future__ import annotations

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property
from itertools import groupby
from typing import Any, Literal, NamedTuple

from rs_sat.model import ops
from rs_sat.model.deployment import Deployment
from rs_sat.model.expr import Expr, Value, Variable
from rs_sat.model.lengths import ABSENT, Lengths, when_present
from rs_sat.model.problem import Candidate, Formula, Label, Mappings, Source, Text
from rs_sat.model.rewrite import is_opaque, written_out
from rs_sat.model.rows import RowCounts, Tolerance, World as World
from rs_sat.model.traces import Trace, Traces

Architecture = Literal["shared", "per-slot", "rewired", "permuted", "joint"]
LabelLayer = Literal["given", "learnt"]


class Annotation(NamedTuple):
    """A world of the support whose `slots`, given by index, carry concept labels."""

    world: World
    slots: tuple[int, ...]


@dataclass(frozen=True, repr=False)
class Task:
    """Slot i has index i, and the values of `slot_types[i]` as its domain. Arrays are flat: `cell[0][1]` is a name.
    The slots past the end of a varying array hold ABSENT (see `lengths.py`), and `labelled` rules out gaps.

    `support` is distinct worlds, a condition whose value is 0 or 1, or None for all worlds.
    `pins` and `constraints` speak of outputs, such as `digit(3)`.

    `labelled` is the condition that a world has a label, or None if all have one. The support always lies within it.
    Outside it the labels take values that no training example shows, so predicting such a world is a mistake.

    `table` says how often the worlds of a listed support occur, and with which labels. That matters only with a
    `tolerance`: how many more rows than the intended mapping a valid one may get wrong.

    With a learnt `label_layer`, the labels only say which worlds of the support a prediction has to keep apart.
    """

    slots: tuple[Variable, ...]
    slot_types: tuple[str, ...]
    labels: tuple[Label, ...]
    support: tuple[World, ...] | Formula | None = None
    annotated: tuple[Annotation, ...] = ()
    architecture: Architecture = "shared"
    mappings: Mappings = "all"
    pins: tuple[Text, ...] = ()
    constraints: tuple[Text, ...] = ()
    candidates: tuple[Candidate, ...] = ()
    defines: tuple[tuple[str, str], ...] = ()  # name and text, kept so that the file can be written again
    source: Source = Source()
    labelled: Formula | None = None
    table: RowCounts = field(default=RowCounts(), hash=False)
    tolerance: Tolerance | None = None
    label_layer: LabelLayer = "given"
    hidden_variables: tuple[Variable, ...] = ()  # follow the slots; kept so that the file can be written again
    test: Deployment | None = None  # with one, only the valid mappings that get a test label wrong are shortcuts
    traces: Traces | None = None  # with them, the slots are what one step shows, and `labels` is empty

    @property
    def types(self) -> dict[str, tuple[Value, ...]]:
        """The values of each type that some slot uses."""
        return {name: when_present(slot).domain for name, slot in zip(self.slot_types, self.slots, strict=True)}

    @cached_property
    def lengths(self) -> Lengths:
        """The arrays whose length varies. It is false if there are none."""
        return Lengths(self.slots)

    @property
    def rows(self) -> tuple[World, ...] | None:
        """The support, if it is a list."""
        return None if isinstance(self.support, Formula) else self.support

    @property
    def counts_rows(self) -> bool:
        """Whether the support is taken row by row: it is listed, or a tolerance gives each of its worlds a row."""
        return self.rows is not None or self.tolerance is not None

    @property
    def keeps_every_label(self) -> bool:
        """Whether a valid mapping has to get right every world that has a label."""
        return self.support == self.labelled and self.tolerance is None

    @property
    def condition(self) -> Formula | None:
        """The support, if it is a condition."""
        return self.support if isinstance(self.support, Formula) else None

    @property
    def has_label(self) -> Expr:
        """The condition that a world has a label, and so could be a training example."""
        return ops.TRUE if self.labelled is None else self.labelled.expr

    def widened(self) -> Task:
        """The same Task on the widest support that it can have: every world that has a label, kept strictly."""
        return replace(self.strict(), support=self.labelled, traces=self._all_traces)

    @property
    def _all_traces(self) -> Traces | None:
        return self.traces and self.traces._replace(listed=None)

    def deployed(self) -> Task:
        """The test as a Task of its own, whose valid mappings are the harmless ones.

        In use, a label is computed on every world, whatever its `when` says about training.
        """
        assert self.test is not None
        labels = self.test.labels or tuple([label._replace(when=None) for label in self.labels])
        labelled = self.labelled
        if self.test.labels not in (None, self.labels):
            labelled = Formula(self.lengths.gapless) if self.lengths else None
        return replace(
            self,
            labels=labels,
            labelled=labelled,
            support=self.labelled if self.test.worlds is None else self.test.worlds,
            table=RowCounts(self.test.counts),
            tolerance=None,
            annotated=(),
            pins=(),
            constraints=(),
            test=None,
            traces=self._all_traces,
        )

    def strict(self) -> Task:
        """The same Task with the knowledge's labels on its worlds, none of which may be given up."""
        traces = self.traces
        if traces and traces.listed:
            traces = traces._replace(listed=tuple(dict.fromkeys(Trace(trace.steps) for trace in traces.listed)))
        return replace(self, table=RowCounts(), tolerance=None, traces=traces)

    def with_traces(self, added: Sequence[Trace]) -> Task:
        """A Task of listed traces with these as well. All traces include them already."""
        if self.traces is None or self.traces.listed is None:
            return self
        rows, shown = Counter[Trace](), Counter[World]()
        for trace in (*self.traces.listed, *added):
            rows[trace._replace(rows=1)] += trace.rows
            for world in trace.steps:
                shown[world] += trace.rows
        listed = tuple([trace._replace(rows=times) for trace, times in (+rows).items()])
        table = replace(self.table, counts={world: times for world, times in shown.items() if times > 1})
        return replace(self, traces=self.traces._replace(listed=listed), support=tuple(+shown), table=table)

    def on_rows(self, worlds: tuple[World, ...]) -> Task:
        """The same Task on some of its worlds, each with the rows that it had."""
        return replace(self, support=worlds, table=self.table.only(set(worlds)) if self.table else self.table)

    @cached_property
    def is_opaque(self) -> bool:
        """Whether some label is a function that is called only on the worlds that are needed."""
        labels = [*self.labels, *[label for candidate in self.candidates for label in candidate.labels]]
        return is_opaque(formula.expr for label in labels for formula in (label.value, label.when) if formula)

    def written_out(self) -> Task:
        """The same Task with such functions as tables. Raises Declined if there are too many worlds."""
        if not self.is_opaque:
            return self

        def formula(old: Any) -> Any:
            return old._replace(expr=written_out(old.expr)) if isinstance(old, Formula) else old

        def labels(old: Sequence[Label]) -> tuple[Label, ...]:
            return tuple([label._replace(value=formula(label.value), when=formula(label.when)) for label in old])

        labelled, support = formula(self.labelled), formula(self.support)
        return replace(
            self,
            labels=labels(self.labels),
            candidates=tuple([each._replace(labels=labels(each.labels)) for each in self.candidates]),
            labelled=None if labelled and labelled.expr is ops.TRUE else labelled,
            support=None if isinstance(support, Formula) and support.expr is ops.TRUE else support,
        )

    @property
    def world_total(self) -> int:
        return self.lengths.world_total

    def __repr__(self) -> str:
        return f"Task({self.source.name!r}, {len(self.slots)} slots, {self.architecture}, {self.mappings} mappings)"


def world_name(world: World) -> str:
    """How a world is written, and what it is called as an output or a concept under `joint`.

    Absent slots are left out. Where more values follow them, a semicolon marks the end of the shorter array.
    """
    if ABSENT not in world:
        return "(" + ", ".join(map(value_name, world)) + ")"
    runs = [list(run) for gone, run in groupby(world, lambda value: value == ABSENT) if not gone]
    return "(" + "; ".join(", ".join(map(value_name, run)) for run in runs) + ")"


def value_name(value: Value) -> str:
    """A value within a world's name. It is quoted where two worlds could otherwise share a name."""
    text = str(value)
    return "'" + text.replace("'", "''") + "'" if ", " in text or text.startswith("'") else text
