"""What `diagnose` finds, and how it is put into words."""

from __future__ import annotations

from dataclasses import dataclass, replace
from math import floor
from typing import Any, Literal

from rs_sat.analyses.result import Mapping, Summary, Verdict
from rs_sat.errors import Exit
from rs_sat.lowering.knowledge import Knowledge
from rs_sat.lowering.lowering import Changes, Mislabelled
from rs_sat.model.expr import Value
from rs_sat.model.task import World
from rs_sat.render.json import changes_as_json
from rs_sat.render.words import (
    TextRow,
    amount,
    assignment,
    listed,
    moves,
    percent,
    rounded,
    some,
    under,
    world,
)

Status = Literal["intended", "renaming", "inconclusive", "shortcut", "invalid", "intended-invalid", "unknown"]
_FEW_ROWS = 20  # a mapping nearly fits if it mislabels at most one training row in so many
_NOTICEABLE = 0.05  # the share of predictions that may differ from the mapping before the headline says so
_TOO_NOISY = 0.2  # past this share, the mapping no longer describes the model well enough to clear it


@dataclass(frozen=True)
class Collision:
    """Two training worlds that get one prediction, and their labels, which no label layer can then both give."""

    worlds: tuple[Mapping, Mapping]
    labels: tuple[Mapping, Mapping]

    @classmethod
    def of(cls, knowledge: Knowledge, first: World, second: World) -> Collision:
        both = Mislabelled.of(knowledge, first, second)
        return cls((both.world, both.predicted), (both.label, both.predicted_label))

    def lines(self) -> list[str]:
        differing = [slot for slot, value in self.worlds[0].items() if value != self.worlds[1][slot]]
        sides = [
            f"{assignment({slot: values[slot] for slot in differing})}, where {world(label)}"
            for values, label in zip(self.worlds, self.labels, strict=True)
        ]
        return ["two training worlds that differ only as follows:", *sides]


@dataclass(frozen=True, kw_only=True, repr=False)
class Diagnosis(Verdict):
    """`mapping` gives each output the concept that the model predicts most often. Shares lie between 0 and 1.

    `unexplained` is the share of predictions that `mapping` does not give. `mixture` holds weights and valid mappings
    if the predictions fit those together but no single one; it is empty if not, and None if that is not known yet.
    A mixture has the status "shortcut", whatever `mapping` is.

    The status is "inconclusive" where `mapping` is harmless, but over 20% of the predictions differ from it, or some
    values of the support are `untested`: no prediction shows them. So it is if the search for a mixture gave up.

    With a learnt label layer, a valid mapping that loses nothing has the status "renaming", and `renaming` holds the
    outputs that it moves. `loses` says what any other one loses. No mixture is sought, and `label_accuracy` is that of
    the best label table for these predictions.
    """

    status: Status = "unknown"
    mapping: Mapping | None = None
    changes: Changes | None = None
    merged: tuple[tuple[str, ...], ...] = ()  # groups of outputs that should differ, and have one concept
    concept_accuracy: float | None = None
    label_accuracy: float | None = None  # None also if the predictions are single concepts, which have no label
    test_accuracy: float | None = None  # of `mapping`, on the labelled test worlds
    unexplained: float | None = None
    confusion: dict[str, dict[Value, float]] | None = None  # for each output that is seen, the share of each concept
    ties: dict[str, tuple[Value, ...]] | None = None
    unseen: tuple[str, ...] = ()
    untested: tuple[str, ...] = ()
    nearest: Mapping | None = None
    nearest_changes: Changes | None = None  # from the intended mapping
    nearest_unexplained: float | None = None
    mixture: tuple[tuple[float, Mapping], ...] | None = None
    mislabelled: tuple[Mislabelled, ...] | None = None
    mislabelled_worlds: int | None = None  # of all worlds; None if they could not be counted quickly
    training_rows: int | None = None
    mislabelled_rows: int | None = None  # of the training rows, each as often as it occurs
    mislabelled_unseen: int | None = None  # of the worlds outside the support
    repair: tuple[str, ...] | None = None  # the pins of a minimum repair; None if they were not sought or not found
    label_next: tuple[str, ...] = ()
    advice: tuple[str, ...] = ()
    renaming: Mapping | None = None
    loses: tuple[str, ...] | None = None  # None if the label layer is given
    collision: Collision | None = None
    extra_errors: int | None = None  # under a learnt layer with a tolerance: of the best label table for `mapping`

    with_learnt_layer = with_test = True
    _not_in_json = (*Verdict._not_in_json, "confusion")
    _counts = ("mislabelled_worlds", "training_rows", "mislabelled_rows", "mislabelled_unseen")

    def unless_inconclusive(self) -> Diagnosis:
        """Takes back a status that clears the model, if the predictions are too noisy or too few to bear it out."""
        if self.status in ("intended", "renaming") and (self._too_noisy or self.untested):
            return replace(self, status="inconclusive")
        return self

    @property
    def _too_noisy(self) -> bool:
        return round(self.unexplained or 0, 12) > _TOO_NOISY

    def own_json(self) -> dict[str, Any]:
        parts = None if self.mixture is None else [{"weight": w, "mapping": mapping} for w, mapping in self.mixture]
        return super().own_json() | {
            "changes": changes_as_json(self.changes, "learnt"),
            "nearest_changes": changes_as_json(self.nearest_changes, "nearest"),
            "mixture": parts,
        }

    _names = ("mapping", "changes", "mixture", "merged", "ties", "untested", "unseen", "nearest_changes", "repair")

    def _settled(self) -> Exit | None:
        return None if self.status == "unknown" else Exit.ANSWERED

    def _summary(self) -> Summary:
        rows = under("cause", filter(None, [self.violation]))
        if self.concept_accuracy is not None:
            labels = "" if self.label_accuracy is None else f", {percent(self.label_accuracy)} of the labels"
            labels += " with the best label layer for these predictions" if labels and self.loses is not None else ""
            undone = " before the renaming is undone" if self.renaming else ""
            rows.append(("accuracy", f"{percent(self.concept_accuracy)} of the concepts{undone}{labels}"))
        if self.test_accuracy is not None:
            rows.append(("on the test", f"this mapping gets {percent(self.test_accuracy, floor)} of the labels right"))
        elif self.scope.test and self.mapping is not None:
            rows.append(("on the test", "not known: it has values that no prediction shows, or too many worlds"))
        rows += under("loses", some(self.loses or ()))
        rows += under("confuses", self.collision.lines() if self.collision else ())
        if self.extra_errors is not None:
            more = f"{self.extra_errors:,} more than on the true concepts"
            rows.append(("best layer", f"on this mapping it mislabels {self._training_mistakes()}, {more}"))
        harm, cause, remedy = self._mistake_rows(), self._mapping_rows(), self._advice_rows()
        return Summary(self._headline(), rows, harm=harm, cause=cause, remedy=remedy)

    def _headline(self) -> str:
        if self.status == "unknown" and self.mapping is not None:
            return "Unknown: the model's commonest answers are the intended mapping, but a mixture is not ruled out."
        if self.status == "unknown":
            return "Unknown: the predictions were not fully examined."
        if self.status == "intended-invalid":
            return "The intended mapping is invalid."
        if self.mixture:
            return (
                "The model learnt a shortcut: a mixture of valid mappings, which fits the labels as well as each does."
            )
        if self.status == "inconclusive":
            return f"Inconclusive: {self._doubts()}."
        if self.collision:
            return "The model merges worlds of different labels, so no label layer can fit the training data."
        if (self.extra_errors or 0) > (self.scope.tolerance or 0):
            cost = f"gets {amount(self.extra_errors or 0, 'more row')} wrong, which is beyond the tolerance"
            return f"The model merges worlds of different labels, so that even the best label layer {cost}."
        if self.status == "invalid":
            learnt = "merged values, and sits in a mapping" if self.merged else "learnt a mapping"
            if self.loses is None and (self.mislabelled_rows or 0) > (self.scope.tolerance or 0):
                return f"The model {learnt} that is not valid: it mislabels {self._training_mistakes()}."
            if self.mislabelled_rows is not None or self.loses is not None:
                cause = "a concept label or a constraint of the input"
                cause = (
                    f"is not one-to-one, or breaks {cause}" if self.scope.mappings == "bijective" else f"breaks {cause}"
                )
                return f"The model {learnt} that is not valid: it fits the training labels, but {cause}."
            return f"The model {learnt} that is not valid."
        if (self.unexplained or 0) > _NOTICEABLE:
            found = {"shortcut": "a shortcut", "renaming": "a renaming"}.get(self.status, "the intended mapping")
            share = percent(self.unexplained or 0)
            return f"The model's commonest answers are {found}, but {share} of its predictions differ."
        if self.status == "renaming":
            if self.unseen or self.ties:
                return "The predictions fit a harmless renaming, but they do not settle every output."
            return "The model learnt a harmless renaming: it loses no concept, and only gives some other names."
        if self.status == "shortcut" and self.loses:
            fit = self.scope.fit_in_words
            return f"The model learnt a shortcut: it has lost concepts, and a label layer can still {fit}."
        if self.status == "shortcut":
            return "The model learnt a shortcut: a valid mapping that is not the intended one."
        if self.unseen or self.ties:
            return "The predictions fit the intended mapping, but they do not settle every output."
        return "The model learnt the intended mapping."

    def _doubts(self) -> str:
        found = "a renaming" if self.renaming else "the intended mapping"
        doubts = [f"{percent(self.unexplained or 0)} of its predictions differ"] if self._too_noisy else []
        if self.untested:
            doubts.append("the predictions do not show every value that training does")
        doubt = ", and ".join(doubts) or "a mixture with shortcuts is not ruled out"
        return f"the model's commonest answers fit {found}, but {doubt}"

    def _training_mistakes(self) -> str:
        wrong = self.mislabelled_rows or 0
        if self.training_rows is None:
            return amount(wrong, "training row")
        return f"{rounded(wrong)} of {amount(self.training_rows, 'training row')}"

    def _mapping_rows(self) -> list[TextRow]:
        rows, mapping = [], self.mapping or {}
        if self.mixture:
            varying = [name for name in self.mixture[0][1] if len({part[name] for _, part in self.mixture}) > 1]
            parts = [
                f"{percent(weight)}: {assignment({name: part[name] for name in varying}, ' -> ')}"
                for weight, part in self.mixture
            ]
            rows += under("mixture", some(parts, 6))
            rows += under("majority", some(moves(self.changes)) or ["the intended mapping"])
        else:
            rows += under("renaming" if self.renaming else "changes", some(moves(self.changes)))
        if not self.loses:
            rows += under("merged", some([f"{listed(names)} -> {mapping[names[0]]}" for names in self.merged]))
        if self.unexplained is not None:
            rows.append(("unexplained", f"{percent(self.unexplained)} of the predictions differ from this mapping"))
        rows += under("ties", some([f"{name}: {listed(concepts)}" for name, concepts in (self.ties or {}).items()]))
        if self.status == "inconclusive" and self.untested:
            rows.append(("untested", f"{listed(self.untested)} (training shows these, and no prediction does)"))
        elif self.unseen:
            rows.append(("unseen", f"{listed(self.unseen)} (no prediction shows these)"))
        if self.status == "invalid" and self.nearest_changes is not None:
            nearest = some(moves(self.nearest_changes)) or ["the intended mapping"]
            left = percent(self.nearest_unexplained or 0)
            rows += under("nearest valid", [*nearest, f"which leaves {left} unexplained"])
        return rows

    def _mistake_rows(self) -> list[TextRow]:
        if self.mixture or self.mislabelled is None:  # the mistakes are those of the majority alone
            return []
        if not self.mislabelled:
            remark = "no world at all, so more labelled data cannot rule this shortcut out"
            return [("mislabels", remark)] if self.status == "shortcut" else []
        totals = [] if self.mislabelled_rows is None else [self._training_mistakes()]
        if self.mislabelled_unseen:
            totals.append(f"{amount(self.mislabelled_unseen, 'world')} that training never shows")
        examples = [
            f"{world(w.world)}: it answers {world(w.predicted_label)} in place of {world(w.label)}"
            for w in self.mislabelled
        ]
        rows = under("mislabels", [", and ".join(totals) or "these worlds, among others", *examples])
        if self._nearly_fits():
            remark = f"training may not notice so few rows; --tolerance {self.mislabelled_rows} allows for them"
            rows.append(("nearly fits", remark))
        return rows

    def _nearly_fits(self) -> bool:
        few = (self.training_rows or 0) // _FEW_ROWS
        return self.status == "invalid" and (self.scope.tolerance or 0) < (self.mislabelled_rows or 0) <= few

    def _advice_rows(self) -> list[TextRow]:
        if self.status == "inconclusive":
            steps = ["add predictions for examples of the untested values"] if self.untested else []
            if self._too_noisy:
                steps.append("check that true and predicted values line up, or train for longer and diagnose again")
            return under("what to do", steps or ["train for longer, until the predictions vary less"])
        rows = under("label next", some(self.advice, 8))
        if self.renaming:
            return [*rows, ("what to do", "undo the renaming before you read the concepts or intervene on them")]
        if self.loses:
            others = "" if self.repair is None else f"; `repair` labels {amount(len(self.repair), 'output')} in all"
            return [*rows, ("why", f"labels for these keep apart what this model merged{others}")]
        if self.repair is None:
            return rows
        if self.status == "shortcut":
            reason = "this is a minimum repair, the least that can work; `repair --budget N` plans more labels"
        elif self._nearly_fits():
            reason = "these cover what the model gets wrong; with that tolerance, a minimum repair may need fewer"
        else:
            reason = "training is stuck in a mapping that the input already rules out, so label what it gets wrong"
            if self.repair:
                reason += f", after the minimum repair ({listed(self.repair)})"
        return [*rows, ("why", reason)]
