"""The plain meaning of expressions. Every witness is checked here, with no solver."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from typing import Any

from rs_sat.model.expr import MEANING, Expr, Op, Value, postorder


class Evaluator:
    """Evaluates the same expressions under many assignments. An assignment has one value for each variable index."""

    def __init__(self, roots: Sequence[Expr]) -> None:
        nodes = sorted(postorder(roots), key=lambda node: min(node.op, Op.SUM))  # constants, tables, then the rest
        place = {node: i for i, node in enumerate(nodes)}
        self._constants = [node.data for node in nodes if node.op is Op.CONST]
        self._tables = [
            (node.data[0].index, dict(zip(node.data[0].domain, node.data[1], strict=True)))
            for node in nodes
            if node.op is Op.TABLE
        ]
        self._steps = [(MEANING[n.op], [place[arg] for arg in n.args], n.data) for n in nodes if n.args]
        self._roots = [place[root] for root in roots]
        self._expressions = roots

    def __reduce__(self) -> tuple[Any, ...]:
        return Evaluator, (self._expressions,)

    def __call__(self, assignment: Sequence[Value] | Mapping[int, Value]) -> tuple[Value, ...]:
        values: list[Any] = self._constants + [results[assignment[index]] for index, results in self._tables]
        for meaning, args, data in self._steps:
            values.append(meaning([values[i] for i in args], data))
        return tuple([values[i] for i in self._roots])


def evaluate(expr: Expr, assignment: Sequence[Value] | Mapping[int, Value]) -> Value:
    return Evaluator([expr])(assignment)[0]
