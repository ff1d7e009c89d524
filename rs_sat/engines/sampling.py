"""Which sampler answers. Each is exactly uniform. None is chosen by the clock, so a seed fixes the draws."""

from __future__ import annotations

from collections.abc import Callable, Iterator, Sequence
from contextlib import suppress
from dataclasses import replace
from functools import cache, lru_cache, partial
from itertools import product, repeat
from random import Random
from time import monotonic
from typing import TYPE_CHECKING, NamedTuple, TypeVar, cast

from rs_sat import limits, tuning
from rs_sat.diagrams.budget import Budget
from rs_sat.diagrams.draw import Draws, from_diagram, from_system, side_by_side
from rs_sat.engines import enumeration, portfolio, quantify
from rs_sat.engines.group.budget import GroupBudget
from rs_sat.errors import EngineError, GaveUp
from rs_sat.lowering.lower import grows_in_parts, is_class_matrix, is_learnt, is_searched
from rs_sat.lowering.lowering import Lowering
from rs_sat.lowering.saturate import saturate
from rs_sat.lowering.supervision import takes
from rs_sat.lowering.task import TaskLowering
from rs_sat.lowering.worlds import listed_support
from rs_sat.model.digits import readable
from rs_sat.model.expr import Value
from rs_sat.model.presolve import system_of
from rs_sat.model.problem import Assignment, Formula, Problem
from rs_sat.model.task import Task, world_name
from rs_sat.runtime.job import Job
from rs_sat.runtime.race import Entrant, Race

if TYPE_CHECKING:
    from rs_sat.engines.group.solve import Symmetry
    from rs_sat.engines.valid import ValidMappings
    from rs_sat.lowering.classes.lowering import ClassLowering

T = TypeVar("T")
Door = Callable[[Problem], "ValidMappings"]
"""Gives the valid mappings of another Problem."""


class Sampler(NamedTuple):
    """`outputs` gives each output's concepts, or None if they are too many. The endless `rows` may raise GaveUp."""

    method: str
    outputs: dict[str, Sequence[Value] | None]
    rows: Iterator[Assignment]


def sampler(valid: ValidMappings, door: Door, job: Job) -> Sampler:
    """The intended mapping must be valid. Raises GaveUp, with the cause, if no exact method applies."""
    random, model = Random(job.seed), valid.model
    job.progress("preparing to draw")
    if grows_in_parts(model) and _suits_closed_form(model):
        return _joint(model, door, job, random)
    lowering = valid.lowering
    method, rows = _unchecked(valid, door, job, random)
    outputs: dict[str, Sequence[Value] | None] = {output.name: output.domain for output in lowering.outputs}
    return Sampler(method, outputs, _checked(rows, partial(_is_valid, lowering)))


def _unchecked(valid: ValidMappings, door: Door, job: Job, random: Random) -> tuple[str, Iterator[Assignment]]:
    lowering = valid.lowering
    if is_class_matrix(valid.model):
        if not cast("ClassLowering", lowering).is_tractable:
            if (found := valid.count()).kind != "exact":
                raise GaveUp(
                    "uniform draws need an exact count, and this class table has too many valid mappings for one (at "
                    f"least {readable(found.valid or 1)}); `enumerate` lists some, and `risk` finds harmful ones"
                )
            return "list", map(random.choice, repeat(sorted(portfolio.mappings(lowering, job), key=repr)))
    elif is_searched(valid.model):
        with suppress(GaveUp):
            return "bounded", _within_tolerance(lowering, random)
    elif is_learnt(valid.model) and valid.model.support is not None:
        from rs_sat.engines.learnt.draw import valid_draws

        with suppress(GaveUp):
            return "rejection", valid_draws(valid.learnt, random)
    if isinstance(lowering, TaskLowering):
        _complete(lowering, valid.group, job)
    if lowering.diagram:
        return "quantify", side_by_side([from_diagram(lowering.diagram, random)]).rows
    problem = lowering.problem
    with suppress(GaveUp):
        return "structure", from_system(system_of(problem), tuning.SAMPLING_UNITS, random)
    job.progress("counting, in order to draw")
    total = _exact(door(problem))
    if total <= tuning.SAMPLES_BY_LISTING:
        return "list", _from_list(problem, random)
    with suppress(GaveUp):
        return "structure", from_system(system_of(problem), tuning.FOLLOW_UP_UNITS, random)
    return "pins", _by_pins(problem, total, door, random)


def _complete(lowering: TaskLowering, group: Symmetry | None, job: Job) -> None:
    """Like `portfolio.saturate_or_encode`, but with no race and no clock, whose outcome would change the draws."""
    if lowering.complete or lowering.learn_everything(job):
        return
    if group and (shown := group.with_worlds(GroupBudget())).suffice:
        return lowering.learn_all(shown.worlds, whole=False)
    if quantify.is_promising(lowering):
        with Race(job, [Entrant("quantify", partial(quantify.valid_diagram, lowering))]) as race:
            while event := race.next():
                if event.kind == "result":
                    return lowering.learn_diagram(event.value)
    if (worlds := listed_support(lowering.task, tuning.WHOLE_SUPPORT_STEPS // lowering.step_cost, 2e6)) is None:
        return saturate(lowering, job)
    try:
        saturate(lowering, job, questions=len(worlds) * lowering.step_cost // tuning.STEPS_PER_QUESTION)
    except GaveUp:
        lowering.learn_all(worlds)


def _exact(valid: ValidMappings) -> int:
    count, kind = valid.size
    if kind != "exact":
        known = "an estimate" if kind == "approximate" else "a lower bound"
        raise GaveUp(
            f"uniform draws need an exact count, and only {known} was found ({readable(count)}); "
            "a long --time-limit gives the exact engines more time"
        )
    return count


def _from_list(problem: Problem, random: Random) -> Iterator[Assignment]:
    return map(random.choice, repeat(sorted(enumeration.of_complete(Lowering(problem)), key=repr)))


def _within_tolerance(lowering: Lowering, random: Random) -> Iterator[Assignment]:
    """The bounded search lists the mappings as an array. The outputs that no row reads are drawn apart."""
    import numpy as np

    from rs_sat.lowering.tolerance.bounded import Goal
    from rs_sat.lowering.tolerance.lowerings import TolerantLowering

    assert isinstance(lowering, TolerantLowering)
    search, blocks, cells = lowering.search(leave_free=True), [], 0
    for found in search.run(Goal(lowering.rows.most_errors), Budget(tuning.FOLLOW_UP_UNITS)):
        blocks.append(found.mappings[:, search.order])
        if (cells := cells + found.mappings.size) > tuning.SAMPLED_LIST_CELLS:
            raise GaveUp
    listed, domains = np.concatenate(blocks), [lowering.outputs[output].domain for output in search.order]
    chosen = (listed[random.randrange(len(listed))].tolist() for _ in repeat(None))
    parts = [Draws(search.order, (tuple(map(tuple.__getitem__, domains, places)) for places in chosen))]
    system = system_of(lowering.base)
    parts += [Draws([output], zip(map(random.choice, repeat(system.values(output))))) for output in search.free]
    return side_by_side(parts).rows


def _by_pins(problem: Problem, total: int, door: Door, random: Random) -> Iterator[Assignment]:
    """Pins one output after another, each to a concept in proportion to its exact count, until the rest is easy."""

    def pinned(concepts: Assignment) -> Problem:
        pins = map(Formula, map(takes, problem.outputs, concepts))
        return replace(problem, constraints=(*problem.constraints, *pins))

    @cache
    def count(concepts: Assignment) -> int:
        return _exact(door(pinned(concepts)))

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
                if rank < (own := count((*concepts, earlier))):
                    concept, ways = earlier, own
                    break
                rank, ways = rank - own, ways - own
            concepts += (concept,)
        yield next(draws)


def _suits_closed_form(task: Task) -> bool:
    """Partial labels and annotations can make one-to-one draws restart often, so a small such Task is lowered."""
    if task.constraints:
        return False
    partial = any(y.when for y in task.labels) or any(len(each.slots) < len(task.slots) for each in task.annotated)
    if not partial or task.mappings == "all" or task.world_total > limits.JOINT_PAIRS:
        return True
    return listed_support(task, limits.JOINT_PAIRS // task.world_total) is None


def _joint(task: Task, door: Door, job: Job, random: Random) -> Sampler:
    from rs_sat.engines.joint.draw import JointDraws

    draws = JointDraws(task, lambda problem: _unchecked(door(problem), door, job, random)[1])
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
        if spent <= tuning.SAMPLE_CHECK_SECONDS + tuning.SAMPLE_CHECK_SHARE * ((now := monotonic()) - start):
            if not is_valid(row):
                raise EngineError("a sampler gave a mapping that does not check; please report this input")
            spent += monotonic() - now
        yield row
