"""Set cover by worlds that are too many to list: can k unknown worlds rule out the shortcuts found so far?"""

from __future__ import annotations

from collections.abc import Callable, Sequence
from contextlib import suppress
from fractions import Fraction

from rs_sat import tuning
from rs_sat.analyses.repair.cover import Cover
from rs_sat.analyses.repair.worlds import Worlds
from rs_sat.errors import GaveUp
from rs_sat.model import ops
from rs_sat.model.evaluate import Evaluator
from rs_sat.model.expr import Expr, shifted
from rs_sat.model.problem import Assignment
from rs_sat.model.rewrite import substitute
from rs_sat.model.task import World
from rs_sat.sat.encoder import Encoder
from rs_sat.sat.solver import Sat


class SymbolicCover(Cover[World]):
    def __init__(self, candidates: Worlds) -> None:
        super().__init__(candidates)
        self._worlds, self._slots = candidates, candidates.task.slots
        self._found: list[Assignment] = []
        self._conditions: list[Expr] = []
        self._evaluators: list[Evaluator] = []
        self._excluded: dict[World, tuple[int, int]] = {}  # the bits, and for how many shortcuts they are known
        self._sat = Sat(Encoder())
        self._unknowns: list[dict[int, Expr]] = []
        self._sizes: dict[int, tuple[int, int]] = {}  # for each k, a guard and how many shortcuts it stands for
        self._conflicts = tuning.FIRST_COVER_CONFLICTS

    def add(self, shortcut: Assignment, excluders: Sequence[World]) -> None:
        self._found.append(shortcut)
        self._conditions.append(self._worlds.excluding(shortcut))
        self._evaluators.append(Evaluator(self._conditions[-1:]))
        self.shortcuts += 1

    def excluded(self, candidate: World) -> int:
        bits, known = self._excluded.get(candidate, (0, 0))
        bits |= sum(1 << i for i in range(known, self.shortcuts) if self._evaluators[i](candidate)[0])
        self._excluded[candidate] = bits, self.shortcuts
        return bits

    def cheaper_than(self, cost: Fraction, on_bound: Callable[[], object]) -> list[World] | None:
        """Looks for a cover of `bound` worlds. If the solver gives up, it tries one world fewer than `cost`."""
        self.bound = max(self.bound, Fraction(self._worlds.fewest(self._found)))
        on_bound()
        while self.bound < cost:
            for size in dict.fromkeys([int(self.bound), int(cost) - 1]):
                with suppress(GaveUp):
                    worlds = self._cover(size)
                    if worlds is not None:
                        return worlds
                    self.bound = Fraction(size + 1)
                    on_bound()
                    break
            else:
                self._conflicts *= 3
        return None

    def _cover(self, size: int) -> list[World] | None:
        encoder, slots = self._sat.encoder, self._slots
        while len(self._unknowns) < size:
            copies = shifted(slots, len(slots) * len(self._unknowns))
            for variable in copies:
                encoder.declare(variable)
            self._unknowns.append(dict(enumerate(map(ops.var, copies))))
            encoder.require(substitute([self._worlds.region], self._unknowns[-1]))
        guard, known = self._sizes.get(size) or (encoder.cnf.fresh(), 0)
        for i, condition in enumerate(self._conditions[known:], known):
            # The worlds can be numbered so that one of the first i + 1 rules out shortcut i.
            first = self._unknowns[: min(size, i + 1)]
            encoder.cnf.add(-guard, *[encoder.literal(substitute([condition], world)[0]) for world in first])
        self._sizes[size] = guard, self.shortcuts
        if not self._sat.solve([guard], self._conflicts):
            return None
        found = [self._sat.values(range(i * len(slots), (i + 1) * len(slots))) for i in range(size)]
        return [world for world in dict.fromkeys(found) if self.excluded(world)]
