"""Measures `identify` on scikit-learn's digits with each image used once, and rewrites the table of results.md."""

from __future__ import annotations

import argparse
from collections.abc import Callable, Sequence
from pathlib import Path
from typing import NamedTuple

import numpy as np
import torch
from sklearn.datasets import load_digits

import rs_sat
from scripts.papers.page import store

from .digits import ALL_PAIRS, DIGITS, EVEN_ODD_PAIRS, TRAINING_IMAGES, Pairs
from .model import STEPS, train

PAIRS, MOST_ANSWERS, POOR = 500, 20, 0.8


class Setting(NamedTuple):
    label: str
    rule: Callable[[int, int], int]
    support: Sequence[tuple[int, int]] = ALL_PAIRS
    clusters: int = 40
    noise: float = 0  # the standard deviation that is added to each pixel, which lies between 0 and 1


_SUM = Setting("a + b", lambda a, b: a + b)
EVEN_ODD = _SUM._replace(support=EVEN_ODD_PAIRS)
MAIN = {
    "Sum": _SUM,
    "Even/odd sums": EVEN_ODD,
    "Sum modulo 10": Setting("(a + b) % 10", lambda a, b: (a + b) % 10),
    "Distance": Setting("abs(a - b)", lambda a, b: abs(a - b)),
    "Maximum": Setting("max(a, b)", max),
}
HARDER = {
    "Even/odd sums, 20 clusters": EVEN_ODD._replace(clusters=20),
    "Even/odd sums, 12 clusters": EVEN_ODD._replace(clusters=12),
    "Even/odd sums, noisy pixels": EVEN_ODD._replace(noise=0.35),
    "Sum parity": Setting("(a + b) % 2", lambda a, b: (a + b) % 2),
}


class Data(NamedTuple):
    """`digits` is only for answering questions and for scoring."""

    images: np.ndarray
    digits: np.ndarray
    items: np.ndarray  # by pair and slot, the number of an image
    labels: np.ndarray
    held_out: np.ndarray  # the numbers of the images that no pair has


def draw(setting: Setting, seed: int) -> Data:
    random, (pixels, digits) = np.random.default_rng(seed), load_digits(return_X_y=True)
    pool, held_out = np.split(random.permutation(len(digits)), [TRAINING_IMAGES])
    unused = {digit: list(pool[digits[pool] == digit]) for digit in range(DIGITS)}
    items = []
    for a, b in random.choice(setting.support, 20 * PAIRS):
        if len(items) < PAIRS and len(unused[a]) >= 1 + (a == b) and unused[b]:
            items.append((unused[a].pop(), unused[b].pop()))
    labels = [setting.rule(digits[a], digits[b]) for a, b in items]
    images = pixels / 16 + random.normal(0, setting.noise, pixels.shape)
    return Data(images, digits, np.array(items), np.array(labels), held_out)


def rules(setting: Setting) -> rs_sat.Task:
    return rs_sat.make_task(types={"digit": range(DIGITS)}, slots={"a": "digit", "b": "digit"}, label=setting.label)


def predictions(
    data: Data, setting: Setting, targets: np.ndarray, mask: np.ndarray, seed: int, steps: int = STEPS
) -> np.ndarray:
    """Trains on the labels, and on the targets of the images in the mask. Returns a digit for every image."""
    table = torch.tensor([setting.rule(a, b) for a, b in ALL_PAIRS]).reshape(DIGITS, DIGITS)
    fitting = (table == torch.tensor(data.labels)[:, None, None]).float()
    images = torch.tensor(data.images, dtype=torch.float32)
    pairs = Pairs(images[data.items], torch.tensor(targets[data.items]).clamp(min=0), fitting)
    with torch.enable_grad():
        network = train(pairs, [mask[data.items]], [0.0], seed, steps)
    return network(images)[0].argmax(0).numpy()


def accuracy(data: Data, predicted: np.ndarray) -> float:
    return float(np.mean(predicted[data.held_out] == data.digits[data.held_out]))


def one_run(setting: Setting, seed: int, steps: int) -> tuple[int, bool, float, float]:
    """The items asked, whether no rival was left, and the accuracy with our targets and with random labels."""
    data, asked = draw(setting, seed), list[int]()

    def answer(item: int) -> int | None:
        asked.append(item)
        return data.digits[item] if len(asked) <= MOST_ANSWERS else None

    given = {"features": data.images, "clusters": setting.clusters, "seed": seed}
    found = rs_sat.identify(rules(setting), (data.items, data.labels), answer=answer, **given)
    ours = predictions(data, setting, *found.targets(len(data.images)), seed, steps)
    labelled = np.zeros(len(data.images), bool)
    labelled[np.random.default_rng(seed).choice(data.items.ravel(), len(found.known), replace=False)] = True
    at_random = predictions(data, setting, np.where(labelled, data.digits, -1), labelled, seed, steps)
    return len(found.known), found.status != "ambiguous", accuracy(data, ours), accuracy(data, at_random)


def row(name: str, setting: Setting, seeds: int, steps: int) -> list[str]:
    asked, settled, ours, at_random = np.array([one_run(setting, seed, steps) for seed in range(seeds)]).T
    misled = np.sum((settled == 1) & (ours < POOR))
    figures = [f"{asked.mean():.1f} ({asked.max():.0f})", f"{ours.mean():.2f} ({ours.min():.2f})"]
    return [name, str(seeds), *figures, f"{np.sum(settled == 0)}", f"{misled}", f"{at_random.mean():.2f}"]


if __name__ == "__main__":
    parser = argparse.ArgumentParser(prog="python -m scripts.training.labels_alone", description=__doc__)
    parser.add_argument("--seeds", type=int, default=20, help="for each main task; the harder ones get a quarter")
    parser.add_argument("--steps", type=int, default=400, help="the steps of each training (default: 400)")
    parser.add_argument("--page", type=Path, default=Path(__file__).parents[2] / "docs" / "results.md")
    arguments = parser.parse_args()
    table = [
        [
            "Task",
            "Seeds",
            "Items asked (most)",
            "Accuracy (least)",
            "Rivals left",
            "No rival, under 0.8",
            "Random labels",
        ]
    ]
    for settings, seeds in ((MAIN, arguments.seeds), (HARDER, max(arguments.seeds // 4, 1))):
        for name, setting in settings.items():
            table.append(row(name, setting, seeds, arguments.steps))
            print(table[-1], flush=True)
    store(arguments.page, "labels-alone", table)
