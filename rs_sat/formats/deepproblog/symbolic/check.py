"""Holding each run on symbols against ProbLog itself, on a seeded sample of worlds."""

from __future__ import annotations

from collections.abc import Callable, Collection, Iterator, Mapping, Sequence
from random import Random
from typing import Any

from problog.formula import LogicFormula
from problog.logic import Constant, Term

from rs_sat import tuning
from rs_sat.errors import GaveUp, InputError
from rs_sat.formats.deepproblog.graph import Conditions
from rs_sat.formats.deepproblog.labels import label_of
from rs_sat.formats.deepproblog.one_world import Positions, WorldEngine
from rs_sat.formats.deepproblog.program import Program, Query
from rs_sat.formats.deepproblog.symbolic.interpreter import Answer, Interpreter
from rs_sat.formats.deepproblog.symbolic.terms import constant, replaced, symbols_in
from rs_sat.formats.deepproblog.symbolic.values import Table
from rs_sat.model import ops
from rs_sat.model.evaluate import Evaluator, evaluate
from rs_sat.model.expr import Expr, Value

_LABELS_TRIED = 2  # in each world, of those that should hold and again of those that should not


class _CountingEngine(WorldEngine):
    steps = 0

    def create_context(self, *args: Any, **options: Any) -> Any:
        self.steps += 1
        return super().create_context(*args, **options)


class Check:
    """Each check gives up on a difference, so that ProbLog grounds the query. `failed` then stays true."""

    def __init__(self, program: Program, database: Any, atom: Callable[[Any], Expr]) -> None:
        self.failed = False
        self._database, self._atom = database, atom
        self._engine, self._random = _CountingEngine(program), Random(0)

    def free(self, run: Interpreter, query: Query, answers: Sequence[Answer]) -> None:
        """The answers of the query with its label left free."""
        holding = Evaluator([answer.condition for answer in answers])
        for world in self._worlds(run):
            holds = holding(_values(run, world))
            ours = {_label(answer, run, world) for answer, true in zip(answers, holds, strict=True) if true}
            self._expect(ours == set(map(label_of, self._answers(query, [None] * query.head.arity, world))))

    def bound(self, run: Interpreter, query: Query, conditions: Mapping[tuple[Term, ...], Expr]) -> None:
        """The condition under which the query holds with each of these labels."""
        holding = Evaluator(list(conditions.values()))
        for world in self._worlds(run):
            self._some_labels(query, dict(zip(conditions, holding(_values(run, world)), strict=True)), world)

    def accepted(self, run: Interpreter, query: Query, sets: Table) -> None:
        """The floats that the query accepts as its label in each world."""
        labels = sorted({label for found in sets.options for label in found})
        for world in self._worlds(run):
            ours = _entry(sets, run, world)
            tried = [*sorted(ours), *self._sample(labels)]
            self._some_labels(query, {(Constant(float(label)),): label in ours for label in tried}, world)

    def _some_labels(self, query: Query, truths: Mapping[tuple[Term, ...], object], world: Positions) -> None:
        for expected in (True, False):
            for label in self._sample([label for label, truth in truths.items() if bool(truth) == expected]):
                self._expect(bool(self._answers(query, label, world)) == expected)

    def _sample(self, labels: Sequence[Any]) -> list[Any]:
        return self._random.sample(labels, min(len(labels), _LABELS_TRIED))

    def _worlds(self, run: Interpreter) -> Iterator[Positions]:
        """Distinct worlds, until the steps for this program are used up. Every run gets at least one."""
        seen = set()
        for number in range(tuning.CHECKED_PROLOG_WORLDS):
            draws = [self._random.random() for _ in run.variables]
            if number % 2:  # Slots that agree are rare in a uniform draw, and rules often ask for them.
                draws = self._random.choices(draws[:2], k=len(draws))
            positions = tuple(int(draw * len(v.domain)) for draw, v in zip(draws, run.variables.values(), strict=True))
            if positions not in seen:
                seen.add(positions)
                yield dict(zip(run.variables, positions, strict=True))
            if self._engine.steps > tuning.CHECKED_PROLOG_STEPS:
                return

    def _answers(self, query: Query, label: Collection[Term | None], world: Positions) -> list[tuple[Any, ...]]:
        self._engine.world, graph = world, LogicFormula()
        try:
            with self._engine.explaining(f"in the query {query.text}"):
                answers = self._engine.answers(self._database, query.head.with_args(*label), graph)
        except InputError:  # Grounding meets the same error, and reports it.
            self.failed = True
            raise GaveUp from None
        condition = Conditions(graph, self._atom)
        return [args for args, key in answers if condition(key) is ops.TRUE]

    def _expect(self, agreed: bool) -> None:
        if not agreed:
            self.failed = True
            raise GaveUp


def _values(run: Interpreter, world: Positions) -> list[Value]:
    return [variable.domain[world[slot]] for slot, variable in run.variables.items()]


def _entry(value: Expr | Table, run: Interpreter, world: Positions) -> Any:
    if isinstance(value, Expr):
        return evaluate(value, _values(run, world))
    positions = {variable: world[slot] for slot, variable in run.variables.items()}
    return value.options[value.codes[tuple(positions[variable] for variable in value.variables)]]


def _label(answer: Answer, run: Interpreter, world: Positions) -> Value:
    values = {symbol: constant(_entry(symbol.meaning, run, world)) for symbol in symbols_in(answer.args)}
    return label_of([replaced(arg, values) for arg in answer.args])
