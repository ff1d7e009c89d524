"""A search for near-shortcuts: it assigns one output after another, and drops a mapping once it has lost too much.

It works on thousands of partial mappings at a time, as arrays, and takes those with the fewest errors first.
"""

from __future__ import annotations

from collections.abc import Iterator
from itertools import accumulate
from math import prod
from typing import NamedTuple

import numpy as np

from rs_sat import tuning
from rs_sat.diagrams.budget import Budget
from rs_sat.lowering.architectures.layout import Layout
from rs_sat.lowering.tolerance.costs import Costs
from rs_sat.lowering.tolerance.weighted import WeightedRows
from rs_sat.model.columns import Column, evaluate_columns
from rs_sat.model.expr import Expr, indices
from rs_sat.model.presolve import System
from rs_sat.model.problem import Assignment


class Found(NamedTuple):
    """Some mappings, as `Costs` holds them, with the label errors and concept errors that each has so far.

    Where a row has several labels, `wrong` marks the entries that have been counted already.
    """

    mappings: Column
    errors: Column
    concepts: Column
    wrong: Column

    def only(self, chosen: Column) -> Found:
        return Found(*[part[chosen] for part in self])


def assignment(layout: Layout, places: Column) -> Assignment:
    """The concepts of one of the mappings that were found."""
    return tuple([output.domain[place] for output, place in zip(layout.outputs, places, strict=True)])


class Goal:
    """Says which partial mappings are worth going on with. It may grow stricter while the search runs."""

    def __init__(self, most_errors: int) -> None:
        self.most_errors = most_errors

    def promising(self, fewest_errors: Column, most_concepts: Column) -> Column:
        return fewest_errors <= self.most_errors


class BoundedSearch:
    """`system` holds the strict part: pins, annotations, constraints and one-to-one groups.

    With `leave_free`, outputs that nothing depends on are not assigned, and each mapping stands for `multiplicity`.
    """

    def __init__(self, layout: Layout, rows: WeightedRows, costs: Costs, system: System, leave_free: bool) -> None:
        self._layout, self._rows, self._costs, self._system = layout, rows, costs, system
        self._mates = {member: group for group in system.groups for member in group}
        tied = costs.needed | self._mates.keys() | {index for c in system.conditions for index in indices(c.scope)}
        busy = [bool(tables or blocks) for tables, blocks in zip(costs.tables, costs.blocks, strict=True)]
        busy_outputs = tied | {output for output, is_busy in zip(costs.order, busy, strict=True) if is_busy}
        busy_outputs |= {output for tables in costs.tables for scope in tables for output in scope}
        self.free = [output for output in costs.order if leave_free and output not in busy_outputs]
        self.multiplicity = prod(system.allowed[output].bit_count() for output in self.free)
        self._steps = [step for step, output in enumerate(costs.order) if output not in self.free]
        self.order = [costs.order[step] for step in self._steps]
        depth_of = {output: depth for depth, output in enumerate(self.order)}
        self._due: list[list[Expr]] = [[] for _ in self.order]
        for condition in system.conditions:
            self._due[max(depth_of[index] for index in indices(condition.scope))].append(condition)
        self._gains = costs.concept_errors()
        most = [int(self._gains[output][1][:, indices(system.allowed[output])].max()) for output in self.order]
        self._still_possible = [*accumulate(reversed(most), initial=0)][::-1]  # concept errors, from each depth on
        self._marked = len(rows.weights) if len(rows.labels) > 1 and any(costs.blocks) else 0

    def run(self, goal: Goal, budget: Budget) -> Iterator[Found]:
        """Every whole mapping that the goal finds promising, once. Raises GaveUp when the budget is spent."""
        nothing = np.zeros((1, len(self._layout.outputs)), np.int32)
        start = Found(
            nothing, np.array([self._costs.base_errors]), np.zeros(1, np.int64), np.zeros((1, self._marked), bool)
        )
        return self._descend(0, start, goal, budget)

    def _descend(self, depth: int, found: Found, goal: Goal, budget: Budget) -> Iterator[Found]:
        if depth == len(self.order):
            yield found.only(goal.promising(found.errors, found.concepts))
            return
        output, later = self.order[depth], self._still_possible[depth + 1]
        errors, concepts, allowed = self._with_each_concept(depth, found, budget)
        parents, places = np.nonzero(allowed & goal.promising(errors, concepts + later))
        errors, concepts = errors[parents, places], concepts[parents, places]
        waiting = np.lexsort((-concepts, errors))
        width = self._marked + len(self._layout.outputs) + errors.size // max(len(found.errors), 1)
        size = tuning.FIRST_BATCH_MAPPINGS  # small at first, so that good whole mappings soon make the goal strict
        while len(waiting):
            chosen, waiting = waiting[:size], waiting[size:]
            size = min(4 * size, 1 + tuning.SEARCH_BATCH_CELLS // width)
            chosen = chosen[goal.promising(errors[chosen], concepts[chosen] + later)]
            children = Found(
                found.mappings[parents[chosen]], errors[chosen], concepts[chosen], found.wrong[parents[chosen]]
            )
            children.mappings[:, output] = places[chosen]
            budget.spend(50 + len(chosen) * width / 500)
            children = self._settled(depth, children, goal, budget)
            if len(children.errors):
                yield from self._descend(depth + 1, children, goal, budget)

    def _with_each_concept(self, depth: int, found: Found, budget: Budget) -> tuple[Column, Column, Column]:
        """For each mapping and each concept of the next output: both kinds of error, and whether it is allowed."""
        output, mappings = self.order[depth], found.mappings
        shape = len(mappings), len(self._layout.outputs[output].domain)
        errors, tables = np.repeat(found.errors[:, None], shape[1], axis=1), self._costs.tables[self._steps[depth]]
        budget.spend((len(tables) + 5) * (5 + prod(shape) / 200))
        for earlier, table in tables.items():
            errors += table[tuple([mappings[:, other] for other in earlier])]
        source, gains = self._gains[output]
        concepts = found.concepts[:, None] + gains[0 if source is None else mappings[:, source]]
        allowed = np.zeros(shape, bool)
        allowed[:, indices(self._system.allowed[output])] = True
        for mate in set(self._mates.get(output, ())).intersection(self.order[:depth]):
            allowed[np.arange(len(mappings)), mappings[:, mate]] = False
        return errors, concepts, allowed

    def _settled(self, depth: int, found: Found, goal: Goal, budget: Budget) -> Found:
        """The mappings that are left once the conditions and the rows that this step settles are evaluated."""
        if self._due[depth]:
            holds = evaluate_columns(self._due[depth], list(found.mappings.T), len(found.errors))
            found = found.only(np.logical_and.reduce(holds))
        for block in self._costs.blocks[self._steps[depth]]:
            weights, size = self._rows.weights[block.entries], 1 + tuning.EVALUATED_CELLS // len(block.entries)
            for start in range(0, len(found.errors), size):
                part = slice(start, start + size)
                wrong = self._costs.mistakes(block, found.mappings[part])
                if self._marked:
                    wrong &= ~found.wrong[part, block.entries]
                    found.wrong[part, block.entries] |= wrong
                found.errors[part] += wrong @ weights
                budget.spend(100 + wrong.size / 50)
            found = found.only(goal.promising(found.errors, found.concepts + self._still_possible[depth + 1]))
        return found
