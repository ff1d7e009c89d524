"""The values of a script's expressions, as far as its constants settle them. Nothing of the script is run."""

from __future__ import annotations

import ast
import operator
import re
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from itertools import product
from math import prod
from string import Formatter

from rs_sat import limits
from rs_sat.errors import InputError, Location
from rs_sat.formats.asp.cells import Code
from rs_sat.formats.asp.listing import Listing

_ARITHMETIC = {ast.Add: operator.add, ast.Sub: operator.sub, ast.Mult: operator.mul}


@dataclass(frozen=True)
class Texts:
    """A string. It has several candidates where a branch or a key that we do not know decides it."""

    candidates: tuple[Listing, ...]


@dataclass(frozen=True)
class Items:
    """A list, a tuple or a range, or else the keys of a dictionary, whose entries have names of their own."""

    values: tuple[Value, ...]
    are_keys: bool = False


Value = Texts | Items | int | Location
"""A Location is the place where a value arises that only running the script would tell."""
Bindings = dict[str, Value]


class _Unknown(Exception):
    """Its argument is the Location of the value."""


def either(values: Sequence[Value], place: Location) -> Value:
    """What a name holds if it may hold any of these."""
    texts = [value for value in values if isinstance(value, Texts)]
    if len(texts) == len(values):
        candidates = different(text for value in texts for text in value.candidates)
        return Texts(candidates) if 0 < len(candidates) <= limits.SCRIPT_CANDIDATES else place
    if all(value == values[0] for value in values):
        return values[0]
    return next((value for value in values if isinstance(value, Location)), place)


def different(texts: Iterable[Listing]) -> tuple[Listing, ...]:
    firsts: dict[str, Listing] = {}
    for each in texts:
        firsts.setdefault(each.text, each)
    return tuple(firsts.values())


def plain(value: Value) -> str | int | None:
    """The one string or number that the value is, if it is known."""
    if isinstance(value, Texts) and len(value.candidates) == 1:
        return value.candidates[0].text
    return value if isinstance(value, int) else None


def bind(target: ast.expr, value: Value, place: Location) -> Bindings:
    """The names that an assignment to `target` sets."""
    if not isinstance(target, ast.Tuple | ast.List):
        return {ast.unparse(target): value}
    parts = value.values if isinstance(value, Items) else ()
    if len(parts) != len(target.elts) or any(isinstance(part, ast.Starred) for part in target.elts):
        return {part.id: place for part in ast.walk(target) if isinstance(part, ast.Name)}
    return {k: v for pair in zip(target.elts, parts, strict=True) for k, v in bind(*pair, place).items()}


class Evaluator:
    """`unsettled` names what some function assigns from outside, which is therefore never known."""

    def __init__(self, code: Code, unsettled: set[str]) -> None:
        self._code, self._unsettled, self._rounds = code, unsettled, 0

    def value(self, node: ast.expr, scope: Bindings) -> Value:
        try:
            return self._known(node, scope)
        except _Unknown as unknown:
            return Location(*unknown.args[0])

    def rounds(self, node: ast.expr, scope: Bindings) -> Sequence[Value] | None:
        """What a loop runs over, or None if that is unknown or too long to follow."""
        items = self.value(node, scope)
        if not isinstance(items, Items) or self._rounds + len(items.values) > limits.SCRIPT_ROUNDS:
            return None
        self._rounds += len(items.values)
        return items.values

    def truth(self, test: ast.expr, scope: Bindings) -> bool | None:
        """The outcome of a test that compares known strings or numbers."""
        match test:
            case ast.Compare(left, [ast.Eq() | ast.NotEq() as sign], [right]):
                a, b = plain(self.value(left, scope)), plain(self.value(right, scope))
                return None if a is None or b is None else (a == b) == isinstance(sign, ast.Eq)
        return None

    def _known(self, node: ast.expr, scope: Bindings) -> Value:
        value = self._evaluated(node, scope)
        if value is None or isinstance(value, Location):
            raise _Unknown(value or self._code.at(node))
        return value

    def _evaluated(self, node: ast.expr, scope: Bindings) -> Value | None:
        match node:
            case ast.Constant(str(text)):
                first, last = node.lineno, node.end_lineno or node.lineno
                starts = [self._code.lines[min(first + i, last) - 1] for i in range(text.count("\n") + 1)]
                return Texts((Listing(text, tuple(starts)),))
            case ast.Constant(int(number)) if not isinstance(number, bool):
                return number
            case ast.Name() | ast.Attribute():
                return self._named(ast.unparse(node), scope)
            case ast.Subscript(whole, key):
                return self._entry(whole, self.value(key, scope), scope)
            case ast.List(parts) | ast.Tuple(parts) if not any(isinstance(part, ast.Starred) for part in parts):
                return Items(tuple(self.value(part, scope) for part in parts))
            case ast.Dict(keys) if all(isinstance(key, ast.Constant) for key in keys):
                found = [self._known(key, scope) for key in keys if key]
                return Items(tuple(found), are_keys=True) if len(set(map(plain, found))) == len(found) else None
            case ast.IfExp(test, yes, no):
                sides = {True: [yes], False: [no], None: [yes, no]}[self.truth(test, scope)]
                return either([self._known(side, scope) for side in sides], self._code.at(node))
            case ast.ListComp(part, [loop]) | ast.GeneratorExp(part, [loop]) if not loop.ifs:
                items = self.rounds(loop.iter, scope)
                if items is not None:
                    inner = [scope | bind(loop.target, item, self._code.at(node)) for item in items]
                    return Items(tuple(self.value(part, each) for each in inner))
            case ast.BinOp(left, sign, right):
                return self._operation(node, self._known(left, scope), sign, self._known(right, scope))
            case ast.FormattedValue(part, -1, None):
                return self._spelled(node, self._known(part, scope))
            case ast.JoinedStr(parts):
                return self._joined(node, [self._known(part, scope) for part in parts])
            case ast.Call(ast.Attribute(owner, method)):
                return self._method(node, owner, method, scope)
            case ast.Call(ast.Name(name), arguments, []) if name not in scope:
                return self._builtin(node, name, [self._known(argument, scope) for argument in arguments])
        return None

    def _named(self, name: str, scope: Bindings) -> Value | None:
        if any(name == other or name.startswith((f"{other}[", f"{other}.")) for other in self._unsettled):
            return None
        return scope.get(name)

    def _entry(self, whole: ast.expr, key: Value, scope: Bindings) -> Value | None:
        """A key that we do not know may be any of the keys."""
        stem, items = ast.unparse(whole), self.value(whole, scope)
        if isinstance(items, Items) and not items.are_keys:
            return items.values[key] if isinstance(key, int) and 0 <= key < len(items.values) else None
        if plain(key) is not None:
            return self._named(f"{stem}[{plain(key)!r}]", scope)
        if not isinstance(items, Items):
            return None
        place = self._code.at(whole)
        return either([self._entry(whole, each, scope) or place for each in items.values], place)

    def _operation(self, node: ast.expr, left: Value, sign: ast.operator, right: Value) -> Value | None:
        match left, sign, right:
            case int(a), _, int(b) if type(sign) in _ARITHMETIC and max(abs(a), abs(b)).bit_length() < 32:
                return int(_ARITHMETIC[type(sign)](a, b))
            case Items(first, False), ast.Add(), Items(second, False) if len(first + second) <= limits.SCRIPT_ROUNDS:
                return Items(first + second)
            case Texts(), ast.Add(), Texts():
                return self._joined(node, [left, right])
            case Texts([template]), ast.Mod(), _:
                given = list(right.values if isinstance(right, Items) else [right])
                pieces = re.split(r"(%.?)", template.text)
                if set(pieces[1::2]) <= {"%s", "%d", "%%"} and sum(p != "%%" for p in pieces[1::2]) == len(given):
                    fields = [None if field == "%%" else given.pop(0) for field in pieces[1::2]]
                    texts = [
                        text + "%" * (field == "%%")
                        for text, field in zip(pieces[::2], [*pieces[1::2], ""], strict=True)
                    ]
                    return self._filled(node, template, zip(texts, [*fields, None], strict=True))
        return None

    def _method(self, call: ast.Call, owner: ast.expr, method: str, scope: Bindings) -> Value | None:
        subject, arguments = self._known(owner, scope), [self._known(part, scope) for part in call.args]
        match subject, method, arguments:
            case Texts([_]), "join", [Items(parts)]:
                return self._joined(call, [piece for part in parts for piece in (subject, part)][1:])
            case Texts([template]), "format", _:
                given = {str(i): value for i, value in enumerate(arguments)}
                given |= {str(word.arg): self._known(word.value, scope) for word in call.keywords}
                return self._formatted(call, template, given)
            case Texts(), "strip", []:
                return Texts(tuple(map(_stripped, subject.candidates)))
            case Items(keys, True), "keys" | "values" | "items", []:
                entries = [self._entry(owner, key, scope) for key in keys]
                values = tuple(self._code.at(call) if entry is None else entry for entry in entries)
                pairs = tuple(map(Items, zip(keys, values, strict=True)))
                return Items({"keys": keys, "values": values, "items": pairs}[method])
        return None

    def _builtin(self, call: ast.Call, name: str, arguments: list[Value]) -> Value | None:
        numbers = [argument for argument in arguments if isinstance(argument, int)]
        match name, arguments:
            case "str", [value]:
                return self._spelled(call, value)
            case "len", [Items(values)]:
                return len(values)
            case "list" | "tuple", [Items(values)]:
                return Items(values)
            case "enumerate", [Items(values)]:
                return Items(tuple(map(Items, enumerate(values))))
            case "range", [_] | [_, _] if numbers == arguments and max(map(abs, numbers)) <= limits.SCRIPT_ROUNDS:
                return Items(tuple(range(*numbers)))
        return None

    def _formatted(self, node: ast.expr, template: Listing, given: Bindings) -> Value | None:
        try:
            pieces = list(Formatter().parse(template.text))
        except ValueError:
            return None
        filled: list[tuple[str, Value | None]] = []
        for text, name, style, conversion in pieces:
            key = name or str(sum(value is not None for _, value in filled))
            if style or conversion or (name is not None and key not in given):
                return None
            filled.append((text, None if name is None else given[key]))
        return self._filled(node, template, filled)

    def _filled(self, node: ast.expr, template: Listing, pieces: Iterable[tuple[str, Value | None]]) -> Value | None:
        """Each piece of the template's text, followed by its value if it has one."""
        parts: list[Value] = []
        line = 0
        for text, value in pieces:
            parts.append(Texts((Listing(text, template.starts[line : line + text.count("\n") + 1]),)))
            parts += [] if value is None else [self._spelled(node, value)]
            line += text.count("\n")
        return self._joined(node, parts)

    def _spelled(self, node: ast.expr, value: Value) -> Value:
        if isinstance(value, int):
            return Texts((Listing(str(value), (self._code.lines[node.lineno - 1],)),))
        return value if isinstance(value, Texts | Location) else self._code.at(node)

    def _joined(self, node: ast.expr, parts: Sequence[Value]) -> Value | None:
        choices = [part.candidates for part in parts if isinstance(part, Texts)]
        if len(choices) < len(parts) or prod(map(len, choices)) > limits.SCRIPT_CANDIDATES:
            return next((part for part in parts if isinstance(part, Location)), None)
        return Texts(different(self._concatenated(node, each) for each in product(*choices)))

    def _concatenated(self, node: ast.expr, parts: Sequence[Listing]) -> Listing:
        text, starts = "", [self._code.lines[node.lineno - 1]]
        for part in parts:
            if not text.rpartition("\n")[2].strip():
                starts[-1] = part.starts[0]
            starts += part.starts[1:]
            text += part.text
            if len(text) > limits.EXPRESSION_CHARACTERS:
                raise InputError("this string is too long; save the program as a .lp file", self._code.at(node))
        return Listing(text, tuple(starts))


def _stripped(listing: Listing) -> Listing:
    text, skipped = listing.text.strip(), listing.text.removesuffix(listing.text.lstrip()).count("\n")
    return Listing(text, listing.starts[skipped : skipped + text.count("\n") + 1])
