"""Functions of a few variables as compact expressions. Grounding spells them out, one rule for each world."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from itertools import chain, compress, product
from math import prod
from typing import Any

from rs_sat.model import ops
from rs_sat.model.expr import Expr, Op, Value, Variable, postorder

_MOST_WORLDS = 1 << 20
_WORLDS_PER_BODY = 2_000
_MOST_CELLS = 2_000_000_000  # worlds times the size of the expression
_CELLS_AT_ONCE = 30_000_000


def size(roots: Iterable[Expr]) -> int:
    return sum(1 + len(node.args) for node in postorder(roots))


def variables_of(roots: Iterable[Expr]) -> list[Variable]:
    found = {node.scope: node.data[0] for node in postorder(roots) if node.op is Op.TABLE}
    return [found[scope] for scope in sorted(found)]


def any_of(bodies: Iterable[Sequence[Expr]]) -> Expr:
    """Whether all parts of some body hold. Bodies that test the values of the same variables become one relation."""
    parts: list[Expr] = []
    alike: dict[int, list[Sequence[Expr]]] = defaultdict(list)
    for body in bodies:
        scope = 0
        for part in body:
            if part.op is not Op.TABLE:
                parts.append(ops.and_(*body))
                break
            scope |= part.scope
        else:
            alike[scope].append(body)
    for same in alike.values():
        variables = variables_of(same[0]) if len(same) > 1 else []
        if len(variables) > 1 and worth_listing(variables, len(same)):
            results = [0] * prod(len(variable.domain) for variable in variables)
            for place in chain.from_iterable(places_of(variables, same)):
                results[place] = 1
            parts.append(from_table(variables, results))
        else:
            parts += [ops.and_(*body) for body in same]
    return ops.or_(*parts)


def worth_listing(variables: Sequence[Variable], bodies: int) -> bool:
    """Whether a table of all worlds is not much longer than the rules that it replaces."""
    worlds = prod(len(variable.domain) for variable in variables)
    return worlds <= min(_MOST_WORLDS, _WORLDS_PER_BODY * bodies, 4 * bodies**4)


def places_of(variables: Sequence[Variable], bodies: Iterable[Sequence[Expr]]) -> Iterator[list[int]]:
    """For each body, the worlds in which all its tests hold, as places in a table."""
    strides, worlds = {}, 1
    for variable in reversed(variables):
        strides[variable.index] = worlds
        worlds *= len(variable.domain)
    every = {1 << v.index: [i * strides[v.index] for i in range(len(v.domain))] for v in variables}
    steps: dict[Expr, list[int]] = {}
    for body in bodies:
        allowed = dict(every)
        for test in body:
            if test not in steps:
                steps[test] = list(compress(every[test.scope], test.data[1]))
            earlier = allowed[test.scope]
            allowed[test.scope] = steps[test] if earlier is every[test.scope] else [*{*earlier} & {*steps[test]}]
        places = [0]
        for offsets in allowed.values():
            places = [place + offset for place in places for offset in offsets]
        yield places


def compact(expr: Expr) -> Expr:
    """The same function, rebuilt from its value on every world if those are few and that makes it smaller."""
    if not expr.args:
        return expr
    variables, before = variables_of([expr]), size([expr])
    shape = [len(variable.domain) for variable in variables]
    if (worlds := prod(shape)) > _MOST_WORLDS or worlds * before > _MOST_CELLS or len(shape) > 20:
        return expr
    import numpy as np

    from rs_sat.model.columns import evaluate_columns

    results: list[Value] = []
    step = max(_CELLS_AT_ONCE // before, 1)
    for start in range(0, worlds, step):
        rows = np.arange(start, min(start + step, worlds))
        places: Any = {v.index: column for v, column in zip(variables, np.unravel_index(rows, shape), strict=True)}
        results += evaluate_columns([expr], places, len(rows))[0].tolist()
    rebuilt = from_table(variables, results)
    return rebuilt if size([rebuilt]) < before else expr


def from_table(variables: Sequence[Variable], results: Sequence[Any]) -> Expr:
    """`results` has one entry for each world, with the last variable running fastest."""
    if len(variables) == 2:
        same = [int(x == y) for x in variables[0].domain for y in variables[1].domain]
        if results == same:
            return ops.eq(*map(ops.var, variables))
        if results == [1 - truth for truth in same]:
            return ops.ne(*map(ops.var, variables))
        if (
            1
            < results.count(1)
            == sum(r == s == 1 for r, s in zip(results, same, strict=True))
            == len(results) - results.count(0)
        ):
            pairs = compress(product(variables[0].domain, variables[1].domain), results)
            return ops.and_(ops.eq(*map(ops.var, variables)), ops.member(ops.var(variables[0]), [x for x, _ in pairs]))
    kinds = set(results)
    if len(kinds) > 2 and str not in map(type, kinds) and (total := _as_sum(variables, results)):
        return total
    layer = results
    for variable in reversed(variables):  # a decision diagram, from the bottom up
        rows = list(zip(*[iter(layer)] * len(variable.domain), strict=True))
        if layer is results:
            nodes = {row: ops.table(variable, row) for row in set(rows)}
        else:
            index = ops.table(variable, range(len(variable.domain)))
            nodes = {row: ops.select(index, row) for row in set(rows)}
        layer = [nodes[row] for row in rows]
    return layer[0]  # type: ignore[no-any-return]


def _as_sum(variables: Sequence[Variable], results: Sequence[int]) -> Expr | None:
    """The function as a sum of one term for each variable, if it is one."""
    terms, sums = [], [results[0]]
    for variable in reversed(variables):
        gains = [results[i * len(sums)] - results[0] for i in range(len(variable.domain))]
        sums = [gain + rest for gain in gains for rest in sums]
        if sums != results[: len(sums)]:
            return None
        terms.append((1, ops.table(variable, gains)))
    return ops.linear(terms, results[0])
