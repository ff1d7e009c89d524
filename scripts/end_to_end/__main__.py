"""Runs the commands on random files of every format, and compares their answers with brute force."""

from __future__ import annotations

import argparse
import sys
from collections.abc import Sequence
from functools import partial
from pathlib import Path
from tempfile import mkdtemp

from scripts.end_to_end.formats import GENERATORS
from scripts.end_to_end.run import Run


def main(arguments: Sequence[str] | None = None) -> int:
    parser = argparse.ArgumentParser(prog="python -m scripts.end_to_end", description=__doc__)
    parser.add_argument("start", type=int, help="the first seed; each seed is one input in each format")
    parser.add_argument("stop", type=int, help="one past the last seed")
    parser.add_argument("--format", action="append", choices=GENERATORS, help="may be repeated (default: all)")
    parser.add_argument("--commands", type=int, default=1, help="how many to run besides count (default: 1)")
    parser.add_argument("--folder", type=Path, help="where the files of disagreements stay (default: a new folder)")
    options = parser.parse_args(arguments)
    if options.start >= options.stop:
        parser.error("start must be below stop")
    folder, say = options.folder or Path(mkdtemp(prefix="end-to-end-")), partial(print, flush=True)
    runs = [Run(format, folder, options.commands, say) for format in options.format or GENERATORS]
    try:
        for seed in range(options.start, options.stop):
            for run in runs:
                run.check(seed)
    finally:  # Ctrl-C still shows the totals so far
        for run in runs:
            say(run.summary())
    return 1 if any(run.disagreements for run in runs) else 0


if __name__ == "__main__":
    sys.exit(main())
