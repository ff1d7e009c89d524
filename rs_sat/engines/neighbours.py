"""The mappings next to the intended one: cheap to check, and where there are shortcuts, often among them."""

from __future__ import annotations

from collections.abc import Iterator
from itertools import chain, islice, zip_longest
from random import Random

from rs_sat import tuning
from rs_sat.lowering.task import TaskLowering
from rs_sat.model.expr import Value
from rs_sat.model.problem import Assignment

Change = dict[int, Value]


def shortcut_among_neighbours(lowering: TaskLowering) -> Assignment | None:
    """A valid mapping that changes one output or exchanges the concepts of two, if a few tries find one."""
    tries = max(tuning.NEIGHBOUR_STEPS // (lowering.step_cost + len(lowering.outputs)), tuning.FEWEST_NEIGHBOURS)
    for change in islice(
        filter(None, chain.from_iterable(zip_longest(*_changes(lowering)))), min(tries, tuning.MOST_NEIGHBOURS)
    ):
        mapping = tuple([change.get(output, concept) for output, concept in enumerate(lowering.intended)])
        if lowering.one_to_one(mapping) and not _fails_nearby(lowering, mapping, change) and lowering.is_valid(mapping):
            return mapping
    return None


def _fails_nearby(lowering: TaskLowering, mapping: Assignment, change: Change) -> bool:
    """Tries worlds made of the values that change. In a wide type, random worlds miss them and a solver is slow."""
    knowledge, layout, random = lowering.knowledge, lowering.layout, Random(0)
    if lowering.task.counts_rows or all(len(s.domain) < tuning.TABULATED_LABEL_VALUES for s in layout.slots):
        return False
    involved = [*change.values(), *[lowering.intended[output] for output in change]]
    choices = [[value for value in involved if value in slot.domain] or slot.domain for slot in layout.slots]
    worlds = (tuple(map(random.choice, choices)) for _ in range(tuning.RANDOM_PROBES))
    return any(
        not knowledge.meets(knowledge.demand(world), layout.apply(mapping, world))
        for world in filter(knowledge.supports, worlds)
    )


def _changes(lowering: TaskLowering) -> tuple[Iterator[Change], Iterator[Change]]:
    """Both kinds go round all the outputs with the next concept, before any output is tried with a further one."""
    outputs, intended = lowering.outputs, lowering.intended
    owner = {(lowering.table_of(output), concept): output for output, concept in enumerate(intended)}
    places = [output.domain.index(concept) for output, concept in zip(outputs, intended, strict=True)]

    def moves() -> Iterator[tuple[int, Value, bool]]:
        for step in range(1, max([len(output.domain) for output in outputs], default=0)):
            for output, place in zip(outputs, places, strict=True):
                if step < len(output.domain):
                    target = (place + step) % len(output.domain)
                    yield output.index, output.domain[target], target > place

    grouped = {member for group in lowering.base.one_to_one for member in group}
    singles = ({output: concept} for output, concept, _ in moves() if output not in grouped)
    swaps = (
        {output: concept, owner[lowering.table_of(output), concept]: intended[output]}
        for output, concept, upwards in moves()
        if upwards
    )
    return iter(()) if len(grouped) == len(outputs) else singles, swaps
