"""The labels of a query and their conditions, as they are in training, where the label is bound.

Each query is first run on symbols. Where that gives up or fails its check, ProbLog grounds it value by value.
"""

from __future__ import annotations

from collections.abc import Sequence
from contextlib import suppress
from functools import partial
from math import inf
from typing import Any

from problog.formula import LogicFormula
from problog.logic import And, Constant, Term, is_ground

from rs_sat import tuning
from rs_sat.diagrams.budget import Budget
from rs_sat.errors import GaveUp, InputError, Location
from rs_sat.formats.deepproblog.engine import Choice, Doubt, Engine, Slot
from rs_sat.formats.deepproblog.graph import Conditions
from rs_sat.formats.deepproblog.labels import close_pairs, label_of, needless_twins
from rs_sat.formats.deepproblog.program import Program, Query
from rs_sat.formats.deepproblog.slots import Slots
from rs_sat.formats.deepproblog.symbolic.answers import (
    Computed,
    accepted_sets,
    as_integer,
    as_table,
    by_values,
    label_sets,
)
from rs_sat.formats.deepproblog.symbolic.check import Check
from rs_sat.formats.deepproblog.symbolic.interpreter import Answer, Interpreter
from rs_sat.formats.deepproblog.symbolic.structured import by_constants, has_too_many_values
from rs_sat.formats.deepproblog.symbolic.terms import symbols_in
from rs_sat.lowering.worlds import find_world
from rs_sat.model import ops
from rs_sat.model.assumptions import Assumption
from rs_sat.model.expr import Expr, Value
from rs_sat.model.rewrite import substitute

_Answers = list[tuple[Any, ...]]
_Labels = dict[Value, tuple[Term, ...]]


class Grounder:
    """Gives up once ProbLog has taken the given number of steps in grounding whole queries."""

    def __init__(self, program: Program, steps: float = inf, on_symbols: bool = True) -> None:
        self._steps, self._on_symbols = Budget(steps), on_symbols
        self.program, engine = program, Engine(program)
        self.slots = Slots(program)
        self.notes: list[str] = []
        self.open: list[Assumption] = []
        with engine.explaining("while loading the program"):
            self._database = engine.prepare(program.rules)
        self._check = Check(program, self._database, self._atom)
        self._free_runs: dict[str, tuple[Interpreter, list[Answer]] | None] = {}

    def computed(self, query: Query) -> Computed | None:
        """The label as one expression, if the rules compute it from the networks' values with no chance involved."""
        if not query.head.args or not (free := self._free_run(query)):
            return None
        run, answers = free
        chance = any(self.program.networks[slot.network].chance for slot in run.variables)
        if chance or not symbols_in(arg for answer in answers for arg in answer.args):
            return None
        with suppress(GaveUp):
            if run.engine.doubt:
                sets = accepted_sets(run, query, label_sets(answers, run.budget))
                self._check.accepted(run, query, sets)
                label = as_table(sets, query, self.notes)
                self.notes.append(
                    f"{_line(run.engine.doubted)} asks whether a variable is bound. Every label that {query.text} has "
                    "when left free was checked with the label bound. To try others, list them with --label-values."
                )
            else:
                label = as_integer(run, answers) or self._as_names(query, run, answers)
            return label.rewritten(partial(self._adopted, run))
        return None

    def _as_names(self, query: Query, run: Interpreter, answers: Sequence[Answer]) -> Computed:
        """A table of the answers. Where no limit on the steps lets the caller do better, a large one is taken apart."""
        try:
            return as_table(label_sets(answers, run.budget), query, self.notes)
        except GaveUp:
            is_last_resort = self._steps.left == inf and has_too_many_values(answers)
            if not (is_last_resort and (label := by_constants(run, answers))):
                raise
        self.notes.append(f"{query.text} has too many answers to name, so each constant in its answer is a label.")
        return label

    def cases(self, query: Query, given: Sequence[Term] | None) -> dict[Value, Expr]:
        """The condition of each label. A ground query has the one label 1."""
        if not query.head.args:
            return self._with_bound_labels(query, {1: ()})
        if given is not None:
            cases = self._with_bound_labels(
                query, {label_of(label): label for label in (self._split(query, t) for t in given)}
            )
            self.notes.append(f"Only the labels of --label-values were tried for {query.text}.")
        else:
            cases = self._with_free_label(query)
        dropped = needless_twins(cases)
        return {value: condition for value, condition in cases.items() if value not in dropped}

    def _free_run(self, query: Query) -> tuple[Interpreter, list[Answer]] | None:
        if self._on_symbols and not self._check.failed and query.text not in self._free_runs:
            self._free_runs[query.text], run = None, Interpreter(self.program, self._database, free=True)
            with suppress(GaveUp):
                answers = run.answers(query.head.with_args(*[None] * query.head.arity))
                if all(is_ground(*answer.args) for answer in answers):
                    self._check.free(run, query, answers)
                    self._free_runs[query.text] = run, answers
        return None if self._check.failed else self._free_runs.get(query.text)

    def _adopted(self, run: Interpreter, expressions: Sequence[Expr]) -> list[Expr]:
        """The expressions of a run on symbols, over the slots. One that no world calls may have any value."""
        called = run.called_slots()
        self._record(called, run.engine)
        slots = {
            variable.index: ops.var(self.slots[slot]) if slot in called else ops.const(variable.domain[0])
            for slot, variable in run.variables.items()
        }
        return substitute(expressions, slots)

    def _with_free_label(self, query: Query) -> dict[Value, Expr]:
        """One grounding gives every label, unless a test met an unbound variable on the way."""
        if free := self._free_run(query):
            with suppress(GaveUp):
                run, found = free[0], by_values(free[1], free[0].budget)
                conditions = self._adopted(run, [condition for _, condition in found])
                return self._gathered(query, [label for label, _ in found], conditions, run.engine)
        engine, graph = Engine(self.program, steps=self._steps), LogicFormula()
        try:
            answers = self._answers(engine, query, query.head, graph)
        except InputError as error:
            if engine.doubt < Doubt.TEST:
                if "bind the arguments" in error.message:
                    error = InputError(f"{error.message}, or list the labels with --label-values", error.location)
                raise error from None
            answers = []
        if engine.doubt >= Doubt.TEST:
            return self._with_bound_labels(query, self._candidates(query, engine))
        self._record(engine.slots, engine)
        conditions = list(map(Conditions(graph, self._atom), [key for _, key in answers]))
        return self._gathered(query, [label for label, _ in answers], conditions, engine)

    def _gathered(self, query: Query, answers: _Answers, conditions: list[Expr], engine: Engine) -> dict[Value, Expr]:
        labels, proofs = self._labels(query, answers, engine.doubted), dict[Value, list[Expr]]()
        for label, condition in zip(answers, conditions, strict=True):
            proofs.setdefault(label_of(label), []).append(condition)
        cases = {value: ops.or_(*found) for value, found in proofs.items()}
        return self._rechecked(query, labels, cases, engine.doubted) if engine.doubt else cases

    def _candidates(self, query: Query, strict: Engine) -> _Labels:
        engine, answers = Engine(self.program, lenient=True), []
        try:
            if strict.doubt < Doubt.BLIND:
                answers = self._answers(engine, query, query.head, LogicFormula())
        except InputError as error:
            remedy = "if that comes from the unbound label, list the labels with --label-values"
            raise InputError(f"{error.message} ({remedy})", error.location) from None
        if Doubt.BLIND in (strict.doubt, engine.doubt):
            raise self._needs_values_error(query, max(strict, engine, key=lambda each: each.doubt).doubted)
        return self._labels(query, [label for label, _ in answers], strict.doubted)

    def _rechecked(self, query: Query, labels: _Labels, cases: dict[Value, Expr], place: Location) -> dict[Value, Expr]:
        """For a program that asks whether the label is bound, grounds a sample of the labels again, bound.

        If any of those then has another condition, all the labels are grounded again.
        """
        values = list(labels)
        chosen = {
            *values[:: 1 + len(values) // (tuning.REGROUNDED_LABELS + 1)],
            *(value for pair in close_pairs(values) for value in pair),
        }
        sample = self._with_bound_labels(query, {value: labels[value] for value in values if value in chosen})
        differences = [ops.xor(cases[value], sample[value]) for value in sample]
        if find_world(self.slots.variables, [ops.or_(*differences)]) is not None:
            sample = self._with_bound_labels(query, labels)
        self.notes.append(
            f"{_line(place)} asks whether a variable is bound. {query.text} has {len(labels)} labels when left free, "
            f"and {len(sample)} were checked with the label bound."
        )
        if len(sample) < len(labels):
            assumed = f"the other labels of {query.text} also hold in the same worlds whether bound or free"
            otherwise = "some of them hold in other worlds when training binds them"
            self.open.append(Assumption(assumed, otherwise, "list the labels with --label-values"))
        return cases | sample

    def _with_bound_labels(self, query: Query, labels: _Labels) -> dict[Value, Expr]:
        if self._on_symbols and not self._check.failed:
            with suppress(GaveUp):
                run = Interpreter(self.program, self._database, free=False)
                proofs = [run.answers(query.head.with_args(*label)) for label in labels.values()]
                holding = [ops.or_(*[answer.condition for answer in answers]) for answers in proofs]
                self._check.bound(run, query, dict(zip(labels.values(), holding, strict=True)))
                return dict(zip(labels, self._adopted(run, holding), strict=True))
        engine, graph = Engine(self.program, steps=self._steps), LogicFormula()  # The labels share their subgoals.
        found = {v: self._answers(engine, query, query.head.with_args(*label), graph) for v, label in labels.items()}
        self._record(engine.slots, engine)
        conditions = Conditions(graph, self._atom)
        return {value: ops.or_(*[conditions(key) for _, key in answers]) for value, answers in found.items()}

    def _answers(self, engine: Engine, query: Query, goal: Term, graph: Any) -> list[tuple[tuple[Any, ...], int]]:
        with engine.explaining(f"in the query {query.text}"):
            return engine.answers(self._database, goal, graph)

    def _record(self, called: dict[Slot, Term], engine: Engine) -> None:
        self.slots.add(called)
        if engine.near_miss is not None:
            self.notes.append(
                f"Warning: {_line(engine.near_miss)} matches an integer with an equal float, such as 1 with 1.0, and "
                "in ProbLog they differ. Compare them with =:= if they should agree."
            )

    def _labels(self, query: Query, answers: _Answers, place: Location) -> _Labels:
        if not all(is_ground(*label) for label in answers):
            raise self._needs_values_error(query, place)
        return {label_of(label): label for label in answers}

    def _needs_values_error(self, query: Query, place: Location) -> InputError:
        cause = f"the program does not compute the label of {query.text}, but tests it or leaves it unbound"
        return InputError(f"{cause}; list the labels, as in --label-values 0..18", place)

    def _split(self, query: Query, term: Term) -> tuple[Term, ...]:
        """A label of several variables is written as a tuple."""
        parts = term.to_list() if query.head.arity > 1 and isinstance(term, And) else [term]
        if len(parts) != query.head.arity:
            message = f"{query.text} has {query.head.arity} variables; give --label-values as tuples, like (0,a),(1,b)"
            raise InputError(message, self.program.place)
        return tuple(parts)

    def _atom(self, node: Any) -> Expr:
        if isinstance(node.identifier, Choice):
            variable = self.slots[node.identifier.slot]
            return ops.table(variable, [int(i == node.identifier.position) for i in range(len(variable.domain))])
        chance = node.probability
        if chance is None or chance is False:  # findall keeps certain facts as atoms
            return ops.const(chance is None)
        if isinstance(chance, Constant) and chance.functor in (0, 1):
            return ops.const(int(chance.functor))
        cause = f"the label depends on chance that is not neural ({chance}), so the slots do not determine it"
        remedy = "remove the choice, set its probability to 0 or 1, or make it a network"
        raise InputError(f"{cause}; {remedy}", self.program.locate(getattr(chance, "location", None)))


def _line(place: Location) -> str:
    return f"Line {place.line}" if place.line else "A rule"
