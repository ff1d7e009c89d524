"""How many predictions speak for each concept of each output."""

from __future__ import annotations

from abc import ABC, abstractmethod
from collections import defaultdict
from collections.abc import Iterable

from rs_sat.analyses.diagnose.accuracy import holds, keeps_labels
from rs_sat.analyses.diagnose.result import Diagnosis
from rs_sat.lowering.joint import JointLowering
from rs_sat.lowering.lowering import Lowering
from rs_sat.lowering.search import Search
from rs_sat.lowering.slots import SlotLowering
from rs_sat.lowering.tolerance.totals import row_totals
from rs_sat.model import ops
from rs_sat.model.columns import Column
from rs_sat.model.expr import Value
from rs_sat.model.predictions import Pair, Predictions
from rs_sat.model.problem import Assignment
from rs_sat.model.task import World

Votes = dict[Value, float]


def leading(votes: Votes, domain: Iterable[Value]) -> list[Value]:
    """The concepts with the most votes, in the order of the domain; none if the output was never seen."""
    most = max(votes.values(), default=0)
    return [c for c in domain if votes.get(c, 0) >= most * (1 - 1e-12)] if votes else []


class Evidence:
    """`votes` has one entry for each output. If `exclusive`, a prediction gave its vote to just one concept.

    Under `permuted`, what a slot's table got depends on the slot that it reads. `through` then has those votes, by
    slot, source and output, and `votes` has the ones for the wiring last given to `wire`.
    """

    pins_generalise = True  # whether a label for one output says something of more than one world

    def __init__(self, lowering: Lowering, predictions: Predictions) -> None:
        self.lowering, self.pairs = lowering, predictions.pairs
        self._output = {output.name: output.index for output in lowering.outputs}
        self.votes: list[Votes] = [defaultdict(float) for _ in lowering.outputs]
        self.through: dict[tuple[int, Value], dict[int, Votes]] = {}
        self.wiring: Assignment = ()
        self.exclusive = True
        self.notes = list(predictions.notes)
        for (name, concept), times in predictions.cells.items():
            self.votes[self._output[name]][concept] += times

    def wire(self, mapping: Assignment) -> None:
        """Under `permuted`, counts the tables' votes as if the slots were wired as in this mapping."""

    def leaders(self, output: int) -> list[Value]:
        """As `leading`. If the slots compete for sources under `permuted`, the best matching decides."""
        domain = self.lowering.outputs[output].domain
        if output < len(self.wiring) and any(
            self.votes[slot][name] < max(self.votes[slot].values()) * (1 - 1e-12)
            for slot, name in enumerate(self.wiring)
        ):
            return [self.wiring[output]]
        return leading(self.votes[output], domain)

    def unexplained(self, mapping: Assignment) -> float:
        """The share of the predictions that a mapping does not give."""
        total = sum(sum(votes.values()) for votes in self.votes)
        outputs = zip(self.votes, mapping, strict=True)
        return sum(times for votes, given in outputs for c, times in votes.items() if c != given) / total

    def untested(self) -> tuple[str, ...]:
        """What training shows and the predictions do not. The model may have learnt anything there."""
        return tuple([output.name for output in self.lowering.outputs if not self.votes[output.index]])

    def keeps_labels(self, noise: float) -> bool:
        """Whether the predictions have the labels that training demands, except for this share of them."""
        return True

    def with_mistakes(self, result: Diagnosis, mapping: Assignment, valid: bool) -> Diagnosis:
        """Adds the worlds that the mapping mislabels. A Problem has none."""
        return result


class TaskEvidence(Evidence, ABC):
    """Predictions for a Task. They may come as `pairs` of a true and a predicted world."""

    def __init__(self, lowering: SlotLowering | JointLowering, predictions: Predictions) -> None:
        super().__init__(lowering, predictions)
        self.task, self.knowledge = lowering.task, lowering.knowledge
        self.strict = self.task.tolerance is None  # whether a valid mapping has to keep every label

    @abstractmethod
    def given(self, mapping: Assignment) -> Column:
        """For each of the pairs, whether the mapping gives it."""

    @abstractmethod
    def predicted(self, mapping: Assignment, world: World) -> World:
        """What the mapping makes of the world."""

    @abstractmethod
    def giving(self, search: Search, pair: Pair) -> list[int]:
        """The literals that hold if a mapping gives the pair."""

    def unexplained(self, mapping: Assignment) -> float:
        return self.pairs.share(~self.given(mapping)) if self.pairs else super().unexplained(mapping)

    def keeps_labels(self, noise: float) -> bool:
        task, pairs = self.task, self.pairs
        if not pairs:
            return True
        condition = task.condition.expr if task.condition else ops.TRUE
        inside = holds(condition, pairs.true) if task.rows is None else pairs.among(task.rows)
        lost, allowed = inside & ~keeps_labels(self.knowledge, pairs.true, pairs.predicted), noise
        if not self.strict:
            totals = row_totals(task)
            allowed += totals.tolerance / max(totals.rows, 1)
        return pairs.share(lost) <= allowed * pairs.share(inside)
