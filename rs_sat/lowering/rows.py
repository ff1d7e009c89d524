"""A long listed support as NumPy columns, so that a mapping is checked on all its rows in milliseconds."""

from __future__ import annotations

import numpy as np

from rs_sat import tuning
from rs_sat.lowering.architectures.layout import Layout
from rs_sat.lowering.arrays import place_matrix
from rs_sat.lowering.knowledge import Knowledge
from rs_sat.model import ops
from rs_sat.model.columns import evaluate_columns
from rs_sat.model.problem import Assignment
from rs_sat.model.task import World


class Rows:
    def __init__(self, knowledge: Knowledge, layout: Layout) -> None:
        self._knowledge, self._layout = knowledge, layout
        self._rows = knowledge.task.rows or ()
        places = place_matrix(layout.slots, self._rows)
        # Simple rows first, since they make small constraints.
        self._order = np.argsort((places != 0).sum(axis=0, dtype=np.int32), kind="stable")
        self._columns = [column[self._order] for column in places]

    def mislabelled(self, mapping: Assignment) -> World | None:
        mistake = ops.or_(*self._knowledge.mistakes({}, self._layout.image(mapping)))
        start, size = 0, tuning.FIRST_BLOCK_ROWS
        while mistake is not ops.FALSE and start < len(self._rows):
            end = min(start + size, len(self._rows))
            [wrong] = evaluate_columns([mistake], [column[start:end] for column in self._columns], end - start)
            if wrong.any():
                return self._rows[int(self._order[start + int(wrong.argmax())])]
            start, size = end, min(8 * size, tuning.LARGEST_BLOCK_ROWS)
        return None

    def absent_part(self, world: World) -> list[int]:
        """Few slots whose values in this world, which is no row, occur together in no row."""
        slots = self._layout.slots
        same = [column == slot.domain.index(v) for column, slot, v in zip(self._columns, slots, world, strict=True)]
        kept: list[int] = []
        matching = np.ones(len(self._rows), bool)
        while matching.any():  # add the slot that completes a refutation, and start again from those kept
            trial = matching.copy()
            for slot, column in enumerate(same):
                trial &= column
                if not trial.any():
                    kept.append(slot)
                    matching &= column
                    break
        return kept
