"""Fixtures that several test files share."""

import json
import os
import signal
import threading

import pytest

from rs_sat.formats import registry
from rs_sat.runtime import child

# A shell starts background jobs with Ctrl-C ignored, and the commands under test would inherit that.
signal.signal(signal.SIGINT, signal.default_int_handler)


@pytest.fixture(autouse=True)
def forks_from_the_main_thread(monkeypatch):
    """Only a fork of the test's process has what the test patched, so idle threads of pytest or NumPy do not count.

    Calls from other threads use the fork server. test_threads.py runs programs that decide for themselves.
    """
    monkeypatch.setattr(child, "alone", lambda: threading.current_thread() is threading.main_thread())


@pytest.fixture
def load(tmp_path):
    """Reads a dict as a user's file would be read. The dict is printed, so a failing test shows its input."""

    def load(spec):
        path = tmp_path / "input.json"
        path.write_text(json.dumps(spec))
        print(json.dumps(spec))
        return registry.load(str(path))

    return load


@pytest.fixture
def seeds():
    """`seeds(n)` is n seeds. For a longer run, RS_SAT_TEST_SCALE=20 gives twenty times as many."""
    return lambda count: range(count * int(os.environ.get("RS_SAT_TEST_SCALE", "1")))


@pytest.fixture(params=["whole", "on demand"])
def lowering(request, monkeypatch):
    """A small support is lowered whole. "On demand" sends it down the paths that a huge one takes."""
    if request.param == "on demand":
        monkeypatch.setattr("rs_sat.tuning.SMALL_SUPPORT_STEPS", -1)
        monkeypatch.setattr("rs_sat.tuning.WHOLE_SUPPORT_STEPS", -1)
        monkeypatch.setattr("rs_sat.tuning.PLAIN_CHECK_STEPS", 10)
        monkeypatch.setattr("rs_sat.tuning.SMALL_JOINT_PAIRS", 0)
        monkeypatch.setattr("rs_sat.tuning.SEARCHED_JOINT_PAIRS", 0)
