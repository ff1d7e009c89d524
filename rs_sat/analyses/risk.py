"""If a model gets nearly every label right, how wrong can its concepts be?"""

from __future__ import annotations

from dataclasses import dataclass, replace
from fractions import Fraction
from math import ceil
from typing import Literal, Unpack

from rs_sat.analyses.command import Call, Command, Input, Section
from rs_sat.analyses.guarantee import Guarantee, GuaranteeCorner
from rs_sat.analyses.options import Options
from rs_sat.analyses.result import Mapping, Summary
from rs_sat.analyses.rows import RowVerdict, with_frontier, with_totals
from rs_sat.analyses.summary import Severity
from rs_sat.engines.risk.frontier import Frontier, Point
from rs_sat.engines.valid import ValidMappings
from rs_sat.errors import InputError, Location
from rs_sat.lowering.lowering import Changes
from rs_sat.lowering.tolerance.totals import row_totals
from rs_sat.model.problem import Problem
from rs_sat.model.task import Task
from rs_sat.render.words import TextRow, listed, moves, percent, sentence, some, under
from rs_sat.runtime.job import Job

DEFAULT_TOLERANCE = "5%"
_STEPS_SHOWN = 8
_REPORTED_WORLDS = 10_000  # a report leaves out the risk of a larger support that is not listed


@dataclass(frozen=True)
class RiskPoint:
    """A mapping that no other beats by having no more label errors and no fewer concept errors."""

    extra_errors: int
    concept_errors: int
    label_accuracy: float
    concept_accuracy: float
    mapping: Mapping


@dataclass(frozen=True, kw_only=True, repr=False)
class Risk(RowVerdict):
    """`frontier` rises in both kinds of error. If it is not `optimal`, a limit came first, and it is what was found.
    The intended mapping is then in it only if it is proved that no mapping with a wrong concept fits as well.

    `concepts` is the number of pairs of a row and a slot. No mapping within the tolerance gets more of them wrong than
    `most_concept_errors`, which is None until something is proved.

    No model lies below the lines between the corners of `guarantee`, if it mixes mappings or misreads its inputs
    independently. It is `guarantee_exact` if no limit weakened it, and None for a learnt label layer or traces.
    """

    status: Literal["answered", "intended-invalid", "unknown"] = "unknown"
    optimal: bool = False
    frontier: tuple[RiskPoint, ...] = ()
    intended: Mapping | None = None
    concepts: int | None = None
    most_concept_errors: int | None = None
    guarantee: tuple[GuaranteeCorner, ...] | None = None
    guarantee_exact: bool = False
    curve: Guarantee | None = None  # the same in whole numbers

    _at_cap = "the frontier was not proved within about a minute; a longer --time-limit searches for longer"
    with_learnt_layer = True
    _not_in_json = (*RowVerdict._not_in_json, "curve")
    _names = (*RowVerdict._names, "frontier", "intended")

    @property
    def promises_something(self) -> bool:
        return any(corner.concept_accuracy for corner in self.guarantee or ())

    @property
    def severity(self) -> Severity:
        near = self.near_shortcut
        if self.violation or (near and near.harmful and near.extra_errors <= (self.scope.tolerance or 0)):
            return "bad"
        return "caution" if self.warnings else "neutral"

    @property
    def warnings(self) -> list[str]:
        found = []
        if self.scope.free_outputs and self.promises_something:
            found.append(f"Nothing is promised of {listed(self.scope.free_outputs)}, which no row shows.")
        if self.scope.assumptions and not self.violation:
            found.append(f"This assumes that {', and that '.join(each.assumed for each in self.scope.assumptions)}.")
        return found + super().warnings

    def _summary(self) -> Summary:
        if self.status == "intended-invalid" or not self.rows:
            return super()._summary()
        worst = self.frontier[-1] if self.frontier and self.frontier[-1].concept_errors else None
        near, reach = self.near_shortcut, (self.noise or 0) + (self.scope.tolerance or 0)
        sentences, harm, why, remedy = [], list[TextRow](), list[TextRow](), []
        if self.curve and (self.promises_something or self.guarantee_exact):
            sentences.append(sentence(self.curve.in_words(reach)))
            harm = under("guarantee", self.curve.steps_in_words(reach))
        if worst and near and near.harmful and near.extra_errors <= worst.extra_errors:
            sentences.append(f"A mapping that {self.cost_and_harm(near.extra_errors, near.concept_accuracy)}.")
            why = under("this mapping", some(moves(near.changes)) if near.extra_errors >= 0 else [])
        elif worst:
            why = under("worst mapping" if self.optimal else "worst found", some(moves(self._changes(worst))))
        if worst:
            command = f"`repair --tolerance {self.scope.tolerance or 0}`"
            remedy.append(("what to do", f"{command} finds the least supervision that rules out every such mapping"))
        why += self._frontier_rows() if self.optimal else self._found_rows()
        verdict = " ".join(sentences) or self._of_single_mappings()
        return self.with_row_facts(Summary(verdict, harm=harm, cause=why, remedy=remedy, notes=self._assumed()))

    def _of_single_mappings(self) -> str:
        """The verdict where there is no guarantee for models."""
        if self.most_concept_errors is None or not self.concepts or (self.curve and not self.optimal):
            return "Unknown: no guarantee was proved before the work stopped."
        share = percent(Fraction(self.most_concept_errors, self.concepts), ceil)
        wrong = f"more than {share} of the concepts" if self.most_concept_errors else "any concept"
        unproved = ", but no guarantee was proved for a model that misreads some inputs" if self.curve else ""
        return f"No single mapping within the tolerance gets {wrong} wrong{unproved}."

    def _assumed(self) -> list[TextRow]:
        if self.scope.learns_labels:
            lines = [
                "labels come from the best table, and concepts are compared after the best renaming",
                "a model may mix renamings, so with a learnt label layer there is no guarantee for models",
            ]
        elif self.curve is None:
            lines = ["this is about single mappings, and is no guarantee for a model that misreads some inputs"]
        else:
            lines = [
                "the model misreads each input independently, or follows one of several mappings on each example, "
                "chosen by something other than the concepts, or both; it keeps any pins and concept labels"
            ]
            lines += [] if self.guarantee_exact else ["the guarantee is sound, but a stronger one may hold"]
        if self.scope.mappings == "bijective":
            lines.append("the frontier has only one-to-one mappings; --mappings all also lets them merge concepts")
        return under("assumed", lines)

    def _frontier_rows(self) -> list[TextRow]:
        """Words each point by its harm, since the share that it gets right would read as a guarantee."""
        harming = tuple([point for point in self.frontier if point.concept_errors])
        if not harming:
            return [("frontier", "no single mapping within the tolerance gets a concept wrong")]
        steps = [
            f"one that {self.cost_and_harm(each.extra_errors, each.concept_accuracy)}" for each in _spread(harming)
        ]
        more = [f"--json lists all {len(self.frontier):,} points"] if len(steps) < len(harming) else []
        return under("frontier", ["the worst single mappings:", *steps, *more])

    def _found_rows(self) -> list[TextRow]:
        found = tuple([point for point in self.frontier if point.concept_errors])
        if not found and self.most_concept_errors == 0:
            return []
        if not found:
            return [("found", "no mapping with a wrong concept yet, which does not show that there is none")]
        steps = [f"one that {self.cost_and_harm(each.extra_errors, each.concept_accuracy)}" for each in _spread(found)]
        return under("found", ["these mappings were found, and worse ones may exist:", *steps])

    def _changes(self, point: RiskPoint) -> Changes:
        intended = self.intended or {}
        return {name: (intended[name], now) for name, now in point.mapping.items() if now != intended[name]}


def _spread(frontier: tuple[RiskPoint, ...]) -> list[RiskPoint]:
    """A few points, with the first and the last among them."""
    last = len(frontier) - 1
    return [frontier[i] for i in sorted({round(last * step / (_STEPS_SHOWN - 1)) for step in range(_STEPS_SHOWN)})]


def risk(source: Input, **options: Unpack[Options]) -> Risk:
    """Proves how many concepts a model, and a single mapping, can get wrong for each number of wrong labels.

    The frontier reaches as far as `tolerance`, which is 5% of the rows unless the options or the input say otherwise.
    """
    call = Call(_risk, Risk(), source, options)
    call.reading["default_tolerance"] = DEFAULT_TOLERANCE
    return call.wait()


def _risk(valid: ValidMappings, job: Job) -> Risk:
    task = valid.model
    if not isinstance(task, Task):
        raise InputError("`risk` counts the rows of a Task, and this is a Problem", Location(task.source.name))
    if task.source.chance:
        cause = "`risk` counts wrong labels, but here they depend on chance, so even the intended mapping misses some"
        remedy = "use `verify` or `count`, or set each probability that is not neural to 0 or 1"
        raise InputError(f"{cause}; {remedy}", Location(task.source.name))
    from rs_sat.engines.risk.guarantee import Hull, Hulls

    blank = with_totals(Risk(), task)
    if not blank.rows or not task.slots:
        raise InputError("`risk` needs rows with concepts, and there are none; add some", Location(task.source.name))
    # A trace shows a value again and again, so independent misreadings are far from any mixture of mappings.
    has_guarantee = not valid.accepts_renamings and task.traces is None
    lowering, rows, noise = valid.scored, blank.rows, blank.noise or 0
    concepts, tolerance = lowering.rows.concepts, row_totals(task).tolerance
    blank = replace(blank, concepts=concepts, intended=lowering.named(lowering.intended))

    def result(frontier: Frontier) -> Risk:
        points = [point for point in frontier.points if point.extra_errors <= tolerance]
        start_is_proved = frontier.complete or frontier.margin_proved or frontier.bound == 0
        if start_is_proved and (not points or points[0].extra_errors > 0):
            points.insert(0, Point(0, 0, lowering.intended))
        found = [
            RiskPoint(extra, wrong, 1 - (noise + extra) / rows, 1 - wrong / concepts, lowering.named(mapping))
            for extra, wrong, mapping in points
        ]
        optimal = frontier.complete and frontier.margin_proved
        known = replace(
            blank,
            status="answered" if optimal else "unknown",
            optimal=optimal,
            frontier=tuple(found),
            most_concept_errors=frontier.bound,
        )
        return with_frontier(known, valid, frontier)

    def promising(known: Risk, hull: Hull) -> Risk:
        if not has_guarantee:
            return known
        curve = Guarantee(hull.corners, rows, concepts)
        return replace(known, guarantee=curve.as_shares(noise + tolerance), guarantee_exact=hull.exact, curve=curve)

    def so_far(frontier: Frontier) -> None:
        job.known(promising(result(frontier), hulls.from_frontier(frontier)) if has_guarantee else result(frontier))

    job.known(promising(result(Frontier()), Hull(((0, concepts),))))
    hulls = Hulls(task, concepts)
    frontier = valid.frontier(so_far)
    found = result(frontier)
    if has_guarantee:
        job.progress("finding the guarantee")
        found = promising(found, hulls.best(frontier, job, lambda hull: job.known(promising(result(frontier), hull))))
    return found if found.optimal else replace(found, stopped="cap")


def _has_rows(model: Problem | Task) -> bool:
    if not isinstance(model, Task) or model.source.chance:
        return False
    if model.traces is not None:
        return bool(model.traces.listed)
    return (model.counts_rows and model.rows != ()) or model.world_total <= _REPORTED_WORLDS


COMMAND = Command(risk, section=Section("risk", "How wrong the concepts can be", turn=55, applies=_has_rows))
