"""The work before an analysis keeps to the limits too: opening a file, and planning a sweep."""

import time

import pytest

import rs_sat
from rs_sat import limits
from rs_sat.engines.valid import ValidMappings
from rs_sat.lowering import subsample as sampling
from rs_sat.runtime.job import Job
from rs_sat.studies.sweep import sweep as sweeping


def test_a_table_over_the_size_limit_is_refused_before_its_first_row(tmp_path):
    with open(path := tmp_path / "train.csv", "wb") as stream:
        stream.write(b"wrong,header\n" + b"1,2\n" * 1_000_000)
        stream.truncate(limits.FILE_BYTES + 1)
    with pytest.raises(rs_sat.InputError, match="the file is over"):
        rs_sat.load("mnist-evenodd", support=path)


@pytest.mark.parametrize(("support", "size"), [("all", 9), ([[0, 1], [2, 2]], 2), ({"where": "a < b"}, 3)])
def test_planning_draws_no_sample(load, monkeypatch, support, size):
    task = load({"types": {"d": "0..2"}, "slots": {"a": "d", "b": "d"}, "label": "a + b", "support": support})
    monkeypatch.delattr(sampling, "_numbered")
    job = Job()
    plan = sweeping._plan(ValidMappings(task, job), job, axes=[["shared"], ["1", "all"], [str(size)], ["0"]], flags=())
    assert plan.cells == (("shared", "all", str(size), "0"),)
    with pytest.raises(rs_sat.InputError, match=f"--sizes asks for 10 worlds and there are {size}"):
        sweeping._plan(ValidMappings(task, job), job, axes=[["shared"], ["10"], ["0"], ["0"]], flags=())


def endless_plan(task, job, **arguments):
    time.sleep(600)


def test_the_time_limit_stops_planning(tmp_path, monkeypatch):
    def call(analysis, *arguments, **keywords):
        return real(endless_plan, *arguments, **keywords)

    real = sweeping.Call
    monkeypatch.setattr(sweeping, "Call", call)
    result = rs_sat.sweep("mnist-evenodd", tmp_path / "sweep.csv", time_limit=2)
    assert result.stopped and not result.rows
    assert not (tmp_path / "sweep.csv").exists()
