"""The values that some expressions can take together."""

from __future__ import annotations

from collections.abc import Iterator, Sequence

from rs_sat.model import ops
from rs_sat.model.evaluate import Evaluator
from rs_sat.model.expr import Expr, Value, Variable
from rs_sat.model.presolve import presolve
from rs_sat.sat.solver import Sat
from rs_sat.sat.system import encode

Values = tuple[Value, ...]


def combinations(variables: Sequence[Variable], exprs: Sequence[Expr]) -> Iterator[tuple[Values, Values]]:
    """Each combination once, with values of the variables that give it."""
    encoder, evaluate = encode(presolve(variables, [])), Evaluator(exprs)
    sat = Sat(encoder)
    while sat.solve():
        assignment = sat.values(range(len(variables)))
        values = evaluate(assignment)
        yield values, assignment
        pairs = zip(exprs, values, strict=True)
        encoder.cnf.add(*[-encoder.literal(ops.eq(expr, ops.const(value))) for expr, value in pairs])
