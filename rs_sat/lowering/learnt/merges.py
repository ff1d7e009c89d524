"""The smallest things that a mapping can lose, and which of them no label needs.

A mapping that loses less than a valid one is valid too. So whatever a valid mapping loses is harmless by itself.
"""

from __future__ import annotations

from collections.abc import Callable, Iterator, Sequence
from functools import cached_property
from random import Random
from typing import NamedTuple

import numpy as np

from rs_sat import tuning
from rs_sat.lowering.architectures.layout import Layout
from rs_sat.lowering.knowledge import Knowledge
from rs_sat.lowering.learnt.collisions import AmongRows, Collisions, Kernel
from rs_sat.model.columns import Column, evaluate_columns


class Merge(NamedTuple):
    """The values at two places of a `table` become one. Under `rewired`, the slot of that name is not read at all."""

    table: str
    first: int = 0
    second: int = 0


class Merges:
    def __init__(
        self, knowledge: Knowledge, layout: Layout, fits: Callable[[Kernel], bool], collisions: Collisions | None = None
    ) -> None:
        """`fits` tells whether the labels allow a kernel. `collisions` is there if no row may be given up."""
        self._knowledge, self._layout, self._fits, self._collisions = knowledge, layout, fits, collisions
        self.users = layout.tables or {slot.name: [slot.index] for slot in layout.slots}
        # On all worlds, merged values can be exchanged one slot at a time, so harmless merges never add up to harm.
        self.independent = knowledge.task.support is None and not knowledge.conditional and collisions is not None

    def size(self, table: str) -> int:
        return len(self._layout.slots[self.users[table][0]].domain)

    def every(self) -> Iterator[Merge]:
        """In the order in which the values of a table can join their blocks one by one."""
        for table in self.users:
            if not self._layout.tables:
                yield Merge(table)
            for second in range(self.size(table) if self._layout.tables else 0):
                yield from (Merge(table, first, second) for first in range(second))

    def kernel(self, blocks: dict[str, Sequence[int]]) -> Kernel:
        return {slot: numbers for table, numbers in blocks.items() for slot in self.users[table]}

    def joined(self, merges: Sequence[Merge]) -> dict[str, Sequence[int]]:
        """For each table, the blocks of values that these merges make together."""
        found: dict[str, Sequence[int]] = {}
        for table, first, second in merges:
            blocks = found.get(table) or range(self.size(table))
            kept, gone = blocks[first], blocks[second]
            found[table] = [kept if block == gone or not self._layout.tables else block for block in blocks]
        return found

    def are_harmless(self, merges: Sequence[Merge]) -> bool:
        return self._fits(self.kernel(self.joined(merges)))

    def of_kernel(self, kernel: Kernel) -> list[Merge]:
        """The merges that make this kernel, in which each value joins the first of its block."""
        lost = {table: list(kernel[users[0]]) for table, users in self.users.items() if users[0] in kernel}
        if not self._layout.tables:
            return list(map(Merge, lost))
        joins = [Merge(t, blocks.index(n), place) for t, blocks in lost.items() for place, n in enumerate(blocks)]
        return [merge for merge in joins if merge.first != merge.second]

    @staticmethod
    def following(made: Merge, later: Sequence[Merge]) -> list[Merge]:
        """The later merges that leave alone the value that has just joined a block, so that no kernel is made twice."""
        return [merge for merge in later if merge.table != made.table or made.second not in merge[1:]]

    def each_harmless(self) -> Iterator[Merge]:
        """The merges that are harmless by themselves. If they are `independent`, each value joins just its first."""
        for table in self.users:
            if not self._layout.tables:
                yield from filter(lambda merge: self.are_harmless([merge]), [Merge(table)])
                continue
            apart, firsts = self._seen_apart(table), np.ones(self.size(table), bool)
            for second in range(self.size(table)):
                for first in np.flatnonzero(~apart[second, :second] & firsts[:second]).tolist():
                    merge = Merge(table, first, second)
                    if self.are_harmless([merge]):
                        yield merge
                        if self.independent:
                            firsts[second] = False
                            break

    @cached_property
    def harmless(self) -> list[Merge]:
        return list(self.each_harmless())

    def _seen_apart(self, table: str) -> Column:
        """For each two values, whether a few probes show that a label tells them apart. That spares most proofs."""
        knowledge, slots, size, random = self._knowledge, self._layout.slots, self.size(table), Random(0)
        apart, collisions = np.zeros((size, size), bool), self._collisions
        for _ in range(tuning.MERGE_PROBES if size > 2 and collisions else 0):
            slot = random.choice(self.users[table])
            if isinstance(collisions, AmongRows):
                if not collisions.worlds:
                    break
                others = np.arange(len(slots)) != slot
                near = (collisions.by_world[:, others] == random.choice(collisions.by_world)[others]).all(axis=1)
                values, labels = collisions.by_world[near, slot], [code[near] for code in collisions.codes]
                whens = [label >= 0 for label in labels]
            else:
                values = np.arange(size)
                places = [values if s.index == slot else np.full(size, random.randrange(len(s.domain))) for s in slots]
                inside, *found = evaluate_columns(
                    [knowledge.condition, *knowledge.labels, *knowledge.whens], places, size
                )
                labels, whens = found[: len(found) // 2], [(when & inside) > 0 for when in found[len(found) // 2 :]]
            for label, when in zip(labels, whens, strict=True):
                apart[np.ix_(values, values)] |= (label[:, None] != label) & when[:, None] & when
        return apart
