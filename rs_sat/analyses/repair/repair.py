"""What removes every shortcut, and at what cost? Each repair is verified afresh before it is given out."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import replace
from fractions import Fraction
from random import Random
from typing import Any, Literal, Unpack, get_args

from rs_sat import limits, tuning
from rs_sat.analyses.command import Call, Command, Input, Section
from rs_sat.analyses.options import Options
from rs_sat.analyses.repair.candidates import Candidates
from rs_sat.analyses.repair.library import Library
from rs_sat.analyses.repair.pins import Pins, pinned
from rs_sat.analyses.repair.result import Repair, RepairStep
from rs_sat.analyses.repair.strategies import Outcome, minimum, one_by_one
from rs_sat.analyses.repair.tolerant import CopiedExamples, TolerantLibrary, with_copies
from rs_sat.analyses.repair.worlds import Annotations, Examples, Worlds, annotated
from rs_sat.engines.joint import pins as joint_pins
from rs_sat.engines.joint.count import count_joint
from rs_sat.engines.valid import ValidMappings
from rs_sat.errors import EngineError, InputError, Location
from rs_sat.lowering.joint import whole_window
from rs_sat.lowering.knowledge import Knowledge
from rs_sat.lowering.lower import grows_in_parts, is_joint, is_tolerant
from rs_sat.lowering.lowering import Lowering
from rs_sat.lowering.task import TaskLowering
from rs_sat.lowering.tolerance.lowerings import TolerantLowering
from rs_sat.lowering.tolerance.totals import row_totals
from rs_sat.model.digits import readable
from rs_sat.model.problem import Assignment, Problem, Text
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
    **options: Unpack[Options],
) -> Repair:
    """Chooses candidates that leave no shortcut. `minimum` also proves that no cheaper choice does.

    `by` defaults to "library" if the input has candidates, and else to "pins".
    """
    own = COMMAND.checked(strategy=strategy, by=by, max_iterations=max_iterations)
    return Call(_repair, Repair(strategy=own["strategy"], by=by, lower_bound=0), source, options, **own).wait()


def _repair(
    valid: ValidMappings, job: Job, strategy: str = "minimum", by: str | None = None, max_iterations: int | None = None
) -> Repair:
    model = valid.model
    by = by or ("library" if model.candidates else "pins")
    place = Location(model.source.name)
    if by == "library" and not model.candidates:
        raise InputError("this input has no `candidates`; add some, or use --by pins", place)
    if by in ("annotations", "examples") and isinstance(model, Problem):
        raise InputError(f"--by {by} chooses worlds, which only a Task has; use --by pins or --by library", place)
    job.known(blank := Repair(strategy=strategy, by=by, lower_bound=0))
    if is_joint(model):
        return _repair_joint(model, blank, max_iterations, job)
    if by == "examples" and isinstance(model, Task) and (found := ValidMappings(model.widened(), job).find_shortcut()):
        return _impossible(blank, found[0].lowering, found[1])
    if by == "examples" and is_tolerant(model):
        return _repair_by_copies(model, blank, max_iterations, job)
    return _Repairing(_candidates(model, valid.lowering, by, job), blank).run(max_iterations)


def _repair_by_copies(task: Task, blank: Repair, max_iterations: int | None, job: Job) -> Repair:
    """New rows raise a tolerance that is a share of the rows, so the repair is made again until it keeps up."""
    allowed, lower_bound = row_totals(task).tolerance, None
    for _ in range(tuning.GROWING_TOLERANCE_ROUNDS):
        examples = CopiedExamples(TolerantLowering(replace(task, tolerance=allowed)), job.silent())
        result = _Repairing(examples, blank).run(max_iterations)
        lower_bound = result.lower_bound if lower_bound is None else lower_bound
        if result.status != "repaired":
            return result
        job.known(replace(blank, lower_bound=lower_bound))
        copies = examples.fewest_copies(result.worlds)
        repaired = with_copies(task, copies)
        if (grown := row_totals(repaired).tolerance) <= allowed:
            return replace(
                result,
                advice=tuple([examples.advice(world, rows) for world, rows in copies.items()]),
                copies=tuple(copies.values()),
                lower_bound=lower_bound,
                optimal=result.cost == lower_bound,
                repaired=_verified(repaired, job),
            )
        allowed = grown
    cause = "the copies that would outweigh this share of the rows raise it about as fast as they are added"
    raise InputError(f"{cause}; give the tolerance as a number of rows, or a smaller share", Location(task.source.name))


def _candidates(model: Problem | Task, lowering: Lowering, by: str, job: Job) -> Candidates[Any]:
    if isinstance(lowering, TaskLowering) and by in ("annotations", "examples"):
        return Annotations(lowering, job) if by == "annotations" else Examples(lowering, job)
    if by == "library" and is_tolerant(model) and any(candidate.labels for candidate in model.candidates):
        return TolerantLibrary(model, lowering, job)
    return Library(model, lowering, job) if by == "library" else Pins(model, lowering, job)


class _Repairing:
    def __init__(self, candidates: Candidates[Any], blank: Repair) -> None:
        self._candidates, self._blank, self._job = candidates, blank, candidates.job
        self._verified: tuple[Sequence[Any], Problem | Task] | None = None

    def run(self, max_iterations: int | None) -> Repair:
        def report(outcome: Outcome[Any]) -> None:
            self._job.known(self._result(outcome))

        if self._blank.strategy == "minimum":
            return self._result(minimum(self._candidates, max_iterations, report))
        random = Random(self._job.seed) if self._blank.strategy == "random" else None
        return self._result(one_by_one(self._candidates, random, max_iterations, report))

    def _result(self, outcome: Outcome[Any]) -> Repair:
        candidates = self._candidates
        trace = [
            RepairStep(
                {name: now for name, (_, now) in candidates.lowering.changes(shortcut).items()}, candidates.name(added)
            )
            for shortcut, added in outcome.trace
        ]
        result = replace(self._blank, trace=tuple(trace), lower_bound=_number(outcome.bound))
        if outcome.survivor is not None:
            return _impossible(result, candidates.lowering, outcome.survivor)
        result = replace(result, stopped="cap" if outcome.capped else None)
        if outcome.repair is None:
            return result
        chosen = outcome.repair if trace else sorted(outcome.repair, key=lambda c: c if isinstance(c, int) else 0)
        if self._verified is None or self._verified[0] != chosen:
            self._verified = chosen, _verified(candidates.applied(chosen), self._job)
        return replace(
            result,
            status="repaired",
            added=tuple(map(candidates.name, chosen)),
            advice=tuple(map(candidates.advice, chosen)),
            worlds=tuple(chosen) if isinstance(candidates, Worlds) else (),
            cost=_number(candidates.total(chosen)),
            optimal=candidates.total(chosen) <= outcome.bound,
            repaired=self._verified[1],
        )


def _number(cost: Fraction) -> int | float:
    return int(cost) if cost.denominator == 1 else float(cost)


def _verified(model: Problem | Task, job: Job) -> Problem | Task:
    if grows_in_parts(model) and not model.constraints:
        sound = count_joint(model).log10 == 0
    else:
        valid = ValidMappings(model, job)
        sound = not valid.violation() and valid.find_shortcut() is None
    if not sound:
        raise EngineError("a repair failed its own verification; please report this input")
    return model


def _impossible(result: Repair, lowering: Lowering, survivor: Assignment) -> Repair:
    named = lowering.named(survivor[: len(lowering.outputs)])
    return replace(
        result, status="impossible", lower_bound=None, survivor=named, survivor_changes=lowering.changes(survivor)
    )


def _repair_joint(task: Task, blank: Repair, max_iterations: int | None, job: Job) -> Repair:
    """In a `joint` Task an annotation is a pin, and an example only adds an output, so it rules nothing out."""
    place = Location(task.source.name)
    if blank.by == "examples":
        if task.mappings == "bijective" and (task.constraints or Knowledge(task).conditional):
            raise InputError("--by examples does not take a bijective `joint` Task with `when` or `constraints`", place)
        if found := ValidMappings(task.strict(), job).find_shortcut():
            return _impossible(blank, found[0].lowering, found[1])
        if task.tolerance is not None and ValidMappings(task, job).find_shortcut():
            raise InputError("--by examples does not take a `joint` Task with a tolerance; use --by pins", place)
        return replace(blank, status="repaired", cost=0, optimal=True, repaired=task)
    closed_form = blank.by != "library" and joint_pins.has_closed_form(task)
    if lowering := whole_window(task, tuning.SEARCHED_JOINT_PAIRS if closed_form else limits.JOINT_PAIRS):
        result = _Repairing(_candidates(task, lowering, blank.by or "", job), blank).run(max_iterations)
        if blank.by == "annotations" and result.status == "repaired":
            worlds = [lowering.world_named[name] for name in result.added]
            return replace(result, worlds=tuple(worlds), repaired=annotated(task, worlds))
        return result
    if not closed_form:
        raise InputError(
            f"this `joint` Task has over {limits.JOINT_PAIRS:,} pairs of a training world and a world; at that "
            "size, repair takes only pins or annotations, and no partial annotations, `when` or `constraints`",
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
    return replace(result, added=names, advice=tuple(advice), worlds=tuple(listed), repaired=_verified(repaired, job))


COMMAND = Command(
    find_repair,
    {
        "strategy": choice("how to choose among the candidates", *get_args(Strategy)),
        "by": choice(
            "the kind of candidate (default: library if the input has one, else pins)", *get_args(CandidateKind)
        ),
        "max_iterations": whole("stop after N additions, or N rounds of minimum (default: no limit)"),
    },
    Section("repair", "The cheapest repair", turn=50),
)
