"""A DeepProbLog file and its queries as plain ProbLog, in which each network is a call of the built-in `SLOT`.

So is each random choice, which is kept as a network of its own until its outcomes are summed out.
"""

from __future__ import annotations

import re
import warnings
from collections.abc import Iterable, Iterator, Sequence
from typing import Any, NamedTuple

from problog.errors import ProbLogError
from problog.logic import And, AnnotatedDisjunction, Clause, Constant, Or, Term, Var, list2term, term2list
from problog.program import PrologString, SimpleProgram

from rs_sat import limits
from rs_sat.errors import InputError, Location
from rs_sat.formats.deepproblog.bodies import (
    AGGREGATING,
    Binding,
    bound_variables,
    defines_usual_forall,
    without_aggregate,
    without_forall,
)
from rs_sat.formats.deepproblog.probabilities import without_blank
from rs_sat.formats.files import File
from rs_sat.model.expr import Value

SLOT = "$slot"
_EXAMPLE = "nn(net, [X], Y, [0,1,2]) :: digit(X,Y)"
# DeepProbLog's built-ins that prepare a network's input. Here each gives a term that names the tensor.
_TENSORS = {
    "one_hot/3": "one_hot(X, _, one_hot(X)).",
    "cat/2": "cat(X, cat(X)).",
    "stack/2": "stack(X, stack(X)).",
    "embed/2": "embed(X, embed(X)).",
    "to_tensor/2": "to_tensor(X, to_tensor(X)).",
}
_PARSING_HINTS = {  # by what the line or the parser's message shows
    r",\s*\.\.\.": "write out every value in place of the dots",
    r"^\s*:-\s*(dynamic|table|discontiguous)\b": "remove this directive, which ProbLog does not need",
    "Ambiguous token role": "put brackets around an argument that holds `;` or `->`, as in forall(A, (B ; C))",
    "": "check this clause, and the full stop before it",
}
_RANGE = re.compile(r"(-?[0-9]{1,30})\s*\.\.\s*(-?[0-9]{1,30})")


class Network(NamedTuple):
    """The inputs of a `chance` are the list of its probabilities and the list of its clause's variables."""

    values: tuple[Value, ...]
    boolean: bool
    location: Location
    chance: bool = False


class Query(NamedTuple):
    """`head` is a predicate of our own that stands for `goal`. Its arguments are the variables of the label."""

    text: str
    goal: Term
    head: Term


class Program:
    def __init__(self, file: File, queries: Sequence[str], neural: bool = True) -> None:
        """Only a `neural` program has to declare a network."""
        self.place = Location(file.name)
        self.networks: dict[str, Network] = {}
        self.encoders: set[str] = set()  # the functors of the terms that stand for tensors made from other inputs
        self.rules = SimpleProgram()
        self._text, self._source = file.text, PrologString(file.text)
        self.rules.line_info = self._source.line_info
        self.rules.add_clause(Clause(Term("_directive"), Term("use_module", Term("library", Term("lists")))))
        statements = [statement for statement in self._statements() if not defines_usual_forall(statement)]
        self._defined = {head.signature for statement in statements for head in _heads(statement)}
        for statement in statements:
            self._add(statement)
        used = _signatures(statements) - self._defined
        for signature in sorted(_TENSORS.keys() & used):
            self.encoders.add(signature.partition("/")[0])
            self._provide(_TENSORS[signature])
        if "aggregate/5" in used:
            self._provide(AGGREGATING)
        if neural and all(network.chance for network in self.networks.values()):
            raise InputError(f"no network has concept values; declare one, as in `{_EXAMPLE}.`", self.place)
        texts = queries or [str(s.args[0]) for s in statements if type(s) is Term and s.signature == "query/1"]
        if not texts:
            cause = "the program does not say what is asked of it"
            raise InputError(
                f"{cause}; give constants for the inputs and a variable for the label, as in --query 'addition(x,y,L)'",
                self.place,
            )
        goals = [goal for text in texts for goal in self._goals(text.strip())]
        self.queries = [self._query(text, goal, number) for number, (text, goal) in enumerate(goals)]

    def locate(self, position: Any) -> Location:
        """`position` is the `location` of a term or of an error. One in a library or a query has no line."""
        if isinstance(position, tuple) and len(position) == 2 and position[0] == 0:
            position = self._source.lineno(position)
        if isinstance(position, tuple) and len(position) == 3 and position[0] is None:
            return Location(self.place.file, position[1], max(position[2], 1))
        return self.place

    def label_values(self, text: str) -> list[Term]:
        """The terms of --label-values, where `0..18` stands for each integer of the range."""

        def listed_out(match: re.Match[str]) -> str:
            low, high = map(int, match.groups())
            if not 0 <= high - low < limits.DOMAIN_VALUES:
                message = f"--label-values: {match[0]} must hold from 1 to {limits.DOMAIN_VALUES:,} values; correct it"
                raise InputError(message, self.place)
            return ",".join(map(str, range(low, high + 1)))

        remedy = "list constants, as in 0..18 or same,mixed"
        listed, *others = self._terms(f"[{_RANGE.sub(listed_out, text)}]", f"--label-values {text[:60]!r}", remedy)
        if others or not (terms := _items(listed)):
            raise InputError(f"--label-values {text[:60]!r} is no list of constants; {remedy}", self.place)
        return terms

    def _statements(self) -> list[Term]:
        try:
            return _parsed(self._source)
        except ProbLogError as error:
            place = self.locate(error.location)
            line = self._text.split("\n")[place.line - 1] if place.line else ""
            remedy = next(hint for sign, hint in _PARSING_HINTS.items() if re.search(sign, f"{line}\n{error}"))
            raise InputError(f"not valid ProbLog: {error.base_message}; {remedy}", place) from None
        except MemoryError:
            raise
        except Exception:  # the parser meets some mistakes with errors of Python's own
            raise InputError("ProbLog cannot parse this; check the brackets and the full stops", self.place) from None

    def _add(self, statement: Term) -> None:
        heads = _heads(statement)
        head, body = heads[0], statement.body if isinstance(statement, Clause | AnnotatedDisjunction) else None
        if len(heads) > 1 and (network := next(filter(_is_neural, heads), None)):
            message = f"a network is one of several heads; give it a clause of its own, as in `{_EXAMPLE}.`"
            raise InputError(message, self.locate(network.location))
        if head.signature in ("evidence/1", "evidence/2"):
            message = "evidence is not read; remove it, and add its condition to the query or give --support"
            raise InputError(message, self.locate(head.location))
        if body is not None:
            body = self._plain(body)
        clauses: Iterable[Term]
        if _is_neural(head):
            clauses = self._neural(head, body)
        elif all(each.probability is not None for each in heads):
            clauses = self._random(heads, body)
        else:
            clauses = [Clause(head, body, location=statement.location) if type(statement) is Clause else statement]
        try:
            for clause in clauses:
                self.rules.add_statement(clause)
        except ProbLogError as error:
            message = f"this is no clause: {error.base_message}; write a fact or `head :- body.`"
            raise InputError(message, self.locate(statement.location)) from None

    def _provide(self, rules: str) -> None:
        for rule in self._terms(rules, "a rule of the reader's own", "please report this"):
            self.rules.add_statement(rule)

    def _plain(self, goal: Term) -> Term:
        goal = without_aggregate(goal, self._defined)
        return without_forall(goal) if "forall/2" in _signatures(goal) - self._defined else goal

    def _random(self, heads: list[Term], body: Term | None) -> Iterator[Clause]:
        """One clause for each head. As in ProbLog, each way to bind the clause's variables is a choice of its own."""
        name = Term(f"'for random choice {sum(network.chance for network in self.networks.values()) + 1}'")
        values = tuple(range(len(heads) + 1))  # The last value stands for none of the heads.
        self.networks[spelling(name)] = Network(values, False, self.locate(heads[0].location), chance=True)
        named = Binding()
        marks = [without_blank(head.probability) for head in heads]
        plain = [Term(head.functor, *head.args, location=head.location).apply(named) for head in heads]
        body = None if body is None else body.apply(named)
        variables = dict.fromkeys(variable for part in (*plain, body) for variable in bound_variables(part))
        inputs = list2term([list2term(marks), list2term([Var(variable) for variable in variables])])
        for index, head in enumerate(plain):
            call = Term(SLOT, name, inputs, Constant(index), location=heads[0].location)
            yield Clause(head, call if body is None else And(body, call))

    def _neural(self, head: Term, body: Term | None) -> Iterator[Clause]:
        """One clause for each value. A slot depends only on the network and the inputs, whichever head asks for it."""
        mark, place = head.probability, self.locate(head.location)
        if mark.arity not in (2, 3, 4) or type(mark.args[0]) is not Term or not mark.args[0].is_ground():
            raise InputError(f"{mark} is no declaration of a named network; write it like `{_EXAMPLE}`", place)
        name, inputs = mark.args[:2]

        plain = Term(head.functor, *head.args, location=head.location)

        def clause(index: int) -> Clause:
            call = Term(SLOT, name, inputs, Constant(index), location=head.location)
            return Clause(plain, call if body is None else And(body, call))

        if mark.arity == 3:  # An encoder has no concept values. Its output is a term that names what it read.
            if not isinstance(mark.args[2], Var):
                raise InputError(f"nn/3 needs a variable for its output; list values as in `{_EXAMPLE}`", place)
            self.encoders.add(spelling(name))
            parts = inputs.args[0] if inputs.functor == "." and inputs.args[1].functor == "[]" else inputs
            encoded = Term("'='", mark.args[2], Term(name.functor, *name.args, parts), location=head.location)
            yield Clause(plain, encoded if body is None else And(body, encoded))
        elif mark.arity == 2:
            self._declare(spelling(name), Network((0, 1), True, place))
            yield clause(1)
        else:
            output, terms = mark.args[2], _items(mark.args[3])
            if not isinstance(output, Var) or output.name == "_" or not terms:
                raise InputError(f"nn/4 needs a variable and then a list of constants, as in `{_EXAMPLE}`", place)
            self._declare(spelling(name), Network(tuple(map(value_of, terms)), False, place))
            for index, term in enumerate(terms):
                general, binding = clause(index), Binding({output.name: term})
                yield Clause(general.head.apply(binding), general.body.apply(binding))

    def _declare(self, name: str, network: Network) -> None:
        first = self.networks.setdefault(name, network)
        if len(set(network.values)) < len(network.values):
            raise InputError(f"the network {name} lists a value twice; give each its own name", network.location)
        if (len(first.values), first.boolean) != (len(network.values), network.boolean):
            cause = f"the network {name} has another number of outputs on line {first.location.line}"
            raise InputError(f"{cause}; make the declarations agree, or use two names", network.location)

    def _goals(self, text: str) -> list[tuple[str, Term]]:
        """One --query may hold many goals, each with its full stop, as DeepProbLog's files of examples do."""
        goals = self._terms(text.removeprefix("?-"), f"the query {text[:60]!r}", "write a goal like addition(x,y,L)")
        return [(text if len(goals) == 1 else str(goal), goal) for goal in goals]

    def _query(self, text: str, goal: Term, number: int) -> Query:
        if type(goal) is Term and goal.signature == "query/1":
            goal = goal.args[0]
        if isinstance(goal, Var | Constant | Clause | AnnotatedDisjunction) or goal.probability is not None:
            message = f"the query {text[:60]!r} is no plain goal; write it like addition(x,y,L), with no probability"
            raise InputError(message, self.place)
        plain = self._plain(goal)
        names = dict.fromkeys(part.name for part in subterms(goal) if isinstance(part, Var))
        head = Term(f"$query{number}", *[Var(name) for name in names if not name.startswith("_")])
        self.rules.add_clause(Clause(head, plain))
        return Query(text.rstrip(". "), goal, head)

    def _terms(self, text: str, what: str, remedy: str) -> list[Term]:
        try:
            first, *others = _parsed(PrologString(text.strip().removesuffix(".") + " ."))
        except MemoryError:
            raise
        except Exception:
            raise InputError(f"{what} cannot be parsed; {remedy}", self.place) from None
        for part in subterms([first, *others]):
            part.location = None  # it would be taken for a place in the file
        return [first, *others]


def _signatures(term: Any) -> set[str]:
    return {part.signature for part in subterms(term) if isinstance(part, Term)}


def _heads(statement: Term) -> list[Term]:
    if isinstance(statement, AnnotatedDisjunction):
        return list(statement.heads)
    if isinstance(statement, Or):
        return list(statement.to_list())
    return [statement.head if isinstance(statement, Clause) else statement]


def _parsed(source: PrologString) -> list[Term]:
    with warnings.catch_warnings(action="ignore"):  # the parser gives advice on style
        return list(source)


def _is_neural(head: Term) -> bool:
    return getattr(getattr(head, "probability", None), "functor", None) == "nn"


def _items(term: Term) -> list[Term]:
    """The elements of a list without variables. Any other term has none."""
    try:
        return list(term2list(term, False)) if term.is_ground() else []
    except ValueError:
        return []


def subterms(term: Any) -> Iterator[Any]:
    """The term and all its parts, from left to right."""
    stack = [term]
    while stack:
        part = stack.pop()
        if isinstance(part, list):
            stack += reversed(part)
        else:
            yield part
            stack += reversed(getattr(part, "args", ()))


def spelling(term: Term) -> str:
    """Terms that ProbLog unifies, such as `a` and `'a'`, are spelt alike."""
    if term.arity == 0:
        return str(term.functor).strip("'") or "''"
    return re.sub(r"'([a-z]\w*)'", r"\1", str(term))


def value_of(term: Term) -> Value:
    text = spelling(term)
    return int(text) if re.fullmatch(r"0|-?[1-9][0-9]*", text) else text
