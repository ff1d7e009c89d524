"""Which mapping did a trained model learn, and is it the intended one, a shortcut, or neither?"""

from __future__ import annotations

from contextlib import suppress
from dataclasses import replace
from itertools import islice

from rs_sat.analysis.lower import whole_space
from rs_sat.analysis.subject import Model, is_joint, scope_of, violation
from rs_sat.analysis.verify import mistake_on
from rs_sat.diagnosis.evidence import Evidence
from rs_sat.diagnosis.fitting import heaviest_valid, mixture
from rs_sat.errors import GaveUp, InputError, Location
from rs_sat.joint.window import MOST_PAIRS, Window
from rs_sat.model import ops
from rs_sat.model.findings import Diagnosis, Predictions
from rs_sat.model.presolve import presolve
from rs_sat.model.problem import Assignment
from rs_sat.model.task import Task
from rs_sat.repair.pins import label_advice
from rs_sat.runtime.job import Job
from rs_sat.structure.count import count_by_structure
from rs_sat.task.search import Search
from rs_sat.task.space import Space, TaskSpace
from rs_sat.task.worlds import find_world, some_worlds

_EXAMPLES = 5
_UNITS = 1e6


def diagnose(model: Model, job: Job, predictions: Predictions) -> Diagnosis:
    job.known(result := Diagnosis(scope=scope_of(model, job), status="unknown"))
    space = _space(model, predictions)
    if cause := violation(space):
        return replace(result, status="intended-invalid", violation=cause)
    evidence, search = Evidence(space, predictions), Search(space, near_intended=True)
    leaders = [evidence.leaders(output.index) for output in space.outputs]
    if not any(leaders):
        raise InputError(
            "no prediction is for a world of the support, so none says anything", Location(model.source.name)
        )
    learnt, valid = _learnt(search, evidence)
    seen = [output for output, concepts in enumerate(leaders) if concepts]
    wrong = sorted([i for i in seen if learnt[i] != space.intended[i]], key=lambda i: -max(evidence.votes[i].values()))
    unsure = [i for i, concepts in enumerate(leaders) if len(concepts) != 1 and i not in wrong]
    result = replace(
        result,
        status="invalid" if not valid else "shortcut" if learnt != space.intended else "intended",
        mapping=space.named(learnt),
        changes=space.changes(learnt),
        unexplained=evidence.unexplained(learnt),
        ties={space.outputs[i].name: tuple(concepts) for i, concepts in enumerate(leaders) if len(concepts) > 1},
        unseen=tuple([output.name for output in space.outputs if not leaders[output.index]]),
        label_next=tuple([space.outputs[i].name for i in wrong + unsure]),
        advice=tuple([label_advice(space, i) for i in wrong + unsure]),
    )
    job.known(result)
    if isinstance(space, TaskSpace):
        job.progress("finding the worlds that the model will mislabel")
        job.known(result := _with_mistakes(result, space, learnt))
    job.progress("finding the nearest valid mapping")
    nearest = learnt if valid else heaviest_valid(search, evidence.votes, job.seed)
    result = replace(result, nearest=space.named(nearest), nearest_changes=space.changes(nearest))
    job.known(result := replace(result, nearest_unexplained=evidence.unexplained(nearest)))
    job.progress("looking for a mixture of valid mappings")
    parts = mixture(search, evidence, nearest, job.seed)
    return replace(result, mixture=tuple([(weight, space.named(mapping)) for weight, mapping in parts]))


def _space(model: Model, predictions: Predictions) -> Space:
    """Under `joint`, the worlds that the predictions name are enough, and all worlds may be too many."""
    if (
        isinstance(model, Task)
        and is_joint(model)
        and not model.constraints
        and model.world_total**2 > MOST_PAIRS // 64
    ):
        worlds = list(dict.fromkeys(world for pair in predictions.worlds for world in pair))
        if 0 < len(worlds) ** 2 <= MOST_PAIRS:
            return Window(model, worlds, exhaustive=False)
    return whole_space(model)


def _learnt(search: Search, evidence: Evidence) -> tuple[Assignment, bool]:
    """A mapping with the most votes at every output, and whether it is valid.

    A tie goes to a shortcut before the intended mapping, so that it never reassures. An unseen output changes only if
    validity needs it.
    """
    space = search.space
    leaders = [evidence.leaders(output.index) for output in space.outputs]
    fits = [search.cnf.or_([search.takes(i, c) for c in concepts]) for i, concepts in enumerate(leaders) if concepts]
    moved = search.cnf.or_([-search.agrees[i] for i, concepts in enumerate(leaders) if concepts])
    plain = tuple(
        [was if was in best or not best else best[0] for was, best in zip(space.intended, leaders, strict=True)]
    )
    if all(len(concepts) == 1 for concepts in leaders) and not space.base.hidden:
        return plain, space.is_valid(plain)
    if (found := search.find([*fits, moved])) is not None:
        return search.shrunk(found, [*fits, moved]), True
    return plain, plain == space.intended


def _with_mistakes(result: Diagnosis, space: TaskSpace, mapping: Assignment) -> Diagnosis:
    slots, total = space.task.slots, None
    mistake = ops.or_(*space.knowledge.mistakes({}, space.layout.image(mapping)))
    if find_world(slots, [mistake]) is None:
        return replace(result, mislabelled=(), mislabelled_worlds=0)
    with suppress(GaveUp):
        total = count_by_structure(presolve(slots, [mistake]), _UNITS)
    worlds = islice(some_worlds(slots, [mistake]), _EXAMPLES)
    return replace(result, mislabelled=tuple([mistake_on(space, mapping, w) for w in worlds]), mislabelled_worlds=total)
