"""A Task whose rules are given and whose every training label has to be kept."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from contextlib import suppress
from dataclasses import replace
from itertools import combinations, islice
from typing import TYPE_CHECKING

from rs_sat import tuning
from rs_sat.engines import portfolio
from rs_sat.engines.engine import CountSettings, EngineCount
from rs_sat.engines.interchangeable import without_wiring
from rs_sat.engines.known_pins import KnownPins
from rs_sat.engines.sampled_rows import complete_by_evaluation
from rs_sat.engines.valid import ValidMappings
from rs_sat.errors import GaveUp
from rs_sat.lowering.lowering import Lowering
from rs_sat.lowering.task import TaskLowering
from rs_sat.model.problem import Assignment, Formula, Label
from rs_sat.model.task import Task

if TYPE_CHECKING:
    from rs_sat.engines.racing import TaskRace
    from rs_sat.engines.verdict import Shortcut


class PlainMappings(ValidMappings):
    """Its rules give it a group and neighbours to try, which often answer before any world is encoded."""

    model: Task
    lowering: TaskLowering

    def _lowered(self) -> Lowering:
        lowering = TaskLowering(self.model)
        complete_by_evaluation(lowering)
        return lowering

    def find_shortcut(self) -> Shortcut | None:
        from rs_sat.engines.verdict import before_encoding

        if not self.lowering.complete:
            with suppress(GaveUp):
                return before_encoding(self.lowering, self._job)
        return super().find_shortcut()

    def _mappings(self) -> Iterator[Assignment]:
        return portfolio.mappings(self.lowering, self._job)

    @property
    def _favours_group(self) -> bool:
        """The group is the quickest way on all worlds and on long supports, and it explains its count."""
        return self.model.support is None or not self.lowering.complete

    def _count(self, settings: CountSettings, known: portfolio.Known) -> EngineCount:
        if settings.method != "auto":
            return portfolio.count(self.lowering, settings, self._job, known)
        self._before_counting()
        found = portfolio.quick_count(self.lowering, brief=self._favours_group or self._job.hurried)
        if self._favours_group:
            found = found if found and found.valid == 1 else None  # the group would explain any other count
        else:
            found = found or self._count_one_wiring(settings, known)
        return found or self._race()(self.lowering, settings, self._job, known).auto(self._favours_group)

    def _before_counting(self) -> None:
        """A rule of many small parts is lowered sooner than rival engines would have read it."""
        if not (self.lowering.complete or self._job.hurried):
            self.lowering.learn_everything(self._job)

    def _count_one_wiring(self, settings: CountSettings, known: portfolio.Known) -> EngineCount | None:
        """Where the wiring cannot matter, one wiring is counted and stands for all."""
        unwired = without_wiring(self.model)
        if unwired is None:
            return None
        task, wirings = unwired

        def for_all_wirings(found: EngineCount) -> EngineCount:
            return found._replace(valid=(found.valid or 1) * wirings)

        one = ValidMappings(task, self._job).count(settings, lambda found: known(for_all_wirings(found)))
        return for_all_wirings(one)

    def _race(self) -> type[TaskRace]:
        from rs_sat.engines.racing import TaskRace

        return TaskRace

    def count_on_all_worlds(self, count: int) -> int | None:
        task = self.model
        if count == 1 or task.keeps_every_label:
            return count
        found = self._beside(task.widened()).count()
        return (found.valid or 1) if found.kind == "exact" else None

    def known_pins(self) -> KnownPins:
        from rs_sat.engines.group.pins import group_pins

        # The group's argument takes every valid mapping but the intended one for a shortcut.
        known = group_pins(self.lowering, self._job) if self.lowering.acceptable.excluding() is None else None
        if known is None:
            return KnownPins()
        needs = (first + second for clique in known.cliques for first, second in combinations(clique, 2))
        bound = sum(len(clique) - 1 for clique in known.cliques)
        return KnownPins(known.outputs, known.suffice, bound, islice(needs, tuning.CLIQUE_NEEDS))

    def slot_lowering(self, question: str) -> TaskLowering:
        return self.lowering

    def task_lowering(self, question: str) -> TaskLowering:
        return self.lowering

    def extra_labels(self, labels: tuple[Label, ...]) -> tuple[Sequence[Formula], TaskLowering]:
        return (), TaskLowering(replace(self.model, labels=labels), on_demand=True)

    def keeping_worlds_apart(self) -> Task | None:
        """Where training shows every world, only a bijection does."""
        from rs_sat.engines.group.closure import sees_everything

        task, layout = self.model, self.lowering.layout
        # Nothing is lost when a slot with a single value goes unread, so that needs no bijection.
        lossless = not layout.tables and any(len(slot.domain) == 1 for slot in layout.slots)
        if lossless or not sees_everything(self.lowering.knowledge):
            return None
        return replace(task, mappings="bijective")


KIND = PlainMappings
