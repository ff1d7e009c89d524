"""A short run of scripts/fuzz.py, and the faults that longer ones found. Its caps need a process of their own."""

import re
import subprocess
import sys
from pathlib import Path

import pytest

from rs_sat.formats.predictions.reader import read_predictions

ROOT = Path(__file__).parents[2]
PARSERS = ["expressions", "yaml", "traces", "dimacs", "or-library", "supports", "predictions", "neurasp", "asp"]
PARSERS += ["deepproblog", "smtlib", "rssgen"]


def python(*args):
    return subprocess.run([sys.executable, *args], cwd=ROOT, capture_output=True, text=True, stdin=subprocess.DEVNULL)


def test_damaged_files_are_answered_or_refused(seeds):
    run = python("scripts/fuzz.py", "--inputs", str(len(seeds(80))), "--seconds", "30")
    assert run.returncode == 0, run.stdout + run.stderr
    assert re.findall(r"(?m)^(\S+): [1-9]\d* answered, [1-9]\d* refused, 0 faults$", run.stdout) == PARSERS


@pytest.mark.parametrize(
    ("code", "fault"),
    [("[][0]", "IndexError"), ("bytearray(500 << 20)", "MemoryError"), ("[0 for _ in iter(int, 1) if _]", "TooSlow")],
)
def test_a_crash_and_each_cap_count_as_faults(code, fault):
    run = python("-c", f"from scripts.fuzz import outcome; print(outcome(lambda: {code}, 0.2, 100))")
    assert run.stdout.startswith(fault), run.stderr


@pytest.mark.parametrize("empty", [1, 3000])
@pytest.mark.parametrize("corner", ["", "true_a"])
def test_empty_columns_after_a_confusion_matrix_are_ignored(load, tmp_path, corner, empty):
    task = load({"types": {"d": "0..1"}, "slots": {"a": "d"}, "label": "a"})
    (path := tmp_path / "matrix.csv").write_text(f"{corner},0,1\n0,5,2\n1,0,6\n".replace("\n", "," * empty + "\n"))
    assert read_predictions(str(path), task).cells == {("d(0)", 0): 5, ("d(0)", 1): 2, ("d(1)", 1): 6}
