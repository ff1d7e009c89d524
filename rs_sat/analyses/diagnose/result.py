"""What `diagnose` finds, and how it is put into words."""

from __future__ import annotations

from dataclasses import dataclass
from typing import Any, Literal

from rs_sat.analyses.result import Mapping, Summary, Verdict
from rs_sat.errors import Exit
from rs_sat.lowering.lowering import Changes, Mislabelled
from rs_sat.model.expr import Value
from rs_sat.render.json import changes_as_json
from rs_sat.render.words import (
    amount,
    assignment,
    listed,
    moves,
    some,
    under,
)

_DIAGNOSES = {
    "intended": "The model learnt the intended mapping.",
    "shortcut": "The model learnt a shortcut: a valid mapping that is not the intended one.",
    "invalid": "The model learnt a mapping that is not valid, so it does not fit the training labels.",
    "unknown": "Unknown: the predictions were not fully examined.",
    "intended-invalid": "The intended mapping is invalid.",
}


@dataclass(frozen=True, kw_only=True, repr=False)
class Diagnosis(Verdict):
    """`mapping` gives each output the concept that the model predicts most often. Shares lie between 0 and 1.

    `unexplained` is the share of predictions that `mapping` does not give. `mixture` holds weights and valid mappings
    if the predictions fit those together but no single one; it is empty if not, and None if that is not known yet.
    """

    status: Literal["intended", "shortcut", "invalid", "intended-invalid", "unknown"] = "unknown"
    mapping: Mapping | None = None
    changes: Changes | None = None
    concept_accuracy: float | None = None
    label_accuracy: float | None = None  # None also if the predictions are single concepts, which have no label
    unexplained: float | None = None
    ties: dict[str, tuple[Value, ...]] | None = None
    unseen: tuple[str, ...] = ()
    nearest: Mapping | None = None
    nearest_changes: Changes | None = None  # from the intended mapping
    nearest_unexplained: float | None = None
    mixture: tuple[tuple[float, Mapping], ...] | None = None
    mislabelled: tuple[Mislabelled, ...] | None = None
    mislabelled_worlds: int | None = None  # of all worlds; None if they could not be counted quickly
    label_next: tuple[str, ...] = ()
    advice: tuple[str, ...] = ()

    _counts = ("mislabelled_worlds",)

    def own_json(self) -> dict[str, Any]:
        parts = None if self.mixture is None else [{"weight": w, "mapping": mapping} for w, mapping in self.mixture]
        return super().own_json() | {
            "changes": changes_as_json(self.changes, "learnt"),
            "nearest_changes": changes_as_json(self.nearest_changes, "nearest"),
            "mixture": parts,
        }

    def _settled(self) -> Exit | None:
        return None if self.status == "unknown" else Exit.ANSWERED

    def summary(self) -> Summary:
        verdict, rows = _DIAGNOSES[self.status], under("cause", filter(None, [self.violation]))
        if self.status == "intended" and (self.unseen or self.ties):
            verdict = "The predictions fit the intended mapping, but they do not settle every output."
        if self.mixture:
            rows.append(("majority", verdict))
            verdict = (
                "The model learnt a mixture of valid mappings, which fits the training labels as well as any one does."
            )
            varying = [name for name in self.mixture[0][1] if len({part[name] for _, part in self.mixture}) > 1]
            parts = [
                f"{weight:.0%}: {assignment({name: part[name] for name in varying}, ' -> ')}"
                for weight, part in self.mixture
            ]
            rows += under("mixture", some(parts, 6))
        if self.concept_accuracy is not None:
            labels = "" if self.label_accuracy is None else f", {self.label_accuracy:.1%} of the labels"
            rows.append(("accuracy", f"{self.concept_accuracy:.1%} of the concepts{labels}"))
        rows += under("changes", some(moves(self.changes)))
        if self.unexplained is not None:
            rows.append(("unexplained", f"{self.unexplained:.1%} of the predictions differ from this mapping"))
        rows += under("ties", some([f"{name}: {listed(concepts)}" for name, concepts in (self.ties or {}).items()]))
        if self.unseen:
            rows.append(("unseen", f"{listed(self.unseen)} (no prediction shows these)"))
        if self.status == "invalid" and self.nearest_changes is not None:
            nearest = some(moves(self.nearest_changes)) or ["the intended mapping"]
            rows += under("nearest valid", [*nearest, f"which leaves {self.nearest_unexplained:.1%} unexplained"])
        if self.mislabelled:
            total = (
                "these worlds, among others"
                if self.mislabelled_worlds is None
                else amount(self.mislabelled_worlds, "world")
            )
            examples = [
                f"{assignment(w.world)}: {assignment(w.predicted_label)}, not {assignment(w.label)}"
                for w in self.mislabelled
            ]
            rows += under("mislabels", [total, *examples])
        elif self.mislabelled is not None and self.status == "shortcut":
            rows.append(("mislabels", "no world at all, so more labelled data cannot rule this shortcut out"))
        return verdict, rows + under("label next", some(self.advice, 8))
