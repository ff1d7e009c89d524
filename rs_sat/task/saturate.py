"""Completing a space: finding a few worlds that allow just the mappings that the whole support does."""

from __future__ import annotations

from contextlib import suppress
from time import monotonic
from typing import TYPE_CHECKING

from rs_sat.errors import GaveUp
from rs_sat.model import ops
from rs_sat.model.rewrite import substitute
from rs_sat.runtime.job import Job
from rs_sat.task.checker import Prover
from rs_sat.task.layout import shifted
from rs_sat.task.search import Search
from rs_sat.task.space import Space, TaskSpace
from rs_sat.task.worlds import listed_support

if TYPE_CHECKING:
    from rs_sat.task.rows import Rows

_MOST_STEPS = 3_000_000  # lowering more than this takes a gigabyte
_SECONDS_PER_STEP = 5e-6
_SLICE = 2_000


def complete(space: Space, job: Job) -> None:
    """Saturates the space or, if that takes longer than it would to lower every world, lowers every world."""
    if space.complete or not isinstance(space, TaskSpace):
        return
    worlds = listed_support(space.task, _MOST_STEPS // space.step_cost, 2e6)
    if worlds is None:
        saturate(space, job)
        return
    with suppress(GaveUp):
        saturate(space, job, monotonic() + 2 * len(worlds) * space.step_cost * _SECONDS_PER_STEP)
        return
    job.progress(f"encoding {len(worlds):,} worlds")
    space.learn_all(worlds)


def saturate(space: TaskSpace, job: Job, deadline: float = float("inf")) -> None:
    """Asks for a mapping that is valid on the kept worlds together with a world that it mislabels, until none is left.

    The solver is not told the rows of a listed support. It learns which parts of worlds occur in none.
    """
    layout, knowledge, search = space.layout, space.knowledge, Search(space)
    unknown = shifted(layout.slots, len(space.outputs))
    one_hots = [search.encoder.declare(variable).equal for variable in unknown]
    true = dict(enumerate(map(ops.var, unknown)))
    inside = search.literal(substitute([knowledge.condition], true)[0])
    checker = _checker(space)
    for mistake in knowledge.mistakes(true, {slot: layout.predict_any(unknown, slot) for slot in true}):
        question = [inside, search.literal(mistake)]
        while True:
            job.progress(f"finding the worlds that matter: {len(space.worlds):,} so far")
            if monotonic() > deadline:
                raise GaveUp
            try:
                mapping = search.candidate(question, _SLICE)
            except GaveUp:
                continue
            if mapping is None:
                break
            world = search.sat.values(range(len(space.outputs), len(space.outputs) + len(unknown)))
            if isinstance(checker, Prover):
                space.learn(checker.simplified(mapping, world))
            elif (row := checker.mislabelled(mapping)) is not None:
                space.learn(row)
            else:
                search.cnf.add(*[-one_hots[s][world[s]] for s in checker.absent_part(world)])
    space.complete = True


def _checker(space: TaskSpace) -> Prover | Rows:
    if isinstance(space.checker, Prover):
        return space.checker
    from rs_sat.task.rows import Rows

    return space.checker if isinstance(space.checker, Rows) else Rows(space.knowledge, space.layout)
