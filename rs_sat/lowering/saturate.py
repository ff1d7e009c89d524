"""Completing a lowering: finding a few worlds that allow just the mappings that the whole support does."""

from __future__ import annotations

from math import inf
from time import monotonic
from typing import TYPE_CHECKING

from rs_sat import tuning
from rs_sat.errors import GaveUp
from rs_sat.lowering.checker import Prover
from rs_sat.lowering.search import Search
from rs_sat.lowering.task import TaskLowering
from rs_sat.model import ops
from rs_sat.model.expr import shifted
from rs_sat.model.rewrite import substitute
from rs_sat.runtime.job import Job

if TYPE_CHECKING:
    from rs_sat.lowering.rows import Rows


def saturate(lowering: TaskLowering, job: Job, deadline: float = inf, questions: float = inf) -> None:
    """Asks for a mapping that is valid on the kept worlds together with a world that it mislabels, until none is left.

    The solver is not told the rows of a listed support. It learns which parts of worlds occur in none.
    Raises GaveUp at the deadline, or after this many questions to the solver.
    """
    layout, knowledge, search = lowering.layout, lowering.knowledge, Search(lowering)
    unknown = shifted(layout.slots, len(lowering.outputs))
    one_hots = [search.encoder.declare(variable).equal for variable in unknown]
    true = dict(enumerate(map(ops.var, unknown)))
    inside = search.literal(substitute([knowledge.condition], true)[0])
    checker = _checker(lowering)
    for mistake in knowledge.mistakes(true, {slot: layout.predict_any(unknown, slot) for slot in true}):
        question = [inside, search.literal(mistake)]
        while True:
            job.progress(f"finding the worlds that matter: {len(lowering.worlds):,} so far")
            if monotonic() > deadline or questions <= 0:
                raise GaveUp
            questions -= 1
            try:
                mapping = search.candidate(question, tuning.SATURATION_CONFLICTS)
            except GaveUp:
                continue
            if mapping is None:
                break
            world = search.sat.values(range(len(lowering.outputs), len(lowering.outputs) + len(unknown)))
            if isinstance(checker, Prover):
                lowering.learn(checker.simplified(mapping, world))
                continue
            row = checker.mislabelled(mapping)
            if row is not None:
                lowering.learn(row)
            else:
                search.cnf.add(*[-one_hots[s][world[s]] for s in checker.absent_part(world)])
    lowering.complete = True


def _checker(lowering: TaskLowering) -> Prover | Rows:
    if isinstance(lowering.checker, Prover):
        return lowering.checker
    from rs_sat.lowering.rows import Rows

    return lowering.checker if isinstance(lowering.checker, Rows) else Rows(lowering.knowledge, lowering.layout)
