"""Worlds as candidates: concept labels for a training world, or one more training world with its ordinary label."""

from __future__ import annotations

from abc import abstractmethod
from collections import Counter, defaultdict
from collections.abc import Mapping, Sequence
from dataclasses import replace
from itertools import islice
from random import Random

from rs_sat import tuning
from rs_sat.analyses.repair.candidates import Candidates, Opening
from rs_sat.engines.valid import ValidMappings
from rs_sat.lowering.knowledge import Knowledge
from rs_sat.lowering.slots import SlotLowering
from rs_sat.lowering.supervision import takes
from rs_sat.lowering.tolerance.totals import worlds_of
from rs_sat.lowering.worlds import find_world, listed_support, some_worlds
from rs_sat.model import ops
from rs_sat.model.classes import class_named
from rs_sat.model.evaluate import Evaluator
from rs_sat.model.expr import Expr
from rs_sat.model.lengths import ABSENT, by_name
from rs_sat.model.problem import Assignment, Formula
from rs_sat.model.task import Annotation, Task, World, world_name
from rs_sat.render import words
from rs_sat.runtime.job import Job

BY_EXAMPLES = "--by examples"


class Worlds(Candidates[World]):
    """Only worlds in `region` are candidates."""

    def __init__(
        self, valid: ValidMappings, job: Job, task: Task, listed: Sequence[World] | None, region: Expr
    ) -> None:
        from rs_sat.model.columns import places_of

        super().__init__(valid, job)
        self.task, self.listed, self.region = task, listed, region
        self._columns = places_of(self.task.slots, listed or ())
        self._literals: dict[World, int] = {}
        self._random = Random(job.seed)

    @abstractmethod
    def excluding(self, shortcut: Assignment) -> Expr:
        """The condition that a world rules this shortcut out."""

    @abstractmethod
    def _condition(self, world: World) -> Expr:
        """What a world asks of the mapping."""

    def fewest(self, shortcuts: Sequence[Assignment]) -> int:
        """A lower bound on the worlds that rule these out, by an argument that solvers are slow to find."""
        return 0

    def name(self, candidate: World) -> str:
        return world_name(candidate)

    def world_of(self, candidate: World) -> World:
        return candidate

    def _advice_about(self, world: World, before: str, after: str = "") -> str:
        return f"{before} {words.world(by_name(self.task.slots, world))}{after}"

    def literal(self, candidate: World) -> int:
        if candidate not in self._literals:
            self._literals[candidate] = guard = self.search.cnf.fresh()
            self.search.encoder.require([self._condition(candidate)], guard)
        return self._literals[candidate]

    def excluders(self, shortcut: Assignment) -> list[World]:
        slots, excluding = self.task.slots, self.excluding(shortcut)
        if self.listed is not None:
            from rs_sat.model.columns import evaluate_columns

            [truths] = evaluate_columns([excluding], self._columns, len(self.listed))
            return [self.listed[int(i)] for i in truths.nonzero()[0]]
        # Random worlds tend to rule out more shortcuts than a solver's do, but only a solver is sure to find one.
        fits = Evaluator([self.region, excluding])
        drawn = (self.task.lengths.drawn(self._random) for _ in range(tuning.CANDIDATE_DRAWS))
        found = [world for world in drawn if all(fits(world))]
        if found:
            return found
        world = find_world(slots, [self.region, excluding])
        return [] if world is None else [world]

    def worth_spreading(self, budget: int) -> Sequence[World]:
        size, slots = max(budget, tuning.SPREAD_WORLDS), self.task.slots
        if self.listed is not None:
            return self.listed if len(self.listed) <= size else self._random.sample(self.listed, size)
        inside = Evaluator([self.region])
        drawn = (self.task.lengths.drawn(self._random) for _ in range(size))
        return [world for world in drawn if inside(world)[0]] or list(islice(some_worlds(slots, [self.region]), budget))

    def spread_order(self, options: Sequence[World], taken: Mapping[World, int]) -> list[World]:
        """Greedily, the world whose values have been labelled least often."""
        entries = self.valid.slot_lowering("--budget").layout.entries

        def values(world: World) -> set[object]:
            return {entries[slot].get(value, (slot, value)) for slot, value in enumerate(world) if value != ABSENT}

        seen = Counter(value for world in taken for value in values(world))
        waiting, order = {world: values(world) for world in options[: tuning.SPREAD_WORLDS]}, []
        while waiting:
            best = max(waiting, key=lambda world: sum(0.5 ** seen[value] for value in waiting[world]))
            order.append(best)
            seen.update(waiting.pop(best))
        return [*order, *options[tuning.SPREAD_WORLDS :]]

    def _shrunk(self, shortcut: Assignment, conditions: Sequence[int]) -> Assignment:
        if self.listed is not None and len(self.listed) <= tuning.ENCODED_CANDIDATE_WORLDS:
            return super()._shrunk(shortcut, conditions)
        return self.search.shrunk(shortcut, [self.search.shortcut, *conditions])


class Annotations(Worlds):
    lowering: SlotLowering

    def __init__(self, valid: ValidMappings, job: Job) -> None:
        lowering = valid.slot_lowering("--by annotations")
        task = lowering.task
        listed = task.rows if task.rows is not None else listed_support(task, tuning.LISTED_CANDIDATE_WORLDS)
        super().__init__(valid, job, task, listed, lowering.knowledge.condition)
        self._every_slot = tuple(range(len(self.task.slots)))

    def advice(self, candidate: World) -> str:
        name = class_named(self.task, candidate)
        if name is not None:
            return f"label the concepts of a training example of the class {name}"
        return self._advice_about(candidate, "label the concepts of a training example with")

    def fallback(self) -> list[World] | None:
        """Worlds that show every entry of every table fix them all."""
        if self.lowering.layout.rewires:
            return super().fallback()
        entries, chosen = self.lowering.layout.entries, dict[int, World]()
        for world in self.worth_spreading(tuning.LISTED_CANDIDATE_WORLDS):
            for slot, value in enumerate(world):
                if value != ABSENT:
                    chosen.setdefault(entries[slot][value], world)
        return list(dict.fromkeys(chosen.values())) if len(chosen) == len(self.lowering.outputs) else super().fallback()

    def opening(self) -> Opening[World]:
        return Opening(needs=filter(None, map(self.excluders, self.valid.small_shortcuts())))

    def fewest(self, shortcuts: Sequence[Assignment]) -> int:
        """If any two of n slots may swap, the annotated worlds must give them n different columns of values."""
        if not self.lowering.layout.rewires:
            return 0
        slots, partners = self.task.slots, defaultdict[int, set[int]](set)
        for shortcut in shortcuts:
            changed = self.search.changes(shortcut)
            if (
                len(changed) == 2
                and changed[1] < len(slots)
                and all(shortcut[a] == slots[b].name for a, b in (changed, changed[::-1]))
            ):
                partners[changed[0]].add(changed[1])
        bound = 0
        for first, later in partners.items():
            clique = [first]
            for slot in sorted(later):
                if all(slot in partners.get(member, ()) for member in clique):
                    clique.append(slot)
            while len(slots[first].domain) ** bound < len(clique):
                bound += 1
        return bound

    def applied(self, chosen: Sequence[World]) -> Task:
        return annotated(self.task, chosen)

    def excluding(self, shortcut: Assignment) -> Expr:
        image = self.lowering.layout.image(shortcut)
        return ops.or_(*[ops.ne(predicted, ops.var(self.task.slots[slot])) for slot, predicted in image.items()])

    def _condition(self, world: World) -> Expr:
        return ops.and_(*self.lowering.annotating(Annotation(world, self._every_slot)))


def annotated(task: Task, worlds: Sequence[World]) -> Task:
    every_slot, new = tuple(range(len(task.slots))), set(worlds)
    kept = [each for each in task.annotated if each.world not in new]
    return replace(task, annotated=(*kept, *[Annotation(world, every_slot) for world in worlds]))


class Examples(Worlds):
    """New training worlds. Without a tolerance no shortcut mislabels a world of the support, so those are left out."""

    copies_add_up = True

    def __init__(self, valid: ValidMappings, job: Job, seen_too: bool = False) -> None:
        self._knowledge = self._knowledge_of(valid)
        task = self._knowledge.task
        listed = listed_support(task.widened(), tuning.LISTED_CANDIDATE_WORLDS)
        if listed is not None and not seen_too:
            listed = [world for world in listed if not self._knowledge.supports(world)]
        super().__init__(valid, job, task, listed, task.has_label)

    def _knowledge_of(self, valid: ValidMappings) -> Knowledge:
        return valid.task_lowering(BY_EXAMPLES).knowledge

    def for_spending(self) -> Examples:
        return Examples(self.valid, self.job, seen_too=True)  # more rows of a known world widen the margin too

    def task_with(self, times: Mapping[World, int]) -> Task:
        if not self.task.counts_rows:  # a condition has no counts to add to
            return self.applied(list(times))
        return with_copies(self.task, times)

    def advice(self, candidate: World, copies: int = 1) -> str:
        values = zip(self.task.labels, self._knowledge.demand(candidate), strict=True)
        label = ", ".join(f"{label.name} = {value}" for label, value in values if value not in (None, ABSENT))
        if copies > 1:
            return self._advice_about(candidate, f"collect {copies:,} training examples with", f"; each has {label}")
        return self._advice_about(candidate, "collect a training example with", f"; it has {label}")

    def applied(self, chosen: Sequence[World]) -> Task:
        task = self.task
        if task.rows is not None:
            return replace(task, support=(*task.rows, *chosen))
        if task.condition is None or not chosen:
            return task
        added = [ops.and_(*map(takes, task.slots, world)) for world in chosen]
        return replace(task, support=Formula(ops.or_(task.condition.expr, *added)))

    def excluding(self, shortcut: Assignment) -> Expr:
        image = self.valid.task_lowering(BY_EXAMPLES).layout.image(shortcut)
        return ops.or_(*self._knowledge.mistakes({}, image))

    def _condition(self, world: World) -> Expr:
        return self.valid.task_lowering(BY_EXAMPLES).keeping(world)


def with_copies(task: Task, copies: Mapping[World, int]) -> Task:
    """The Task with this many more rows of each of these worlds, which have the knowledge's labels."""
    if not copies:
        return task
    before = dict.fromkeys(worlds_of(task), 1) | dict(task.table.counts)
    after = before | {world: before.get(world, 0) + rows for world, rows in copies.items()}
    counts = {world: rows for world, rows in after.items() if rows != 1}
    return replace(task, support=tuple(after), table=replace(task.table, counts=counts))
