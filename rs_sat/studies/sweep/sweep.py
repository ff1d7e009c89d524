"""Counts or repairs over a grid of support sizes, annotation budgets, architectures and seeds."""

from __future__ import annotations

import os
import re
from collections.abc import Sequence
from contextlib import closing
from dataclasses import dataclass, replace
from functools import partial
from itertools import product
from math import prod
from typing import Any, Literal, Unpack, cast

from rs_sat import limits
from rs_sat.analyses.command import Call, Command, Input, Interrupted
from rs_sat.analyses.count.count import count
from rs_sat.analyses.count.result import Count
from rs_sat.analyses.inputs import read
from rs_sat.analyses.memorising import memorised_share
from rs_sat.analyses.options import RUNNING, WORKERS, Options
from rs_sat.analyses.repair import repair
from rs_sat.analyses.result import Result
from rs_sat.engines.valid import ValidMappings
from rs_sat.errors import EngineError, InputError, Location
from rs_sat.formats.options import OVERRIDES
from rs_sat.lowering.lower import check_features
from rs_sat.model.digits import in_full
from rs_sat.model.task import Architecture, Task
from rs_sat.options import checked, choice, values
from rs_sat.runtime.job import Job
from rs_sat.runtime.pool import check_choice, each_result
from rs_sat.runtime.supervise import Flag
from rs_sat.studies.sweep.fingerprint import fingerprint
from rs_sat.studies.sweep.journal import Journal
from rs_sat.studies.sweep.migration import former_stamp
from rs_sat.studies.sweep.result import ANSWERS, KEY, CsvRow, Sweep

Cell = tuple[str, ...]
Values = str | Sequence[int | float | str] | None
_BAR_CHARACTERS = 30  # The width of the progress bar, which leaves room for its text on a narrow terminal.
_WHOLE = re.compile(r"[0-9]{1,30}")
_RANGE = re.compile(rf"({_WHOLE.pattern})\.\.({_WHOLE.pattern})")


def sweep(
    source: Input,
    output: str | os.PathLike[str],
    *,
    run: Literal["count", "repair"] = "count",
    sizes: Values = None,
    annotations: Values = None,
    architectures: Values = None,
    seeds: Values = None,
    strategy: repair.Strategy | None = None,
    by: repair.CandidateKind | None = None,
    workers: int | None = None,
    scheduler: str | None = None,
    **options: Unpack[Options],
) -> Sweep:
    """Writes one row of the CSV file `output` for each point of the grid, and leaves alone those that it has.

    `time_limit` and `memory_limit` hold for reading the input, for planning the grid, and for each row. A seed draws
    the row's support and its annotations.
    """
    axes = {"sizes": sizes, "annotations": annotations, "architectures": architectures, "seeds": seeds}
    own = checked(
        axes | {"run": run, "strategy": strategy, "by": by, "workers": workers, "scheduler": scheduler},
        COMMAND.options,
    )
    given = checked({name: options.get(name) for name in RUNNING}, RUNNING)
    check_choice(workers, scheduler)
    if run == "count" and (strategy or by):
        raise InputError("strategy and by apply to repairs; add --run repair")
    try:
        loaded = read(source, options)
        task = loaded.model
        if task is None:
            return Sweep(scope=loaded.scope, run=run, stopped=loaded.stopped)
        if not isinstance(task, Task):
            cause = "a sweep varies the support and the architecture, which a Problem does not have"
            raise InputError(f"{cause}; give a Task", Location(task.source.name))
        if "architectures" in own:
            task = replace(task, source=task.source.settled("architecture"))
        grid, flags = _axes(own, task, given.get("seed", 0)), (run, strategy or "minimum", by)
        plan = Call(_plan, _Plan(), task, given, axes=grid, flags=flags).wait()
    except Interrupted as interrupt:
        raise Interrupted(Sweep(scope=interrupt.result.scope, run=run, stopped="interrupt")) from None
    result = Sweep(
        scope=replace(loaded.scope, architecture=None, memorised=plan.memorised), run=run, stopped=plan.stopped
    )
    if plan.stopped:
        return result
    stamp = {"mappings": task.mappings, "fingerprint": plan.fingerprint}
    former = partial(former_stamp, stamp, source, options, flags)
    journal = Journal(os.fspath(output), [*KEY, *ANSWERS[run]], stamp, former)
    place = {cell: position for position, cell in enumerate(plan.cells)}
    done = {_key(row) for row in journal.rows}
    waiting = [cell for cell in place if cell not in done]
    result = replace(result, planned=len(place), resumed=len(place) - len(waiting))

    def tidied() -> Sweep:
        """Rewrites the file with each row once, in the grid's order. Rows of earlier grids come last."""
        once = {_key(row): row for row in journal.rows}
        journal.rewrite(once[cell] for cell in sorted(once, key=lambda cell: place.get(cell, len(place))))
        rows = tuple([once[cell] for cell in place if cell in once])
        return replace(result, rows=rows, stopped=None if len(rows) == len(place) else "interrupt")

    def show(number: int) -> None:
        progress = given.get("progress")
        if progress:
            bar = "#" * (_BAR_CHARACTERS * number // len(place))
            progress(f"[{bar:{_BAR_CHARACTERS}}] {number:,} of {len(place):,} rows")

    settings = {name: (given | own).get(name) for name in ("time_limit", "memory_limit")}
    settings |= {name: own[name] for name in ("strategy", "by") if name in own}
    answers = each_result(_answer, (task, run, settings), waiting, workers, scheduler, given.get("cancel"))
    failures: dict[int, EngineError] = {}
    try:
        tidied()
        show(result.resumed)
        with closing(answers):
            for number, (position, answer) in enumerate(answers, result.resumed + 1):
                if isinstance(answer, EngineError):
                    failures[position] = answer
                else:
                    journal.append(dict(zip(KEY, waiting[position], strict=True)) | answer)
                show(number)
        result = tidied()
    except KeyboardInterrupt:
        raise Interrupted(tidied()) from None
    if failures:
        first = min(failures)
        raise EngineError(
            f"{len(failures):,} of {len(place):,} rows failed, and a new run tries only the missing ones again. "
            f"The first has {_named(waiting[first])}: {failures[first]}"
        )
    return result


def _key(row: CsvRow) -> Cell:
    return tuple([row[name] for name in KEY])


def _named(cell: Cell) -> str:
    return ", ".join(f"{name} {value}" for name, value in zip(KEY, cell, strict=True))


def _axes(own: dict[str, Any], task: Task, seed: int) -> list[list[str]]:
    defaults = {"architectures": task.architecture, "sizes": "all", "annotations": "0", "seeds": str(seed)}
    axes = [_expanded(name, own.get(name, default)) for name, default in defaults.items()]
    for name in axes[0]:
        checked({"architecture": name}, OVERRIDES)
    if not all(_WHOLE.fullmatch(each) and int(each) < 2**31 for each in axes[3]):
        raise InputError(f"seeds must be whole numbers from 0 to {2**31 - 1:,}, such as 0..9")
    if prod(map(len, axes)) > limits.SWEEP_ROWS:
        raise InputError(f"the grid has over {limits.SWEEP_ROWS:,} points; make it smaller")
    return axes


def _expanded(name: str, text: str) -> list[str]:
    values: list[str] = []
    for word in map(str.strip, text.split(",")):
        ends = _RANGE.fullmatch(word)
        if ends and 0 <= int(ends[2]) - int(ends[1]) < limits.SWEEP_ROWS:
            values += map(str, range(int(ends[1]), int(ends[2]) + 1))
        elif word and ".." not in word:
            values.append(str(int(word)) if _WHOLE.fullmatch(word) else word)
        else:
            raise InputError(f"{name} must be a list such as 1,2,4 or a range such as 0..9, not {text!r}")
    return list(dict.fromkeys(values))


@dataclass(frozen=True, kw_only=True, repr=False)
class _Plan(Result):
    cells: tuple[Cell, ...] = ()
    fingerprint: str = ""
    memorised: float | None = None

    with_learnt_layer = True
    describes_support = False


def _plan(valid: ValidMappings, job: Job, axes: list[list[str]], flags: object) -> _Plan:
    """Finds a bad size or budget before any row is computed, and leaves out budgets that a support is too small for."""
    job.progress("checking the grid")
    task = valid.model
    assert isinstance(task, Task)
    architectures, sizes, budgets, seeds = axes
    for name in architectures:
        check_features(replace(task, architecture=cast("Architecture", name)))
    refusals = _refusals(task, sizes, budgets)
    for budget in budgets:
        if all((size, budget) in refusals for size in sizes):
            raise refusals[sizes[-1], budget]
    cells = [cell for cell in product(architectures, sizes, budgets, seeds) if not refusals.get((cell[1], cell[2]))]
    return _Plan(cells=tuple(cells), fingerprint=fingerprint(task, flags), memorised=memorised_share(task))


def _refusals(task: Task, sizes: list[str], budgets: list[str]) -> dict[tuple[str, str], InputError]:
    """Why each pair of a size and a budget cannot be drawn, if it cannot. A size that is itself at fault raises."""
    from rs_sat.lowering.subsample import sample_sizes, support_size

    if (sizes, budgets) == (["all"], ["0"]):
        return {}  # nothing is drawn, so even a support that cannot be sampled will do
    total, place = support_size(task), Location(task.source.name)
    refusals = {}
    for budget, size in product(["0", *budgets], sizes):
        try:
            sample_sizes(total, place=place, **_amounts(size, budget))
        except InputError as error:
            message = error.message.replace("--subsample", "--sizes").replace("--annotate", "--annotations")
            refusals[size, budget] = InputError(message, place)
            if budget == "0":
                raise refusals[size, budget] from None
    return refusals


def _amounts(size: str, budget: str) -> dict[str, Any]:
    return {"subsample": None if size == "all" else size, "annotate": None if budget == "0" else budget}


def _answer(shared: tuple[Task, str, dict[str, Any]], cell: Cell, cancel: Flag) -> CsvRow:
    task, run, settings = shared
    architecture, size, budget, seed = cell
    options: dict[str, Any] = settings | _amounts(size, budget)
    options.update(seed=int(seed), cancel=cancel)
    if architecture != task.architecture:  # naming the input's own would settle what the input leaves open
        options.update(architecture=architecture)
    try:
        result = Call(count, Count(), task, options).wait() if run == "count" else repair.find_repair(task, **options)
    except InputError as error:
        raise InputError(f"in the row with {_named(cell)}: {error.message}", error.location) from None
    if result.stopped == "interrupt":
        raise EngineError("a row was cancelled")
    return {name: _cell(getattr(result, name)) for name in ANSWERS[run]}


def _cell(value: object) -> str:
    if isinstance(value, bool):
        return str(value).lower()
    if isinstance(value, int):
        return in_full(value)
    if isinstance(value, float):
        return f"{value:.12g}"
    return "" if value is None else str(value)


COMMAND = Command(
    sweep,
    {
        "run": choice("what each row holds", "count", "repair"),
        "sizes": values("numbers or shares of training worlds, or all (default: all)"),
        "annotations": values("numbers or shares of them that get concept labels (default: 0)"),
        "architectures": values("the architectures (default: the input's)"),
        "seeds": values("the seeds that draw those worlds (default: --seed)"),
        "strategy": repair.COMMAND.options["strategy"],
        "by": repair.COMMAND.options["by"],
    }
    | WORKERS,
    served=False,
)
