"""DIMACS files, some of which show only a part of their variables."""

from __future__ import annotations

from itertools import product
from random import Random

from scripts.end_to_end.oracle import World, labelled_task
from scripts.end_to_end.program import Program, informative, some


def draw(random: Random) -> Program:
    shown, hidden = random.randint(1, 5), random.choice([0, 0, 1, 2])
    variables = range(1, shown + hidden + 1)
    clauses = [[random.choice([v, -v]) for v in some(random, variables, 3)] for _ in range(random.randint(1, 4))]
    xors = [
        [random.choice([v, -v]) for v in random.choices(variables, k=3)] for _ in range(random.choice([0, 0, 1, 2]))
    ]
    lines = [f"p cnf {len(variables)} {len(clauses) + len(xors)}"]
    if hidden:
        lines.append(f"c p show {' '.join(map(str, variables[:shown]))} 0")
    lines += [" ".join(map(str, [*clause, 0])) for clause in clauses]
    lines += [random.choice(["x", "x "]) + " ".join(map(str, [*line, 0])) for line in xors]

    def satisfied(bits: World) -> bool:
        def true_in(literals: list[int]) -> int:
            return sum(bits[abs(v) - 1] == (v > 0) for v in literals)

        return all(map(true_in, clauses)) and all(true_in(line) % 2 for line in xors)

    positive_only = random.random() < 0.4

    def label(world: World) -> tuple:
        completions = (world + rest for rest in product([0, 1], repeat=hidden))
        holds = any(map(satisfied, completions))
        return (holds or (None if positive_only else False),)

    slots = {f"x{v}": "bit" for v in variables[:shown]}
    task = informative(labelled_task({"bit": [0, 1]}, slots, label, architecture="per-slot"))
    return Program({"rule.cnf": "\n".join(lines) + "\n"}, task, {"positive_only": True} if positive_only else {})
