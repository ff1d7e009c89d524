"""Counting one-to-one solutions by inclusion and exclusion over the concepts, as NumPy arrays.

With n outputs and r concepts, the count is the sum over subsets X of (-1)^(n-|X|) C(r-|X|, n-|X|) times the number of
solutions within X. That number is a product over the diagrams, and depends only on how many concepts of each class X
has. The terms overflow 64 bits, so the sum is taken modulo 2^64 and some primes, and put together at the end.
"""

from __future__ import annotations

from collections.abc import Container, Iterator, Sequence
from math import comb, isqrt, perm, prod

import numpy as np
from numpy.typing import NDArray

from rs_sat import tuning
from rs_sat.diagrams.budget import Budget
from rs_sat.diagrams.classes import classes_of, edge_masks
from rs_sat.diagrams.diagram import Diagram
from rs_sat.errors import GaveUp

Residues = NDArray[np.uint64]
_WRAP = 2**64


def count_by_sieve(diagrams: Sequence[Diagram], group: Sequence[int], budget: Budget) -> int:
    members = set(group)
    classes = classes_of(edge_masks(diagrams, members))
    sizes = [members.bit_count() for members in classes]
    outputs, concepts, terms = len(group), sum(sizes), prod(size + 1 for size in sizes)
    if terms > tuning.SIEVE_TERMS:
        raise GaveUp
    others = prod(len(v.domain) for diagram in diagrams for v in diagram.variables if v.index not in members)
    bound = min(prod(diagram.count() for diagram in diagrams), perm(concepts, outputs) * others)
    moduli, primes = [_WRAP], _primes()
    while prod(moduli) <= bound:
        moduli.append(next(primes))
    budget.spend(terms * len(moduli) * len(diagrams) / 100)
    factors = [_Factor(diagram, members, moduli, budget) for diagram in diagrams]

    weights = [
        (-1) ** (outputs - x) * comb(concepts - x, outputs - x) if x <= outputs else 0 for x in range(concepts + 1)
    ]
    subset_sizes = _grid([(size, 1) for size in sizes])
    total, known = 0, 1
    for row, modulus in enumerate(moduli):
        summands = np.ones(1, np.uint64)
        for size in reversed(sizes):
            choices = np.array([comb(size, x) % modulus for x in range(size + 1)], np.uint64)
            summands = _reduce(np.multiply.outer(choices, summands).ravel(), modulus)
        summands *= np.array([weight % modulus for weight in weights], np.uint64)[subset_sizes]
        for factor in factors:
            _reduce(summands, modulus)
            summands *= factor.within_subsets(row, modulus)[factor.positions(classes)]
        residue = int(_reduce(summands, modulus).sum())
        total += known * ((residue - total) * pow(known, -1, modulus) % modulus)
        known *= modulus
    return total


class _Factor:
    """One diagram's paths, by how many concepts they take from each of its own, coarser, classes."""

    def __init__(self, diagram: Diagram, members: Container[int], moduli: Sequence[int], budget: Budget) -> None:
        self._classes = classes_of(edge_masks([diagram], members))
        self._sizes = [members.bit_count() for members in self._classes]
        self._strides = [prod(size + 1 for size in self._sizes[i + 1 :]) for i in range(len(self._sizes))]
        self._cells = prod(size + 1 for size in self._sizes)
        nodes, cells = np.zeros(1, np.int64), np.zeros(1, np.int64)
        ways = np.ones((len(moduli), 1), np.uint64)
        for variable, layer in zip(diagram.variables, diagram.layers, strict=True):
            if variable.index in members:
                options = list(zip(self._classes, self._sizes, self._strides, strict=True))
            else:
                options = [(1 << place, 0, 0) for place in range(len(variable.domain))]
            budget.spend(len(options) * (20 + len(layer) + len(nodes) / 20))
            keys, origins = [], []
            for values, size, stride in options:
                child = np.array([next((c for c, mask in edges if mask & values), -1) for edges in layer])[nodes]
                fits = np.flatnonzero((child >= 0) & (cells // stride % (size + 1) < size) if size else child >= 0)
                keys.append(child[fits] * self._cells + cells[fits] + stride)
                origins.append(fits)
                if sum(map(len, keys)) > tuning.SIEVE_STATES:
                    raise GaveUp
            key = np.concatenate(keys)
            order = np.argsort(key, kind="stable")
            key = key[order]
            firsts = np.flatnonzero(np.diff(key, prepend=-1))
            ways = ways[:, np.concatenate(origins)[order]]
            ways = np.add.reduceat(ways, firsts, axis=1) if len(firsts) else ways
            for residues, modulus in zip(ways, moduli, strict=True):
                _reduce(residues, modulus)
            nodes, cells = np.divmod(key[firsts], self._cells)
        self._taken, self._ways = cells, ways

    def within_subsets(self, row: int, modulus: int) -> Residues:
        """For each number of concepts from each class, the one-to-one solutions that stay within them."""
        counts = np.zeros(self._cells, np.uint64)
        counts[self._taken] = self._ways[row]
        for size, stride in zip(self._sizes, self._strides, strict=True):
            axis = counts.reshape(-1, size + 1, stride)
            if size == 1:  # sums of up to 2^24 residues below 2^31 cannot overflow
                axis[:, 1] += axis[:, 0]
                continue
            _reduce(counts, modulus)
            for available in range(size, 0, -1):
                terms = (axis[:, k] * np.uint64(perm(available, k) % modulus) for k in range(available + 1))
                axis[:, available] = _reduce(sum(_reduce(term, modulus) for term in terms), modulus)  # type: ignore[arg-type]
        return _reduce(counts, modulus)

    def positions(self, classes: Sequence[int]) -> NDArray[np.intp]:
        """Where each subset, described by these finer classes, lies in `within_subsets`."""
        own = list(zip(self._classes, self._strides, strict=True))
        return _grid([(fine.bit_count(), sum(stride for c, stride in own if c & fine)) for fine in classes])


def _grid(axes: Sequence[tuple[int, int]]) -> NDArray[np.intp]:
    """The sum of x times step, for every choice of an x from 0 to size on each axis (size, step)."""
    sums = np.zeros(1, np.intp)
    for size, step in reversed(axes):
        sums = np.add.outer(np.arange(size + 1) * step, sums).ravel()
    return sums


def _reduce(residues: Residues, modulus: int) -> Residues:
    if modulus != _WRAP:
        residues -= residues // np.uint64(modulus) * np.uint64(modulus)  # NumPy divides faster than it takes remainders
    return residues


def _primes() -> Iterator[int]:
    """The primes downwards from 2^31, so that a product of two residues fits in 64 bits."""
    return (n for n in range(2**31 - 1, 2, -2) if all(n % d for d in range(3, isqrt(n) + 1, 2)))
