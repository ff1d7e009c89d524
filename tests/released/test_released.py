"""Programs written against a release keep working, and what a release stored still opens."""

import json
import os
import re
import shutil
import signal
import subprocess
import sys

import pytest
import released_surface as surface
from released_surface import RELEASES, command, job
from serving import server

import rs_sat


def recorded(name):
    """The facts of all releases together, since every one of them must still hold."""
    return {line for release in RELEASES for line in (release / "facts" / f"{name}.txt").read_text().splitlines()}


def listed_in(index, prefix=""):
    """The path of each stored file that a release's index names, with what the index says of it."""
    return [
        pytest.param(release / "stored" / name, value, id=f"{release.name}/{name}")
        for release in RELEASES
        for name, value in json.loads((release / "stored" / index).read_text()).items()
        if name.startswith(prefix)
    ]


def assert_kept(name, facts, prefix=""):
    released = {line for line in recorded(name) if line.startswith(prefix)}
    assert released
    lost = sorted(released - set(facts))
    assert not lost, "These no longer hold:\n" + "\n".join(lost)


def test_the_public_names_keep_their_signatures_and_fields():
    assert_kept("python", surface.python_facts())


def test_the_commands_keep_their_flags():
    assert_kept("flags", surface.flag_facts())


@pytest.mark.parametrize("run", sorted({line.split(": ")[0] for line in recorded("answers")}))
def test_a_command_keeps_its_exit_code_and_json_keys(run, tmp_path):
    assert_kept("answers", surface.answer_facts(run, tmp_path), prefix=f"{run}: ")


def test_a_missing_engine_exits_with_5(tmp_path):
    (tmp_path / "pyganak.py").write_text("raise ImportError('it is not installed')")
    path = os.pathsep.join([str(tmp_path), *sys.path])
    ended = command("count", "four-node", "--method", "ganak", PYTHONPATH=path)
    assert ended.returncode == 5 and "pyganak" in ended.stderr


def test_ctrl_c_exits_with_130(tmp_path):
    (tmp_path / "endless.yaml").write_text("outputs: [a, b, c, d, e, f, g, h, i, j, k, l]\nconcepts: 0..11\n")
    line = [sys.executable, "-m", "rs_sat", "enumerate", "endless.yaml", "--cap", "0", "--time-limit", "60"]
    with subprocess.Popen(line, cwd=tmp_path, stdout=subprocess.PIPE) as process:
        assert process.stdout.readline()
        process.send_signal(signal.SIGINT)
        process.communicate()
    assert process.returncode == 130


def test_the_service_keeps_its_routes_and_json_keys(tmp_path):
    with server(tmp_path) as running:
        assert_kept("service", surface.service_facts(running.url))


def heavy_imports(line):
    ended = command(*line.split(), PYTHONPROFILEIMPORTTIME="1")
    assert ended.returncode == 0
    return set(re.findall(r"^import time:.*\| +(ortools|numpy|matplotlib|clingo)\b", ended.stderr, re.M))


@pytest.mark.parametrize("line", ["--help", "count --help", "count mnist-half", "count stored/task.yaml"])
def test_a_quick_command_imports_no_heavy_library(line):
    assert not heavy_imports(line)


def test_the_imports_of_a_worker_would_be_seen():
    assert "clingo" in heavy_imports("show stored/unlabelled.lp --label gap/1")


@pytest.mark.parametrize(("path", "valid"), listed_in("valid.json"))
def test_a_stored_file_keeps_its_count(path, valid, tmp_path):
    assert rs_sat.count_solutions(path).valid == int(valid)
    (tmp_path / path.name).write_text(rs_sat.export(path))
    assert rs_sat.count_solutions(tmp_path / path.name).valid == int(valid)


@pytest.mark.parametrize(("path", "valid"), listed_in("valid.json", prefix="repaired"))
def test_a_repaired_file_stays_shortcut_free(path, valid):
    assert rs_sat.verify(path).status == "shortcut-free"


@pytest.mark.parametrize(("path", "line"), listed_in("sweeps.json"))
def test_a_half_finished_sweep_resumes(path, line, tmp_path):
    shutil.copy(path, tmp_path)
    ended = surface.sweep(path.parent, line, tmp_path / path.name)
    assert ended.returncode == 0, ended.stderr
    assert json.loads(ended.stdout)["resumed"] == path.read_text().count("\n") - 1
    assert (tmp_path / path.name).read_text() == path.with_name(f"finished-{path.name}").read_text()


@pytest.mark.parametrize(
    "name, program, flags",
    [("neurasp", "large.lp", {"label": "s/1"}), ("deepproblog", "large.pl", {"query": "rest([a,b,c,d,e,f,g],L)"})],
)
def test_a_sweep_resumes_though_its_program_is_no_longer_grounded(name, program, flags, tmp_path):
    stored = RELEASES[0] / "stored" / f"sweep-large-{name}.csv"
    shutil.copy(stored, path := tmp_path / "sweep.csv")
    assert rs_sat.sweep(stored.with_name(program), path, sizes=[1, 2, 3], workers=1, **flags).resumed == 2
    before, after = ([line.rsplit(",", 1) for line in file.read_text().splitlines()[1:]] for file in (stored, path))
    assert [row for row, _ in after[:2]] == [row for row, _ in before]
    assert {stamp for _, stamp in after} == {after[2][1]} != {before[0][1]}
    with pytest.raises(rs_sat.InputError, match="another input"):
        rs_sat.sweep(stored.with_name(program), path, sizes=[1], workers=1, mappings="bijective", **flags)


@pytest.mark.parametrize(
    ("name", "rows"), [("function", None), ("function-on-rows", [[1, 1, 0, 0], [7, 2, 0, 0], [3, 3, 9, 9]])]
)
def test_a_sweep_resumes_though_its_function_is_now_traced(name, rows, tmp_path):
    def task(label):
        return rs_sat.make_task(types={"d": range(10)}, slots={"x": "d[4]"}, label=label, support=rows)

    shutil.copy(RELEASES[1] / "stored" / f"sweep-{name}.csv", path := tmp_path / "sweep.csv")
    with pytest.raises(rs_sat.InputError, match="another input"):
        rs_sat.sweep(task(lambda x: (x[0] // x[1], min(x)) if x[1] else None), path, sizes=[1], workers=1)
    same = task(lambda x: (x[0] // x[1], max(x)) if x[1] else None)
    assert rs_sat.sweep(same, path, sizes=[1, 2, 3], workers=1).resumed == 2


@pytest.mark.parametrize("release", RELEASES, ids=lambda release: release.name)
def test_a_database_keeps_its_ended_jobs_and_runs_the_others(release, tmp_path):
    shutil.copy(release / "stored" / "jobs.sqlite", tmp_path)
    before = json.loads((release / "stored" / "jobs.json").read_text())
    with server(tmp_path) as running:
        after = {state: job(running.url, status["id"]) for state, status in before.items()}
    for state in ("done", "failed", "cancelled"):
        assert {key: after[state][key] for key in before[state]} == before[state]
    assert after["running"]["state"] == after["queued"]["state"] == "done"
    assert after["queued"]["result"]["valid"] == "2"  # the digits 0 and 2 may swap
