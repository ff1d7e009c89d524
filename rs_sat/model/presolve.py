"""What follows from a Problem by plain propagation: narrower domains, fewer conditions, smaller one-to-one groups."""

from __future__ import annotations

from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass
from functools import reduce
from operator import or_
from typing import TypeVar

from rs_sat.model import ops
from rs_sat.model.equations import eliminated
from rs_sat.model.expr import Expr, Op, Value, Variable, indices
from rs_sat.model.problem import Problem
from rs_sat.model.rewrite import clamped, conjuncts, substitute

T = TypeVar("T")


@dataclass(frozen=True)
class System:
    """Conditions on variables, of which the first `counted` are outputs and the others only need some value.

    Bit j of `allowed[i]` tells whether variable i may take the j-th value of its domain. Each condition reads at least
    two variables. The members of a group have one domain and take different values of it.
    """

    variables: tuple[Variable, ...]
    counted: int
    allowed: tuple[int, ...]
    conditions: tuple[Expr, ...]
    groups: tuple[tuple[int, ...], ...]

    @property
    def contradictory(self) -> bool:
        return ops.FALSE in self.conditions

    def values(self, index: int) -> list[Value]:
        domain, allowed = self.variables[index].domain, self.allowed[index]
        return list(domain) if allowed.bit_count() == len(domain) else [domain[i] for i in indices(allowed)]


def system_of(problem: Problem, extra: Iterable[Expr] = ()) -> System:
    conditions = [*(constraint.expr for constraint in problem.constraints), *extra]
    return presolve(problem.variables, conditions, problem.one_to_one, len(problem.outputs))


def presolve(
    variables: Sequence[Variable],
    conditions: Iterable[Expr],
    groups: Sequence[Sequence[int]] = (),
    counted: int | None = None,
) -> System:
    """A system with exactly the solutions of these conditions. Variable i has index i."""
    counted = len(variables) if counted is None else counted
    variables, conditions = _with_common_domains(variables, conditions, groups)
    everything = tuple((1 << len(variable.domain)) - 1 for variable in variables)
    pending, groups = _with_declared_groups(conjuncts(eliminated(conjuncts(conditions))), groups, counted)
    mates = {member: group for group in groups for member in group}
    allowed = list(everything)
    unsettled = set(range(len(variables)))
    narrowed = set(unsettled)
    kept: list[Expr] = []
    while pending or narrowed:
        for condition in pending:
            if condition.op is Op.TABLE:
                allowed[condition.data[0].index] &= mask_of(condition.data[1])
                narrowed.add(condition.data[0].index)
            else:
                kept.append(condition)
        settled = {}
        while narrowed:
            index = narrowed.pop()
            if not allowed[index]:
                return System(tuple(variables), counted, everything, (ops.FALSE,), ())
            if index in unsettled and allowed[index].bit_count() == 1:
                unsettled.remove(index)
                settled[index] = ops.const(variables[index].domain[allowed[index].bit_length() - 1])
                for mate in mates.get(index, ()):
                    if mate != index and allowed[mate] & allowed[index]:
                        allowed[mate] &= ~allowed[index]
                        narrowed.add(mate)
        scope = sum(1 << index for index in settled)
        pending = conjuncts(substitute([c for c in kept if c.scope & scope], settled))
        kept = [c for c in kept if not c.scope & scope]
    parts = [part for group in groups for part in overlapping(group, allowed.__getitem__) if len(part) > 1]
    return System(tuple(variables), counted, tuple(allowed), tuple(dict.fromkeys(kept)), tuple(map(tuple, parts)))


def _with_common_domains(
    variables: Sequence[Variable], conditions: Iterable[Expr], groups: Sequence[Sequence[int]]
) -> tuple[Sequence[Variable], Iterable[Expr]]:
    """Gives the members of each group one domain, so that equal positions in it mean equal values.

    A member whose own domain is smaller gets a condition that keeps it there.
    """
    widened = list(variables)
    renamed: dict[int, Expr] = {}
    bounds: list[Expr] = []
    for group in groups:
        domains = {id(variables[member].domain): variables[member].domain for member in group}
        common = tuple(dict.fromkeys(value for domain in domains.values() for value in domain))
        if all(domain == common for domain in domains.values()):
            continue
        for member in group:
            old = variables[member]
            widened[member] = new = Variable(member, old.name, common)
            renamed[member] = clamped(new, old.domain)
            bounds.append(ops.member(ops.var(new), old.domain))
    return (widened, [*bounds, *substitute(list(conditions), renamed)]) if renamed else (variables, conditions)


def _with_declared_groups(
    conditions: list[Expr], groups: Sequence[Sequence[int]], counted: int
) -> tuple[list[Expr], list[Sequence[int]]]:
    """Turn `distinct(a, b, ...)` into a group, for which there are better methods, unless it overlaps another."""
    rest, found = [], list(groups)
    taken = {member for group in groups for member in group}
    for condition in conditions:
        if condition.op is Op.DISTINCT and all(arg.op is Op.TABLE for arg in condition.args):
            members = indices(condition.scope)
            domain = condition.args[0].data[0].domain
            plain = all(arg.data[1] == arg.data[0].domain == domain for arg in condition.args)
            if plain and members[-1] < counted and taken.isdisjoint(members):
                found.append(members)
                taken.update(members)
                continue
        rest.append(condition)
    return rest, found


def mask_of(truths: Sequence[object]) -> int:
    return int("".join(["1" if truth else "0" for truth in reversed(truths)]), 2)


def overlapping(items: Iterable[T], mask: Callable[[T], int]) -> list[list[T]]:
    """Groups the items into connected components. Two items are connected if their masks share a bit."""
    masked = [(mask(item), item) for item in items]
    parent: dict[int, int] = {}  # union-find over bit positions
    covers: dict[int, int] = {}  # the bits of each root

    def root(bit: int) -> int:
        while parent.setdefault(bit, bit) != bit:
            parent[bit] = parent[parent[bit]]
            bit = parent[bit]
        return bit

    for bits in dict.fromkeys(bits for bits, _ in masked if bits):
        roots, left = [], bits
        while left:
            roots.append(root(left.bit_length() - 1))
            left &= ~covers.setdefault(roots[-1], 1 << roots[-1])
        covers[roots[0]] = reduce(or_, [covers.pop(other) for other in roots])
        parent.update(dict.fromkeys(roots, roots[0]))
    sets: dict[int, list[T]] = {}
    for position, (bits, item) in enumerate(masked):
        sets.setdefault(root(bits.bit_length() - 1) if bits else -1 - position, []).append(item)
    return list(sets.values())
