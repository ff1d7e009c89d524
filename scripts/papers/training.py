"""Marconato's encoder and decoder, trained on all the worlds at once. Only this module needs PyTorch."""

from __future__ import annotations

import torch
from torch import Tensor, nn

from .marconato import WORLDS, Condition, Confusion

HEADS = ("bits", "softmax")
"""The encoder gives each bit a probability of its own, as in DeepProbLog, or one distribution over all the worlds."""

HIDDEN, STEPS, LEARNING_RATE = 32, 600, 0.01


def train(condition: Condition, head: str, seed: int) -> Confusion:
    torch.set_num_threads(1)
    torch.manual_seed(seed)
    worlds = torch.tensor(WORLDS, dtype=torch.float32)
    inputs, width = 2 * worlds - 1, worlds.shape[1]
    parity = worlds.sum(1) % 2
    other_label = parity[:, None] != parity
    annotated = torch.tensor([world in condition.annotated for world in WORLDS])
    distance = (worlds[:, None] - worlds).square().sum(2) * annotated[:, None]
    encoder, decoder = _mlp(width, width if head == "bits" else len(WORLDS)), _mlp(width, len(WORLDS))

    def encode() -> Tensor:
        """log p(c | g), with g down. For independent bits, the logit of a world is the sum of those of its ones."""
        logits: Tensor = encoder(inputs)
        return (logits @ worlds.T if head == "bits" else logits).log_softmax(1)

    optimiser = torch.optim.Adam([*encoder.parameters(), *decoder.parameters()], lr=LEARNING_RATE)
    for _ in range(STEPS):
        log_concepts = encode()
        concepts = log_concepts.exp()
        loss = -log_concepts.masked_fill(other_label, -torch.inf).logsumexp(1).sum()  # equation 2
        if condition.reconstruction:
            loss = loss - (concepts * decoder(inputs).log_softmax(1).T).sum()  # equation 4
        loss = loss + (concepts * distance).sum()  # equation 6
        optimiser.zero_grad()
        torch.autograd.backward(loss)
        optimiser.step()
    return encode().exp().tolist()


def _mlp(inputs: int, outputs: int) -> nn.Module:
    return nn.Sequential(nn.Linear(inputs, HIDDEN), nn.ReLU(), nn.Linear(HIDDEN, outputs))
