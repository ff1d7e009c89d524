"""Constraints for readers that cannot ask an oracle: the model counters, and other tools."""

from __future__ import annotations

from dataclasses import replace

from rs_sat import limits
from rs_sat.errors import Declined
from rs_sat.model.problem import Formula, Problem
from rs_sat.model.rewrite import by_cases, calls_in, cases_of, conjuncts


def without_calls(problem: Problem) -> Problem:
    """The same Problem with the oracles' answers written down case by case. Raises Declined if they are too many."""
    constraints = []
    for formula in problem.constraints:
        parts = conjuncts([formula.expr]) if calls_in([formula.expr]) else []
        for part in parts:
            calls = calls_in([part])
            if calls and cases_of(part) > limits.EXPORTED_CALL_CASES:
                raise Declined(
                    f"that needs {calls[0].data.title} written out, and one world gives over "
                    f"{limits.EXPORTED_CALL_CASES:,} cases"
                )
        constraints += [Formula(by_cases(part)) for part in parts] or [formula]
    return replace(problem, constraints=tuple(constraints))
