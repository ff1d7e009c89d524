"""Pairs of scikit-learn's 8x8 images of digits, with a label that some knowledge gives to each pair."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from itertools import product
from typing import NamedTuple

import numpy as np
import torch
from sklearn.datasets import load_digits
from torch import Tensor

PIXELS, DIGITS = 64, 10
TRAINING_IMAGES, PAIRS = 1_200, 2_000  # the other 597 images are held out

ALL_PAIRS = list(product(range(DIGITS), repeat=2))
_EVEN_ODD = [(0, 6), (2, 8), (4, 6), (4, 8), (1, 5), (3, 7), (1, 9), (3, 9)]
EVEN_ODD_PAIRS = _EVEN_ODD + [(b, a) for a, b in _EVEN_ODD]


class Pairs(NamedTuple):
    images: Tensor  # pair, slot, pixel
    concepts: Tensor  # pair, slot: the true digits, of which training sees only those that a mask marks
    fitting: Tensor  # pair, first digit, second digit: 1 where the knowledge gives these digits the pair's label


def draw_pairs(knowledge: Callable[[int, int], int], support: Sequence[tuple[int, int]], seed: int) -> list[Pairs]:
    """The training pairs and the held-out pairs. Both are drawn evenly from the support, and they share no image."""
    random, (pixels, digits) = np.random.default_rng(seed), load_digits(return_X_y=True)
    images = torch.tensor(pixels / 16, dtype=torch.float32)
    labels = torch.tensor([knowledge(a, b) for a, b in ALL_PAIRS]).reshape(DIGITS, DIGITS)

    def pairs_from(pool: np.ndarray) -> Pairs:
        concepts = random.choice(support, PAIRS)
        chosen = np.zeros_like(concepts)
        for digit in range(DIGITS):
            chosen[concepts == digit] = random.choice(pool[digits[pool] == digit], np.sum(concepts == digit))
        fitting = labels == labels[concepts[:, 0], concepts[:, 1], None, None]
        return Pairs(images[chosen], torch.tensor(concepts), fitting.float())

    return [pairs_from(pool) for pool in np.split(random.permutation(len(digits)), [TRAINING_IMAGES])]
