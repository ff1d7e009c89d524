"""Class tables at the sizes of the animal and bird tables, and at ten times the classes."""

from __future__ import annotations

import json
import random
import sys
from collections.abc import Callable, Iterator
from pathlib import Path
from typing import Any

from .contenders import Answer, Command
from .run import Case

SIZES = ((50, 85), (200, 112), (500, 85), (2_000, 112))
FAMILY = 5  # the classes that descend from one prototype, on average
REDRAWN = 0.3  # the share of its prototype's concepts that a class draws anew


def _table(classes: int, concepts: int) -> str:
    """Families of similar classes, with rare and common concepts."""
    generator = random.Random(classes)
    rates = [generator.uniform(0.05, 0.55) for _ in range(concepts)]
    prototypes = [[int(generator.random() < rate) for rate in rates] for _ in range(classes // FAMILY)]
    rows: set[tuple[int, ...]] = set()
    while len(rows) < classes:
        inherited = zip(generator.choice(prototypes), rates, strict=True)
        rows.add(tuple([old if generator.random() > REDRAWN else int(generator.random() < p) for old, p in inherited]))
    return "".join(" ".join(map(str, row)) + "\n" for row in sorted(rows))


def read_verdict(result: dict[str, Any]) -> Answer:
    """The answer is the number of outputs that the witness changes."""
    return Answer(len(result["changes"] or ()), "exact")


def _repair(result: dict[str, Any]) -> Answer:
    return Answer(int(result["cost"]), "exact" if result["optimal"] else "upper-bound")


def _fewest(result: dict[str, Any]) -> Answer:
    if result["fewest_slots_optimal"]:
        return Answer(len(result["fewest_slots"]), "exact")
    return Answer(len(result["fewest_slots"]), "upper-bound", f"at least {result['fewest_slots_lower_bound']}")


def read_count(result: dict[str, Any]) -> Answer:
    return Answer(int(result["valid"]), result["kind"])


def _case(
    layer: str, name: str, command: str, read: Callable[[dict[str, Any]], Answer], classes: int, concepts: int
) -> Case:
    def prepare(folder: Path) -> Command:
        (path := folder / "classes.txt").write_text(_table(classes, concepts))
        flags = ["--format", "classes", "--label-layer" if layer == "learnt" else "--match", layer, "--json"]
        argv = [sys.executable, "-m", "rs_sat", command, str(path), *flags]
        return Command(argv, lambda stdout: read(json.loads(stdout)), (0, 1, 3))

    return Case(f"{classes:,} by {concepts}, {layer}, {name}", {"rs_sat": prepare})


def cases() -> Iterator[Case]:
    for size in SIZES:
        for layer in ("exact", "nearest", "learnt"):
            yield _case(layer, "verify", "verify", read_verdict, *size)
            yield _case(layer, "repair", "repair", _repair, *size)
        yield _case("learnt", "count", "count", read_count, *size)
        yield _case("learnt", "fewest slots", "analyse", _fewest, *size)
