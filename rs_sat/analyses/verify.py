"""Is there a shortcut? (Takemura, Algorithm 1.) If so: one close to the intended mapping, and what it gets wrong."""

from __future__ import annotations

from contextlib import suppress
from dataclasses import dataclass, replace
from math import floor
from typing import Any, Unpack

from rs_sat.analyses.command import Call, Command, Input, Section
from rs_sat.analyses.earned import Judgement
from rs_sat.analyses.margin import with_quick_margin
from rs_sat.analyses.options import Options
from rs_sat.analyses.result import TO_REPAIR, Mapping, Status, Summary
from rs_sat.analyses.status import status_of_search, status_without_harm
from rs_sat.engines.valid import ValidMappings
from rs_sat.errors import Declined, Exit
from rs_sat.lowering.lowering import Changes, Lowering, Mislabelled
from rs_sat.model.problem import Assignment
from rs_sat.model.task import Task
from rs_sat.render.json import changes_as_json
from rs_sat.render.words import amount, moves, percent, some, under, world
from rs_sat.runtime.job import Job


@dataclass(frozen=True, kw_only=True, repr=False)
class Verification(Judgement):
    """`changes` holds the intended and the witness's concept for each output where they differ.

    Under `joint` with a large support, `witness` names only the worlds that move.
    `unseen` tells whether any shortcut mislabels a world, which without a tolerance is one outside the support. If so
    the witness does. It is None if that is not known. With a test, the witness is harmful, and `test_accuracy` is the
    least share of the test rows that a valid mapping labels rightly, if that was proved.
    """

    status: Status = "unknown"
    witness: Mapping | None = None
    changes: Changes | None = None
    unseen: bool | None = None
    mislabelled: Mislabelled | None = None
    test_accuracy: float | None = None
    loses: tuple[str, ...] = ()  # with a learnt label layer, what the witness loses

    with_learnt_layer = with_test = True
    _names = (*Judgement._names, "changes")

    def _summary(self) -> Summary:
        if self.status != "shortcuts" or not self.changes:
            return self.with_row_facts(self.status_in_words())
        mild = "this shortcut was chosen to be close to the intended mapping, so others may be worse; see `analyse`"
        harm = [self.harm_in_words(), ("", mild)]
        if self.test_accuracy is not None:
            harm[1] = (
                "",
                f"the worst valid mapping gets {percent(self.test_accuracy, floor)} of the test labels right",
            )
        rows = under("changes", some(moves(self.changes))) + under("loses", some(self.loses))
        if self.changes.keys() <= {*self.scope.free_outputs}:
            rows.append(("why", "training never shows these values, so nothing tells the model what they mean"))
        wrong = self.mislabelled
        if wrong:
            rows.append(("mislabels", f"{self.wrong_world_in_words()}, where {world(wrong.label)}"))
            rows.append(("", f"it predicts {{{world(wrong.predicted)}}}, where {world(wrong.predicted_label)}"))
        elif self.unseen is False:
            rows.append(
                ("mislabels", "no world at all, nor does any other shortcut, so more labelled data cannot help")
            )
        outputs = amount(len(self.changes), "output")
        shortcut = "harmful shortcut" if self.scope.test else "shortcut"
        headline = f"There is a {shortcut}: this valid mapping differs from the intended one at {outputs}."
        return self.with_row_facts(Summary(headline, harm=harm, cause=rows, remedy=[TO_REPAIR]))

    def wrong_world_in_words(self) -> str:
        """Without a tolerance, a valid mapping can mislabel only a world that training does not show."""
        assert self.mislabelled is not None
        kind = "test " if self.scope.test else "unseen " if self.scope.tolerance is None else ""
        return f"the {kind}{self.mislabelled.noun} {{{world(self.mislabelled.world)}}}"

    def own_json(self) -> dict[str, Any]:
        return super().own_json() | {"changes": changes_as_json(self.changes, "witness")}

    def _settled(self) -> Exit | None:
        if self.status in ("shortcuts", "near-shortcut", "depends"):
            return Exit.SHORTCUT
        return Exit.ANSWERED if self.status in ("shortcut-free", "harmless") else None


def verify(source: Input, **options: Unpack[Options]) -> Verification:
    """Decides whether there is a shortcut, and if so gives one that is close to the intended mapping."""
    return Call(_verify, Verification(), source, options).wait()


def _verify(valid: ValidMappings, job: Job) -> Verification:
    return with_quick_margin(_verdict(valid, job), valid, job)


def _verdict(valid: ValidMappings, job: Job) -> Verification:
    job.progress("looking for a shortcut")
    found = valid.find_shortcut()
    if found is None:
        return Verification(status=status_without_harm(valid), test_accuracy=None if valid.untested is valid else 1)
    lowering = found.lowering
    job.known(_with_witness(valid, lowering, found.mapping))
    job.progress("moving the shortcut closer to the intended mapping")
    witness = found.closest()
    result = _with_witness(valid, lowering, witness)
    if valid.untested.shows_no_margin(lowering, witness):
        result = replace(result, margin=0)
    job.known(result)
    if valid.untested is not valid:
        return _with_harm_to_test(result, valid, witness, job)
    if not lowering.predicts_unseen_worlds:
        return result
    job.progress("looking for a world that the shortcut mislabels")
    with suppress(Declined):  # an opaque label may have too many worlds to tell
        wrong = lowering.any_mistake(witness)
        if wrong is not None:
            return replace(result, unseen=True, mislabelled=wrong)
        return _with_any_harm(result, valid, lowering, job)
    return result


def _with_any_harm(result: Verification, valid: ValidMappings, lowering: Lowering, job: Job) -> Verification:
    """This witness mislabels no world, so it gives way to any shortcut that does."""
    from rs_sat.analyses.harm import harm_on_any_world

    assert isinstance(valid.model, Task)
    harm = harm_on_any_world(valid.model, job)
    if not harm:
        return result if harm is None else replace(result, unseen=False)
    mapping, wrong = harm
    return replace(_with_witness(valid, lowering, mapping), margin=result.margin, unseen=True, mislabelled=wrong)


def _with_harm_to_test(result: Verification, valid: ValidMappings, witness: Assignment, job: Job) -> Verification:
    from rs_sat.analyses.harm import least_test_accuracy
    from rs_sat.engines.kinds.tested import TestedMappings

    assert isinstance(valid, TestedMappings)
    result = replace(result, mislabelled=valid.harmless.mistake(witness))
    job.known(result)
    job.progress("finding the least test accuracy")
    return replace(result, test_accuracy=least_test_accuracy(valid, witness, job))


def _with_witness(valid: ValidMappings, lowering: Lowering, mapping: Assignment) -> Verification:
    return Verification(
        status=status_of_search(found_shortcut=True),
        witness=lowering.witness(mapping),
        changes=lowering.changes(mapping),
        loses=valid.losses(mapping),
    )


COMMAND = Command(verify, section=Section("verdict", "Example shortcuts", turn=20, with_test=True))
