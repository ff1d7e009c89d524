"""Runs rs_sat and its peers side by side, and rewrites the tables of benchmark.md."""

from __future__ import annotations

import argparse
import compileall
import json
import sys
from collections.abc import Sequence
from pathlib import Path

from . import report
from .measure import ROOT, Caps
from .run import Failure, run_suite
from .suites import SUITES


def main(argv: Sequence[str] | None = None) -> int:
    default = [name for name, suite in SUITES.items() if suite.by_default]
    parser = argparse.ArgumentParser(prog="python -m scripts.benchmark", description=__doc__)
    parser.add_argument("suites", nargs="*", metavar="SUITE", help=f"of {', '.join(SUITES)}")
    parser.add_argument("--seconds", type=float, help="the time cap of a run (default: the suite's own)")
    parser.add_argument("--megabytes", type=float, default=2000, help="the memory cap of a run (default: 2000)")
    parser.add_argument("--repeats", type=int, default=3, help="how often to time a run under a second (default: 3)")
    parser.add_argument("--output", type=Path, default=ROOT / "docs", help="the folder of results (default: docs)")
    arguments = parser.parse_args(argv)
    if unknown := [name for name in arguments.suites if name not in SUITES]:
        parser.error(f"unknown suite {unknown[0]!r}; choose from {', '.join(SUITES)}")
    for package in (ROOT / "rs_sat", Path(__file__).parent):
        compileall.compile_dir(package, quiet=1)
    status = 0
    for name in arguments.suites or default:
        caps = Caps(arguments.seconds or SUITES[name].seconds, arguments.megabytes)
        try:
            _store(arguments.output, name, run_suite(SUITES[name], caps, arguments.repeats))
        except Failure as failure:
            print(f"FAILED {name}: {failure}", file=sys.stderr)
            status = 1
    return status


def _store(folder: Path, name: str, result: dict[str, object]) -> None:
    folder.mkdir(parents=True, exist_ok=True)
    store, page = folder / "benchmark.json", folder / "benchmark.md"
    results = (json.loads(store.read_text()) if store.exists() else {}) | {name: result}
    store.write_text(json.dumps(results, indent=1) + "\n")
    text = page.read_text("utf-8") if page.exists() else "# Benchmark\n"
    if SUITES[name].axis:
        series = {suite: results[key] for key, suite in SUITES.items() if suite.axis and key in results}
        report.plot(series, folder / "benchmark.png")
        text = text.replace("<!-- plot -->", "![Wall time against size](benchmark.png)")
    page.write_text(report.rewrite(text, name, SUITES[name], result), "utf-8")


if __name__ == "__main__":
    sys.exit(main())
