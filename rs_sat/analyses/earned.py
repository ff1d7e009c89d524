"""An answer has to earn "shortcut-free": no near-shortcut is found, and no other reading has a shortcut."""

from __future__ import annotations

from dataclasses import dataclass, replace
from typing import Any, Self, TypeVar

from rs_sat.analyses.margin import with_quick_margin
from rs_sat.analyses.other_readings import Doubt, doubts_about, unexamined
from rs_sat.analyses.result import Scope, Summary
from rs_sat.analyses.rows import RowVerdict
from rs_sat.engines.valid import ValidMappings
from rs_sat.model.task import Task
from rs_sat.render.words import TextRow
from rs_sat.runtime.job import Job

_TO_EARN = ("shortcut-free", "harmless")


@dataclass(frozen=True, kw_only=True, repr=False)
class Judgement(RowVerdict):
    """An answer whose status says whether there are shortcuts. `open` lists the assumptions that the status depends on.

    An analysis only finds out whether the input, as it was read, has a shortcut. `earned` does the rest.
    """

    open: tuple[Doubt, ...] = ()
    examined: bool = False  # whether `earned` has seen it
    nearly_harmful: bool = False  # whether a mapping that is nearly valid may be harmful, though no valid one is

    _not_in_json = (*RowVerdict._not_in_json, "examined", "nearly_harmful")

    def judged(self, doubts: tuple[Doubt, ...]) -> Self:
        """A tolerance asks the narrower question, so under one a near-shortcut is only a warning."""
        status = "depends" if doubts else "harmless" if self.status == "harmless" else "shortcut-free"
        if self.fragile and self.scope.tolerance is None:
            status = "near-shortcut"
        return replace(self, status=status, open=doubts, examined=True)

    def within(self, scope: Scope) -> Self:
        """If a limit came before the answer was examined, nothing that was left open is taken as settled."""
        result = super().within(scope)
        if result.status not in _TO_EARN:
            return result
        if result.examined:
            return result.judged(result.open)
        if result.status == "harmless":
            result = replace(result, nearly_harmful=scope.has_rows)
        elif result.rows is None and scope.has_rows:
            result = replace(result, margin_unknown=True, near_undecided=True)
        return result.judged(unexamined(scope.assumptions))

    def status_in_words(self) -> Summary:
        """The words for the status, before the rows of a table add theirs."""
        near = self.near_shortcut
        if self.status == "near-shortcut" and near:
            headline = f"Near-shortcut: a mapping that {self.cost_and_harm(near.extra_errors, near.concept_accuracy)}."
            strictly = "no shortcut gets every single label right; --tolerance 0 asks only that"
            return Summary(headline, [("strictly", strictly), *[row for doubt in self.open for row in doubt.rows()]])
        if self.status == "depends":
            assumed = ", and if ".join(doubt.assumed for doubt in self.open)
            settle = "; also ".join(doubt.settle for doubt in self.open)
            shortcut = "harmful shortcut" if self.scope.test else "shortcut"
            headline = f"It depends: there is no {shortcut} if {assumed}. To settle that, {settle}."
            return Summary(headline, [("otherwise", f"it may be that {doubt.otherwise}") for doubt in self.open])
        return super()._summary()

    @property
    def warnings(self) -> list[str]:
        near = (
            "Warning: a mapping that gets at most 1% of the training labels wrong may be harmful; try --tolerance 1%."
        )
        return [near] * self.nearly_harmful + super().warnings

    @property
    def memorises(self) -> bool:
        """Whether the label layer is learnt and nearly every row is unique, so that its table only memorises them."""
        return self.scope.memorised is not None

    def own_json(self) -> dict[str, Any]:
        return super().own_json() | {"memorises": self.memorises}

    def _summary(self) -> Summary:
        words = self.status_in_words()
        return self.with_row_facts(words) if self.only_intended else words

    def about(self) -> list[TextRow]:
        all_named = len(self.open) == len(self.scope.assumptions)
        return replace(self.scope, assumptions=()).rows() if all_named else self.scope.rows()


J = TypeVar("J", bound=Judgement)


def earned(result: J, valid: ValidMappings, job: Job) -> J:
    """Looks for what speaks against "shortcut-free". `Judgement.within` then gives the final status."""
    if result.status not in _TO_EARN or result.examined:
        return result
    job.known(result)
    if result.status == "harmless" and isinstance(valid.model, Task):
        from rs_sat.analyses.harm import may_be_nearly_harmful

        result = replace(result, nearly_harmful=may_be_nearly_harmful(valid.model, job))
    else:
        result = with_quick_margin(result, valid.untested, job)
    job.known(result)
    result = replace(result, open=doubts_about(valid.model, job), examined=True)
    job.known(result)
    return result
