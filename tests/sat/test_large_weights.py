"""CP-SAT against brute force at the weights and counts where its default presolve loses solutions."""

from itertools import combinations, product
from pathlib import Path
from random import Random

import rs_sat
from rs_sat.model.presolve import system_of
from rs_sat.sat.cover import cheapest_cover
from rs_sat.sat.linear import LinearModel
from rs_sat.sat.system import encode

OUTPUTS, VALUES = 5, 3


def weights_near(rng, size):
    """A weight for each value of each output. The presolve goes wrong where sums share some of them."""
    return [rng.choice([0, size, size, 2 * size, rng.randint(0, size)]) for _ in range(VALUES)]


def test_optima_under_bounds_on_sums(load, seeds):
    problem = load({"outputs": list("abcde"), "concepts": [0, 1, 2], "intended": [0] * OUTPUTS})
    encoder = encode(system_of(problem))
    mappings = list(product(range(VALUES), repeat=OUTPUTS))
    for seed in seeds(200):
        rng = Random(seed)
        top = 10 ** rng.randint(9, 13)
        sizes = [rng.randint(top // 10, top) for _ in range(OUTPUTS)]
        sums = [[weights_near(rng, size) for size in sizes] for _ in range(4)]
        totals = [[sum(row[value] for row, value in zip(each, m, strict=True)) for each in sums] for m in mappings]
        bounds = [(total - rng.randint(0, top), total + rng.randint(0, top)) for total in rng.choice(totals)[1:]]
        best = max(t[0] for t in totals if all(lo <= x <= hi for x, (lo, hi) in zip(t[1:], bounds, strict=True)))

        model = LinearModel(encoder, OUTPUTS, seed)
        objective, *bounded = [
            [
                (weight, encoder.one_hot[i].equal[value])
                for i, row in enumerate(each)
                for value, weight in enumerate(row)
            ]
            for each in sums
        ]
        for terms, (least, most) in zip(bounded, bounds, strict=True):
            model.require_between(terms, least, most)
        assert model.solution() is not None, seed
        assert model.maximum(model.sum(objective), [], lambda mapping: None) == best, seed


def test_cheapest_covers(seeds):
    for seed in seeds(40):
        rng = Random(seed)
        base = 10 ** rng.randint(8, 12)
        costs = [base * rng.randint(1, 3) + rng.randint(0, 3) for _ in range(8)]
        needs = [rng.sample(range(8), rng.randint(2, 3)) for _ in range(10)]
        choices = [set(chosen) for size in range(9) for chosen in combinations(range(8), size)]
        best = min(sum(costs[i] for i in chosen) for chosen in choices if all(chosen & set(need) for need in needs))
        assert cheapest_cover(costs, needs, 10, seed)[1] == best, seed


def test_the_frontier_at_counts_of_billions(load):
    counts = {(1, 1): 8955745112, (2, 1): 460922432, (2, 0): 6606703738}
    counts |= {(0, 1): 4884702792, (0, 0): 1705804841, (1, 0): 6335212655}
    spec = {
        "types": {"digit": [0, 1, 2], "bit": [0, 1]},
        "slots": {"a": "digit", "b": "bit"},
        "label": "a - b",
        "architecture": "joint",
        "mappings": "bijective",
        "tolerance": 17369454942,
        "support": [{"world": world, "count": count} for world, count in counts.items()],
    }
    found = [point.extra_errors for point in rs_sat.risk(load(spec)).frontier]
    assert found == [0, 5345625224, 8312508579, 11491406530]


def test_one_file_sets_up_the_solver():
    users = [path.name for path in Path(rs_sat.__file__).parent.rglob("*.py") if "ortools.sat" in path.read_text()]
    assert users == ["cp_sat.py"]
