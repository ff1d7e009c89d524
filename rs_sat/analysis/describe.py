"""How an input was understood, and what about it looks unintended."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from contextlib import suppress
from dataclasses import replace
from itertools import islice
from random import Random

from rs_sat import tuning
from rs_sat.analysis.subject import Model, scope_of, violation
from rs_sat.diagrams.count import count_by_structure
from rs_sat.errors import GaveUp
from rs_sat.language.unparse import spelt
from rs_sat.lowering.cubes import cubes_of
from rs_sat.lowering.joint import windows
from rs_sat.lowering.knowledge import Knowledge
from rs_sat.lowering.lowering import Lowering, TaskLowering
from rs_sat.lowering.worlds import find_world, listed_support, some_worlds, unseen_values
from rs_sat.model import ops
from rs_sat.model.presolve import presolve
from rs_sat.model.problem import Formula, Problem
from rs_sat.model.results import Description, Kind, Scope
from rs_sat.model.task import Task, World
from rs_sat.runtime.job import Job

_EXAMPLES = 5
_MOST_NAMED = 12


def describe(model: Model, job: Job) -> Description:
    scope = scope_of(model, job)
    return _describe_problem(model, scope) if isinstance(model, Problem) else _describe_task(model, scope, job)


def _describe_problem(problem: Problem, scope: Scope) -> Description:
    lowering, read = Lowering(problem), 0
    for constraint in problem.constraints:
        read |= constraint.expr.scope
    warnings = [f"the intended mapping is invalid: {cause}" for cause in [violation(lowering)] if cause]
    if free := [output.name for output in problem.outputs if not read >> output.index & 1]:
        warnings.append(f"no constraint restricts {_few(free)}")
    warnings += [f"the constraint {spelt(c)} always holds" for c in problem.constraints if c.expr is ops.TRUE]
    domains = {id(output.domain): output.domain for output in problem.outputs}.values()
    concepts = tuple(dict.fromkeys(value for domain in domains for value in domain))
    return Description(
        scope=scope,
        outputs=len(problem.outputs),
        types={"concepts": concepts} | {hidden.name: hidden.domain for hidden in problem.hidden},
        slots={},
        labels={},
        defines=_defines(problem),
        constraints=tuple(map(spelt, problem.constraints)),
        intended=lowering.named(problem.intended),
        warnings=tuple(warnings),
    )


def _describe_task(task: Task, scope: Scope, job: Job) -> Description:
    knowledge, slots = Knowledge(task), [slot.name for slot in task.slots]
    if task.architecture == "joint":
        cubes_of(task)  # checks the pins
        cause = violation(next(windows(task))) if task.constraints else None
        outputs, sharing = None, "none: each world of the support is mapped on its own"
    else:
        lowering = TaskLowering(task, small=0)
        outputs, sharing = len(lowering.outputs), _sharing(lowering)
        cause = violation(lowering)
    warnings = [f"the intended mapping is invalid: {cause}"] if cause else []
    known = Description(
        scope=scope,
        outputs=outputs,
        sharing=sharing,
        types=task.types,
        slots=dict(zip(slots, task.slot_types, strict=True)),
        labels={y.name: spelt(y.value) + (f" (where {spelt(y.when)})" if y.when else "") for y in task.labels},
        constraints=(*[f"{pin.text} is pinned" for pin in task.pins], *[text.text for text in task.constraints]),
        defines=_defines(task),
        worlds=task.world_total,
        annotated=len({each.world for each in task.annotated}),
    )
    job.known(known)
    worlds = _examples(task, job.seed)
    size, kind = _support_size(task, len(worlds))
    names = [label.name for label in task.labels]
    rows = [(zip(slots, w, strict=True), zip(names, knowledge.label(w), strict=True)) for w in worlds]
    known = replace(
        known,
        outputs=size if outputs is None and kind == "exact" else outputs,
        support_size=size,
        support_size_kind=kind,
        examples=tuple([(dict(world), dict(labels)) for world, labels in rows]),
    )
    job.known(known)
    return replace(known, warnings=(*warnings, *_warnings(knowledge, worlds)))


def _defines(model: Model) -> tuple[tuple[str, str], ...]:
    return tuple([(name, spelt(Formula(ops.TRUE, text))) for name, text in model.defines])


def _sharing(lowering: TaskLowering) -> str:
    task, layout = lowering.task, lowering.layout
    if task.architecture == "shared":
        return "; ".join(
            f"the table {name} serves {_few([task.slots[slot].name for slot in users])}"
            for name, users in layout.tables.items()
        )
    return {
        "per-slot": "none: each slot has its own table",
        "rewired": "no tables: each slot reads one slot of its type",
        "permuted": "none: the slots of a type are permuted, and each has its own table",
    }[task.architecture]


def _examples(task: Task, seed: int) -> Sequence[World]:
    if task.rows is not None:
        return task.rows[:_EXAMPLES]
    random = Random(seed)
    if (worlds := listed_support(task, 5000)) is not None:
        return [worlds[i] for i in sorted(random.sample(range(len(worlds)), min(_EXAMPLES, len(worlds))))]
    if task.condition is not None:
        return list(islice(some_worlds(task.slots, [task.condition.expr]), _EXAMPLES))
    return [tuple([random.choice(slot.domain) for slot in task.slots]) for _ in range(_EXAMPLES)]


def _support_size(task: Task, found: int) -> tuple[int, Kind]:
    if task.condition is None:
        return task.world_total if task.rows is None else len(task.rows), "exact"
    with suppress(GaveUp):
        return count_by_structure(presolve(task.slots, [task.condition.expr]), tuning.SUPPORT_SIZE_UNITS), "exact"
    return found, "exact" if found < _EXAMPLES else "lower-bound"


def _warnings(knowledge: Knowledge, examples: Sequence[World]) -> Iterator[str]:
    task = knowledge.task
    if not examples:
        yield "the support is empty, so the labels rule out no mapping"
        return
    read = 0
    for i, (label, value) in enumerate(zip(task.labels, knowledge.label(examples[0]), strict=True)):
        read |= label.value.expr.scope
        if all(knowledge.label(world)[i] == value for world in task.rows or examples):
            other = ops.ne(label.value.expr, ops.const(value))
            if task.rows is not None or find_world(task.slots, [knowledge.condition, other]) is None:
                yield f"the label {label.name!r} is constant: it is {value} on every world of the support"
    if ignored := [slot.name for slot in task.slots if not read >> slot.index & 1 and len(slot.domain) > 1]:
        yield f"no label depends on {_few(ignored)}"
    together: dict[str, list[int]] = {}
    for slot, type_name in zip(task.slots, task.slot_types, strict=True):
        together.setdefault(slot.name if task.architecture == "per-slot" else type_name, []).append(slot.index)
    for name, values in zip(together, unseen_values(task, list(together.values())), strict=True):
        if values:
            yield f"values of {name} that are never seen in the support: {_few(values)}"


def _few(items: Sequence[object]) -> str:
    rest = len(items) - _MOST_NAMED
    return ", ".join(map(str, items[:_MOST_NAMED])) + f" and {rest:,} more" * (rest > 0)
