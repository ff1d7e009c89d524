"""From a repair to the entries of a user's array of training concepts that should be supervised."""

from __future__ import annotations

from collections.abc import Sequence
from operator import itemgetter
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from rs_sat.analyses.repair.targets import Targets
from rs_sat.analyses.repair.telling import peers_that_differ, telling_entries
from rs_sat.errors import InputError
from rs_sat.formats.tables.concepts import PLACE, UNKNOWN, Concepts, read_outputs, read_slots
from rs_sat.model.lengths import ABSENT
from rs_sat.model.task import Task


class _Wish(NamedTuple):
    """`times` of these `places` are wanted, or all if it is None. A place is a row of flat indices of entries."""

    name: str
    times: int | None
    places: NDArray[np.intp]
    needed: bool


def supervision_mask(
    concepts: Any, targets: Targets, times: dict[str, int], needed: Sequence[str], seed: int, repairs: bool
) -> NDArray[np.bool_]:
    """`times` is the plan, if there is one, and `needed` names the candidates without which a shortcut is left.

    If the plan `repairs` the input, the marked entries have to do so too.
    """
    slots = targets.slots
    given = read_slots(concepts, slots) if slots else read_outputs(concepts, targets.outputs, targets.intended)
    codes, entries = given.codes, given.entries
    wishes = []
    for name, world in targets.worlds.items():
        wanted = np.array([UNKNOWN if v == ABSENT else s.domain.index(v) for s, v in zip(slots, world, strict=True)])
        places = entries[(codes == wanted).all(axis=1)][:, wanted != UNKNOWN]
        wishes.append(_Wish(name, times.get(name, 1), places, name in needed))
    output_codes = {output.name: output.index for output in targets.outputs}
    for name, pins in targets.pins.items():
        for pin in pins:
            columns = list(pin.columns) if slots else slice(None)
            if pin.value is None:
                fitting = codes[:, columns] != UNKNOWN
            else:
                code = slots[pin.columns[0]].domain.index(pin.value) if slots else output_codes[pin.name]
                fitting = codes[:, columns] == code
            wishes.append(_Wish(pin.name, times.get(name), entries[:, columns][fitting, None], name in needed))

    random, mask = np.random.default_rng(seed), np.zeros(given.shape, bool)
    wishes = [wish._replace(places=random.permutation(wish.places)) for wish in wishes]
    none_occurs = not any(len(wish.places) for wish in wishes)
    for wish in wishes:
        if not len(wish.places) and (wish.needed or none_occurs):
            remedy = "add such examples, and check that the repair was made with these data as its `support`"
            raise InputError(f"nothing here can be labelled for {wish.name}; {remedy}", PLACE)
    if targets.rewiring is not None and times and any(targets.pins.values()):
        pinned = {pin.name for each in targets.pins.values() for pin in each}
        _mark_telling_entries(mask, targets.rewiring, pinned, given, wishes, repairs)
        return mask
    for wish in wishes:
        mask.flat[wish.places[: wish.times]] = True
    _make_up_for_rare_values(mask, [wish for wish in wishes if wish.times])
    return mask


def _mark_telling_entries(
    mask: NDArray[np.bool_], task: Task, pins: set[str], given: Concepts, wishes: Sequence[_Wish], repairs: bool
) -> None:
    """First the entries that rule the shortcuts out, and then others at which a slot differs from its peers."""
    differing, merit = np.zeros(mask.size), np.zeros(mask.size)
    differing[given.entries] = peers_that_differ(task, given.codes)
    for wish in wishes:
        places = wish.places[:, 0]
        merit[places] = differing[places] + np.linspace(0.9, 0.1, len(places))  # ties go by the drawn order
    telling = [given.entries[entry] for entry in telling_entries(task, pins, given.codes, merit[given.entries])]
    budget = sum(wish.times or 0 for wish in wishes)
    if repairs and len(telling) > budget:
        cause = f"one label cannot tell a slot from all the others here, and {budget:,} leave a shortcut"
        raise InputError(f"{cause}; {len(telling):,} labels are enough, so plan with a larger budget", PLACE)
    mask.flat[telling[:budget]] = True

    # Each further label goes to the wish that is furthest from what the plan gives it.
    turns: list[tuple[int, int]] = []
    for wish in wishes:
        places = wish.places[:, 0]
        spare = places[~mask.flat[places]]
        spare = spare[np.argsort(differing[spare] == 0, kind="stable")][:budget]
        turns += enumerate(spare.tolist(), start=int(mask.flat[places].sum()) - (wish.times or 0))
    in_turn = list(dict.fromkeys(place for _, place in sorted(turns, key=itemgetter(0))))
    mask.flat[in_turn[: budget - int(mask.sum())]] = True


def _make_up_for_rare_values(mask: NDArray[np.bool_], wishes: Sequence[_Wish]) -> None:
    """Labels that found no entry go to the other wishes in turn, so that the whole budget is spent."""
    owed = sum(wish.times * wish.places.shape[1] for wish in wishes if wish.times) - int(mask.sum())
    spare = [list(wish.places[wish.times :]) for wish in wishes] if owed > 0 else []
    while owed > 0 and any(spare):
        for places in filter(None, spare):
            place = places.pop()
            if owed > 0 and not mask.flat[place].any():
                mask.flat[place] = True
                owed -= len(place)
