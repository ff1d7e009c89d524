"""The engine `partitions`: it counts the ways to merge values, and for each the ways to name the merged blocks.

A table of n values that makes k blocks, p of which hold a pinned value, can name the others in (n-p)!/(n-k)! ways.
"""

from __future__ import annotations

from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator, Sequence
from math import comb, factorial, perm, prod

import numpy as np

from rs_sat.diagrams.budget import Budget
from rs_sat.errors import Declined
from rs_sat.lowering.learnt.collisions import Collision
from rs_sat.lowering.learnt.lowering import LearntLowering
from rs_sat.lowering.learnt.merges import Merge
from rs_sat.model.presolve import system_of

Blocks = dict[str, Sequence[int]]
"""For some tables, a number for each value, which is the same within a block."""
Need = frozenset[Merge]
"""Merges of which a valid mapping avoids at least one."""
Ways = Counter[int]
"""For each set of needs that are still unmet, as bits, how many partial mappings leave just those."""


class Partitions:
    """Declines a Task whose outputs are restricted by more than pins of its tables."""

    def __init__(self, lowering: LearntLowering) -> None:
        layout, self._merges = lowering.layout, lowering.merges
        if not self.handles(lowering):
            raise Declined("it handles no `constraints`, and no pins or annotations of a wiring")
        self._layout, allowed = layout, system_of(lowering.base).allowed
        self._pinned = {
            table: [allowed[entry].bit_count() == 1 for entry in layout.entries[users[0]].values()]
            for table, users in layout.tables.items()
        }
        # The slots of each type, if a mapping only wires them and has no tables.
        self._bare_wirings = [] if layout.tables else list(layout.by_type.values())
        # Moving each table to the slot that it reads changes nothing of what is merged.
        self._wirings = prod(map(factorial, map(len, layout.by_type.values()))) if layout.rewires else 1

    @staticmethod
    def handles(lowering: LearntLowering) -> bool:
        return not (lowering.task.constraints or (lowering.layout.rewires and lowering.base.constraints))

    def within(self, blocks: Blocks, exactly: Blocks | None = None) -> int:
        """How many mappings merge values only within these blocks. With none, they are the renamings.

        Other tables may be given the blocks that they have to make `exactly`.
        """
        layout, exactly, ways = self._layout, exactly or {}, 1
        for peers in self._bare_wirings:
            readable = [layout.slots[slot].name for slot in peers if layout.slots[slot].name not in exactly]
            ways *= _covering(len(peers), len(readable), sum(name not in blocks for name in readable))
        for table, pinned in self._pinned.items():
            if table in blocks:
                ways *= _refining(blocks[table], pinned)
            else:
                ways *= _making(exactly[table], pinned) if table in exactly else factorial(pinned.count(False))
        return ways * (self._wirings if layout.tables else 1)

    def need(self, pair: Collision) -> Need:
        found = set()
        for table, users in self._merges.users.items():
            for slot in users:
                values = {pair[0][slot], pair[1][slot]}
                if len(values) == 2:
                    places = sorted(map(self._layout.slots[slot].domain.index, values)) if self._layout.tables else ()
                    found.add(Merge(table, *places))
        return frozenset(found)

    def by_subsets(self, merges: Sequence[Merge], pairs: Iterable[Collision]) -> int:
        """For harmless merges that each have a table to themselves, as in a narrow table of Boolean concepts.

        Any set of them has as many names as the empty one. A set is marked if it holds all that some pair needs.
        """
        free = [m for m in merges if not (self._pinned[m.table][m.first] and self._pinned[m.table][m.second])]
        bit, collides = {merge: 1 << i for i, merge in enumerate(free)}, np.zeros(1 << len(free), bool)
        for need in map(self.need, pairs):
            if need <= bit.keys():
                collides[sum(map(bit.__getitem__, need))] = True
        for step in bit.values():
            halves = collides.reshape(-1, 2, step)
            halves[:, 1] |= halves[:, 0]
        return self.within({}) * (len(collides) - int(np.count_nonzero(collides)))

    def meeting(self, needs: Iterable[Need], budget: Budget) -> int:
        """How many mappings meet all the needs. Partial mappings that leave the same needs unmet are counted as one."""
        met: dict[Merge, int] = defaultdict(int)  # the needs that avoiding a merge meets
        last: dict[Merge, int] = defaultdict(int)  # the needs that nothing later can meet
        layout, kept = self._layout, _smallest(needs, budget)
        tables = list(layout.tables) or [layout.slots[slot].name for peers in layout.by_type.values() for slot in peers]
        turn = {table: i for i, table in enumerate(tables)}
        for bit, need in enumerate(kept):
            last[max(need, key=lambda merge: (turn[merge.table], merge.second, merge.first))] |= 1 << bit
            for merge in need:
                met[merge] |= 1 << bit
        ways, steps = Counter({(1 << len(kept)) - 1: 1}), _Steps(met, last, budget, 1 + len(kept) / 2000)
        for table, pinned in self._pinned.items():
            ways = steps.through_table(ways, table, pinned)
        for peers in self._bare_wirings:
            ways = steps.through_wiring(ways, [layout.slots[slot].name for slot in peers])
        return ways[0] * (self._wirings if layout.tables else 1)


class _Steps:
    def __init__(self, met: dict[Merge, int], last: dict[Merge, int], budget: Budget, cost: float) -> None:
        self._met, self._last, self._budget, self._cost = met, last, budget, cost

    def through_table(self, ways: Ways, table: str, pinned: Sequence[bool]) -> Ways:
        """Each value joins a block or starts one. A value that no need speaks of may take any concept."""
        tied = {place for merge in self._met if merge.table == table for place in merge[1:]}
        places = [place for place, is_pinned in enumerate(pinned) if place in tied or is_pinned]
        free, total, found = len(pinned) ** (len(pinned) - len(places)), sum(pinned), Counter[int]()

        def descend(blocks: list[list[int]], left: Sequence[int], ways: Ways) -> None:
            if not left:
                names = free * perm(len(pinned) - total, len(blocks) - total)
                found.update({unmet: count * names for unmet, count in ways.items()})
                return
            place, earlier = left[0], [other for block in blocks for other in block]
            self._budget.spend((len(blocks) + 1) * (len(earlier) + 5 + len(ways) * self._cost))
            due = _union(self._last.get(Merge(table, other, place), 0) for other in earlier)
            for block in [*blocks, []]:
                if not (pinned[place] and any(pinned[other] for other in block)):
                    met = _union(self._met.get(Merge(table, o, place), 0) for o in earlier if o not in block)
                    after = _after(ways, met, due)
                    if after:
                        descend([*[b for b in blocks if b is not block], [*block, place]], left[1:], after)

        descend([], places, ways)
        return found

    def through_wiring(self, ways: Ways, slots: Sequence[str]) -> Ways:
        """Each slot is read or not, and every slot of the type reads one of those that are."""
        by_read = {0: ways}
        for slot in slots:
            following: dict[int, Ways] = defaultdict(Counter)
            for read, each in by_read.items():
                self._budget.spend(2 * len(each) * self._cost)
                due = self._last.get(Merge(slot), 0)
                following[read].update(_after(each, 0, due))
                following[read + 1].update(_after(each, self._met.get(Merge(slot), 0), due))
            by_read = following
        found = Counter[int]()
        for read, each in by_read.items():
            onto = _covering(len(slots), read, read)
            found.update({unmet: count * onto for unmet, count in each.items()})
        return found


def _union(masks: Iterable[int]) -> int:
    found = 0
    for mask in masks:
        found |= mask
    return found


def _after(ways: Ways, met: int, due: int) -> Ways:
    found = Counter[int]()
    for unmet, count in ways.items():
        left = unmet & ~met
        if not left & due:
            found[left] += count
    return found


def _smallest(needs: Iterable[Need], budget: Budget) -> list[Need]:
    """The needs that no other implies."""
    kept: list[Need] = []
    for need in sorted(set(needs), key=lambda need: (len(need), sorted(need))):
        budget.spend(len(kept) / 10)
        if not any(map(need.issuperset, kept)):
            kept.append(need)
    return kept


def _covering(slots: int, readable: int, needed: int) -> int:
    """The wirings of so many slots that read each of `needed` among the readable ones, by inclusion and exclusion."""
    return sum((-1) ** out * comb(needed, out) * (readable - out) ** slots for out in range(needed + 1))


def _making(blocks: Sequence[int], pinned: Sequence[bool]) -> int:
    """The tables that keep their pins and make just these blocks."""
    pins = [sum(pinned[place] for place in block) for block in _members(blocks)]
    return 0 if max(pins) > 1 else perm(len(pinned) - sum(pins), len(pins) - sum(pins))


def _refining(blocks: Sequence[int], pinned: Sequence[bool]) -> int:
    """The tables that keep their pins and give different concepts to values of different blocks."""
    ways = [1]  # by the number of concepts used that no pinned value has
    for block in _members(blocks):
        own, fixed = [1], sum(pinned[place] for place in block)
        for _ in range(len(block) - fixed):  # a value takes a concept that its block has, or a new one
            own = [
                same * (used + fixed) + new for used, (same, new) in enumerate(zip([*own, 0], [0, *own], strict=True))
            ]
        product = [0] * (len(ways) + len(own) - 1)
        for j, b in enumerate(own):
            for i, a in enumerate(ways if b else ()):
                product[i + j] += a * b
        ways = product
    return sum(count * perm(len(pinned) - sum(pinned), used) for used, count in enumerate(ways) if count)


def _members(blocks: Sequence[int]) -> Iterator[list[int]]:
    members: dict[int, list[int]] = defaultdict(list)
    for place, block in enumerate(blocks):
        members[block].append(place)
    return iter(members.values())
