"""The labels of a query and their conditions, as they are in training, where the label is bound."""

from __future__ import annotations

import re
from collections.abc import Sequence
from fractions import Fraction
from itertools import pairwise
from typing import Any

from problog.formula import LogicFormula
from problog.logic import And, Constant, Term, is_ground

from rs_sat import tuning
from rs_sat.errors import InputError, Location
from rs_sat.formats.deepproblog.engine import Choice, Doubt, Engine
from rs_sat.formats.deepproblog.graph import Conditions
from rs_sat.formats.deepproblog.program import Program, Query, value_of
from rs_sat.formats.deepproblog.slots import Slots
from rs_sat.lowering.worlds import find_world
from rs_sat.model import ops
from rs_sat.model.expr import Expr, Value
from rs_sat.model.task import world_name

_CLOSE = Fraction(1, 1000)  # numbers this near may be one label to a program's tolerance test
_FLOAT = re.compile(r"-?[0-9]{1,30}(\.[0-9]{1,30})?(e[-+][0-9]{1,3})?")

_Labels = dict[Value, tuple[Term, ...]]


class Grounder:
    def __init__(self, program: Program) -> None:
        self.program, engine = program, Engine(program)
        self.slots = Slots(program)
        self.notes: list[str] = []
        with engine.explaining("while loading the program"):
            self._database = engine.prepare(program.rules)

    def cases(self, query: Query, given: Sequence[Term] | None) -> dict[Value, Expr]:
        """The condition of each label. A ground query has the one label 1."""
        if not query.head.args:
            return self._with_bound_labels(query, {1: ()})
        if given is not None:
            cases = self._with_bound_labels(
                query, {_value(label): label for label in (self._split(query, t) for t in given)}
            )
            self.notes.append(f"Only the labels of --label-values were tried for {query.text}.")
        else:
            cases = self._with_free_label(query)
        return _merged(cases)

    def _with_free_label(self, query: Query) -> dict[Value, Expr]:
        """One grounding gives every label, unless a test met an unbound variable on the way."""
        engine, graph = Engine(self.program), LogicFormula()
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
        labels = self._labels(query, answers, engine.doubted)
        self._record_slots(engine)
        conditions, proofs = Conditions(graph, self._atom), dict[Value, list[Expr]]()
        for label, key in answers:
            proofs.setdefault(_value(label), []).append(conditions(key))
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
        return self._labels(query, answers, strict.doubted)

    def _rechecked(self, query: Query, labels: _Labels, cases: dict[Value, Expr], place: Location) -> dict[Value, Expr]:
        """For a program that asks whether the label is bound, grounds a sample of the labels again, bound.

        If any of those then has another condition, all the labels are grounded again.
        """
        values = list(labels)
        chosen = {
            *values[:: 1 + len(values) // (tuning.REGROUNDED_LABELS + 1)],
            *(value for pair in _close_pairs(values) for value in pair),
        }
        sample = self._with_bound_labels(query, {value: labels[value] for value in values if value in chosen})
        differences = [ops.xor(cases[value], sample[value]) for value in sample]
        if find_world(self.slots.variables, [ops.or_(*differences)]) is not None:
            sample = self._with_bound_labels(query, labels)
        self.notes.append(
            f"{_line(place)} asks whether a variable is bound. {query.text} has {len(labels)} labels when left free, "
            f"and {len(sample)} were checked with the label bound. To bind each, list them with --label-values."
        )
        return cases | sample

    def _with_bound_labels(self, query: Query, labels: _Labels) -> dict[Value, Expr]:
        engine, graph = Engine(self.program), LogicFormula()  # one graph, so that the labels share their subgoals
        found = {v: self._answers(engine, query, query.head.with_args(*label), graph) for v, label in labels.items()}
        self._record_slots(engine)
        conditions = Conditions(graph, self._atom)
        return {value: ops.or_(*[conditions(key) for _, key in answers]) for value, answers in found.items()}

    def _answers(self, engine: Engine, query: Query, goal: Term, graph: Any) -> list[tuple[tuple[Any, ...], int]]:
        with engine.explaining(f"in the query {query.text}"):
            return engine.answers(self._database, goal, graph)

    def _record_slots(self, engine: Engine) -> None:
        self.slots.add(engine.slots)
        if engine.near_miss is not None:
            self.notes.append(
                f"Warning: {_line(engine.near_miss)} matches an integer with an equal float, such as 1 with 1.0, and "
                "in ProbLog they differ. Compare them with =:= if they should agree."
            )

    def _labels(self, query: Query, answers: list[tuple[tuple[Any, ...], int]], place: Location) -> _Labels:
        if not all(is_ground(*label) for label, _ in answers):
            raise self._needs_values_error(query, place)
        return {_value(label): label for label, _ in answers}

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


def _value(label: tuple[Term, ...]) -> Value:
    return value_of(label[0]) if len(label) == 1 else world_name(tuple(map(value_of, label)))


def _line(place: Location) -> str:
    return f"Line {place.line}" if place.line else "A rule"


def number(value: Value) -> Fraction | None:
    """The number that a label spells, if any."""
    return Fraction(value) if isinstance(value, int) or _FLOAT.fullmatch(value) else None


def _close_pairs(values: Sequence[Value]) -> list[tuple[Value, Value]]:
    """Neighbours among the numbers that nearly agree, in ascending order."""
    numbers = sorted(((n, v) for v in values if (n := number(v)) is not None), key=lambda pair: pair[0])
    return [(a, b) for (x, a), (y, b) in pairwise(numbers) if y < x + _CLOSE]


def _merged(cases: dict[Value, Expr]) -> dict[Value, Expr]:
    """Nearly equal numbers with the same proofs are one label, under the shorter spelling."""
    twins = [pair for pair in _close_pairs(list(cases)) if cases[pair[0]] is cases[pair[1]]]
    kept: dict[Value, Value] = {}
    for a, b in twins:
        kept[b], dropped = sorted([kept.get(a, a), b], key=lambda value: len(str(value)))
        del cases[dropped]
    return cases
