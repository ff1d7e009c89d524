"""A Task whose label layer is learnt together with the concepts."""

from __future__ import annotations

from collections.abc import Collection, Iterator, Sequence
from contextlib import suppress
from dataclasses import replace
from fractions import Fraction
from functools import cached_property
from random import Random
from typing import TYPE_CHECKING, NoReturn

from rs_sat.engines import portfolio
from rs_sat.engines.engine import CountSettings, EngineCount
from rs_sat.engines.known_pins import KnownPins
from rs_sat.engines.valid import Run, ValidMappings
from rs_sat.errors import Declined, GaveUp, InputError, Location
from rs_sat.lowering.architectures.layout import place_of
from rs_sat.lowering.lowering import Lowering
from rs_sat.lowering.search import Search
from rs_sat.model.expr import Value
from rs_sat.model.problem import Assignment, Formula, Label
from rs_sat.model.task import Task
from rs_sat.runtime.job import Job

if TYPE_CHECKING:
    from rs_sat.engines.learnt.fewest_within import Fewest
    from rs_sat.engines.sampling import Method
    from rs_sat.engines.verdict import Shortcut
    from rs_sat.lowering.learnt.lowering import LearntLowering


class LearntMappings(ValidMappings):
    """A renaming is acceptable, so a shortcut is a valid mapping that merges some values."""

    model: Task
    lowering: LearntLowering
    accepts_renamings = True

    def find_shortcut(self) -> Shortcut | None:
        from rs_sat.engines.verdict import Shortcut

        nearest = self.lowering.nearest_shortcut()
        if nearest is not None:
            return Shortcut(self.lowering, nearest, is_closest=True)
        return None if self.lowering.single_changes_decide else super().find_shortcut()

    def shortcuts(self) -> Iterator[Run]:
        if self.find_shortcut() is not None:  # the renamings may be far too many to go through and leave out
            search = Search(self.lowering, near_intended=True)
            yield self.lowering.names, search.mappings([search.shortcut])

    def losses(self, mapping: Assignment) -> tuple[str, ...]:
        return self.lowering.losses(mapping)

    def shows_no_margin(self, lowering: Lowering, shortcut: Assignment) -> bool:
        return False  # concept errors are counted after the best renaming

    def draws(self, random: Random) -> Method:
        from rs_sat.engines.learnt.draw import valid_draws

        if self.model.support is not None:
            with suppress(GaveUp):
                return "rejection", valid_draws(self.lowering, random)
        return super().draws(random)

    @property
    def _counts_without_constraints(self) -> bool:
        return True

    def _count(self, settings: CountSettings, known: portfolio.Known) -> EngineCount:
        from rs_sat.engines.learnt.count import LearntCount

        return LearntCount(self.lowering, settings, self._job, known).run(lambda: self.find_shortcut() is not None)

    def is_worth_splitting(self, settings: CountSettings) -> bool:
        raise Declined("a count with a learnt label layer is not split into parts; leave out the workers")

    def possible(self) -> list[tuple[Value, ...]]:
        return super().possible() if self.violation() else self._possible_by_search

    @cached_property
    def _possible_by_search(self) -> list[tuple[Value, ...]]:
        from rs_sat.engines.learnt.possible import possible_concepts

        return possible_concepts(self.lowering)

    def count_renamings(self, job: Job) -> int:
        from rs_sat.engines.learnt.count import count_renamings

        return count_renamings(self.lowering, job)

    # Which slots the labels need

    def fewest_slots(self) -> Iterator[Fewest]:
        from rs_sat.engines.learnt.fewest import fewest_slots

        return fewest_slots(self.lowering, self._job.seed)

    def needed_slots(self) -> list[int]:
        from rs_sat.engines.learnt.fewest import needed_slots

        return needed_slots(self.lowering)

    def can_be_lost(self, slots: Collection[int]) -> bool:
        from rs_sat.engines.learnt.fewest import can_be_lost

        return can_be_lost(self.lowering, slots)

    def with_any_label_wrong(self) -> LearntMappings:
        tolerant = self._beside(replace(self.model, tolerance=Fraction(1)))
        assert isinstance(tolerant, LearntMappings)
        return tolerant

    # Repairs and mitigations

    def known_pins(self) -> KnownPins:
        needed = sorted(self.lowering.changeable_outputs())  # nothing but its own pin stops such an output
        # Under `permuted`, a slot can get round its pins by being read through another slot's table.
        suffice = self.lowering.single_changes_decide and not self.lowering.layout.permutes
        return KnownPins(needed, suffice, len(needed), [[each] for each in needed])

    def slot_lowering(self, question: str) -> LearntLowering:
        return self.lowering

    def task_lowering(self, question: str) -> NoReturn:
        cause = f"with a learnt label layer it takes two examples to rule a shortcut out, so {question} does not apply"
        raise InputError(f"{cause}; use --by pins or --by annotations", Location(self.model.source.name))

    def extra_labels(self, labels: tuple[Label, ...]) -> tuple[Sequence[Formula], LearntLowering]:
        from rs_sat.lowering.learnt.lowering import LearntLowering

        return (), LearntLowering(replace(self.model, labels=labels))

    def keeping_worlds_apart(self) -> Task:
        """A layer that has to give back every slot keeps all worlds apart, and so all labels."""
        task = self.model
        slots = [Label(slot.name, Formula(place_of(slot))) for slot in task.slots]
        tolerance = None if task.tolerance is None else 0  # a tolerance is for the labels alone
        return replace(task, labels=tuple(slots), table=replace(task.table, wrong={}), tolerance=tolerance)


KIND = LearntMappings
