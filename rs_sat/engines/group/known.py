"""The part of a group that follows from interchangeable values and slots, and so needs no search."""

from __future__ import annotations

from collections.abc import Collection, Iterator, Mapping, Sequence
from itertools import islice, product
from math import prod
from random import Random

from rs_sat import tuning
from rs_sat.engines.group.chain import Clique, Shuffle
from rs_sat.engines.group.interchangeable import Interchangeable
from rs_sat.engines.group.points import Points
from rs_sat.errors import GaveUp
from rs_sat.lowering.knowledge import Knowledge
from rs_sat.model import ops
from rs_sat.model.expr import Expr, Variable
from rs_sat.model.presolve import presolve
from rs_sat.sat.solver import Sat
from rs_sat.sat.system import encode

Grid = list[tuple[int, ...]]
"""The points of a block: a row for each value, and a column for each table."""


class KnownValues:
    """Blocks of values that the labels tell apart, at most one in a table. Their points come last in `order`.

    Once all other points are fixed, the first table of a block can be permuted in every way. Its further tables
    usually have to follow, and a few worlds show it.
    """

    def __init__(self, knowledge: Knowledge, points: Points, order: Sequence[int]) -> None:
        self._knowledge, self._points = knowledge, points
        self.grids: list[Grid] = []
        position = {point: i for i, point in enumerate(order)}
        alone = {(slot, values[0]): point for point, (slot, values) in enumerate(points) if len(values) == 1}
        taken = set[int]()
        for block in sorted(Interchangeable(knowledge, points.layout).blocks, key=lambda block: -len(block.values)):
            if taken.isdisjoint(block.tables) and all(key in alone for key in product(block.tables, block.values)):
                taken.update(block.tables)
                rows = [tuple([alone[table, value] for table in block.tables]) for value in block.values]
                self.grids.append(sorted(rows, key=lambda row: min(map(position.__getitem__, row))))
        self._place = {point: (grid, row) for grid in self.grids for row in grid for point in row}
        self._others = [point for point in order if point not in self._place]
        self._leading = [row[0] for grid in self.grids for row in grid]
        self.order = [*self._others, *self._leading, *[p for grid in self.grids for row in grid for p in row[1:]]]
        self._follows: dict[int, bool] = {}

    def cliques(self) -> list[Clique]:
        return [list(grid) for grid in self.grids]

    def sources(self, point: int) -> list[int] | None:
        """For a point of a block, sources that generate its whole orbit. None if they have to be searched for."""
        if point not in self._place:
            return None
        grid, row = self._place[point]
        if point == row[0]:
            return [] if row is grid[-1] else [grid[-1][0]]
        first = grid[0][row.index(point)]  # stands for its column, since the block's swaps turn it into any other
        if first not in self._follows:
            self._follows[first] = self._impossible({*self._others, *self._leading}, first, None)
        return [] if self._follows[first] else None

    def swap(self, point: int, source: int) -> Shuffle | None:
        """The automorphism that exchanges two values of a block, if the points are of its first table."""
        if point not in self._place or source not in self._place or self._place[point][1][0] != point:
            return None
        ours, theirs = self._place[point][1], self._place[source][1]
        return Shuffle(zip(ours + theirs, theirs + ours, strict=True))

    def refutes(self, level: int, source: int) -> bool:
        """Whether a few worlds show that a point outside the blocks cannot have this source at its level."""
        if not self.grids or level >= len(self._others):
            return False
        return self._impossible(set(self.order[:level]), source, self.order[level])

    def _impossible(self, fixed: Collection[int], source: int, target: int | None) -> bool:
        """Whether no automorphism that keeps the `fixed` points sends `source` to `target`, or with None, moves it.

        Only a window of each table is looked at. The values of a block outside it are all alike, so the first few of
        them stand for the rest, and the question is small however wide the tables are.
        """
        points = self._points
        wanted = [source] if target is None else [source, target]
        windows = {users[0]: self._window(users[0], wanted) for users in points.layout.tables.values()}
        shown = {point for window in windows.values() for point in window}
        variables: list[Variable] = []
        images: dict[int, Expr] = {}
        for table, window in windows.items():
            plain = [p for p in points.of_slot[table] if p not in fixed and (p in shown or p not in self._place)]
            spare = [p for p in points.of_slot[table] if p in self._place and p not in shown and p not in fixed]
            for point in window:
                targets = [point] if point in fixed else plain + spare[: len(variables) + 1]
                if point == source:
                    targets = [other for other in targets if other != point] if target is None else [target]
                if not targets:
                    return True
                variables.append(Variable(len(variables), "", [points[other].values[0] for other in targets]))
                images[point] = ops.var(variables[-1])
        conditions = [ops.distinct(*map(images.__getitem__, window)) for window in windows.values()]
        for world in self._worlds(windows):
            demand = self._knowledge.demand([points[point].values[0] for point in world])
            conditions.append(self._knowledge.meeting(demand, dict(enumerate(map(images.__getitem__, world)))))
        system = presolve(variables, conditions)
        try:
            return system.contradictory or not Sat(encode(system)).solve(conflicts=tuning.GROUP_CONFLICTS)
        except GaveUp:
            return False

    def _window(self, table: int, wanted: Sequence[int]) -> list[int]:
        """A few points of a table. All the tables of a block get the same values of it."""
        own = self._points.of_slot[table]
        rows = [row for grid in self.grids for row in grid[: tuning.WINDOW_VALUES]]
        rows += [self._place[point][1] for point in wanted if point in self._place]
        others = islice((point for point in own if point not in self._place), 2 * tuning.WINDOW_VALUES)
        return list(dict.fromkeys(p for p in [*[p for row in rows for p in row], *wanted, *others] if p in own))

    def _worlds(self, windows: Mapping[int, list[int]]) -> Iterator[Sequence[int]]:
        """Worlds within the windows, as points. Where they are too many, a sample in which slots often agree."""
        points, random = self._points, Random(0)
        choices = [windows[points[own[0]].slot] for own in points.of_slot]
        if prod(map(len, choices)) <= tuning.WINDOW_WORLDS:
            yield from product(*choices)
            return
        widest = max(map(len, choices))
        for _ in range(tuning.WINDOW_WORLDS):
            places = random.sample(range(widest), random.randint(1, widest))
            yield [window[random.choice(places) % len(window)] for window in choices]


class KnownSlots:
    """An automorphism, carried over to a twin of one of its slots, is an automorphism too."""

    def __init__(self, knowledge: Knowledge, points: Points) -> None:
        self._points = points
        self._twins = [
            slots
            for slots in Interchangeable(knowledge, points.layout).twins
            if len({tuple([points[point].values for point in points.of_slot[slot]]) for slot in slots}) == 1
        ]
        self._set_of = {slot: number for number, slots in enumerate(self._twins) for slot in slots}
        self._seen: dict[tuple[int, int, int], tuple[int, Shuffle]] = {}
        self._paired = set[int]()  # the sets of twins in which some automorphism moves just two slots

    def _key(self, point: int, source: int) -> tuple[int, int, int] | None:
        slot = self._points[point].slot
        start = self._points.of_slot[slot].start
        return (self._set_of[slot], point - start, source - start) if slot in self._set_of else None

    def note(self, point: int, source: int, move: Shuffle) -> None:
        """Keeps an automorphism that gives the point this source."""
        key = self._key(point, source)
        if key:
            self._seen[key] = self._points[point].slot, move
            slots = {self._points[moved].slot for moved in move}
            if len(slots) == 2 and all(self._set_of.get(slot) == key[0] for slot in slots):
                self._paired.add(key[0])

    def carried_over(self, point: int, source: int) -> Shuffle | None:
        """An automorphism that does at this point's slot what a known one does at a twin."""
        key = self._key(point, source)
        if key is None or key not in self._seen:
            return None
        twin, move = self._seen[key]
        ours, theirs = self._points.of_slot[self._points[point].slot], self._points.of_slot[twin]
        exchange = Shuffle(zip([*ours, *theirs], [*theirs, *ours], strict=True))
        return Shuffle({exchange[moved]: exchange[origin] for moved, origin in move.items()})

    def cliques(self) -> list[Clique]:
        return [[self._points.of_slot[slot] for slot in self._twins[number]] for number in sorted(self._paired)]
