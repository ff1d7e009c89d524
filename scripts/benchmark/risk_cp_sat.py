"""`python -m scripts.benchmark.risk_cp_sat FILE` finds the margin and the frontier at 5% with CP-SAT alone.

The model is the one that a user would write: an integer for each digit, and a Boolean for each distinct row.
"""

import csv
import json
import sys
from collections import Counter
from typing import Any

from ortools.sat.python import cp_model


def risk(path: str) -> dict[str, Any]:
    with open(path, newline="") as file:
        _, *lines = csv.reader(file)
    rows = {tuple(map(int, line)): count for line, count in Counter(map(tuple, lines)).items()}
    model = cp_model.CpModel()
    read = [model.new_int_var(0, 9, f"digit({digit})") for digit in range(10)]
    misread = [model.new_bool_var("") for _ in read]
    for digit in range(10):
        model.add(read[digit] != digit).only_enforce_if(misread[digit])
        model.add(read[digit] == digit).only_enforce_if(~misread[digit])
    given_up, noise, uses = [model.new_bool_var("") for _ in rows], 0, [0] * 10
    for ((a, b, c, d, label), count), wrong in zip(rows.items(), given_up, strict=True):
        model.add(10 * (read[a] + read[c]) + read[b] + read[d] == label).only_enforce_if(~wrong)
        noise += count * (10 * (a + c) + b + d != label)
        for digit in (a, b, c, d):
            uses[digit] += count
    extra = cp_model.LinearExpr.weighted_sum(given_up, list(rows.values())) - noise
    concepts = cp_model.LinearExpr.weighted_sum(misread, uses)

    def least(objective: Any, *conditions: Any) -> int | None:
        copy, solver = model.clone(), cp_model.CpSolver()
        for condition in conditions:
            copy.add(condition)
        copy.minimize(objective)
        solver.parameters.num_workers = 1
        status = solver.solve(copy)
        assert status in (cp_model.OPTIMAL, cp_model.INFEASIBLE)
        return round(solver.objective_value) if status == cp_model.OPTIMAL else None

    frontier, most = list[dict[str, int]](), len(lines) // 20
    while (worst := least(-concepts, extra <= most)) is not None:
        fewest = least(extra, extra <= most, concepts >= -worst)
        assert fewest is not None
        frontier.insert(0, {"extra_errors": fewest, "concept_errors": -worst})
        most = fewest - 1
    harmful = [point["extra_errors"] for point in frontier if point["concept_errors"]]
    return {"margin": harmful[0] if harmful else least(extra, concepts >= 1), "frontier": frontier, "optimal": True}


if __name__ == "__main__":
    print(json.dumps(risk(sys.argv[1])))
