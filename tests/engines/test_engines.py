"""Every engine, architecture and kind of mapping gives the count that brute force does."""

from types import SimpleNamespace

import draw
import oracle
import pytest
from in_process import count

from rs_sat.errors import EngineError
from rs_sat.runtime.job import Job
from rs_sat.sat import counters

EXACT = ("auto", "structure", "enumerate", "ganak")
EPSILON = 0.8
PARITY = {"slots": {"x": "bool[3]"}, "label": "xor(x)"}
DIGITS = {"types": {"digit": "0..2"}, "slots": {"a": "digit", "b": "digit"}, "label": "a + b"}
FREE = {"outputs": ["a", "b"], "concepts": "0..2"}

DEGENERATE = {
    "no constraints": FREE,
    "one concept": {"outputs": ["a", "b"], "concepts": [7], "intended": [7, 7]},
    "more concepts than outputs": FREE | {"concepts": "0..4", "mappings": "bijective"},
    "one free output": FREE | {"constraints": ["a == 0"]},
    "nothing free": FREE | {"constraints": ["a == 0", "b == 1"]},
    "nothing valid": FREE | {"constraints": ["a < b", "b < a"]},
    "intended invalid": FREE | {"constraints": ["a > b"]},
    "intended not one-to-one": FREE | {"intended": [0, 0], "mappings": "bijective"},
    "unused hidden": FREE | {"hidden": {"h": "0..3"}, "constraints": ["a == 0", "b == 1"]},
    "unsatisfiable hidden": FREE | {"hidden": {"h": "0..1", "k": "0..1"}, "constraints": ["h < k", "k < h"]},
    "empty support": DIGITS | {"support": []},
    "empty condition": DIGITS | {"support": {"where": "a + b > 9"}},
    "constant label": DIGITS | {"label": "1", "support": [[0, 1], [2, 2]]},
    "unused slot": DIGITS | {"label": "a", "support": [[0, 1], [2, 2]]},
    "unseen value": DIGITS | {"support": [[0, 0], [0, 1]]},
    "one world": DIGITS | {"types": {"digit": [5]}},
}


def counted(model, method, cap=0):
    return count(model, Job(), method=method, cap=cap, epsilon=EPSILON, delta=0.2)


def check(model, spec):
    valid = oracle.valid_mappings(spec)
    status = oracle.status(spec, valid)
    for method in (*EXACT, "approxmc"):
        result = counted(model, method)
        assert result.status == status, method
        if status == "intended-invalid":
            assert result.violation and result.shortcuts is None
        elif method == "approxmc" and result.kind == "approximate":
            # The engine's seed is fixed, so its chance of missing does not make this test flaky.
            assert len(valid) / (1 + EPSILON) <= result.valid <= len(valid) * (1 + EPSILON)
        else:
            assert (result.valid, result.kind) == (len(valid), "exact"), method


@pytest.mark.parametrize("mappings", draw.MAPPINGS)
def test_problems(load, seeds, mappings):
    for seed in seeds(15):
        spec = draw.problem(seed, mappings, limit=300)
        check(load(spec), spec)


@pytest.mark.parametrize("mappings", draw.MAPPINGS)
@pytest.mark.parametrize("architecture", draw.ARCHITECTURES)
def test_tasks(load, seeds, lowering, architecture, mappings):
    for seed in seeds(3):
        spec = draw.task(seed, architecture, mappings, limit=1100)
        check(load(spec), spec)


@pytest.mark.parametrize("name", DEGENERATE)
def test_degenerate_inputs(load, name):
    spec = DEGENERATE[name]
    variants = [{"architecture": a, "mappings": m} for a in draw.ARCHITECTURES for m in draw.MAPPINGS]
    for variant in variants if oracle.is_task(spec) else [{}]:
        check(load(spec | variant), spec | variant)


@pytest.mark.parametrize(
    ("architecture", "valid"), [("shared", 1), ("per-slot", 4), ("rewired", 6), ("permuted", 24), ("joint", 65536)]
)
def test_parity(load, architecture, valid):
    result = counted(load(PARITY | {"architecture": architecture}), "auto", cap=10_000)
    assert (result.valid, result.shortcuts, result.kind) == (valid, valid - 1, "exact")


def test_enumeration_that_reaches_its_cap_gives_a_lower_bound(load):
    result = counted(load(FREE), "enumerate", cap=3)
    assert (result.status, result.kind) == ("shortcuts", "lower-bound")
    assert 3 <= result.valid < 9


def test_a_build_of_approxmc_that_miscounts_is_refused(load, monkeypatch):
    halving = SimpleNamespace(add_clauses=lambda clauses: None, count=lambda projection: (3, 0))
    monkeypatch.setattr(counters, "library", lambda engine: SimpleNamespace(Counter=lambda **options: halving))
    with pytest.raises(EngineError, match=r"self-check.*pyapproxmc==4\.1\.24"):
        counted(load(FREE | {"constraints": ["a != b"]}), "approxmc")
