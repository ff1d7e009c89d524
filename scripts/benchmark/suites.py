"""What is measured. A new suite is a function that yields cases, and a line in SUITES."""

from __future__ import annotations

import json
import random
from collections.abc import Callable, Iterator, Sequence
from dataclasses import replace
from itertools import product
from pathlib import Path

from rs_sat.formats.registry import load
from rs_sat.model.evaluate import Evaluator
from rs_sat.model.task import Task

from . import classes, examples, families, hard, identify, programs, real_tasks, risk, rules, traces
from .contenders import clingo_list, peers, rs_sat_count, rs_sat_list, rs_sat_repair
from .listed import Listed, World
from .run import Case, Suite

TAKEMURAS_CAP, LISTED = 10_000, 100_000
TABLE_1 = {
    "mnist-xor": rules.PARITY,
    "mnist-half": rules.SUM,
    "mnist-evenodd": rules.SUM,
    "mnist-math-4": rules.EQUATIONS,
    "bdd-oia-21": rules.BDD_OIA,
    "sdd-oia-21": rules.SDD_OIA,
    "cle4evr-8": rules.CLE4EVR,
    "kandinsky-8": rules.SMALL_KANDINSKY,
}


def _case(
    name: str, source: str | Callable[[Path], Path], task: Listed, size: int | None = None, models: int = 0
) -> Case:
    flags = ["--mappings", "bijective" if task.bijective else "all"]
    return Case(name, {"rs_sat": rs_sat_count(source, *flags), **peers(task, models)}, size)


def _both(name: str, source: str | Callable[[Path], Path], task: Listed, models: int = 0) -> Iterator[Case]:
    yield _case(f"{name}, all", source, task, models=models)
    yield _case(f"{name}, bijective", source, replace(task, bijective=True), models=models)


def _file(rows: Sequence[World] = (), **keys: object) -> Callable[[Path], Path]:
    """A Task file. Rows go into a CSV file, as values of the array `x`."""

    def write(folder: Path) -> Path:
        if rows:
            header = [f"x[{i}]" for i in range(len(rows[0]))]
            (folder / "rows.csv").write_text("".join(",".join(map(str, row)) + "\n" for row in [header, *rows]))
        path = folder / "task.yaml"
        path.write_text(json.dumps({"types": {"digit": "0..9"}, **keys, "support": "rows.csv" if rows else "all"}))
        return path

    return write


def _instance(name: str) -> Task:
    task = load(name)
    assert isinstance(task, Task)
    return task


def _sampled(name: str, rule: rules.Rule) -> Listed:
    task = _instance(name)
    rows = [tuple(map(int, row)) for row in task.rows or ()]
    return Listed(rule, task.architecture, [len(slot.domain) for slot in task.slots], (lambda: rows) if rows else None)


def _half() -> Listed:
    return Listed(rules.SUM, "shared", [5, 5], lambda: [(0, 0), (0, 1), (2, 3), (2, 4)])


def _parity(bits: int) -> Case:
    source = _file(slots={"x": f"bool[{bits}]"}, label="xor(x)", architecture="permuted")
    return _case(f"{bits} bits", source, Listed(rules.PARITY, "permuted", [2] * bits), bits)


def _addition(name: str, size: int, digits: int, rows: Sequence[World] = ()) -> Case:
    label = f"sum(10**i * (x[i] + x[{digits} + i]) for i in range({digits}))"
    task = Listed(rules.ADDITION, "shared", [10] * 2 * digits, (lambda: rows) if rows else None)
    return _case(name, _file(rows, slots={"x": f"digit[{2 * digits}]"}, label=label), task, size)


def _scenes() -> list[World]:
    """The support of sdd-oia. Five of its slots follow from the other sixteen."""
    inside = Evaluator([_instance("sdd-oia").support.expr])  # type: ignore[union-attr]
    worlds = []
    for green, follow, red, sign, *rest in product((0, 1), repeat=16):
        left, right = ((lane, green, ahead, 1 - lane, *blocks) for lane, ahead, *blocks in (rest[4:8], rest[8:]))
        worlds.append((green, follow, 1 - max(rest[:4]), red, sign, *rest[:4], *left, *right))
    return [world for world in worlds if inside(world)[0]]


def tiny() -> Iterator[Case]:
    yield _case("mnist-half", "mnist-half", _half())
    yield _parity(3)


def table_1() -> Iterator[Case]:
    for name, rule in TABLE_1.items():
        task = _half() if name == "mnist-half" else _sampled(name, rule)
        yield from _both(name, name, task, models=TAKEMURAS_CAP + 1)  # the intended mapping is a model too


def repair() -> Iterator[Case]:
    for name, mappings in product(TABLE_1, ("all", "bijective")):
        flags = ["--by", "pins", "--mappings", mappings]
        strategies = {strategy: rs_sat_repair(name, strategy, *flags) for strategy in ("minimum", "greedy", "random")}
        yield Case(f"{name}, {mappings}", strategies)


def past_the_cap() -> Iterator[Case]:
    for name, modulus in (("sum-parity", 2), ("sum-mod-3", 3)):
        source = _file(slots={"x": "digit[2]"}, label=f"sum(x) % {modulus}")
        yield _case(name, source, Listed(rules.sum_modulo(modulus), "shared", [10, 10]))


def listing() -> Iterator[Case]:
    parity = _file(slots={"x": "digit[2]"}, label="sum(x) % 2"), Listed(rules.sum_modulo(2), "shared", [10, 10])
    inputs = {"sum-parity": parity} | {
        name: (name, _sampled(name, TABLE_1[name])) for name in ("bdd-oia-21", "sdd-oia-21")
    }
    for (name, (source, task)), mappings in product(inputs.items(), ("all", "bijective")):
        if (name, mappings) != ("sum-parity", "bijective"):  # it has too few
            peer = clingo_list(replace(task, bijective=mappings == "bijective"), LISTED)
            yield Case(
                f"{name}, {mappings}", {"rs_sat": rs_sat_list(source, LISTED, "--mappings", mappings), "clingo": peer}
            )


def whole_domains() -> Iterator[Case]:
    yield _case("cle4evr", "cle4evr", Listed(rules.CLE4EVR, "shared", [2, 3, 2, 3] * 2, types=[0, 1, 2, 3] * 2))
    scenes = _scenes()
    yield _case("sdd-oia", "sdd-oia", Listed(rules.SDD_OIA, "rewired", [2] * 21, lambda: scenes))
    for name in ("bdd-oia", "kandinsky", "mnist-math", "multi-digit-addition", "sudoku"):  # too many worlds to list
        yield Case(name, {"rs_sat": rs_sat_count(name)})


def parity_8() -> Iterator[Case]:
    case = _parity(8)
    yield replace(case, contenders={name: each for name, each in case.contenders.items() if name != "clingo"})


def parity_bits() -> Iterator[Case]:
    return map(_parity, (3, 4, 5, 6, 7, 8, 12, 16, 32, 64))


def digits() -> Iterator[Case]:
    return (_addition(f"{n} + {n} digits", n, n) for n in (1, 2, 3, 4, 8, 15, 30))


def support_rows() -> Iterator[Case]:
    rows = [tuple(map(int, f"{number:06}")) for number in random.Random(0).sample(range(10**6), 100_000)]
    return (_addition(f"{n:,} rows", n, 3, rows[:n]) for n in (10, 100, 1_000, 10_000, 100_000))


SUITES = {
    "tiny": Suite("A check of the benchmark itself", tiny, seconds=60, by_default=False),
    "table-1": Suite("Takemura's Table 1", table_1),
    "repair": Suite("Repair of Table 1 by pins", repair),
    "past-the-cap": Suite("Counting past the cap", past_the_cap, seconds=90),
    "listing": Suite("Listing 100,000 shortcuts", listing),
    "unstructured": Suite("Little structure", hard.unstructured, seconds=20),
    "families": Suite("Constraints, thresholds and large domains", families.cases, seconds=families.SECONDS),
    "tenfold": Suite("Ten times the size", hard.tenfold, seconds=30),
    "whole-domains": Suite("Whole domains", whole_domains, seconds=15),
    "programs": Suite("Programs with many worlds", programs.cases, seconds=60),
    "real-tasks": Suite("Functions, hierarchies and hard supports", real_tasks.cases, seconds=60),
    "classes": Suite("Class tables", classes.cases, seconds=70),
    "examples": Suite("Tables of single examples", examples.cases, seconds=60),
    "risk": Suite("Risk on noisy tables", risk.cases, seconds=60),
    "identify": Suite("From labels alone", identify.cases, seconds=60),
    "traces": Suite("Traces", traces.cases, seconds=10),
    "parity-8": Suite("8-bit parity, permuted", parity_8, seconds=300, by_default=False),
    "parity-bits": Suite("Parity, permuted", parity_bits, axis="bits"),
    "digits": Suite("Addition, all worlds", digits, axis="digits of each number"),
    "support-rows": Suite("Addition of 3-digit numbers", support_rows, axis="support rows"),
}
