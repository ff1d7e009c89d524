"""The lowering of a Task with a learnt label layer. Each constraint keeps two worlds of different labels apart."""

from __future__ import annotations

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import replace
from functools import cached_property
from itertools import combinations, filterfalse

from rs_sat import limits
from rs_sat.errors import Declined, EngineError, GaveUp
from rs_sat.lowering.acceptable import Acceptable
from rs_sat.lowering.checker import Checker
from rs_sat.lowering.learnt.collisions import AmongRows, Collisions, Kernel, Pair, collisions_for
from rs_sat.lowering.learnt.merges import Merge, Merges
from rs_sat.lowering.lowering import Lowering
from rs_sat.lowering.search import Search
from rs_sat.lowering.supervision import takes
from rs_sat.lowering.task import TaskLowering
from rs_sat.model import ops
from rs_sat.model.expr import Expr, Value, shifted
from rs_sat.model.names import first_few
from rs_sat.model.problem import Assignment
from rs_sat.model.rewrite import substitute
from rs_sat.model.task import Task, World
from rs_sat.runtime.job import Job

_NO_RULES = "with a learnt label layer, no world has a label of its own to keep"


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


class LearntLowering(TaskLowering):
    """The table of the layer is never made. A valid mapping that is one-to-one is a renaming, and no shortcut."""

    features = frozenset(
        {"learnt", "per-slot", "rewired", "permuted", "bijective"}
        | {"support", "labelled", "when", "annotated", "pins", "constraints"}
    )
    predicts_unseen_worlds = False

    def __init__(self, task: Task) -> None:
        super().__init__(task, on_demand=True)
        self.pairs: dict[Pair, None] = {}  # those that `learnt` keeps apart
        self._unequal: dict[tuple[int, *tuple[Value, ...]], Expr] = {}  # that a slot keeps two values apart
        layout = self.layout
        wirings = [] if layout.tables else list(layout.by_type.values())  # under `permuted` they are always one-to-one
        self.groups = [*wirings, *[list(layout.entries[users[0]].values()) for users in layout.tables.values()]]
        self.complete = self.whole = task.mappings == "bijective"

    def _learn_equations(self, rows: Sequence[World]) -> None:
        """No single row has to keep its label."""

    @cached_property
    def checker(self) -> Checker:
        raise Declined(_NO_RULES)

    def keeping(self, world: World) -> Expr:
        raise Declined(_NO_RULES)

    @cached_property
    def collisions(self) -> Collisions:
        return collisions_for(self.knowledge)

    @cached_property
    def merges(self) -> Merges:
        return Merges(self.knowledge, self.layout, self.fits, self.collisions)

    # Checking mappings

    def kernel(self, mapping: Assignment) -> Kernel:
        """What a mapping merges, by the slot whose true value is lost."""
        layout = self.layout
        kernel = {slot.index: [0] * len(slot.domain) for slot in layout.slots}
        for slot, source in enumerate(layout.sources(mapping)):
            numbers: dict[Value, int] = {}
            blocks = [numbers.setdefault(mapping[entry], len(numbers)) for entry in layout.entries[slot].values()]
            if len(numbers) < len(blocks):
                kernel[source] = blocks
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
        return Lowering.is_valid(self, mapping) and self.fits(self.kernel(mapping))

    def accepts(self, values: Assignment) -> bool:
        Lowering.accepts(self, values)
        if (pair := self.collisions.find(self.kernel(values))) is not None:
            self.learn_pair(pair)
        return pair is None

    def objection(self, mapping: Assignment) -> Expr | None:
        return None if (pair := self.collisions.find(self.kernel(mapping))) is None else self.apart(pair)

    def collision_without(self, slots: Iterable[int]) -> Pair | None:
        """Two worlds of different labels that differ in these slots alone."""
        return self.collisions.find({slot: [0] * len(self.layout.slots[slot].domain) for slot in slots})

    def losing(self, slot: int) -> Expr:
        """The condition that no prediction depends on this slot."""
        layout, ignored = self.layout, []
        for reader in layout.readable(slot):
            entries = list(map(layout.output, layout.entries[reader].values()))
            constant = ops.and_(*map(ops.eq, entries, entries[1:])) if entries else ops.FALSE
            reads = takes(self.outputs[reader], layout.slots[slot].name) if layout.rewires else ops.TRUE
            ignored.append(ops.implies(reads, constant))
        return ops.and_(*ignored) if len(layout.slots[slot].domain) > 1 else ops.TRUE

    def losses(self, mapping: Assignment) -> tuple[str, ...]:
        slots, found = self.layout.slots, {}
        for slot, numbers in self.kernel(mapping).items():
            name = next(name for name, users in self.merges.users.items() if slot in users)
            blocks: dict[int, list[Value]] = {}
            for number, value in zip(numbers, slots[slot].domain, strict=True):
                blocks.setdefault(number, []).append(value)
            merged = "; ".join(first_few(block) for block in blocks.values() if len(block) > 1)
            found[name] = (
                f"{name} altogether" if len(blocks) == 1 else f"the difference between these values of {name}: {merged}"
            )
        return tuple(found.values())

    # The nearest shortcuts

    @property
    def single_changes_decide(self) -> bool:
        """Whether any shortcut implies one that changes a single output, since the rest can be put back one by one."""
        restricted = self.task.architecture == "permuted" and bool(self.task.pins or self.task.annotated)
        return not (self.task.constraints or restricted)

    def _single_changes(self) -> Iterator[tuple[int, Value]]:
        """The outputs that can make a harmless merge by taking another concept, each with such a concept."""
        layout, intended = self.layout, self.intended
        for table, first, second in self.merges.each_harmless():
            slot = self.merges.users[table][0]
            if layout.tables:
                start = min(layout.entries[slot].values())
                changes = [(start + second, intended[start + first]), (start + first, intended[start + second])]
            else:
                changes = [(slot, intended[peer]) for peer in layout.peers[slot] if peer != slot]
            yield from (change for change in changes if not self.broken(self._changed(*change)))

    def nearest_shortcut(self) -> Assignment | None:
        """A shortcut that changes one output, if there is one."""
        for output, concept in () if self.task.mappings == "bijective" else self._single_changes():
            return self._changed(output, concept)
        return None

    def changeable_outputs(self) -> set[int]:
        """The outputs that some shortcut changes alone."""
        return set() if self.task.mappings == "bijective" else {output for output, _ in self._single_changes()}

    def _changed(self, output: int, concept: Value) -> Assignment:
        return (*self.intended[:output], concept, *self.intended[output + 1 :])

    # Learning every constraint

    def apart(self, pair: Pair) -> Expr:
        """The condition that these two worlds get different predictions."""
        (first, second), predict = pair, self.layout.predict
        if self.layout.rewires:
            return ops.or_(*[ops.ne(predict(first, slot), predict(second, slot)) for slot in range(len(first))])
        differences = [(slot, *values) for slot, values in enumerate(zip(*pair, strict=True)) if values[0] != values[1]]
        for key in filterfalse(self._unequal.__contains__, differences):
            self._unequal[key] = ops.ne(predict(first, key[0]), predict(second, key[0]))
        return ops.or_(*map(self._unequal.__getitem__, differences))

    def learn_pair(self, pair: Pair) -> None:
        if pair in self.pairs:
            raise EngineError("a solver gave a mapping that merges worlds it was given; please report this input")
        self.pairs[pair] = None
        self.learnt.append(self.apart(pair))

    def learn_everything(self, job: Job) -> bool:
        """What is harmful by itself is ruled out first. Only harmless merges can then add up to a collision."""
        if not self.complete:
            job.progress("finding the pairs of worlds that must stay apart")
            self.learnt += map(self.avoiding, self.harmful())
            for pair in self.joint_collisions(job):
                if pair not in self.pairs:
                    self.learn_pair(pair)
            self.complete = self.whole = True
        return True

    def harmful(self) -> Iterator[Merge]:
        merges = self.merges
        harmless, blocks = set(merges.harmless), merges.joined(merges.harmless)
        for table in merges.users:
            numbers = blocks.get(table, range(merges.size(table)))
            for first, second in combinations(range(len(numbers)), 2) if self.layout.tables else [(0, 0)]:
                implied = merges.independent and first != second and numbers[first] == numbers[second]
                if not implied and (merge := Merge(table, first, second)) not in harmless:
                    yield merge

    def avoiding(self, merge: Merge) -> Expr:
        layout, slot = self.layout, self.merges.users[merge.table][0]
        reading = {peer: takes(self.outputs[peer], merge.table) for peer in layout.peers[slot] if layout.rewires}
        if not layout.tables:
            return ops.or_(*reading.values())

        def kept_by(reader: int) -> Expr:
            start = min(layout.entries[reader].values())
            return ops.ne(layout.output(start + merge.first), layout.output(start + merge.second))

        return ops.and_(*[ops.implies(reads, kept_by(peer)) for peer, reads in reading.items()] or [kept_by(slot)])

    def joint_collisions(self, job: Job) -> Sequence[Pair]:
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

    def _saturated(self, job: Job) -> list[Pair]:
        """Asks for a mapping that keeps the known pairs apart and yet merges another, until there is none."""
        twin = LearntLowering(replace(self.task, pins=(), constraints=(), annotated=()))
        twin.learnt += map(twin.avoiding, self.harmful())
        knowledge, layout, search = self.knowledge, self.layout, Search(twin)
        worlds = [shifted(layout.slots, len(self.outputs) + start) for start in (0, len(layout.slots))]
        first, second = (dict(enumerate(map(ops.var, world))) for world in worlds)
        alike = [ops.eq(*[layout.predict_any(world, slot) for world in worlds]) for slot in first]
        inside = [substitute([knowledge.condition], world)[0] for world in (first, second)]
        differ = ops.or_(*map(ops.ne, first.values(), second.values()))
        mistakes = map(ops.and_, knowledge.mistakes(first, second), substitute(knowledge.whens, second))
        search.encoder.require([*alike, *inside, differ, ops.or_(*mistakes)])
        while (mapping := search.candidate()) is not None:
            job.progress(f"finding the pairs of worlds that must stay apart: {len(twin.pairs):,} so far")
            if (pair := self.collisions.find(self.kernel(mapping))) is None:
                raise EngineError("a solver gave worlds that do not check; please report this input")
            twin.learn_pair(pair)
        return list(twin.pairs)
