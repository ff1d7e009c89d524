"""What the names of a script stand for, and its terms as pysmt formulas.

This takes the place of pysmt's parser, whose `let` binds in sequence and whose definitions override local names.
That parser is never imported: where Cython is installed, the import alone would compile it.
"""

from __future__ import annotations

from collections.abc import Generator, Iterator, Sequence
from contextlib import contextmanager
from itertools import pairwise
from typing import Any, NamedTuple

from pysmt.environment import Environment

from rs_sat.errors import Location, suggestion
from rs_sat.formats.smtlib.operators import BOOL, INT, Term, check_sorts, indexed, operators
from rs_sat.formats.smtlib.syntax import Form, integer

_Steps = Generator[Form, Term, Term]  # yields a subterm, and is sent its meaning
_THEORIES = ("/", "to_int", "to_real", "is_int", "select", "store", "concat", "match", "lambda", "rem", "^")
_SUPPORTED = "use Int, Bool or an enumeration, with +, -, *, div, mod, abs, ite, comparisons and connectives"


class Unknown(NamedTuple):
    """A declared constant, a parameter or a quantified variable."""

    name: str
    sort: str
    at: Location


class Definition(NamedTuple):
    parameters: Sequence[Term]
    body: Term


class Declarations:
    def __init__(self) -> None:
        self.env = Environment()  # of this file alone: pysmt's global one would remember each symbol's sort
        self.manager = self.env.formula_manager
        self.sorts = {INT: INT, BOOL: BOOL}
        self.enumerations: dict[str, tuple[str, ...]] = {}
        self.names = {
            str(truth).lower(): Definition((), Term(self.manager.Bool(truth), BOOL)) for truth in (True, False)
        }
        self.unknowns: dict[Any, Unknown] = {}
        self.places: dict[Any, Location] = {}
        self._locals: dict[str, list[Term]] = {}
        self._operators = operators(self.env)

    def sort(self, form: Form) -> str:
        if form.name not in self.sorts:
            name = form.name or next((item.name for item in form.items if item.name not in ("", "_")), "()")
            raise form.error(f"the sort {name} is not supported; use Int, Bool or an enumeration (declare-datatype)")
        return self.sorts[form.name]

    def fresh(self, unknown: Unknown) -> Term:
        """Every unknown has a pysmt symbol of its own, so no substitution can capture one."""
        types = self.env.type_manager
        symbol = self.manager.Symbol(f"v{len(self.unknowns)}", types.BOOL() if unknown.sort == BOOL else types.INT())
        self.unknowns[symbol] = unknown
        return Term(symbol, unknown.sort)

    def define(self, name: Form, body: Term, parameters: Sequence[Term] = ()) -> None:
        if name.symbol() in self.names:
            raise name.error(f"the name {name.name!r} is declared twice; rename or remove one")
        self.names[name.name] = Definition(parameters, body)

    def variables(self, form: Form) -> dict[str, Term]:
        pairs = _pairs(form, "((NAME SORT) ...)")
        return {name: self.fresh(Unknown(name, self.sort(sort), sort.at)) for name, sort in pairs.items()}

    @contextmanager
    def bound(self, terms: dict[str, Term]) -> Iterator[None]:
        for name, term in terms.items():
            self._locals.setdefault(name, []).append(term)
        yield
        for name in terms:
            self._locals[name].pop()

    def term(self, form: Form, sort: str) -> Term:
        stack = [self._steps(form)]  # terms nest deeper than Python's recursion allows
        result: Any = None
        while stack:
            try:
                inner = stack[-1].send(result)
            except StopIteration as finished:
                stack.pop()
                result = finished.value
            else:
                stack.append(self._steps(inner))
                result = None
        if result.sort != sort:
            raise form.error(f"this term has sort {result.sort}; write one of sort {sort} here")
        return Term(*result)

    def _steps(self, form: Form) -> _Steps:
        if form.text:
            return self._word(form)
        if not form.items:
            raise form.error("these brackets are empty; write a term here")
        head, *rest = form.items
        if head.text == "let":
            _, bindings, body = form.parts("(let ((NAME TERM) ...) TERM)", 3)
            terms = {}
            for name, value in _pairs(bindings, "((NAME TERM) ...)").items():
                terms[name] = yield value
            with self.bound(terms):
                return (yield body)
        if head.text == "exists":
            _, bindings, body = form.parts("(exists ((NAME SORT) ...) TERM)", 3)
            with self.bound(terms := self.variables(bindings)):
                inner = yield body
            if inner.sort != BOOL:
                raise body.error(f"this term has sort {inner.sort}; write one of sort Bool here")
            result = Term(self.manager.Exists([term.node for term in terms.values()], inner.node), BOOL)
        elif head.text == "!" and rest:
            result = yield rest[0]
            for key, value in pairwise(rest[1:]):
                if key.text == ":named":
                    self.define(value, result)
        elif head.text == "as":
            _, value, sort = form.parts("(as NAME SORT)", 3)
            result = self.term(value._replace(text=value.text or "()"), self.sort(sort))
        else:
            self._check_head(head)
            args = []
            for item in rest:
                args.append((yield item))
            result = self._apply(form, head, args)
        self.places.setdefault(result.node, form.at)
        return result

    def _word(self, form: Form) -> Term:
        if form.is_symbol and self._locals.get(form.name):
            return self._locals[form.name][-1]
        if form.is_symbol and form.name in self.names:
            return self._call(form._replace(items=[form]), form.name, [])
        number = integer(form.text, form.at)
        if number is not None:
            return Term(self.manager.Int(number), INT)
        if not form.is_symbol:
            kind = {'"': "a string", "#": "a bit-vector"}.get(form.text[0], "not an integer")
            raise form.error(f"{form.text[:40]} is {kind}; only integers and truth values are supported")
        known = [*self.names, *(name for name, terms in self._locals.items() if terms)]
        raise form.error(f"{form.name[:60]!r} is not declared; {suggestion(form.name, known)}")

    def _check_head(self, head: Form) -> None:
        name = head.name
        if self._locals.get(name) and name not in self._operators:
            raise head.error(f"{name!r} is a variable here, not a function; remove the brackets or rename it")
        if not head.text or name == "ite" or name in self._operators or name in self.names:
            return
        if name == "forall":
            raise head.error("`forall` is not supported; write out its cases with `and`")
        if name in _THEORIES or name == "_" or name.startswith(("bv", "str.", "re.", "fp.", "seq.")):
            raise head.error(f"`{name}` is not supported; {_SUPPORTED}")
        raise head.error(f"unknown function {name[:60]!r}; {suggestion(name, [*self._operators, 'ite', *self.names])}")

    def _apply(self, form: Form, head: Form, args: list[Term]) -> Term:
        name = head.name
        if not head.text:
            return self._indexed(form, head, args)
        if name in self.names and (self.names[name].parameters or name not in (*self._operators, "ite")):
            return self._call(form, name, args)
        if name == "ite":
            sort = args[1].sort if len(args) > 1 else INT
            check_sorts(form, name, args, [BOOL, sort, sort])
            return Term(self.manager.Ite(*[arg.node for arg in args]), sort)
        return self._operators[name].apply(form, name, args)

    def _indexed(self, form: Form, head: Form, args: list[Term]) -> Term:
        words = [item.text for item in head.items]
        if len(words) == 3 and words[0] == "_" and words[2]:
            if words[1] == "is" and (value := self._word(head.items[2])).sort in self.enumerations:
                check_sorts(form, "is", args, [value.sort])
                return Term(self.manager.Equals(args[0].node, value.node), BOOL)
            k = integer(words[2], head.at)
            if k is not None and (operator := indexed(self.env, words[1], k)):
                return operator.apply(form, words[1], args)
        raise head.error(
            f"`({' '.join(word or '...' for word in words[:4])})` is not a supported operator; {_SUPPORTED}"
        )

    def _call(self, form: Form, name: str, args: list[Term]) -> Term:
        parameters, body = self.names[name]
        check_sorts(form, name, args, [parameter.sort for parameter in parameters])
        if not args:
            return body
        given = {parameter.node: arg.node for parameter, arg in zip(parameters, args, strict=True)}
        return Term(self.env.substituter.substitute(body.node, given), body.sort)


def _pairs(form: Form, usage: str) -> dict[str, Form]:
    pairs: dict[str, Form] = {}
    for pair in form.parts(usage):
        name, value = pair.parts(usage, 2)
        if pairs.setdefault(name.symbol(), value) is not value:
            raise name.error(f"the name {name.name!r} is bound twice here; rename one")
    return pairs
