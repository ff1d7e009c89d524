"""From a repair to the entries of a user's array of training concepts that should be supervised."""

from __future__ import annotations

from collections.abc import Sequence
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from rs_sat.errors import InputError, Location
from rs_sat.model.expr import Value

_PLACE = Location("concepts")


class Wanted(NamedTuple):
    """`times` entries with this value in one of these columns, or whole rows with this world. None means all."""

    name: str
    times: int | None
    columns: Sequence[int] = ()
    value: Value | None = None
    world: Sequence[Value] | None = None


def supervision_mask(
    concepts: Any, domains: Sequence[Sequence[Value]], wanted: Sequence[Wanted], seed: int
) -> NDArray[np.bool_]:
    """A Problem has no `domains` of slots, and any column may hold any concept."""
    given = np.asarray(concepts.detach().cpu().numpy() if hasattr(concepts, "detach") else concepts)
    table = given.reshape(len(given), -1) if given.ndim and given.size else given
    if table.ndim != 2 or (domains and table.shape[1] != len(domains)):
        wanted_shape = f"a row for each example, with {len(domains) or 'its'} concepts"
        raise InputError(
            f"this array has the shape {given.shape}; give {wanted_shape}, in the order of the slots", _PLACE
        )
    random, mask = np.random.default_rng(seed), np.zeros(table.shape, bool)

    def holds(column: int, value: Value | None) -> NDArray[np.bool_]:
        if value is None:
            return np.ones(len(table), bool)
        if isinstance(value, str) and domains and table.dtype.kind in "iufb":
            value = domains[column].index(value)  # a tensor can hold a name only as its position in the type
        return np.asarray(table[:, column] == (str(value) if table.dtype.kind == "U" else value))

    choices = []  # for each wish, its entries in a random order, with a row of flat indices for each
    for wish in wanted:
        if wish.world is None:
            fitting = np.zeros(table.shape, bool)
            for column in wish.columns if domains else range(table.shape[1]):
                fitting[:, column] = holds(column, wish.value)
            entries = np.flatnonzero(fitting)[:, None]
        else:
            rows = np.flatnonzero(np.logical_and.reduce([holds(*pair) for pair in enumerate(wish.world)]))
            entries = rows[:, None] * table.shape[1] + np.arange(table.shape[1])
        if not len(entries):
            raise InputError(f"nothing here can be labelled for {wish.name}; add such examples to the array", _PLACE)
        choices.append(random.permutation(entries))
        mask.flat[choices[-1][: wish.times]] = True
    _make_up_for_rare_values(mask, wanted, choices)
    return mask.reshape(given.shape)


def _make_up_for_rare_values(
    mask: NDArray[np.bool_], wanted: Sequence[Wanted], choices: Sequence[NDArray[Any]]
) -> None:
    """Labels that found no entry go to the other wishes in turn, so that the whole budget is spent."""
    owed = sum(wish.times * entries.shape[1] for wish, entries in zip(wanted, choices, strict=True) if wish.times)
    owed -= int(mask.sum())
    spare = [list(entries[wish.times :]) for wish, entries in zip(wanted, choices, strict=True) if wish.times]
    while owed > 0 and any(spare):
        for entries in filter(None, spare):
            if owed > 0 and not mask.flat[entry := entries.pop()].any():
                mask.flat[entry] = True
                owed -= len(entry)
