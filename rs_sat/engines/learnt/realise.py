"""From merges to mappings that make just those merges, and that keep the pins, annotations and constraints."""

from __future__ import annotations

from collections import Counter
from collections.abc import Iterator, Sequence
from functools import cached_property
from itertools import combinations, combinations_with_replacement

from rs_sat import tuning
from rs_sat.diagrams.budget import Budget
from rs_sat.engines.learnt.partitions import Partitions
from rs_sat.lowering.learnt.collisions import Kernel
from rs_sat.lowering.learnt.merges import Merge
from rs_sat.lowering.learnt.tolerant import TolerantLearntLowering
from rs_sat.lowering.lowering import Lowering
from rs_sat.lowering.search import Search
from rs_sat.lowering.supervision import takes
from rs_sat.model import ops
from rs_sat.model.expr import Expr
from rs_sat.model.presolve import system_of
from rs_sat.model.problem import Assignment


class Realiser:
    def __init__(self, lowering: TolerantLearntLowering, budget: Budget) -> None:
        self._lowering, self._layout, self._budget = lowering, lowering.layout, budget
        self._pinned = [mask.bit_count() == 1 for mask in system_of(lowering.base).allowed]

    def is_forbidden(self, merge: Merge) -> bool:
        """Whether it is plain that no mapping makes this merge."""
        layout, slot = self._layout, self._lowering.merges.users[merge.table][0]
        if not layout.tables:
            return self._pinned[slot]
        start = min(layout.entries[slot].values())
        stays_in_place = not layout.rewires or self._pinned[slot]
        return stays_in_place and self._pinned[start + merge.first] and self._pinned[start + merge.second]

    def mappings(self, kernel: Kernel) -> Iterator[Assignment | None]:
        """All mappings with this kernel, apart from renamings. None stands for some that are not allowed."""
        lowering = self._lowering
        for mapping in [self._merging(kernel)] if self._layout.tables else self._copying(kernel):
            self._budget.spend(tuning.REALISED_MAPPING_UNITS)
            if not lowering.broken(mapping):
                yield mapping
            else:
                yield None if Partitions.handles(lowering) else self._renamed_to_fit(mapping)

    def _merging(self, kernel: Kernel) -> Assignment:
        """Each block takes the concept of its pinned value, or else of its commonest."""
        intended, mapping = self._lowering.intended, list(self._lowering.intended)
        for table, users in self._layout.tables.items():
            if users[0] in kernel:
                outputs, seen = self._layout.entries[users[0]].values(), self._lowering.renaming.seen[table]
                ranked = [(not self._pinned[output], -rows, output) for output, rows in zip(outputs, seen, strict=True)]
                named: dict[int, int] = {}
                for (_, _, output), block in sorted(zip(ranked, kernel[users[0]], strict=True)):
                    mapping[output] = intended[named.setdefault(block, output)]
        return tuple(mapping)

    def _copying(self, kernel: Kernel) -> Iterator[Assignment]:
        """Each slot that is not read holds a copy of one that is. The copies that are furthest off come first."""
        intended, distance = self._lowering.intended, self._lowering.renaming.distance

        def extended(mapping: Assignment, types: Sequence[list[int]]) -> Iterator[Assignment]:
            if not types:
                yield mapping
                return
            lost, read = [s for s in types[0] if s in kernel], [s for s in types[0] if s not in kernel]
            read.sort(key=lambda source: -sum(distance(source, slot) for slot in lost))
            for copies in combinations_with_replacement(read, len(lost)):
                source = dict(zip(lost, copies, strict=True))
                changed = [intended[source[slot]] if slot in source else name for slot, name in enumerate(mapping)]
                yield from extended(tuple(changed), types[1:])

        types = [peers for peers in self._layout.by_type.values() if any(slot in kernel for slot in peers)]
        if not any(all(slot in kernel for slot in peers) for peers in types):
            yield from extended(intended, types)

    @cached_property
    def _search(self) -> Search:
        return Search(Lowering(self._lowering.base), near_intended=True)

    def _renamed_to_fit(self, mapping: Assignment) -> Assignment | None:
        self._budget.spend(tuning.REALISED_MAPPING_UNITS * len(mapping))
        return self._search.find(list(map(self._search.literal, self._same_but_for_names(mapping))))

    def _same_but_for_names(self, mapping: Assignment) -> Iterator[Expr]:
        lowering, layout = self._lowering, self._layout
        if not layout.tables:
            readers = Counter(mapping)
            for slot, peers in zip(layout.slots, layout.peers, strict=True):
                reading = ops.add(*[takes(lowering.outputs[peer], slot.name) for peer in peers])
                yield ops.eq(reading, ops.const(readers[slot.name]))
        for table, users in layout.tables.items():
            concepts = [mapping[output] for output in layout.entries[users[0]].values()]
            for first, second in combinations(range(len(concepts)), 2):
                apart = lowering.avoiding(Merge(table, first, second))
                yield ops.not_(apart) if concepts[first] == concepts[second] else apart
