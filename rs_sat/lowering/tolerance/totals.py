"""How many rows a Task has, how many of them have a wrong label, and how many more a valid mapping may get wrong."""

from __future__ import annotations

from collections import Counter, defaultdict
from collections.abc import Mapping, Sequence
from fractions import Fraction
from typing import NamedTuple, cast

from rs_sat import definitions, limits, tuning
from rs_sat.errors import InputError, Location
from rs_sat.lowering.knowledge import Demand, Knowledge
from rs_sat.lowering.worlds import listed_support
from rs_sat.model.rows import Observed
from rs_sat.model.task import Task, World


class RowTotals(NamedTuple):
    """All three are numbers of rows, each row taken `count` times."""

    rows: int
    noise: int
    tolerance: int


def fragile_share() -> Fraction:
    """The most rows that a near-shortcut gets wrong, as an exact share."""
    return Fraction(str(definitions.FRAGILE_SHARE))


def harmful_share() -> Fraction:
    """The fewest concepts that a near-shortcut gets wrong, as an exact share."""
    return Fraction(str(definitions.HARMFUL_SHARE))


def worlds_of(task: Task) -> Sequence[World]:
    """The distinct worlds of the rows. A support that is not listed has one row for each of its worlds."""
    if task.rows is not None:
        return task.rows
    worlds = listed_support(task, limits.TOLERATED_WORLDS, tuning.FOLLOW_UP_UNITS)
    if worlds is None:
        raise InputError(
            f"a tolerance counts rows, and this support has over {limits.TOLERATED_WORLDS:,} worlds or cannot be "
            "listed; draw some with --subsample, or give the training rows with --support",
            Location(task.source.name),
        )
    return worlds


def row_totals(task: Task, worlds: Sequence[World] | None = None) -> RowTotals:
    if task.traces is not None:
        if task.traces.listed is None:
            message = (
                "`risk` and a tolerance count rows, and there is no end to all traces; give a table with --support"
            )
            raise InputError(message, Location(task.source.name))
        rows = sum(trace.rows for trace in task.traces.listed)
        return RowTotals(
            rows, sum(trace.rows for trace in task.traces.listed if trace.wrong), tolerated_rows(task, rows)
        )
    worlds, table = worlds_of(task) if worlds is None else worlds, task.table
    rows, noise = len(worlds) + sum(table.counts.values()) - len(table.counts), sum(table.wrong.values())
    if task.label_layer == "learnt":
        noise = sum(outvoted_rows(task).values())
    return RowTotals(rows, noise, tolerated_rows(task, rows))


def tolerated_rows(task: Task, rows: int) -> int:
    tolerance = task.tolerance or 0
    return tolerance if isinstance(tolerance, int) else int(tolerance * rows)


def outvoted_rows(task: Task) -> dict[tuple[World, Demand, Demand], int]:
    """The rows that even the best table of the true worlds gets wrong: by world, their labels and the table's."""
    knowledge, table, found = Knowledge(task), task.table, {}
    contradicting: dict[World, list[tuple[Observed, int]]] = defaultdict(list)
    for (world, observed), count in table.wrong.items():
        contradicting[world].append((observed, count))
    for world, others in contradicting.items():
        known = knowledge.demand(world)
        rows = Counter({known: table.counts.get(world, 1) - sum(count for _, count in others)})
        for observed, count in others:
            rows[tuple([dict(observed).get(label, y) for label, y in enumerate(known)])] += count
        best = best_labels(+rows)
        found.update({(world, each, best): count for each, count in (+rows).items() if not satisfies(best, each)})
    return found


def satisfies(labels: Demand, demand: Demand) -> bool:
    return labels == demand or all(y is None or y == z for y, z in zip(demand, labels, strict=True))


def best_labels(rows: Mapping[Demand, int]) -> Demand:
    """The labels that get the most of these rows right. Rows that supervise different labels can be right together."""
    if not any(None in demand for demand in rows):
        return max(rows, key=rows.__getitem__, default=())
    most, best, labels = 0, cast(Demand, ()), len(next(iter(rows)))
    waiting = [(best, list(rows))]
    while waiting:
        chosen, right = waiting.pop()
        count, label = sum(map(rows.__getitem__, right)), len(chosen)
        if count > most and label == labels:
            most, best = count, chosen
        elif count > most:
            values = dict.fromkeys(demand[label] for demand in right if demand[label] is not None)
            for y in reversed(list(values) or [None]):
                waiting.append(((*chosen, y), [demand for demand in right if demand[label] in (None, y)]))
    return best
