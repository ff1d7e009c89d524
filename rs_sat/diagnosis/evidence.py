"""How many predictions speak for each concept of each output."""

from __future__ import annotations

from collections import Counter, defaultdict
from collections.abc import Sequence

from rs_sat.backends.optimise import heaviest
from rs_sat.encode import unary
from rs_sat.encode.cnf import Cnf
from rs_sat.joint.window import Window
from rs_sat.model.expr import Value
from rs_sat.model.findings import Predictions
from rs_sat.model.problem import Assignment
from rs_sat.model.task import World, world_name
from rs_sat.task.space import Space, TaskSpace

Votes = dict[Value, float]


class Evidence:
    """`votes` has one entry for each output. If `exclusive`, a prediction gave its vote to just one concept."""

    def __init__(self, space: Space, predictions: Predictions) -> None:
        self.space, self.pairs = space, predictions.worlds
        self._output = {output.name: output.index for output in space.outputs}
        self.votes: list[Votes] = [defaultdict(float) for _ in space.outputs]
        self.exclusive = not (self.pairs and isinstance(space, TaskSpace) and space.layout.rewires)
        for (name, concept), times in predictions.cells.items():
            self.votes[self._output[name]][concept] += times
        if isinstance(space, Window):
            self.pairs = {pair: times for pair, times in self.pairs.items() if world_name(pair[0]) in self._output}
            for (true, predicted), times in self.pairs.items():
                self.votes[self._output[world_name(true)]][world_name(predicted)] += times
        elif isinstance(space, TaskSpace) and self.pairs:
            self._from_worlds(space)

    def _from_worlds(self, space: TaskSpace) -> None:
        layout, slots = space.layout, space.task.slots
        sources: Sequence[int] = range(len(slots))
        if layout.rewires:
            for slot, peers in enumerate(layout.peers):
                for peer in peers:
                    self.votes[slot][slots[peer].name] = self._fit(peer, slot, bool(layout.tables))
        if layout.rewires and layout.tables:
            sources = layout.sources(_matched(space, self.votes))
        for slot, source in enumerate(sources) if layout.tables else ():
            for (true, predicted), times in self._confusion(source, slot).items():
                self.votes[layout.entries[slot][true]][predicted] += times

    def _confusion(self, source: int, slot: int) -> dict[tuple[Value, Value], float]:
        cells: dict[tuple[Value, Value], float] = defaultdict(float)
        for (true, predicted), times in self.pairs.items():
            cells[true[source], predicted[slot]] += times
        return cells

    def _fit(self, source: int, slot: int, through_table: bool) -> float:
        """How many predictions of a slot are explained if it reads this source."""
        best: Counter[Value] = Counter()
        for (true, predicted), times in self._confusion(source, slot).items():
            if through_table or true == predicted:
                best[true] = max(best[true], times)  # type: ignore[assignment]
        return sum(best.values())

    def leaders(self, output: int) -> list[Value]:
        """The concepts with the most votes, in the order of the domain; none if the output was never seen."""
        votes = self.votes[output]
        most = max(votes.values(), default=0)
        return [c for c in self.space.outputs[output].domain if most and votes.get(c, 0) >= most * (1 - 1e-9)]

    def predicted(self, mapping: Assignment, world: World) -> World:
        if isinstance(self.space, Window):
            return self.space.world_named[str(mapping[self._output[world_name(world)]])]
        assert isinstance(self.space, TaskSpace)
        return self.space.layout.apply(mapping, world)

    def unexplained(self, mapping: Assignment) -> float:
        """The share of the predictions that a mapping does not give."""
        if self.pairs:
            missed = sum(times for (true, seen), times in self.pairs.items() if self.predicted(mapping, true) != seen)
            return missed / sum(self.pairs.values())
        total = sum(sum(votes.values()) for votes in self.votes)
        return 1 - sum(votes.get(concept, 0) for votes, concept in zip(self.votes, mapping, strict=True)) / (total or 1)


def _matched(space: TaskSpace, votes: Sequence[Votes]) -> Assignment:
    """The one-to-one wiring with the most votes. Ties go to the intended one. Other slots then lose their votes."""
    cnf, slots = Cnf(), space.task.slots
    reads = [unary.fresh(cnf, space.outputs[slot.index].domain) for slot in slots]
    for group in {tuple(peers) for peers in space.layout.peers}:
        unary.require_distinct(cnf, [reads[slot] for slot in group])
    nudge = 1e-6 * max(max(votes[slot.index].values()) for slot in slots)
    gains = [
        (lit, votes[s.index][name] + nudge * (name == s.name))
        for s in slots
        for name, lit in reads[s.index].equal.items()
    ]
    true = heaviest(cnf, gains, 0)
    wiring = [next(name for name, lit in read.equal.items() if lit in true) for read in reads]
    for slot, name in enumerate(wiring):
        votes[slot].update(dict.fromkeys(votes[slot].keys() - {name}, 0))
    return tuple(wiring)
