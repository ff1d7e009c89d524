"""Expression graphs over variables with finite domains.

Nodes are immutable and shared: two expressions of the same structure are the same object, so `is` compares them.
Build them with `rs_sat.model.ops`, which keeps the normal form that the rest of the package relies on.
"""

from __future__ import annotations

from collections.abc import Callable, Container, Iterable, Iterator, Sequence
from enum import IntEnum
from math import prod
from typing import Any
from weakref import WeakValueDictionary
from zlib import crc32

Value = int | str
"""An integer (truth values are 0 and 1) or a name, which can only be tested for equality."""


class Variable:
    """An unknown with a finite domain. `index` is its position in an assignment.

    A slot of an array that is always as long as another has the name of that one in `as_long_as`.
    """

    __slots__ = ("_hash", "as_long_as", "domain", "index", "name")

    def __init__(self, index: int, name: str, domain: Iterable[Value], as_long_as: str | None = None) -> None:
        self.as_long_as = as_long_as
        self.index = index
        self.name = name
        self.domain = tuple(domain)
        self._hash = hash((index, name, len(self.domain)))

    def __eq__(self, other: object) -> bool:
        return isinstance(other, Variable) and self.__reduce__() == other.__reduce__()

    def __hash__(self) -> int:
        return self._hash

    def __reduce__(self) -> tuple[Any, ...]:
        return Variable, (self.index, self.name, self.domain, self.as_long_as)

    def __repr__(self) -> str:
        return f"Variable({self.name!r}, {len(self.domain)} values)"


def shifted(variables: Sequence[Variable], start: int) -> list[Variable]:
    """Copies of the variables with indices from `start` on, for use beside others."""
    return [Variable(index, variable.name, variable.domain) for index, variable in enumerate(variables, start)]


class Op(IntEnum):
    """The kinds of node, with their `args` and `data`."""

    CONST = 0  # data: the value
    TABLE = 1  # data: (variable, one result for each value of its domain); every function of one variable is a TABLE
    SUM = 2  # data: (offset, one weight for each argument)
    PRODUCT = 3
    DIV = 4  # args: (a, b); rounds down, as Python's //
    MOD = 5  # args: (a, b); has the sign of b, as Python's %
    ABS = 6
    MIN = 7
    MAX = 8
    EQ = 9  # args: (a, b)
    LE = 10  # args: (a, a constant)
    DISTINCT = 11
    NOT = 12  # the arguments of NOT, AND, OR and XOR are 0 or 1
    AND = 13
    OR = 14
    XOR = 15
    SELECT = 16  # args: (index, option 0, option 1, ...)
    CALL = 17  # data: an Oracle, which is given the values of the arguments


MEANING: dict[Op, Callable[[Sequence[Any], Any], Value]] = {
    Op.SUM: lambda xs, data: data[0] + sum([w * x for w, x in zip(data[1], xs, strict=True)]),
    Op.PRODUCT: lambda xs, _: prod(xs),
    Op.DIV: lambda xs, _: xs[0] // xs[1],
    Op.MOD: lambda xs, _: xs[0] % xs[1],
    Op.ABS: lambda xs, _: abs(xs[0]),
    Op.MIN: lambda xs, _: min(xs),
    Op.MAX: lambda xs, _: max(xs),
    Op.EQ: lambda xs, _: int(xs[0] == xs[1]),
    Op.LE: lambda xs, _: int(xs[0] <= xs[1]),
    Op.DISTINCT: lambda xs, _: int(len(set(xs)) == len(xs)),
    Op.NOT: lambda xs, _: 1 - xs[0],
    Op.AND: lambda xs, _: int(all(xs)),
    Op.OR: lambda xs, _: int(any(xs)),
    Op.XOR: lambda xs, _: sum(xs) & 1,
    Op.SELECT: lambda xs, _: xs[1 + xs[0]],
    Op.CALL: lambda xs, oracle: oracle(tuple(xs)),
}
"""The value of an inner node, from the values of its arguments and its data."""


class Expr:
    """One node. Its value lies in `lo..hi` unless it is `named`, which means that it may be a name."""

    __slots__ = ("__weakref__", "args", "data", "hi", "lo", "named", "op", "rank", "scope")

    op: Op
    args: tuple[Expr, ...]
    data: Any
    lo: int
    hi: int
    named: bool
    scope: int  # bit i is set if the node reads the variable of index i
    rank: tuple[int, int]  # orders the arguments of commutative nodes, alike in every process

    @property
    def boolean(self) -> bool:
        return not self.named and self.lo >= 0 and self.hi <= 1

    @property
    def magnitude(self) -> int:
        """A bound on the absolute value. It is at least 1, so that it has a logarithm."""
        return max(-self.lo, self.hi, 1)

    def __reduce__(self) -> tuple[Any, ...]:
        # Flat, since pickle would recurse through a deep graph.
        position = {node: i for i, node in enumerate(postorder([self]))}
        return _unpickle, ([(n.op, [position[a] for a in n.args], n.data) for n in position],)

    def __repr__(self) -> str:
        return f"Expr({self.data!r})" if self.op is Op.CONST else f"Expr({self.op.name}, {self.lo}..{self.hi})"


_NODES: WeakValueDictionary[tuple[Any, ...], Expr] = WeakValueDictionary()


def node(op: Op, args: tuple[Expr, ...], data: Any = None) -> Expr:
    """The shared node with exactly this structure. Nothing is simplified."""
    key = (op, args, data)
    found = _NODES.get(key)
    if found is not None:
        return found
    new = Expr()
    new.op, new.args, new.data = op, args, data
    if args:
        scope = 0
        for arg in args:
            scope |= arg.scope
        new.named = data.named if op is Op.CALL else op is Op.SELECT and any(arg.named for arg in args)
        new.lo, new.hi = _bounds(op, args, data)
        digest = hash((int(op), data or 0, *[arg.rank[1] for arg in args]))
    else:
        scope, values = (1 << data[0].index, data[1]) if op is Op.TABLE else (0, (data,))
        new.named = str in map(type, values)
        new.lo, new.hi = (0, 0) if new.named else (min(values), max(values))
        digest = hash((scope.bit_length(), crc32(repr(values).encode()) if new.named else values))
    new.scope = scope
    new.rank = ((scope & -scope).bit_length(), digest)
    _NODES[key] = new
    return new


def _bounds(op: Op, args: tuple[Expr, ...], data: Any) -> tuple[int, int]:
    if Op.EQ <= op <= Op.XOR or op is Op.CALL:
        return 0, 1
    a, b = args[0], args[-1]
    if op is Op.SUM:
        lo = hi = data[0]
        for weight, arg in zip(data[1], args, strict=True):
            lo += weight * (arg.lo if weight > 0 else arg.hi)
            hi += weight * (arg.hi if weight > 0 else arg.lo)
        return lo, hi
    if op is Op.PRODUCT:
        corners = [1]
        for arg in args:
            corners = [x * y for x in (min(corners), max(corners)) for y in (arg.lo, arg.hi)]
        return min(corners), max(corners)
    if op is Op.DIV:
        corners = [x // y for x in (a.lo, a.hi) for y in (b.lo, b.hi)]
        return min(corners), max(corners)
    if op is Op.MOD:
        return (0, b.hi - 1) if b.lo > 0 else (b.lo + 1, 0)
    if op is Op.ABS:
        return max(0, a.lo, -a.hi), max(-a.lo, a.hi)
    if op is Op.SELECT:
        return min(arg.lo for arg in args[1:]), max(arg.hi for arg in args[1:])
    pick = min if op is Op.MIN else max
    return pick(arg.lo for arg in args), pick(arg.hi for arg in args)


def _unpickle(rows: list[tuple[Op, list[int], Any]]) -> Expr:
    nodes: list[Expr] = []
    for op, args, data in rows:
        nodes.append(node(op, tuple(nodes[i] for i in args), data))
    return nodes[-1]


def postorder(roots: Iterable[Expr], done: Container[Expr] = (), scope: int | None = None) -> Iterator[Expr]:
    """Yields each node once, after its arguments. Skips nodes in `done`, and any that read no variable of `scope`."""
    seen: set[Expr] = set()
    stack: list[tuple[Expr | None, Iterator[Expr]]] = [(None, iter(roots))]
    while stack:
        for child in stack[-1][1]:
            if child not in seen and child not in done and (scope is None or child.scope & scope):
                seen.add(child)
                if child.args:
                    stack.append((child, iter(child.args)))
                    break
                yield child
        else:
            finished = stack.pop()[0]
            if finished is not None:
                yield finished


def indices(scope: int) -> list[int]:
    """The positions of the set bits, lowest first."""
    found = []
    while scope:
        lowest = scope & -scope
        found.append(lowest.bit_length() - 1)
        scope ^= lowest
    return found


def variables_of(roots: Iterable[Expr]) -> list[Variable]:
    found = {node.scope: node.data[0] for node in postorder(roots) if node.op is Op.TABLE}
    return [found[scope] for scope in sorted(found)]
