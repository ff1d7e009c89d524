"""How many rows a Task has, how many of them have a wrong label, and how many more a valid mapping may get wrong."""

from __future__ import annotations

from collections.abc import Sequence
from fractions import Fraction
from typing import NamedTuple

from rs_sat import limits, tuning
from rs_sat.errors import InputError, Location
from rs_sat.lowering.worlds import listed_support
from rs_sat.model.task import Task, World


class RowTotals(NamedTuple):
    """All three are numbers of rows, each row taken `count` times."""

    rows: int
    noise: int
    tolerance: int


def fragile_share() -> Fraction:
    """The most rows that a near-shortcut gets wrong, as an exact share."""
    return Fraction(str(tuning.FRAGILE_SHARE))


def harmful_share() -> Fraction:
    """The fewest concepts that a near-shortcut gets wrong, as an exact share."""
    return Fraction(str(tuning.HARMFUL_SHARE))


def worlds_of(task: Task) -> Sequence[World]:
    """The distinct worlds of the rows. A support that is not listed has one row for each of its worlds."""
    if task.rows is not None:
        return task.rows
    if (worlds := listed_support(task, limits.TOLERATED_WORLDS, tuning.FOLLOW_UP_UNITS)) is None:
        raise InputError(
            f"a tolerance counts rows, and this support has over {limits.TOLERATED_WORLDS:,} worlds or cannot be "
            "listed; draw some with --subsample, or give the training rows with --support",
            Location(task.source.name),
        )
    return worlds


def row_totals(task: Task, worlds: Sequence[World] | None = None) -> RowTotals:
    worlds, table = worlds_of(task) if worlds is None else worlds, task.table
    rows, noise = len(worlds) + sum(table.counts.values()) - len(table.counts), sum(table.wrong.values())
    tolerance = task.tolerance or 0
    return RowTotals(rows, noise, tolerance if isinstance(tolerance, int) else int(tolerance * rows))
