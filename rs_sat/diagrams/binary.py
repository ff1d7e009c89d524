"""Expressions as binary decision diagrams of the library OxiDD, and the way back to layered diagrams.

OxiDD starts threads, so only a process that forks no other should use this.
"""

from __future__ import annotations

import operator
import os
from collections.abc import Callable, Mapping, Sequence
from functools import reduce
from itertools import combinations, product
from time import sleep
from typing import Any

from oxidd.bcdd import BCDDFunction as Bdd, BCDDManager
from oxidd.util import DDMemoryError

from rs_sat import tuning
from rs_sat.diagrams.budget import Budget
from rs_sat.diagrams.diagram import Diagram, Edges
from rs_sat.errors import Declined
from rs_sat.model.expr import MEANING, Expr, Op, Value, Variable, postorder

Cases = dict[Value, Bdd]
"""A quantity: for each value that it can have, the condition that it has it. Exactly one of them holds."""

_STACK_BYTES = 2**26  # OxiDD's own choice is a gigabyte, and it panics where the address space is limited to less.
_COLLECTIONS, _PAUSE_SECONDS = 5, 0.02
_FULL = 0.9  # With this share of the nodes still in use, nearly all the time would go into collecting garbage.


def _collecting(operation: Callable[..., Bdd]) -> Callable[..., Bdd]:
    """The operation, tried again once the garbage is gone. OxiDD counts dead nodes against its capacity."""

    def tried_again(first: Bdd, *others: object) -> Bdd:
        for attempt in range(_COLLECTIONS):
            try:
                return operation(first, *others)
            except DDMemoryError:
                manager = first.manager
                sleep(_PAUSE_SECONDS * attempt)  # OxiDD's own collector may not have handed its free nodes back yet.
                manager.add_vars(0)  # This waits for any collection of OxiDD's own, during which `gc` does nothing.
                manager.gc()
                if manager.num_inner_nodes() > _FULL * tuning.BINARY_DIAGRAM_NODES:
                    raise
        return operation(first, *others)

    return tried_again


# Use these in place of the operators and methods of a diagram. Negation makes no node, so `~` is safe.
and_ = _collecting(operator.and_)
or_ = _collecting(operator.or_)
xor = _collecting(operator.xor)
exists = _collecting(Bdd.exists)
apply_forall = _collecting(Bdd.apply_forall)

_FOLDS: dict[Op, Callable[[Any, Any], Any]] = {Op.PRODUCT: lambda a, b: a * b, Op.MIN: min, Op.MAX: max}
_CONNECTIVES: dict[Op, Callable[[Bdd, Bdd], Bdd]] = {Op.AND: and_, Op.OR: or_, Op.XOR: xor}


class Unknown:
    """A variable with a finite domain, as bits. `in_range` rules out the patterns of bits that stand for no value."""

    def __init__(self, manager: BCDDManager, domain: Sequence[Value]) -> None:
        self.levels = manager.add_vars((len(domain) - 1).bit_length())
        bits = [manager.var(level) for level in self.levels]
        self.cases: Cases = {
            value: reduce(and_, [bit if place >> i & 1 else ~bit for i, bit in enumerate(bits)], manager.true())
            for place, value in enumerate(domain)
        }
        self.in_range = reduce(or_, self.cases.values())
        self.bits = reduce(and_, bits, manager.true())


class Circuits:
    """Evaluates expressions on quantities. `inputs` gives each variable's, by index."""

    def __init__(self, manager: BCDDManager, inputs: Mapping[int, Cases], budget: Budget) -> None:
        self._manager, self._inputs, self._budget = manager, inputs, budget
        self._done: dict[Expr, Cases] = {}

    def holds(self, condition: Expr) -> Bdd:
        return self.cases(condition).get(1, self._manager.false())

    def cases(self, root: Expr) -> Cases:
        for node in postorder([root], self._done):
            self._done[node] = self._evaluated(node)
        return self._done[root]

    def _evaluated(self, node: Expr) -> Cases:
        if node.op is Op.CONST:
            return {node.data: self._manager.true()}
        if node.op is Op.TABLE:
            result = dict(zip(node.data[0].domain, node.data[1], strict=True))
            return self._combined(result.__getitem__, self._inputs[node.data[0].index])
        if node.op is Op.CALL:
            raise Declined(f"it does not handle {node.data.title}")
        # The last variables come first, so that each step adds to the top of a diagram and rebuilds nothing.
        args = [self._done[arg] for arg in reversed(node.args)]
        if node.op in _CONNECTIVES:
            return _truth(reduce(_CONNECTIVES[node.op], [self.holds(arg) for arg in reversed(node.args)]))
        if node.op is Op.DISTINCT:
            differences = [self._combined(lambda a, b: int(a != b), *pair) for pair in combinations(args, 2)]
            return _truth(reduce(and_, [each.get(1, self._manager.false()) for each in differences]))
        if node.op is Op.SUM:
            total: Cases = {node.data[0]: self._manager.true()}
            for weight, arg in zip(reversed(node.data[1]), args, strict=True):
                total = self._combined(lambda so_far, term, weight=weight: so_far + weight * term, total, arg)
            return total
        if node.op in _FOLDS:
            return reduce(lambda a, b: self._combined(_FOLDS[node.op], a, b), args)
        if node.op is Op.SELECT:
            return selected(args[-1], dict(enumerate(args[-2::-1])), self._budget)
        return self._combined(lambda *values: MEANING[node.op](values, node.data), *args[::-1])

    def _combined(self, function: Callable[..., Value], *quantities: Cases) -> Cases:
        found: Cases = {}
        for case in product(*[quantity.items() for quantity in quantities]):
            self._budget.spend(1)
            when = reduce(and_, [when for _, when in case])
            if when.satisfiable():
                value = function(*[value for value, _ in case])
                found[value] = or_(found[value], when) if value in found else when
        return found


def _truth(holds: Bdd) -> Cases:
    return {value: when for value, when in ((0, ~holds), (1, holds)) if when.satisfiable()}


def selected(index: Cases, options: Mapping[Any, Cases], budget: Budget) -> Cases:
    """The option whose key the index has."""
    found: Cases = {}
    for key, chosen in index.items():
        budget.spend(len(options[key]))
        for value, when in options[key].items():
            both = and_(chosen, when)
            found[value] = or_(found[value], both) if value in found else both
    return found


def conjunction(manager: BCDDManager, parts: Sequence[Bdd]) -> Bdd:
    """Joins the parts that start at one level, and then the levels from the bottom up, so that little is rebuilt."""
    by_level: dict[int, Bdd] = {}
    for part in parts:
        level = part.node_level() or 0
        by_level[level] = and_(by_level.get(level, part), part)
    return reduce(and_, [by_level[level] for level in sorted(by_level, reverse=True)], manager.true())


def new_manager() -> BCDDManager:
    os.environ.setdefault("OXIDD_STACK_SIZE", str(_STACK_BYTES))
    return BCDDManager(tuning.BINARY_DIAGRAM_NODES, tuning.BINARY_DIAGRAM_NODES // 8, 1)


def layered(root: Bdd, unknowns: Sequence[tuple[Variable, Unknown]], budget: Budget) -> Diagram:
    """The solutions of a function of just these unknowns, which are in the order of their bits."""
    nodes, layers = ([root] if root.satisfiable() else []), list[list[Edges]]()
    for variable, unknown in unknowns:
        following: dict[Bdd, int] = {}
        layers.append([])
        for node in nodes:
            budget.spend(len(variable.domain))
            masks: dict[int, int] = {}
            for place in range(len(variable.domain)):
                child = _with_bits(node, unknown.levels, place)
                if child.satisfiable():
                    position = following.setdefault(child, len(following))
                    masks[position] = masks.get(position, 0) | 1 << place
            layers[-1].append(tuple(sorted(masks.items())))
        nodes = list(following)
    return Diagram([variable for variable, _ in unknowns], layers, [()] if nodes else [])


def _with_bits(node: Bdd, levels: range, place: int) -> Bdd:
    for i, level in enumerate(levels):
        if node.node_var() == level and (cofactors := node.cofactors()):
            node = cofactors[0 if place >> i & 1 else 1]
    return node
