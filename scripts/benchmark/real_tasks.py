"""Inputs as people hold them, on which a search through worlds or mappings ends at a bound that means nothing."""

from __future__ import annotations

import json
import sys
from collections.abc import Iterator
from pathlib import Path
from random import Random

from .contenders import Command, read_count, rs_sat_count
from .hard import dimacs, reduced_3sat, written
from .run import Case


def _function(name: str, rule: str, rows: int) -> Case:
    """The same rule as a Python function and as an expression. The time includes the tracing."""

    def written_as(form: str) -> Command:
        return Command([sys.executable, "-m", f"{__package__}.label_functions", rule, form, str(rows)], read_count)

    return Case(name, {"rs_sat": lambda _: written_as("function"), "as an expression": lambda _: written_as("text")})


def _forest(classes: int) -> Case:
    """Each class implies its parent, and excludes the sibling before it."""
    random, clauses, youngest = Random(0), [], dict[int, int]()
    for child in range(4, classes + 1):
        parent = random.randint(max(child // 6, 1), child // 3)
        clauses += [[-child, parent], *([[-child, -youngest[parent]]] if parent in youngest else [])]
        youngest[parent] = child
    write = written(dimacs(classes, clauses), "forest.cnf")
    return Case(f"a forest of {classes:,} classes, positive only", {"rs_sat": rs_sat_count(write, "--positive-only")})


def _sorted_digits() -> Case:
    def write(folder: Path) -> Path:
        rule = "all(x[i] <= x[i + 1] for i in range(7))"
        keys = {"types": {"d": "0..9"}, "slots": {"x": "d[8]"}, "architecture": "per-slot"}
        pairs = {"label": "sum(x[i] <= x[i + 1] for i in range(7)) == 7", "support": {"where": rule}}
        return written(json.dumps(keys | pairs))(folder)

    return Case("8 sorted digits, by the number of pairs in order", {"rs_sat": rs_sat_count(write)})


def cases() -> Iterator[Case]:
    yield _function("driving rules on 21 concepts", "driving", 0)
    yield _function("driving rules, per-slot, 300 rows", "driving", 300)
    yield _function("addition of two numbers of 6 digits", "addition", 0)
    yield from map(_forest, (460, 5_000))
    yield Case("3-SAT, 100 variables, 410 clauses", {"rs_sat": rs_sat_count(reduced_3sat(100, 410, 2))})
    yield _sorted_digits()
