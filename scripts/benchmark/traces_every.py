"""Counts the valid mappings of `F s0 & F s1 & G !s2` by trying each on the product automaton."""

from __future__ import annotations

import sys
from collections.abc import Sequence
from itertools import product

_ACCEPTING = 0b011  # a state has a bit for each of the three symbols that has been seen


def is_valid(mapping: Sequence[int]) -> bool:
    pairs = {(1 << true & 7, 1 << read & 7) for true, read in enumerate(mapping)}
    states = [(0, 0)]
    for true, read in states:
        if (true == _ACCEPTING) != (read == _ACCEPTING):
            return False
        states += {(true | a, read | b) for a, b in pairs}.difference(states)
    return True


if __name__ == "__main__":
    size = int(sys.argv[1])
    print(sum(map(is_valid, product(range(size), repeat=size))))
