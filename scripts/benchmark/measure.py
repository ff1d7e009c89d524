"""The wall time and peak memory of one command, with all its descendants."""

from __future__ import annotations

import os
import subprocess
import tempfile
import threading
import time
from collections.abc import Sequence
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path

import psutil

ROOT = Path(__file__).resolve().parents[2]
SAMPLE_SECONDS = 0.01


@dataclass(frozen=True)
class Caps:
    seconds: float
    megabytes: float


@dataclass(frozen=True)
class Measured:
    seconds: float
    megabytes: float
    stopped: str | None  # the cap that ended the run
    code: int
    stdout: str
    stderr: str


def measure(argv: Sequence[str], caps: Caps) -> Measured:
    # Unbuffered output slows a printing clingo several times over.
    environment = {key: value for key, value in os.environ.items() if key != "PYTHONUNBUFFERED"}
    with tempfile.TemporaryFile("w+") as stdout, tempfile.TemporaryFile("w+") as stderr:
        start = time.perf_counter()
        process = subprocess.Popen(
            argv, stdin=subprocess.DEVNULL, stdout=stdout, stderr=stderr, env=environment, cwd=ROOT
        )
        root, ends = psutil.Process(process.pid), []

        def wait() -> None:
            process.wait()
            ends.append(time.perf_counter())

        waiter = threading.Thread(target=wait)  # so that the clock stops at the exit, not at the next sample
        waiter.start()
        peak, stopped = 0.0, None
        try:
            while waiter.is_alive() and not stopped:
                peak = max(peak, _megabytes(root))
                if peak > caps.megabytes:
                    stopped = "out of memory"
                elif time.perf_counter() - start > caps.seconds:
                    stopped = "timed out"
                else:
                    waiter.join(SAMPLE_SECONDS)
        finally:
            for member in _tree(root):
                with suppress(psutil.NoSuchProcess):
                    member.kill()
            waiter.join()
        stdout.seek(0)
        stderr.seek(0)
        return Measured(ends[0] - start, peak, stopped, process.returncode, stdout.read(), stderr.read())


def _tree(root: psutil.Process) -> list[psutil.Process]:
    try:
        # psutil reads every process of the machine to find children, which would take CPU time from the run.
        lists = list(Path(f"/proc/{root.pid}/task").glob("*/children"))
        if not lists:
            return [root, *root.children(recursive=True)]
        tree = [root]
        for pid in " ".join(path.read_text() for path in lists).split():
            with suppress(psutil.NoSuchProcess):
                tree += _tree(psutil.Process(int(pid)))
        return tree
    except OSError:
        return [root]
    except psutil.NoSuchProcess:
        return []


def _megabytes(root: psutil.Process) -> float:
    total = 0
    for member in _tree(root):
        with suppress(psutil.NoSuchProcess):
            total += member.memory_info().rss
    return total / 1e6
