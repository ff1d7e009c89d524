"""Asks about shortcuts, trains, diagnoses the model, spends a budget of concept labels, and trains again."""

from __future__ import annotations

import argparse

import numpy as np

import rs_sat

from .digits import EVEN_ODD_PAIRS, draw_pairs
from .model import STEPS, train


def add(a: int, b: int) -> int:
    return a + b


def tutorial(budget: int, seed: int, steps: int) -> None:
    pairs, held_out = draw_pairs(add, EVEN_ODD_PAIRS, seed)

    def train_and_diagnose(mask: np.ndarray) -> rs_sat.Diagnosis:
        [probabilities] = train(pairs, [mask], [1.0], seed, steps).predict(held_out)
        return rs_sat.diagnose(task, (held_out.concepts, probabilities))

    task = rs_sat.make_task(types={"d": range(10)}, slots={"a": "d", "b": "d"}, label=add, support=pairs.concepts)
    show("1. Before training: do the sums settle the digits?", rs_sat.count_solutions(task))
    show("2. Trained on the sums alone", train_and_diagnose(np.zeros(pairs.concepts.shape, bool)))
    show("3. Which images to label", plan := rs_sat.find_repair(task, budget=budget))
    show("4. Trained again, with those labels", train_and_diagnose(plan.mask(pairs.concepts, seed)))


def show(title: str, result: rs_sat.Count | rs_sat.Diagnosis | rs_sat.Repair) -> None:
    print(f"== {title}\n{result.to_text()}", flush=True)


if __name__ == "__main__":
    parser = argparse.ArgumentParser(prog="python -m scripts.training.tutorial", description=__doc__)
    parser.add_argument("--budget", type=int, default=20, help="the images that get a concept label (default: 20)")
    parser.add_argument("--seed", type=int, default=0, help="for the data, the weights and the mask (default: 0)")
    parser.add_argument("--steps", type=int, default=STEPS, help=f"the steps of each training (default: {STEPS})")
    arguments = parser.parse_args()
    if min(vars(arguments).values()) < 0:
        parser.error("--budget, --seed and --steps cannot be negative")
    tutorial(arguments.budget, arguments.seed, arguments.steps)
