"""If a model gets nearly every label right, how wrong can its concepts be?"""

from __future__ import annotations

from dataclasses import dataclass, replace
from fractions import Fraction
from math import ceil, floor
from typing import Literal, Unpack

from rs_sat.analyses.command import Call, Command, Input, Section
from rs_sat.analyses.options import Options
from rs_sat.analyses.result import Mapping, Summary
from rs_sat.analyses.rows import RowVerdict, with_frontier, with_totals
from rs_sat.engines.risk.frontier import Frontier, Point
from rs_sat.engines.valid import ValidMappings
from rs_sat.errors import InputError, Location
from rs_sat.lowering.lowering import Changes
from rs_sat.lowering.tolerance.totals import row_totals
from rs_sat.model.problem import Problem
from rs_sat.model.task import Task
from rs_sat.render.words import TextRow, amount, moves, percent, sentence, some, under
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
    """

    status: Literal["answered", "intended-invalid", "unknown"] = "unknown"
    optimal: bool = False
    frontier: tuple[RiskPoint, ...] = ()
    intended: Mapping | None = None
    concepts: int | None = None
    most_concept_errors: int | None = None

    _at_cap = "the frontier was not proved within about a minute; a longer --time-limit searches for longer"
    with_learnt_layer = True
    _names = (*RowVerdict._names, "frontier", "intended")

    def _summary(self) -> Summary:
        if self.status == "intended-invalid" or not self.rows:
            return super()._summary()
        worst = self.frontier[-1] if self.frontier and self.frontier[-1].concept_errors else None
        near = self.near_shortcut
        harm: list[TextRow] = []
        guarantee = self._guarantee(self.scope.tolerance or 0, self.most_concept_errors)
        if worst and near and near.harmful and near.extra_errors <= worst.extra_errors:
            headline = f"A mapping that {self.cost_and_harm(near.extra_errors, near.concept_accuracy)}."
            harm = under("guarantee", self._guarantees_around(near.extra_errors, guarantee))
            why = under("this mapping", some(moves(near.changes)) if near.extra_errors >= 0 else [])
        elif guarantee:
            headline = sentence(guarantee)
            changes = self._changes(worst) if worst else {}
            why = under("worst mapping" if self.optimal else "worst found", some(moves(changes)))
        else:
            headline = "Unknown: no guarantee was proved before the work stopped."
            why = []
        remedy = []
        if worst:
            command = f"`repair --tolerance {self.scope.tolerance or 0}`"
            remedy.append(("what to do", f"{command} finds the least supervision that rules out every such mapping"))
        notes = [("assumed", "predictions depend on the true concepts alone, and not on what else an image shows")]
        if self.scope.learns_labels:
            notes.append(("", "labels come from the best table, and concepts are compared after the best renaming"))
        if self.scope.mappings == "bijective":
            notes.append(("", "the network learns a one-to-one mapping; --mappings all also lets it merge concepts"))
        why += self._frontier_rows() if self.optimal else self._found_rows()
        return self.with_row_facts(Summary(headline, harm=harm, cause=why, remedy=remedy, notes=notes))

    def _frontier_rows(self) -> list[TextRow]:
        if len(self.frontier) < 2:
            return []
        steps = [
            f"with {percent(point.label_accuracy)} of the labels right, {percent(point.concept_accuracy)} of the "
            f"concepts ({amount(point.extra_errors, 'extra label error')})"
            for point in _spread(self.frontier)
        ]
        more = [f"--json lists all {len(self.frontier):,} points"] if len(steps) < len(self.frontier) else []
        return under("frontier", ["the fewest concepts that a mapping gets right:", *steps, *more])

    def _found_rows(self) -> list[TextRow]:
        """Words each point by its harm, since the share that it gets right would read as a guarantee."""
        found = tuple([point for point in self.frontier if point.concept_errors])
        if not found and self.most_concept_errors == 0:
            return []
        if not found:
            return [("found", "no mapping with a wrong concept yet, which does not show that there is none")]
        steps = [f"one that {self.cost_and_harm(each.extra_errors, each.concept_accuracy)}" for each in _spread(found)]
        return under("found", ["these mappings were found, and worse ones may exist:", *steps])

    def _guarantees_around(self, extra_errors: int, at_tolerance: str | None) -> list[str]:
        """What holds just short of a harmful mapping, and what is left of that at the end of the tolerance."""
        before = [point for point in self.frontier if point.extra_errors < extra_errors]
        if not self.optimal or not before:
            return [at_tolerance or "none was proved before the work stopped"]
        found = [self._guarantee(extra_errors - 1, before[-1].concept_errors)]
        found += [at_tolerance] if self.most_concept_errors != self.concepts else []
        return list(filter(None, found))

    def _guarantee(self, extra_errors: int, concept_errors: int | None) -> str | None:
        """Both shares are rounded to the safe side."""
        if concept_errors is None or not self.rows or not self.concepts:
            return None
        labels = percent(max(1 - Fraction((self.noise or 0) + extra_errors, self.rows), Fraction(0)), ceil)
        if concept_errors >= self.concepts:
            return f"with {labels} of the labels right, every concept may be wrong" if self.optimal else None
        concepts = (
            f"at least {percent(1 - Fraction(concept_errors, self.concepts), floor)}" if concept_errors else "all"
        )
        return f"with {labels} of the labels right, {concepts} of the concepts are right"

    def _changes(self, point: RiskPoint) -> Changes:
        intended = self.intended or {}
        return {name: (intended[name], now) for name, now in point.mapping.items() if now != intended[name]}


def _spread(frontier: tuple[RiskPoint, ...]) -> list[RiskPoint]:
    """A few points, with the first and the last among them."""
    last = len(frontier) - 1
    return [frontier[i] for i in sorted({round(last * step / (_STEPS_SHOWN - 1)) for step in range(_STEPS_SHOWN)})]


def risk(source: Input, **options: Unpack[Options]) -> Risk:
    """Proves how many concepts a mapping can get wrong, for each number of labels that it gets wrong.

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
    blank = with_totals(Risk(), task)
    if not blank.rows or not task.slots:
        raise InputError("`risk` needs rows with concepts, and there are none; add some", Location(task.source.name))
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

    job.known(result(Frontier()))
    found = result(valid.frontier(lambda frontier: job.known(result(frontier))))
    return found if found.optimal else replace(found, stopped="cap")


def _has_rows(model: Problem | Task) -> bool:
    if not isinstance(model, Task) or model.source.chance:
        return False
    return (model.counts_rows and model.rows != ()) or model.world_total <= _REPORTED_WORLDS


COMMAND = Command(risk, section=Section("risk", "How wrong the concepts can be", turn=55, applies=_has_rows))
