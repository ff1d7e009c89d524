"""In plain words, what a learnt label layer needs of the slots."""

from __future__ import annotations

from collections.abc import Iterator
from typing import TYPE_CHECKING

from rs_sat.render.words import TextRow, amount, listed, under

if TYPE_CHECKING:
    from rs_sat.analyses.measures.result import Analysis

# Why no slot is needed, what happens without a slot that is, and what the fewest slots achieve.
_STRICT = (
    "no two training worlds have different labels",
    "two training worlds of different labels look alike",
    "tell apart every two training worlds of different labels",
)
_TOLERANT = (
    "always giving the commonest label is within the tolerance",
    "the best label table gets more rows wrong than the tolerance allows",
    "let a label table stay within the tolerance",
)


def slot_headline(result: Analysis) -> str | None:
    """None unless a model can lose the slots that the layer does not need."""
    if result.fewest_slots is None or not result.others_can_be_lost or result.status != "shortcuts":
        return None
    kept, total = len(result.fewest_slots), len(result.slots)
    if kept == total:
        return None
    if result.memorises and kept:
        return f"A learnt label layer can fit the rows with {kept:,} of the {amount(total, 'slot')}, and lose the rest."
    needs = "none" if not kept else f"only {kept:,}" if result.fewest_slots_optimal else f"at most {kept:,}"
    lost = f"the other {total - kept:,}" if kept else "them all"
    return f"A learnt label layer needs {needs} of the {amount(total, 'slot')}, so a model may lose {lost}."


def slot_rows(result: Analysis) -> Iterator[TextRow]:
    kept = result.fewest_slots
    if kept is not None:
        yield from under("fewest slots", _fewest(result, kept))
    if needed := result.needed_slots:
        which = "every slot" if len(needed) == len(result.slots) else listed(needed)
        partly = ", though some merge values" if result.status == "shortcuts" and which == "every slot" else ""
        yield "needed slots", f"{which}: no valid mapping loses one of these altogether{partly}"
    elif needed is not None and result.memorises:
        yield "needed slots", "none is shown to be: that a slot helps to memorise the rows does not make it needed"
    elif needed is not None:
        fit = result.scope.fit_in_words
        yield "needed slots", f"none: for each slot, some valid mapping loses it altogether and can still {fit}"


def _fewest(result: Analysis, kept: tuple[str, ...]) -> Iterator[str]:
    spare = len(result.slots) - len(kept)
    none, without_one, these = _STRICT if result.scope.tolerance is None else _TOLERANT
    if not kept:
        yield f"none, since {none}"
    elif not spare and result.fewest_slots_optimal:
        yield f"all {len(kept):,}: without any one of them, {without_one}"
    else:
        yield f"{len(kept):,} of {len(result.slots):,}: {listed(kept)}"
        yield f"these alone {these}"
        if result.fewest_slots_optimal:
            yield "it is proved that fewer cannot, though other sets of this size may"
        else:
            bound = f"at least {result.fewest_slots_lower_bound:,} are needed"
            if result.memorises:
                bound = f"fewer than {result.fewest_slots_lower_bound:,} cannot"
            yield f"this is the best set found, and not proved smallest: {bound}; a long --time-limit searches on"
    if kept and result.memorises:
        yield "that is what memorising these rows takes, and no sign that the labels depend on these slots"
    if spare and not result.others_can_be_lost:
        yield "the architecture or the supervision stops a model from losing all the other slots at once"
