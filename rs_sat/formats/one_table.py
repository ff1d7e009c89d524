"""Bringing a Problem into the shape of a Problem file, where all outputs share one list of concepts."""

from __future__ import annotations

from dataclasses import replace

from rs_sat.model import ops
from rs_sat.model.expr import Variable
from rs_sat.model.problem import Formula, Problem
from rs_sat.model.rewrite import clamped, substitute


def as_one_table(problem: Problem) -> Problem:
    """The same valid mappings, with constraints in the place of narrower domains and of one-to-one groups."""
    if problem.groups is not None:
        groups = [ops.distinct(*[ops.var(problem.outputs[i]) for i in group]) for group in problem.groups]
        constraints = (*problem.constraints, *map(Formula, groups))
        problem = replace(problem, constraints=constraints, mappings="all", groups=None)
    domains = {id(output.domain): output.domain for output in problem.outputs}.values()
    concepts = tuple(dict.fromkeys(value for values in [*domains, problem.intended] for value in values))
    if all(domain == concepts for domain in domains):
        return problem

    outputs = tuple(Variable(output.index, output.name, concepts) for output in problem.outputs)
    formulas = [*problem.constraints, *(candidate.constraint for candidate in problem.candidates)]
    exprs = [formula.expr for formula in formulas if isinstance(formula, Formula)]
    stand_ins = {old.index: clamped(outputs[old.index], old.domain) for old in problem.outputs}
    new = dict(zip(exprs, substitute(exprs, stand_ins), strict=True))
    within = [
        Formula(ops.member(ops.var(wide), narrow.domain))
        for narrow, wide in zip(problem.outputs, outputs, strict=True)
        if len(narrow.domain) < len(concepts)
    ]
    # The user's texts and defines are dropped, since over more values they might divide by 0 or add up names.
    return replace(
        problem,
        outputs=outputs,
        constraints=(*within, *(Formula(new[constraint.expr]) for constraint in problem.constraints)),
        candidates=tuple(
            c._replace(constraint=Formula(new[c.constraint.expr])) if isinstance(c.constraint, Formula) else c
            for c in problem.candidates
        ),
        defines=(),
    )
