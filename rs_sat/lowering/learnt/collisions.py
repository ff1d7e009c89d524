"""Finding two worlds of different labels that a mapping can no longer tell apart."""

from __future__ import annotations

from collections.abc import Iterable, Iterator, Mapping, Sequence
from functools import cached_property
from typing import Protocol

import numpy as np

from rs_sat import tuning
from rs_sat.errors import EngineError, GaveUp
from rs_sat.lowering.arrays import RowArrays
from rs_sat.lowering.knowledge import Knowledge
from rs_sat.lowering.worlds import find_world, listed_support
from rs_sat.model import ops
from rs_sat.model.columns import Column
from rs_sat.model.expr import Variable, shifted
from rs_sat.model.rewrite import substitute
from rs_sat.model.task import World

Kernel = Mapping[int, Sequence[int]]
"""For each slot that loses something: a number for each of its values, which is the same for values that merge."""
Collision = tuple[World, World]
"""Two worlds of different labels that look alike."""


class Collisions(Protocol):
    def find(self, kernel: Kernel) -> Collision | None:
        """Two worlds of the support that differ in a label and look alike. None is a proof that there are none."""


def collisions_for(knowledge: Knowledge) -> Collisions:
    task = knowledge.task
    worlds = task.rows if task.rows is not None else listed_support(task, tuning.LISTED_COLLISION_WORLDS)
    return AmongAll(knowledge) if worlds is None else AmongRows(knowledge, worlds)


def conflicting(knowledge: Knowledge, first: World, second: World) -> bool:
    """Whether some label is supervised on both worlds and differs, so that no table can give them one entry."""
    pairs = zip(knowledge.demand(first), knowledge.demand(second), strict=True)
    return any(a is not None and b is not None and a != b for a, b in pairs)


class AmongRows(RowArrays):
    """`codes` numbers the values of each label, with -1 where it is unsupervised. `by_world` is `places` transposed."""

    def __init__(self, knowledge: Knowledge, worlds: Sequence[World]) -> None:
        super().__init__(knowledge.task, worlds)
        self.by_world = np.ascontiguousarray(self.places.T)
        labels, whens = self.labelled(knowledge.labels, knowledge.whens) if worlds else ([], [])
        self.codes = [np.where(when, numbered(label.tolist()), -1) for label, when in zip(labels, whens, strict=True)]

    def find(self, kernel: Kernel) -> Collision | None:
        """Most kernels that fail do so on the first rows already."""
        if not kernel:
            return None
        for rows in sorted({min(tuning.FIRST_COLLISION_ROWS, len(self.worlds)), len(self.worlds)}):
            groups = self._groups(kernel, rows)
            for code in self.codes:
                supervised = np.flatnonzero(code[:rows] >= 0)
                order = supervised[np.argsort(groups[supervised], kind="stable")]
                first, second = order[:-1], order[1:]
                clash = (groups[first] == groups[second]) & (code[first] != code[second])
                if clash.any():
                    first, second = first[clash], second[clash]
                    nearest = (self.by_world[first] != self.by_world[second]).sum(axis=1).argmin()
                    return self.worlds[first[nearest]], self.worlds[second[nearest]]
        return None

    def pairs(self, kernel: Kernel, most: float) -> Iterator[Collision]:
        """Every pair that collides. Raises GaveUp if more than `most` pairs look alike."""
        groups = self._groups(kernel, len(self.worlds))
        sizes = np.bincount(groups)
        if (sizes * (sizes - 1) // 2).sum() > most:
            raise GaveUp("too many pairs of training worlds could look alike")
        for members in np.split(np.argsort(groups, kind="stable"), np.cumsum(sizes)[:-1]):
            if len(members) > 1:
                clash = np.zeros((len(members), len(members)), bool)
                for code in (code[members] for code in self.codes):
                    clash |= (code[:, None] != code) & (code[:, None] >= 0) & (code >= 0)
                for first, second in members[np.argwhere(np.triu(clash))].tolist():
                    yield self.worlds[first], self.worlds[second]

    def _groups(self, kernel: Kernel, rows: int) -> Column:
        """A number for each of the first rows, which is the same for those that look alike."""
        seen = self.by_world[:rows].copy()
        for slot, blocks in kernel.items():
            seen[:, slot] = np.asarray(blocks)[seen[:, slot]]
        if not seen.size:
            return np.zeros(rows, np.intp)
        return np.unique(seen.view(f"V{seen.shape[1] * seen.itemsize}").ravel(), return_inverse=True)[1]


def numbered(values: Iterable[object]) -> Column:
    numbers: dict[object, int] = {}
    return np.array([numbers.setdefault(value, len(numbers)) for value in values], np.intp)


class AmongAll:
    """For a support that is too large to list, a solver looks for both worlds at once."""

    def __init__(self, knowledge: Knowledge) -> None:
        self._knowledge, self._slots = knowledge, knowledge.task.slots

    @cached_property
    def _twins(self) -> list[Variable]:
        return shifted(self._slots, len(self._slots))

    def find(self, kernel: Kernel) -> Collision | None:
        knowledge, slots, twins = self._knowledge, self._slots, self._twins
        second = {slot: ops.var(twins[slot]) for slot in kernel}  # the other slots are the first world's own
        alike = [ops.eq(ops.table(slots[s], blocks), ops.table(twins[s], blocks)) for s, blocks in kernel.items()]
        inside, *whens = substitute([knowledge.condition, *knowledge.whens], second)
        for mistake, when in zip(knowledge.mistakes({}, second), whens, strict=True):
            conditions = [knowledge.condition, inside, *alike, mistake, when]
            both = None if mistake is ops.FALSE else find_world([*slots, *twins], conditions)
            if both is not None:
                other = tuple([both[len(slots) + s] if s in kernel else both[s] for s in range(len(slots))])
                return self._closer(both[: len(slots)], other)
        return None

    def _closer(self, first: World, second: World) -> Collision:
        """A pair that differs in fewer slots rules out more mappings."""

        def collides(other: World) -> bool:
            return self._knowledge.supports(other) and conflicting(self._knowledge, first, other)

        if not (self._knowledge.supports(first) and collides(second)):
            raise EngineError("a solver gave worlds that do not check; please report this input")
        for slot in range(len(first)):
            closer = (*second[:slot], first[slot], *second[slot + 1 :])
            if closer != second and collides(closer):
                second = closer
        return first, second
