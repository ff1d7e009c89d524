"""How many predictions speak for each concept of each output."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Iterable, Sequence
from operator import itemgetter

from rs_sat.lowering.joint import JointLowering
from rs_sat.lowering.lowering import Lowering
from rs_sat.lowering.task import TaskLowering
from rs_sat.model.expr import Value
from rs_sat.model.predictions import Predictions
from rs_sat.model.problem import Assignment
from rs_sat.model.task import World, world_name
from rs_sat.sat import unary
from rs_sat.sat.cnf import Cnf
from rs_sat.sat.optimise import heaviest

Votes = dict[Value, float]
Pair = tuple[World, World]


def leading(votes: Votes, domain: Iterable[Value]) -> list[Value]:
    """The concepts with the most votes, in the order of the domain; none if the output was never seen."""
    most = max(votes.values(), default=0)
    return [c for c in domain if votes.get(c, 0) >= most * (1 - 1e-12)] if votes else []


class Evidence:
    """`votes` has one entry for each output. If `exclusive`, a prediction gave its vote to just one concept.

    Under `permuted`, what a slot's table got depends on the slot that it reads. `through` then has those votes, by
    slot, source and output, and `votes` has the ones for the wiring last given to `wire`.
    """

    def __init__(self, lowering: Lowering, predictions: Predictions) -> None:
        self.lowering, self.pairs = lowering, predictions.worlds
        self._output = {output.name: output.index for output in lowering.outputs}
        self.votes: list[Votes] = [defaultdict(float) for _ in lowering.outputs]
        self.through: dict[tuple[int, Value], dict[int, Votes]] = {}
        self.wiring: Assignment = ()
        self.exclusive = not (self.pairs and isinstance(lowering, TaskLowering) and lowering.layout.rewires)
        for (name, concept), times in predictions.cells.items():
            self.votes[self._output[name]][concept] += times
        if isinstance(lowering, JointLowering):
            self.pairs = {pair: times for pair, times in self.pairs.items() if world_name(pair[0]) in self._output}
            for (true, predicted), times in self.pairs.items():
                self.votes[self._output[world_name(true)]][world_name(predicted)] += times
        elif isinstance(lowering, TaskLowering) and self.pairs:
            self._from_worlds(lowering)

    def _from_worlds(self, lowering: TaskLowering) -> None:
        layout, slots = lowering.layout, lowering.task.slots
        true, predicted = (list(zip(*map(itemgetter(side), self.pairs), strict=True)) for side in (0, 1))
        for slot, entries in enumerate(layout.entries):
            for source in layout.peers[slot] if layout.rewires else [slot]:
                name, rows = slots[source].name, zip(true[source], predicted[slot], self.pairs.values(), strict=True)
                if not layout.tables:
                    self.votes[slot][name] = sum(times for was, now, times in rows if was == now)
                    continue
                table: dict[int, Votes] = defaultdict(lambda: defaultdict(float))
                for was, now, times in rows:
                    (table if layout.rewires else self.votes)[entries[was]][now] += times
                if layout.rewires:
                    self.through[slot, name] = dict(table)
                    self.votes[slot][name] = sum(max(votes.values()) for votes in table.values())
        if self.through:
            self.wire(_matched(lowering, self.votes))

    def wire(self, mapping: Assignment) -> None:
        """Under `permuted`, counts the tables' votes as if the slots were wired as in this mapping."""
        if self.through and isinstance(self.lowering, TaskLowering):
            self.wiring = mapping[: len(self.lowering.task.slots)]
            tables = {i: votes for read in enumerate(self.wiring) for i, votes in self.through[read].items()}
            self.votes[len(self.wiring) :] = [tables.get(i, {}) for i in range(len(self.wiring), len(self.votes))]

    def leaders(self, output: int) -> list[Value]:
        """As `leading`. If the slots compete for sources under `permuted`, the best matching decides."""
        domain = self.lowering.outputs[output].domain
        if output < len(self.wiring) and any(
            self.votes[slot][name] < max(self.votes[slot].values()) * (1 - 1e-12)
            for slot, name in enumerate(self.wiring)
        ):
            return [self.wiring[output]]
        return leading(self.votes[output], domain)

    def given(self, mapping: Assignment, pairs: Iterable[Pair]) -> list[Pair]:
        """Those of the predictions that a mapping gives."""
        return [pair for pair in pairs if self.predicted(mapping, pair[0]) == pair[1]]

    def predicted(self, mapping: Assignment, world: World) -> World:
        if isinstance(self.lowering, JointLowering):
            return self.lowering.world_named[str(mapping[self._output[world_name(world)]])]
        assert isinstance(self.lowering, TaskLowering)
        return self.lowering.layout.apply(mapping, world)

    def unexplained(self, mapping: Assignment) -> float:
        """The share of the predictions that a mapping does not give."""
        if self.pairs:
            missed = sum(times for (true, seen), times in self.pairs.items() if self.predicted(mapping, true) != seen)
            return missed / sum(self.pairs.values())
        total = sum(sum(votes.values()) for votes in self.votes)
        outputs = zip(self.votes, mapping, strict=True)
        return sum(times for votes, given in outputs for c, times in votes.items() if c != given) / total


def _matched(lowering: TaskLowering, votes: Sequence[Votes]) -> Assignment:
    """The one-to-one wiring with the most votes. Ties go to the intended one."""
    cnf, slots = Cnf(), lowering.task.slots
    reads = [unary.fresh(cnf, lowering.outputs[slot.index].domain) for slot in slots]
    for group in {tuple(peers) for peers in lowering.layout.peers}:
        unary.require_distinct(cnf, [reads[slot] for slot in group])
    gains = [(lit, votes[s.index][name]) for s in slots for name, lit in reads[s.index].equal.items()]
    true = heaviest(cnf, gains, 0, [reads[slot.index].equal[slot.name] for slot in slots])
    return tuple([next(name for name, lit in read.equal.items() if lit in true) for read in reads])
