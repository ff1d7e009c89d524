"""Finding, listing and counting the worlds that satisfy a condition."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from contextlib import suppress
from itertools import product

from rs_sat import tuning
from rs_sat.diagrams.budget import Budget
from rs_sat.diagrams.count import count_by_structure, diagram_of
from rs_sat.errors import GaveUp
from rs_sat.lowering.architectures.layout import Layout
from rs_sat.model.expr import Expr, Value, Variable
from rs_sat.model.presolve import presolve
from rs_sat.model.rewrite import calls_in, cases_of
from rs_sat.model.task import Task, World
from rs_sat.sat import counters
from rs_sat.sat.solver import Sat
from rs_sat.sat.system import encode, projection


def find_world(slots: Sequence[Variable], conditions: Sequence[Expr]) -> World | None:
    """Takes turns between SAT and diagrams, since each proves at once what takes the other ages."""
    system = presolve(slots, conditions)
    if system.contradictory:
        return None
    sat = Sat(encode(system))
    conflicts = 500
    while True:
        with suppress(GaveUp):
            return sat.values(range(len(slots))) if sat.solve(conflicts=conflicts) else None
        with suppress(GaveUp):
            return next(diagram_of(system, Budget(conflicts * tuning.UNITS_PER_CONFLICT)).assignments(), None)
        conflicts *= 3


def some_worlds(slots: Sequence[Variable], conditions: Sequence[Expr]) -> Iterator[World]:
    """One after another, by SAT, however many there are."""
    encoder = encode(presolve(slots, conditions))
    sat = Sat(encoder)
    while sat.solve():
        world = sat.values(range(len(slots)))
        yield world
        encoder.cnf.add(*[-encoder.one_hot[index].equal[value] for index, value in enumerate(world)])


def listed_support(task: Task, most: int, units: float = 300_000) -> Sequence[World] | None:
    """The worlds of the support, if `units` of work show that there are at most `most`."""
    if task.rows is not None:
        return task.rows if len(task.rows) <= most else None
    if task.condition is None:
        return list(product(*[slot.domain for slot in task.slots])) if task.world_total <= most else None
    if any(cases_of(call) > units for call in calls_in([task.condition.expr])):  # a diagram would try every case
        return None
    try:
        diagram = diagram_of(presolve(task.slots, [task.condition.expr]), Budget(units))
    except GaveUp:
        return None
    return list(diagram.assignments()) if diagram.count() <= most else None


def count_worlds(slots: Sequence[Variable], conditions: Sequence[Expr]) -> int:
    system = presolve(slots, conditions)
    with suppress(GaveUp):
        return count_by_structure(system, 5e6 if counters.installed("ganak") else float("inf"))
    encoder = encode(system)
    return counters.ganak(encoder.cnf, projection(encoder, len(slots)))


def unseen_values(task: Task, together: Sequence[Sequence[int]]) -> list[list[Value]]:
    """For each set of slots of one type, the values that provably none of them has in any world of the support."""
    domains = [task.slots[slots[0]].domain for slots in together]
    if task.rows is not None:
        seen = [set().union(*[{row[slot] for row in task.rows} for slot in slots]) for slots in together]
        return [[value for value in domain if value not in shown] for domain, shown in zip(domains, seen, strict=True)]
    if task.condition is None or not together:
        return [[] for _ in together]
    encoder = encode(presolve(task.slots, [task.condition.expr]))
    shown = {
        (i, value): [encoder.cnf.or_([encoder.one_hot[slot].equal.get(value, -1) for slot in slots])]
        for i, slots in enumerate(together)
        for value in domains[i]
    }
    try:
        unseen = Sat(encoder).impossible(shown, conflicts=20_000)
    except GaveUp:
        unseen = set()
    return [[value for value in domain if (i, value) in unseen] for i, domain in enumerate(domains)]


def free_outputs(task: Task, layout: Layout) -> list[int]:
    """The table entries of values that the support never shows."""
    tables = list(layout.tables.values())
    unseen = unseen_values(task, [layout.peers[users[0]] if layout.rewires else users for users in tables])
    return [layout.entries[users[0]][value] for users, values in zip(tables, unseen, strict=True) for value in values]
