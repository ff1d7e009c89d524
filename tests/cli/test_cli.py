"""The command line, as whole processes."""

import json
import os
import pty
import signal
import subprocess
import sys
from contextlib import contextmanager, suppress
from pathlib import Path
from resource import RLIMIT_FSIZE, setrlimit

import psutil
import pytest

import rs_sat

FILES = {
    "lamps.yaml": "outputs: [a, b, c]\nconcepts: [red, amber, green]\nconstraints: ['a != green']\n",
    "wrong.yaml": "outputs: [a, b]\nconcepts: 0..1\nconstraints: ['a == 1', 'a == 0']\n",
    "endless.yaml": f"outputs: [{', '.join(f'n{i}' for i in range(21))}]\nconcepts: 0..20\nconstraints: []\n",
    "parity.yaml": "slots: {x: 'bool[3]'}\nlabel: xor(x)\n",
    "typo.yaml": "outputs: [a, b]\nconcepts: 0..1\nconstraints:\n  - a == c\n",
    "names.yaml": 'outputs: [a, b]\nconcepts: ["caf\\u00e9", "\\u732b"]\nconstraints: []\n',
}
ENDLESS_COUNT = "count endless.yaml --method enumerate --cap 0"
HEAVY = {"ortools", "numpy", "matplotlib", "clingo", "pysmt", "problog", "psutil", "pandas"}


@pytest.fixture(autouse=True)
def files(tmp_path, monkeypatch):
    for name, text in FILES.items():
        (tmp_path / name).write_text(text)
    monkeypatch.chdir(tmp_path)


def run(line, *, start=("-m", "rs_sat"), **settings):
    done = subprocess.run(
        [sys.executable, *start, *line.split()], capture_output=True, text=True, timeout=120, **settings
    )
    assert "Traceback" not in done.stderr
    return done


@contextmanager
def running(line, **settings):
    settings = {"stdout": subprocess.PIPE, "stderr": subprocess.PIPE, "text": True} | settings
    # A shell starts background jobs with SIGINT ignored, and the tests may be one.
    settings["preexec_fn"] = lambda: signal.signal(signal.SIGINT, signal.SIG_DFL)
    with subprocess.Popen([sys.executable, "-m", "rs_sat", *line.split()], **settings) as process:
        try:
            yield process
        finally:
            process.kill()


def family(process):
    """The keeper, the worker and any others, once the worker has started."""
    while len(found := psutil.Process(process.pid).children(recursive=True)) < 2:
        with suppress(subprocess.TimeoutExpired):
            pytest.fail(f"exit {process.wait(0.02)} before any worker was seen")
    return found


def test_the_three_entry_points_agree():
    script = str(Path(sys.executable).with_name("rs-sat"))
    starts = [("-m", "rs_sat", "count"), ("-m", "rs_sat.count"), (script, "count")]
    for start in starts:
        answer = json.loads(run("lamps.yaml --json", start=start).stdout)
        wanted = {"format": 1, "status": "shortcuts", "valid": "18", "shortcuts": "17", "kind": "exact"}
        assert answer.items() >= wanted.items()


def test_version_and_instances():
    assert run("--version").stdout == f"rs-sat {rs_sat.__version__}\n"
    names = [line.split()[0] for line in run("instances").stdout.splitlines()]
    assert "bdd-oia-21" in names
    assert [entry["name"] for entry in json.loads(run("instances --json").stdout)["instances"]] == names


@pytest.mark.parametrize(
    ("line", "code", "status", "words"),
    [
        ("verify parity.yaml", 0, "shortcut-free", "Shortcut-free"),
        ("verify parity.yaml --mappings bijective", 0, "shortcut-free", "one-to-one"),
        ("verify parity.yaml --architecture per-slot", 1, "shortcuts", "There is a shortcut"),
        ("verify wrong.yaml", 4, "intended-invalid", "a == 1"),
        ("count wrong.yaml --method ganak", 4, "intended-invalid", "is invalid"),
        ("count parity.yaml --architecture joint", 0, "shortcuts", "65,535 shortcuts"),
        ("count lamps.yaml --method enumerate --cap 5", 3, "shortcuts", "At least"),
        ("show parity.yaml", 0, None, "A Task with 3 slots"),
        ("show lamps.yaml", 0, None, "a != green"),
    ],
)
def test_answers_and_exit_codes(line, code, status, words):
    plain, as_json = run(line), run(line + " --json")
    assert (plain.returncode, plain.stderr, as_json.returncode, as_json.stderr) == (code, "", code, "")
    assert words in plain.stdout
    assert json.loads(as_json.stdout).get("status") == status


@pytest.mark.parametrize(
    ("line", "words"),
    [
        ("", "a command is needed"),
        ("cuont lamps.yaml", "did you mean 'count'"),
        ("count", "INPUT"),
        ("count missing.yaml --json", "missing.yaml"),
        ("count typo.yaml", "typo.yaml:4:"),
        ("enumerate typo.yaml", "typo.yaml:4:"),
        ("count lamps.yaml --delta 0", "--delta"),
        ("count lamps.yaml --time-limit nan", "--time-limit"),
        ("enumerate lamps.yaml --cap ten", "--cap"),
        ("verify lamps.yaml --cap 1", "--cap"),
        ("count \x1b[2J.yaml", r"\x1b[2J"),
    ],
)
def test_bad_usage_and_input(line, words):
    done = run(line)
    assert (done.returncode, done.stdout) == (2, "")
    assert words in done.stderr
    assert "\x1b" not in done.stderr


def test_standard_input():
    assert json.loads(run("count - --json", input=FILES["lamps.yaml"]).stdout)["valid"] == "18"


def test_names_that_the_terminal_cannot_show():
    done = run("show names.yaml", env=os.environ | {"PYTHONIOENCODING": "ascii"})
    assert done.returncode == 0
    assert r"caf\xe9, \u732b" in done.stdout


def test_enumerate_prints_json_lines_and_notes_its_cap():
    whole, capped = run("enumerate lamps.yaml --json"), run("enumerate lamps.yaml --json --cap 4")
    shortcuts = [json.loads(line) for line in whole.stdout.splitlines()]
    assert len({tuple(shortcut.items()) for shortcut in shortcuts}) == len(shortcuts) == 17
    assert {"a": "red", "b": "amber", "c": "green"} not in shortcuts
    assert (whole.returncode, whole.stderr) == (0, "")
    assert (capped.returncode, capped.stdout.count("\n")) == (0, 4)
    assert "cap" in capped.stderr
    assert run("enumerate wrong.yaml").returncode == 4


def test_a_closed_pipe_ends_quietly():
    with running("enumerate endless.yaml --cap 0") as process:
        assert len(json.loads(process.stdout.readline())) == 21
        workers = family(process)
        process.stdout.close()
        assert (process.stderr.read(), process.wait()) == ("", 0)
    assert not any(worker.is_running() for worker in workers)


@pytest.mark.parametrize(("limit", "stopped"), [("--time-limit 0.5", "time"), ("--memory-limit 1", "memory")])
def test_limits(limit, stopped):
    done = run(f"{ENDLESS_COUNT} {limit} --json")
    answer = json.loads(done.stdout)
    assert (done.returncode, answer["kind"], answer["stopped"]) == (3, "lower-bound", stopped)
    assert answer["status"] != "shortcut-free"


@pytest.mark.parametrize("command", ["verify", "count", "show"])
def test_a_limit_before_anything_is_known(command):
    with running(f"{command} - --time-limit 0.1 --json", stdin=subprocess.PIPE) as process:
        assert (json.loads(process.stdout.read())["status"], process.wait()) == ("unknown", 3)


def test_progress_shows_on_a_terminal_and_ctrl_c_prints_what_is_known():
    terminal, far = pty.openpty()
    with running(ENDLESS_COUNT + " --json", stderr=far, env=os.environ | {"TERM": "xterm"}) as process:
        os.close(far)
        assert b" s: " in os.read(terminal, 1000)
        workers = family(process)
        process.send_signal(signal.SIGINT)
        assert (json.loads(process.stdout.read())["stopped"], process.wait()) == ("interrupt", 130)
    os.close(terminal)
    assert not any(worker.is_running() for worker in workers)


def test_ctrl_c_leaves_whole_lines_and_a_note():
    with running("enumerate endless.yaml --cap 0") as process:
        process.stdout.readline()
        process.send_signal(signal.SIGINT)
        assert {len(json.loads(line)) for line in process.stdout} <= {21}
        assert "interrupted" in process.stderr.read()
        assert process.wait() == 130


def test_a_crash_is_exit_5():
    with running("count - --json", stdin=subprocess.PIPE) as process:
        family(process)[1].send_signal(signal.SIGSEGV)
        assert (process.wait(), process.stdout.read()) == (5, "")
        assert process.stderr.read() == "rs-sat: the engine crashed with SIGSEGV\n"


@pytest.mark.parametrize(
    ("line", "unwanted"),
    [
        ("--help", HEAVY | {"pysat", "yaml", "dataclasses"}),
        ("count --help", HEAVY | {"pysat", "yaml"}),
        ("count lamps.yaml", HEAVY),
        ("count parity.yaml --mappings bijective", HEAVY),
    ],
)
def test_light_work_loads_no_heavy_library(line, unwanted):
    done = run(line, start=("-X", "importtime", "-m", "rs_sat"))  # the workers' imports are listed too
    loaded = {row.split("|")[-1].strip().split(".")[0] for row in done.stderr.splitlines()}
    assert done.returncode == 0
    assert "argparse" in loaded
    assert not loaded & unwanted


def test_a_repaired_file_is_shortcut_free_with_the_flags_folded_in():
    done = run("repair parity.yaml --architecture per-slot --mappings bijective -o names.yaml --json")
    answer = json.loads(done.stdout)
    assert (done.returncode, answer["status"], answer["optimal"]) == (0, "repaired", True)
    assert answer["cost"] == answer["lower_bound"] == len(answer["added"]) == 2
    after = json.loads(run("verify names.yaml --json").stdout)
    assert (after["status"], after["architecture"], after["mappings"]) == ("shortcut-free", "per-slot", "bijective")
    assert sorted(os.listdir()) == sorted(FILES)


@pytest.mark.parametrize(
    ("line", "code", "why"),
    [
        ("parity.yaml --architecture per-slot --by examples", 1, "no repair exists"),
        ("lamps.yaml --strategy greedy --max-iterations 1", 3, "before the limit"),
        ("wrong.yaml", 4, "the intended mapping is invalid"),
        ("lamps.yaml --by examples", 2, "only a Task"),
    ],
)
def test_without_a_repair_the_old_file_is_kept(line, code, why):
    done = run(f"repair {line} -o names.yaml")
    assert done.returncode == code
    assert why in done.stderr
    assert Path("names.yaml").read_text() == FILES["names.yaml"]


def test_a_repair_that_is_not_proved_cheapest_is_still_written():
    Path("one.yaml").write_text(
        "outputs: [a, b, c]\nconcepts: 0..2\nconstraints: []\ncandidates:\n"
        "  - {name: ab, pins: [a, b]}\n  - {name: bc, pins: [b, c]}\n  - {name: ac, pins: [a, c]}\n"
        "  - {name: all, cost: 1.9, pins: [a, b, c]}\n"
    )
    done = run("repair one.yaml --max-iterations 1 -o out.yaml")
    assert done.returncode == 3
    assert "--max-iterations" in done.stdout and "minimum" not in done.stdout
    assert run("verify out.yaml").returncode == 0


@pytest.mark.parametrize("path", ["missing/out.yaml", ".", "new/", "lamps.yaml/out.yaml", "-"])
def test_a_bad_output_path_is_refused_before_the_input_is_read(path):
    done = run(f"repair typo.yaml -o {path}")
    assert (done.returncode, done.stdout) == (2, "")
    assert "typo.yaml" not in done.stderr


def test_a_write_that_fails_half_way_leaves_the_old_file():
    done = run("repair endless.yaml -o lamps.yaml", preexec_fn=lambda: setrlimit(RLIMIT_FSIZE, (100, 100)))
    assert (done.returncode, "Repaired" in done.stdout, "cannot write the file" in done.stderr) == (2, True, True)
    assert Path("lamps.yaml").read_text() == FILES["lamps.yaml"]
    assert sorted(os.listdir()) == sorted(FILES)


def test_writing_follows_a_link_and_keeps_the_permissions():
    os.symlink("names.yaml", "link.yaml")
    os.chmod("names.yaml", 0o600)
    assert run("repair lamps.yaml -o link.yaml").returncode == 0
    assert Path("link.yaml").is_symlink() and "amber" in Path("names.yaml").read_text()
    assert os.stat("names.yaml").st_mode & 0o777 == 0o600
