"""`risk` on tables of 2 + 2 digit addition with wrong labels, beside a direct CP-SAT model."""

from __future__ import annotations

import json
import random
import sys
from collections.abc import Callable, Iterator
from pathlib import Path

from .contenders import Answer, Command
from .run import Case

NOISE = 0.01  # the share of rows that get a wrong label
SKEW = 0.99  # in a skewed table, the share of rows that are drawn with four even or four odd digits
_TASK = {"types": {"digit": "0..9"}, "slots": dict.fromkeys("abcd", "digit"), "label": "(10 * a + b) + (10 * c + d)"}
_SUMS = 199


def cases() -> Iterator[Case]:
    for rows in (10_000, 100_000, 1_000_000):
        yield case(f"{rows:,} rows", _table(rows, skew=0))
    for rows in (10_000, 1_000_000):
        yield case(f"{rows:,} rows, skewed", _table(rows, SKEW))


def case(name: str, table: Callable[[Path], Path]) -> Case:
    """`table` writes a CSV file with the columns a, b, c, d and label."""

    def ours(folder: Path) -> Command:
        (task := folder / "task.yaml").write_text(json.dumps(_TASK))
        flags = ["--support", str(table(folder)), "--tolerance", "5%", "--json"]
        return Command([sys.executable, "-m", "rs_sat", "risk", str(task), *flags], _read)

    def peer(folder: Path) -> Command:
        return Command([sys.executable, "-m", f"{__package__}.risk_cp_sat", str(table(folder))], _read)

    return Case(name, {"rs_sat": ours, "CP-SAT": peer})


def _read(stdout: str) -> Answer:
    result = json.loads(stdout)
    if not result["optimal"]:
        raise ValueError("the frontier is not proved")
    frontier = [(point["extra_errors"], point["concept_errors"]) for point in result["frontier"]]
    return Answer(result["margin"], "exact", details=json.dumps(frontier))


def _table(rows: int, skew: float) -> Callable[[Path], Path]:
    def write(folder: Path) -> Path:
        path, generator = folder / "rows.csv", random.Random(0)
        if not path.exists():
            path.write_text("a,b,c,d,label\n" + "".join(_row(generator, skew) for _ in range(rows)))
        return path

    return write


def _row(generator: random.Random, skew: float) -> str:
    digits = range(generator.randrange(2), 10, 2) if generator.random() < skew else range(10)
    a, b, c, d = generator.choices(digits, k=4)
    label = 10 * (a + c) + b + d
    if generator.random() < NOISE:
        label = (label + generator.randrange(1, _SUMS)) % _SUMS
    return f"{a},{b},{c},{d},{label}\n"
