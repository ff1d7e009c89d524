"""`identify` on generated sums, with groups that are 90% pure, beside a direct CP-SAT model."""

from __future__ import annotations

import json
import sys
from collections.abc import Iterator
from pathlib import Path

import numpy as np

from .contenders import Answer, Command
from .run import Case

GROUPS, PURITY = 50, 0.9


def write(folder: Path, rows: int, digits: int) -> list[str]:
    """The rules, the examples and the groups for sums of two numbers of so many digits. Each item occurs once."""
    paths = [folder / name for name in ("rules.yaml", "examples.csv", "groups.csv")]
    if not paths[0].exists():
        random, slots = np.random.default_rng(0), "abcdefgh"[: 2 * digits]
        places = [10**power for power in reversed(range(digits))] * 2
        truth = random.integers(10, size=(rows, 2 * digits))
        seen = np.where(random.random(truth.shape) < PURITY, truth, (truth + random.integers(1, 10, truth.shape)) % 10)
        groups = seen + 10 * random.integers(GROUPS // 10, size=truth.shape)
        label = " + ".join(f"{place} * {slot}" for place, slot in zip(places, slots, strict=True))
        paths[0].write_text(json.dumps({"types": {"d": "0..9"}, "slots": dict.fromkeys(slots, "d"), "label": label}))
        table = np.column_stack([np.arange(truth.size).reshape(truth.shape), truth @ places])
        np.savetxt(paths[1], table, "%d", ",", header=",".join([*slots, "label"]), comments="")
        paths[2].write_text("item,group\n" + "".join(f"{i},g{g}\n" for i, g in enumerate(groups.ravel().tolist())))
    return list(map(str, paths))


def _read(stdout: str) -> Answer:
    result = json.loads(stdout)
    return Answer(result["fit"], "exact" if result["optimal"] else "lower-bound")


def _case(rows: int, digits: int) -> Case:
    def ours(folder: Path) -> Command:
        rules, examples, groups = write(folder, rows, digits)
        argv = [sys.executable, "-m", "rs_sat", "identify", rules, examples, "--groups", groups, "--json"]
        return Command(argv, _read)

    def peer(folder: Path) -> Command:
        return Command(
            [sys.executable, "-m", f"{__package__}.identify_cp_sat", *write(folder, rows, digits)[1:]], _read
        )

    return Case(f"{rows:,} sums of {digits}-digit numbers", {"rs_sat": ours, "CP-SAT": peer})


def cases() -> Iterator[Case]:
    for rows, digits in ((30_000, 1), (300_000, 1), (15_000, 2), (150_000, 2)):
        yield _case(rows, digits)
