"""How many predictions speak for each concept of each output."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Iterable, Sequence

import numpy as np

from rs_sat.lowering.joint import JointLowering
from rs_sat.lowering.lowering import Lowering
from rs_sat.lowering.task import TaskLowering
from rs_sat.lowering.tolerance.costs import predicted_places
from rs_sat.model.columns import Column
from rs_sat.model.expr import Value
from rs_sat.model.predictions import Pairs, Predictions
from rs_sat.model.problem import Assignment
from rs_sat.model.task import World, world_name
from rs_sat.sat import unary
from rs_sat.sat.cnf import Cnf
from rs_sat.sat.optimise import heaviest

Votes = dict[Value, float]
_WORLDS_AT_ONCE = 20_000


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
        self.lowering, self.pairs = lowering, predictions.pairs
        self._output = {output.name: output.index for output in lowering.outputs}
        self.votes: list[Votes] = [defaultdict(float) for _ in lowering.outputs]
        self.through: dict[tuple[int, Value], dict[int, Votes]] = {}
        self.wiring: Assignment = ()
        self.exclusive = not (self.pairs and isinstance(lowering, TaskLowering) and lowering.layout.rewires)
        for (name, concept), times in predictions.cells.items():
            self.votes[self._output[name]][concept] += times
        if isinstance(lowering, JointLowering) and self.pairs:
            self.pairs = self.pairs.only(self.pairs.among(lowering.moving))
            self._cells = [(self._output[world_name(true)], world_name(seen)) for true, seen in self.pairs.listed()]
            for (output, concept), times in zip(self._cells, self.pairs.times.tolist(), strict=True):
                self.votes[output][concept] += times
        elif isinstance(lowering, TaskLowering) and self.pairs:
            self._from_worlds(lowering, self.pairs)

    def _from_worlds(self, lowering: TaskLowering, pairs: Pairs) -> None:
        layout, slots = lowering.layout, lowering.task.slots
        for slot, entries in enumerate(layout.entries):
            domain = slots[slot].domain
            for source in layout.peers[slot] if layout.rewires else [slot]:
                name, was, now = slots[source].name, pairs.true[source], pairs.predicted[slot]
                if not layout.tables:
                    self.votes[slot][name] = float(pairs.times[was == now].sum())
                    continue
                table: dict[int, Votes] = defaultdict(lambda: defaultdict(float))
                confusion = np.bincount(was.astype(np.intp) * len(domain) + now, pairs.times)
                for cell in np.flatnonzero(confusion[: len(entries) * len(domain)]).tolist():  # ABSENT has no vote
                    output, concept = entries[domain[cell // len(domain)]], domain[cell % len(domain)]
                    (table if layout.rewires else self.votes)[output][concept] += float(confusion[cell])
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

    def given(self, mapping: Assignment) -> Column:
        """For each of the pairs, whether the mapping gives it."""
        if isinstance(self.lowering, JointLowering):
            return np.array([mapping[output] == concept for output, concept in self._cells], bool)
        assert isinstance(self.lowering, TaskLowering)
        assert self.pairs is not None
        return np.asarray((applied(self.lowering, mapping, self.pairs.true) == self.pairs.predicted).all(axis=0))

    def predicted(self, mapping: Assignment, world: World) -> World:
        if isinstance(self.lowering, JointLowering):
            return self.lowering.world_named[str(mapping[self._output[world_name(world)]])]
        assert isinstance(self.lowering, TaskLowering)
        return self.lowering.layout.apply(mapping, world)

    def unexplained(self, mapping: Assignment) -> float:
        """The share of the predictions that a mapping does not give."""
        if self.pairs:
            return self.pairs.share(~self.given(mapping))
        total = sum(sum(votes.values()) for votes in self.votes)
        outputs = zip(self.votes, mapping, strict=True)
        return sum(times for votes, given in outputs for c, times in votes.items() if c != given) / total


def applied(lowering: TaskLowering, mapping: Assignment, worlds: Column) -> Column:
    """What a mapping makes of worlds. Both have a row of places for each slot."""
    places = [output.domain.index(concept) for output, concept in zip(lowering.outputs, mapping, strict=True)]
    mappings, predicted = np.array([places], np.int32), np.empty_like(worlds)
    for start in range(0, worlds.shape[1], _WORLDS_AT_ONCE):
        part = slice(start, start + _WORLDS_AT_ONCE)
        wide = worlds[:, part].astype(np.int32)  # the number of an output may not fit the type of a place
        for slot in range(len(worlds)):
            predicted[slot, part] = predicted_places(lowering.layout, mappings, wide, slot)[0]
    return predicted


def _matched(lowering: TaskLowering, votes: Sequence[Votes]) -> Assignment:
    """The one-to-one wiring with the most votes. Ties go to the intended one."""
    cnf, slots = Cnf(), lowering.task.slots
    reads = [unary.fresh(cnf, lowering.outputs[slot.index].domain) for slot in slots]
    for group in {tuple(peers) for peers in lowering.layout.peers}:
        unary.require_distinct(cnf, [reads[slot] for slot in group])
    gains = [(lit, votes[s.index][name]) for s in slots for name, lit in reads[s.index].equal.items()]
    true = heaviest(cnf, gains, 0, [reads[slot.index].equal[slot.name] for slot in slots])
    return tuple([next(name for name, lit in read.equal.items() if lit in true) for read in reads])
