"""Times a sweep and a split count on one worker and on two, and rewrites their table in benchmark.md."""

from __future__ import annotations

import argparse
import compileall
import json
import re
import sys
import tempfile
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path

from .measure import ROOT, Caps, measure
from .run import Failure

CAPS = Caps(seconds=300, megabytes=4000)
SIZES, ARCHITECTURES = ("2", "3", "4", "5", "6"), ("shared", "per-slot")
ADDITION = {"types": {"digit": "0..9"}, "slots": {"a": "digit", "b": "digit"}, "label": "a + b"}
START, END = "<!-- scaling -->", "<!-- /scaling -->"


def main(argv: Sequence[str] | None = None) -> int:
    parser = argparse.ArgumentParser(prog="python -m scripts.benchmark.scaling", description=__doc__)
    parser.add_argument("--seeds", type=int, default=20, help="the sweep has ten counts for each (default: 20)")
    parser.add_argument("--board", type=int, default=10, help="the side of the split count's board (default: 10)")
    parser.add_argument("--output", type=Path, default=ROOT / "docs", help="the folder of results (default: docs)")
    arguments = parser.parse_args(argv)
    compileall.compile_dir(ROOT / "rs_sat", quiet=1)
    try:
        table = _table(arguments.seeds, arguments.board)
    except Failure as failure:
        print(f"FAILED scaling: {failure}", file=sys.stderr)
        return 1
    print(table)
    arguments.output.mkdir(parents=True, exist_ok=True)
    page, block = arguments.output / "benchmark.md", f"{START}\n{table}\n{END}"
    text = page.read_text("utf-8") if page.exists() else "# Benchmark\n"
    text, found = re.subn(f"{START}.*?{END}", lambda _: block, text, flags=re.DOTALL)
    page.write_text(text if found else f"{text}\n## Two workers against one\n\n{block}\n", "utf-8")
    return 0


def _table(seeds: int, board: int) -> str:
    rows = [["Work", "Workers", "One", "Two", "Speed-up"], ["---"] * 5]
    counts = len(SIZES) * len(ARCHITECTURES) * seeds
    with tempfile.TemporaryDirectory() as name:
        folder = Path(name)
        for title, work, size in (
            (f"A sweep of {counts} counts of sdd-oia-21", _driving_sweep, seeds),
            (f"A sweep of {counts} tiny counts", _tiny_sweep, seeds),
            (f"One split count, {board} semi-queens", _count, board),
        ):
            answers = set()
            for place, pool in (("local", _local), ("Dask", _dask)):
                times = []
                for workers in (1, 2):
                    with pool(workers) as flags:
                        seconds, answer = work(folder, size, flags)
                    times.append(seconds)
                    answers.add(answer)
                rows.append([title, place, *[f"{each:.1f} s" for each in times], f"{times[0] / times[1]:.2f}"])
            if len(answers) > 1:
                raise Failure(f"{title}: the answer depends on the workers")
    return "\n".join(f"| {' | '.join(row)} |" for row in rows)


@contextmanager
def _local(workers: int) -> Iterator[list[str]]:
    yield ["--workers", str(workers)]


@contextmanager
def _dask(workers: int) -> Iterator[list[str]]:
    from distributed import LocalCluster

    # Even with no dashboard the scheduler answers HTTP, by default on every interface.
    quiet = {"dashboard": False, "dashboard_address": "127.0.0.1:0"}
    with LocalCluster(
        n_workers=workers, threads_per_worker=1, host="127.0.0.1", dashboard_address=None, scheduler_kwargs=quiet
    ) as cluster:
        yield ["--scheduler", cluster.scheduler_address]


def _driving_sweep(folder: Path, seeds: int, flags: list[str]) -> tuple[float, str]:
    grid = ["--mappings", "bijective", "--sizes", "4..8", "--seeds", f"0..{2 * seeds - 1}"]
    return _sweep(folder, "sdd-oia-21", *grid, *flags)


def _tiny_sweep(folder: Path, seeds: int, flags: list[str]) -> tuple[float, str]:
    """Starting a row's processes takes longer than its count."""
    task = folder / "addition.json"
    task.write_text(json.dumps(ADDITION))
    grid = ["--sizes", ",".join(SIZES), "--architectures", ",".join(ARCHITECTURES), "--seeds", f"0..{seeds - 1}"]
    return _sweep(folder, str(task), *grid, *flags)


def _sweep(folder: Path, *words: str) -> tuple[float, str]:
    rows = folder / "sweep.csv"
    rows.unlink(missing_ok=True)
    seconds, _ = _timed("sweep", *words, "-o", str(rows), "--plot", "none")
    return seconds, rows.read_text()


def _count(folder: Path, board: int, flags: list[str]) -> tuple[float, str]:
    """Semi-queens attack along rows, columns and one diagonal. Each part is enumerated by one solver."""
    outputs = [f"q{row}" for row in range(board)]
    diagonals = ", ".join(f"{output} + {row}" for row, output in enumerate(outputs))
    problem = folder / "queens.json"
    spec = {"outputs": outputs, "concepts": f"0..{board - 1}", "constraints": [f"distinct([{diagonals}])"]}
    problem.write_text(json.dumps(spec | {"mappings": "bijective"}))
    seconds, printed = _timed("count", str(problem), "--method", "enumerate", "--cap", "0", "--parts", "10", *flags)
    if (answer := json.loads(printed))["kind"] != "exact":
        raise Failure("the split count is not exact")
    return seconds, answer["valid"]


def _timed(*words: str) -> tuple[float, str]:
    run = measure([sys.executable, "-m", "rs_sat", *words, "--json"], CAPS)
    if run.stopped or run.code:
        raise Failure(f"{words[0]}: {run.stopped or run.stderr.strip() or f'exit status {run.code}'}")
    return run.seconds, run.stdout


if __name__ == "__main__":
    sys.exit(main())
