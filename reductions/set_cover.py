"""Set Cover to minimum repair (Takemura, Theorem 6 and appendix E.3).

Element i becomes the output n_i, with the intended concept i - 1. There are no constraints and any function counts, so
an output stays free until it is pinned. Set j becomes the candidate S_j, which pins the outputs of its elements and
costs what the set does. Some candidates leave no shortcut exactly if their sets cover the universe.

With n elements and p sets there are n outputs, n concepts and p candidates. The proof needs n >= 2, since an output
with one concept cannot deviate; a smaller universe gets two concepts.
"""

from __future__ import annotations

from collections.abc import Iterable
from typing import NamedTuple

from reductions.problem_file import check_size
from rs_sat.formats.yaml import spelling as spell


class SetCover(NamedTuple):
    """The universe is 1 to `elements`. Set j, counted from 1, is `sets[j - 1]` and costs `costs[j - 1]`."""

    elements: int
    sets: tuple[tuple[int, ...], ...]
    costs: tuple[int | float, ...]


def construct(instance: SetCover) -> str:
    """The text of the Problem file."""
    check_size(instance.elements)
    candidates = []
    for j, (members, cost) in enumerate(zip(instance.sets, instance.costs, strict=True), 1):
        candidates.append(f"- {{name: S_{j}, cost: {cost}, pins: {spell.row(f'n_{i}' for i in members)}}}")
    # With no library, `repair` would fall back on single pins, and so cover what no set covers.
    candidates = candidates or ["- {name: nothing, cost: 1, pins: []}"]
    lines = [
        "# Each repair is a set cover: the output n_i is element i, and the candidate S_j is set j.",
        "format: 1",
        f"outputs: {spell.row(f'n_{i}' for i in range(1, instance.elements + 1))}",
        f"concepts: 0..{max(instance.elements, 2) - 1}",
        "mappings: all",
        *spell.section("candidates", candidates),
    ]
    return "\n".join([*lines, ""])


def to_repair(cover: Iterable[int]) -> list[str]:
    """The names of the candidates for these sets."""
    return [f"S_{j}" for j in sorted(cover)]


def to_cover(added: Iterable[str]) -> list[int]:
    """The numbers of the sets behind these candidates."""
    return sorted(int(name.removeprefix("S_")) for name in added)
