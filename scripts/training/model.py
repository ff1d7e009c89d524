"""A small network that reads digits, trained through the knowledge by exact inference, as DeepProbLog does.

Several networks train side by side, because one batched product is much quicker than many small ones. They have the
same first weights and see the same batches, and differ only in their concept labels and their entropy bonus.
"""

from __future__ import annotations

from collections.abc import Sequence

import numpy as np
import torch
from torch import Tensor, nn

from .digits import DIGITS, PIXELS, Pairs

HIDDEN, STEPS, BATCH, LEARNING_RATE = 48, 800, 64, 0.01
_TINY = 1e-12  # keeps logarithms finite


class Networks(nn.Module):
    """Copies of one network with a hidden layer of ReLU units."""

    def __init__(self, copies: int) -> None:
        super().__init__()
        layers = nn.Linear(PIXELS, HIDDEN), nn.Linear(HIDDEN, DIGITS)
        self.weights = nn.ParameterList(layer.weight.detach().repeat(copies, 1, 1) for layer in layers)
        self.biases = nn.ParameterList(layer.bias.detach()[:, None].repeat(copies, 1, 1) for layer in layers)

    def forward(self, images: Tensor) -> Tensor:
        """From images, by (network,) image and pixel, to probabilities by network, digit and image."""
        hidden = (self.weights[0] @ images.mT + self.biases[0]).relu()
        return (self.weights[1] @ hidden + self.biases[1]).softmax(1)

    @torch.no_grad()
    def predict(self, pairs: Pairs) -> Tensor:
        """Probabilities by network, pair, slot and digit."""
        return self(pairs.images.flatten(0, 1)).mT.unflatten(1, (-1, 2))


def train(pairs: Pairs, masks: Sequence[np.ndarray], bonuses: Sequence[float], seed: int, steps: int) -> Networks:
    """Trains a network for each mask of concepts to supervise, with that weight of the entropy bonus."""
    torch.set_num_threads(1)
    torch.set_flush_denormal(True)  # sure networks give tiny gradients, on which a CPU can be slow
    torch.manual_seed(seed)
    networks, bonus = Networks(len(masks)), torch.tensor(bonuses)
    optimiser = torch.optim.Adam(networks.parameters(), lr=LEARNING_RATE, fused=True)

    # The labelled images of each network, padded to one length with images of weight 0.
    marked = torch.tensor(np.array(masks), dtype=torch.float32).flatten(1)
    weights, places = marked.topk(int(marked.sum(1).max()))
    weights /= weights.sum(1, keepdim=True).clamp(min=1)
    labelled, their_digits = pairs.images.flatten(0, 1)[places], pairs.concepts.flatten()[places]

    for step in range(steps):
        batch = torch.randint(len(pairs.images), (BATCH,))
        digits = networks(pairs.images[batch].flatten(0, 1))
        # Exact inference: the probability of a label is the sum over all the pairs of digits that have it.
        label = torch.einsum("nap,pab,nbp->np", digits[..., 0::2], pairs.fitting[batch], digits[..., 1::2])
        loss = -_log(label).mean(1)
        loss -= (weights * _log(networks(labelled).gather(1, their_digits[:, None])[:, 0])).sum(1)
        if step < steps / 2:  # the bonus is for using all the digits within a batch
            used = digits.mean(2)
            loss += bonus * (used * _log(used)).sum(1)
        optimiser.zero_grad()
        loss.sum().backward()
        optimiser.step()
    return networks


def _log(probabilities: Tensor) -> Tensor:
    return (probabilities + _TINY).log()
