"""Checks that `auto` takes at most twice as long as the best forced method, plus a second, with and without Ganak.

It takes every plain count of the benchmark. A forced method is stopped once it can no longer show `auto` to be slow.
"""

from __future__ import annotations

import argparse
import sys
import tempfile
from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import NamedTuple, get_args

from rs_sat.analyses.count.count import Method

from . import report
from .contenders import Command
from .listed import TooLarge
from .measure import ROOT, Caps, measure
from .suites import SUITES

SECONDS, MEGABYTES = 40, 4000
EXACT_METHODS = [method for method in get_args(Method) if method not in ("auto", "approxmc", "montecarlo", "linear")]
_WITHOUT_GANAK = "import runpy, sys; sys.modules['pyganak'] = None; runpy.run_module('rs_sat', run_name='__main__')"


class Timed(NamedTuple):
    method: str
    seconds: float


def counts(suites: Sequence[str]) -> Iterator[tuple[str, Command]]:
    """The name and the command of each case that rs_sat counts by `auto`. Its files last until the next one."""
    for suite in suites:
        for case in SUITES[suite].cases():
            with tempfile.TemporaryDirectory() as folder:
                try:
                    command = next(iter(case.contenders.values()))(Path(folder))
                except TooLarge:
                    continue
                if command.argv[1:4] == ["-m", "rs_sat", "count"] and "--method" not in command.argv:
                    yield f"{SUITES[suite].title}: {case.name}", command


def exact_in(command: Command, method: str, seconds: float, ganak: bool = True) -> Timed | None:
    start = [sys.executable, "-m", "rs_sat"] if ganak else [sys.executable, "-c", _WITHOUT_GANAK]
    flags = ["--time-limit", str(SECONDS), *([] if method == "auto" else ["--method", method, "--cap", "0"])]
    run = measure([*start, *command.argv[3:], *flags], Caps(seconds, MEGABYTES))
    is_exact = not run.stopped and run.code == 0 and command.read(run.stdout).kind == "exact"
    return Timed(method, run.seconds) if is_exact else None


def compared(command: Command) -> Iterator[tuple[bool, float, Timed | None]]:
    """With and without Ganak: the seconds of `auto`, and the quickest forced method if that beats the target."""
    autos = {ganak: exact_in(command, "auto", SECONDS, ganak) for ganak in (True, False)}
    seconds = {ganak: auto.seconds if auto else SECONDS for ganak, auto in autos.items()}
    enough = (max(seconds.values()) - 1) / 2
    forced = [timed for method in EXACT_METHODS if enough > 0 and (timed := exact_in(command, method, enough))]
    for ganak, taken in seconds.items():
        rivals = [each for each in forced if (ganak or each.method != "ganak") and taken > 2 * each.seconds + 1]
        yield ganak, taken, min(rivals, key=lambda each: each.seconds, default=None)


def main(argv: Sequence[str] | None = None) -> int:
    parser = argparse.ArgumentParser(prog="python -m scripts.benchmark.methods", description=__doc__)
    parser.add_argument("suites", nargs="*", metavar="SUITE", help="with none, all of them, and the page is rewritten")
    suites = parser.parse_args(argv).suites
    misses, runs = [], 0
    for name, command in counts(suites or [name for name, suite in SUITES.items() if suite.by_default]):
        for ganak, seconds, rival in compared(command):
            runs += 1
            print(name, "with Ganak" if ganak else "without", f"{seconds:.2f} s", rival or "", file=sys.stderr)
            if rival:
                auto = f"{seconds:.1f} s" if seconds < SECONDS else f"not exact in {SECONDS} s"
                misses.append([name, "yes" if ganak else "no", auto, f"`{rival.method}`, {rival.seconds:.1f} s"])
    text = f"`auto` met the target in {runs - len(misses)} of {runs} runs."
    text += "\n\n" + report.markdown(["Miss", "Ganak", "`auto`", "The best forced method"], misses) if misses else ""
    print(text)
    if not suites:
        page = ROOT / "docs" / "benchmark.md"
        page.write_text(
            report.between_markers(page.read_text("utf-8"), "methods", "The choice of engine", text), "utf-8"
        )
    return 1 if misses else 0


if __name__ == "__main__":
    sys.exit(main())
