"""Rules that are lowered part by part and counted by elimination, against trying every mapping."""

from itertools import product
from random import Random

import pytest

import rs_sat
from rs_sat import tuning


@pytest.mark.parametrize("seed", range(8))
def test_counts_of_positive_examples(seed, monkeypatch):
    for name, value in {"PARTS_OF_A_LARGE_RULE": 1, "ELIMINATION_VARIABLES": 1, "SMALL_SUPPORT_STEPS": 0}.items():
        monkeypatch.setattr(tuning, name, value)
    random = Random(seed)
    edges = [(child, random.randrange(child)) for child in range(1, 5)] + [(0, 4), tuple(random.sample(range(5), 2))]
    rule = " and ".join(f"(not x[{child}] or x[{parent}])" for child, parent in edges)
    worlds = {world for world in product((0, 1), repeat=5) if all(world[a] <= world[b] for a, b in edges)}
    mappings = product(product((0, 1), repeat=2), repeat=5)
    valid = sum(all(tuple(map(tuple.__getitem__, tables, world)) in worlds for world in worlds) for tables in mappings)
    task = rs_sat.make_task(slots={"x": "bool[5]"}, label=rule, support={"where": rule}, architecture="per-slot")
    monkeypatch.setattr("rs_sat.engines.completion._by_group", None)  # so that only the parts can complete it
    assert rs_sat.count_solutions(task, method="structure").valid == valid
