"""Counts one rule, given as a Python function or as text: python -m scripts.benchmark.label_functions RULE FORM ROWS"""

from __future__ import annotations

import json
import sys
from random import Random

import rs_sat


def driving(x: list[int]) -> list[int]:
    moves = []
    for start in (0, 7, 14):
        if any(x[start + 3 : start + 7]):
            moves.append(0)
        else:
            moves.append(int(x[start] == 1 or x[start + 1] == 1 or x[start + 2] == 1))
    return moves


def addition(x: list[int]) -> int:
    first = second = 0
    for place in range(6):
        first, second = 10 * first + x[place], 10 * second + x[6 + place]
    return first + second


RULES = {
    "driving": (driving, "[any(x[s : s + 3]) and not any(x[s + 3 : s + 7]) for s in (0, 7, 14)]", "bool[21]"),
    "addition": (addition, "sum(10 ** (5 - i) * (x[i] + x[6 + i]) for i in range(6))", "digit[12]"),
}


def main(rule: str, form: str, rows: str) -> None:
    (function, text, slots), random = RULES[rule], Random(0)
    support = [[int(random.random() < 0.25) for _ in range(21)] for _ in range(int(rows))]
    task = rs_sat.make_task(
        types={"digit": range(10)},
        slots={"x": slots},
        label=function if form == "function" else text,
        support=support or "all",
        architecture="per-slot" if support else "rewired" if rule == "driving" else "shared",
    )
    print(json.dumps(rs_sat.count_solutions(task).to_json()))


if __name__ == "__main__":
    main(*sys.argv[1:])
