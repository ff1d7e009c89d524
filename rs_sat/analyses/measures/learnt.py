"""`analyse` with a learnt label layer: which slots the labels need, and those of the other measures that apply."""

from __future__ import annotations

from collections.abc import Iterator
from dataclasses import replace
from functools import cache, partial
from math import log10

from rs_sat import limits, tuning
from rs_sat.analyses.earned import earned
from rs_sat.analyses.measures import pairs
from rs_sat.analyses.measures.graph import constraint_graph
from rs_sat.analyses.measures.measuring import Fields, Measure, take_measures
from rs_sat.analyses.measures.result import Analysis, heads_of
from rs_sat.analyses.memorising import memorised_share
from rs_sat.analyses.status import status_of_search
from rs_sat.engines.kinds.learnt import LearntMappings
from rs_sat.engines.valid import ValidMappings
from rs_sat.lowering.learnt.lowering import LearntLowering
from rs_sat.lowering.lowering import Lowering
from rs_sat.model.classes import class_table_of, observed_classes_of
from rs_sat.model.task import Task
from rs_sat.runtime.job import Job

_PROMISED = {
    "slots": ("fewest_slots", "needed_slots"),
    "counts": ("renamings", "valid", "marginals", "from_rules", "from_data"),
    "structure": ("possible", "disagreement", "components", "ambiguity"),
}
_MEANINGLESS = {
    "discriminative": "a learnt label layer undoes any exchange of two concepts",
    "automorphisms": "a learnt label layer undoes any renaming; `renamings` counts them",
    "query_bounds": "renamings need no labels; `repair` finds the labels that stop the shortcuts",
}
_NO_RULES = dict.fromkeys(("from_rules", "from_data"), "the labels of these rows follow no rules")


def slots_alone(valid: ValidMappings, job: Job) -> Analysis:
    """The verdict, the fewest slots and the needed ones."""
    assert isinstance(valid, LearntMappings)
    return _measured(valid, job, {}, {})


def every_measure(valid: ValidMappings, job: Job) -> Analysis:
    assert isinstance(valid, LearntMappings)
    others = {
        "counts": Measure(partial(_counts, valid), optional=True, seconds=tuning.LEARNT_MEASURE_SECONDS),
        "structure": Measure(partial(_structure, valid), optional=True, seconds=tuning.LEARNT_MEASURE_SECONDS),
    }
    return _measured(valid, job, others, _MEANINGLESS | (_NO_RULES if _has_no_rules(valid.lowering.task) else {}))


def _measured(valid: LearntMappings, job: Job, others: dict[str, Measure], meaningless: dict[str, str]) -> Analysis:
    """`omitted` gives a reason for each promised field that is None, and for those that are `meaningless`."""
    job.progress("looking for a shortcut")
    result = Analysis(
        status=status_of_search(valid.find_shortcut() is not None),
        slots=tuple([slot.name for slot in valid.lowering.task.slots]),
        heads=heads_of(valid.lowering),
    )
    result = earned(result, valid, job)
    measures = {"slots": Measure(partial(_slots, valid), optional=True, seconds=tuning.FEWEST_SECONDS), **others}
    reasons = {field: "it was not found in time" for name in measures for field in _PROMISED[name]}

    def found(fields: Fields) -> None:
        nonlocal result
        result = replace(result, **fields)
        missing = {field: reason for field, reason in reasons.items() if getattr(result, field) is None}
        result = replace(result, omitted=missing | meaningless)
        job.known(result)

    def ended(name: str, cause: str | None) -> None:
        if cause is None:
            cause = "it needs an exact count, or would be too long to write out"
        reasons.update(dict.fromkeys(_PROMISED[name], cause or "it would take too long"))
        found({})

    found({})
    take_measures(measures, job, found, ended)
    settled = result.fewest_slots_optimal and result.needed_slots is not None
    return replace(result, stopped=None if settled else "cap")


def _slots(valid: LearntMappings, job: Job) -> Iterator[Fields]:
    slots = valid.model.slots
    losable = cache(lambda kept: valid.can_be_lost(set(range(len(slots))).difference(kept)))
    for turn, (kept, bound) in enumerate(valid.fewest_slots()):
        job.progress(f"finding the fewest slots: {len(kept):,} suffice, and at least {bound:,} are needed")
        yield {
            "fewest_slots": tuple([slots[slot].name for slot in kept]),
            "fewest_slots_optimal": bound == len(kept),
            "fewest_slots_lower_bound": bound,
            "others_can_be_lost": losable(kept),
        }
        if not turn:
            yield {"needed_slots": tuple([slots[slot].name for slot in _needed(valid)])}


def _needed(valid: LearntMappings) -> list[int]:
    """Where a table only memorises, the labels are no ground for calling a slot needed, so any of them may be wrong."""
    task = valid.model
    if memorised_share(task) is None:
        return valid.needed_slots()
    if task.mappings == "all" and not valid.lowering.base.constraints:
        return []
    return valid.with_any_label_wrong().needed_slots()


def _counts(valid: LearntMappings, job: Job) -> Iterator[Fields]:
    lowering, task = valid.lowering, valid.lowering.task
    renamings = valid.count_renamings(job.silent())
    yield {"renamings": renamings}
    found = valid.count(known=lambda bound: job.known({"valid": bound.valid, "kind": bound.kind}))
    count, kind = found.valid or renamings, found.kind
    yield {"valid": count, "kind": kind}
    if kind != "exact":
        return
    steps = [_fault(task, count, renamings, job), _marginals(valid, count)]
    for step in reversed(steps) if _is_symmetric(lowering) else steps:  # the quicker one first
        yield from step


def _is_symmetric(lowering: LearntLowering) -> bool:
    """Whether renaming makes all the concepts of an output equally frequent among the valid mappings."""
    return bool(lowering.layout.tables) and not lowering.base.constraints


def _has_no_rules(task: Task) -> bool:
    """Whether some labels are only observed, so that nothing says which labels more rows would have."""
    return bool(task.table.wrong or observed_classes_of(task))


def _fault(task: Task, count: int, renamings: int, job: Job) -> Iterator[Fields]:
    if _has_no_rules(task):
        return
    everywhere, kind = count, "exact"
    table = class_table_of(task)  # its match gives other worlds a class too, but a learnt layer replaces the match
    widest = task.widened() if table is None else replace(task.strict(), support=tuple(table.rows))
    if count > renamings and (task.support != widest.support or task.tolerance):
        everywhere, kind = ValidMappings(widest, job.silent()).size
    if kind == "exact":
        yield {"from_rules": everywhere - renamings, "from_data": count - everywhere}


def _marginals(valid: LearntMappings, count: int) -> Iterator[Fields]:
    outputs = valid.lowering.outputs
    if sum(len(output.domain) for output in outputs) * log10(count) > limits.MARGINAL_DIGITS:
        return
    if _is_symmetric(valid.lowering):
        rows = [[count // len(output.domain)] * len(output.domain) for output in outputs]
    else:
        counted = zip(outputs, valid.marginals(), strict=True)
        rows = [[counts[concept] for concept in output.domain if counts[concept]] for output, counts in counted]
    marginals = dict(zip(valid.lowering.names, map(tuple, rows), strict=True))
    yield {"marginals": marginals, "marginals_kind": valid.marginals_kind}


def _structure(valid: LearntMappings, job: Job) -> Iterator[Fields]:
    lowering, names = valid.lowering, valid.lowering.names
    unpinned = not lowering.base.constraints  # a renaming then gives any output any concept, and can move them all
    possible = [output.domain for output in lowering.outputs] if unpinned else valid.possible()
    varying = [output for output, concepts in enumerate(possible) if len(concepts) > 1]
    yield {"possible": dict(zip(names, possible, strict=True)), "disagreement": tuple([names[i] for i in varying])}
    if unpinned:
        yield {"ambiguity": len(varying)}
    complete = Lowering(valid.as_problem())
    components, edges = constraint_graph(complete)
    yield {
        "components": tuple([tuple([names[output] for output in part]) for part in components]),
        "edges": None if edges is None else tuple([(names[a], names[b]) for a, b in edges]),
    }
    if not unpinned:
        yield {"ambiguity": max(pairs.distances(complete, [varying]))}
