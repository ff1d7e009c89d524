"""What a generator returns, and the parts that the generators share."""

from __future__ import annotations

import csv
import re
from collections.abc import Sequence
from dataclasses import dataclass, field
from io import StringIO
from random import Random

from scripts.end_to_end.oracle import Mapping, Problem, Task, World


class Redraw(Exception):
    """The program that was drawn is of no use, for example because its format's reader is meant to refuse it."""


@dataclass(frozen=True)
class Program:
    """The first file is the input, and `flags` are its reader's options."""

    files: dict[str, str]
    meaning: Problem | Task
    flags: dict[str, object] = field(default_factory=dict)
    tuning: dict[str, int] = field(default_factory=dict)  # thresholds that make a small program take a large one's path


@dataclass(frozen=True)
class Grammar:
    """The constructs of a language, as templates.

    In a template, `$n` is a number, `$c` a condition, `$v` a variable, `$k` a constant from 0 to 3, and `$m` one from
    2 to 4.
    """

    numbers: Sequence[str]
    comparisons: Sequence[str]
    connectives: Sequence[str] = ()

    def fill(self, template: str, random: Random, variables: Sequence[str], depth: int = 2) -> str:
        def part(match: re.Match[str]) -> str:
            deeper = depth > 0 and random.random() < 0.7
            match match[1]:
                case "k":
                    return str(random.randint(0, 3))
                case "m":
                    return str(random.randint(2, 4))
                case "c":
                    forms = self.connectives if deeper and self.connectives else self.comparisons
                    return self.fill(random.choice(forms), random, variables, depth - 1)
                case "n" if deeper:
                    return self.fill(random.choice(self.numbers), random, variables, depth - 1)
            return random.choice(variables)

        return re.sub(r"\$([ncvkm])", part, template)


def some(random: Random, items: Sequence, most: int | None = None) -> list:
    """At least one of the items, in a random order."""
    return random.sample(items, random.randint(1, min(len(items), most or len(items))))


def intended_among(random: Random, solutions: list[Mapping]) -> Mapping:
    """A solution that is one-to-one if possible, so that it stays valid under `bijective`."""
    if not solutions:
        raise Redraw
    return random.choice([s for s in solutions if len(set(s.values())) == len(s)] or solutions)


def informative(task: Task) -> Task:
    """Readers refuse a label that is never derived, or is the same in every world."""
    if any(len(set(column)) < 2 or set(column) == {False, None} for column in zip(*task.labels.values(), strict=True)):
        raise Redraw
    return task


def table(columns: Sequence[str], rows: Sequence[World]) -> str:
    text = StringIO()
    csv.writer(text, lineterminator="\n").writerows([columns, *rows])
    return text.getvalue()
