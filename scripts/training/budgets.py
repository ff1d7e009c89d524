"""Measures the labels of `repair --budget` against as many random ones, and rewrites the table of repair.md."""

from __future__ import annotations

import argparse
import sys
from itertools import product
from pathlib import Path

import numpy as np

import rs_sat

from ..papers.page import Table, store
from .digits import ALL_PAIRS, DIGITS, EVEN_ODD_PAIRS, draw_pairs
from .model import STEPS, train

TASKS = {
    "Even/odd sums": (lambda a, b: a + b, EVEN_ODD_PAIRS),
    "Sum parity": (lambda a, b: (a + b) % 2, ALL_PAIRS),
    "Distance": (lambda a, b: abs(a - b), ALL_PAIRS),
}
BONUSES = {"No": 0.0, "Yes": 1.0}
BUDGETS = (2, 6, 10, 20)
PAGE = Path(__file__).parents[2] / "docs" / "repair.md"


def accuracies(name: str, seed: int, steps: int) -> np.ndarray:
    """Concept accuracy on the held-out pairs, by bonus and budget, with the plan and then with random labels."""
    knowledge, support = TASKS[name]
    pairs, held_out = draw_pairs(knowledge, support, seed)
    concepts, slots = pairs.concepts.numpy(), {"a": "digit", "b": "digit"}
    task = rs_sat.make_task(types={"digit": range(DIGITS)}, slots=slots, label=knowledge, support=concepts)
    turns = np.random.default_rng(seed).permutation(concepts.size).reshape(concepts.shape)
    masks = []
    for budget in BUDGETS:
        masks += [rs_sat.find_repair(task, budget=budget).mask(concepts, seed), turns < budget]
    networks = train(pairs, masks * len(BONUSES), np.repeat([*BONUSES.values()], len(masks)).tolist(), seed, steps)
    right = networks.predict(held_out).argmax(-1) == held_out.concepts
    return right.numpy().reshape(len(BONUSES), len(BUDGETS), 2, -1).mean(-1)


def table(measured: dict[str, np.ndarray]) -> Table:
    """`measured` holds the `accuracies` of each task, seed by seed."""
    rows = [["Task", "Entropy bonus", "Labels", "Plan", "Random", "Plan minus random"]]
    for name, runs in measured.items():
        for (i, bonus), (j, budget) in product(enumerate(BONUSES), enumerate(BUDGETS)):
            rows.append([name, bonus, str(budget), *_cells(runs[:, i, j])])
    means = np.mean([*measured.values()], axis=(0, 2, 3))
    return [*rows, [f"**Mean of all, {len(means)} seeds**", "", "", *_cells(means)]]


def _cells(runs: np.ndarray) -> list[str]:
    """Both runs of a seed share their data and first weights, so the error is that of the paired differences."""
    gains = runs[:, 0] - runs[:, 1]
    error = gains.std(ddof=1) / np.sqrt(len(gains))
    spreads = [f"{each.mean():.2f} ({each.std(ddof=1):.2f})" for each in runs.T]
    return [*spreads, f"{gains.mean():+z.2f} ± {error:.2f}"]


if __name__ == "__main__":
    parser = argparse.ArgumentParser(prog="python -m scripts.training.budgets", description=__doc__)
    parser.add_argument("--seeds", type=int, default=20, help="the runs of each cell (default: 20)")
    parser.add_argument("--steps", type=int, default=STEPS, help=f"the steps of each training (default: {STEPS})")
    parser.add_argument("--output", type=Path, default=PAGE, help="the page to write (default: docs/repair.md)")
    arguments = parser.parse_args()
    if arguments.seeds < 2 or arguments.steps < 1:
        parser.error("a spread needs --seeds of 2 or more, and training needs --steps of 1 or more")
    if arguments.output.is_dir() or not arguments.output.parent.is_dir():
        parser.error(f"cannot write {arguments.output}; give --output a file in a folder that exists")
    arguments.output.touch()
    results: dict[str, list[np.ndarray]] = {title: [] for title in TASKS}
    for seed in range(arguments.seeds):
        print(f"Training with seed {seed + 1} of {arguments.seeds} ...", file=sys.stderr)
        for title, runs in results.items():
            runs.append(accuracies(title, seed, arguments.steps))
        if seed:  # a run that is stopped leaves the table of the seeds so far
            store(arguments.output, "budgets", table({title: np.array(runs) for title, runs in results.items()}))
