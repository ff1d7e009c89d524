"""A Problem as a projected CNF, in the form of the model counting competition."""

from __future__ import annotations

import json
from collections.abc import Iterable

from rs_sat.model.presolve import system_of
from rs_sat.model.problem import Problem
from rs_sat.sat.cnf import FALSE, TRUE
from rs_sat.sat.system import encode, projection


def dump(problem: Problem) -> str:
    encoder = encode(system_of(problem))
    literals = [encoder.one_hot[output.index].equal for output in problem.outputs]
    not_intended = [-equal.get(value, FALSE) for equal, value in zip(literals, problem.intended, strict=True)]
    # Some counters read an empty projection as no projection.
    shown = projection(encoder, len(problem.outputs)) or [TRUE]
    lines = [
        "c t pmc",
        f"p cnf {encoder.cnf.top} {len(encoder.cnf.clauses)}",
        "c The projected count is the number of valid mappings. The intended mapping is not excluded.",
        f"c To count only the shortcuts, add the clause: {_with_closing_zero(dict.fromkeys(not_intended or [FALSE]))}",
        *[f"c note: {json.dumps(note)}" for note in problem.source.notes],
        f"c Each literal below holds when its output takes that concept. {TRUE} always holds, and {FALSE} never.",
        *[
            f"c literal {equal.get(value, FALSE)}: {json.dumps(output.name)} = {json.dumps(value)}"
            for output, equal in zip(problem.outputs, literals, strict=True)
            for value in output.domain
        ],
        f"c p show {_with_closing_zero(shown)}",
        *map(_with_closing_zero, encoder.cnf.whole),
    ]
    return "\n".join(lines) + "\n"


def _with_closing_zero(literals: Iterable[int]) -> str:
    return f"{' '.join(map(str, literals))} 0"
