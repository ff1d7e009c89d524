"""For each output and each concept, the exact number of solutions that pair them."""

from __future__ import annotations

from collections import Counter
from collections.abc import Iterator, Sequence
from contextlib import suppress
from dataclasses import replace
from math import prod

from rs_sat import tuning
from rs_sat.diagrams.budget import Budget
from rs_sat.diagrams.count import Part, count_part, diagrams_of, independent_parts
from rs_sat.diagrams.diagram import Diagram
from rs_sat.errors import GaveUp
from rs_sat.model import ops
from rs_sat.model.expr import Op, Value, indices, postorder
from rs_sat.model.presolve import System
from rs_sat.model.rewrite import substitute

Marginals = list[Counter[Value]]


def marginals(system: System, units: float) -> Marginals:
    """The system must have a solution. Raises GaveUp if one count takes more than `units`."""
    found: Marginals = [Counter() for _ in range(system.counted)]
    for part in independent_parts(range(len(system.variables)), system.conditions, system.groups):
        for index, counts in _of_part(system, part, units):
            found[index] = counts
    firsts = [
        min(part.scope) for part in independent_parts(range(len(system.variables)), system.conditions, system.groups)
    ]
    total = prod(found[first].total() for first in firsts if first < system.counted)
    return [Counter({value: ways * (total // counts.total()) for value, ways in counts.items()}) for counts in found]


def _of_part(system: System, part: Part, units: float) -> Iterator[tuple[int, Counter[Value]]]:
    with suppress(GaveUp):
        [diagram] = diagrams_of(
            system, part, Budget(tuning.GROUP_MARGINAL_UNITS if part.groups else units), part.groups
        )
        return of_diagram(diagram)
    if not part.groups:
        raise GaveUp
    with suppress(GaveUp):
        if part.conditions:  # without any, nearly all pins share their count
            from rs_sat.diagrams.one_to_one import OneToOne

            budget = Budget(min(units, tuning.SAMPLING_UNITS))
            return iter(OneToOne(diagrams_of(system, part, budget, []), part.groups, budget).marginals().items())
    return _by_pinning(system, part, units)


def of_diagram(diagram: Diagram) -> Iterator[tuple[int, Counter[Value]]]:
    below = [1] * len(diagram.leaves)
    for variable, layer, above in reversed(
        list(zip(diagram.variables, diagram.layers, diagram.arrivals(), strict=False))
    ):
        by_mask: Counter[int] = Counter()
        for paths, edges in zip(above, layer, strict=True):
            for child, mask in edges:
                by_mask[mask] += paths * below[child]
        counts: Counter[Value] = Counter()
        for mask, ways in by_mask.items():
            counts.update({variable.domain[place]: ways for place in indices(mask)})
        yield variable.index, counts
        below = [sum(mask.bit_count() * below[child] for child, mask in edges) for edges in layer]


def _by_pinning(system: System, part: Part, units: float) -> Iterator[tuple[int, Counter[Value]]]:
    """Counts once for each kind of output and each kind of concept, since those of one kind share their count."""
    tables = [node.data for node in postorder(part.conditions) if node.op is Op.TABLE]
    group_of = {member: group for group in part.groups for member in group}
    done: dict[int, Counter[Value]] = {}
    for index in [index for index in part.scope if index < system.counted]:
        group = group_of.get(index, [index])
        twin = next((other for other in done if other in group and _exchangeable(system, part, index, other)), None)
        if twin is None:
            done[index] = Counter()
            known: dict[object, int] = {}
            own = [results for variable, results in tables if variable.index in group]
            for place in indices(system.allowed[index]):
                look = (
                    *[system.allowed[member] >> place & 1 for member in group],
                    *[results[place] for results in own],
                )
                if look not in known:
                    known[look] = count_part(_pinned(system, index, place, group), part, units)
                done[index][system.variables[index].domain[place]] = known[look]
        yield index, done[index if twin is None else twin]


def _exchangeable(system: System, part: Part, a: int, b: int) -> bool:
    exchange = {a: ops.var(system.variables[b]), b: ops.var(system.variables[a])}
    return system.allowed[a] == system.allowed[b] and set(substitute(part.conditions, exchange)) == set(part.conditions)


def _pinned(system: System, index: int, place: int, group: Sequence[int]) -> System:
    allowed = [mask & ~(1 << place) if i in group else mask for i, mask in enumerate(system.allowed)]
    allowed[index] = 1 << place
    return replace(system, allowed=tuple(allowed))
