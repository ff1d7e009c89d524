"""Inputs that only rs_sat's own files describe: those with little structure, and pairs of a size and ten times it."""

from __future__ import annotations

import json
import random
import subprocess
import sys
from collections.abc import Callable, Iterator
from itertools import combinations
from pathlib import Path

import rs_sat

from .contenders import clingo_on, rs_sat_count
from .run import Case

Writer = Callable[[Path], Path]
FORCED = ("structure", "enumerate", "ganak", "approxmc")


def written(text: str, name: str = "input.yaml") -> Writer:
    def write(folder: Path) -> Path:
        (folder / name).write_text(text)
        return folder / name

    return write


def dimacs(variables: int, clauses: list[list[int]]) -> str:
    return f"p cnf {variables} {len(clauses)}\n" + "".join(
        " ".join(map(str, [*clause, 0])) + "\n" for clause in clauses
    )


def _queens(n: int) -> Writer:
    """The intended rows are a known solution for these n: the odd columns, then the even ones."""
    attacks = [f"abs(q{i} - q{j}) != {j - i}" for i, j in combinations(range(n), 2)]
    keys = {"outputs": [f"q{i}" for i in range(n)], "concepts": list(range(n)), "mappings": "bijective"}
    return written(json.dumps(keys | {"intended": [*range(1, n, 2), *range(0, n, 2)], "constraints": attacks}))


def reduced_3sat(variables: int, clauses: int, seed: int) -> Writer:
    draw = random.Random(seed)
    formula = [[v * draw.choice((1, -1)) for v in draw.sample(range(1, variables + 1), 3)] for _ in range(clauses)]

    def write(folder: Path) -> Path:
        source, problem = written(dimacs(variables, formula), "formula.cnf")(folder), folder / "input.yaml"
        command = [sys.executable, "-m", "reductions", "sat", str(source), "-o", str(problem)]
        subprocess.run(command, check=True, capture_output=True)
        return problem

    return write


def _sparse_requirements() -> Writer:
    """Like a list of requirements on a driving scene: mostly "not both", and a few "at least one"."""
    draw = random.Random(0)
    clauses = [[-a, -b] for a, b in draw.sample(list(combinations(range(1, 41), 2)), 244)]
    clauses += [draw.sample(range(1, 41), 8) for _ in range(6)]

    def write(folder: Path) -> Path:
        source = written(dimacs(40, clauses), "formula.cnf")(folder)
        return written(rs_sat.export(source, positive_only=True))(folder)

    return write


def unstructured() -> Iterator[Case]:
    inputs = {
        "11 queens": _queens(11),
        "3-SAT, 100 variables, 400 clauses": reduced_3sat(100, 400, 2),
        "40 concepts, 250 clauses, positive only": _sparse_requirements(),
    }
    for name, write in inputs.items():
        forced = {method: rs_sat_count(write, "--method", method, "--cap", "0") for method in FORCED}
        exported = clingo_on(lambda folder, write=write: rs_sat.export(write(folder), to="asp", time_limit=60))  # type: ignore[misc]
        brief = rs_sat_count(write, "--time-limit", "1")
        yield Case(name, {"auto": rs_sat_count(write), **forced, "auto, 1 s": brief, "clingo": exported})


def tenfold() -> Iterator[Case]:
    for n in (200, 2_000):
        links = [f"(n{i} + 1) % 5 == n{i + 1} % 5" for i in range(n - 1)]
        keys = {"outputs": [f"n{i}" for i in range(n)], "concepts": "0..9", "intended": [i % 10 for i in range(n)]}
        yield _alone(f"a chain of {n:,} outputs", keys | {"constraints": links})
    for n in (1_000, 10_000):
        draw = random.Random(0)
        triples = [draw.sample(range(100), 3) for _ in range(n)]
        sums = [f"n{a} + n{b} - n{c} == {a % 10 + b % 10 - c % 10}" for a, b, c in triples]
        keys = {"outputs": [f"n{i}" for i in range(100)], "concepts": "0..9", "intended": [i % 10 for i in range(100)]}
        yield _alone(f"{n:,} constraints on 100 outputs", keys | {"constraints": sums})
    for n in (64, 640):
        yield _alone(
            f"parity of {n} slots", {"slots": {"x": f"bool[{n}]"}, "label": "xor(x)", "architecture": "per-slot"}
        )
    for n in (30, 300):
        yield _alone(f"sum of {n} digits", {"types": {"d": "0..9"}, "slots": {"x": f"d[{n}]"}, "label": "sum(x)"})


def _alone(name: str, keys: dict[str, object]) -> Case:
    return Case(name, {"rs_sat": rs_sat_count(written(json.dumps(keys)))})
