"""Rewrites ground conditions into the forms that the engines are fast on, such as `distinct`."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from itertools import chain, combinations

from rs_sat.formats.asp.relations import any_of
from rs_sat.model import ops
from rs_sat.model.expr import Expr, Op, Value, Variable, variables_of
from rs_sat.model.rewrite import conjuncts


def takes(variable: Variable, value: Value) -> Expr:
    return ops.eq(ops.var(variable), ops.const(value))


def at_most_one(tests: Iterable[Expr]) -> Expr:
    """The upper bound of `1 { ... } 1`, in the very form that `StableModels` gives it."""
    return ops.le(ops.add(*tests), ops.TRUE)


def at_least_one(tests: Iterable[Expr]) -> Expr:
    return ops.or_(*tests)


def tidied(conditions: Iterable[Expr]) -> list[Expr]:
    """Conditions that together say the same, with one relation for a pair of variables and `distinct` where it fits."""
    return _inequalities_as_distinct(_merged_exclusions(_counts_as_distinct(conjuncts(conditions))))


def tidied_truth(expr: Expr) -> Expr:
    """`tidied` for one expression. A disjunction is tidied through its negation, which is a list of conditions."""
    if expr.op is Op.OR or (expr.op is Op.NOT and expr.args[0].op is Op.AND):
        return ops.not_(ops.and_(*tidied([ops.not_(expr)])))
    return ops.and_(*tidied([expr]))


def _counts_as_distinct(conditions: list[Expr]) -> list[Expr]:
    """Variables differ if each value is taken at most once, or if there are as many values and each is taken."""
    kept = dict.fromkeys(conditions)
    alike: dict[int, list[Expr]] = defaultdict(list)
    for condition in conditions:
        if condition.op in (Op.LE, Op.OR):
            alike[condition.scope].append(condition)
    for same in alike.values():
        if len(same) == 1:
            continue
        variables = variables_of(same[:1])
        domain = variables[0].domain
        if len(same) < len(domain) or any(v.domain != domain for v in variables):
            continue
        columns = [[takes(variable, value) for variable in variables] for value in domain]
        forms = (at_most_one, at_least_one) if len(variables) == len(domain) else (at_most_one,)
        rule_sets = [list(map(form, columns)) for form in forms]
        if any(all(part in kept for part in rules) for rules in rule_sets):
            for part in chain(*rule_sets):
                kept.pop(part, None)
            kept[ops.distinct(*map(ops.var, variables))] = None
    return list(kept)


def _forbidden(condition: Expr) -> Sequence[Expr] | None:
    """The tests, of one variable each, that the condition keeps from holding together."""
    if condition.op is Op.NOT and condition.args[0].op is Op.AND:
        tests = condition.args[0].args
        return tests if all(test.op is Op.TABLE for test in tests) else None
    return None


def _merged_exclusions(conditions: list[Expr]) -> list[Expr]:
    """Merges combinations that separate statements forbid."""
    bodies = [tests for tests in map(_forbidden, conditions) if tests]
    return conjuncts([*[c for c in conditions if not _forbidden(c)], ops.not_(any_of(bodies))])


def _inequalities_as_distinct(conditions: list[Expr]) -> list[Expr]:
    kept, apart = [], defaultdict[Expr, set[Expr]](set)
    for condition in conditions:
        pair = condition.args[0].args if condition.op is Op.NOT and condition.args[0].op is Op.EQ else ()
        if pair and all(side.op is Op.TABLE and side is ops.var(side.data[0]) for side in pair):
            apart[pair[0]].add(pair[1])
            apart[pair[1]].add(pair[0])
        else:
            kept.append(condition)
    return kept + [ops.distinct(*clique) for clique in _cliques(apart)]


def _cliques(neighbours: dict[Expr, set[Expr]]) -> Iterator[list[Expr]]:
    """Maximal cliques that cover every edge."""

    def ordered(nodes: Iterable[Expr]) -> list[Expr]:
        return sorted(nodes, key=lambda node: node.scope)

    covered: set[tuple[Expr, Expr]] = set()
    for first in ordered(neighbours):
        for second in ordered(neighbours[first]):
            if first.scope < second.scope and (first, second) not in covered:
                clique, common = [first, second], neighbours[first] & neighbours[second]
                while common:
                    clique.append(max(ordered(common), key=lambda node: len(neighbours[node] & common)))
                    common &= neighbours[clique[-1]]
                covered.update(combinations(ordered(clique), 2))
                yield clique
