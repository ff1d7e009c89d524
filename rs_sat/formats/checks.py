"""Rules that hold for an input in any format, and again after a flag has changed it."""

from __future__ import annotations

from collections.abc import Sequence

from rs_sat.errors import InputError, Location
from rs_sat.model.evaluate import Evaluator
from rs_sat.model.problem import Problem
from rs_sat.model.task import Task, world_name


def check_bijective(problem: Problem, location: Location | None) -> None:
    if problem.mappings != "bijective" or problem.groups is not None:
        return
    domains = {id(output.domain): output.domain for output in problem.outputs}
    outputs, concepts = len(problem.outputs), len(set().union(*domains.values()))
    if outputs > concepts:
        cause = f"no mapping of {outputs} outputs to {concepts} concepts is one-to-one"
        raise InputError(f"{cause}; add concepts, or use mappings `all`", location)


def check_annotated(task: Task, locations: Sequence[Location]) -> None:
    """`locations` has one entry for each annotation."""
    if task.support is None or not task.annotated:
        return
    rows = set(task.rows or ())
    holds = Evaluator([task.condition.expr]) if task.condition else lambda world: (world in rows,)
    for (world, _), location in zip(task.annotated, locations, strict=True):
        if not holds(world)[0]:
            raise InputError(
                f"the annotated world {world_name(world)} is not in the support; add it there or remove the annotation",
                location,
            )
