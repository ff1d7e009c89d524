"""Many ground rules over the same few variables as one relation. Grounding writes one rule for each world."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from itertools import chain, compress

from rs_sat import tuning
from rs_sat.formats.logic.tables import count_worlds, from_table
from rs_sat.model import ops
from rs_sat.model.expr import Expr, Op, Variable, variables_of


def any_of(bodies: Iterable[Sequence[Expr]]) -> Expr:
    """Whether all parts of some body hold. Bodies that test the values of the same variables become one relation."""
    parts: list[Expr] = []
    by_scope: dict[int, list[Sequence[Expr]]] = defaultdict(list)
    for body in bodies:
        scope = 0
        for part in body:
            if part.op is not Op.TABLE:
                parts.append(ops.and_(*body))
                break
            scope |= part.scope
        else:
            by_scope[scope].append(body)
    for same in by_scope.values():
        variables = variables_of(same[0]) if len(same) > 1 else []
        if len(variables) > 1 and worth_listing(variables, len(same)):
            results = [0] * count_worlds(variables)
            for position in chain.from_iterable(positions_of(variables, same)):
                results[position] = 1
            parts.append(from_table(variables, results))
        else:
            parts += [ops.and_(*body) for body in same]
    return ops.or_(*parts)


def worth_listing(variables: Sequence[Variable], bodies: int) -> bool:
    """Whether a table of all worlds is not much longer than the rules that it replaces."""
    few_rules = 4 * bodies**4  # This bound is the tighter one below eight rules, which are compact as they are.
    return count_worlds(variables) <= min(tuning.TABLE_WORLDS, tuning.TABLE_WORLDS_PER_RULE * bodies, few_rules)


def positions_of(variables: Sequence[Variable], bodies: Iterable[Sequence[Expr]]) -> Iterator[list[int]]:
    """For each body, the worlds in which all its tests hold, as positions in a table.

    A position is the sum of one offset for each variable.
    """
    strides, worlds = {}, 1
    for variable in reversed(variables):
        strides[variable.index] = worlds
        worlds *= len(variable.domain)
    all_offsets = {1 << v.index: [i * strides[v.index] for i in range(len(v.domain))] for v in variables}
    offsets_of: dict[Expr, list[int]] = {}
    for body in bodies:
        allowed = dict(all_offsets)
        for test in body:
            if test not in offsets_of:
                offsets_of[test] = list(compress(all_offsets[test.scope], test.data[1]))
            earlier = allowed[test.scope]
            allowed[test.scope] = (
                offsets_of[test] if earlier is all_offsets[test.scope] else [*{*earlier} & {*offsets_of[test]}]
            )
        positions = [0]
        for offsets in allowed.values():
            positions = [position + offset for position in positions for offset in offsets]
        yield positions
