"""The share of the test rows that a mapping labels rightly, and the least such share of any valid mapping."""

from __future__ import annotations

from collections import Counter
from collections.abc import Sequence
from dataclasses import replace
from itertools import islice

from rs_sat import tuning
from rs_sat.engines.kinds.tested import TestedMappings
from rs_sat.errors import GaveUp
from rs_sat.lowering.architectures import layout_of
from rs_sat.lowering.subsample import support_size
from rs_sat.lowering.tested import Harmless, JointHarmless
from rs_sat.lowering.worlds import listed_support
from rs_sat.model import ops
from rs_sat.model.expr import Expr
from rs_sat.model.presolve import system_of
from rs_sat.model.problem import Assignment, Formula
from rs_sat.model.task import World
from rs_sat.runtime.job import Job


def accuracy_on_test(harmless: Harmless, mapping: Assignment) -> float:
    """Worlds that are too many to list are counted with a diagram, which raises InputError if it grows too large."""
    test, knowledge = harmless.test, harmless.knowledge
    worlds = listed_support(test, tuning.LISTED_TEST_WORLDS) if test.rows is None else test.rows
    if worlds is None:
        mistakes = ops.or_(*knowledge.mistakes({}, layout_of(test).image(mapping)))
        wrong = replace(test, support=Formula(ops.and_(knowledge.condition, mistakes)))
        return 1 - support_size(wrong) / support_size(test)
    right = [w for w in worlds if knowledge.meets(knowledge.demand(w), harmless.predicted(mapping, w))]
    return _rows(harmless, right) / _rows(harmless, worlds)


def _rows(harmless: Harmless, worlds: Sequence[World]) -> int:
    return sum(harmless.test.table.counts.get(world, 1) for world in worlds)


def least_accuracy(valid: TestedMappings, witness: Assignment, job: Job) -> float:
    """A few valid mappings are tried one by one, and any more go to CP-SAT. Raises GaveUp if it is not proved."""
    harmless = valid.harmless
    if accuracy_on_test(harmless, witness) == 0:
        return 0.0
    worlds = harmless.test.rows or listed_support(harmless.test, tuning.LISTED_TEST_WORLDS)
    most = tuning.TEST_EVALUATIONS // len(worlds) if worlds else tuning.MAPPINGS_ON_UNLISTED_TESTS
    if not valid.worlds_are_outputs:
        mappings = list(islice((each for _, run in valid.untested.shortcuts() for each in run), most + 1))
        if len(mappings) <= most:
            return min(accuracy_on_test(harmless, mapping) for mapping in mappings)
    if worlds is None:
        raise GaveUp
    return _by_solver(valid, worlds, job)


def _by_solver(valid: TestedMappings, worlds: Sequence[World], job: Job) -> float:
    from rs_sat.sat.linear import LinearModel
    from rs_sat.sat.system import encode

    harmless, problem = valid.harmless, valid.as_problem()
    layout = None if isinstance(harmless, JointHarmless) else layout_of(harmless.test)
    wrong: Counter[Expr] = Counter()
    for world in worlds:
        if isinstance(harmless, JointHarmless):
            keeping = harmless.keeping_world(world)
        else:
            assert layout is not None
            predicted = {slot: layout.predict(world, slot) for slot in range(len(world))}
            keeping = harmless.knowledge.meeting(harmless.knowledge.demand(world), predicted)
        wrong[ops.not_(keeping)] += _rows(harmless, [world])
    encoder = encode(system_of(problem))
    terms = [(rows, encoder.literal(condition)) for condition, rows in wrong.items()]
    model, found = LinearModel(encoder, len(problem.outputs), job.seed), list[Assignment]()
    most = model.maximum(model.sum(terms), [], found.append)
    if most is None or not found:
        raise GaveUp
    return accuracy_on_test(harmless, found[-1])
