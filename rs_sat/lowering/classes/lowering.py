"""A class table as constraints. Of the many pairs of a row and a rival class, only those that matter are learnt."""

from __future__ import annotations

from collections import Counter
from collections.abc import Iterable
from functools import cached_property
from math import factorial

import numpy as np

from rs_sat import limits, tuning
from rs_sat.errors import Declined, EngineError
from rs_sat.lowering.classes.matrix import ClassMatrix
from rs_sat.lowering.classes.moves import Moves, moves_of
from rs_sat.lowering.lowering import Lowering, Mislabelled
from rs_sat.lowering.tolerance.lowerings import Terms, TolerantLowering
from rs_sat.lowering.tolerance.weighted import Score
from rs_sat.model import ops
from rs_sat.model.classes import class_table_of
from rs_sat.model.columns import Column
from rs_sat.model.expr import Expr
from rs_sat.model.presolve import system_of
from rs_sat.model.problem import Assignment
from rs_sat.model.task import Task, World
from rs_sat.runtime.job import Job


class ClassLowering(TolerantLowering):
    """`targets` has the class of each entry of the rows, or -1 for a wrong label that is no class.

    It has `moves` if the rows are the classes' own, each slot has its own table, and no constraint ties them together.
    """

    features = frozenset(
        {"per-slot", "rewired", "permuted", "bijective", "tolerance", "wrong labels"}
        | {"support", "labelled", "when", "annotated", "pins", "constraints", "varying lengths"}
    )

    def __init__(self, task: Task) -> None:
        super().__init__(task)
        table = class_table_of(task)
        assert table is not None
        self.table, self.matrix = table, ClassMatrix(table)
        self._class_of = {name: index for index, name in enumerate(table.names)}
        self.targets = np.array([self._class_of.get(name, -1) for name in self.rows.targets[0]], np.intp)
        self.moves = self._moves()
        self._fixed: set[int] = set()  # outputs that no valid mapping changes
        if self.moves:
            self._learn_possible_concepts(self.moves)

    def _moves(self) -> Moves | None:
        task, sizes = self.task, [len(slot.domain) for slot in self.task.slots]
        if task.architecture != "per-slot" or task.constraints or task.table.wrong:
            return None
        tables = sum(factorial(min(n, 20)) if task.mappings == "bijective" else n * n for n in sizes)
        cells = max(tables * max(self.matrix.classes, *sizes, 100), 0 if self.matrix.exact else self._pairs)
        if cells > tuning.CLASS_MOVE_CELLS or not all(map(self.table.index_of.__contains__, self.rows.worlds)):
            return None
        listed = moves_of(self.layout, system_of(self.base).allowed)
        return Moves(self.layout, listed, self.matrix, self.rows, self.targets)

    def _learn_possible_concepts(self, moves: Moves) -> None:
        """An output takes only the concepts that valid moves give it. That settles most questions with no search."""
        possible = [{concept} for concept in self.intended]
        for move in moves.valid.tolist():
            for output, place in moves.changes(move).items():
                possible[output].add(self.outputs[output].domain[place])
        self.derived += [ops.member(self.layout.output(output), concepts) for output, concepts in enumerate(possible)]
        self._fixed = {output for output, concepts in enumerate(possible) if len(concepts) == 1}

    # Checking mappings

    def _winners(self, mapping: Assignment) -> Column:
        """For each entry of the rows, -1 if it keeps its label, and else a class that shows why not."""
        predicted = np.array(self.predicted(mapping))[:, self.rows.world_of]
        return np.where(self.targets < 0, 0, self.matrix.winners(predicted, self.targets))

    def score(self, mapping: Assignment) -> Score:
        rows = self.rows
        concepts = (np.array(self.predicted(mapping)) != rows.places).sum(axis=0) @ rows.counts
        return Score(int(rows.weights[self._winners(mapping) >= 0].sum()) - rows.intended_errors, int(concepts))

    def accepts(self, values: Assignment) -> bool:
        Lowering.accepts(self, values)
        winners, weights = self._winners(values), self.rows.weights
        lost = np.flatnonzero(winners >= 0)
        if weights[lost].sum() <= self.rows.most_errors:
            return True
        if self.complete:
            raise EngineError("a solver gave a mapping that mislabels a class; please report this input")
        if self.matrix.exact:
            return not self.learn_everything(Job())
        # The heaviest rows that exceed the tolerance together may not all be lost in the same way again.
        lost = lost[np.argsort(-weights[lost], kind="stable")]
        enough = int(np.searchsorted(np.cumsum(weights[lost]), self.rows.most_errors, side="right")) + 1
        terms: Terms = Counter()
        for entry in lost[: enough + tuning.CLASS_EXTRA_ROWS].tolist():
            terms[self._losing(entry, [int(winners[entry])], self._fixed)] += int(weights[entry])
        self.derived.append(ops.and_(*self.within_tolerance(terms)))
        return False

    def any_mistake(self, mapping: Assignment) -> Mislabelled | None:
        """Looks among the classes' own rows, which under an exact match are all the worlds that have a label."""
        for row, name in zip(self.table.rows, self.table.names, strict=True):
            predicted = self.layout.apply(mapping, row)
            if self.table(predicted) != name:
                return Mislabelled.of(self.knowledge, row, predicted)
        if not self.matrix.exact:
            raise Declined("the worlds between the classes of a table are not searched")
        return None

    # Constraints

    @property
    def _pairs(self) -> int:
        return len(self.targets) * self.matrix.classes

    @cached_property
    def terms(self) -> int:
        """About how many terms it takes to write out every constraint."""
        entries = self.layout.entries
        open_slots = sum(self.layout.rewires or not self._fixed.issuperset(each.values()) for each in entries)
        return (len(self.targets) if self.matrix.exact else self._pairs) * open_slots

    @property
    def is_tractable(self) -> bool:
        """Whether the engines that read every constraint have a chance. Those of an exact match are plain."""
        return self.terms <= (limits.CLASS_TERMS if self.matrix.exact else tuning.CLASS_RACED_TERMS)

    def learn_everything(self, job: Job) -> bool:
        self.derived += self.within_tolerance(self._error_terms(self._fixed))
        self.complete = self.whole = True
        return True

    def error_terms(self) -> Terms:
        return self._error_terms(set())

    def _error_terms(self, fixed: set[int]) -> Terms:
        if self.terms > limits.CLASS_TERMS:
            raise Declined(
                f"it needs every constraint written out, which for this class table takes about {self.terms:,} terms, "
                f"and the limit is {limits.CLASS_TERMS:,}; `verify`, `count`, `enumerate` and `repair` do without them"
            )
        terms: Terms = Counter()
        rivals = range(self.matrix.classes if self.terms else 0)
        for entry, weight in enumerate(self.rows.weights.tolist()):
            terms[self._losing(entry, rivals, fixed)] += weight
        return terms

    def keeping(self, world: World) -> Expr:
        target = self._class_of[self.table(world)]
        return ops.not_(self._missing(world, target, range(self.matrix.classes), set()))

    def _losing(self, entry: int, rivals: Iterable[int], fixed: set[int]) -> Expr:
        target = int(self.targets[entry])
        if target < 0:
            return ops.TRUE
        return self._missing(self.rows.worlds[self.rows.world_of[entry]], target, rivals, fixed)

    def _missing(self, world: World, target: int, rivals: Iterable[int], fixed: set[int]) -> Expr:
        """The condition that the world's prediction is not the target's row, or is as near to one of the rivals."""
        layout, row = self.layout, self.table.rows[target]
        moving = [s for s, value in enumerate(world) if not fixed or layout.entries[s][value] not in fixed]
        predicted = {slot: layout.predict(world, slot) for slot in moving}
        agrees = {slot: ops.eq(predicted[slot], ops.const(row[slot])) for slot in moving}
        if self.matrix.exact:
            return ops.not_(ops.and_(*agrees.values()))
        beaten = []
        for other in [self.table.rows[rival] for rival in rivals if rival != target]:
            apart = [slot for slot, value in enumerate(row) if value != other[slot]]
            terms = [(1, agrees[slot]) for slot in apart if slot in agrees]
            terms += [(-1, ops.eq(predicted[slot], ops.const(other[slot]))) for slot in apart if slot in agrees]
            # Outputs are fixed only where each world is its own class's row, so such a slot adds to the lead.
            beaten.append(ops.le(ops.linear(terms, len(apart) - len(terms) // 2), ops.const(0)))
        return ops.or_(*beaten)
