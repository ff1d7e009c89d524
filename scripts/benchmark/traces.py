"""A temporal rule over ever more symbols, beside trying every mapping; and ever more listed traces."""

from __future__ import annotations

import json
import sys
from collections.abc import Iterator
from pathlib import Path
from random import Random

from .contenders import Answer, Command, read_count
from .run import Case

_ALTERNATING = {
    "types": {"digit": "0..9"},
    "slots": dict.fromkeys("wxyz", "digit"),
    "define": {"p": "w + x == y + z"},
    "temporal": "G(p <-> WX !p)",
    "support": "traces.csv",
}


def _count(folder: Path, task: object) -> Command:
    (folder / "task.yaml").write_text(json.dumps(task))
    return Command([sys.executable, "-m", "rs_sat", "count", str(folder / "task.yaml"), "--json"], read_count)


def _symbols(size: int) -> Case:
    task = {"types": {"s": [f"s{i}" for i in range(size)]}, "slots": {"at": "s"}, "temporal": "F s0 & F s1 & G !s2"}
    peer = Command([sys.executable, "-m", f"{__package__}.traces_every", str(size)], lambda n: Answer(int(n), "exact"))
    return Case(f"{size} symbols", {"rs_sat": lambda folder: _count(folder, task), "every mapping": lambda _: peer})


def _listed(traces: int) -> Case:
    def ours(folder: Path) -> Command:
        """Half of the traces satisfy the rule, and the others are random."""
        random, lines = Random(0), ["trace,w,x,y,z"]
        for trace in range(traces):
            for left in reversed(range(random.randint(10, 20))):
                step = random.choices(range(10), k=4)
                while trace % 2 and (step[0] + step[1] == step[2] + step[3]) != (left % 2 == 0):
                    step = random.choices(range(10), k=4)
                lines.append(",".join(map(str, [trace, *step])))
        (folder / "traces.csv").write_text("\n".join(lines))
        return _count(folder, _ALTERNATING)

    return Case(f"{traces:,} listed traces", {"rs_sat": ours})


def cases() -> Iterator[Case]:
    yield from map(_symbols, (5, 10, 20, 50))
    yield from map(_listed, (320, 3200))
