"""Reruns the experiments of both papers, and rewrites the tables and plots of results.md."""

from __future__ import annotations

import argparse
import sys
from collections.abc import Sequence
from importlib.util import find_spec
from pathlib import Path

from . import marconato, takemura
from .page import store

PAPERS = ("takemura", "marconato")
DOCS = Path(__file__).parents[2] / "docs"


def main(argv: Sequence[str] | None = None) -> int:
    parser = argparse.ArgumentParser(prog="python -m scripts.papers", description=__doc__)
    parser.add_argument("papers", nargs="*", metavar="PAPER", help=f"of {', '.join(PAPERS)} (default: both)")
    parser.add_argument("--seeds", type=int, default=10, help="the runs of anything random (default: 10)")
    parser.add_argument("--seconds", type=float, default=120, help="the time limit of a Takemura run (default: 120)")
    parser.add_argument("--output", type=Path, default=DOCS, help="the folder of results (default: docs)")
    arguments = parser.parse_args(argv)
    papers = arguments.papers or PAPERS
    if unknown := [name for name in papers if name not in PAPERS]:
        parser.error(f"unknown paper {unknown[0]!r}; choose from {', '.join(PAPERS)}")
    if not (arguments.seeds > 0 and 0 < arguments.seconds < float("inf")):
        parser.error("--seeds and --seconds must be numbers above 0")
    if "marconato" in papers and not (find_spec("torch") and find_spec("matplotlib")):
        parser.error("marconato needs PyTorch and Matplotlib; run pip install -e '.[dev,train]'")
    try:
        arguments.output.mkdir(parents=True, exist_ok=True)
    except OSError as error:
        parser.error(f"cannot make the folder {arguments.output}: {error.strerror}; choose another --output")
    page, seeds = arguments.output / "results.md", range(arguments.seeds)
    if "takemura" in papers:
        store(page, "counts", takemura.counts(takemura.DOMAINS, arguments.seconds))
        store(page, "repairs", takemura.repairs(takemura.DOMAINS, seeds, arguments.seconds))
        for mappings in takemura.MAPPINGS:
            store(page, f"labels-{mappings}", takemura.labels(takemura.DOMAINS, mappings, seeds, arguments.seconds))
    if "marconato" in papers:
        from .training import HEADS, train

        conditions = marconato.conditions()
        store(page, "conditions", marconato.optima(conditions))
        for head in HEADS:
            models = {each: [marconato.diagnosed(train(each, head, seed)) for seed in seeds] for each in conditions}
            store(page, f"trained-{head}", marconato.outcomes(models))
            marconato.plot(models, arguments.output / f"papers-{head}.png")
    return 0


if __name__ == "__main__":
    sys.exit(main())
