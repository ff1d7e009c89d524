"""The number of valid `joint` mappings, from the numbers of worlds with each label (Marconato, equations 3, 5 and 7).

Each world of the support has a set of worlds that it may go to. Those sets are unions of cells: worlds that agree in
their labels, and in which partial annotations they fit.
"""

from __future__ import annotations

from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence
from contextlib import suppress
from itertools import product
from math import comb, perm, prod

from rs_sat import tuning
from rs_sat.diagrams.budget import Budget
from rs_sat.diagrams.compile import whole_diagram
from rs_sat.engines.joint.product import Product
from rs_sat.errors import GaveUp
from rs_sat.lowering.cubes import Cube, cube_condition, cubes_of
from rs_sat.lowering.knowledge import Demand, Knowledge
from rs_sat.lowering.worlds import count_worlds, find_world
from rs_sat.model import ops
from rs_sat.model.evaluate import Evaluator
from rs_sat.model.expr import Expr, Value, Variable, indices
from rs_sat.model.features import decline_unlisted
from rs_sat.model.presolve import overlapping, presolve
from rs_sat.model.task import Task

FEATURES = frozenset({"joint", "bijective", "support", "labelled", "when", "annotated", "pins"})

Histogram = dict[tuple[Value, ...], int]


def count_joint(task: Task) -> Product:
    decline_unlisted(task, FEATURES)
    knowledge, cubes = Knowledge(task), cubes_of(task)
    fixed = [world for world, cube in cubes.items() if len(cube) == len(task.slots)]
    partial = {world: cube for world, cube in cubes.items() if len(cube) < len(task.slots)}
    columns = {cube: i for i, cube in enumerate(dict.fromkeys(partial.values()), len(task.labels))}
    observed = [*knowledge.labels, *[cube_condition(task.slots, cube) for cube in columns]]

    demands = demands_of(knowledge)
    sizes = cell_sizes(knowledge, observed, list(demands))
    if task.mappings == "bijective":  # these are taken
        sizes.subtract(map(Evaluator(observed), fixed))
    demands.subtract(map(knowledge.demand, cubes))
    wishes: Counter[tuple[Demand, Cube]] = Counter({(demand, ()): worlds for demand, worlds in demands.items()})
    wishes.update((knowledge.demand(world), cube) for world, cube in partial.items())

    by_label: dict[Demand, list[tuple[Value, ...]]] = defaultdict(list)
    for cell in sizes:
        by_label[cell[: len(task.labels)]].append(cell)
    # Worlds compete for cells only if they agree on the labels that are always supervised.
    always = [i for i, when in enumerate(knowledge.whens) if when is ops.TRUE]
    rivals: dict[Demand, list[tuple[list[tuple[Value, ...]], int]]] = defaultdict(list)
    for (demand, cube), worlds in (+wishes).items():
        labels = [y for y in by_label if fits(demand, y)] if None in demand else [demand]
        cells = [cell for y in labels for cell in by_label[y] if not cube or cell[columns[cube]]]
        rivals[tuple([demand[i] for i in always])].append((cells, worlds))

    total = Product()
    for wished in rivals.values():
        if task.mappings == "all":
            for cells, worlds in wished:
                total.times_power(sum(sizes[cell] for cell in cells), worlds)
            continue
        bit = {cell: 1 << i for i, cell in enumerate({cell for cells, _ in wished for cell in cells})}
        sets: Counter[int] = Counter()
        for cells, worlds in wished:
            sets[sum(bit[cell] for cell in cells)] += worlds
        _times_one_to_one(total, sets, [sizes[cell] for cell in bit])
    return total


def fits(demand: Demand, label: Demand) -> bool:
    return all(y is None or y == z for y, z in zip(demand, label, strict=True))


def demands_of(knowledge: Knowledge) -> Counter[Demand]:
    """How many worlds of the support make each demand."""
    task, labels = knowledge.task, len(knowledge.labels)
    if task.rows is not None:
        return Counter(map(knowledge.demand, task.rows))
    demands: Counter[Demand] = Counter()
    for seen, worlds in histogram(task.slots, knowledge.condition, [*knowledge.labels, *knowledge.whens]).items():
        demands[tuple([y if on else None for y, on in zip(seen[:labels], seen[labels:], strict=True)])] += worlds
    return demands


def cell_sizes(knowledge: Knowledge, observed: Sequence[Expr], demands: Sequence[Demand]) -> Counter[tuple[Value, ...]]:
    """The number of worlds in each cell. Cells that meet no demand may be left out."""
    slots = knowledge.task.slots
    with suppress(GaveUp):
        units = min(tuning.HISTOGRAM_UNITS, tuning.HISTOGRAM_UNITS_PER_LABEL * len(demands))
        return Counter(_by_diagram(slots, ops.TRUE, observed, units))
    cells: Histogram = {}
    for demand in demands:
        known = [expr if y is None else ops.const(y) for expr, y in zip(observed, demand, strict=False)]
        cells |= histogram(slots, knowledge.meeting(demand, {}), [*known, *observed[len(known) :]])
    return Counter(cells)


def histogram(slots: Sequence[Variable], condition: Expr, observed: Sequence[Expr]) -> Histogram:
    """How many worlds that satisfy the condition give each value of the observed expressions."""
    with suppress(GaveUp):
        return _by_diagram(slots, condition, observed, tuning.HISTOGRAM_UNITS)
    found: Histogram = {}
    others = [condition]
    while (world := find_world(slots, others)) is not None:
        values = Evaluator(observed)(world)
        alike = ops.and_(*map(ops.eq, observed, map(ops.const, values)))
        found[values] = count_worlds(slots, [condition, alike])
        others.append(ops.not_(alike))
    return found


def _by_diagram(slots: Sequence[Variable], condition: Expr, observed: Sequence[Expr], units: float) -> Histogram:
    return whole_diagram(presolve(slots, [condition]), Budget(units), observed).histogram()


def _times_one_to_one(total: Product, sets: Counter[int], sizes: Sequence[int]) -> None:
    """Multiplies by the ways to give `sets[mask]` worlds each a different world from the cells in `mask`."""
    parts = overlapping(sets, int)
    while parts:
        part = parts.pop()
        widest = max(part, key=int.bit_count)
        if all(mask & widest == mask for mask in part):  # the others take from it, wherever they go
            part.remove(widest)
            room = sum(sizes[cell] for cell in indices(widest)) - sum(sets[mask] for mask in part)
            total.times_falling(room, sets[widest])
            parts += overlapping(part, int)
        else:
            total.times_power(_placements({mask: sets[mask] for mask in part}, sizes))


def _placements(sets: dict[int, int], sizes: Sequence[int]) -> int:
    """The same number for sets that cross: cell by cell, by how many worlds of each set are still to be placed."""
    masks = list(sets)
    states = {tuple(sets.values()): 1}
    for cell in sorted({cell for mask in masks for cell in indices(mask)}):
        following: dict[tuple[int, ...], int] = defaultdict(int)
        for waiting, ways in states.items():
            for taken in _shares(masks, waiting, cell, sizes[cell]):
                arrangements = prod(map(comb, waiting, taken)) * perm(sizes[cell], sum(taken))
                following[tuple([n - k for n, k in zip(waiting, taken, strict=True)])] += ways * arrangements
        states = following
    return sum(states.values())


def _shares(masks: Sequence[int], waiting: Sequence[int], cell: int, size: int) -> Iterator[tuple[int, ...]]:
    """How many worlds of each set go to this cell. A set's last cell has to take all that are left."""
    options = [
        [n] if mask >> cell == 1 else range(min(n, size) + 1) if mask >> cell & 1 else [0]
        for mask, n in zip(masks, waiting, strict=True)
    ]
    return (taken for taken in product(*options) if sum(taken) <= size)
