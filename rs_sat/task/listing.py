"""Listing a complete space quickly: SAT chooses some concepts, and a diagram gives all the ways to go on."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from contextlib import suppress

from rs_sat.errors import GaveUp
from rs_sat.model.presolve import System, system_of
from rs_sat.model.problem import Assignment
from rs_sat.structure.budget import Budget
from rs_sat.structure.count import diagram_of
from rs_sat.structure.diagram import Diagram
from rs_sat.structure.order import variable_order
from rs_sat.task.restrictions import takes
from rs_sat.task.search import Search
from rs_sat.task.space import Space

_UNITS = 40_000
_ENOUGH = 5_000  # mappings for each call of the solver
_WORTHWHILE = 50  # with fewer, blocking them one by one is quicker
_SMALL_GROUP = 8


def valid_mappings(space: Space) -> Iterator[Assignment]:
    """Each once, the intended one among them."""
    system = system_of(space.problem)
    with suppress(GaveUp):
        if all(len(group) <= _SMALL_GROUP for group in system.groups):
            return diagram_of(system, Budget(3 * _UNITS)).assignments()
    search = Search(space)
    head = _head(space, system)
    return search.mappings() if head is None else _by_heads(search, head)


def _head(space: Space, system: System) -> Sequence[int] | None:
    """The outputs that the solver chooses: as few as leave a small diagram, judged around the intended mapping."""
    order = [
        index for index in variable_order(system.conditions, range(len(system.variables))) if index < system.counted
    ]
    order.sort(key=lambda index: system.allowed[index].bit_count())
    head, found, tail = None, 0, 4
    with suppress(GaveUp):
        while found < _ENOUGH and tail < len(order):
            found = _rest(space, order[:-tail], space.intended).count()
            head, tail = order[:-tail], tail + 1 + tail // 8
    return head if found >= _WORTHWHILE else None


def _rest(space: Space, head: Sequence[int], mapping: Assignment) -> Diagram:
    return diagram_of(system_of(space.problem, [takes(space.outputs[i], mapping[i]) for i in head]), Budget(_UNITS))


def _by_heads(search: Search, head: Sequence[int]) -> Iterator[Assignment]:
    while (mapping := search.find()) is not None:
        chosen = [search.takes(index, mapping[index]) for index in head]
        try:
            rest = _rest(search.space, head, mapping).assignments()
        except GaveUp:
            rest = search.mappings(chosen)
        yield from rest
        search.cnf.add(*[-lit for lit in chosen])
