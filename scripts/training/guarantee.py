"""Trains small networks from labels alone, plots them against the guarantee, and rewrites the table of results.md."""

from __future__ import annotations

from collections.abc import Callable, Iterator
from itertools import product
from pathlib import Path

import matplotlib.pyplot as plt
import numpy as np
import torch
from sklearn.datasets import load_digits

import rs_sat
from scripts.papers.page import store

DOCS = Path(__file__).parents[2] / "docs"
VALUES, STOPS, SEEDS, PAIRS = 6, (15, 30, 60, 120, 300), range(6), 600
RULES: dict[str, Callable[[int, int], int]] = {
    "a + b": lambda a, b: a + b,
    "a * b": lambda a, b: a * b,
    "max(a, b)": max,
    "abs(a - b)": lambda a, b: abs(a - b),
}


def scores(labels: np.ndarray, seed: int) -> Iterator[tuple[float, float]]:
    """The label and concept accuracy of one network at each stop, over all pairs of unseen images, by world."""
    torch.manual_seed(seed)
    pixels, digits = load_digits(n_class=VALUES, return_X_y=True)
    random, images = np.random.default_rng(seed), torch.tensor(pixels / 16, dtype=torch.float32)
    seen, unseen = np.split(random.permutation(len(digits)), [2 * len(digits) // 3])
    left, right = random.choice(seen, (2, PAIRS))
    fits = torch.tensor(labels[None] == labels[digits[left], digits[right]][:, None, None])
    network = torch.nn.Sequential(torch.nn.Linear(64, 32), torch.nn.ReLU(), torch.nn.Linear(32, VALUES))
    optimiser = torch.optim.Adam(network.parameters(), 0.01)
    for step in range(1, STOPS[-1] + 1):
        read = network(images).softmax(1)
        optimiser.zero_grad()
        (-((read[left, :, None] * read[right, None, :] * fits).sum((1, 2)) + 1e-9).log().mean()).backward()
        optimiser.step()
        if step in STOPS:
            confusion = np.zeros((VALUES, VALUES))
            np.add.at(confusion, (digits[unseen], read.argmax(1).numpy()[unseen]), 1)
            confusion /= confusion.sum(1, keepdims=True)
            same = labels[:, :, None, None] == labels[None, None]
            yield np.einsum("ac,bd,abcd", confusion, confusion, same) / VALUES**2, confusion.trace() / VALUES


def main() -> None:
    torch.set_num_threads(1)
    figure, plots = plt.subplots(1, len(RULES), figsize=(12, 3.2), sharey=True, layout="constrained")
    lines = [["Label", "Models", "Below the curve", "By at most", "Below the single mappings"]]
    for plot, (label, rule) in zip(plots, RULES.items(), strict=True):
        task = rs_sat.make_task(types={"digit": range(VALUES)}, slots={"a": "digit", "b": "digit"}, label=label)
        risk = rs_sat.risk(task, tolerance="100%")
        curve = np.array([(corner.label_accuracy, corner.concept_accuracy) for corner in risk.guarantee])[::-1].T
        labels = np.array([rule(*pair) for pair in product(range(VALUES), repeat=2)]).reshape(VALUES, VALUES)
        models = np.array([point for seed in SEEDS for point in scores(labels, seed)])
        short = np.interp(models[:, 0], *curve) - models[:, 1]
        single = [
            min([1, *[point.concept_accuracy for point in risk.frontier if point.label_accuracy >= right]])
            for right in models[:, 0]
        ]
        cells = [f"`{label}`", len(models), (short > 1e-9).sum(), f"{max(short.max(), 0):.3f}"]
        lines.append([*map(str, cells), str((models[:, 1] < single).sum())])
        plot.plot(*curve)
        plot.plot(*models.T, ".")
        plot.set(title=label, xlabel="labels right")
    plots[0].set_ylabel("concepts right")
    figure.savefig(DOCS / "guarantee.png", dpi=80)
    store(DOCS / "results.md", "guarantee", lines)


if __name__ == "__main__":
    main()
