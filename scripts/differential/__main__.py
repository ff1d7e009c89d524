"""Solves random inputs by every engine, by clingo and by brute force, and shrinks any on which they differ."""

from __future__ import annotations

import argparse
import faulthandler
import gc
import sys
from collections.abc import Sequence
from functools import partial
from pathlib import Path
from tempfile import mkdtemp
from time import monotonic

from scripts.differential.run import Run

_PROGRESS_EVERY = 500


def main(arguments: Sequence[str] | None = None) -> int:
    parser = argparse.ArgumentParser(prog="python -m scripts.differential", description=__doc__)
    parser.add_argument("start", type=int, help="the first seed; each seed is one input")
    parser.add_argument("stop", type=int, help="one past the last seed")
    parser.add_argument("--limit", type=int, default=300, help="the most mappings of an input (default: 300)")
    parser.add_argument(
        "--on-demand",
        type=int,
        default=1,
        metavar="N",
        help="also find worlds on demand for every Nth seed (default: 1)",
    )
    parser.add_argument("--seconds", type=float, default=float("inf"), help="start no input after this long")
    parser.add_argument("--folder", type=Path, help="where shrunk inputs go (default: a new temporary folder)")
    options = parser.parse_args(arguments)
    if options.start >= options.stop or options.limit < 30 or options.on_demand < 1:
        parser.error("start must be below stop, --limit at least 30, and --on-demand at least 1")
    folder = options.folder or Path(mkdtemp(prefix="differential-"))
    folder.mkdir(parents=True, exist_ok=True)
    say = partial(print, flush=True)
    say(f"If a solver ends the process, its input is {folder / 'input.json'}")
    run, began = Run(folder, options.limit, options.on_demand, say), monotonic()
    for done, seed in enumerate(range(options.start, options.stop), 1):
        run.check(seed)
        if done % _PROGRESS_EVERY == 0:
            say(f"{done:,} inputs in {monotonic() - began:.0f} s, {len(run.failures)} failed")
        if monotonic() - began > options.seconds:
            break
    say(f"seeds {options.start} to {seed}: {run.summary()}")
    return 1 if run.failures else 0


if __name__ == "__main__":
    faulthandler.enable()
    gc.set_threshold(50_000)
    sys.exit(main())
