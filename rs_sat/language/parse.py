"""The ways to parse an expression: as one value, a condition, a list of values or the defines of a file."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from itertools import zip_longest
from typing import TypeVar

from rs_sat.errors import InputError, Location
from rs_sat.language.names import Names
from rs_sat.language.reader import Reader
from rs_sat.language.values import Item, Refusal, Term, number, scalar
from rs_sat.model import ops
from rs_sat.model.lengths import ABSENT
from rs_sat.model.problem import Formula

_Read = TypeVar("_Read")


def parse_formula(text: str, names: Names, location: Location | None = None) -> Formula:
    """Parses an expression that gives one number or named value."""
    if names.lengths:
        return _joined(names, _for_each_shape(names, lambda scope: parse_formula(text, scope, location)))
    reader = _reader(text, names, location)
    return reader.formula(reader.run(scalar), text)


def parse_condition(text: str, names: Names, location: Location | None = None) -> Formula:
    """Parses an expression that gives one truth value. Any number other than 0 is true."""

    def truth(item: Item) -> Term:
        if isinstance(item, list):
            raise Refusal("a condition is one truth value, not a list; put it inside all(...) or any(...)")
        term = number(item)
        return Term(ops.truth(term.expr), term.mentions)

    if names.lengths:
        return _joined(names, _for_each_shape(names, lambda scope: parse_condition(text, scope, location)))
    reader = _reader(text, names, location)
    return reader.formula(reader.run(truth), text)


def parse_formulas(text: str, names: Names, location: Location | None = None) -> Formula | list[Formula]:
    """Parses one value, or a list, which is flattened row by row. The formulas of a list keep no text."""

    def flat(item: Item) -> list[Term]:
        if not isinstance(item, list):
            return [scalar(item)]
        reader.operations.spend(4 * len(item))
        return [term for inner in item for term in flat(inner)]

    if names.lengths:
        return _joined_lists(names, _for_each_shape(names, lambda scope: parse_formulas(text, scope, location)))
    reader = _reader(text, names, location)
    found: Term | list[Term] = reader.run(lambda item: flat(item) if isinstance(item, list) else scalar(item))
    return [reader.formula(term, None) for term in found] if isinstance(found, list) else reader.formula(found, text)


def read_defines(names: Names) -> None:
    """Read the defines that are still unread, in order, so that even an unused one is checked."""
    if names.lengths:
        _for_each_shape(names, read_defines)
        return
    while names.unread:
        name, text, location = names.unread[0]
        if name in names.variables or name in names.arrays or name in names.defined:
            raise InputError(f"the name {name!r} is already in use; give this define another", location)
        names.defined[name] = Reader(text, names, location).run(lambda item: item)
        names.unread.popleft()


def _for_each_shape(names: Names, read: Callable[[Names], _Read]) -> list[_Read]:
    found = []
    for scope in names.by_shape:
        scope.steps_left = names.steps_left  # they all draw on the one allowance of the file
        try:
            found.append(read(scope))
        except InputError as error:
            raise InputError(f"{error.message} (where {scope.shape})", error.location) from None
        names.steps_left = scope.steps_left
    return found


def _joined(names: Names, parts: Sequence[Formula]) -> Formula:
    mentions = tuple(sorted({index for part in parts for index in part.mentions}))
    return parts[-1]._replace(expr=names.lengths.joined([part.expr for part in parts]), mentions=mentions)


def _joined_lists(names: Names, parts: Sequence[Formula | list[Formula]]) -> Formula | list[Formula]:
    """A list may be longer for some shapes than for others. Past its end its items are ABSENT, as slots are."""
    lists = [part if isinstance(part, list) else [part] for part in parts]
    joined = [_joined(names, column) for column in zip_longest(*lists, fillvalue=Formula(ops.const(ABSENT)))]
    return [each._replace(text=None) for each in joined] if list in map(type, parts) else joined[0]


def _reader(text: str, names: Names, location: Location | None) -> Reader:
    read_defines(names)
    return Reader(text, names, location)
