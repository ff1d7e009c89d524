"""Each way to draw gives every valid mapping of a skewed input equally often, and no other mapping."""

from collections import Counter
from itertools import islice

import oracle
import pytest

from rs_sat import tuning
from rs_sat.diagrams import draw
from rs_sat.engines import sampling
from rs_sat.engines.valid import ValidMappings
from rs_sat.errors import GaveUp
from rs_sat.runtime.job import Job

DRAWS_EACH = 100
SKEWED = {"outputs": ["a", "b", "c"], "concepts": "0..3", "constraints": ["a == 0 or (b == 3 and c < a)"]}
ONE_TO_ONE = {
    "outputs": ["a", "b", "c", "d"],
    "concepts": "0..4",
    "mappings": "bijective",
    "constraints": ["a == 0 or (b == 3 and c < 2)"],
}
BITS = {"slots": {"a": "bool", "b": "bool", "c": "bool"}, "architecture": "per-slot"}
CLAUSE = BITS | {"label": "a or b or c", "support": {"where": "a or b or c"}}
DIGITS = {"types": {"d": "0..2"}, "slots": {"a": "d", "b": "d"}}
TOLERANT = DIGITS | {"label": "a < b", "support": [[0, 1], [1, 1], [1, 0], [0, 0]], "tolerance": 1}
JOINT = DIGITS | {"label": "a + b", "architecture": "joint", "support": [[0, 2], [1, 1], [0, 1]]}
ANNOTATED = JOINT | {
    "label": "a + b < 3",
    "mappings": "bijective",
    "annotated": [{"world": [0, 2], "slots": ["a"]}, {"world": [1, 1], "slots": ["b"]}],
}


def give_up(*_):
    raise GaveUp


def is_uniform(seen, expected):
    """Pearson's test, which allows four standard deviations."""
    mean, freedom = seen.total() / len(expected), len(expected) - 1
    statistic = sum((seen[each] - mean) ** 2 / mean for each in expected)
    return set(seen) == set(expected) and statistic < freedom + 4 * (2 * freedom) ** 0.5


@pytest.fixture
def check(load, monkeypatch):
    monkeypatch.setattr(tuning, "TABULATED_SOLUTIONS", 0)

    def check(spec, method):
        found = ValidMappings(load(spec), Job(seed=1)).samples()
        valid = [tuple(mapping[name] for name in found.outputs) for mapping in oracle.valid_mappings(spec)]
        assert found.method == method and len(valid) > 5
        assert is_uniform(Counter(islice(found.rows, DRAWS_EACH * len(valid))), valid)

    return check


def test_the_test_notices_a_bias():
    assert not is_uniform(Counter({i: DRAWS_EACH * (1.3 if i < 10 else 0.75) for i in range(22)}), range(22))


@pytest.mark.parametrize(
    ("spec", "method"),
    [
        (SKEWED, "structure"),
        (ONE_TO_ONE, "structure"),
        (TOLERANT, "bounded"),
        (JOINT, "closed form"),
        (JOINT | {"mappings": "bijective"}, "closed form"),
    ],
)
def test_the_usual_methods(check, spec, method):
    check(spec, method)


def test_a_table_of_solutions(check, monkeypatch):
    monkeypatch.setattr(tuning, "TABULATED_SOLUTIONS", 100)
    check(SKEWED, "structure")


def test_one_to_one_by_states(check, monkeypatch):
    monkeypatch.setattr(tuning, "INLINED_GROUP_OUTPUTS", 0)
    monkeypatch.setattr(draw, "from_diagram", give_up)
    check(ONE_TO_ONE, "structure")


@pytest.mark.parametrize("dropped", ["groups", "conditions"])
def test_rejection(check, monkeypatch, dropped):
    by_rank = draw._by_rank
    monkeypatch.setattr(
        draw, "_by_rank", lambda s, p, *rest: give_up() if getattr(p, dropped) else by_rank(s, p, *rest)
    )
    check(ONE_TO_ONE, "structure")


def test_the_quantified_diagram(check, monkeypatch):
    monkeypatch.setattr(tuning, "SMALL_SUPPORT_STEPS", 0)
    monkeypatch.setattr(ValidMappings, "group", None)
    check(CLAUSE, "quantify")


def test_the_worlds_that_a_group_shows_to_suffice(check, monkeypatch):
    monkeypatch.setattr(tuning, "SMALL_SUPPORT_STEPS", 0)
    check({"types": {"d": "0..4"}, "slots": {"a": "d", "b": "d"}, "label": "(a < 3) == (b < 3)"}, "structure")


def test_a_list(check, monkeypatch):
    monkeypatch.setattr(sampling, "from_system", give_up)
    check(SKEWED, "list")


@pytest.mark.parametrize("listed", [0, 6])
def test_pins(check, monkeypatch, listed):
    monkeypatch.setattr(sampling, "from_system", give_up)
    monkeypatch.setattr(tuning, "SAMPLES_BY_LISTING", 0)
    monkeypatch.setattr(tuning, "PINNED_SAMPLES_BY_LISTING", listed)
    check(SKEWED, "pins")


def test_joint_worlds_that_compete(check, monkeypatch):
    monkeypatch.setattr(sampling, "suits_closed_form", lambda _: True)
    check(ANNOTATED, "closed form")
