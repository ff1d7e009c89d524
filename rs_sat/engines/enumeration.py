"""Listing valid mappings, and the engine `enumerate`, which counts them by listing."""

from __future__ import annotations

from collections import Counter
from collections.abc import Callable, Iterator, Sequence
from contextlib import suppress
from itertools import filterfalse
from time import monotonic

from rs_sat import tuning
from rs_sat.diagrams.budget import Budget
from rs_sat.diagrams.count import diagram_of
from rs_sat.diagrams.diagram import Diagram
from rs_sat.diagrams.order import variable_order
from rs_sat.engines.engine import CountSettings, Engine, EngineCount, exact_count
from rs_sat.errors import GaveUp
from rs_sat.lowering.lower import LOWERED_FEATURES
from rs_sat.lowering.lowering import Lowering
from rs_sat.lowering.saturate import saturate
from rs_sat.lowering.search import Search
from rs_sat.lowering.supervision import takes
from rs_sat.lowering.task import TaskLowering
from rs_sat.model.expr import Value
from rs_sat.model.presolve import System, system_of
from rs_sat.model.problem import Assignment, Problem
from rs_sat.runtime.job import Job
from rs_sat.sat.backtracking import visit_models
from rs_sat.sat.system import projection


def _count(lowering: Lowering, settings: CountSettings, job: Job) -> EngineCount:
    """Lists up to `cap` shortcuts, and tells of the lower bound as it grows."""
    search = Search(lowering, near_intended=True)
    valid, next_news, capped = 1, 2, False

    def one_more() -> bool:
        nonlocal valid, next_news, capped
        capped = 0 < settings.cap < valid
        if capped:
            return False
        valid += 1
        if valid >= next_news:
            job.known(EngineCount(valid, "lower-bound", "enumerate"))
            job.progress(f"{valid:,} valid mappings found")
            next_news = valid + 1 + valid // 50
        return True

    for mapping in search.mappings([search.shortcut], checked=False):
        if not one_more():
            break
        if lowering.complete and valid > tuning.BLOCKED_MAPPINGS and not search.cnf.calls:
            search.block(mapping)
            search.cnf.add(search.shortcut)
            visit_models(search.cnf, projection(search.encoder, len(lowering.outputs)), one_more)
            break
    return EngineCount(valid, "lower-bound", "enumerate") if capped else exact_count(valid, "enumerate", lowering)


ENUMERATE = Engine("enumerate", LOWERED_FEATURES, needs_complete=False, run=_count)


def with_worlds_on_demand(lowering: TaskLowering, job: Job) -> Iterator[Assignment]:
    """Each mapping costs a check of the whole support, so after the first few it pays to complete the lowering."""
    first: set[Assignment] = set()
    for mapping in Search(lowering).mappings():
        yield mapping
        first.add(mapping)
        if len(first) == tuning.LISTED_ON_DEMAND:
            with suppress(GaveUp):
                saturate(lowering, job, monotonic() + tuning.LISTING_SATURATION_SECONDS)
                yield from filterfalse(first.__contains__, of_complete(lowering))
                return


def witnessed_concepts(problem: Problem, count_with: Callable[[int, Value], int]) -> list[Counter[Value]]:
    """For each output, a number above 0 for just the concepts that it takes in some valid mapping.

    Where the solver cannot tell, `count_with(output, concept)` has to count the mappings that pair the two.
    """
    search = Search(Lowering(problem))
    seen: list[Counter[Value]] = [Counter() for _ in problem.outputs]

    def unseen(output: int) -> dict[Value, int]:
        return {c: lit for c, lit in search.encoder.one_hot[output].equal.items() if c not in seen[output]}

    for output in range(len(seen)):
        try:
            while wanted := unseen(output):
                search.prefer([next(iter(rest.values())) for rest in map(unseen, range(len(seen))) if rest])
                mapping = search.candidate([search.cnf.or_(wanted.values())], tuning.PIGEONHOLE_CONFLICTS)
                if (mapping) is None:
                    break
                for counts, concept in zip(seen, mapping, strict=False):
                    counts[concept] += 1
        except GaveUp:
            for concept in unseen(output):
                seen[output][concept] = count_with(output, concept)
    return seen


def of_complete(lowering: Lowering) -> Iterator[Assignment]:
    """Each valid mapping once. SAT chooses some concepts, and a diagram gives all the ways to go on."""
    if lowering.diagram:
        return lowering.diagram.assignments()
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
