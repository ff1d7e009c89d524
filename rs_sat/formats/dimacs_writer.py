"""A Problem as a projected CNF, in the form of the model counting competition."""

from __future__ import annotations

import json

from rs_sat.encode import unary
from rs_sat.encode.cnf import TRUE
from rs_sat.encode.encoder import Encoder
from rs_sat.encode.system import projection
from rs_sat.model.problem import Problem


def dump(problem: Problem) -> str:
    encoder = Encoder()
    for variable in problem.variables:
        encoder.declare(variable)
    for group in problem.one_to_one:
        unary.require_distinct(encoder.cnf, [encoder.one_hot[member] for member in group])
    encoder.require([constraint.expr for constraint in problem.constraints])
    # Some counters read an empty projection as no projection.
    shown = projection(encoder, len(problem.outputs)) or [TRUE]
    lines = [
        "c t pmc",
        f"p cnf {encoder.cnf.top} {len(encoder.cnf.clauses)}",
        "c The projected count is the number of valid mappings. The intended mapping is not excluded.",
        *[
            f"c literal {literal}: {json.dumps(output.name)} = {json.dumps(value)}"
            for output in problem.outputs
            for value, literal in encoder.one_hot[output.index].equal.items()
        ],
        f"c p show {' '.join(map(str, shown))} 0",
        *[f"{' '.join(map(str, clause))} 0" for clause in encoder.cnf.clauses],
    ]
    return "\n".join(lines) + "\n"
