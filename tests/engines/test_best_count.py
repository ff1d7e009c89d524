"""What is kept of the bounds and estimates that engines give on the way to a count."""

import pytest

from rs_sat.engines.best import BestCount
from rs_sat.engines.engine import EngineCount
from rs_sat.errors import EngineError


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
