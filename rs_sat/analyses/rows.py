"""What the counts and labels of a table add to a verdict: its margin, the rows that it rests on, and suspect rows."""

from __future__ import annotations

from dataclasses import dataclass, replace
from heapq import nlargest, nsmallest
from math import ceil
from operator import itemgetter
from typing import TYPE_CHECKING, Any, ClassVar, TypeVar

from rs_sat import definitions
from rs_sat.analyses.result import Summary, Verdict
from rs_sat.engines.valid import ValidMappings
from rs_sat.lowering.knowledge import Knowledge
from rs_sat.lowering.lowering import Changes
from rs_sat.lowering.tolerance.totals import harmful_share, outvoted_rows, row_totals
from rs_sat.model.classes import class_named
from rs_sat.model.evaluate import Evaluator
from rs_sat.model.expr import Value
from rs_sat.model.lengths import by_name
from rs_sat.model.task import Task
from rs_sat.render.json import changes_as_json
from rs_sat.render.words import TextRow, amount, assignment, moves, percent, some, under, world

if TYPE_CHECKING:
    from rs_sat.engines.risk.frontier import Frontier

_MOST_KEPT = 1000  # suspect rows and rare worlds in a result
_MOST_SHOWN = 5  # of those, in the text


@dataclass(frozen=True)
class SuspectRow:
    """`count` rows whose labels contradict the knowledge. `row` is the first among the data rows, counted from 0."""

    row: int | None
    count: int
    world: dict[str, Value]
    label: dict[str, Value]
    expected: dict[str, Value]  # empty if the knowledge gives the world no label

    def expected_in_words(self) -> str:
        return f"not {', '.join(map(str, self.expected.values()))}" if self.expected else "but the rules give none"


@dataclass(frozen=True)
class RareWorld:
    """A world whose `count` rows speak against a near-shortcut. In a class table, it has a `class_name`."""

    world: dict[str, Value]
    count: int
    class_name: Value | None = None

    def in_words(self) -> str:
        which = world(self.world) if self.class_name is None else f"the class {self.class_name}"
        return f"{which} ({amount(self.count, 'row')})"


@dataclass(frozen=True)
class NearShortcut:
    """A mapping that gets concepts wrong and few more labels than the intended one. Only `given_up` rules it out."""

    extra_errors: int
    concept_errors: int
    concept_accuracy: float
    changes: Changes
    given_up: tuple[RareWorld, ...]

    @property
    def harmful(self) -> bool:
        return self.concept_accuracy <= 1 - definitions.HARMFUL_SHARE


@dataclass(frozen=True, kw_only=True, repr=False)
class RowVerdict(Verdict):
    """`rows` and `noise` count all rows and those with a wrong label, each taken `count` times.

    `margin` is the fewest extra label errors of any mapping that gets a concept wrong, if that is proved.
    `near_shortcut` is the first harmful mapping found, or else the one with the fewest extra errors.
    """

    rows: int | None = None
    noise: int | None = None
    margin: int | None = None
    margin_unknown: bool = False  # whether the search for near-shortcuts and the margin ran out of steps
    margin_above: int | None = None  # if it did, a number of rows that the margin is proved to exceed
    near_shortcut: NearShortcut | None = None
    suspect_rows: tuple[SuspectRow, ...] = ()
    why_no_margin: str | None = None  # why the margin could not be sought at all
    near_undecided: bool = False  # whether that search neither found a near-shortcut nor ruled them out

    _names: ClassVar[tuple[str, ...]] = ("near_shortcut",)
    _not_in_json: ClassVar[tuple[str, ...]] = ("why_no_margin", "near_undecided")

    def own_json(self) -> dict[str, Any]:
        found = super().own_json()
        if near := self.near_shortcut:
            found["near_shortcut"]["changes"] = changes_as_json(near.changes, "predicted")
        return found

    def cost_and_harm(self, extra_errors: int, concept_accuracy: float) -> str:
        """Completes "a mapping that ..."."""
        labels = f"gets {(self.noise or 0) + extra_errors:,} of {self.rows or 0:,} labels wrong"
        if self.noise:
            more = f"{extra_errors:,} more" if extra_errors >= 0 else f"{-extra_errors:,} fewer"
            labels += f", {more} than the intended one," if extra_errors else ", as many as the intended one,"
        concepts = f"{percent(1 - concept_accuracy, ceil)} of the concepts" if concept_accuracy else "every concept"
        return f"{labels} gets {concepts} wrong"

    @property
    def fits_worse(self) -> bool:
        """Whether the intended mapping is known to fit the table worse than some other."""
        return self.near_shortcut is not None and self.near_shortcut.extra_errors < 0

    @property
    def fragile(self) -> bool:
        """Whether the input is shortcut-free, and yet a harmful mapping gets nearly as many labels right."""
        near = self.near_shortcut
        if not self.only_intended or near is None:
            return False
        return near.harmful and near.extra_errors <= definitions.FRAGILE_SHARE * (self.rows or 0)

    @property
    def warnings(self) -> list[str]:
        near, found = self.near_shortcut, []
        if near and self.fits_worse:
            fewer = amount(-near.extra_errors, "fewer label")
            found.append(f"Warning: another mapping fits the table better than the intended one, with {fewer} wrong.")
        elif near and self.fragile and self.status != "near-shortcut":
            found.append(f"Warning: a mapping that {self.cost_and_harm(near.extra_errors, near.concept_accuracy)}.")
        if self.only_intended and not self.fragile and (self.near_undecided or self.why_no_margin):
            found.append("Near-shortcuts were not ruled out.")
        return found + super().warnings

    def with_row_facts(self, summary: Summary) -> Summary:
        """Adds what the rows of a table show."""
        near = self.near_shortcut
        summary = summary.plus(table=under("margin", filter(None, [self._margin_in_words()])))
        if near and self.fits_worse:
            check = "the rules or the concept columns are likely wrong; this is the better mapping:"
            summary = summary.plus(alarms=under("check", [check, *some(moves(near.changes))]))
            summary = replace(summary, remedy=())  # No repair mends wrong rules.
        elif near and self.only_intended:
            if self.fragile:
                repair = "`repair`" if self.status == "near-shortcut" else "`repair --tolerance 1%`"
                advice = ("advice", f"training may well take it; see `risk`, and {repair}")
                summary = summary.plus(alarms=under("near-shortcut", some(moves(near.changes))), remedy=[advice])
            summary = summary.plus(table=self._rests_on(near))
        return summary.plus(table=self.suspects_in_words())

    def _rests_on(self, near: NearShortcut) -> list[TextRow]:
        is_close = near.extra_errors <= definitions.FRAGILE_SHARE * (self.rows or 0)
        if not near.given_up or not (is_close or len(near.given_up) <= _MOST_SHOWN):
            return []
        check = "only these rows rule out a near-shortcut, so check their concepts:"
        return under("rests on", [check, *some([each.in_words() for each in near.given_up], _MOST_SHOWN)])

    def _margin_in_words(self) -> str | None:
        if self.margin is not None and (self.margin or self.only_intended):
            meaning = "any mapping with a wrong concept mislabels at least this many more than the intended one"
            if self.margin <= 0:
                fit = "more labels right than" if self.margin else "as many labels right as"
                meaning = f"a mapping with wrong concepts gets {fit} the intended one"
            unsure = "; the search for a harmful one ran out of steps, so a warning may be missing"
            return f"{self.margin:,} of {amount(self.rows or 0, 'row')} ({meaning}){unsure * self.near_undecided}"
        missing = self.missing_margin_in_words()
        if missing is None:
            return None
        remedy = "; `risk` searches for longer" if self.margin_unknown else ""
        return f"{missing} (the margin is how few wrong labels let a model get concepts wrong){remedy}"

    def missing_margin_in_words(self) -> str | None:
        """Why there is no exact margin, and whether a warning can have been missed for that reason."""
        if self.margin_above is not None:
            rows = f"{self.margin_above:,} of {amount(self.rows or 0, 'row')}"
            return f"more than {rows}, so no warning is due, but the search for the exact figure ran out of steps"
        if self.margin_unknown and not self.near_undecided:
            return "the search for it ran out of steps, but no warning is missing"
        cause = "the search for it ran out of steps" if self.margin_unknown else self.why_no_margin
        return cause and f"{cause}, so a warning may be missing"

    def suspects_in_words(self) -> list[TextRow]:
        if not self.suspect_rows:
            return []
        commonest = nlargest(_MOST_SHOWN, self.suspect_rows, key=lambda each: each.count)
        lines = [
            f"{world(each.world)} has {assignment(each.label)}, {each.expected_in_words()} "
            f"({amount(each.count, 'row')}{'' if each.row is None else f', first at position {each.row}'})"
            for each in commonest
        ]
        fault = "contradict the knowledge"
        if self.scope.learns_labels:
            fault = "have other labels than the commonest for their concepts"
        share = f"{self.noise or 0:,} of {self.rows or 0:,} rows {fault} (positions count from 0):"
        more = ["--json lists more"] if len(self.suspect_rows) > _MOST_SHOWN else []
        return under("suspect rows", [share, *lines, *more])


V = TypeVar("V", bound=RowVerdict)


def with_totals(result: V, task: Task) -> V:
    """Adds the numbers of rows, and the rows that the intended mapping gets wrong."""
    totals = row_totals(task)
    suspects = _outvoted(task) if task.label_layer == "learnt" else _contradicting(task)
    return replace(result, rows=totals.rows, noise=totals.noise, suspect_rows=tuple(suspects))


def _outvoted(task: Task) -> list[SuspectRow]:
    """A learnt layer follows most rows of a world, whatever the knowledge says."""
    table, knowledge, names = task.table, Knowledge(task), [label.name for label in task.labels]
    suspects = []
    for (true, labels, best), count in nlargest(_MOST_KEPT, outvoted_rows(task).items(), key=itemgetter(1)):
        observed = tuple([(i, y) for i, y in enumerate(labels) if y is not None and y != knowledge.demand(true)[i]])
        differing = [(name, y, z) for name, y, z in zip(names, labels, best, strict=True) if y != z]
        suspects.append(
            SuspectRow(
                table.wrong_positions.get((true, observed)),
                count,
                by_name(task.slots, true),
                {name: y for name, y, _ in differing if y is not None},
                {name: z for name, y, z in differing if y is not None and z is not None},
            )
        )
    return suspects


def _contradicting(task: Task) -> list[SuspectRow]:
    table, knowledge = task.table, Knowledge(task)
    names = [label.name for label in task.labels]
    has_label, suspects = Evaluator([task.has_label]), []
    for true, observed in nsmallest(_MOST_KEPT, table.wrong, key=lambda key: table.wrong_positions.get(key, 0)):
        right = knowledge.label(true)
        suspects.append(
            SuspectRow(
                table.wrong_positions.get((true, observed)),
                table.wrong[true, observed],
                by_name(task.slots, true),
                {names[label]: value for label, value in observed},
                {names[label]: right[label] for label, _ in observed} if has_label(true)[0] else {},
            )
        )
    return suspects


def with_frontier(result: V, valid: ValidMappings, frontier: Frontier) -> V:
    """Adds the margin, if it is proved, and the near-shortcut that matters most."""
    if not frontier.points:
        return result
    lowering, task, first = valid.scored, valid.model, frontier.points[0]
    assert isinstance(task, Task)
    concepts = lowering.rows.concepts
    least = harmful_share() * concepts
    harmful = [point for point in frontier.points if point.concept_errors >= least]
    point = harmful[0] if harmful and first.extra_errors >= 0 else first
    given_up = lowering.given_up(point.mapping)[:_MOST_KEPT]
    near = NearShortcut(
        point.extra_errors,
        point.concept_errors,
        1 - point.concept_errors / concepts,
        lowering.changes(point.mapping),
        tuple([RareWorld(by_name(task.slots, rare), count, class_named(task, rare)) for rare, count in given_up]),
    )
    if frontier.margin_proved:
        result = replace(result, margin=first.extra_errors, margin_unknown=False)
    return replace(result, near_shortcut=near)
