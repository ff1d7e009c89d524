"""Counting by summing out one variable at a time, which is quick where the conditions form something like a tree."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Iterator, Mapping, Sequence
from heapq import heappop, heappush
from itertools import product
from math import prod

from rs_sat import tuning
from rs_sat.errors import GaveUp
from rs_sat.model.evaluate import Evaluator
from rs_sat.model.expr import Expr, Value, indices

Domains = Mapping[int, Sequence[Value]]
Factor = tuple[list[int], dict[tuple[Value, ...], int]]
"""Some variables, and for their values the number of ways to complete them."""


def count_by_elimination(domains: Domains, conditions: Sequence[Expr]) -> int:
    """Raises GaveUp, before any counting, if some table would be large."""
    scopes = [list(indices(condition.scope)) for condition in conditions]
    order = list(_order(domains, scopes))
    turn = {variable: place for place, variable in enumerate(order)}
    waiting: dict[int, list[Factor]] = defaultdict(list)
    for condition, scope in zip(conditions, scopes, strict=True):
        holds = Evaluator([condition])
        cases = product(*map(domains.__getitem__, scope))
        table = {case: int(holds(dict(zip(scope, case, strict=True)))[0]) for case in cases}
        waiting[min(scope, key=turn.__getitem__)].append((scope, table))
    total = 1
    for variable in order:
        scope, table = _summed_out(variable, waiting.pop(variable, []), domains)
        if scope:
            waiting[min(scope, key=turn.__getitem__)].append((scope, table))
        else:
            total *= table[()]
    return total


def _order(domains: Domains, scopes: Sequence[Sequence[int]]) -> Iterator[int]:
    """Always a variable with the fewest neighbours."""
    near = {variable: {variable} for variable in domains}
    for scope in scopes:
        if len(scope) > tuning.ELIMINATION_CASES.bit_length():
            raise GaveUp
        for variable in scope:
            near[variable].update(scope)
    heap = sorted((len(others), variable) for variable, others in near.items())
    while heap:
        size, variable = heappop(heap)
        if len(near.get(variable, ())) != size:
            continue
        together = near.pop(variable)
        if prod(len(domains[each]) for each in together) > tuning.ELIMINATION_CASES:
            raise GaveUp
        together.remove(variable)
        for other in together:
            near[other] |= together
            near[other].remove(variable)
            heappush(heap, (len(near[other]), other))
        yield variable


def _summed_out(variable: int, factors: Sequence[Factor], domains: Domains) -> Factor:
    rest = sorted({other for scope, _ in factors for other in scope} - {variable})
    summed = dict.fromkeys(product(*map(domains.__getitem__, rest)), 0)
    for case, value in product(list(summed), domains[variable]):
        values = dict(zip(rest, case, strict=True)) | {variable: value}
        summed[case] += prod(table[tuple([values[each] for each in scope])] for scope, table in factors)
    return rest, summed
