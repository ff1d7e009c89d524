"""Counts or repairs over a grid of support sizes, annotation budgets, architectures and seeds."""

from __future__ import annotations

import hashlib
import os
from collections.abc import Sequence
from contextlib import closing
from dataclasses import replace
from itertools import product
from math import log10
from typing import Any, Literal, Unpack

from rs_sat.api import solving
from rs_sat.api.pool import each_result
from rs_sat.api.stages import read
from rs_sat.dispatch import Input, Interrupted
from rs_sat.errors import EngineError, InputError, Location
from rs_sat.formats.journal import Journal
from rs_sat.model.digits import in_full
from rs_sat.model.sweeps import ANSWERS, KEY, SETTING, Row, Sweep
from rs_sat.model.task import Task
from rs_sat.options import OVERRIDES, READING, RUNNING, SWEEPING, WORKERS, CandidateKind, Options, Strategy, checked
from rs_sat.runtime.supervise import Flag

Cell = tuple[str, ...]
Values = str | Sequence[int | float | str] | None
_MOST_CELLS = 1_000_000


def sweep(
    source: Input,
    output: str | os.PathLike[str],
    *,
    run: Literal["count", "repair"] = "count",
    sizes: Values = None,
    annotations: Values = None,
    architectures: Values = None,
    seeds: Values = None,
    strategy: Strategy | None = None,
    by: CandidateKind | None = None,
    workers: int | None = None,
    scheduler: str | None = None,
    **options: Unpack[Options],
) -> Sweep:
    """Writes one row of the CSV file `output` for each point of the grid, and leaves alone those that it has.

    `time_limit` and `memory_limit` hold for each row. A seed draws the row's support and its annotations.
    """
    axes = {"sizes": sizes, "annotations": annotations, "architectures": architectures, "seeds": seeds}
    own = checked(
        axes | {"run": run, "strategy": strategy, "by": by, "workers": workers, "scheduler": scheduler},
        SWEEPING | WORKERS,
    )
    given = checked(options, READING | RUNNING)
    if run == "count" and (strategy or by):
        raise InputError("strategy and by apply to repairs; add --run repair")
    loaded = read(source, options)
    result, task = Sweep(scope=loaded.scope, run=run, stopped=loaded.stopped), loaded.model
    if task is None:
        return result
    if not isinstance(task, Task):
        raise InputError(
            "a sweep varies the support and the architecture, which only a Task has", Location(task.source.name)
        )
    cells = _cells(own, task, given.get("seed", 0))
    settings = {
        name: value for name, value in (given | own).items() if name in ("time_limit", "memory_limit", "strategy", "by")
    }
    journal = Journal(os.fspath(output), [*KEY, *ANSWERS[run], *SETTING])
    setting = {"mappings": task.mappings, "fingerprint": _fingerprint(task, run, strategy, by)}
    if any(row[name] != value for row in journal.rows for name, value in setting.items()):
        message = "this file holds a sweep of another input or with other flags; name another, or delete it"
        raise InputError(message, Location(os.fspath(output)))
    journal.rewrite(journal.rows)
    done = {_key(row) for row in journal.rows}
    waiting = [cell for cell in cells if cell not in done]
    result = replace(
        result, scope=replace(result.scope, architecture=None), planned=len(cells), resumed=len(cells) - len(waiting)
    )

    def finished() -> Sweep:
        place = {cell: position for position, cell in enumerate(cells)}
        journal.rewrite(sorted(journal.rows, key=lambda row: place.get(_key(row), len(place))))
        rows = tuple([row for row in journal.rows if _key(row) in place])
        return replace(result, rows=rows, stopped=None if len(rows) >= len(cells) else "interrupt")

    try:
        with closing(
            each_result(_answer, (task, run, settings), waiting, workers, scheduler, given.get("cancel"))
        ) as answers:
            for number, (position, answer) in enumerate(answers, result.resumed + 1):
                journal.append(dict(zip(KEY, waiting[position], strict=True)) | answer | setting)
                if progress := given.get("progress"):
                    progress(f"[{'#' * (30 * number // len(cells)):30}] {number:,} of {len(cells):,} rows")
    except KeyboardInterrupt:
        raise Interrupted(finished()) from None
    return finished()


def _key(row: Row) -> Cell:
    return tuple([row[name] for name in KEY])


def _cells(own: dict[str, Any], task: Task, seed: int) -> list[Cell]:
    defaults = {"architectures": task.architecture, "sizes": "all", "annotations": "0", "seeds": str(seed)}
    axes = [_expanded(name, own.get(name, default)) for name, default in defaults.items()]
    for architecture in axes[0]:
        checked({"architecture": architecture}, OVERRIDES)
    if not all(each.isdecimal() and int(each) < 2**31 for each in axes[3]):
        raise InputError("seeds must be whole numbers from 0 on, such as 0..9")
    if len(axes[0]) * len(axes[1]) * len(axes[2]) * len(axes[3]) > _MOST_CELLS:
        raise InputError(f"the grid has over {_MOST_CELLS:,} points; make it smaller")
    # A support cannot have more annotated worlds than worlds.
    return [
        cell
        for cell in product(*axes)
        if not (cell[1].isdecimal() and cell[2].isdecimal() and int(cell[2]) > int(cell[1]))
    ]


def _expanded(name: str, text: str) -> list[str]:
    values: list[str] = []
    for word in map(str.strip, text.split(",")):
        first, dots, last = word.partition("..")
        if not word or (
            dots and not (first.isdecimal() and last.isdecimal() and 0 <= int(last) - int(first) < _MOST_CELLS)
        ):
            raise InputError(f"{name} must be a list such as 1,2,4 or a range such as 0..9, not {text!r}")
        values += map(str, range(int(first), int(last) + 1)) if dots else [word]
    return list(dict.fromkeys(values))


def _fingerprint(task: Task, *flags: object) -> str:
    """Of the task as it was read, so that an edit of a comment does not spoil a sweep, and one of a support does."""
    text = solving.export(replace(task, architecture="shared", source=task.source._replace(notes=())))
    return (
        "h" + hashlib.sha256(repr((text, flags)).encode()).hexdigest()[:12]
    )  # the letter keeps it from being a number


def _answer(shared: tuple[Task, str, dict[str, Any]], cell: Cell, cancel: Flag) -> Row:
    task, run, settings = shared
    architecture, size, annotated, seed = cell
    options: dict[str, Any] = settings | {"architecture": architecture, "seed": int(seed), "cancel": cancel}
    options |= {"subsample": None if size == "all" else size, "annotate": None if annotated == "0" else annotated}
    result = solving.count_solutions(task, **options) if run == "count" else solving.find_repair(task, **options)
    if result.stopped == "interrupt":
        raise EngineError("a row was cancelled")
    values = {name: getattr(result, name) for name in ANSWERS[run]}
    if values.get("valid"):
        values["log10"] = log10(values["valid"])
    return {name: _cell(value) for name, value in values.items()}


def _cell(value: object) -> str:
    if isinstance(value, bool):
        return str(value).lower()
    return (
        ""
        if value is None
        else in_full(value)
        if isinstance(value, int)
        else f"{value:.12g}"
        if isinstance(value, float)
        else str(value)
    )
