"""DIMACS CNF as it is published: read by tokens, since clauses wrap and share lines."""

from __future__ import annotations

import re
from collections.abc import Iterator, Sequence
from itertools import product
from typing import NamedTuple

from rs_sat import limits
from rs_sat.errors import InputError, Location
from rs_sat.formats.files import File

_INTEGER = re.compile(r"[-+]?[0-9]{1,18}")
_HEADER = re.compile(r"\s*p\s+cnf\s+([0-9]{1,18})\s+([0-9]{1,18})\s*(?:c\s.*)?", re.IGNORECASE)
_PROJECTION = re.compile(r"\s*c\s+(?:p\s+show(?!\S)|ind(?=\s+[-+]?[0-9]|\s*$))")
_WEIGHTS = re.compile(r"\s*(?:c\s+p\s+weight\s|w\s|p\s+wcnf\s)")


class Dimacs(NamedTuple):
    """Variables are 1 to `variables`, used or not. An empty `projection` differs from None, which means all."""

    variables: int
    clauses: tuple[tuple[int, ...], ...]
    projection: tuple[int, ...] | None = None
    comments: tuple[str, ...] = ()
    parities: tuple[tuple[int, ...], ...] = ()  # the XOR lines: an odd number of the literals of each is true


def parity_clauses(literals: Sequence[int], place: Location) -> list[tuple[int, ...]]:
    """The clauses that say the same as an XOR line. Each forbids one way for an even number of literals to be true."""
    if len(literals) > limits.DIMACS_EXPANDED_XOR:
        cause = f"an XOR line of {len(literals):,} literals would have to be written out as clauses here"
        raise InputError(f"{cause}; split it into lines of at most {limits.DIMACS_EXPANDED_XOR}", place)
    signs = [each for each in product((1, -1), repeat=len(literals)) if each.count(-1) % 2 == 0]
    return [tuple(sign * literal for sign, literal in zip(each, literals, strict=True)) for each in signs]


def parse(file: File) -> Dimacs:
    """The header's totals are binding, so that a file that was cut short is never read as a weaker formula."""
    header: Location | None = None
    variables = promised = 0
    clauses: list[tuple[int, ...]] = []
    parities: list[tuple[int, ...]] = []
    clause: list[int] = []
    is_xor = False
    shown: dict[int, Location] | None = None
    comments: list[str] = []
    ended = False
    for number, line in enumerate(file.text.split("\n"), 1):
        text = line.strip()
        if not text:
            continue
        place = Location(file.name, number, len(line) - len(line.lstrip()) + 1)
        if _WEIGHTS.match(line):
            raise InputError("weights are not supported; give an unweighted `p cnf` formula", place)
        if found := _PROJECTION.match(line):
            shown = shown or {}
            shown.update(_projected(line, found.end(), place))
        elif text[0] in "cC":
            comments.append(text[1:].strip())
        elif ended:
            if text != "0":
                raise InputError("this follows the `%` that ends the formula; remove one of the two", place)
        elif text[0] == "%":
            ended = True
        elif header is None:
            found = _HEADER.fullmatch(line)
            if not found:
                raise InputError(f"expected `p cnf VARIABLES CLAUSES`, not {text[:40]!r}; comments start with c", place)
            header, variables, promised = place, int(found[1]), int(found[2])
        elif text[0] in "pP":
            raise InputError(f"a second header, after that on line {header.line}; give one formula a file", place)
        else:
            start = 0
            if text[0] in "xX":
                if clause or is_xor:
                    raise InputError("the clause before this XOR line has no closing 0; add it", place)
                is_xor, start = True, line.index(text[0]) + 1
            for literal, at in _integers(line, start, place):
                if literal:
                    _check_declared(abs(literal), variables, at)
                    clause.append(literal)
                else:
                    (parities if is_xor else clauses).append(tuple(clause))
                    clause, is_xor = [], False
            last = place
    if header is None:
        raise InputError("there is no header; add `p cnf VARIABLES CLAUSES`", Location(file.name, 1, 1))
    if clause or is_xor:
        raise InputError("the last clause has no closing 0; add it, if the file was not cut short", last)
    if len(clauses) + len(parities) != promised and len(clauses) != promised:  # Some tools count no XOR lines.
        cause = f"the header declares {promised:,} clauses and the file has {len(clauses) + len(parities):,}"
        raise InputError(f"{cause}; check that the file is whole and that each clause ends in 0, or correct it", header)
    for variable, at in (shown or {}).items():
        _check_declared(variable, variables, at)
    projection = None if shown is None else tuple(sorted(shown))
    return Dimacs(variables, tuple(clauses), projection, tuple(comments), tuple(parities))


def _integers(line: str, start: int, place: Location) -> Iterator[tuple[int, Location]]:
    """Yields each integer with its place, up to the end of the line or the start of a comment."""
    for word in re.compile(r"\S+").finditer(line, start):
        if word[0] == "c":
            return
        at = Location(place.file, place.line, word.start() + 1)
        if not _INTEGER.fullmatch(word[0]):
            raise InputError(f"{word[0][:40]!r} is not a literal; write integers with spaces between them", at)
        yield int(word[0]), at


def _projected(line: str, start: int, place: Location) -> list[tuple[int, Location]]:
    entries = list(_integers(line, start, place))
    if not entries or entries.pop()[0]:
        raise InputError("this projection has no closing 0; add it", place)
    for variable, at in entries:
        if variable <= 0:
            raise InputError(f"a projection lists variables, and {variable} is none; they start at 1", at)
    return entries


def _check_declared(variable: int, variables: int, place: Location) -> None:
    if variable > variables:
        raise InputError(f"variable {variable} is beyond the {variables} of the header; correct one of them", place)
