"""clingo's syntax tree as plain rules: one atom or none in the head, and atoms, comparisons and sums in the body."""

from __future__ import annotations

from collections.abc import Iterable, Iterator
from itertools import count
from typing import NamedTuple

import clingo
from clingo import ast
from clingo.ast import ASTType, ComparisonOperator

from rs_sat.errors import GaveUp
from rs_sat.formats.asp.direct.terms import Apply, Name, Term, known, names_in
from rs_sat.formats.asp.grounding import Ground, is_false
from rs_sat.model import ops

Predicate = tuple[str, int]
BROKEN: Predicate = ("", 0)  # the head of an integrity constraint

_INERT = (
    ASTType.Program,
    ASTType.Definition,
    ASTType.ShowSignature,
    ASTType.ShowTerm,
    ASTType.Defined,
    ASTType.Minimize,
    ASTType.Comment,
)
_SUMS = (ast.AggregateFunction.Sum, ast.AggregateFunction.Count)


class Atom(NamedTuple):
    predicate: Predicate
    arguments: tuple[Term, ...]
    negated: bool = False


class Comparison(NamedTuple):
    sign: ComparisonOperator
    left: Term
    right: Term


class Interval(NamedTuple):
    """`name` takes each number from `low` to `high`."""

    name: Name
    low: Term
    high: Term


class Sum(NamedTuple):
    """`name` is the sum of the first terms of the different tuples whose conditions hold."""

    name: Name
    elements: tuple[tuple[tuple[Term, ...], tuple[Literal, ...]], ...]


Literal = Atom | Comparison | Interval | Sum


class Rule(NamedTuple):
    head: Atom
    body: tuple[Literal, ...]


def atoms_in(body: Iterable[Literal]) -> Iterator[Atom]:
    """Those within a sum count as negated, since a rule may not recurse through either."""
    for literal in body:
        if isinstance(literal, Atom):
            yield literal
        elif isinstance(literal, Sum):
            yield from (atom._replace(negated=True) for _, inner in literal.elements for atom in atoms_in(inner))


def names_of(literal: Literal) -> set[Name]:
    if isinstance(literal, Sum):
        parts = [names_in(*terms).union(*map(names_of, inner)) for terms, inner in literal.elements]
        return {literal.name}.union(*parts)
    if isinstance(literal, Comparison):
        return names_in(literal.left, literal.right)
    return names_in(*(literal.arguments if isinstance(literal, Atom) else literal))


def is_anonymous(term: Term) -> bool:
    return isinstance(term, Name) and term.text.isdigit()


def rules_of(ground: Ground) -> list[Rule]:
    translator, rules = _Translator(ground.control), list[Rule]()
    for statement in ground.statements:
        if statement.ast_type is ASTType.Rule:
            rules += map(translator.rule, statement.unpool())
        elif statement.ast_type not in _INERT:
            raise GaveUp
    return rules


class _Translator:
    def __init__(self, control: clingo.Control) -> None:
        self._control, self._numbers = control, count()

    def rule(self, rule: ast.AST) -> Rule:
        body: list[Literal] = []
        if is_false(rule.head):
            head = Atom(BROKEN, ())
        elif rule.head.ast_type is ASTType.Literal and rule.head.sign == ast.Sign.NoSign:
            head = self._atom(rule.head, body)
        else:
            raise GaveUp
        for literal in rule.body:
            self._add(literal, body)
        return Rule(head, tuple(body))

    def _add(self, literal: ast.AST, body: list[Literal]) -> None:
        if literal.ast_type is not ASTType.Literal or literal.sign == ast.Sign.DoubleNegation:
            raise GaveUp
        atom, positive = literal.atom, literal.sign == ast.Sign.NoSign
        if atom.ast_type is ASTType.SymbolicAtom:
            body.append(self._atom(literal, body))
        elif atom.ast_type is ASTType.Comparison and positive:
            left = self._term(atom.term, body)
            for guard in atom.guards:
                body.append(
                    Comparison(ComparisonOperator(guard.comparison), left, left := self._term(guard.term, body))
                )
        elif atom.ast_type is ASTType.BodyAggregate and positive and atom.function in [f.value for f in _SUMS]:
            counts = atom.function == ast.AggregateFunction.Count.value
            total = Sum(self._fresh("sum"), tuple(self._element(each, counts) for each in atom.elements))
            body.append(total)
            if guard := atom.left_guard:
                body.append(Comparison(ComparisonOperator(guard.comparison), self._term(guard.term, body), total.name))
            if guard := atom.right_guard:
                body.append(Comparison(ComparisonOperator(guard.comparison), total.name, self._term(guard.term, body)))
        else:
            raise GaveUp

    def _element(self, element: ast.AST, counts: bool) -> tuple[tuple[Term, ...], tuple[Literal, ...]]:
        condition: list[Literal] = []
        terms = [self._term(term, condition) for term in element.terms]
        for literal in element.condition:
            self._add(literal, condition)
        return ((ops.TRUE, *terms) if counts else tuple(terms)), tuple(condition)

    def _atom(self, literal: ast.AST, body: list[Literal]) -> Atom:
        if literal.atom.ast_type is not ASTType.SymbolicAtom or literal.atom.symbol.ast_type is not ASTType.Function:
            raise GaveUp
        arguments = tuple(self._term(term, body) for term in literal.atom.symbol.arguments)
        return Atom((literal.atom.symbol.name, len(arguments)), arguments, literal.sign != ast.Sign.NoSign)

    def _term(self, term: ast.AST, body: list[Literal]) -> Term:
        """An interval becomes a new variable, which a literal that is added to the body binds."""
        match term.ast_type:
            case ASTType.Variable:
                return self._fresh("") if term.name == "_" else Name(term.name)
            case ASTType.SymbolicTerm:
                symbol = term.symbol
                is_name = symbol.type is clingo.SymbolType.Function and not symbol.arguments
                constant = self._control.get_const(symbol.name) if is_name else None
                return known(symbol if constant is None else constant)
            case ASTType.Function if term.arguments:
                return Apply(term.name, tuple(self._term(each, body) for each in term.arguments))
            case ASTType.UnaryOperation:
                return Apply(ast.UnaryOperator(term.operator_type), (self._term(term.argument, body),))
            case ASTType.BinaryOperation:
                sides = self._term(term.left, body), self._term(term.right, body)
                return Apply(ast.BinaryOperator(term.operator_type), sides)
            case ASTType.Interval:
                interval = Interval(self._fresh("interval"), self._term(term.left, body), self._term(term.right, body))
                body.append(interval)
                return interval.name
        raise GaveUp

    def _fresh(self, stem: str) -> Name:
        """A name that no program can write, since its variables start with a capital."""
        return Name(f"{stem}{next(self._numbers)}")
