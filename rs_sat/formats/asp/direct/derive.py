"""The atoms that a stratified program derives, with arguments and conditions that are expressions over the slots."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Iterator, Mapping, Sequence
from math import inf, prod
from typing import NamedTuple

from clingo.ast import ComparisonOperator

from rs_sat import tuning
from rs_sat.errors import GaveUp
from rs_sat.formats.asp.direct.syntax import (
    BROKEN,
    Atom,
    Comparison,
    Interval,
    Literal,
    Predicate,
    Rule,
    Sum,
    atoms_in,
    is_anonymous,
    names_of,
    rules_of,
)
from rs_sat.formats.asp.direct.terms import (
    Known,
    Name,
    Term,
    compare,
    evaluate,
    is_fixed,
    known,
    names_in,
    within_32_bits,
)
from rs_sat.formats.asp.grounding import Ground
from rs_sat.formats.logic.cycles import components
from rs_sat.model import ops
from rs_sat.model.expr import Expr

Arguments = tuple[Known, ...]
Atoms = dict[Arguments, Expr]
"""Atoms of one predicate, each with the condition under which it is derived. Two may be equal in some worlds."""
Wanted = tuple[Known | None, ...]
"""The arguments that are asked for, with None where any will do."""

_EQUAL = ComparisonOperator.Equal


class _Match(NamedTuple):
    """One way to meet a part of a body. `instances` estimates how many ground rules it stands for."""

    binding: dict[Name, Known]
    conditions: tuple[Expr, ...] = ()
    instances: int = 1

    def extended(self, binding: Mapping[Name, Known], conditions: Sequence[Expr], times: int = 1) -> Iterator[_Match]:
        """A variable that already has a value keeps it, and the new value has to equal it."""
        same = [compare(_EQUAL, self.binding[name], value) for name, value in binding.items() if name in self.binding]
        conditions = [*conditions, *same]
        if ops.FALSE not in conditions:
            yield _Match({**binding, **self.binding}, (*self.conditions, *conditions), self.instances * times)


class Derivation:
    """Works back from the atoms that are asked for, so that a rule over any six images is applied to those six only.

    `ground` is the program without the networks' atoms. It has the facts of every predicate that reads no network.
    """

    def __init__(self, ground: Ground, networks: Mapping[Predicate, Atoms]) -> None:
        self.most_instances = 0  # the most ground rules that one application of a rule has stood for
        self._ground, self._steps = ground, 0
        self._rules: dict[Predicate, list[Rule]] = defaultdict(list)
        for rule in rules_of(ground):
            self._rules[rule.head.predicate].append(rule)
        if self._rules.keys() & networks.keys():
            raise GaveUp
        self._listed, self._recursive = dict(networks), set[Predicate]()
        self._answers: dict[tuple[Predicate, Wanted], Atoms] = {}
        self._bounds: dict[Predicate, float] = {
            predicate: max(prod(map(_spread, arguments)) for arguments in atoms)
            for predicate, atoms in networks.items()
        }
        self._classify()

    @property
    def instances_bound(self) -> float:
        """What `most_instances` could reach, from the shape of the rules alone."""
        return max(self._bounds.values())

    def broken(self) -> Expr:
        return ops.or_(*self.atoms(BROKEN, ()).values())

    def atoms(self, predicate: Predicate, wanted: Wanted) -> Atoms:
        """The atoms that fit. A condition includes that its atom has the wanted arguments."""
        if (predicate, wanted) not in self._answers:
            found: Atoms = {}
            for arguments, condition in self._candidates(predicate, wanted):
                self._step()
                same = [compare(_EQUAL, a, b) for a, b in zip(arguments, wanted, strict=True) if b is not None]
                if (condition := ops.and_(condition, *same)) is not ops.FALSE:
                    key = tuple(a if b is None else b for a, b in zip(arguments, wanted, strict=True))
                    found[key] = ops.or_(found.get(key, ops.FALSE), condition)
            self._answers[predicate, wanted] = found
        return self._answers[predicate, wanted]

    def _classify(self) -> None:
        """Finds the predicates that read a network, and gives up on any recursion but that of one through itself."""
        names = list(self._rules)
        numbers = {predicate: number for number, predicate in enumerate(names, 1)}
        used = [[atom for rule in self._rules[name] for atom in atoms_in(rule.body)] for name in names]
        for part in components(
            numbers.values(), lambda n: [numbers[a.predicate] for a in used[n - 1] if a.predicate in numbers]
        ):
            atoms, predicate = [atom for number in part for atom in used[number - 1]], names[part[0] - 1]
            loop = [atom for atom in atoms if numbers.get(atom.predicate) in part]
            if any(atom.negated for atom in loop):
                raise GaveUp
            if predicate == BROKEN or any(atom.predicate in self._bounds for atom in atoms):
                if len(part) > 1:
                    raise GaveUp
                self._recursive.update(atom.predicate for atom in loop)
                self._bounds[predicate] = inf if loop else max(map(self._bound, self._rules[predicate]))

    def _bound(self, rule: Rule) -> float:
        atoms = [literal for literal in rule.body if isinstance(literal, Atom) and not literal.negated]
        has_sum = any(isinstance(literal, Sum) for literal in rule.body)
        return inf if has_sum else prod(self._bounds.get(atom.predicate, 1) for atom in atoms)

    def _candidates(self, predicate: Predicate, wanted: Wanted) -> list[tuple[Arguments, Expr]]:
        if predicate not in self._listed:
            if predicate not in self._bounds:
                self._listed[predicate] = {
                    tuple(map(known, s.arguments)): ops.TRUE for s in self._ground.facts(*predicate)
                }
            elif predicate in self._recursive:
                self._list_fixpoint(predicate)
            else:
                return [each for rule in self._rules[predicate] for each in self._applied(rule, wanted)]
        return list(self._listed[predicate].items())

    def _list_fixpoint(self, predicate: Predicate) -> None:
        """This ends for a rule that walks along a list of digits, and gives up on one that goes round in circles."""
        anything = (None,) * predicate[1]
        self._listed[predicate] = {}
        for _ in range(tuning.PREDICATE_DEPTH):
            ways = defaultdict(list)
            for rule in self._rules[predicate]:
                for arguments, condition in self._applied(rule, anything):
                    ways[arguments].append(condition)
            found = {arguments: ops.or_(*conditions) for arguments, conditions in ways.items()}
            if found == self._listed[predicate]:
                return
            self._listed[predicate] = found
            self._answers = {key: atoms for key, atoms in self._answers.items() if key[0] != predicate}
        raise GaveUp

    def _applied(self, rule: Rule, wanted: Wanted) -> Iterator[tuple[Arguments, Expr]]:
        pairs = zip(rule.head.arguments, wanted, strict=True)
        given = {term: value for term, value in pairs if isinstance(term, Name) and value is not None}
        # A number is compared afterwards instead, since it may be one that the body computes from the slots.
        start = _Match({name: value for name, value in given.items() if not isinstance(value, Expr)})
        outer = names_in(*rule.head.arguments).union(*[names_of(x) for x in rule.body if not isinstance(x, Sum)])
        for match in self._matches(rule.body, start, outer):
            self.most_instances = max(self.most_instances, match.instances)
            conditions = list(match.conditions)
            arguments = tuple(evaluate(term, match.binding, conditions) for term in rule.head.arguments)
            yield arguments, ops.and_(*conditions)

    def _matches(self, body: Sequence[Literal], start: _Match, outer: set[Name]) -> list[_Match]:
        """`outer` has the rule's global variables. Any other variable within a sum belongs to its element."""
        matches, todo = [start], list(body)
        while todo and matches:
            bound = set(matches[0].binding)
            ready = [i for i, literal in enumerate(todo) if _needs(literal, bound, outer) <= bound]
            if not ready:
                raise GaveUp
            literal = todo.pop(min(ready, key=lambda i: isinstance(todo[i], Atom) and not names_of(todo[i]) <= bound))
            matches = [longer for match in matches for longer in self._meet(literal, match, outer)]
        return matches

    def _meet(self, literal: Literal, match: _Match, outer: set[Name]) -> Iterator[_Match]:
        self._step()
        binding, defined = match.binding, list[Expr]()
        match literal:
            case Atom():
                yield from self._meet_atom(literal, match)
            case Comparison(ComparisonOperator.Equal, Name() as name, term) if name not in binding:
                yield from match.extended({name: evaluate(term, binding, defined)}, defined)
            case Comparison(ComparisonOperator.Equal, term, Name() as name) if name not in binding:
                yield from match.extended({name: evaluate(term, binding, defined)}, defined)
            case Comparison(sign, left, right):
                holds = compare(sign, evaluate(left, binding, defined), evaluate(right, binding, defined))
                yield from match.extended({}, [*defined, holds])
            case Interval(name, low, high):
                first, last = (evaluate(term, binding, defined) for term in (low, high))
                if not (isinstance(first, Expr) and isinstance(last, Expr) and is_fixed(first) and is_fixed(last)):
                    raise GaveUp
                if name in binding:
                    above = compare(ComparisonOperator.LessEqual, first, binding[name])
                    below = compare(ComparisonOperator.LessEqual, binding[name], last)
                    yield from match.extended({}, [*defined, above, below])
                    return
                for number in range(first.data, last.data + 1):
                    self._step()
                    yield from match.extended({name: ops.const(number)}, defined)
            case Sum(name):
                total, terms = self._total(literal, binding, outer)
                yield from match.extended({name: total}, [], _spread(total) * max(terms, 1))

    def _meet_atom(self, atom: Atom, match: _Match) -> Iterator[_Match]:
        defined: list[Expr] = []
        values = [
            evaluate(t, match.binding, defined) if names_in(t) <= match.binding.keys() else None for t in atom.arguments
        ]
        options = []
        for arguments, condition in self.atoms(atom.predicate, tuple(values)).items():
            self._step()
            new: dict[Name, Known] = {}
            conditions = [condition]
            for term, value, asked in zip(atom.arguments, arguments, values, strict=True):
                if asked is None and isinstance(term, Name):
                    conditions.append(compare(_EQUAL, new.setdefault(term, value), value))
            options.append((new, conditions))
        if atom.negated:
            yield from match.extended({}, [*defined, ops.not_(ops.or_(*[ops.and_(*each) for _, each in options]))])
        else:
            for new, conditions in options:
                yield from match.extended(new, [*defined, *conditions], prod(map(_spread, new.values())))

    def _total(self, total: Sum, binding: dict[Name, Known], outer: set[Name]) -> tuple[Expr, int]:
        """The sum, and the number of its terms after grounding. A tuple that equals an earlier one adds nothing."""
        seen: list[tuple[Arguments, Expr]] = []
        terms, instances = [], 0
        for written, condition in total.elements:
            for match in self._matches(condition, _Match(binding), outer):
                conditions = list(match.conditions)
                row = tuple(evaluate(term, match.binding, conditions) for term in written)
                if not row or not isinstance(row[0], Expr):
                    raise GaveUp
                self._step(len(seen))
                repeats = [
                    ops.and_(held, *[compare(_EQUAL, *pair) for pair in zip(row, other, strict=True)])
                    for other, held in seen
                    if len(other) == len(row)
                ]
                terms.append(ops.mul(row[0], ops.and_(*conditions, ops.not_(ops.or_(*repeats)))))
                seen.append((row, ops.and_(*conditions)))
                instances += match.instances
        return within_32_bits(ops.add(*terms)), instances

    def _step(self, steps: int = 1) -> None:
        self._steps += steps
        if self._steps > tuning.DIRECT_STEPS:
            raise GaveUp


def _spread(value: Known) -> int:
    return value.hi - value.lo + 1 if isinstance(value, Expr) else 1


def _needs(literal: Literal, bound: set[Name], outer: set[Name]) -> set[Name]:
    """The variables that must have values before the literal can be met."""
    needed: Sequence[Term]
    match literal:
        case Atom(_, arguments, negated):
            needed = [term for term in arguments if not (is_anonymous(term) if negated else isinstance(term, Name))]
        case Comparison(ComparisonOperator.Equal, Name() as name, term) if (
            name not in bound and names_in(term) <= bound
        ):
            needed = []
        case Comparison(ComparisonOperator.Equal, term, Name()):
            needed = [term]
        case Comparison(_, left, right) | Interval(_, left, right):
            needed = [left, right]
        case Sum(name):
            needed = list(names_of(literal) & outer - {name})
    return names_in(*needed)
