"""Listing a complete lowering quickly: SAT chooses some concepts, and a diagram gives all the ways to go on."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from contextlib import suppress

from rs_sat import tuning
from rs_sat.diagrams.budget import Budget
from rs_sat.diagrams.count import diagram_of
from rs_sat.diagrams.diagram import Diagram
from rs_sat.diagrams.order import variable_order
from rs_sat.errors import GaveUp
from rs_sat.lowering.lowering import Lowering
from rs_sat.lowering.search import Search
from rs_sat.lowering.supervision import takes
from rs_sat.model.presolve import System, system_of
from rs_sat.model.problem import Assignment


def valid_mappings(lowering: Lowering) -> Iterator[Assignment]:
    """Each once, the intended one among them."""
    system = system_of(lowering.problem)
    with suppress(GaveUp):
        if all(len(group) <= tuning.LISTED_GROUP_OUTPUTS for group in system.groups):
            return diagram_of(system, Budget(3 * tuning.LISTING_UNITS)).assignments()
    search = Search(lowering)
    head = _head(lowering, system)
    return search.mappings() if head is None else _by_heads(search, head)


def _head(lowering: Lowering, system: System) -> Sequence[int] | None:
    """The outputs that the solver chooses: as few as leave a small diagram, judged around the intended mapping."""
    order = [
        index for index in variable_order(system.conditions, range(len(system.variables))) if index < system.counted
    ]
    order.sort(key=lambda index: system.allowed[index].bit_count())
    head, found, tail = None, 0, 4
    with suppress(GaveUp):
        while found < tuning.MAPPINGS_PER_CHOICE and tail < len(order):
            found = _rest(lowering, order[:-tail], lowering.intended).count()
            head, tail = order[:-tail], tail + 1 + tail // 8
    return head if found >= tuning.FEWEST_MAPPINGS_PER_CHOICE else None


def _rest(lowering: Lowering, head: Sequence[int], mapping: Assignment) -> Diagram:
    return diagram_of(
        system_of(lowering.problem, [takes(lowering.outputs[i], mapping[i]) for i in head]),
        Budget(tuning.LISTING_UNITS),
    )


def _by_heads(search: Search, head: Sequence[int]) -> Iterator[Assignment]:
    while (mapping := search.find()) is not None:
        chosen = [search.takes(index, mapping[index]) for index in head]
        try:
            rest = _rest(search.lowering, head, mapping).assignments()
        except GaveUp:
            rest = search.mappings(chosen)
        yield from rest
        search.cnf.add(*[-lit for lit in chosen])
