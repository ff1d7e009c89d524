"""Runs ProbLog's compiled clauses on symbols. Each answer comes with the condition on the slots that derives it.

A goal that has no symbolic meaning here goes to ProbLog itself, once for each value of the symbols in it.
"""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass, field
from itertools import count
from math import inf
from typing import Any, NamedTuple

import numpy as np
from problog.engine_builtin import list_elements
from problog.formula import LogicFormula
from problog.logic import Term, is_ground

from rs_sat import tuning
from rs_sat.diagrams.budget import Budget
from rs_sat.errors import GaveUp, InputError
from rs_sat.formats.deepproblog.engine import TYPE_TESTS, Choice, Doubt, Engine, Slot, arguments_in
from rs_sat.formats.deepproblog.graph import Conditions
from rs_sat.formats.deepproblog.program import Program
from rs_sat.formats.deepproblog.symbolic.arithmetic import ANY_LABEL, COMPARISONS, Arithmetic, Tolerance
from rs_sat.formats.deepproblog.symbolic.terms import (
    Bindings,
    Symbol,
    constant,
    meaning,
    renamed,
    replaced,
    resolved,
    splits,
    symbols_in,
    unify,
    variables_in,
)
from rs_sat.formats.deepproblog.symbolic.values import Table
from rs_sat.lowering.worlds import find_world
from rs_sat.model import ops
from rs_sat.model.expr import Expr, Op, Variable, indices

_FAULT = -1  # The event that ProbLog stops with an error. Any other event is the call of the slot with that index.
_MEMBER_OF_GROUND_LIST = "_lists_memberchk_ground"
_SHALLOW = TYPE_TESTS | {"length", "_lists_ground_list"}  # These do not look at the constants within a term.


class Answer(NamedTuple):
    """`tests` are the comparisons with ANY_LABEL that its proofs have made."""

    args: tuple[Any, ...]
    condition: Expr
    tests: tuple[Table, ...] = ()


class _Proof(NamedTuple):
    """How far one proof of a clause has come."""

    bindings: Bindings
    condition: Expr
    tests: tuple[Table, ...] = ()


class _Outcome(NamedTuple):
    answers: list[Answer]
    events: dict[int, Expr]


@dataclass
class _Frame:
    """A call in progress. A call is run whatever its caller's condition, so it says when each event would happen."""

    clause: int | None = None
    events: dict[int, list[Expr]] = field(default_factory=lambda: defaultdict(list))

    def note(self, proof: _Proof, events: dict[int, Expr]) -> None:
        for event, condition in events.items():
            if condition is not ops.FALSE:
                self.events[event].append(ops.and_(proof.condition, condition))


class Interpreter:
    """With a `free` label it gives up as soon as a test meets an unbound variable, as `Engine` explains."""

    def __init__(self, program: Program, database: Any, free: bool) -> None:
        self.engine, self.budget = Engine(program), Budget(tuning.SYMBOLIC_UNITS)
        self.variables: dict[Slot, Variable] = {}  # These stand in for the slots, which have no names yet.
        self.tolerance: Tolerance | None = None
        self._program, self._database, self._free = program, database, free
        self._arithmetic, self._graph = Arithmetic(self.budget), LogicFormula()
        self._conditions = Conditions(self._graph, self._atom)
        self._outcomes: dict[Any, _Outcome | None] = {}
        self._made: dict[int, set[Expr]] = defaultdict(set)  # by each `is` of the program
        self._fresh = count(1 << 32)
        self._reached: set[int] = set()
        # Each call in progress, with the condition of the proof that made it.
        self._callers: list[tuple[int, Expr]] = []
        self._calls_cut = 0

    def answers(self, goal: Term) -> list[Answer]:
        """The arguments of the goal are ground, or None where they are free."""
        try:
            outcome = self._called(self._database.find(goal), renamed(goal.args))
        except RecursionError:
            raise GaveUp from None
        assert outcome is not None
        for event, condition in outcome.events.items():
            if event not in self._reached and self.possible(condition):
                self._reached.add(event)
        if _FAULT in self._reached:
            raise GaveUp
        return outcome.answers

    def possible(self, condition: Expr) -> bool:
        if not condition.args:
            return condition is not ops.FALSE
        return find_world(list(self.variables.values()), [condition]) is not None

    def called_slots(self) -> dict[Slot, Term]:
        """The slots that some world calls, with their inputs."""
        return {slot: self.engine.slots[slot] for slot, v in self.variables.items() if v.index in self._reached}

    def _called(self, definition: int, args: tuple[Any, ...]) -> _Outcome | None:
        """The outcome of a call of a predicate, or None while that same call is in progress."""
        key = definition, args
        if key in self._outcomes:
            return self._outcomes[key]
        self._outcomes[key] = None
        frame, found, cut_before = _Frame(), defaultdict[Any, list[Expr]](list), self._calls_cut
        clauses = self._database.get_node(definition).children
        for number in list(clauses.find([None if symbols_in([arg]) else arg for arg in args])):
            frame.clause, clause = number, self._database.get_node(number)
            if clause.probability is not None:
                raise GaveUp
            for start in self._unified(_Proof({}, ops.TRUE), args, Answer(clause.args, ops.TRUE)):
                for proof in self._proofs(clause.child, start, frame) if hasattr(clause, "child") else [start]:
                    result = renamed([resolved(arg, proof.bindings) for arg in args])
                    found[result, proof.tests].append(proof.condition)
        answers = [Answer(result, ops.or_(*conditions), tests) for (result, tests), conditions in found.items()]
        events = {event: ops.or_(*conditions) for event, conditions in frame.events.items()}
        outcome = self._outcomes[key] = _Outcome(_joined(answers), events)
        if self._calls_cut > cut_before:  # It holds only under the conditions of these callers.
            del self._outcomes[key]
        return outcome

    def _called_from(self, proof: _Proof, definition: int, args: tuple[Any, ...]) -> _Outcome | None:
        """A recursion on symbols may end only because no world goes on, so a deep call is cut if none makes it."""
        self._callers.append((definition, proof.condition))
        try:
            if proof.condition is not ops.TRUE and self._is_deep(definition) and symbols_in(args):
                self.budget.spend(tuning.RECURSION_CHECK_UNITS)
                if not self.possible(ops.and_(*[condition for _, condition in self._callers])):
                    self._calls_cut += 1
                    return _Outcome([], {})
            return self._called(definition, args)
        finally:
            self._callers.pop()

    def _is_deep(self, definition: int) -> bool:
        return sum(caller == definition for caller, _ in self._callers) > tuning.UNCHECKED_RECURSION

    def _unified(self, proof: _Proof, args: Sequence[Any], answer: Answer) -> Iterator[_Proof]:
        self.budget.spend(40)
        bindings = dict(proof.bindings)
        match = unify(args, answer.args, bindings, self._arithmetic.equal)
        if match is not ops.FALSE:
            yield from _assuming(_Proof(bindings, proof.condition, proof.tests + answer.tests), answer.condition, match)

    def _proofs(self, number: int, proof: _Proof, frame: _Frame) -> Iterator[_Proof]:
        node = self._database.get_node(number)
        kind = type(node).__name__
        if kind == "conj":
            for first in self._proofs(node.children[0], proof, frame):
                yield from self._proofs(node.children[1], first, frame)
        elif kind == "disj":
            for child in node.children:
                yield from self._proofs(child, proof, frame)
        elif kind == "neg":
            yield from self._negated(node.child, proof, frame)
        else:
            yield from self._goal(number, node, proof, frame)

    def _negated(self, number: int, proof: _Proof, frame: _Frame) -> Iterator[_Proof]:
        local = self._database.get_node(frame.clause).locvars
        shared = [name for name in variables_in(arguments_in(self._database, number)) if name not in local]
        if self._free and not is_ground(*[resolved(name, proof.bindings) for name in shared]):
            raise GaveUp
        inner = _Frame(frame.clause)
        proofs = list(self._proofs(number, _Proof(proof.bindings, ops.TRUE), inner))
        if any(each.tests for each in proofs):
            raise GaveUp
        frame.note(proof, {event: ops.or_(*conditions) for event, conditions in inner.events.items()})
        yield from _assuming(proof, ops.not_(ops.or_(*[each.condition for each in proofs])))

    def _goal(self, number: int, node: Any, proof: _Proof, frame: _Frame) -> Iterator[_Proof]:
        args, definition = [resolved(arg, proof.bindings) for arg in node.args], node.defnode
        built_in = definition < 0 or type(self._database.get_node(definition)).__name__ == "extern"
        name = str(node.functor).strip("'") if built_in else ""
        if name == "call" and type(args[0]) is Term:
            args = [*args[0].args, *args[1:]]
            definition = self._database.find(resolved(node.args[0], proof.bindings).with_args(*args)) or -1
        if definition >= 0 and type(self._database.get_node(definition)).__name__ == "define":
            if outcome := self._called_from(proof, definition, renamed(args)):
                return self._continued(proof, frame, args, outcome)
        else:
            with suppress(GaveUp):
                return iter(list(self._built_in(name, args, node, proof, frame)))
        return self._by_values(number, node, name, proof, frame)

    def _built_in(self, name: str, args: Sequence[Any], node: Any, proof: _Proof, frame: _Frame) -> Iterator[_Proof]:
        if name == "true":
            return iter([proof])
        if name == "=":
            return self._matched(args[0], args[1], node, proof)
        if name == "is" and is_ground(args[1]):
            return self._evaluated(args[0], args[1], node, proof, frame)
        if not is_ground(*args):
            raise GaveUp
        if name in COMPARISONS:
            return self._compared(name, args, proof, frame)
        if name in ("==", "\\==", "\\="):
            same = ops.or_(*[each.condition for each in self._matched(args[0], args[1], node, _Proof({}, ops.TRUE))])
            return _assuming(proof, same if name == "==" else ops.not_(same))
        if name == _MEMBER_OF_GROUND_LIST and (items := list_elements(args[1]))[1].functor == "[]":
            return _assuming(proof, ops.or_(*[unify(args[:1], [x], {}, self._arithmetic.equal) for x in items[0]]))
        raise GaveUp

    def _continued(self, proof: _Proof, frame: _Frame, args: Sequence[Any], outcome: _Outcome) -> Iterator[_Proof]:
        frame.note(proof, outcome.events)
        for answer in outcome.answers:
            yield from self._unified(proof, args, answer._replace(args=renamed(answer.args, self._fresh)))

    def _matched(self, a: Any, b: Any, node: Any, proof: _Proof) -> Iterator[_Proof]:
        atomic = is_ground(a, b) and not a.arity and not b.arity and ANY_LABEL not in (a, b)
        if atomic and self.engine.near_miss is None and self._arithmetic.nearly_matches(a, b):
            self.engine.near_miss = self._program.locate(node.location)
        return self._unified(proof, [a], Answer((b,), ops.TRUE))

    def _evaluated(self, target: Any, formula: Term, node: Any, proof: _Proof, frame: _Frame) -> Iterator[_Proof]:
        result, fault = self._arithmetic.result(formula)
        frame.note(proof, {_FAULT: fault})
        if isinstance(number := meaning(result), Expr):
            # A sum that takes some digits and skips others has an expression for each subset, but only a few values.
            (made := self._made[id(node)]).add(number)
            if len(made) > tuning.SYMBOLIC_EXPRESSIONS + len(self.variables) ** 2 + number.hi - number.lo:
                self.budget.spend(inf)
        return self._matched(target, result, node, proof)

    def _compared(self, name: str, args: Sequence[Any], proof: _Proof, frame: _Frame) -> Iterator[_Proof]:
        if self.tolerance and ANY_LABEL in symbols_in(args):
            passing, fault = self.tolerance.compare(Term(name, *args), self._arithmetic)
            holds, tests = ops.TRUE, (*proof.tests, passing)
        else:
            (holds, fault), tests = self._arithmetic.compare(name, *args), proof.tests
        frame.note(proof, {_FAULT: fault})
        return _assuming(proof._replace(tests=tests), holds)

    # What is left to ProbLog

    def _by_values(self, number: int, node: Any, name: str, proof: _Proof, frame: _Frame) -> Iterator[_Proof]:
        names = variables_in(node.args)
        terms = [resolved(variable, proof.bindings) for variable in names]
        symbols = symbols_in(terms)
        if name in ("var", "nonvar", "ground"):
            symbols = []
        elif name in _SHALLOW:
            args = [resolved(arg, proof.bindings) for arg in node.args]
            symbols = [s for s in symbols if s in args and not (name in TYPE_TESTS and s.is_integer())]
        if ANY_LABEL in symbols:
            raise GaveUp
        for values, condition in splits(symbols, self.budget):
            concrete = [replaced(term, values) for term in terms]
            for narrowed in _assuming(proof, condition):
                outcome = self._by_problog(number, frame.clause, names, renamed(concrete))
                yield from self._continued(narrowed, frame, concrete, outcome)

    def _by_problog(self, number: int, clause: int | None, names: list[int], values: tuple[Any, ...]) -> _Outcome:
        """Runs one goal of a clause, whose variables of these names have these values."""
        if known := self._outcomes.get((number, values)):
            return known
        engine, before = self.engine, len(self.variables)
        given = dict(zip(names, values, strict=True))
        context = engine.create_context([given.get(name) for name in range(max(names, default=-1) + 1)])
        try:
            with engine.explaining("in a goal"):
                call = {"database": self._database, "context": context, "current_clause": clause}
                results = engine.execute(number, target=self._graph, **call)
        except InputError:
            raise GaveUp from None
        if self._free and engine.doubt >= Doubt.TEST:
            raise GaveUp
        for slot in list(engine.slots)[before:]:
            values_of_slot = self._program.networks[slot.network].values
            self.variables[slot] = Variable(len(self.variables), str(len(self.variables)), values_of_slot)
        answers = [
            Answer(renamed([result[name] for name in names]), self._conditions(key))
            for result, key in results
            if key is not None
        ]
        called = [*range(before, len(self.variables)), *[i for each in answers for i in indices(each.condition.scope)]]
        outcome = self._outcomes[number, values] = _Outcome(answers, dict.fromkeys(called, ops.TRUE))
        return outcome

    def _atom(self, node: Any) -> Expr:
        if isinstance(node.identifier, Choice):
            variable = self.variables[node.identifier.slot]
            return ops.table(variable, [int(i == node.identifier.position) for i in range(len(variable.domain))])
        if node.probability is None or node.probability is False:  # findall keeps certain facts as atoms
            return ops.const(node.probability is None)
        raise GaveUp


def _assuming(proof: _Proof, *conditions: Expr) -> Iterator[_Proof]:
    """The proof under further conditions, unless they plainly contradict it."""
    if all(condition is ops.TRUE for condition in conditions):
        yield proof
    elif (both := ops.and_(proof.condition, *conditions)) is not ops.FALSE:
        yield proof._replace(condition=both)


def _joined(answers: list[Answer]) -> list[Answer]:
    """Answers that differ only in constants, and belong to different values of one slot, become one with symbols.

    This is where symbols come from, since a network is a predicate with one such answer for each of its values.
    """
    if len(answers) < 2 or any(a.condition.op is not Op.TABLE or a.tests or not is_ground(*a.args) for a in answers):
        return answers
    if len({answer.condition.scope for answer in answers}) > 1:
        return answers
    holds = np.array([answer.condition.data[1] for answer in answers])
    if holds.sum(axis=0).max() > 1:
        return answers
    variable, args = answers[0].condition.data[0], []
    for column in zip(*[answer.args for answer in answers], strict=True):
        if len(set(column)) == 1:
            args.append(column[0])
        elif any(term.arity or term.functor == "[]" or type(term) is Symbol for term in column):
            return answers
        else:
            args.append(constant(Table((variable,), holds.argmax(axis=0), list(map(meaning, column)))))
    return [Answer(tuple(args), ops.or_(*[answer.condition for answer in answers]))]
