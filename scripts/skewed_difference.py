"""Prints instances/skewed-difference.yaml, whose table is drawn at random with a fixed seed."""

import random
from collections import Counter

ROWS, DECAY, NOISE = 10_000, 0.6, 0.01

HEAD = f"""\
# A synthetic table, written by scripts/skewed_difference.py. Each digit is {DECAY} times as frequent as the one before,
# and each label is off by one with a probability of {NOISE:.0%}. A row with no `label` has the right one.
description: Differences of two digits on {ROWS:,} synthetic rows, with rare high digits and some wrong labels
types:
  digit: 0..9
slots:
  a: digit
  b: digit
label: a - b
tolerance: 1%
support:
"""


def instance() -> str:
    generator, rows = random.Random(0), Counter[tuple[int, int, int]]()
    for _ in range(ROWS):
        a, b = generator.choices(range(10), [DECAY**digit for digit in range(10)], k=2)
        [slip] = generator.choices([0, -1, 1], [1 - NOISE, NOISE / 2, NOISE / 2])
        rows[a, b, slip] += 1
    return HEAD + "".join(
        f"  - {{a: {a}, b: {b}, {f'label: {a - b + slip}, ' if slip else ''}count: {count}}}\n"
        for (a, b, slip), count in sorted(rows.items())
    )


if __name__ == "__main__":
    print(instance(), end="")
