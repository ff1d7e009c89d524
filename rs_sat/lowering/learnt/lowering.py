"""The lowering of a Task with a learnt label layer.

The layer is any table from predicted concepts to labels, and is never made. Some table fits the labels just when no two
worlds of different labels get the same prediction, so all that matters about a mapping is which values it *merges*.

Take the label `a > 1`, with `a` from 0 to 3. A mapping that sends 0 and 1 to one concept is valid, and it is a shortcut
because it loses their difference. One that merges 1 and 2 is invalid: those two worlds *collide*, and the constraint
that is derived keeps them apart. A mapping that merges nothing is a *renaming*, which is valid and no shortcut.
"""

from __future__ import annotations

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import replace
from functools import cached_property
from itertools import combinations

from rs_sat import limits
from rs_sat.errors import Declined, EngineError, GaveUp
from rs_sat.lowering.acceptable import Acceptable
from rs_sat.lowering.learnt.collisions import AmongRows, Collision, Collisions, Kernel, collisions_for
from rs_sat.lowering.learnt.merges import Merge, Merges
from rs_sat.lowering.search import Search
from rs_sat.lowering.slots import SlotLowering
from rs_sat.lowering.supervision import takes
from rs_sat.model import ops
from rs_sat.model.expr import Expr, Value, shifted
from rs_sat.model.names import first_few
from rs_sat.model.problem import Assignment
from rs_sat.model.rewrite import substitute
from rs_sat.model.task import Task
from rs_sat.runtime.job import Job


class Renamings(Acceptable):
    """A learnt layer can undo any mapping that merges nothing, so each of those is as good as the intended one."""

    def __init__(self, lowering: LearntLowering) -> None:
        super().__init__(lowering.intended)
        self._lowering = lowering

    def includes(self, mapping: Assignment) -> bool:
        return not self._lowering.kernel(mapping)

    def excluding(self) -> Expr:
        output = self._lowering.layout.output
        return ops.not_(ops.and_(*[ops.distinct(*map(output, group)) for group in self._lowering.groups]))


class LearntLowering(SlotLowering):
    """No world has a label of its own to keep. What is derived is that some `pairs` of worlds stay apart."""

    features = frozenset(
        {"learnt", "per-slot", "rewired", "permuted", "bijective"}
        | {"support", "labelled", "when", "annotated", "pins", "constraints"}
    )

    def __init__(self, task: Task) -> None:
        super().__init__(task)
        self.pairs: dict[Collision, None] = {}  # those that `derived` keeps apart
        self._unequal: dict[tuple[int, Value, Value], Expr] = {}
        self.groups = self._groups()
        self.complete = self.whole = task.mappings == "bijective"  # nothing can be merged

    def _groups(self) -> list[list[int]]:
        """The sets of outputs to which a renaming gives different concepts."""
        layout = self.layout
        if not layout.tables:  # `rewired`, where two outputs that read one slot leave another unread
            return list(layout.by_type.values())
        return [list(layout.entries[users[0]].values()) for users in layout.tables.values()]

    @cached_property
    def collisions(self) -> Collisions:
        return collisions_for(self.knowledge)

    @cached_property
    def merges(self) -> Merges:
        return Merges(self.knowledge, self.layout, self.fits, self.collisions)

    # Checking mappings

    def kernel(self, mapping: Assignment) -> Kernel:
        """For each slot of which the mapping merges some values, a number for each value. Equal numbers are merged."""
        layout = self.layout
        kernel = {slot.index: [0] * len(slot.domain) for slot in layout.slots}  # a slot is all lost until it is read
        for reader, source in enumerate(layout.sources(mapping)):
            number_of: dict[Value, int] = {}
            concepts = [mapping[entry] for entry in layout.entries[reader].values()]
            numbers = [number_of.setdefault(concept, len(number_of)) for concept in concepts]
            if len(number_of) < len(concepts):
                kernel[source] = numbers
            else:
                kernel.pop(source, None)
        return kernel

    def fits(self, kernel: Kernel) -> bool:
        """Whether some table still fits the labels when these values are merged."""
        return self.collisions.find(kernel) is None

    @property
    def checks_on_rows(self) -> bool:
        """Whether `fits` does without a solver."""
        return isinstance(self.collisions, AmongRows)

    @cached_property
    def acceptable(self) -> Acceptable:
        return Renamings(self)

    def is_valid(self, mapping: Assignment) -> bool:
        return super().is_valid(mapping) and self.fits(self.kernel(mapping))

    def accepts(self, values: Assignment) -> bool:
        super().accepts(values)
        pair = self._collision(values)
        if pair is not None:
            self.learn_pair(pair)
        return pair is None

    def objection(self, mapping: Assignment) -> Expr | None:
        pair = self._collision(mapping)
        return None if pair is None else self.apart(pair)

    def _collision(self, mapping: Assignment) -> Collision | None:
        """Two worlds of different labels to which the mapping gives one prediction."""
        return self.collisions.find(self.kernel(mapping))

    # What a mapping loses

    def collision_without(self, slots: Iterable[int]) -> Collision | None:
        """Two worlds of different labels that differ in these slots alone."""
        return self.collisions.find({slot: [0] * len(self.layout.slots[slot].domain) for slot in slots})

    def losing(self, slot: int) -> Expr:
        """The condition that no prediction depends on this slot."""
        if len(self.layout.slots[slot].domain) == 1:
            return ops.TRUE
        readers = self.layout.readable(slot)
        return ops.and_(*[ops.implies(self._reads(reader, slot), self._is_constant(reader)) for reader in readers])

    def _reads(self, reader: int, slot: int) -> Expr:
        """The condition that one slot's prediction is made from the true value of this slot."""
        return takes(self.outputs[reader], self.layout.slots[slot].name) if self.layout.rewires else ops.TRUE

    def _is_constant(self, slot: int) -> Expr:
        """The condition that the slot has a table, which gives every value the same concept."""
        entries = list(map(self.layout.output, self.layout.entries[slot].values()))
        return ops.and_(*map(ops.eq, entries, entries[1:])) if entries else ops.FALSE

    def losses(self, mapping: Assignment) -> tuple[str, ...]:
        """In words, what the mapping loses. Slots that share a table are named once."""
        table_of = {slot: table for table, users in self.merges.users.items() for slot in users}
        words = {
            table_of[slot]: _loss(table_of[slot], self.layout.slots[slot].domain, numbers)
            for slot, numbers in self.kernel(mapping).items()
        }
        return tuple(words.values())

    # The nearest shortcuts

    @property
    def single_changes_decide(self) -> bool:
        """Whether any shortcut implies one that changes a single output, since the rest can be put back one by one."""
        restricted = self.layout.permutes and bool(self.task.pins or self.task.annotated)
        return not (self.task.constraints or restricted)

    def nearest_shortcut(self) -> Assignment | None:
        """A shortcut that changes one output, if there is one."""
        change = next(self._single_changes(), None)
        return None if change is None else self._changed(*change)

    def changeable_outputs(self) -> set[int]:
        """The outputs that some shortcut changes alone."""
        return {output for output, _ in self._single_changes()}

    def _single_changes(self) -> Iterator[tuple[int, Value]]:
        """Each output with a concept that, as the only change, gives a shortcut."""
        if self.task.mappings == "bijective":
            return
        for merge in self.merges.each_harmless():
            for output, concept in self._ways_to_make(merge):
                if not self.broken(self._changed(output, concept)):
                    yield output, concept

    def _ways_to_make(self, merge: Merge) -> list[tuple[int, Value]]:
        """Either value takes the concept of the other. Under `rewired`, the slot's output reads another slot."""
        slot = self.merges.users[merge.table][0]
        if not self.layout.tables:
            return [(slot, self.intended[peer]) for peer in self.layout.peers[slot] if peer != slot]
        first, second = self._entries(merge, slot)
        return [(second, self.intended[first]), (first, self.intended[second])]

    def _entries(self, merge: Merge, slot: int) -> tuple[int, int]:
        """The outputs of the two merged values in this slot's table."""
        start = min(self.layout.entries[slot].values())
        return start + merge.first, start + merge.second

    def _changed(self, output: int, concept: Value) -> Assignment:
        return (*self.intended[:output], concept, *self.intended[output + 1 :])

    # Deriving the constraints

    def apart(self, pair: Collision) -> Expr:
        """The condition that these two worlds get different predictions."""
        (first, second), predict = pair, self.layout.predict
        if self.layout.rewires:
            return ops.or_(*[ops.ne(predict(first, slot), predict(second, slot)) for slot in range(len(first))])
        kept = []
        for slot, (one, other) in enumerate(zip(first, second, strict=True)):
            if one != other:
                if (slot, one, other) not in self._unequal:  # many pairs of worlds differ in the same two values
                    self._unequal[slot, one, other] = ops.ne(predict(first, slot), predict(second, slot))
                kept.append(self._unequal[slot, one, other])
        return ops.or_(*kept)

    def learn_pair(self, pair: Collision) -> None:
        if pair in self.pairs:
            raise EngineError("a solver gave a mapping that merges worlds it was given; please report this input")
        self.pairs[pair] = None
        self.derived.append(self.apart(pair))

    def learn_everything(self, job: Job) -> bool:
        """What is harmful by itself is ruled out first. Only harmless merges can then add up to a collision."""
        if not self.complete:
            job.progress("finding the pairs of worlds that must stay apart")
            self.derived += map(self.avoiding, self.harmful())
            for pair in self.joint_collisions(job):
                if pair not in self.pairs:
                    self.learn_pair(pair)
            self.complete = self.whole = True
        return True

    def harmful(self) -> Iterator[Merge]:
        """The merges that the labels do not allow, even alone."""
        merges = self.merges
        harmless, blocks = set(merges.harmless), merges.joined(merges.harmless)
        for table in merges.users:
            numbers = blocks.get(table, range(merges.size(table)))
            places = combinations(range(len(numbers)), 2) if self.layout.tables else [(0, 0)]
            for first, second in places:
                merge = Merge(table, first, second)
                follows_from_harmless = merges.independent and first != second and numbers[first] == numbers[second]
                if merge not in harmless and not follows_from_harmless:
                    yield merge

    def avoiding(self, merge: Merge) -> Expr:
        """The condition that a mapping does not make this merge."""
        layout, slot = self.layout, self.merges.users[merge.table][0]

        def kept_by(reader: int) -> Expr:
            return ops.ne(*map(layout.output, self._entries(merge, reader)))

        if not layout.rewires:
            return kept_by(slot)
        if not layout.tables:
            return ops.or_(*[self._reads(peer, slot) for peer in layout.peers[slot]])
        return ops.and_(*[ops.implies(self._reads(peer, slot), kept_by(peer)) for peer in layout.peers[slot]])

    def joint_collisions(self, job: Job) -> Sequence[Collision]:
        """Enough pairs to rule out every combination of harmless merges that is not harmless."""
        merges = self.merges
        everything = merges.kernel(merges.joined(merges.harmless))
        if merges.independent or self.collisions.find(everything) is None:
            return []
        if isinstance(self.collisions, AmongRows):
            try:
                return list(self.collisions.pairs(everything, limits.COLLIDING_PAIRS))
            except GaveUp as cause:
                raise Declined(f"{cause}, over {limits.COLLIDING_PAIRS:,}") from None
        return self._saturated(job)

    def _saturated(self, job: Job) -> list[Collision]:
        """Asks for a mapping that keeps the known pairs apart and yet merges another, until there is none."""
        twin = LearntLowering(replace(self.task, pins=(), constraints=(), annotated=()))
        twin.derived += map(twin.avoiding, self.harmful())
        search = Search(twin)
        search.encoder.require(self._some_worlds_collide())
        while (mapping := search.candidate()) is not None:
            job.progress(f"finding the pairs of worlds that must stay apart: {len(twin.pairs):,} so far")
            pair = self._collision(mapping)
            if pair is None:
                raise EngineError("a solver gave worlds that do not check; please report this input")
            twin.learn_pair(pair)
        return list(twin.pairs)

    def _some_worlds_collide(self) -> list[Expr]:
        """The conditions that two unknown worlds of the support get one prediction, and differ in a label."""
        knowledge, layout = self.knowledge, self.layout
        worlds = [shifted(layout.slots, len(self.outputs) + start) for start in (0, len(layout.slots))]
        first, second = (dict(enumerate(map(ops.var, world))) for world in worlds)
        alike = [ops.eq(*[layout.predict_any(world, slot) for world in worlds]) for slot in first]
        in_support = [substitute([knowledge.condition], world)[0] for world in (first, second)]
        differ = ops.or_(*map(ops.ne, first.values(), second.values()))
        labels_differ = map(ops.and_, knowledge.mistakes(first, second), substitute(knowledge.whens, second))
        return [*alike, *in_support, differ, ops.or_(*labels_differ)]


def _loss(table: str, values: Sequence[Value], numbers: Sequence[int]) -> str:
    blocks: dict[int, list[Value]] = {}
    for number, value in zip(numbers, values, strict=True):
        blocks.setdefault(number, []).append(value)
    if len(blocks) == 1:
        return f"{table} altogether"
    merged = "; ".join(first_few(block) for block in blocks.values() if len(block) > 1)
    return f"the difference between these values of {table}: {merged}"
