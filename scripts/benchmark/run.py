"""Runs a suite, and checks that the answers agree."""

from __future__ import annotations

import os
import platform
import sys
import tempfile
import time
from collections.abc import Callable, Iterable, Mapping
from dataclasses import dataclass
from importlib.metadata import version
from itertools import combinations
from pathlib import Path
from typing import Any

import psutil

from .contenders import Answer, Contender
from .listed import TooLarge
from .measure import Caps, measure

REPEAT_BELOW_SECONDS = 1

Record = dict[str, Any]  # as stored in JSON


class Failure(Exception):
    """A program crashed, or two answers differ."""


@dataclass(frozen=True)
class Case:
    name: str
    contenders: Mapping[str, Contender]
    size: int | None = None  # its place in a series


@dataclass(frozen=True)
class Suite:
    title: str
    cases: Callable[[], Iterable[Case]]
    seconds: float = 10
    axis: str | None = None  # what grows, if the suite is a series
    by_default: bool = True


def run_suite(suite: Suite, caps: Caps, repeats: int) -> Record:
    rows: list[Record] = []
    out: set[str] = set()
    for case in suite.cases():
        runs: dict[str, Record] = {}
        with tempfile.TemporaryDirectory() as folder:
            for name, contender in case.contenders.items():
                place = f"{case.name}, {name}"
                run = {"outcome": "not run"} if name in out else _run(place, contender, Path(folder), caps, repeats)
                runs[name] = run
                if suite.axis and run["outcome"] != "answered":
                    out.add(name)
                print(place, run, file=sys.stderr)
        answers = {
            name: Answer(int(run["value"]), run["kind"], run.get("details"))
            for name, run in runs.items()
            if "value" in run
        }
        for (a, first), (b, second) in combinations(answers.items(), 2):
            if not first.agrees_with(second):
                raise Failure(f"{case.name}: {a} and {b} disagree: {first} against {second}")
        rows.append({"name": case.name, "size": case.size, "runs": runs})
    return {"machine": _machine(), "seconds": caps.seconds, "megabytes": caps.megabytes, "cases": rows}


def _run(place: str, contender: Contender, folder: Path, caps: Caps, repeats: int) -> Record:
    start = time.perf_counter()
    try:
        command = contender(folder)
    except TooLarge:
        return {"outcome": "too large"}
    preparation = time.perf_counter() - start
    runs = [measure(command.argv, caps)]
    if runs[0].seconds < REPEAT_BELOW_SECONDS and not runs[0].stopped:
        runs += [measure(command.argv, caps) for _ in range(repeats - 1)]
    answers = set()
    for run in runs:
        if run.stopped:
            return {"outcome": run.stopped, "seconds": run.seconds, "megabytes": run.megabytes}
        try:
            if run.code not in command.codes:
                raise ValueError(f"exit code {run.code}")
            answers.add(command.read(run.stdout))
        except (ValueError, TypeError) as error:
            raise Failure(f"{place}: {error}\n{run.stdout[-2000:]}{run.stderr[-2000:]}") from error
    if not all(a.agrees_with(b) for a, b in combinations(answers, 2)):
        raise Failure(f"{place}: repeated runs disagree: {answers}")
    answer = answers.pop()
    return {
        "outcome": "answered",
        "value": str(answer.value),
        "kind": answer.kind,
        **({"details": answer.details} if answer.details else {}),
        "seconds": sorted(run.seconds for run in runs)[len(runs) // 2],
        "megabytes": max(run.megabytes for run in runs),
        "preparation_seconds": preparation,
    }


def _machine() -> str:
    memory = psutil.virtual_memory().total / 2**30
    versions = ", ".join(f"{name} {version(name)}" for name in ("rs-sat", "clingo", "pyganak", "pyapproxmc"))
    return (
        f"{platform.system()} {platform.machine()}, {os.cpu_count()} cores, {memory:.0f} GiB; "
        f"Python {platform.python_version()}, {versions}"
    )
