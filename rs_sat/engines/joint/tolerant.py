"""The number of `joint` mappings within a tolerance, where mappings need not be one-to-one.

Each world then chooses its prediction alone, and the worlds share only the allowance of errors. So each has a
polynomial, whose coefficient of x^k is its number of predictions with k label errors, and the count is the sum of the
first coefficients of their product.
"""

from __future__ import annotations

from collections import Counter, defaultdict
from collections.abc import Iterator
from math import prod

from rs_sat.engines.joint.count import cell_sizes, fits
from rs_sat.engines.joint.product import Product
from rs_sat.lowering.cubes import cube_condition, cubes_of
from rs_sat.lowering.knowledge import Demand, Knowledge
from rs_sat.lowering.tolerance.weighted import WeightedRows
from rs_sat.model.expr import Value
from rs_sat.model.features import TOLERANCE, decline_unlisted
from rs_sat.model.task import Task, World

FEATURES = frozenset({"joint", "support", "labelled", "when", "annotated", "pins"}) | TOLERANCE

Polynomial = dict[int, int]
"""For each number of errors, the number of ways to make them."""


def count_tolerant(task: Task) -> Product:
    decline_unlisted(task, FEATURES)
    rows, alike = WeightedRows(task), Counter[tuple[tuple[int, int], ...]]()
    spare = rows.most_errors  # what is left once every world has made the errors that it cannot avoid
    for ways in _polynomials(task, rows):
        fewest = min(ways)
        spare -= fewest
        alike[tuple(sorted((errors - fewest, number) for errors, number in ways.items()))] += 1
    total, together = Product(), {0: 1}
    for terms, worlds in alike.items():
        affordable = {errors: number for errors, number in terms if errors <= spare}
        if len(affordable) == 1:
            total.times_power(affordable[0], worlds)
        else:
            together = _times(together, _power(affordable, worlds, spare), spare)
    total.times_power(sum(together.values()))
    return total


def _polynomials(task: Task, rows: WeightedRows) -> Iterator[Polynomial]:
    """One for each world of the support. The worlds of a cell have the same labels and fit the same annotations."""
    cubes, entries = cubes_of(task), defaultdict[World, list[tuple[Demand, int]]](list)
    for world, demand, weight in rows.entries():
        entries[world].append((demand, weight))
    partial = dict.fromkeys(cube for cube in cubes.values() if len(cube) < len(task.slots))
    columns = {cube: column for column, cube in enumerate(partial, len(rows.labels))}
    observed = [*rows.labels, *[cube_condition(task.slots, cube) for cube in columns]]
    demands = {demand for each in entries.values() for demand, _ in each}
    knowledge = Knowledge(task)
    sizes = cell_sizes(knowledge, observed, list({demand[: len(task.labels)] for demand in demands}))
    by_label = defaultdict[Demand, list[tuple[Value, ...]]](list)
    for cell in sizes:
        by_label[cell[: len(rows.labels)]].append(cell)
    meeting = {d: [y for y in by_label if fits(d, y)] if None in d else [d] for d in demands}

    for world in rows.worlds:
        cube, weight = cubes.get(world, ()), sum(each for _, each in entries[world])
        if len(cube) == len(task.slots):
            own = (*knowledge.label(world), 1)[: len(rows.labels)]  # any label beyond those says that there is one
            yield {sum(each for demand, each in entries[world] if not fits(demand, own)): 1}
            continue
        right = Counter[Demand]()
        for demand, rows_with_it in entries[world]:
            right.update(dict.fromkeys(meeting[demand], rows_with_it))
        ways = Counter[int]()
        for label, met in right.items():
            ways[weight - met] += sum(sizes[cell] for cell in by_label[label] if not cube or cell[columns[cube]])
        allowed = task.world_total // prod(len(task.slots[slot].domain) for slot, _ in cube)
        ways[weight] += allowed - ways.total()
        yield +ways


def _times(first: Polynomial, second: Polynomial, most: int) -> Polynomial:
    """Their product, without the terms that have more than `most` errors."""
    found, rising = defaultdict[int, int](int), sorted(second.items())
    for errors, ways in first.items():
        for more, other_ways in rising:
            if errors + more > most:
                break
            found[errors + more] += ways * other_ways
    return found


def _power(base: Polynomial, exponent: int, most: int) -> Polynomial:
    if exponent == 1:
        return base
    half = _power(base, exponent // 2, most)
    square = _times(half, half, most)
    return _times(square, base, most) if exponent % 2 else square
