"""The plain meaning of expressions on many assignments at once, as NumPy arrays."""

from __future__ import annotations

from collections.abc import Callable, Mapping, Sequence
from functools import reduce
from itertools import combinations
from typing import Any

import numpy as np
from numpy.typing import NDArray

from rs_sat.model.expr import Expr, Op, Value, Variable, postorder
from rs_sat.model.lengths import when_present

Column = NDArray[Any]
_SAFE_BITS = 62  # Numbers of more bits could overflow an int64, so they stay Python integers.

_MEANING: dict[Op, Callable[[list[Column], Any], Column]] = {
    Op.SUM: lambda xs, data: sum([x if w == 1 else w * x for w, x in zip(data[1], xs, strict=True)], data[0]),
    Op.PRODUCT: lambda xs, _: reduce(np.multiply, xs),
    Op.DIV: lambda xs, _: xs[0] // xs[1],
    Op.MOD: lambda xs, _: xs[0] % xs[1],
    Op.ABS: lambda xs, _: np.abs(xs[0]),
    Op.MIN: lambda xs, _: reduce(np.minimum, xs),
    Op.MAX: lambda xs, _: reduce(np.maximum, xs),
    Op.EQ: lambda xs, _: xs[0] == xs[1],
    Op.LE: lambda xs, _: xs[0] <= xs[1],
    Op.DISTINCT: lambda xs, _: reduce(np.logical_and, (a != b for a, b in combinations(xs, 2))),
    Op.NOT: lambda xs, _: 1 - xs[0],
    Op.AND: lambda xs, _: reduce(np.bitwise_and, xs),
    Op.OR: lambda xs, _: reduce(np.bitwise_or, xs),
    Op.XOR: lambda xs, _: reduce(np.bitwise_xor, xs),
    Op.SELECT: lambda xs, _: np.stack(xs[1:])[xs[0].astype(np.intp), np.arange(len(xs[0]))],
    Op.CALL: lambda xs, oracle: np.array([oracle(row) for row in zip(*[x.tolist() for x in xs], strict=True)], object),
}


def places_of(variables: Sequence[Variable], rows: Sequence[Sequence[Value]]) -> list[Column]:
    """One column for each variable: where in its domain each row's value stands."""
    found = []
    for variable in variables:
        place = {value: i for i, value in enumerate(variable.domain)}
        column = [place[row[variable.index]] for row in rows]
        found.append(np.array(column, np.min_scalar_type(len(place))))
    return found


def present_in(slots: Sequence[Variable], places: Column) -> Column:
    """For a row of places for each slot, which of them are not past the end of a varying array."""
    return np.asarray(places < np.array([len(when_present(slot).domain) for slot in slots], np.int32)[:, None])


def evaluate_columns(roots: Sequence[Expr], places: Sequence[Column] | Mapping[int, Column], rows: int) -> list[Column]:
    """Each root's value on every row. `places` is indexed by variable, as `places_of` gives it."""
    values: dict[Expr, Column] = {}
    for node in postorder(roots):
        if node.op is Op.CONST:
            values[node] = np.full(rows, node.data, _dtype(node))
        elif node.op is Op.TABLE:
            values[node] = np.array(node.data[1], _dtype(node))[places[node.data[0].index]]
        else:
            working = _working_dtype(node)
            args: list[Column] = [values[arg].astype(working, copy=False) for arg in node.args]
            values[node] = _MEANING[node.op](args, node.data).astype(np.int8 if node.boolean else working, copy=False)
    return [values[root] for root in roots]


def _dtype(node: Expr) -> type:
    return object if node.named or node.magnitude >> _SAFE_BITS else np.int8 if node.boolean else np.int64


def _working_dtype(node: Expr) -> type:
    """An array type that is wide enough for the node's arguments, its result and every partial sum."""
    kinds = {_dtype(node), *map(_dtype, node.args)}
    if node.op is Op.SUM:
        reach = abs(node.data[0]) + sum(abs(w) * arg.magnitude for w, arg in zip(node.data[1], node.args, strict=True))
        kinds.add(object if reach >> _SAFE_BITS else np.int64)
    return object if object in kinds else np.int64 if np.int64 in kinds else np.int8
