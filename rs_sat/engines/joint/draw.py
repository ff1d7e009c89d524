"""Exactly uniform `joint` mappings, for a support that can be listed among any number of worlds."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Callable, Iterator, Sequence
from functools import cache
from itertools import repeat

from rs_sat import limits, tuning
from rs_sat.engines.joint.count import FEATURES
from rs_sat.errors import GaveUp, InputError, Location
from rs_sat.lowering.cubes import cube_condition, cubes_of
from rs_sat.lowering.knowledge import Knowledge
from rs_sat.lowering.worlds import find_world, listed_support
from rs_sat.model import ops
from rs_sat.model.expr import Expr
from rs_sat.model.features import decline_unlisted
from rs_sat.model.problem import Formula, Problem
from rs_sat.model.task import Task, World


class JointDraws:
    """Each world of the `support` goes to one that keeps its labels and annotations.

    `draws` gives uniform mappings of a Problem, which here are the worlds that satisfy a condition.
    """

    def __init__(self, task: Task, draws: Callable[[Problem], Iterator[World]]) -> None:
        decline_unlisted(task, FEATURES)
        support = listed_support(task, limits.JOINT_SAMPLE_WORLDS, tuning.FOLLOW_UP_UNITS)
        if support is None:
            raise InputError(
                "a sample of a `joint` Task names every world of its support, and this one has over "
                f"{limits.JOINT_SAMPLE_WORLDS:,} worlds, or cannot be listed; take fewer with --subsample",
                Location(task.source.name),
            )
        self.support = list(dict.fromkeys(support))
        self._task, self._knowledge, self._cubes = task, Knowledge(task), cubes_of(task)
        self._demands = list(map(self._knowledge.demand, self.support))
        wishes = [(demand, self._cubes.get(w, ())) for w, demand in zip(self.support, self._demands, strict=True)]
        conditions: dict[object, Expr | None] = {}
        sources: dict[object, Iterator[World]] = {}
        for world, wish in zip(self.support, wishes, strict=True):
            if len(wish[1]) == len(task.slots):
                conditions[wish], sources[wish] = None, repeat(world)
            elif wish not in sources:
                condition = ops.and_(self._knowledge.meeting(wish[0], {}), cube_condition(task.slots, wish[1]))
                conditions[wish], sources[wish] = condition, draws(Problem(task.slots, world, (Formula(condition),)))
        self._conditions, self._sources = [conditions[w] for w in wishes], [sources[w] for w in wishes]
        self._within = cache(lambda inner, outer: find_world(task.slots, [inner, ops.not_(outer)]) is None)

    def __iter__(self) -> Iterator[Sequence[World]]:
        """Endless mappings, each as the worlds that those of the support go to."""
        while self._task.mappings == "all":
            yield list(map(next, self._sources))
        # Worlds compete only if they agree on the labels that are always supervised. The choosiest go first.
        always = [i for i, when in enumerate(self._knowledge.whens) if when is ops.TRUE]
        rivals: dict[object, list[int]] = defaultdict(list)
        for i in sorted(range(len(self.support)), key=self._freedom):
            rivals[tuple([self._demands[i][label] for label in always])].append(i)
        while True:
            mapping = list(self.support)
            for members in rivals.values():
                attempts = (self._attempt(members) for _ in range(tuning.JOINT_RESTARTS))
                taken = next(filter(None, attempts), None)
                if taken is None:
                    raise GaveUp("the partial labels of its worlds compete too much for one-to-one draws")
                for world, i in taken.items():
                    mapping[i] = world
            yield mapping

    def _freedom(self, i: int) -> tuple[int, int]:
        return -len(self._cubes.get(self.support[i], ())), self._demands[i].count(None)

    def _attempt(self, members: Sequence[int]) -> dict[World, int] | None:
        """Gives each member a different world, or fails.

        A member draws again if it meets the world of one whose choices lie within its own: those take equally many
        of its choices whatever they drew, so all outcomes stay equally likely. Any other clash ends the attempt.
        """
        taken: dict[World, int] = {}
        for i in members:
            own = self._conditions[i]
            while (holder := taken.setdefault(next(self._sources[i]), i)) != i:
                other = self._conditions[holder]
                if other not in (None, own) and not self._within(other, own):
                    return None
        return taken

    def is_valid(self, mapping: Sequence[World]) -> bool:
        """By plain evaluation of the labels."""
        pairs = zip(self.support, mapping, strict=True)
        return (
            all(map(self._knowledge.meets, self._demands, mapping))
            and all(to[slot] == value for world, to in pairs for slot, value in self._cubes.get(world, ()))
            and (self._task.mappings == "all" or len(set(mapping)) == len(mapping))
        )
