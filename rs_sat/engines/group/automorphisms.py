"""Finding the permutations of the points that keep every label on all worlds.

Colours suggest a permutation, and the prover checks it. They refute soundly, and what they leave open is searched.
"""

from __future__ import annotations

from bisect import bisect_left
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import replace
from functools import cached_property

from rs_sat.diagrams.budget import Budget
from rs_sat.engines.group.budget import GroupBudget
from rs_sat.engines.group.chain import Chain, Shuffle, compose
from rs_sat.engines.group.colours import Colouring, Colours
from rs_sat.engines.group.known import KnownSlots, KnownValues
from rs_sat.engines.group.points import Permutation, Points
from rs_sat.lowering.checker import Prover
from rs_sat.lowering.knowledge import Knowledge
from rs_sat.lowering.search import Search
from rs_sat.lowering.task import TaskLowering
from rs_sat.model import ops
from rs_sat.model.task import Task
from rs_sat.runtime.job import Job


def automorphisms(task: Task, points: Points, order: Sequence[int], budget: GroupBudget, job: Job) -> Chain:
    """The group of a Task whose support is all worlds. In `order`, a slot must precede the classes of its table.

    The chain keeps that order, except that blocks of interchangeable values move to its end.
    """
    knowledge = Knowledge(task)
    values, slots = KnownValues(knowledge, points, order), KnownSlots(knowledge, points)
    chain = Chain(values.order)
    finder = _Finder(task, points, chain, budget, job)

    def candidates(level: int) -> Iterable[int]:
        known = values.sources(chain.order[level])
        return finder.candidates(level) if known is None else known

    def find(level: int, source: int) -> Shuffle | None:
        point = chain.order[level]
        move = values.swap(point, source) or slots.carried_over(point, source)
        if move is None or not finder.belongs(move, level):
            if values.refutes(level, source) or (found := finder.find(level, source)) is None:
                return None
            move = Shuffle.of(found)
        slots.note(point, source, move)
        return move

    chain.build(candidates, find)
    chain.cliques = values.cliques() + slots.cliques()
    return chain


class _Finder:
    def __init__(self, task: Task, points: Points, chain: Chain, budget: GroupBudget, job: Job) -> None:
        self._points, self._chain, self._order, self._group_budget, self._job = (
            points,
            chain,
            list(chain.order),
            budget,
            job,
        )
        self._position = {point: i for i, point in enumerate(chain.order)}
        self._lowering = TaskLowering(replace(task, mappings="all" if points.merging else "bijective"), on_demand=True)
        self._colours, self._sharp = Colours(points, (), 0), False
        self._lowering.checker = self._prover = Prover(self._lowering.knowledge, self._lowering.layout, ops.TRUE)
        self._budget = Budget(budget.search_units)
        self._fixed: dict[int, Colouring] = {}
        self._failed: Permutation | None = None  # two swaps that fail alone often hold together, as in a parity

    def _with_fixed(self, depth: int) -> Colouring:
        if depth not in self._fixed:
            self._fixed[depth] = self._colours.refined(self._order[:depth])
        return self._fixed[depth]

    def _sharpen(self) -> None:
        """Diagrams are built only once a plain swap has failed, since for some labels there are none."""
        if not self._sharp:
            self._colours = Colours(self._points, self._lowering.knowledge.labels, self._group_budget.diagram_units)
            self._fixed, self._sharp = {}, True

    def candidates(self, level: int) -> Iterator[int]:
        """The possible sources of a point, judged by the colours of a few earlier levels to spare refining at each."""
        point, depths = self._order[level], [0, *[1 << power for power in range(level.bit_length())]]
        root = self._with_fixed(0)
        rivals = [r for r in self._points.rivals(point) if root[r] == root[point] and self._position[r] > level]
        for rival in sorted(rivals, key=self._position.__getitem__):
            if self._chain.orbit_of[rival] is not self._chain.orbit_of[point] and all(
                colours[rival] == colours[point] for colours in map(self._with_fixed, depths)
            ):
                yield rival

    def belongs(self, move: Shuffle, level: int) -> bool:
        """Whether the move fixes all the points before this level."""
        return all(self._position[point] >= level for point in move)

    def find(self, level: int, source: int) -> Permutation | None:
        self._job.progress(f"finding the symmetries: {len(self._order) - level:,} of {len(self._order):,} points")
        sources = [*self._order[:level], source]
        swap = self._guess(self._colours.marked(self._order[: level + 1]), self._colours.marked(sources))
        if swap and self._valid(swap):
            return swap
        if swap and self._failed and self._fits(both := compose(swap, self._failed), sources) and self._valid(both):
            return both
        self._failed = self._failed or swap
        unfixed = self._order[level:]
        if swap and len(set(map(self._points.kind, unfixed))) == len(unfixed) - 1:  # nothing else is left to move
            return None
        self._sharpen()
        colours = self._with_fixed(level)
        if colours[source] != colours[self._order[level]] or (theirs := self._matching(sources)) is None:
            return None
        found = self._dive(sources, theirs)
        if found:
            return found
        return self._branch(sources, theirs) if self._colours.exact else self._solve(sources, theirs)

    def _fits(self, permutation: Permutation, sources: list[int]) -> bool:
        return all(permutation[point] == source for point, source in zip(self._order, sources, strict=False))

    def _valid(self, permutation: Permutation) -> bool:
        return self._prover.any_mislabelled(self._points.mapping(permutation)) is None

    def _matching(self, sources: list[int]) -> Colouring | None:
        """The colouring with these sources for the first points, unless it shows that no automorphism has them."""
        theirs = self._colours.refined(sources)
        return theirs if sorted(theirs) == sorted(self._with_fixed(len(sources))) else None

    def _guess(self, ours: Colouring, theirs: Colouring) -> Permutation | None:
        """A permutation that respects the colours and moves few points."""
        points, guess = self._points, list(range(len(ours)))
        slots = range(len(points.of_slot))

        def match(targets: Sequence[int], sources: Sequence[int]) -> bool:
            spare: dict[int, list[int]] = {}
            moving = []
            for target, source in zip(targets, sources, strict=False):
                guess[target] = source
                if ours[target] != theirs[source]:
                    moving.append(target)
                    spare.setdefault(theirs[source], []).append(source)
            for target in moving:
                if not spare.get(ours[target]):
                    return False
                guess[target] = spare[ours[target]].pop(0)
            return len(targets) == len(sources)

        if points.layout.rewires and not match(slots, slots):
            return None
        reads = guess if points.layout.rewires else slots
        tables = [users[0] for users in points.layout.tables.values()]
        return guess if all(match(points.of_slot[slot], points.of_slot[reads[slot]]) for slot in tables) else None

    @cached_property
    def _depth(self) -> int:
        """How many points have to be fixed for all to have colours of their own."""
        size = len(self._order)
        return bisect_left(range(size), size, key=lambda depth: len(set(self._with_fixed(depth))))

    def _dive(self, sources: list[int], theirs: Colouring) -> Permutation | None:
        """Follows a guessed permutation, and corrects it wherever the colours disagree. It never backtracks."""
        while guess := self._guess(self._with_fixed(len(sources)), theirs):
            if self._valid(guess):
                return guess
            if len(sources) >= self._depth:
                return None
            path = [guess[point] for point in self._order[: self._depth]]
            deeper = self._matching(path)
            if deeper:
                sources, theirs = path, deeper
                continue
            good, bad = len(sources), len(path)
            while bad - good > 1:
                middle = max((good + bad) // 2, 2 * bad - len(path) - 1)  # often only the last points are wrong
                deeper = self._matching(path[:middle])
                if deeper:
                    good, theirs = middle, deeper
                else:
                    bad = middle
            step = next(self._steps(path[:good], theirs), None)
            if step is None:
                return None
            sources, theirs = step
        return None

    def _steps(self, sources: list[int], theirs: Colouring) -> Iterator[tuple[list[int], Colouring]]:
        """Enough of the sources that the colours allow for the next point: if any leads to an automorphism, one of
        these does. The deeper levels are known, and each point of the next one's orbit gives another that does."""
        level = len(sources)
        wanted = self._with_fixed(level)[self._order[level]]
        allowed = [source for source, colour in enumerate(theirs) if colour == wanted]
        for source in allowed[: max(len(allowed) - len(self._chain.orbits[level]) + 1, 0)]:
            deeper = self._matching([*sources, source])
            if deeper:
                yield [*sources, source], deeper

    def _branch(self, sources: list[int], theirs: Colouring) -> Permutation | None:
        self._budget.spend(4 * self._colours.cost)
        if len(sources) == len(self._order) or len(set(theirs)) == len(theirs):
            guess = self._guess(self._with_fixed(len(sources)), theirs)
            return guess if guess and self._valid(guess) else None
        return next(filter(None, (self._branch(*step) for step in self._steps(sources, theirs))), None)

    @cached_property
    def _search(self) -> Search:
        search = Search(self._lowering)
        search.allow(self._group_budget.worlds, self._group_budget.clauses)
        if not (self._points.merging and self._points.layout.rewires):  # there the valid mappings obey them anyway
            search.encoder.require(self._points.laws())
        return search

    def _solve(self, sources: list[int], theirs: Colouring) -> Permutation | None:
        points, ours = self._points, self._with_fixed(len(sources))
        conditions = list(map(points.sends, sources, self._order))
        for point in self._order[len(sources) :]:
            if not (points[point].values and points.layout.rewires):
                rivals = [rival for rival in points.rivals(point) if theirs[rival] == ours[point]]
                conditions.append(ops.or_(*[points.sends(rival, point) for rival in rivals]))
        mapping = self._search.find(list(map(self._search.literal, conditions)), self._group_budget.conflicts)
        return None if mapping is None else points.permutation(mapping)
