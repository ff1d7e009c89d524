"""The fewest slots under a tolerance, against trying every set of slots."""

from collections import Counter, defaultdict
from itertools import combinations
from random import Random

import pytest

from rs_sat.engines.learnt.fewest_within import fewest_for_labels, fewest_within


def errors(rows, kept):
    votes = defaultdict(Counter)
    for world, label in rows:
        votes[tuple(world[slot] for slot in sorted(kept))][label] += 1
    return len(rows) - sum(max(each.values()) for each in votes.values())


@pytest.mark.parametrize("seed", range(40))
def test_every_answer_brackets_the_minimum_and_the_last_is_the_minimum(seed):
    random = Random(seed)
    sizes = [random.choice([2, 2, 3]) for _ in range(random.randint(1, 7))]
    worlds = [[random.randrange(size) for size in sizes] for _ in range(random.randint(1, 40))]
    rows = [(world, sum(world[::2]) % 3 if random.random() < 0.7 else random.randrange(5)) for world in worlds]
    slots = range(len(sizes))
    allowed = errors(rows, slots) + random.choice([0, 1, 3, 8])
    fewest = min(n for n in range(len(sizes) + 1) for kept in combinations(slots, n) if errors(rows, kept) <= allowed)

    start = fewest_for_labels(sizes, Counter(label for _, label in rows).values(), allowed)
    answers = list(fewest_within(len(sizes), lambda kept: errors(rows, kept) - allowed, start, seed))

    assert all(errors(rows, kept) <= allowed and bound <= fewest for kept, bound in answers)
    assert len(answers[-1].slots) == answers[-1].lower_bound == fewest
