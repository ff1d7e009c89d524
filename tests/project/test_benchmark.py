import json
import subprocess
import sys
from pathlib import Path

import pytest

ROOT = Path(__file__).parents[2]
sys.path.insert(0, str(ROOT))  # the scripts are not installed

from scripts.benchmark import risk  # noqa: E402
from scripts.benchmark.contenders import Answer, Command  # noqa: E402
from scripts.benchmark.measure import Caps, measure  # noqa: E402
from scripts.benchmark.run import Case, Failure, Suite, run_suite  # noqa: E402

ROOMY = Caps(60, 2000)


def program(code, kind="exact"):
    return lambda folder: Command([sys.executable, "-c", code], lambda stdout: Answer(int(stdout), kind))


def test_a_suite_runs_end_to_end_and_rewrites_only_its_own_results(tmp_path):
    page, store = tmp_path / "benchmark.md", tmp_path / "benchmark.json"
    page.write_text("before\n<!-- tiny -->\nstale\n<!-- /tiny -->\nafter\n")
    store.write_text('{"other": 1}')
    command = [sys.executable, "-m", "scripts.benchmark", "tiny", "--repeats", "1", "--output", tmp_path]
    subprocess.run(command, cwd=ROOT, check=True)
    results, text = json.loads(store.read_text()), page.read_text("utf-8")
    assert results["other"] == 1
    for case, valid in zip(results["tiny"]["cases"], ("3", "24"), strict=True):
        values = {name: run["value"] for name, run in case["runs"].items()}
        assert values == dict.fromkeys(("rs_sat", "clingo", "Ganak", "ApproxMC"), valid)
    assert text.startswith("before\n") and text.endswith("after\n")
    assert "| 3 bits | 24 |" in text and "stale" not in text


@pytest.mark.parametrize(
    "peer",
    [
        program("print(101)"),
        program("print(101)", "lower-bound"),
        program("print(99)", "upper-bound"),
        program("print(55)", "approximate"),
        program("print(181)", "approximate"),
        program("print(100); exit(1)"),
        program("pass"),
    ],
)
def test_a_disagreement_or_a_crash_fails_the_run(peer):
    with pytest.raises(Failure, match="peer"):
        run_suite(Suite("", lambda: [Case("case", {"ours": program("print(100)"), "peer": peer})]), ROOMY, 1)


def test_a_series_drops_a_program_after_its_first_time_out():
    cases = [Case(str(size), {"slow": program("import time; time.sleep(60)")}, size) for size in (1, 2)]
    result = run_suite(Suite("", lambda: cases, axis="size"), Caps(0.1, 2000), 1)
    assert [case["runs"]["slow"]["outcome"] for case in result["cases"]] == ["timed out", "not run"]


def test_the_memory_cap_covers_child_processes():
    child = "import time; held = b'x' * 120_000_000; time.sleep(30)"
    parent = f"import subprocess, sys; subprocess.run([sys.executable, '-c', {child!r}])"
    assert measure([sys.executable, "-c", parent], Caps(60, 100)).stopped == "out of memory"


def test_risk_and_its_peer_prove_the_same_frontier(tmp_path):
    table = tmp_path / "rows.csv"
    common = "0,0,0,0,0\n0,0,0,1,1\n0,0,1,1,11\n" * 20
    table.write_text(f"a,b,c,d,label\n{common}0,0,0,2,2\n0,0,3,3,33\n0,3,0,3,6\n0,0,0,0,7\n")
    [case] = run_suite(Suite("", lambda: [risk.case("small", lambda folder: table)]), ROOMY, 1)["cases"]
    answers = {name: (run["value"], json.loads(run["details"])) for name, run in case["runs"].items()}
    assert answers == dict.fromkeys(("rs_sat", "CP-SAT"), ("1", [[0, 0], [1, 1], [2, 4], [3, 5]]))


def test_answers_that_differ_only_in_their_details_disagree():
    assert not Answer(1, "exact", "[[0, 0]]").agrees_with(Answer(1, "exact", "[[0, 1]]"))
