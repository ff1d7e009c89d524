"""How values, facts and rules are spelt in ASP."""

from __future__ import annotations

import json
import re
from collections.abc import Iterable, Sequence
from itertools import groupby

from rs_sat.model.expr import Value, Variable
from rs_sat.model.problem import Problem

LARGEST = 2**30 - 1  # clingo's integers wrap silently at 32 bits; the sum of two of these does not
_LINE_WIDTH = 100  # The characters after which a list goes on in a new line, to stay readable.
_NAME = r"(?!not\b)[a-z][A-Za-z0-9_]*"
_ARGUMENT = rf"(?:{_NAME}|0|-?[1-9][0-9]{{0,8}})"
_PLAIN = re.compile(rf"{_NAME}(?:\({_ARGUMENT}(?:,{_ARGUMENT})*\))?")


def symbol(value: Value) -> str:
    """A ground term. Different values get different terms, as no plain name holds a quotation mark."""
    if isinstance(value, int):
        return str(value) if abs(value) < 2**31 else f'integer("{value}")'
    if _PLAIN.fullmatch(value):
        return value
    if not value.isprintable():  # clingo's strings have no escapes for most control characters
        return f"escaped({json.dumps(json.dumps(value)[1:-1])})"
    return json.dumps(value, ensure_ascii=False)


def takes(problem: Problem, variable: Variable, term: str) -> str:
    return f"{'maps_to' if variable.index < len(problem.outputs) else 'hidden'}({symbol(variable.name)},{term})"


def runs(values: Sequence[Value]) -> list[str]:
    """The values in order, with intervals for consecutive integers."""

    def start(item: tuple[int, Value]) -> object:
        position, value = item
        return value - position if isinstance(value, int) and abs(value) <= LARGEST else item

    groups = [[symbol(value) for _, value in run] for _, run in groupby(enumerate(values), start)]
    return [run[0] if len(run) == 1 else f"{run[0]}..{run[-1]}" for run in groups]


def pool(values: Sequence[Value]) -> str:
    parts = runs(values)
    return parts[0] if len(parts) == 1 else f"({'; '.join(parts)})"


def facts(predicate: str, rows: Iterable[str]) -> list[str]:
    return [f"{predicate}({line})." for line in filled(rows, "; ")]


def filled(items: Iterable[str], separator: str) -> list[str]:
    lines: list[str] = []
    for item in items:
        if lines and len(lines[-1]) + len(item) < _LINE_WIDTH:
            lines[-1] += separator + item
        else:
            lines.append(item)
    return lines


def rule(head: str, body: Iterable[str]) -> str:
    conditions = ", ".join(body)
    return f"{head} :- {conditions}.".lstrip() if conditions else f"{head}."


def negated(literal: str) -> str:
    return literal.removeprefix("not ") if literal.startswith("not ") else f"not {literal}"


def comment(text: str) -> list[str]:
    return ["% " + "".join(c if c.isprintable() else " " for c in line) for line in text.splitlines()]
