"""Predictions of a model that reads a world slot by slot, as the layout of its architecture says."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Sequence

import numpy as np

from rs_sat.analyses.diagnose.evidence import TaskEvidence, Votes
from rs_sat.analyses.diagnose.mistakes import applied, with_mistakes
from rs_sat.analyses.diagnose.result import Diagnosis
from rs_sat.lowering.search import Search
from rs_sat.lowering.slots import SlotLowering
from rs_sat.lowering.worlds import unseen_values
from rs_sat.model import ops
from rs_sat.model.columns import Column
from rs_sat.model.predictions import Pair, Pairs, Predictions
from rs_sat.model.problem import Assignment
from rs_sat.model.task import World
from rs_sat.sat import unary
from rs_sat.sat.cnf import Cnf
from rs_sat.sat.optimise import heaviest


class SlotEvidence(TaskEvidence):
    lowering: SlotLowering

    def __init__(self, lowering: SlotLowering, predictions: Predictions) -> None:
        super().__init__(lowering, predictions)
        if self.pairs:
            self.exclusive = not lowering.layout.rewires
            self._from_worlds(lowering, self.pairs)

    def _from_worlds(self, lowering: SlotLowering, pairs: Pairs) -> None:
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
        if self.through:
            self.wiring = mapping[: len(self.lowering.task.slots)]
            tables = {i: votes for read in enumerate(self.wiring) for i, votes in self.through[read].items()}
            self.votes[len(self.wiring) :] = [tables.get(i, {}) for i in range(len(self.wiring), len(self.votes))]

    def given(self, mapping: Assignment) -> Column:
        assert self.pairs is not None
        return np.asarray((applied(self.lowering, mapping, self.pairs.true) == self.pairs.predicted).all(axis=0))

    def predicted(self, mapping: Assignment, world: World) -> World:
        return self.lowering.layout.apply(mapping, world)

    def giving(self, search: Search, pair: Pair) -> list[int]:
        layout, (true, predicted) = self.lowering.layout, pair
        return [
            search.literal(ops.eq(layout.predict(true, slot), ops.const(value))) for slot, value in enumerate(predicted)
        ]

    def untested(self) -> tuple[str, ...]:
        """The values of the support that are the true value of no prediction."""
        layout, outputs = self.lowering.layout, self.lowering.outputs
        if not layout.tables and self.pairs:
            return _values_of_types(self.lowering, self.pairs)
        unseen = {output.index for output in outputs if not self.votes[output.index]}
        if unseen:
            tables = list(layout.tables.values())
            for users, values in zip(tables, unseen_values(self.task, tables), strict=True):
                unseen -= {layout.entries[users[0]][value] for value in values}
        return tuple([outputs[index].name for index in sorted(unseen)])

    def with_mistakes(self, result: Diagnosis, mapping: Assignment, valid: bool) -> Diagnosis:
        return with_mistakes(result, self.lowering, mapping, fits=valid and self.strict)


def _values_of_types(lowering: SlotLowering, pairs: Pairs) -> tuple[str, ...]:
    """Under `rewired` the outputs are slots, and every prediction shows all of those."""
    task, types = lowering.task, lowering.layout.by_type
    names = []
    for (name, slots), outside in zip(types.items(), unseen_values(task, list(types.values())), strict=True):
        domain = task.slots[slots[0]].domain
        covered = {domain[place] for place in np.unique(pairs.true[list(slots)]).tolist()}.union(outside)
        names += [f"{name}({value})" for value in domain if value not in covered]
    return tuple(names)


def _matched(lowering: SlotLowering, votes: Sequence[Votes]) -> Assignment:
    """The one-to-one wiring with the most votes. Ties go to the intended one."""
    cnf, slots = Cnf(), lowering.task.slots
    reads = [unary.fresh(cnf, lowering.outputs[slot.index].domain) for slot in slots]
    for group in {tuple(peers) for peers in lowering.layout.peers}:
        unary.require_distinct(cnf, [reads[slot] for slot in group])
    gains = [(lit, votes[s.index][name]) for s in slots for name, lit in reads[s.index].equal.items()]
    true = heaviest(cnf, gains, 0, [reads[slot.index].equal[slot.name] for slot in slots])
    return tuple([next(name for name, lit in read.equal.items() if lit in true) for read in reads])
