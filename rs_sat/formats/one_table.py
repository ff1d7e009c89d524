"""Bringing a Problem into the shape of a Problem file, where all outputs share one list of concepts."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import replace

from rs_sat.model import ops
from rs_sat.model.expr import Expr, Op, Variable, postorder
from rs_sat.model.problem import Formula, Problem
from rs_sat.model.rewrite import REBUILD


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
    new = _widened([formula.expr for formula in formulas if isinstance(formula, Formula)], outputs)
    within = [
        Formula(ops.member(ops.var(wide), narrow.domain))
        for narrow, wide in zip(problem.outputs, outputs, strict=True)
        if len(narrow.domain) < len(concepts)
    ]
    # The user's texts and defines go: over more values they may divide by 0, or add names.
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


def _widened(roots: Sequence[Expr], outputs: Sequence[Variable]) -> dict[Expr, Expr]:
    """Each node over the wider outputs. A new value repeats an old result, so that every range stays as it was."""
    new: dict[Expr, Expr] = {}
    for old in postorder(roots):
        if old.args:
            new[old] = REBUILD[old.op]([new[arg] for arg in old.args], old.data)
        elif old.op is Op.TABLE and old.data[0].index < len(outputs):
            narrow, results = old.data
            result_of, wide = dict(zip(narrow.domain, results, strict=True)), outputs[narrow.index]
            new[old] = ops.table(wide, [result_of.get(value, results[0]) for value in wide.domain])
        else:
            new[old] = old
    return new
