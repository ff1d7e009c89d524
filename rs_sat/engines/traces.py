"""Constraints that allow just the mappings that are valid on traces of every length.

A mapping matters only through its pairs of a true and a read letter, and taking pairs away keeps it valid. So it is
valid when its pairs lie within one of the largest safe sets, and each of those is a condition on single steps.
"""

from __future__ import annotations

from collections.abc import Callable, Iterable, Iterator
from dataclasses import replace
from itertools import product
from random import Random

from rs_sat import limits, tuning
from rs_sat.errors import GaveUp
from rs_sat.lowering.traces.lowering import TraceLowering
from rs_sat.lowering.worlds import find_world
from rs_sat.model import ops
from rs_sat.model.expr import Expr, Variable
from rs_sat.model.presolve import presolve
from rs_sat.model.problem import Formula, Label, Problem
from rs_sat.model.task import Task, World
from rs_sat.model.traces import Automaton, Pair
from rs_sat.sat.solver import Sat
from rs_sat.sat.system import encode

Readings = list[frozenset[int]]
"""For each true letter, the letters that it may be read as."""


def safe_readings(automaton: Automaton) -> Iterator[Readings]:
    """The largest sets of pairs of which no run changes a label, among those that read every letter as something."""
    letters = range(len(automaton.examples))
    pairs = [(true, read) for true in letters for read in letters if automaton.parting([(true, read)]) is None]
    encoder = encode(presolve([Variable(0, "none", (0,))], []))
    cnf, sat = encoder.cnf, Sat(encoder)
    has = {pair: cnf.fresh() for pair in pairs}
    for true in letters:
        cnf.add(*[has[pair] for pair in pairs if pair[0] == true])
    while sat.solve():
        chosen = [pair for pair in pairs if sat.holds(has[pair])]
        if (run := automaton.parting(chosen)) is not None:
            cnf.add(*[-has[pair] for pair in _fewest(automaton, run)])
            continue
        for pair in pairs:
            if pair not in chosen and automaton.parting([pair, *chosen]) is None:
                chosen.append(pair)
        cnf.add(*[has[pair] for pair in pairs if pair not in chosen])
        yield [frozenset(read for letter, read in chosen if letter == true) for true in letters]


def _fewest(automaton: Automaton, run: list[Pair]) -> list[Pair]:
    """Pairs of the run that still change a label, and none of which can be spared."""
    kept = list(dict.fromkeys(run))
    for pair in list(kept):
        others = [other for other in kept if other != pair]
        kept = kept if automaton.parting(others) is None else others
    return kept


def possible_readings(lowering: TraceLowering) -> list[Readings]:
    """The safe sets, less those that a sample of worlds shows no mapping to stay within."""
    random, task = Random(0), lowering.task
    sample = lowering.few_worlds or [
        *lowering.automaton.examples,
        *[task.lengths.drawn(random) for _ in range(tuning.TRACE_SAMPLE)],
        *[tuple([slot.domain[i % len(slot.domain)] for slot in task.slots]) for i in range(tuning.TRACE_SAMPLE // 4)],
    ]
    return [
        readings
        for readings in safe_readings(lowering.automaton)
        if _has_intended(readings) or find_world(lowering.outputs, [_within(lowering, readings, sample)]) is not None
    ]


def condition(lowering: TraceLowering, readings: Readings, as_problem: Callable[[Task], Problem]) -> Expr:
    """That every world is read as a letter that the readings allow."""
    task = lowering.task
    if not lowering.few_worlds and _has_intended(readings):
        return ops.and_(*[each.expr for each in as_problem(step_task(task, readings)).constraints])
    if task.world_total > limits.TRACE_WORLDS:
        raise GaveUp(f"this rule may allow letters to be exchanged, and a step has over {limits.TRACE_WORLDS:,} worlds")
    return _within(lowering, readings, product(*[slot.domain for slot in task.slots]))


def step_task(task: Task, readings: Readings) -> Task:
    """A Task of single worlds whose valid mappings stay within these readings, which include the intended one."""
    assert task.traces is not None
    letter = task.traces.automaton.letter.expr
    labels: list[Label] = []
    is_partition = all(readings[other] == allowed for allowed in readings for other in allowed)
    for allowed in dict.fromkeys(readings):
        when = ops.member(letter, [true for true, its in enumerate(readings) if its == allowed])
        value = Formula(ops.member(letter, allowed))
        labels.append(Label(f"letter[{len(labels)}]", value, None if is_partition else Formula(when)))
    return replace(task, traces=None, labels=tuple(labels[: -1 if is_partition and len(labels) > 1 else None]))


def _has_intended(readings: Readings) -> bool:
    return all(true in allowed for true, allowed in enumerate(readings))


def _within(lowering: TraceLowering, readings: Readings, worlds: Iterable[World]) -> Expr:
    return ops.and_(*[ops.member(lowering.read_letter(world), readings[lowering.letter(world)]) for world in worlds])
