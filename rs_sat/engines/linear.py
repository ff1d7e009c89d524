"""The engine `linear`: it gives CP-SAT each threshold on a sum as one linear constraint, and asks for a shortcut."""

from __future__ import annotations

from rs_sat import tuning
from rs_sat.engines.engine import CountSettings, Engine, EngineCount
from rs_sat.errors import EngineError
from rs_sat.lowering.lower import LOWERED_FEATURES
from rs_sat.lowering.lowering import Lowering
from rs_sat.model.expr import Expr, Op, postorder
from rs_sat.model.features import TOLERANCE, decline_unlisted, features_of
from rs_sat.model.presolve import system_of
from rs_sat.model.problem import Assignment
from rs_sat.runtime.job import Job

FEATURES = LOWERED_FEATURES - TOLERANCE


def is_promising(lowering: Lowering) -> bool:
    """Whether all the constraints can be written out, and some rule compares a long sum."""
    if features_of(lowering.model) - FEATURES:
        return False
    return lowering.steps_to_complete <= tuning.WHOLE_SUPPORT_STEPS and _has_long_sum(lowering.rules)


def _has_long_sum(roots: list[Expr]) -> bool:
    compared = [*roots, *[node.args[0] for node in postorder(roots) if node.op in (Op.LE, Op.EQ)]]
    return any(node.op is Op.SUM and len(node.args) >= tuning.LONG_SUM_TERMS for node in compared)


def linear_shortcut(lowering: Lowering, job: Job) -> Assignment | None:
    """A checked shortcut followed by the values of any hidden variables, or None as a proof that there is none."""
    from rs_sat.sat.linear import solution_other_than

    decline_unlisted(lowering.model, FEATURES)
    lowering.learn_listed_support()
    job.progress("asking CP-SAT for a shortcut")
    found = solution_other_than(system_of(lowering.problem), lowering.intended, job.seed)
    if found is not None and not lowering.accepts(found):
        raise EngineError("CP-SAT gave a mapping that does not check; please report this input")
    return found


def _count(lowering: Lowering, settings: CountSettings, job: Job) -> EngineCount:
    """It gives a verdict, which is an exact count only where there is no shortcut."""
    if linear_shortcut(lowering, job) is None:
        return EngineCount(1, "exact", "linear")
    return EngineCount(2, "lower-bound", "linear")


LINEAR = Engine("linear", FEATURES, needs_complete=False, run=_count)
