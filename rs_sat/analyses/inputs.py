"""The public ways to get a Problem or a Task: from a file, from Python objects, or from the shipped instances."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import Literal, Unpack

from rs_sat.analyses.command import Call, Input, Interrupted
from rs_sat.analyses.options import Options
from rs_sat.analyses.result import Result
from rs_sat.engines.valid import ValidMappings
from rs_sat.formats import registry
from rs_sat.formats.options import READING
from rs_sat.model.problem import Problem
from rs_sat.model.task import Task
from rs_sat.options import checked
from rs_sat.runtime.job import Job


@dataclass(frozen=True, kw_only=True, repr=False)
class Loaded(Result):
    """`model` is None if a limit stopped the reading."""

    model: Problem | Task | None = None

    with_learnt_layer = with_test = True
    describes_support = False


def read(source: Input, options: Mapping[str, object]) -> Loaded:
    return Call(_loaded, Loaded(), source, options).wait()


def _loaded(valid: ValidMappings, job: Job) -> Loaded:
    return Loaded(model=valid.model)


def load(source: Input, **options: Unpack[Options]) -> Problem | Task:
    """Reads an input once, for several analyses.

    There is no partial input, so a limit raises TimeoutError or MemoryError, and `cancel` raises `Interrupted`.
    """
    loaded = read(source, options)
    if loaded.model is None:
        raise unfinished(loaded, "reading")
    return loaded.model


def unfinished(result: Result, doing: str) -> BaseException:
    """What to raise when a limit stopped work that has no partial result."""
    if result.stopped == "interrupt":
        return Interrupted(result)
    error = TimeoutError if result.stopped == "time" else MemoryError
    return error(f"{result.scope.source}: the {result.stopped} limit was reached while {doing} it")


def make_task(
    *,
    slots: object,
    label: object = None,
    types: object = None,
    support: object = None,
    decimals: int | None = None,
    **keys: object,
) -> Task:
    """Builds a Task from the keys of its file. `label` may be a function, and `support` an array or a data frame.

    With `decimals`, the numbers that a label function returns are rounded to that many decimal places.
    """
    from rs_sat.formats.python import builders

    return builders.task({"types": types, "slots": slots, "label": label, "support": support, **keys}, decimals)


def make_class_task(
    table: object,
    *,
    match: Literal["exact", "nearest"] | None = None,
    classes: object = None,
    concepts: object = None,
    counts: object = None,
    class_column: str | None = None,
    ignore: str | Sequence[str] | None = None,
    threshold: float | None = None,
) -> Task:
    """Builds a Task from an array or a data frame with a row for each class and a column for each concept.

    `classes` and `concepts` are lists of names, and `counts` lists the number of examples of each class. Where they
    are left out, a frame's index, its columns' titles and its column `count` stand for them. With no `match` it is
    exact, and an answer is shortcut-free only if it would be so with a learnt label layer too.

    Where classes repeat, the rows are single examples, and the label layer is learnt. `class_column`, `ignore` and
    `threshold` are as for a file.
    """
    from rs_sat.formats.classes.memory import sheet_in_memory
    from rs_sat.formats.classes.task import task_of

    given = checked({"match": match, "class_column": class_column, "ignore": ignore, "threshold": threshold}, READING)
    sheet = sheet_in_memory(table, classes, concepts, counts, class_column, given.get("ignore", ()))
    return registry.override(task_of(sheet, match, given.get("threshold")), match=match)


def make_problem(*, outputs: object, concepts: object, constraints: object = None, **keys: object) -> Problem:
    """Builds a Problem from the keys of its file. A constraint is text or a pysmt formula."""
    from rs_sat.formats.python import builders

    return builders.problem({"outputs": outputs, "concepts": concepts, "constraints": constraints, **keys})


def list_instances() -> dict[str, str]:
    """The name and a line of description of each shipped instance."""
    return dict(registry.instances())
