"""Traces are unrolled on demand, whenever a candidate mislabels one."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property
from itertools import product
from typing import ClassVar

from rs_sat import tuning
from rs_sat.errors import EngineError
from rs_sat.lowering.lowering import Mislabelled
from rs_sat.lowering.slots import SlotLowering
from rs_sat.lowering.tolerance.totals import row_totals
from rs_sat.model import ops
from rs_sat.model.evaluate import Evaluator
from rs_sat.model.expr import Expr, Value
from rs_sat.model.features import TOLERANCE
from rs_sat.model.problem import Assignment
from rs_sat.model.rewrite import substitute
from rs_sat.model.task import Task, World
from rs_sat.model.traces import Output, Pair, Trace
from rs_sat.sat.combinations import combinations


@dataclass(frozen=True)
class MislabelledTrace(Mislabelled):
    """Each slot is named with its step, counted from 0, as in `at[2]`."""

    noun: ClassVar[str] = "trace"


class TraceLowering(SlotLowering):
    """What is derived is that the `learnt` traces have at most `most_errors` label errors between them."""

    features = TOLERANCE | {"traces", "per-slot", "rewired", "permuted", "bijective", "support", "pins", "constraints"}
    predicts_unseen_worlds = True

    def __init__(self, task: Task, most_errors: int | None = None) -> None:
        super().__init__(task)
        assert task.traces is not None
        self.traces, self.automaton = task.traces, task.traces.automaton
        self.listed = None if task.traces.listed is None else sorted(task.traces.listed, key=lambda t: len(t.steps))
        if most_errors is None:
            most_errors = sum(row_totals(task)[1:]) if self.listed else 0
        self.most_errors, self.learnt = most_errors, dict[Trace, Expr]()
        self._evaluate_letter = Evaluator([self.automaton.letter.expr])
        self._letters: dict[World, int] = {}
        self._read: dict[World, Expr] = {}
        self._demands: dict[Trace, dict[int, Output]] = {}

    def letter(self, world: World) -> int:
        if world not in self._letters:
            self._letters[world] = int(self._evaluate_letter(world)[0])
        return self._letters[world]

    def read_letter(self, world: World) -> Expr:
        """The letter of the predicted world, as an expression over the outputs."""
        if world not in self._read:
            predicted = {slot: self.layout.predict(world, slot) for slot in range(len(world))}
            self._read[world] = substitute([self.automaton.letter.expr], predicted)[0]
        return self._read[world]

    def _demand(self, trace: Trace) -> dict[int, Output]:
        if trace not in self._demands:
            self._demands[trace] = self.traces.demand(trace, list(map(self.letter, trace.steps)))
        return self._demands[trace]

    def keeping(self, trace: Trace) -> Expr:
        """The condition that the trace keeps its labels."""
        moves, outputs, demand = self.automaton.moves, self.automaton.outputs, self._demand(trace)
        reached = [{0}]
        for step in range(len(trace.steps)):
            targets = {target for state in reached[-1] for target in moves[state]}
            reached.append({state for state in targets if demand.get(step, outputs[state]) == outputs[state]})
        kept = dict.fromkeys(reached.pop(), ops.TRUE)
        for world, states in zip(reversed(trace.steps), reversed(reached), strict=True):
            letter = self.read_letter(world)
            kept = {state: _by_letter(letter, [kept.get(to, ops.FALSE) for to in moves[state]]) for state in states}
        return kept[0]

    def learn(self, traces: Sequence[Trace]) -> None:
        new = {trace: self.keeping(trace) for trace in traces if trace not in self.learnt}
        self.learnt |= new
        if self.most_errors == 0:
            self.derived += new.values()
        elif new:
            errors = ops.linear([(trace.rows, ops.not_(kept)) for trace, kept in self.learnt.items()])
            self.derived.append(ops.le(errors, ops.const(self.most_errors)))

    # Checking mappings

    def mislabels(self, mapping: Assignment, trace: Trace) -> bool:
        demand, apply = self._demand(trace), self.layout.apply
        outputs = self.automaton.run(self.letter(apply(mapping, world)) for world in trace.steps)
        return any(demand.get(step, output) != output for step, output in enumerate(outputs))

    def mislabelled(self, mapping: Assignment) -> Iterator[Trace]:
        """The listed traces that the mapping gets wrong, short ones first. Of all traces it gives a shortest only."""
        if self.listed is None:
            return filter(None, [self.shortest_mistake(mapping)])
        return (trace for trace in self.listed if self.mislabels(mapping, trace))

    def _too_many(self, mapping: Assignment) -> list[Trace]:
        """Mislabelled traces that have more errors than are allowed, if there are such."""
        found, errors = [], 0
        for trace in self.mislabelled(mapping):
            found.append(trace)
            errors += trace.rows
            if errors > 2 * self.most_errors:  # some to spare, so that fewer rounds are needed
                break
        return found if errors > self.most_errors else []

    @cached_property
    def few_worlds(self) -> list[World] | None:
        few = self.task.world_total <= tuning.TRACE_WORLDS
        return list(product(*[slot.domain for slot in self.task.slots])) if few else None

    def pairs(self, mapping: Assignment) -> dict[Pair, World]:
        """Each pair of a true and a read letter that the mapping has, with a world that shows it."""
        if self.few_worlds:
            apply = self.layout.apply
            return {(self.letter(w), self.letter(apply(mapping, w))): w for w in reversed(self.few_worlds)}
        letter = self.automaton.letter.expr
        both = combinations(self.task.slots, [letter, *substitute([letter], self.layout.image(mapping))])
        return {(int(true), int(read)): world for (true, read), world in both}

    def shortest_mistake(self, mapping: Assignment) -> Trace | None:
        """Among the traces of every length."""
        pairs = self.pairs(mapping)
        run = self.automaton.parting(list(pairs))
        return None if run is None else Trace(tuple([pairs[pair] for pair in run]))

    def is_valid(self, mapping: Assignment) -> bool:
        return super().is_valid(mapping) and not self._too_many(mapping)

    def accepts(self, values: Assignment) -> bool:
        super().accepts(values)
        wrong = self._too_many(values)
        if wrong and (self.complete or all(trace in self.learnt for trace in wrong)):
            raise EngineError("a solver gave a mapping that mislabels a trace it was given; please report this input")
        self.learn(wrong)
        return not wrong

    def any_mistake(self, mapping: Assignment) -> Mislabelled | None:
        trace = self.shortest_mistake(mapping)
        return None if trace is None else self.described(mapping, trace)

    def described(self, mapping: Assignment, trace: Trace) -> Mislabelled:
        both = trace.steps, [self.layout.apply(mapping, world) for world in trace.steps]
        return MislabelledTrace(*map(self.by_name, both), *map(self.labels_of, both))

    def by_name(self, steps: Sequence[World]) -> dict[str, Value]:
        slots = self.task.slots
        return {f"{slot.name}[{step}]": world[slot.index] for step, world in enumerate(steps) for slot in slots}

    def labels_of(self, steps: Sequence[World]) -> dict[str, Value]:
        *_, output = self.automaton.run(map(self.letter, steps))
        return dict(zip(self.automaton.names, output, strict=True))


def _by_letter(letter: Expr, options: Sequence[Expr]) -> Expr:
    letters: dict[Expr, list[int]] = {}
    for number, option in enumerate(options):
        letters.setdefault(option, []).append(number)
    if len(letters) == 1:
        return options[0]
    return ops.and_(*[ops.implies(ops.member(letter, numbers), option) for option, numbers in letters.items()])
