"""Large sets of values or of slots that can be permuted at will, as the form of the labels shows.

Knowing them spares a search for each member: what holds for one of them, or for two, holds for all.
"""

from __future__ import annotations

from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property

from rs_sat import tuning
from rs_sat.lowering.architectures.layout import Layout
from rs_sat.lowering.checker import Prover
from rs_sat.lowering.knowledge import Knowledge
from rs_sat.model import ops
from rs_sat.model.expr import Expr, Op, Value, indices, postorder
from rs_sat.model.presolve import overlapping

_COMMUTATIVE = frozenset({Op.PRODUCT, Op.MIN, Op.MAX, Op.EQ, Op.DISTINCT, Op.AND, Op.OR, Op.XOR})


@dataclass(frozen=True)
class Block:
    """Any permutation of `values`, made in all these tables at once, keeps every label.

    A table is given by the first slot that uses it.
    """

    tables: tuple[int, ...]
    values: tuple[Value, ...]


class Interchangeable:
    """What can be exchanged on all worlds. Small sets are left out, since a plain search is as quick for them."""

    def __init__(self, knowledge: Knowledge, layout: Layout) -> None:
        self._knowledge, self._layout = knowledge, layout

    @cached_property
    def _nodes(self) -> list[Expr]:
        return list(postorder(self._knowledge.labels))

    @cached_property
    def twins(self) -> list[list[int]]:
        """Sets of slots, each with a table of its own, that stand in just the same places of the same nodes."""
        layout = self._layout
        own = [users[0] for users in layout.tables.values() if len(users) == 1]
        if layout.rewires or len(own) < tuning.TWIN_SLOTS:
            return []
        uses: dict[int, Counter[object]] = {slot: Counter() for slot in own}
        for parent in [None, *self._nodes]:
            for place, arg in enumerate(parent.args if parent else self._knowledge.labels):
                if arg.op is Op.TABLE and arg.data[0].index in uses:
                    uses[arg.data[0].index][parent, _role(parent, place), arg.data[1]] += 1
        alike: dict[object, list[int]] = {}
        for slot in own:
            alike.setdefault((layout.slots[slot].domain, frozenset(uses[slot].items())), []).append(slot)
        return [slots for slots in alike.values() if len(slots) >= tuning.TWIN_SLOTS]

    @cached_property
    def blocks(self) -> list[Block]:
        """The form only suggests a block. A swap and a cycle prove it, since they generate all its permutations."""
        suggested = list(self._suggested())
        if not suggested:
            return []
        prover = Prover(self._knowledge, self._layout, ops.TRUE)

        def keeps_labels(tables: Sequence[int], cycle: Sequence[Value]) -> bool:
            mapping = list(self._layout.intended)
            for table in tables:
                for value, following in zip(cycle, [*cycle[1:], cycle[0]], strict=True):
                    mapping[self._layout.entries[table][value]] = following
            return prover.any_mislabelled(tuple(mapping)) is None

        return [b for b in suggested if keeps_labels(b.tables, b.values) and keeps_labels(b.tables, b.values[:2])]

    def _suggested(self) -> Iterator[Block]:
        """For tables that are compared with each other, the values that no constant or function of one slot parts."""
        layout = self._layout
        if layout.rewires or all(len(slot.domain) < tuning.BLOCK_VALUES for slot in layout.slots):
            return
        tests = [node for node in self._nodes if node.op in (Op.EQ, Op.DISTINCT)]
        compared = [*tests, *[node for node in self._nodes if node.op is Op.SELECT]]
        constants = {arg.data for node in compared for arg in node.args if arg.op is Op.CONST}
        by_domain: dict[tuple[Value, ...], list[int]] = {}
        for users in layout.tables.values():
            by_domain.setdefault(layout.slots[users[0]].domain, []).append(sum(1 << user for user in users))
        for domain, tables in by_domain.items():
            slots = sum(tables)
            links = [node.scope & slots for node in tests if node.scope & slots]
            for family in overlapping([*tables, *links], int):
                if len(domain) < tuning.BLOCK_VALUES or not (scope := sum(set(family).intersection(tables))):
                    continue
                if not any(link & scope for link in links):
                    continue
                leaves = {node.data[1] for node in self._nodes if node.op is Op.TABLE and node.scope & scope}
                alike: dict[object, list[Value]] = {}
                for value, *looks in zip(domain, *map(_repeated, leaves), strict=True):
                    if value not in constants:
                        alike.setdefault(tuple(looks), []).append(value)
                firsts = tuple([indices(table)[0] for table in tables if table & scope])
                yield from (Block(firsts, tuple(v)) for v in alike.values() if len(v) >= tuning.BLOCK_VALUES)


def _role(parent: Expr | None, place: int) -> int:
    """Two arguments of a node that have the same role can change places."""
    if parent is not None and parent.op is Op.SUM:
        return int(parent.data[1][place])
    return 0 if parent is not None and parent.op in _COMMUTATIVE else place


def _repeated(results: Sequence[Value]) -> list[Value | None]:
    """The results that occur several times. The others may be a mere renaming."""
    times = Counter(results)
    return [result if times[result] > 1 else None for result in results]
