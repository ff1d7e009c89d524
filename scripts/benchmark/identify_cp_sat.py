"""`python -m scripts.benchmark.identify_cp_sat EXAMPLES GROUPS` finds the best fit of some sums with CP-SAT alone.

The model is the one that a user would write: an integer for each group, and a Boolean for each distinct row. The
solver gets 10 seconds, and then gives the best fit that it has found. It does not look for rivals.
"""

import csv
import json
import sys
from collections import Counter
from typing import Any

from ortools.sat.python import cp_model

SECONDS = 10


def best_fit(examples: str, groups: str) -> dict[str, Any]:
    with open(groups, newline="") as group_file, open(examples, newline="") as example_file:
        group_of = dict(list(csv.reader(group_file))[1:])
        _, *lines = csv.reader(example_file)
    rows = Counter((tuple(group_of[item] for item in line[:-1]), int(line[-1])) for line in lines)
    places = [10**power for power in reversed(range(len(lines[0]) // 2))] * 2
    model = cp_model.CpModel()
    value = {group: model.new_int_var(0, 9, group) for group in sorted(set(group_of.values()))}
    fits = [model.new_bool_var("") for _ in rows]
    for (shown, label), fit in zip(rows, fits, strict=True):
        model.add(cp_model.LinearExpr.weighted_sum([value[g] for g in shown], places) == label).only_enforce_if(fit)
    model.maximize(cp_model.LinearExpr.weighted_sum(fits, list(rows.values())))
    solver = cp_model.CpSolver()
    solver.parameters.num_workers, solver.parameters.max_time_in_seconds = 1, SECONDS
    status = solver.solve(model)
    found = status in (cp_model.OPTIMAL, cp_model.FEASIBLE)
    return {"fit": round(solver.objective_value) if found else 0, "optimal": status == cp_model.OPTIMAL}


if __name__ == "__main__":
    print(json.dumps(best_fit(*sys.argv[1:])))
