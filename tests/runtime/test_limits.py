"""Limits and Ctrl-C stop real engines, through the command line, and leave an honest answer."""

import json
import os
import signal
import subprocess
import sys
from contextlib import suppress

import psutil
import pytest
from processes import INPUTS, is_alive

from rs_sat.analyses.command import Call
from rs_sat.analyses.count.result import Count
from rs_sat.runtime.supervise import Ceiling


@pytest.fixture
def run(tmp_path):
    def run(name, line, interrupt=False):
        """The exit code and the answer. Fails if a process that the command started outlives it."""
        (path := tmp_path / "hard.json").write_text(json.dumps(INPUTS[name]))
        with subprocess.Popen(
            [sys.executable, "-m", "rs_sat", *line.split(), str(path)],
            stdout=subprocess.PIPE,
            stderr=subprocess.PIPE,
            text=True,
            start_new_session=True,
            preexec_fn=lambda: signal.signal(signal.SIGINT, signal.SIG_DFL),  # a background job ignores it
        ) as process:
            family = set()
            try:
                for _ in range(3000):
                    with suppress(subprocess.TimeoutExpired):
                        out, err = process.communicate(timeout=0.02)
                        break
                    family.update(psutil.Process(process.pid).children(recursive=True))
                    if interrupt and sum(map(seconds_used, family)) > 0.5:
                        os.killpg(process.pid, signal.SIGINT)  # as a terminal does
                        interrupt = False
                else:
                    pytest.fail("the command did not stop")
            finally:
                process.kill()
        assert family and not list(filter(is_alive, family))
        assert "Traceback" not in err and "shortcut-free" not in out + err
        return process.returncode, json.loads(out) if "--json" in line else out + err

    return run


def seconds_used(process):
    with suppress(psutil.NoSuchProcess):
        return process.cpu_times().user
    return 0


@pytest.mark.parametrize(
    ("name", "command"),
    [
        ("problem", "verify"),
        ("problem", "count --method ganak"),
        ("task", "count"),
        ("task", "count --architecture joint"),
    ],
)
def test_a_time_limit(run, name, command):
    code, answer = run(name, f"{command} --json --time-limit 1")
    assert (code, answer["stopped"]) == (3, "time")
    assert answer["status"] in ("unknown", "shortcuts") and answer.get("kind") != "exact"


def test_a_listing_that_is_cut_short_says_so(run):
    code, said = run("problem", "enumerate --time-limit 1")
    assert code == 3 and "time limit" in said


def test_a_memory_limit(run):
    code, answer = run("task", "count --json --memory-limit 80")
    assert (code, answer["stopped"], answer["kind"]) == (3, "memory", "lower-bound")


@pytest.mark.parametrize(("name", "command"), [("problem", "count"), ("task", "verify")])
def test_an_interrupt(run, name, command):
    code, answer = run(name, f"{command} --json", interrupt=True)
    assert (code, answer["stopped"], answer["status"]) == (130, "interrupt", "unknown")


@pytest.mark.parametrize(("limit", "is_told"), [(600.0, True), (Ceiling(600), False)])
def test_the_limit_of_a_server_leaves_an_analysis_its_own_shorter_one(limit, is_told):
    def work(valid, job):
        return Count(valid=1 + (job.remaining() is not None))

    assert Call(work, Count(), "mnist-half", {"time_limit": limit}).wait().valid == 1 + is_told
