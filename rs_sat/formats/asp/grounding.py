"""Grounding with clingo: the ground rules, and what clingo had to say about the program."""

from __future__ import annotations

import re
from collections import defaultdict
from collections.abc import Container, Iterator, Sequence
from math import prod
from typing import NamedTuple

import clingo
from clingo import ast

from rs_sat import limits
from rs_sat.errors import InputError, Location
from rs_sat.formats.asp.listing import Listing
from rs_sat.model.expr import Value

_MESSAGES = 1000  # clingo stops after this many messages. Its default of 20 is used up by harmless warnings.
_BROKEN = "$broken"  # The head that is given to integrity constraints. No program can write this name.
_MESSAGE = re.compile(r"<string>:(\d+):(\d+)[-:\d]*: (?:error|info|warning|note): ")


class Rule(NamedTuple):
    """Atoms are positive numbers, and -a is `not a`. With `weights`, the body holds if they reach `bound`."""

    choice: bool
    head: Sequence[int]
    body: Sequence[int]
    weights: Sequence[int] | None = None
    bound: int = 0


class Constraint(NamedTuple):
    """An integrity constraint as it was written. `atom` holds where one of its ground instances is broken."""

    atom: int
    statement: ast.AST
    location: Location


class _TooManyRules(Exception):
    """clingo raises a callback's error anew as `type(error)(error)`, which an InputError does not survive."""


class _Recorder:
    """A clingo observer. Subclassing clingo's would make it report the events that we ignore, too."""

    def __init__(self) -> None:
        self.rules: list[Rule] = []
        self.externals: dict[int, clingo.TruthValue] = {}

    def rule(self, choice: bool, head: Sequence[int], body: Sequence[int]) -> None:
        self._add(Rule(choice, head, body))

    def weight_rule(self, choice: bool, head: Sequence[int], bound: int, body: Sequence[tuple[int, int]]) -> None:
        literals = [literal if weight >= 0 else -literal for literal, weight in body]
        bound -= sum(weight for _, weight in body if weight < 0)
        self._add(Rule(choice, head, literals, [abs(weight) for _, weight in body], bound))

    def external(self, atom: int, value: clingo.TruthValue) -> None:
        self.externals[atom] = value

    def _add(self, rule: Rule) -> None:
        self.rules.append(rule)
        if len(self.rules) > limits.GROUND_RULES:
            raise _TooManyRules


class Ground:
    """The ground program of some cleaned listings. Its symbolic atoms are valid only while `control` lives."""

    def __init__(self, listings: Sequence[Listing], *, solvable: bool = False) -> None:
        self.place = Location(listings[0].starts[0].file)
        self.notes: list[str] = []
        self.optimises = False  # whether there are weak constraints or #minimize, which are left out
        self.undefined: dict[str, Location] = {}  # atoms that a body uses and no rule defines
        self._whole = Listing.joined(listings)
        self._messages: list[tuple[clingo.MessageCode, str]] = []
        self._written: list[ast.AST] = []
        self.statements: list[ast.AST] = []  # as they were written
        messages, recorder = self._messages, _Recorder()
        self.control = clingo.Control(["--opt-mode=ignore"], lambda *message: messages.append(message), _MESSAGES)
        self.control.register_observer(recorder, replace=not solvable)  # type: ignore[arg-type]
        try:
            with ast.ProgramBuilder(self.control) as builder:
                for statement in self._statements(listings):
                    builder.add(statement)
            self.control.ground([("base", [])])
        except _TooManyRules:
            cause = f"the program grounds to over {limits.GROUND_RULES:,} rules"
            raise InputError(f"{cause}; split rules with many variables, or write a YAML file", self.place) from None
        except RuntimeError as error:
            raise self._rejection(str(error)) from None
        self.rules = recorder.rules + list(_external_rules(recorder))
        self._read_messages()

    def atoms(self, name: str, arity: int, positive: bool = True) -> dict[clingo.Symbol, int]:
        """The atoms of a predicate that grounding could not rule out."""
        found = self.control.symbolic_atoms.by_signature(name, arity, positive)
        return {atom.symbol: literal for atom in found if (literal := atom.literal)}

    def facts(self, name: str, arity: int) -> list[clingo.Symbol]:
        found = list(self.control.symbolic_atoms.by_signature(name, arity))
        for atom in found:
            if not atom.is_fact:
                raise InputError(f"{atom.symbol} depends on a choice; state {name}/{arity} as facts", self.place)
        return [atom.symbol for atom in found]

    def constraints(self) -> list[Constraint]:
        """The integrity constraints as written. `rules` only says when each is broken, and does not enforce it."""
        numbered = sorted((symbol.arguments[0].number, atom) for symbol, atom in self.atoms(_BROKEN, 1).items())
        return [Constraint(atom, self._written[k], self._at(self._written[k])) for k, atom in numbered]

    def declare(self, predicates: Container[tuple[str, int]]) -> None:
        """Takes these predicates off the undefined ones, since their atoms come from elsewhere."""
        names = {name for name, arity, _ in self.control.symbolic_atoms.signatures if (name, arity) in predicates}
        self.undefined = {atom: at for atom, at in self.undefined.items() if atom.partition("(")[0] not in names}

    def body_atoms(self, signatures: Container[tuple[str, int]]) -> Iterator[tuple[ast.AST, Location]]:
        """Each use of these predicates in the body of a rule, as it was written."""
        bodies = [part for each in self.statements if each.ast_type is ast.ASTType.Rule for part in each.body]
        for node in descendants(bodies):
            atom = node.symbol if node.ast_type is ast.ASTType.SymbolicAtom else None
            if atom and atom.ast_type is ast.ASTType.Function and (atom.name, len(atom.arguments)) in signatures:
                yield atom, self._at(atom)

    def _at(self, node: ast.AST) -> Location:
        begin = node.location.begin
        return self._whole.place(begin.line, begin.column)

    def _statements(self, listings: Sequence[Listing]) -> Iterator[ast.AST]:
        lines = 0
        for listing in listings:  # each is parsed alone, so that an unfinished rule cannot run into the next
            parsed: list[ast.AST] = []
            ast.parse_string("\n" * lines + listing.text, parsed.append, logger=lambda *m: self._messages.append(m))
            lines += len(listing.starts)
            self.statements += parsed
            # Printing a statement is slow, so it is done only if the text may hold a call or a long interval.
            suspect = re.search(r"[@&]|\.\.\s*\d{3}", listing.text)
            for statement in parsed:
                if suspect and re.search(r"[@&]", str(statement)):
                    self._refuse_calls(statement)
                if suspect and _facts_in(statement) > limits.GROUND_RULES:
                    raise _TooManyRules  # Grounding would take many seconds to get that far.
                yield from self._for_grounding(statement)

    def _refuse_calls(self, statement: ast.AST) -> None:
        for node in descendants([statement]):
            if node.ast_type is ast.ASTType.Function and node.external:
                cause = f"@{node.name} calls a script, and a file may not run code"
                raise InputError(f"{cause}; write what it computes as rules or facts", self._at(node))
            if node.ast_type is ast.ASTType.TheoryAtom:
                raise InputError("theory atoms (&...) need another solver; write them as plain rules", self._at(node))

    def _for_grounding(self, statement: ast.AST) -> Iterator[ast.AST]:
        kind = statement.ast_type
        if kind is ast.ASTType.Rule and is_false(statement.head):
            where = statement.location
            tag = ast.SymbolicTerm(where, clingo.Function(_BROKEN, [clingo.Number(len(self._written))]))
            self._written.append(statement)
            statement = statement.update(head=ast.Literal(where, ast.Sign.NoSign, ast.SymbolicAtom(tag)))
        elif kind is ast.ASTType.Edge:
            raise InputError("#edge is not supported; forbid cycles with a reachability rule", self._at(statement))
        elif kind is ast.ASTType.Program and (statement.name != "base" or statement.parameters):
            cause = f"only a script would ground the part `{statement.name}`"
            raise InputError(f"{cause}; move its rules to the base part, or remove them", self._at(statement))
        elif kind is ast.ASTType.Minimize:
            self.optimises = True
            return
        yield statement

    def _text_and_place(self, message: str) -> tuple[str, Location]:
        found = _MESSAGE.match(message)
        place = self._whole.place(int(found[1]), int(found[2])) if found else self.place
        return " ".join(_MESSAGE.sub("", message).split()), place

    def _rejection(self, fallback: str) -> InputError:
        message = next((text for code, text in self._messages if code is clingo.MessageCode.RuntimeError), fallback)
        words, place = self._text_and_place(message)
        if unsafe := re.findall(r"'([A-Z_][\w']*)' is unsafe", words):
            cause = f"the variable {unsafe[0]} is unsafe"
            return InputError(f"{cause}; bind it in a positive atom of the rule's body", place)
        return InputError(f"clingo rejects this: {words[:300]}; correct the program", place)

    def _read_messages(self) -> None:
        dropped = []
        for code, message in self._messages:
            words, place = self._text_and_place(message)
            if code is clingo.MessageCode.AtomUndefined and "rule head: " in words:
                self.undefined.setdefault(words.partition("rule head: ")[2], place)
            elif code is clingo.MessageCode.OperationUndefined:
                dropped.append(f"{place}: {words}; clingo drops the rule for those values.")
        self.notes += dropped[:1]


def descendants(roots: Sequence[ast.AST]) -> Iterator[ast.AST]:
    """These nodes and all that they hold, in the order written."""
    stack = list(roots)[::-1]
    while stack:
        yield (node := stack.pop())
        for child in (getattr(node, key) for key in reversed(node.child_keys)):
            stack += [child] if isinstance(child, ast.AST) else list(child or ())[::-1]


def _facts_in(statement: ast.AST) -> int:
    """How many facts a statement such as `p(1..9, a, 0..5).` stands for. Any other kind of statement gives 0."""
    fact = re.fullmatch(r"\w+\(((?:\w+,?|\(\d+\.\.\d+\),?)++)\)\.", str(statement))
    if not fact:
        return 0
    return prod(len(range(int(low), int(high) + 1)) for low, high in re.findall(r"(\d+)\.\.(\d+)", fact[1]))


def is_false(head: ast.AST) -> bool:
    if head.ast_type is not ast.ASTType.Literal or (atom := head.atom).ast_type is not ast.ASTType.BooleanConstant:
        return False
    return bool(atom.value) == bool(head.sign == ast.Sign.Negation)


def _external_rules(recorder: _Recorder) -> Iterator[Rule]:
    """An external atom is false unless declared otherwise, and one with a rule is an ordinary atom."""
    defined = {atom for rule in recorder.rules for atom in rule.head} if recorder.externals else ()
    for atom, value in recorder.externals.items():
        if atom not in defined and value in (clingo.TruthValue.True_, clingo.TruthValue.Free):
            yield Rule(value is clingo.TruthValue.Free, [atom], [])


def values_of(symbols: Sequence[clingo.Symbol]) -> tuple[Value, ...]:
    """Our values for different symbols. A string loses its quotes unless it then looks like another symbol."""
    alike = defaultdict(list)
    for symbol in symbols:
        alike[symbol.string if symbol.type is clingo.SymbolType.String else str(symbol)].append(symbol)
    names = {same[0]: name for name, same in alike.items() if len(same) == 1}
    return tuple(s.number if s.type is clingo.SymbolType.Number else names.get(s, str(s)) for s in symbols)
