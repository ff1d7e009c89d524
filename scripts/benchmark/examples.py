"""Tables with one row for each example and a class column, which have no rules and a learnt label layer."""

from __future__ import annotations

import json
import sys
from collections.abc import Callable, Iterator
from pathlib import Path
from typing import Any

import numpy as np

from .classes import read_count, read_verdict
from .contenders import Answer, Command
from .run import Case

ROWS, CONCEPTS, CLASSES = (20_000, 200_000), 40, 20
FLIPPED = {"few repeats": 0.2, "many repeats": 0.02}  # the share of an example's concepts that differ from its class's
MISLABELLED = 0.02


def table(rows: int, flipped: float) -> str:
    """Each example is its class's prototype with some concepts flipped. A few are given a class at random."""
    generator = np.random.default_rng(0)
    prototypes = generator.random((CLASSES, CONCEPTS)) < 0.4
    classes = generator.integers(CLASSES, size=rows)
    concepts = prototypes[classes] ^ (generator.random((rows, CONCEPTS)) < flipped)
    classes = np.where(generator.random(rows) < MISLABELLED, generator.integers(CLASSES, size=rows), classes)
    lines = [["class", *[f"c{i}" for i in range(CONCEPTS)]], *np.column_stack([classes, concepts]).tolist()]
    return "".join(",".join(map(str, line)) + "\n" for line in lines)


def _case(rows: int, kind: str, command: str, read: Callable[[dict[str, Any]], Answer]) -> Case:
    def prepare(folder: Path) -> Command:
        (path := folder / "examples.csv").write_text(table(rows, FLIPPED[kind]))
        argv = [sys.executable, "-m", "rs_sat", command, str(path), "--format", "classes", "--json"]
        return Command(argv, lambda stdout: read(json.loads(stdout)), (0, 1, 3))

    return Case(f"{rows:,} by {CONCEPTS}, {kind}, {command}", {"rs_sat": prepare})


def cases() -> Iterator[Case]:
    for kind in FLIPPED:
        for rows in ROWS:
            yield _case(rows, kind, "verify", read_verdict)
            yield _case(rows, kind, "count", read_count)
