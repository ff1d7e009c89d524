"""The constraint graph (Definition 2). A Task has one constraint for each world of its support and each label."""

from __future__ import annotations

from collections.abc import Iterator
from functools import reduce
from itertools import combinations
from operator import or_
from typing import NamedTuple

from rs_sat.lowering.lower import is_tolerant
from rs_sat.lowering.lowering import Lowering
from rs_sat.lowering.task import TaskLowering
from rs_sat.model import ops
from rs_sat.model.evaluate import Evaluator
from rs_sat.model.expr import Expr, indices
from rs_sat.model.presolve import overlapping, presolve
from rs_sat.model.task import World
from rs_sat.sat.cnf import TRUE
from rs_sat.sat.solver import Sat
from rs_sat.sat.system import encode

MOST_NODES_WITH_EDGES = 80


class Graph(NamedTuple):
    components: list[list[int]]
    edges: list[tuple[int, int]] | None


def constraint_graph(lowering: Lowering) -> Graph:
    """Outputs that share a hidden variable are in one component, even with no edge between them."""
    outputs = len(lowering.outputs)
    links = {sum(1 << i for i in c.mentions) | c.expr.scope for c in lowering.base.constraints}
    small = outputs <= MOST_NODES_WITH_EDGES
    if isinstance(lowering, TaskLowering):
        for label, when in zip(lowering.knowledge.labels, lowering.knowledge.whens, strict=True):
            for shape, rule in lowering.task.lengths.cases(label):
                links.update(_label_links(lowering, indices(rule.scope), ops.and_(shape, when), small))
    # Under a tolerance all the rows draw on one allowance, which ties together every output that a row reads.
    read = [*links, *[condition.scope for condition in lowering.derived]]
    allowance = [reduce(or_, read, 0)] if is_tolerant(lowering.model) else []
    linked = overlapping([*[1 << i for i in range(outputs)], *links, *allowance], int)
    components = [
        sorted({mask.bit_length() - 1 for mask in part if mask.bit_count() == 1} & {*range(outputs)}) for part in linked
    ]
    pairs = {pair for link in links for pair in combinations(indices(link % (1 << outputs)), 2)} if small else None
    return Graph(sorted(filter(None, components)), None if pairs is None else sorted(pairs))


def _label_links(lowering: TaskLowering, slots: list[int], when: Expr, every_edge: bool) -> Iterator[int]:
    """The outputs read by some of a label's constraints: enough to give every edge, or at least every component."""
    layout, task = lowering.layout, lowering.task
    always = sum(1 << slot for slot in slots) if layout.rewires else 0
    shown_by = [
        (peer, layout.entries[slot]) for slot in slots for peer in (layout.peers[slot] if layout.rewires else [slot])
    ]
    brings: dict[int, dict[object, int]] = {}  # the outputs that each value of each slot brings into the constraint
    for slot, entries in shown_by:
        for value, output in entries.items():
            brings.setdefault(slot, {})[value] = brings.get(slot, {}).get(value, 0) | 1 << output

    def link(world: World) -> int:
        outputs = always
        for slot, by_value in brings.items():
            outputs |= by_value[world[slot]]
        return outputs

    if task.rows is not None:
        supervised = Evaluator([when])
        yield from (link(row) for row in task.rows if when is ops.TRUE or supervised(row)[0])
        return
    encoder = encode(presolve(task.slots, [lowering.knowledge.condition, when]))
    cnf, sat = encoder.cnf, Sat(encoder)
    causes: dict[int, list[int]] = {output: [TRUE] for output in indices(always)}
    for slot, by_value in brings.items():
        for value, lit in encoder.one_hot[slot].equal.items():
            for output in indices(by_value.get(value, 0)):
                causes.setdefault(output, []).append(lit)
    present = {output: cnf.or_(lits) for output, lits in causes.items()}
    near = {output: 1 << output for output in present}
    while True:
        sets: dict[int, list[int]] = {}
        for output, mask in near.items():
            sets.setdefault(mask, []).append(present[output])
        news = [
            cnf.and_([cnf.or_(lits), cnf.or_([lit for output, lit in present.items() if not mask >> output & 1])])
            for mask, lits in sets.items()
        ]
        if not sat.solve([cnf.or_(news)]):
            return
        joined = link(sat.values(range(len(task.slots))))
        yield joined
        if not every_edge:
            joined = reduce(or_, [near[output] for output in indices(joined)], joined)
        for output in indices(joined):
            near[output] |= joined
