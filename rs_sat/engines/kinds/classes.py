"""A class table with listed rows, which is worked on as a matrix."""

from __future__ import annotations

from collections.abc import Callable, Iterable, Iterator
from itertools import filterfalse, repeat
from random import Random
from typing import TYPE_CHECKING

from rs_sat.engines import portfolio
from rs_sat.engines.engine import CountSettings, EngineCount
from rs_sat.engines.kinds.searched import SearchedMappings
from rs_sat.engines.known_pins import KnownPins
from rs_sat.engines.valid import ValidMappings
from rs_sat.errors import GaveUp
from rs_sat.lowering.search import Search
from rs_sat.model.digits import readable
from rs_sat.model.problem import Assignment

if TYPE_CHECKING:
    from rs_sat.engines.risk.frontier import Frontier
    from rs_sat.engines.sampling import Method
    from rs_sat.engines.verdict import Shortcut
    from rs_sat.lowering.classes.lowering import ClassLowering
    from rs_sat.lowering.classes.moves import Moves


class ClassMappings(SearchedMappings):
    """Where its lowering has `moves`, they decide which mappings are valid, and no solver is needed."""

    lowering: ClassLowering

    @property
    def moves(self) -> Moves | None:
        return self.lowering.moves

    def find_shortcut(self) -> Shortcut | None:
        from rs_sat.engines.verdict import Shortcut

        if self.moves is None:
            return super().find_shortcut()
        mapping = next(iter(self.moves.single()), None)
        return None if mapping is None else Shortcut(self.lowering, mapping, is_closest=True)

    def _mappings(self) -> Iterator[Assignment]:
        from rs_sat.engines.classes.count import mappings_by_moves

        if self.moves:
            return mappings_by_moves(self.moves)
        if self.lowering.is_tractable:
            return super()._mappings()
        return Search(self.lowering, near_intended=True).mappings()

    def draws(self, random: Random) -> Method:
        if self.lowering.is_tractable:
            return ValidMappings.draws(self, random)  # a search through the rows would rule nothing out in time
        found = self.count()
        if found.kind != "exact":
            raise GaveUp(
                "uniform draws need an exact count, and this class table has too many valid mappings for one (at "
                f"least {readable(found.valid or 1)}); `enumerate` lists some, and `risk` finds harmful ones"
            )
        return "list", map(random.choice, repeat(sorted(self._mappings(), key=repr)))

    @property
    def _counts_without_constraints(self) -> bool:
        return self.moves is not None

    def _count(self, settings: CountSettings, known: portfolio.Known) -> EngineCount:
        from rs_sat.engines.classes.portfolio import count_classes

        if settings.method != "auto":
            return super()._count(settings, known)
        return count_classes(self.lowering, settings, self._job, known, portfolio.count)

    def small_shortcuts(self) -> Iterable[Assignment]:
        moves = self.moves
        return filterfalse(self.lowering.acceptable.includes, moves.single()) if moves else ()

    def known_pins(self) -> KnownPins:
        """Moves that share no output each need a pin of their own, and every shortcut contains a move."""
        moves = self.moves
        if not moves or self.lowering.acceptable.excluding() is not None:
            return super().known_pins()
        changed = sorted({tuple(moves.changes(move)) for move in moves.valid.tolist()})
        apart = len(set().union(*changed)) == sum(map(len, changed))
        chosen = [outputs[0] for outputs in changed] if apart else []
        return KnownPins(chosen, apart, len(chosen), list(map(list, changed)))

    def frontier(self, known: Callable[[Frontier], object]) -> Frontier:
        from rs_sat.engines.risk.race import frontier_of_moves

        moves = self.moves
        return frontier_of_moves(self.lowering, moves, self._job, known) if moves else super().frontier(known)


KIND = ClassMappings
