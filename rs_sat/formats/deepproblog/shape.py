"""One expression from a condition for each label, in a form that the engines handle well.

A ground graph has about one gate for each proof. As a reduced decision diagram it is far smaller, and a label that
is a sum of one term for each slot is written as that sum. Where the diagram grows too large the gates are kept.
"""

from __future__ import annotations

from collections.abc import Callable, Mapping, Sequence
from contextlib import suppress
from functools import reduce
from operator import add, and_, or_, xor
from typing import Any

from rs_sat.errors import GaveUp
from rs_sat.lowering.worlds import find_world
from rs_sat.model import ops
from rs_sat.model.evaluate import Evaluator
from rs_sat.model.expr import Expr, Op, Value, Variable, postorder
from rs_sat.model.task import World

_STEPS, _STEPS_PER_GATE = 200_000, 200
_GROWTH = 4  # how much larger than the gates a diagram may be, and still be preferred


class Overlap(Exception):
    """Two labels hold in this world."""

    def __init__(self, world: World) -> None:
        self.world = world


def label_and_guard(slots: Sequence[Variable], cases: Mapping[Value, Expr], default: Value) -> tuple[Expr, Expr]:
    """The value whose condition holds, or else the default; and the condition that some value's does."""
    values, conditions = [default, *cases], list(cases.values())
    size = _size(conditions)
    with suppress(GaveUp, RecursionError):
        diagrams = _Diagrams(slots, _STEPS + _STEPS_PER_GATE * size)
        root = diagrams.numbered(conditions)
        label = diagrams.as_sum(root, values) or diagrams.expression(root, values)
        if _size([label]) <= _GROWTH * size:
            return label, diagrams.expression(root, [0] + [1] * len(cases))
    if len(cases) > 1 and (world := find_world(slots, [ops.le(ops.const(2), ops.add(*conditions))])) is not None:
        raise Overlap(world)
    derived = ops.or_(*conditions)
    if find_world(slots, [ops.not_(derived)]) is None:
        derived, values = ops.TRUE, [values[1], *values[1:]]
    if len(cases) == 1:
        return ops.ite(conditions[0], ops.const(values[1]), ops.const(values[0])), derived
    number = ops.max_(*[ops.ite(condition, ops.const(i), ops.FALSE) for i, condition in enumerate(conditions, 1)])
    return ops.select(number, list(map(ops.const, values))), derived


def _size(roots: Sequence[Expr]) -> int:
    return sum(1 + len(node.args) for node in postorder(roots))


class _Diagrams:
    """Reduced, ordered diagrams with integer leaves. Each is a position in `_nodes`, after its children."""

    def __init__(self, slots: Sequence[Variable], steps: int) -> None:
        self._slots, self._steps = slots, steps
        self._nodes: list[tuple[int, Any]] = []  # a slot and its children, or len(slots) and a leaf's value
        self._numbers: dict[tuple[int, Any], int] = {}
        self._results: dict[tuple[Any, int, int], int] = {}
        self._false, self._true = self._leaf(0), self._leaf(1)

    def numbered(self, conditions: Sequence[Expr]) -> int:
        """The diagram that gives the number of the condition that holds, from 1, or else 0."""
        built: dict[Expr, int] = {}
        for node in postorder(conditions):
            if node.op is Op.CONST:
                built[node] = self._leaf(node.data)
            elif node.op is Op.TABLE:
                built[node] = self._table(*node.data)
            elif node.op is Op.NOT:
                built[node] = self._apply(xor, built[node.args[0]], self._true)
            else:
                built[node] = self._fold({Op.AND: and_, Op.OR: or_}[node.op], [built[arg] for arg in node.args])
        parts = [self._apply(_scaled, built[c], self._leaf(i)) for i, c in enumerate(conditions, 1)]
        root = self._fold(_either, parts)
        if (world := self._path(root, -1)) is not None:
            raise Overlap(world)
        return root

    def expression(self, root: int, values: Sequence[Value]) -> Expr:
        built: dict[int, Expr] = {}
        for number in self._below(root):
            level, content = self._nodes[number]
            if level == len(self._slots):
                built[number] = ops.const(values[content])
            else:
                index = ops.table(self._slots[level], range(len(content)))
                built[number] = ops.select(index, [built[child] for child in content])
        return built[root]

    def as_sum(self, root: int, values: Sequence[Value]) -> Expr | None:
        """The label as a sum of one term for each slot, if it is one."""
        if self._path(root, 0) is not None or any(isinstance(value, str) for value in values[1:]):
            return None
        label = self.expression(root, values)
        evaluate, first = Evaluator([label]), [slot.domain[0] for slot in self._slots]
        base = int(evaluate(first)[0])
        columns = [
            [int(evaluate([*first[:i], value, *first[i + 1 :]])[0]) - base for value in slot.domain]
            for i, slot in enumerate(self._slots)
        ]
        terms = [self._table(*pair) for pair in zip(self._slots, columns, strict=True)]
        with suppress(GaveUp):
            total = reduce(lambda a, b: self._apply(add, b, a), reversed(terms), self._leaf(base))
            if self._apply(lambda number, value: int(values[number] == value), root, total) == self._true:
                return ops.linear([(1, ops.table(*pair)) for pair in zip(self._slots, columns, strict=True)], base)
        return None

    def _make(self, level: int, content: Any) -> int:
        if level < len(self._slots) and content.count(content[0]) == len(content):
            return int(content[0])
        number = self._numbers.setdefault((level, content), len(self._nodes))
        if number == len(self._nodes):
            self._nodes.append((level, content))
        return number

    def _leaf(self, value: int) -> int:
        return self._make(len(self._slots), value)

    def _table(self, slot: Variable, results: Sequence[int]) -> int:
        return self._make(slot.index, tuple(map(self._leaf, results)))

    def _fold(self, function: Callable[[int, int], int], parts: list[int]) -> int:
        """In pairs, so that most steps work on small diagrams."""
        while len(parts) > 1:
            pairs = zip(parts[::2], parts[1::2], strict=False)
            parts = [self._apply(function, a, b) for a, b in pairs] + parts[len(parts) // 2 * 2 :]
        return parts[0]

    def _apply(self, function: Callable[[int, int], int], a: int, b: int) -> int:
        if self._false in (a, b):
            if function in (and_, _scaled):
                return self._false
            if function in (or_, _either):
                return b if a == self._false else a
        if function is and_ and self._true in (a, b):
            return b if a == self._true else a
        if (known := self._results.get((function, a, b))) is not None:
            return known
        (i, left), (j, right) = self._nodes[a], self._nodes[b]
        if (level := min(i, j)) == len(self._slots):
            return self._leaf(function(left, right))
        width = len(self._slots[level].domain)
        self._steps -= width
        if self._steps < 0:
            raise GaveUp
        pairs = zip(left if i == level else [a] * width, right if j == level else [b] * width, strict=True)
        made = self._results[function, a, b] = self._make(level, tuple([self._apply(function, *p) for p in pairs]))
        return made

    def _below(self, root: int) -> list[int]:
        """The nodes of a diagram, children first."""
        seen, stack = {root}, [root]
        while stack:
            level, content = self._nodes[stack.pop()]
            if level < len(self._slots):
                stack += set(content) - seen
                seen.update(content)
        return sorted(seen)

    def _path(self, root: int, value: int) -> World | None:
        """A world that leads to this leaf."""
        leads = {self._leaf(value)}
        for number in self._below(root):
            level, content = self._nodes[number]
            if level < len(self._slots) and not leads.isdisjoint(content):
                leads.add(number)
        if root not in leads:
            return None
        world = [slot.domain[0] for slot in self._slots]
        while (level := self._nodes[root][0]) < len(self._slots):
            edges = zip(self._slots[level].domain, self._nodes[root][1], strict=True)
            world[level], root = next(edge for edge in edges if edge[1] in leads)
        return tuple(world)


def _scaled(holds: int, number: int) -> int:
    return holds * number


def _either(a: int, b: int) -> int:
    """The one label that holds. -1 stands for several."""
    return -1 if a and b else a or b
