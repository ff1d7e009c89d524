"""Formulas of LTLf: parsing them, and progressing them through one step of a trace."""

from __future__ import annotations

import re
from collections.abc import Callable, Iterable, Sequence
from functools import reduce

from rs_sat import limits
from rs_sat.errors import InputError, Location

Signed = tuple[int, int]
"""The nodes of a formula and of its negation. Neither has a negation above an atom."""
Obligations = frozenset[frozenset[int]]
"""What the rest of a trace has to satisfy: all the nodes of any one of these sets."""

_TOKEN = re.compile(r"<->|<=>|->|=>|&&?|\|\|?|[^\W\d]\w*(?:\[\d+\])*|\S")
_SPELLINGS = {"<=>": "<->", "=>": "->", "&&": "&", "||": "|", "~": "!", "True": "true", "False": "false"}
_LEVELS = (("<->",), ("->",), ("|",), ("&",), ("U", "R"))
_DUAL = {"&": "|", "|": "&", "U": "R", "R": "U", "X": "WX", "WX": "X"}
_PREFIXES = re.compile(r"(?:WX|[XFG])+")
_MET: Obligations = frozenset([frozenset()])
_BROKEN: Obligations = frozenset()


class TooLarge(Exception):
    pass


class Formulas:
    """The numbered nodes of some formulas. A letter is the truth value of each atom."""

    def __init__(self) -> None:
        self._numbers: dict[tuple[str, int, int], int] = {}
        self._nodes: list[tuple[str, int, int]] = []
        self._stepped: dict[tuple[int, Sequence[int]], tuple[Obligations, bool]] = {}
        self._work = 0
        self.true = self._node("true"), self._node("false")

    def _node(self, op: str, first: int = 0, second: int = 0) -> int:
        if (op, first, second) not in self._numbers:
            self._numbers[op, first, second] = len(self._nodes)
            self._nodes.append((op, first, second))
        return self._numbers[op, first, second]

    def atom(self, number: int) -> Signed:
        return self._node("atom", number, 1), self._node("atom", number, 0)

    def apply(self, op: str, a: Signed, b: Signed = (0, 0)) -> Signed:
        match op:
            case "!":
                return a[1], a[0]
            case "F":
                return self.apply("U", self.true, a)
            case "G":
                return self.apply("R", self.apply("!", self.true), a)
            case "->":
                return self.apply("|", self.apply("!", a), b)
            case "<->":
                return self.apply("&", self.apply("->", a, b), self.apply("->", b, a))
        return self._node(op, a[0], b[0]), self._node(_DUAL[op], a[1], b[1])

    def step(self, obligations: Obligations, letter: Sequence[int]) -> tuple[Obligations, bool]:
        """What is left to satisfy if the trace goes on after this letter, and whether all is met if it ends there."""
        stepped = [[self._step(node, letter) for node in nodes] for nodes in obligations]
        rests = [reduce(self._both, [rest for rest, _ in each], _MET) for each in stepped]
        holds = any(all(holds for _, holds in each) for each in stepped)
        return self._fewest(nodes for rest in rests for nodes in rest), holds

    def _step(self, node: int, letter: Sequence[int]) -> tuple[Obligations, bool]:
        if (node, letter) not in self._stepped:
            self._stepped[node, letter] = self._progressed(node, letter)
        return self._stepped[node, letter]

    def _progressed(self, node: int, letter: Sequence[int]) -> tuple[Obligations, bool]:
        op, a, b = self._nodes[node]
        if op in ("true", "false", "atom"):
            return (_MET, True) if op == "true" or (op == "atom" and letter[a] == b) else (_BROKEN, False)
        if op in ("X", "WX"):
            return only(a), op == "WX"
        (left, left_holds), (right, right_holds) = self._step(a, letter), self._step(b, letter)
        if op == "&":
            return self._both(left, right), left_holds and right_holds
        if op == "|":
            return self._fewest(left | right), left_holds or right_holds
        if op == "U":
            return self._fewest(right | self._both(left, only(node))), right_holds
        return self._both(right, left | only(node)), right_holds

    def _both(self, first: Obligations, second: Obligations) -> Obligations:
        return self._fewest(a | b for a in first for b in second)

    def _fewest(self, choices: Iterable[frozenset[int]]) -> Obligations:
        """Leaves out each choice that asks for more than another one does."""
        kept: list[frozenset[int]] = []
        for choice in choices:
            self._work += 1 + len(kept)
            if self._work > limits.PROGRESSION_STEPS:
                raise TooLarge
            if not any(other <= choice for other in kept):
                kept = [*[other for other in kept if not choice <= other], choice]
        return frozenset(kept)


def only(node: int) -> Obligations:
    return frozenset([frozenset([node])])


class Parser:
    """`atom` gives the number of a name, and raises LookupError with the cause if the name is no atom."""

    def __init__(self, formulas: Formulas, atom: Callable[[str], int], text: str, location: Location | None) -> None:
        self._formulas, self._atom, self._text, self._location = formulas, atom, text, location
        tokens = [(_SPELLINGS.get(found[0], found[0]), found.start()) for found in _TOKEN.finditer(text)]
        self._tokens = [("", len(text)), *reversed(tokens)]  # the next one is the last

    def formula(self) -> int:
        node, _ = self._level(0, 0)
        if self._next:
            raise self._error(f"{self._next!r} cannot follow a whole formula; join two parts with &, |, ->, U or R")
        return node

    @property
    def _next(self) -> str:
        return self._tokens[-1][0]

    def _error(self, message: str) -> InputError:
        offset, place = self._tokens[-1][1], self._location
        if place and place.line and place.column and "\n" not in self._text.strip():
            return InputError(message, place._replace(column=place.column + offset))
        return InputError(f"at column {offset + 1} of the formula, {message}", place)

    def _level(self, level: int, depth: int) -> Signed:
        if level == len(_LEVELS):
            return self._unary(depth)
        parts, op = [self._level(level + 1, depth)], ""
        while self._next in _LEVELS[level]:
            if op not in ("", "&", "|"):
                raise self._error(
                    f"libraries group a chain of {op} and {self._next} differently; add brackets, as in "
                    f"a {op} (b {self._next} c)"
                )
            op = self._tokens.pop()[0]
            parts.append(self._level(level + 1, depth))
        return self._joined(op, parts)

    def _joined(self, op: str, parts: Sequence[Signed]) -> Signed:
        """As a balanced tree, which stays shallow."""
        if len(parts) == 1:
            return parts[0]
        half = len(parts) // 2
        return self._formulas.apply(op, self._joined(op, parts[:half]), self._joined(op, parts[half:]))

    def _unary(self, depth: int) -> Signed:
        token, formulas = self._next, self._formulas
        if depth > limits.TEMPORAL_DEPTH:
            raise self._error(f"the formula is nested over {limits.TEMPORAL_DEPTH} deep; write it as an automaton")
        if token in ("!", "X", "WX", "F", "G"):
            self._tokens.pop()
            return formulas.apply(token, self._unary(depth + 1))
        if token == "(":
            self._tokens.pop()
            found = self._level(0, depth + 1)
            if self._next != ")":
                raise self._error("a closing bracket or an operator is missing here; name a comparison under `define`")
        elif token in ("true", "false"):
            found = formulas.true if token == "true" else formulas.apply("!", formulas.true)
        elif token == "last":
            found = formulas.apply("WX", formulas.apply("!", formulas.true))
        elif token in ("U", "R") or not token.partition("[")[0].isidentifier():
            raise self._error(f"an atom or a bracket should come here, not {repr(token) if token else 'the end'}")
        else:
            try:
                found = formulas.atom(self._atom(token))
            except LookupError as cause:
                hint = "put a space after each of X, WX, F and G" if _PREFIXES.fullmatch(token) else cause.args[0]
                raise self._error(f"{token!r} is not an atom; {hint}") from None
        self._tokens.pop()
        return found
