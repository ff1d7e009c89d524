"""Sweeps: their rows, their file, resuming, and Dask."""

import csv
import json
import os
import pty
import signal
import subprocess
import sys
import time
from contextlib import suppress

import clusters
import oracle
import pytest

import rs_sat
from rs_sat.errors import EngineError, InputError
from rs_sat.studies.sweep import sweep as sweeping
from rs_sat.studies.sweep.plot import plot

SPEC = {"types": {"d": "0..2"}, "slots": {"a": "d", "b": "d"}, "label": "(a + b) % 2"}
GRID = {"sizes": "2,50%,all", "annotations": "0,1", "architectures": "shared,per-slot", "seeds": "0..2"}
FLAGS = [word for name, value in GRID.items() for word in (f"--{name}", value)]


@pytest.fixture(scope="module")
def task(tmp_path_factory):
    path = tmp_path_factory.mktemp("task") / "task.json"
    path.write_text(json.dumps(SPEC))
    return path


@pytest.fixture(scope="module")
def whole(task):
    """The text of the finished sweep, from one worker."""
    rs_sat.sweep(task, task.with_suffix(".csv"), workers=1, **GRID)
    return task.with_suffix(".csv").read_text()


@pytest.fixture
def out(tmp_path):
    return tmp_path / "out.csv"


@pytest.fixture
def computed(monkeypatch):
    """The rows that local workers start."""
    cells, answer = [], sweeping._answer
    monkeypatch.setattr(sweeping, "_answer", lambda *args: cells.append(args[1]) or answer(*args))
    return cells


def command(*words):
    return [sys.executable, "-m", "rs_sat", "sweep", *map(str, words)]


def options_of(row):
    size = None if row["support"] == "all" else row["support"]
    return {
        "architecture": row["architecture"],
        "subsample": size,
        "annotate": row["annotated"],
        "seed": int(row["seed"]),
    }


def test_rows_equal_single_counts(task, whole):
    rows = list(csv.DictReader(whole.splitlines()))
    assert len(rows) == 36
    for row in rows:
        count = rs_sat.count_solutions(task, **options_of(row))
        assert (row["status"], row["valid"], row["kind"]) == (count.status, str(count.valid), "exact")
        if (row["support"], row["annotated"]) == ("all", "0"):
            assert count.valid == len(oracle.valid_mappings(SPEC | {"architecture": row["architecture"]}))


@pytest.mark.parametrize("own", [{}, {"strategy": "random", "by": "annotations"}])
def test_rows_equal_single_repairs(task, out, own):
    result = rs_sat.sweep(task, out, run="repair", sizes=[2, "all"], seeds=[1], **own)
    assert len(result.rows) == 2
    for row in result.rows:
        repair = rs_sat.find_repair(task, **options_of(row), **own)
        assert (row["status"], row["cost"]) == (repair.status, "" if repair.cost is None else str(repair.cost))
    assert b"cost of the repair" in plot(result, "svg")


def test_two_workers_write_the_same_file_and_show_a_bar(task, whole, out):
    lines = []
    rs_sat.sweep(task, out, workers=2, progress=lines.append, **GRID)
    assert out.read_text() == whole
    bars = [line for line in lines if line.startswith("[")]
    assert bars[::18] == [f"[{'#' * (15 * half):30}] {18 * half} of 36 rows" for half in range(3)]


def test_a_killed_dask_worker_loses_no_row(task, whole, out):
    killed = []
    with clusters.cluster(2) as cluster:

        def progress(text):
            if text.endswith("] 2 of 36 rows"):
                killed.append(clusters.kill_a_busy_worker(cluster))

        rs_sat.sweep(task, out, scheduler=cluster.scheduler_address, progress=progress, **GRID)
    assert killed
    assert out.read_text() == whole


@pytest.mark.parametrize(("number", "code"), [(signal.SIGINT, 130), (signal.SIGKILL, -9)])
def test_a_signal_loses_and_repeats_no_row(task, whole, out, computed, number, code):
    words = command(task, "-o", out, "--workers", 1, *FLAGS, "--seeds", "0..999")
    with subprocess.Popen(words, stdout=subprocess.PIPE, stderr=subprocess.PIPE, text=True) as process:
        while process.poll() is None and not (out.exists() and out.read_text().count("\n") > 5):
            time.sleep(0.01)
        seen = out.read_text().splitlines()[:6]
        process.send_signal(number)
        stdout, stderr = process.communicate(timeout=30)
    assert (process.returncode, stderr) == (code, "")
    assert ("run the same command again" in stdout) == (number == signal.SIGINT)
    kept = out.read_text().splitlines()
    assert kept[:6] == seen
    assert rs_sat.sweep(task, out, **GRID).resumed == 3
    assert len(computed) == 33
    assert out.read_text().startswith(whole)
    assert set(kept) <= set(out.read_text().splitlines())


@pytest.mark.parametrize(("cut", "redone"), [(0, 0), (1, 0), (2, 1), (14, 1), (16, 1), (30, 1)])
def test_a_torn_last_line_alone_is_redone(task, whole, out, computed, cut, redone):
    out.write_text(whole[: len(whole) - cut])
    rs_sat.sweep(task, out, **GRID)
    assert (out.read_text(), len(computed)) == (whole, redone)


def test_a_file_that_an_editor_saved_resumes(task, whole, out, computed):
    header, _, *rows = whole.splitlines()
    out.write_bytes("\r\n".join([header, *rows[::-1], rows[0], ",,,", ""]).encode("utf-8-sig"))
    rs_sat.sweep(task, out, **GRID)
    assert (out.read_text(), len(computed)) == (whole, 1)


@pytest.mark.parametrize(
    ("change", "flags"),
    [
        ({"label": "a + b"}, {}),
        ({"support": {"where": "a < b"}}, {}),
        ({}, {"mappings": "bijective"}),
        ({}, {"run": "repair"}),
    ],
)
def test_another_sweeps_file_is_refused_untouched(load, whole, out, change, flags):
    for text in (whole, "\n".join(whole.splitlines()[:2]), "a,b\n1,2\n"):
        out.write_text(text)
        with pytest.raises(InputError, match="name another"):
            rs_sat.sweep(load(SPEC | change), out, **flags)
        assert out.read_text() == text


@pytest.mark.parametrize(
    ("options", "cause"),
    [
        ({"sizes": "2,many"}, "--sizes is 'many'"),
        ({"sizes": "2,10"}, "--sizes asks for 10 worlds and there are 9"),
        ({"sizes": "0"}, "rounds down to none"),
        ({"sizes": "4..2"}, "sizes must be a list"),
        ({"sizes": []}, "sizes must be a list"),
        ({"sizes": "2", "annotations": "3"}, "--annotations asks for 3"),
        ({"annotations": "0,-1"}, "--annotations is '-1'"),
        ({"architectures": "shared,big"}, "architecture must be"),
        ({"seeds": "-1"}, "seeds must be"),
        ({"seeds": "9" * 5000}, "seeds must be"),
        ({"seeds": "0..9999", "sizes": "1..200"}, "make it smaller"),
        ({"strategy": "greedy"}, "--run repair"),
        ({"workers": 1, "scheduler": "tcp://127.0.0.1:0"}, "not both"),
    ],
)
def test_bad_axes_write_nothing(task, out, options, cause):
    with pytest.raises(InputError, match=cause):
        rs_sat.sweep(task, out, **options)
    assert not out.exists()


def test_a_problem_and_a_stream_are_refused(task, out):
    with pytest.raises(InputError, match="give a Task"):
        rs_sat.sweep("four-node", out)
    with pytest.raises(InputError, match="name a file"):
        rs_sat.sweep(task, "-")


def test_a_budget_above_a_size_is_left_out(task, out):
    rows = rs_sat.sweep(task, out, sizes="2,02,25%,all", annotations="3").rows
    assert [(row["support"], row["annotated"]) for row in rows] == [("all", "3")]


def test_a_row_that_keeps_crashing_fails_alone(task, out, monkeypatch):
    answer, crashes = sweeping._answer, {"0": 2, "1": 1, "2": 0}

    def crashing(shared, cell, cancel):
        crashes[cell[3]] -= 1
        if crashes[cell[3]] >= 0:
            raise EngineError("the engine crashed")
        return answer(shared, cell, cancel)

    monkeypatch.setattr(sweeping, "_answer", crashing)
    with pytest.raises(EngineError, match=r"1 of 3 rows failed.*seed 0: the engine crashed"):
        rs_sat.sweep(task, out, seeds="0..2", workers=1)
    result = rs_sat.sweep(task, out, seeds="0..2")
    assert (result.resumed, len(result.rows)) == (2, 3)


def test_an_interrupt_while_reading_is_still_a_sweep(task, out):
    def interrupt(text):
        raise KeyboardInterrupt

    with pytest.raises(rs_sat.Interrupted) as caught:
        rs_sat.sweep(task, out, progress=interrupt)
    assert (caught.value.result.rows, caught.value.result.stopped) == ((), "interrupt")


def test_the_command_writes_json_and_a_plot(task, whole, out):
    out.write_text(whole)
    done = subprocess.run(command(task, "-o", out, "--json", *FLAGS), capture_output=True, text=True, check=True)
    assert json.loads(done.stdout).items() >= {"planned": 36, "resumed": 36, "done": 36, "unsettled": 0}.items()
    assert out.with_suffix(".png").read_bytes().startswith(b"\x89PNG")


def test_a_terminal_shows_the_bar(task, out):
    near, far = pty.openpty()
    words, shown = command(task, "-o", out, "--seeds", "0..9999", "--workers", 1), b""
    with subprocess.Popen(
        words, stdout=far, stderr=far, env=os.environ | {"TERM": "xterm", "COLUMNS": "80"}
    ) as process:
        os.close(far)
        with suppress(OSError):
            while b"of 10,000 rows" not in shown and (more := os.read(near, 1000)):
                shown += more
        process.kill()
    os.close(near)
    assert b"of 10,000 rows" in shown


def test_an_architecture_that_does_not_suit_is_refused_before_any_row(load, out):
    task = load({"types": {"digit": "0..2"}, "slots": {"x": "digit[1..2]"}, "label": "sum(x)"})
    with pytest.raises(InputError, match="needs the architecture `shared`"):
        rs_sat.sweep(task, out, architectures="shared,per-slot")
    assert not out.exists()
