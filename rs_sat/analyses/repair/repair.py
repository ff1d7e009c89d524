"""What removes every shortcut, and at what cost? Each repair is verified afresh before it is given out."""

from __future__ import annotations

from collections import Counter
from dataclasses import replace
from typing import Any, Literal, Unpack, get_args

from rs_sat import limits, tuning
from rs_sat.analyses.command import Call, Command, Input, Section
from rs_sat.analyses.options import Options
from rs_sat.analyses.other_readings import doubts_about
from rs_sat.analyses.repair.candidates import Candidates
from rs_sat.analyses.repair.library import Library
from rs_sat.analyses.repair.near import (
    GuardedAnnotations,
    GuardedExamples,
    GuardedLibrary,
    GuardedPins,
    NearCheck,
    can_have_near_shortcuts,
    near_shortcut_stays,
)
from rs_sat.analyses.repair.pins import Pins, pinned
from rs_sat.analyses.repair.result import Repair
from rs_sat.analyses.repair.run import RepairRun, RepairSettings, impossible, verified
from rs_sat.analyses.repair.tolerant import TolerantLibrary, copied_examples
from rs_sat.analyses.repair.worlds import Annotations, Examples, annotated, with_copies
from rs_sat.engines.joint import pins as joint_pins
from rs_sat.engines.valid import ValidMappings
from rs_sat.errors import InputError, Location
from rs_sat.lowering.cubes import cubes_of
from rs_sat.lowering.joint import whole_window
from rs_sat.lowering.knowledge import Knowledge
from rs_sat.lowering.lower import is_joint, is_learnt, is_tolerant
from rs_sat.lowering.lowering import Lowering
from rs_sat.lowering.task import TaskLowering
from rs_sat.lowering.tolerance.totals import row_totals
from rs_sat.lowering.worlds import find_world
from rs_sat.model import ops
from rs_sat.model.digits import readable
from rs_sat.model.problem import Problem, Text
from rs_sat.model.task import Task, world_name
from rs_sat.options import choice, whole
from rs_sat.runtime.job import Job

Strategy = Literal["minimum", "greedy", "random"]
CandidateKind = Literal["pins", "library", "annotations", "examples"]


def find_repair(
    source: Input,
    *,
    strategy: Strategy = "minimum",
    by: CandidateKind | None = None,
    max_iterations: int | None = None,
    budget: int | None = None,
    alternatives: int | None = None,
    **options: Unpack[Options],
) -> Repair:
    """Chooses candidates that leave no shortcut. `minimum` also proves that no cheaper choice does.

    On a listed support they leave no near-shortcut either, unless a `tolerance` is given.
    `by` defaults to "library" if the input has candidates, and else to "pins". With a `budget`, the result also has a
    plan that spends this many labels. With `alternatives`, it lists up to that many repairs of the minimum cost.
    """
    own = COMMAND.checked(
        strategy=strategy, by=by, max_iterations=max_iterations, budget=budget, alternatives=alternatives
    )
    if alternatives and own["strategy"] != "minimum":
        raise InputError("alternatives are repairs of the minimum cost; leave out the strategy")
    return Call(_repair, Repair(strategy=own["strategy"], by=by, lower_bound=0), source, options, **own).wait()


def _repair(valid: ValidMappings, job: Job, **own: Any) -> Repair:
    result = _as_read(valid, RepairSettings(**own), job)
    if result.repaired is None or not valid.model.source.open:
        return result
    job.known(result)
    repaired = replace(result.repaired, source=valid.model.source)
    return replace(result, depends_on=doubts_about(repaired, job))


def _as_read(valid: ValidMappings, settings: RepairSettings, job: Job) -> Repair:
    model = valid.model
    by = settings.by or ("library" if model.candidates else "pins")
    place = Location(model.source.name)
    if by == "library" and not model.candidates:
        raise InputError("this input has no `candidates`; add some, or use --by pins", place)
    if by in ("annotations", "examples") and isinstance(model, Problem):
        raise InputError(f"--by {by} chooses worlds, which only a Task has; use --by pins or --by library", place)
    if by == "examples" and is_learnt(model):
        cause = (
            "with a learnt label layer it takes two examples to rule a shortcut out, so --by examples does not apply"
        )
        raise InputError(f"{cause}; use --by pins or --by annotations", place)
    job.known(blank := Repair(strategy=settings.strategy, by=by, lower_bound=0))
    if is_joint(model):
        return _repair_joint(model, blank, settings, job)
    if by == "examples" and isinstance(model, Task) and (found := ValidMappings(model.widened(), job).find_shortcut()):
        return impossible(blank, found.lowering, found.mapping)
    if by == "examples" and is_tolerant(model):
        return _repair_by_copies(model, blank, settings, job)
    return _chosen_and_planned(_candidates(model, valid.lowering, by, job), blank, settings)


def _chosen_and_planned(candidates: Candidates[Any], blank: Repair, settings: RepairSettings) -> Repair:
    run = RepairRun(candidates, blank, settings)
    result = run.choose()
    return run.with_plan(result, Counter(run.copies))


def _repair_by_copies(task: Task, blank: Repair, settings: RepairSettings, job: Job) -> Repair:
    """New rows raise a tolerance that is a share of the rows, so the repair is made again until it keeps up."""
    allowed, lower_bound = row_totals(task).tolerance, None
    for _ in range(tuning.GROWING_TOLERANCE_ROUNDS):
        examples = copied_examples(replace(task, tolerance=allowed), job.silent())
        run = RepairRun(examples, blank, settings)
        result = run.choose()
        lower_bound = result.lower_bound if lower_bound is None else lower_bound
        if result.status != "repaired":
            return result
        job.known(replace(blank, lower_bound=lower_bound))
        copies = examples.fewest_copies(list(map(task.lengths.padded, result.worlds)))
        repaired = with_copies(task, copies)
        if (grown := row_totals(repaired).tolerance) <= allowed:
            result = replace(
                result,
                advice=tuple([examples.advice(world, rows) for world, rows in copies.items()]),
                copies=tuple(copies.values()),
                lower_bound=lower_bound,
                optimal=result.cost == lower_bound,
                repaired=verified(repaired, job),
            )
            run.candidates = copied_examples(task, job)
            return run.with_plan(result, Counter(copies))
        allowed = grown
    cause = "the copies that would outweigh this share of the rows raise it about as fast as they are added"
    raise InputError(f"{cause}; give the tolerance as a number of rows, or a smaller share", Location(task.source.name))


def _candidates(model: Problem | Task, lowering: Lowering, by: str, job: Job) -> Candidates[Any]:
    if can_have_near_shortcuts(model):
        if isinstance(lowering, TaskLowering) and by in ("annotations", "examples"):
            return GuardedAnnotations(lowering, job) if by == "annotations" else GuardedExamples(lowering, job)
        return GuardedLibrary(model, lowering, job) if by == "library" else GuardedPins(model, lowering, job)
    if isinstance(lowering, TaskLowering) and by in ("annotations", "examples"):
        return Annotations(lowering, job) if by == "annotations" else Examples(lowering, job)
    if by == "library" and is_tolerant(model) and any(candidate.labels for candidate in model.candidates):
        return TolerantLibrary(model, lowering, job)
    return Library(model, lowering, job) if by == "library" else Pins(model, lowering, job)


def _may_go_unsupervised(task: Task) -> bool:
    """Whether some `when` fails on a world that has a label. Under `--positive-only`, a single label's never does."""
    unsupervised = ops.not_(ops.and_(*Knowledge(task).whens))
    return find_world(task.slots, [task.has_label, unsupervised]) is not None


def _repair_joint(task: Task, blank: Repair, settings: RepairSettings, job: Job) -> Repair:
    """In a `joint` Task an annotation is a pin, and an example rules out only what gives up rows."""
    place = Location(task.source.name)
    if blank.by == "examples":
        if task.mappings == "bijective" and (task.constraints or _may_go_unsupervised(task)):
            raise InputError("--by examples does not take a bijective `joint` Task with `when` or `constraints`", place)
        if found := ValidMappings(task.strict(), job).find_shortcut():
            return impossible(blank, found.lowering, found.mapping)
        if task.tolerance is not None and ValidMappings(task, job).find_shortcut():
            if task.mappings == "bijective" and any(len(cube) < len(task.slots) for cube in cubes_of(task).values()):
                cause = "a bijective `joint` Task with both a tolerance and partial annotations"
                raise InputError(f"--by examples does not take {cause}; use --by pins", place)
            return _repair_by_copies(task, blank, settings, job)
        return _without_near_shortcut(replace(blank, status="repaired", cost=0, optimal=True, repaired=task), job)
    closed_form = blank.by != "library" and joint_pins.has_closed_form(task)
    closed_form &= settings.budget is None and settings.alternatives is None
    if lowering := whole_window(task, tuning.SEARCHED_JOINT_PAIRS if closed_form else limits.JOINT_PAIRS):
        result = _chosen_and_planned(_candidates(task, lowering, blank.by or "", job), blank, settings)
        if blank.by == "annotations" and result.status == "repaired":
            return replace(result, repaired=annotated(task, list(result.targets.worlds.values())))
        return result
    if not closed_form:
        raise InputError(
            f"this `joint` Task has over {limits.JOINT_PAIRS:,} pairs of a training world and a world; at that "
            "size, repair takes only pins or annotations, and no partial annotations, `when`, `constraints`, "
            "tolerance, budget or alternatives",
            place,
        )
    cost, listed = joint_pins.fewest_pins(task)
    result = replace(blank, status="repaired", cost=cost, optimal=True, lower_bound=cost)
    if listed is None:
        summary = (
            f"label the concepts of {readable(cost)} training worlds: all but those that have no other world to go to"
        )
        return replace(result, advice=(summary,))
    names = tuple(map(world_name, listed))
    repaired = annotated(task, listed) if blank.by == "annotations" else pinned(task, list(map(Text, names)))
    advice = [f"label the concepts of the world {name}" for name in names]
    result = result.with_targets(task, {}, dict(zip(names, listed, strict=True)))
    result = replace(result, added=names, advice=tuple(advice), worlds=tuple(listed), repaired=verified(repaired, job))
    return _without_near_shortcut(result, job)


def _without_near_shortcut(result: Repair, job: Job) -> Repair:
    """For a repair that was found with no search. A `joint` Task seldom has a near-shortcut and no shortcut."""
    assert isinstance(result.repaired, Task)
    check = NearCheck(result.repaired, job)
    if check.found:
        raise near_shortcut_stays(result.repaired, "under `joint` they are chosen against exact shortcuts only")
    return replace(result, margin_unknown=not check.decided)


COMMAND = Command(
    find_repair,
    {
        "strategy": choice("how to choose among the candidates", *get_args(Strategy)),
        "by": choice(
            "the kind of candidate (default: library if the input has one, else pins)", *get_args(CandidateKind)
        ),
        "max_iterations": whole("stop after N additions, or N rounds of minimum (default: no limit)"),
        "budget": whole("also plan the best use of N labels", most=limits.LABEL_BUDGET),
        "alternatives": whole("also list up to N repairs of the minimum cost", 1, limits.LABEL_BUDGET),
    },
    Section("repair", "The cheapest repair", turn=50),
)
