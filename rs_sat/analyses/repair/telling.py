"""Where a slot may read another, a concept label rules that out only on an example in which the two differ."""

from __future__ import annotations

from collections.abc import Collection, Iterator

import numpy as np
from numpy.typing import NDArray

from rs_sat.engines.valid import ValidMappings
from rs_sat.lowering.search import Search
from rs_sat.model.task import Annotation, Task
from rs_sat.runtime.job import Job


def peers_that_differ(task: Task, codes: NDArray[np.intp]) -> NDArray[np.intp]:
    """For each entry, how many slots of its type have another known value in its row."""
    types, differing = np.array(task.slot_types), np.zeros_like(codes)
    for slot, kind in enumerate(types):
        peers = codes[:, types == kind]
        differing[:, slot] = ((peers != codes[:, [slot]]) & (peers >= 0)).sum(axis=1)
    return differing


def telling_entries(
    task: Task, pins: Collection[str], codes: NDArray[np.intp], merit: NDArray[np.float64]
) -> Iterator[tuple[int, int]]:
    """Rows and slots whose labels together rule out each shortcut that the pins do, as far as these examples can.

    Against each shortcut it takes the entry of the greatest `merit` that the shortcut gets wrong, and none of merit 0.
    """
    lowering = ValidMappings(task, Job()).slot_lowering("a mask")
    search, layout = Search(lowering, near_intended=True), lowering.layout
    pinned = [output.index for output in lowering.outputs if output.name in pins]
    conditions = [-search.cnf.and_([search.agrees[output] for output in pinned])]
    while (shortcut := search.find(conditions)) is not None:
        predicted = codes[:, layout.sources(shortcut)]
        known = (predicted >= 0) & (codes >= 0)
        if layout.tables:
            for slot in task.slots:
                table = [slot.domain.index(shortcut[layout.entries[slot.index][value]]) for value in slot.domain]
                predicted[:, slot.index] = np.array(table)[predicted[:, slot.index]]
        wrong = np.where(known & (predicted != codes), merit, 0)
        if not wrong.any():  # these examples cannot show it, so the search goes on to the other pins
            conditions.append(search.agrees[next(each for each in search.changes(shortcut) if each in pinned)])
            continue
        row, column = divmod(int(wrong.argmax()), len(task.slots))
        yield row, column
        # The label says nothing against reading a slot whose value is unknown, so that slot counts as showing the same.
        own = codes[row, column]
        places = [own if code < 0 and slot in layout.peers[column] else code for slot, code in enumerate(codes[row])]
        world = tuple([slot.domain[place] for slot, place in zip(task.slots, places, strict=True)])
        for condition in lowering.annotating(Annotation(world, (column,))):
            conditions.append(search.literal(condition))
