"""The text of the leaves of a graph: constants, variables, and tables in the plainest form that fits them."""

from __future__ import annotations

import re
from collections.abc import Iterable, Sequence
from enum import IntEnum
from keyword import iskeyword
from typing import Any, NamedTuple

from rs_sat.language.names import split_name
from rs_sat.model.digits import in_full
from rs_sat.model.expr import Value, Variable
from rs_sat.model.lengths import is_optional, when_present
from rs_sat.model.ops import straight_line

_WORD = r"[A-Za-z_][A-Za-z0-9_]*"
_BARE = re.compile(rf"({_WORD})(?:\[(?:0|[1-9][0-9]{{0,8}})\]){{0,4}}(?:\((?:0|-?[1-9][0-9]{{0,17}}|({_WORD}))\))?")


class Level(IntEnum):
    """How tightly a phrase binds, as in Python."""

    CHOICE = 0
    OR = 1
    AND = 2
    NOT = 3
    COMPARISON = 4
    SUM = 5
    PRODUCT = 6
    ATOM = 7


class Phrase(NamedTuple):
    text: str
    level: Level = Level.ATOM

    def at(self, level: Level) -> str:
        """The text for a place that needs at least this level."""
        return self.text if self.level >= level else f"({self.text})"


def literal(value: Value) -> str:
    return repr(str(value)) if isinstance(value, str) else in_full(value)


def identifier(name: str) -> str:
    """A variable's name as an expression spells it."""
    match = _BARE.fullmatch(name)
    if match and not any(iskeyword(word) for word in match.groups("")):
        return name
    return "`" + name.replace("`", "``") + "`"


def scaled(weight: int, phrase: Phrase) -> Phrase:
    if weight == 1:
        return phrase
    factor = "-" if weight == -1 else f"{literal(weight)} * "
    return Phrase(factor + phrase.at(Level.ATOM), Level.PRODUCT)


def summed(terms: Sequence[tuple[int, Phrase]], offset: int) -> Phrase:
    if not terms:
        return Phrase(literal(offset))
    if len(terms) == 1 and not offset:
        return scaled(*terms[0])
    if terms[0][0] < 0 < offset:
        terms, offset = [(1, Phrase(literal(offset))), *terms], 0
    parts = [scaled(*terms[0]).at(Level.SUM)]
    parts += [("+ " if w > 0 else "- ") + scaled(abs(w), term).at(Level.PRODUCT) for w, term in terms[1:]]
    if offset:
        parts.append(("+ " if offset > 0 else "- ") + literal(abs(offset)))
    return Phrase(" ".join(parts), Level.SUM)


def choice(condition: Phrase, yes: Phrase, no: Phrase) -> Phrase:
    return Phrase(f"{yes.at(Level.OR)} if {condition.at(Level.OR)} else {no.text}", Level.CHOICE)


def lookup(entries: Iterable[tuple[Value, str]], key: str) -> Phrase:
    return Phrase("{" + ", ".join(f"{literal(value)}: {text}" for value, text in entries) + f"}}[{key}]")


def tabled(variable: Variable, results: tuple[Value, ...]) -> Phrase:
    """Writes the function of one variable that has these results, in the simplest form that fits them."""
    if is_optional(variable):
        return _if_present(variable, results)
    name, domain = identifier(variable.name), variable.domain
    if results == domain:
        return Phrase(name)
    different = set(results)
    if different == {0, 1}:
        return _membership_test(name, domain, results)
    if straight := straight_line(domain, results):
        return summed([(straight[0], Phrase(name))], straight[1])
    if len(different) == 2:
        rare, common = sorted(dict.fromkeys(results), key=lambda result: (result == 0, results.count(result)))
        test = _membership_test(name, domain, [result == rare for result in results])
        if common == 0 and isinstance(rare, int):
            return scaled(rare, test)
        return choice(test, Phrase(literal(rare)), Phrase(literal(common)))
    return _known_function(name, domain, results) or lookup(zip(domain, map(literal, results), strict=True), name)


def _if_present(slot: Variable, results: tuple[Value, ...]) -> Phrase:
    """A slot that may lie past the end of its array is read only behind a test of the length."""
    stem, (*_, place) = split_name(slot.name)
    present, otherwise = results[:-1], results[-1]
    test = Phrase(f"len({identifier(stem)}) > {place}", Level.COMPARISON)
    if len(set(present)) > 1:
        return choice(test, tabled(when_present(slot), present), Phrase(literal(otherwise)))
    if (present[0], otherwise) == (0, 1):
        return Phrase(f"len({identifier(stem)}) <= {place}", Level.COMPARISON)
    if (present[0], otherwise) == (1, 0):
        return test
    return choice(test, Phrase(literal(present[0])), Phrase(literal(otherwise)))


def _all_numbers(values: Iterable[Value]) -> bool:
    return str not in map(type, values)


def _membership_test(name: str, domain: Sequence[Any], results: Sequence[Any]) -> Phrase:
    yes = [value for value, result in zip(domain, results, strict=True) if result]
    no = [value for value, result in zip(domain, results, strict=True) if not result]
    if (no, yes) == ([0], [1]):
        return Phrase(name)
    if (no, yes) == ([1], [0]):
        return Phrase(f"not {name}", Level.NOT)
    fewer = min(yes, no, key=len)
    if len(fewer) == 1:
        return Phrase(f"{name} {'==' if fewer is yes else '!='} {literal(fewer[0])}", Level.COMPARISON)
    if len(fewer) > 2 and _all_numbers(domain):
        least, most = min(yes), max(yes)
        if not any(least < value < most for value in no):
            if least < min(no):
                return Phrase(f"{name} <= {literal(most)}", Level.COMPARISON)
            if most > max(no):
                return Phrase(f"{name} >= {literal(least)}", Level.COMPARISON)
            return Phrase(f"{literal(least)} <= {name} <= {literal(most)}", Level.COMPARISON)
        step = sorted(yes)[1] - least
        if all((value - least) % step == 0 for value in yes) and all((value - least) % step for value in no):
            return Phrase(f"{name} % {literal(step)} == {literal(least % step)}", Level.COMPARISON)
    return Phrase(f"{name} {'in' if fewer is yes else 'not in'} ({', '.join(map(literal, fewer))})", Level.COMPARISON)


def _known_function(name: str, domain: Sequence[Any], results: Sequence[Any]) -> Phrase | None:
    """A remainder, quotient, square or absolute value, if the table is one."""
    if not _all_numbers(domain) or not _all_numbers(results):
        return None
    modulus = max(max(results) + 1, 1)
    divisor = max(map(results.count, sorted(set(results))[:2]))
    for phrase, values in (
        (Phrase(f"{name} % {literal(modulus)}", Level.PRODUCT), (x % modulus for x in domain)),
        (Phrase(f"{name} // {divisor}", Level.PRODUCT), (x // divisor for x in domain)),
        (Phrase(f"{name} * {name}", Level.PRODUCT), (x * x for x in domain)),
        (Phrase(f"abs({name})"), map(abs, domain)),
    ):
        if all(value == result for value, result in zip(values, results, strict=True)):
            return phrase
    return None
