"""Functions that are given value by value, as compact expressions.

A table has one entry for each world of some variables, and the last variable changes fastest.
"""

from __future__ import annotations

from collections.abc import Iterable, Sequence
from itertools import compress, product
from math import prod
from typing import Any, NamedTuple

from rs_sat import tuning
from rs_sat.diagrams.diagram import Diagram
from rs_sat.model import ops
from rs_sat.model.expr import Expr, Value, Variable, indices, postorder, variables_of


class FoldedTable(NamedTuple):
    """A table in which equal parts are stored once. This is a decision diagram with a layer for each variable.

    A node lists, for each value of its variable, the number of a node in the next layer or, at the end, of a leaf.
    """

    variables: Sequence[Variable]
    layers: Sequence[Sequence[Sequence[int]]]
    leaves: Sequence[Any]

    @classmethod
    def of_table(cls, variables: Sequence[Variable], results: Sequence[Any]) -> FoldedTable:
        leaves, numbers = _numbered(results)
        layers = []
        for variable in reversed(variables):
            nodes, numbers = _numbered(zip(*[iter(numbers)] * len(variable.domain), strict=True))
            layers.append(nodes)
        return cls(variables, layers[::-1], leaves)

    @classmethod
    def of_diagram(cls, diagram: Diagram) -> FoldedTable:
        """The diagram must have a path for every world."""
        children = [
            [{place: child for child, mask in edges for place in indices(mask)} for edges in layer]
            for layer in diagram.layers
        ]
        layers = [[[node[place] for place in range(len(node))] for node in layer] for layer in children]
        return cls(diagram.variables, layers, diagram.leaves)

    def as_choices(self, values: Iterable[Value]) -> Expr:
        """The function with these values at its leaves, as nested choices by one variable after another."""
        below = list(map(ops.const, values))
        for variable, layer in zip(self.variables[::-1], self.layers[::-1], strict=True):
            position = ops.table(variable, range(len(variable.domain)))
            below = [ops.select(position, [below[child] for child in node]) for node in layer]
        return below[0]

    def as_sum(self, values: Sequence[Any]) -> Expr | None:
        """The function with these values at its leaves, as a sum of one term for each variable, if it is one."""
        if any(isinstance(value, str) for value in values):
            return None
        terms = []
        for variable, layer in zip(self.variables[::-1], self.layers[::-1], strict=True):
            # In a sum, what a variable adds to the result of its first value is the same at every node.
            gains = {tuple([values[child] - values[node[0]] for child in node]) for node in layer}
            if len(gains) > 1:
                return None
            terms.append((1, ops.table(variable, gains.pop())))
            values = [values[node[0]] for node in layer]
        return ops.linear(terms, values[0])


def _numbered(items: Iterable[Any]) -> tuple[list[Any], list[int]]:
    """The distinct items, and each item's position among them."""
    positions: dict[Any, int] = {}
    numbers = [positions.setdefault(item, len(positions)) for item in items]
    return list(positions), numbers


def from_table(variables: Sequence[Variable], results: Sequence[Value]) -> Expr:
    """The table as a comparison or a sum if it is one, since the engines are fastest on those, or else as choices."""
    if len(variables) == 2 and (comparison := _as_comparison(variables[0], variables[1], results)):
        return comparison
    folded = FoldedTable.of_table(variables, results)
    if len(folded.leaves) > 2 and (total := folded.as_sum(folded.leaves)):
        return total
    return folded.as_choices(folded.leaves)


def _as_comparison(a: Variable, b: Variable, results: Sequence[Value]) -> Expr | None:
    """The table as `a == b`, as `a != b` or as `a == b and a in (...)`, if it is one of those."""
    if not set(results) <= {0, 1}:
        return None
    equal = ops.eq(ops.var(a), ops.var(b))
    diagonal = [int(x == y) for x, y in product(a.domain, b.domain)]
    if results == diagonal:
        return equal
    if results == [1 - truth for truth in diagonal]:
        return ops.not_(equal)
    pairs = list(compress(product(a.domain, b.domain), results))
    if len(pairs) > 1 and all(x == y for x, y in pairs):
        return ops.and_(equal, ops.member(ops.var(a), [x for x, _ in pairs]))
    return None


def compact(expr: Expr) -> Expr:
    """The same function, rebuilt from its value in every world if that is quick and makes it smaller."""
    variables, cells = variables_of([expr]), size([expr])
    worlds = count_worlds(variables)
    if not expr.args or worlds > tuning.TABLE_WORLDS or worlds * cells > tuning.TABLE_CELLS:
        return expr
    import numpy as np

    from rs_sat.model.columns import evaluate_columns

    results: list[Value] = []
    step = max(tuning.TABLE_CELLS_AT_ONCE // cells, 1)
    for start in range(0, worlds, step):
        rows = rest = np.arange(start, min(start + step, worlds))
        places: Any = {}
        for variable in reversed(variables):
            rest, places[variable.index] = np.divmod(rest, len(variable.domain))
        results += evaluate_columns([expr], places, len(rows))[0].tolist()
    return min(expr, from_table(variables, results), key=lambda form: size([form]))


def size(roots: Iterable[Expr]) -> int:
    """The number of nodes and arguments in these expressions."""
    return sum(1 + len(node.args) for node in postorder(roots))


def count_worlds(variables: Iterable[Variable]) -> int:
    return prod(len(variable.domain) for variable in variables)
