"""The samplers. Each is exactly uniform. None is chosen by the clock, so a seed fixes the draws."""

from __future__ import annotations

from collections.abc import Callable, Iterator, Sequence
from contextlib import suppress
from dataclasses import replace
from functools import cache, lru_cache, partial
from itertools import product, repeat
from random import Random
from time import monotonic
from typing import TYPE_CHECKING, NamedTuple, TypeVar

from rs_sat import limits, tuning
from rs_sat.diagrams.budget import Budget
from rs_sat.diagrams.draw import Draws, from_diagram, from_system, side_by_side
from rs_sat.engines import enumeration
from rs_sat.engines.engine import Kind
from rs_sat.errors import EngineError, GaveUp
from rs_sat.lowering.lowering import Lowering
from rs_sat.lowering.supervision import takes
from rs_sat.lowering.worlds import listed_support
from rs_sat.model.digits import readable
from rs_sat.model.expr import Value
from rs_sat.model.presolve import system_of
from rs_sat.model.problem import Assignment, Formula, Problem
from rs_sat.model.task import Task, world_name
from rs_sat.runtime.job import Job

if TYPE_CHECKING:
    from rs_sat.lowering.tolerance.lowerings import TolerantLowering

T = TypeVar("T")
Size = Callable[[Problem], tuple[int, Kind]]
"""Counts the valid mappings of another Problem."""
Method = tuple[str, Iterator[Assignment]]
"""The name of a way to draw, and its endless draws, which have not been checked."""


class Sampler(NamedTuple):
    """`outputs` gives each output's concepts, or None if they are too many. The endless `rows` may raise GaveUp."""

    method: str
    outputs: dict[str, Sequence[Value] | None]
    rows: Iterator[Assignment]


def checked_sampler(lowering: Lowering, method: Method) -> Sampler:
    name, rows = method
    outputs: dict[str, Sequence[Value] | None] = {output.name: output.domain for output in lowering.outputs}
    return Sampler(name, outputs, _checked(rows, partial(_is_valid, lowering)))


def from_constraints(lowering: Lowering, size: Size, job: Job, random: Random) -> Method:
    """For a complete lowering. Raises GaveUp, with the cause, if no exact method applies."""
    if lowering.diagram:
        return "quantify", side_by_side([from_diagram(lowering.diagram, random)]).rows
    problem = lowering.problem
    with suppress(GaveUp):
        return "structure", from_system(system_of(problem), tuning.SAMPLING_UNITS, random)
    job.progress("counting, in order to draw")
    total = _exact(*size(problem))
    if total <= tuning.SAMPLES_BY_LISTING:
        return "list", _from_list(problem, random)
    with suppress(GaveUp):
        return "structure", from_system(system_of(problem), tuning.FOLLOW_UP_UNITS, random)
    return "pins", _by_pins(problem, total, size, random)


def _exact(count: int, kind: Kind) -> int:
    if kind != "exact":
        known = "an estimate" if kind == "approximate" else "a lower bound"
        raise GaveUp(
            f"uniform draws need an exact count, and only {known} was found ({readable(count)}); "
            "a long --time-limit gives the exact engines more time"
        )
    return count


def _from_list(problem: Problem, random: Random) -> Iterator[Assignment]:
    return map(random.choice, repeat(sorted(enumeration.of_complete(Lowering(problem)), key=repr)))


def within_tolerance(lowering: TolerantLowering, random: Random) -> Iterator[Assignment]:
    """The bounded search lists the mappings as an array. The outputs that no row reads are drawn apart."""
    import numpy as np

    from rs_sat.lowering.tolerance.bounded import Goal

    search, blocks, cells = lowering.search(leave_free=True), [], 0
    for found in search.run(Goal(lowering.rows.most_errors), Budget(tuning.FOLLOW_UP_UNITS)):
        blocks.append(found.mappings[:, search.order])
        cells += found.mappings.size
        if cells > tuning.SAMPLED_LIST_CELLS:
            raise GaveUp
    listed, domains = np.concatenate(blocks), [lowering.outputs[output].domain for output in search.order]
    chosen = (listed[random.randrange(len(listed))].tolist() for _ in repeat(None))
    parts = [Draws(search.order, (tuple(map(tuple.__getitem__, domains, places)) for places in chosen))]
    system = system_of(lowering.base)
    parts += [Draws([output], zip(map(random.choice, repeat(system.values(output))))) for output in search.free]
    return side_by_side(parts).rows


def _by_pins(problem: Problem, total: int, size: Size, random: Random) -> Iterator[Assignment]:
    """Pins one output after another, each to a concept in proportion to its exact count, until the rest is easy."""

    def pinned(concepts: Assignment) -> Problem:
        pins = map(Formula, map(takes, problem.outputs, concepts))
        return replace(problem, constraints=(*problem.constraints, *pins))

    @cache
    def count(concepts: Assignment) -> int:
        return _exact(*size(pinned(concepts)))

    @cache
    def options(concepts: Assignment) -> list[Value]:
        return system_of(pinned(concepts)).values(len(concepts))

    @lru_cache(tuning.KEPT_SAMPLERS)
    def rest(concepts: Assignment, ways: int) -> Iterator[Assignment]:
        if ways <= tuning.PINNED_SAMPLES_BY_LISTING or len(concepts) == len(problem.outputs):
            return _from_list(pinned(concepts), random)
        return from_system(system_of(pinned(concepts)), tuning.QUICK_UNITS, random)

    hard: set[Assignment] = {()}
    while True:
        concepts: Assignment = ()
        ways = total
        while True:
            if concepts not in hard:
                with suppress(GaveUp):
                    draws = rest(concepts, ways)
                    break
                hard.add(concepts)
            rank, (*first, concept) = random.randrange(ways), options(concepts)
            for earlier in first:
                own = count((*concepts, earlier))
                if rank < own:
                    concept, ways = earlier, own
                    break
                rank, ways = rank - own, ways - own
            concepts += (concept,)
        yield next(draws)


def suits_closed_form(task: Task) -> bool:
    """Partial labels and annotations can make one-to-one draws restart often, so a small such Task is lowered."""
    if task.constraints:
        return False
    partial = any(y.when for y in task.labels) or any(len(each.slots) < len(task.slots) for each in task.annotated)
    if not partial or task.mappings == "all" or task.world_total > limits.JOINT_PAIRS:
        return True
    return listed_support(task, limits.JOINT_PAIRS // task.world_total) is None


def by_closed_form(task: Task, draws_of: Callable[[Problem], Iterator[Assignment]]) -> Sampler:
    """For a `joint` Task. `draws_of` draws from the Problems that it falls into."""
    from rs_sat.engines.joint.draw import JointDraws

    draws = JointDraws(task, draws_of)
    names = None
    if task.world_total <= limits.DOMAIN_VALUES:
        names = tuple(map(world_name, product(*[slot.domain for slot in task.slots])))
    name = lru_cache(limits.DOMAIN_VALUES)(world_name)
    rows = (tuple(map(name, mapping)) for mapping in _checked(iter(draws), draws.is_valid))
    return Sampler("closed form", dict.fromkeys(map(world_name, draws.support), names), rows)


def _is_valid(lowering: Lowering, mapping: Assignment) -> bool:
    if lowering.base.hidden:
        return Lowering(replace(lowering.base, intended=mapping)).violation() is None
    return lowering.is_valid(mapping)


def _checked(rows: Iterator[T], is_valid: Callable[[T], bool]) -> Iterator[T]:
    """Checks the first draws against the input itself, and later ones as often as a share of the time allows."""
    start, spent = monotonic(), 0.0
    for row in rows:
        now = monotonic()
        if spent <= tuning.SAMPLE_CHECK_SECONDS + tuning.SAMPLE_CHECK_SHARE * (now - start):
            if not is_valid(row):
                raise EngineError("a sampler gave a mapping that does not check; please report this input")
            spent += monotonic() - now
        yield row
