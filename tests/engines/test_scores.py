"""The search by whole tables, on scores of thresholds with wrong labels, against brute force."""

from random import Random

import oracle
import pytest
from in_process import risk

from rs_sat.engines.risk.by_search import by_search
from rs_sat.engines.risk.guarantee import upper_hull
from rs_sat.lowering.lower import lower
from rs_sat.lowering.tolerance.by_slots import SlotSearch
from rs_sat.runtime.job import Job

RULES = [
    "a + (b >= 1) + (c >= 2) >= 2",
    "2 * a + (b == 1) + (c >= 1)",
    {"high": "(b >= 2) + (c >= 1) > a", "odd": {"value": "b % 2", "when": "a"}},
]


def score(seed):
    random = Random(seed)
    spec = {"types": {"grade": "0..2"}, "slots": {"a": "bool", "b": "grade", "c": "grade"}, "architecture": "per-slot"}
    spec |= {"label": random.choice(RULES), "tolerance": random.randrange(8)}
    worlds = oracle.worlds(spec)
    spec["support"] = [{"world": world, "count": random.randint(1, 4)} for world in random.sample(worlds, 12)]
    for row in random.sample(spec["support"], 3 if isinstance(spec["label"], str) else 0):
        row["label"] = oracle.label(spec, random.choice(worlds))[0]
    return spec | {"pins": random.sample(oracle.outputs(spec), random.randrange(3))}


@pytest.fixture(autouse=True)
def too_large_for_tables_of_errors(monkeypatch):
    monkeypatch.setattr("rs_sat.tuning.TABULATED_CELLS", 0)


def test_the_frontier_and_the_margin(load, seeds):
    for spec in map(score, seeds(12)):
        lowering, pairs = lower(load(spec)), oracle.scores(spec)
        assert isinstance(lowering.search_for_the_worst(), SlotSearch)
        wanted = [pair for pair in oracle.frontier(pairs, oracle.tolerance(spec)) if pair[1]]
        found = by_search(lowering, Job()).points
        assert [point[:2] for point in found if point[0] <= oracle.tolerance(spec)] == wanted
        assert found[0].extra_errors == oracle.margin(pairs)


def test_the_guarantee_is_the_hull_of_all_mappings(load, seeds):
    for spec in map(score, seeds(4)):
        rows, noise = oracle.table(spec).total(), oracle.noise(spec)
        corners = upper_hull((noise + extra, wrong) for extra, wrong in oracle.scores(spec))
        found = risk(load(spec | {"tolerance": "100%"}), Job()).guarantee
        errors = [(round(rows * (1 - c.label_accuracy)), round(3 * rows * (1 - c.concept_accuracy))) for c in found]
        assert upper_hull(errors) == corners
