"""Conditions as readable ASP rules, where clingo's integers and its grounder can take them."""

from __future__ import annotations

from collections.abc import Callable, Iterable, Sequence
from functools import reduce
from math import prod
from typing import Any, NamedTuple, TypeVar

from rs_sat import tuning
from rs_sat.formats.asp import spelling as spell
from rs_sat.model.expr import Expr, Op, Value
from rs_sat.model.problem import Problem

T = TypeVar("T")

_LONGEST_TERM = 60  # characters; a shared subexpression would otherwise be repeated exponentially often


class _TooWide(Exception):
    """The numbers would overflow, or a rule would have too many ground instances."""


class _Term(NamedTuple):
    """`body` binds the variables of `text`. Each atom comes with the factor by which it multiplies grounding."""

    text: str
    body: dict[str, int]
    lo: int
    hi: int

    @property
    def values(self) -> int:
        """An upper bound on how many values a numeric term takes."""
        return min(prod(self.body.values()), self.hi - self.lo + 1)

    @property
    def operand(self) -> str:
        return self.text if self.text.isalnum() else f"({self.text})"


class Rules:
    """Adds to `lines` as conditions are required. Nothing is recursive, so `not not a` is `a`."""

    def __init__(self, problem: Problem) -> None:
        self.lines: list[str] = []
        self._problem = problem
        self._made: dict[object, Any] = {}
        self._helpers = 0

    def require(self, condition: Expr) -> bool:
        """False, with nothing added, if the condition is too wide."""
        lines, made = len(self.lines), len(self._made)
        try:
            for body in self._cases(condition, False):
                if sum(part.startswith("maps_to(") for part in body) == len(body) == len(self._problem.outputs):
                    body = [self._any_of([body])]  # or it would be taken for the exclusion of the intended mapping
                self.lines.append(spell.rule("", body))
        except _TooWide:
            del self.lines[lines:]
            while len(self._made) > made:
                self._made.popitem()
            return False
        return True

    def _once(self, key: object, make: Callable[[], T]) -> T:
        if key not in self._made:
            self._made[key] = make()
        made: T = self._made[key]
        return made

    def _helper(self, stem: str) -> str:
        self._helpers += 1
        return f"{stem}{self._helpers}"

    def _any_of(self, bodies: Sequence[Sequence[str]]) -> str:
        atom = self._helper("holds")
        self.lines += [spell.rule(atom, body) for body in bodies]
        return atom

    def _literal(self, condition: Expr, truth: bool = True) -> str:
        if condition.op is Op.NOT:
            return self._literal(condition.args[0], not truth)
        literal = self._once(("literal", condition), lambda: self._new_literal(condition))
        return literal if truth else spell.negated(literal)

    def _new_literal(self, condition: Expr) -> str:
        op, args = condition.op, condition.args
        if op is Op.CONST:
            return "#true" if condition.data else "not #true"
        if op is Op.TABLE:
            variable, results = condition.data
            rarer = int(2 * sum(results) <= len(results))
            values = [value for value, result in zip(variable.domain, results, strict=True) if result == rarer]
            atom = spell.takes(self._problem, variable, spell.pool(values))
            atom = atom if len(values) == 1 else self._any_of([[atom]])
            return atom if rarer else spell.negated(atom)
        if op is Op.XOR:
            literals = [self._literal(arg) for arg in args]
            return reduce(lambda a, b: self._any_of([[a, spell.negated(b)], [spell.negated(a), b]]), literals)
        if op is Op.DISTINCT:
            return spell.negated(self._any_of(self._cases(condition, False)))
        return self._any_of(self._cases(condition, True))

    def _cases(self, condition: Expr, truth: bool) -> list[list[str]]:
        """Rule bodies, of which some holds exactly when the condition has this truth value."""
        op, args = condition.op, condition.args
        if op is Op.NOT:
            return self._cases(args[0], not truth)
        if op in (Op.AND, Op.OR):
            literals = [self._literal(arg, truth) for arg in args]
            return [literals] if (op is Op.AND) == truth else [[literal] for literal in literals]
        if op in (Op.EQ, Op.LE):
            return [self._comparison(args[0], (("!=", "=") if op is Op.EQ else (">", "<="))[truth], args[1])]
        if op is Op.DISTINCT and not truth:
            terms, item = [self._term(arg) for arg in args], self._helper("item")
            self.lines += [spell.rule(f"{item}({i},{term.text})", term.body) for i, term in enumerate(terms)]
            return [[f"{item}(_,V)", f"2 {{ {item}(I,V) }}"]]
        if op in (Op.CONST, Op.TABLE, Op.XOR, Op.DISTINCT):
            return [[self._literal(condition, truth)]]
        term = self._term(condition)
        return [[*term.body, f"{term.text} = {int(truth)}"]]

    def _comparison(self, a: Expr, relation: str, b: Expr) -> list[str]:
        if a.op is Op.SUM and b.op is Op.CONST and a.scope.bit_count() > 2:
            offset, weights = a.data
            elements, total = [], abs(b.data - offset)
            for i, (weight, arg) in enumerate(zip(weights, a.args, strict=True)):
                if _is_logic(arg):
                    term = _Term(str(weight), {self._literal(arg): 1}, weight, weight)
                else:
                    term = _scaled(weight, self._term(arg))
                elements.append(f"{term.text},{i} : {', '.join(term.body)}")
                total += term.values * max(-term.lo, term.hi)  # the solver adds up the weights of all ground elements
            _check_range(total)
            return [f"#sum {{ {'; '.join(elements)} }} {relation} {b.data - offset}"]
        x, y, body = self._joined(self._term(a), self._term(b))
        return [*body, f"{x.text} {relation} {y.text}"]

    def _term(self, expr: Expr) -> _Term:
        _check_range(expr.lo, expr.hi)
        return self._once(expr, lambda: self._short(self._new_term(expr)))

    def _new_term(self, expr: Expr) -> _Term:
        op, lo, hi = expr.op, expr.lo, expr.hi
        if op is Op.CONST:
            return _Term(spell.symbol(expr.data), {}, lo, hi)
        if op is Op.TABLE:
            return self._table(expr)
        if _is_logic(expr):
            return self._value([(str(i), [self._literal(expr, bool(i))]) for i in (0, 1)], 2, 0, 1)
        if op is Op.SELECT:
            return self._select(expr)
        terms = [self._term(arg) for arg in expr.args]
        if op is Op.SUM:
            offset, weights = expr.data
            return _shifted(reduce(self._add, map(_scaled, weights, terms)), offset)
        if op is Op.PRODUCT:
            return reduce(self._multiply, terms)
        if op is Op.ABS:
            return _Term(f"|{terms[0].operand}|", terms[0].body, lo, hi)
        if op in (Op.MIN, Op.MAX):
            return reduce(lambda a, b: self._extreme(a, b, op is Op.MAX), terms)
        x, y, body = self._joined(*terms)
        a, b = x.operand, y.operand
        if x.lo >= 0 and y.lo > 0:
            return _Term(f"{a} / {b}" if op is Op.DIV else f"{a} \\ {b}", body, lo, hi)
        remainder = f"({a} \\ {b} + {b}) \\ {b}"  # clingo rounds towards zero, and our expressions round down
        return _Term(f"({a} - {remainder}) / {b}" if op is Op.DIV else remainder, body, lo, hi)

    def _table(self, expr: Expr) -> _Term:
        variable, results = expr.data
        domain, x = variable.domain, f"X{variable.index}"
        body = {spell.takes(self._problem, variable, x): len(domain)}
        if results == domain:
            return _Term(x, body, expr.lo, expr.hi)
        if not expr.named and all(isinstance(value, int) and abs(value) <= spell.LARGEST for value in domain):
            slope = (results[1] - results[0]) // (domain[1] - domain[0])
            offset = results[0] - slope * domain[0]
            if all(result == slope * value + offset for value, result in zip(domain, results, strict=True)):
                return _shifted(_scaled(slope, _Term(x, body, min(domain), max(domain))), offset)
        table, y = self._once((domain, results), lambda: self._lookup(domain, results)), self._helper("Y")
        return _Term(y, body | {f"{table}({x},{y})": 1}, expr.lo, expr.hi)

    def _lookup(self, domain: Sequence[Value], results: Sequence[Value]) -> str:
        table = self._helper("table")
        self.lines += spell.facts(
            table, [f"{spell.symbol(x)},{spell.symbol(y)}" for x, y in zip(domain, results, strict=True)]
        )
        return table

    def _select(self, expr: Expr) -> _Term:
        index, *options = expr.args
        cases, values = [], 0
        for i, option in enumerate(options):
            term = self._term(option)
            if index.boolean:
                cases.append((term.text, [self._literal(index, bool(i)), *term.body]))
            else:
                position, term, body = self._joined(self._term(index), term)
                cases.append((term.text, [*body, f"{position.text} = {i}"]))
            values += prod(term.body.values())
        if expr.named:  # its bounds say nothing of how many values it has, and are kept wide enough not to cap them
            return self._value(cases, values, 0, spell.LARGEST)
        return self._value(cases, values, expr.lo, expr.hi)

    def _add(self, a: _Term, b: _Term) -> _Term:
        a, b, body = self._joined(a, b)
        _check_range(a.lo + b.lo, a.hi + b.hi)
        return _Term(f"{a.text} + {b.text}".replace("+ -", "- "), body, a.lo + b.lo, a.hi + b.hi)

    def _multiply(self, a: _Term, b: _Term) -> _Term:
        a, b, body = self._joined(a, b)
        corners = [x * y for x in (a.lo, a.hi) for y in (b.lo, b.hi)]
        _check_range(*corners)
        return _Term(f"{a.operand} * {b.operand}", body, min(corners), max(corners))

    def _extreme(self, a: _Term, b: _Term, largest: bool) -> _Term:
        a, b, body = self._joined(a, b)
        pick, relation = (max, ">=") if largest else (min, "<=")
        cases = [(x.text, [*body, f"{x.text} {relation} {y.text}"]) for x, y in ((a, b), (b, a))]
        return self._value(cases, a.values + b.values, pick(a.lo, b.lo), pick(a.hi, b.hi))

    def _joined(self, a: _Term, b: _Term) -> tuple[_Term, _Term, dict[str, int]]:
        """The terms, and one body for both. Partial results get an atom if it would range over three quantities."""
        if _varying_atoms(a.body | b.body) > 2:
            a, b = (self._as_atom(term) if _varying_atoms(term.body) > 1 else term for term in (a, b))
        body = a.body | b.body
        if _varying_atoms(body) > 1 and prod(body.values()) > tuning.RULE_INSTANCES:
            raise _TooWide
        return a, b, body

    def _short(self, term: _Term) -> _Term:
        return self._as_atom(term) if term.body and len(term.text) > _LONGEST_TERM else term

    def _as_atom(self, term: _Term) -> _Term:
        cases = [(term.text, term.body)]
        return self._once(("stored", term.text), lambda: self._value(cases, term.values, term.lo, term.hi))

    def _value(self, cases: Iterable[tuple[str, Iterable[str]]], values: int, lo: int, hi: int) -> _Term:
        """A new atom that holds the term of whichever case has a true body."""
        name = self._helper("value")
        self.lines += [spell.rule(f"{name}({text})", body) for text, body in cases]
        result = f"V{self._helpers}"
        return _Term(result, {f"{name}({result})": min(values, hi - lo + 1)}, lo, hi)


def _is_logic(expr: Expr) -> bool:
    return Op.EQ <= expr.op <= Op.XOR


def _varying_atoms(body: dict[str, int]) -> int:
    return sum(factor > 1 for factor in body.values())


def _check_range(*numbers: int) -> None:
    if max(map(abs, numbers)) > spell.LARGEST:
        raise _TooWide


def _scaled(weight: int, term: _Term) -> _Term:
    lo, hi = sorted((weight * term.lo, weight * term.hi))
    _check_range(weight, lo, hi)
    text = term.text if weight == 1 else f"-{term.operand}" if weight == -1 else f"{weight}*{term.operand}"
    return _Term(text, term.body, lo, hi)


def _shifted(term: _Term, offset: int) -> _Term:
    _check_range(offset, term.lo + offset, term.hi + offset)
    text = f"{term.text} {'+' if offset > 0 else '-'} {abs(offset)}" if offset else term.text
    return _Term(text, term.body, term.lo + offset, term.hi + offset)
