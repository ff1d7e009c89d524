"""From images and sums alone: trains, audits the model, asks for a few digits, and trains again.

A true digit is looked at only to answer a question, and to score the models on held-out images.
"""

from __future__ import annotations

import argparse

import numpy as np

import rs_sat

from .labels_alone import EVEN_ODD, accuracy, draw, predictions, rules
from .model import STEPS


def tutorial(seed: int, steps: int) -> None:
    data, task = draw(EVEN_ODD, seed), rules(EVEN_ODD)
    examples, size = (data.items, data.labels), len(data.images)

    def train(title: str, targets: np.ndarray, mask: np.ndarray) -> np.ndarray:
        predicted = predictions(data, EVEN_ODD, targets, mask, seed, steps)
        show(title, f"{accuracy(data, predicted):.1%} of the held-out digits are right.\n")
        return predicted

    predicted = train("1. Trained on the sums alone", np.zeros(size, int), np.zeros(size, bool))
    show("2. An audit of that model, with no true digit", rs_sat.identify(task, examples, groups=predicted).to_text())
    found = rs_sat.identify(task, examples, features=data.images, answer=lambda item: data.digits[item], seed=seed)
    show("3. Clusters of the images, and a few answers", found.to_text())
    train("4. Trained again, on the values that were found", *found.targets(size))
    show(
        "5. Why the sums were not enough",
        rs_sat.count_solutions(task, support=found.worlds(), tolerance="2%").to_text(),
    )


def show(title: str, text: str) -> None:
    print(f"== {title}\n{text}", flush=True)


if __name__ == "__main__":
    parser = argparse.ArgumentParser(prog="python -m scripts.training.tutorial", description=__doc__)
    parser.add_argument("--seed", type=int, default=0, help="for the data, the clusters and the weights (default: 0)")
    parser.add_argument("--steps", type=int, default=STEPS, help=f"the steps of each training (default: {STEPS})")
    arguments = parser.parse_args()
    if min(vars(arguments).values()) < 0:
        parser.error("--seed and --steps cannot be negative")
    tutorial(arguments.seed, arguments.steps)
