"""In plain words, what a learnt label layer needs of the slots."""

from __future__ import annotations

from collections.abc import Iterator
from typing import TYPE_CHECKING

from rs_sat.render.words import TextRow, amount, listed, under

if TYPE_CHECKING:
    from rs_sat.analyses.measures.result import Analysis


def slot_headline(result: Analysis) -> str | None:
    """None unless a model can lose the slots that the layer does not need."""
    if result.fewest_slots is None or not result.others_can_be_lost or result.status != "shortcuts":
        return None
    kept, total = len(result.fewest_slots), len(result.slots)
    if kept == total:
        return None
    needs = "none" if not kept else f"only {kept:,}" if result.fewest_slots_optimal else f"at most {kept:,}"
    lost = f"the other {total - kept:,}" if kept else "them all"
    return f"A learnt label layer needs {needs} of the {amount(total, 'slot')}, so a model may lose {lost}."


def slot_rows(result: Analysis) -> Iterator[TextRow]:
    if (kept := result.fewest_slots) is not None:
        yield from under("fewest slots", _fewest(result, kept))
    if needed := result.needed_slots:
        which = "every slot" if len(needed) == len(result.slots) else listed(needed)
        partly = ", though some merge values" if result.status == "shortcuts" and which == "every slot" else ""
        yield "needed slots", f"{which}: no valid mapping loses one of these altogether{partly}"
    elif needed is not None:
        yield "needed slots", "none: for each slot, some valid mapping loses it altogether and still fits every label"


def _fewest(result: Analysis, kept: tuple[str, ...]) -> Iterator[str]:
    spare = len(result.slots) - len(kept)
    if not kept:
        yield "none, since no two training worlds have different labels"
    elif not spare and result.fewest_slots_optimal:
        yield f"all {len(kept):,}: without any one of them, two training worlds of different labels look alike"
    else:
        yield f"{len(kept):,} of {len(result.slots):,}: {listed(kept)}"
        yield "these alone tell apart every two training worlds of different labels"
        if result.fewest_slots_optimal:
            yield "it is proved that fewer cannot, though other sets of this size may"
        else:
            bound = f"at least {result.fewest_slots_lower_bound:,} are needed"
            yield f"this is the best set found, and not proved smallest: {bound}; a long --time-limit searches on"
    if spare and not result.others_can_be_lost:
        yield "the architecture or the supervision stops a model from losing all the other slots at once"
