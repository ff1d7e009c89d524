"""What is kept of the bounds and estimates that engines give on the way to a count."""

import pytest
from in_process import count

from rs_sat.engines.best import BestCount
from rs_sat.engines.engine import EngineCount
from rs_sat.engines.montecarlo import MONTECARLO
from rs_sat.engines.racing import CountRace
from rs_sat.errors import EngineError
from rs_sat.runtime.job import Job


def heard(*counts):
    told = []
    best = BestCount(EngineCount(1, "lower-bound", "start"), told.append)
    for valid, kind in counts:
        best.note(EngineCount(valid, kind, "engine"))
    return [(count.valid, count.kind) for count in told]


def test_a_bound_never_falls():
    assert heard((5, "lower-bound"), (3, "lower-bound")) == [(5, "lower-bound")] * 2


def test_the_first_estimate_is_kept_and_rises_with_the_bound():
    told = heard((10, "approximate"), (20, "approximate"), (12, "lower-bound"), (13, "exact"))
    assert told == [(10, "approximate"), (10, "approximate"), (12, "approximate"), (13, "exact")]


def test_an_exact_count_below_a_bound_is_a_fault():
    with pytest.raises(EngineError, match="fewer mappings than were found"):
        heard((5, "lower-bound"), (4, "exact"))


def test_an_estimate_names_a_method_that_gives_the_exact_count(load, monkeypatch):
    monkeypatch.setattr("rs_sat.tuning.QUICK_UNITS", 0)
    monkeypatch.setattr("rs_sat.tuning.PATIENCE_SECONDS", 0)
    monkeypatch.setattr(CountRace, "_engines", lambda race, lead: [race._entrant(MONTECARLO, 0)])
    monkeypatch.setattr(CountRace, "_specialists", lambda race, lead: [])
    problem = load({"outputs": list("abcd"), "concepts": "0..5", "constraints": ["(a + b * c + d) % 3 != 1"]})
    estimate = count(problem, Job())
    assert estimate.kind == "approximate" and "--method enumerate --cap 0 is sure" in estimate.to_text()
    assert count(problem, Job(), method=estimate.exact_method, cap=0).kind == "exact"
