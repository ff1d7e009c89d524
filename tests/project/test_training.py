"""The scripts that need PyTorch run for real, each in a process of its own, which keeps its threads out of this one."""

import re
import subprocess
import sys
from pathlib import Path

ROOT = Path(__file__).parents[2]


def python(*arguments):
    return subprocess.run([sys.executable, *arguments], cwd=ROOT, capture_output=True, text=True)


def test_the_tutorial_s_few_answers_recover_the_digits():
    done = python("-m", "scripts.training.tutorial", "--steps", "300")
    assert done.returncode == 0, done.stderr
    alone, audit, found, again, counted = done.stdout.split("== ")[1:]
    assert "Ambiguous" in audit and "Checked" in found and "shortcuts." in counted
    accuracies = [float(re.search(r"([\d.]+)% of the held-out", part)[1]) for part in (alone, again)]
    assert accuracies[0] < 70 and accuracies[1] > 90


def test_the_measurement_fills_every_cell(tmp_path):
    code = """
import sys
from pathlib import Path
import numpy as np
from scripts.training.budgets import accuracies, store, table

measured = accuracies("Sum parity", 0, 40)
assert measured.shape == (2, 4, 2) and (measured[:, -1] > measured[:, 0]).all(), measured
runs = np.broadcast_to(np.array([[0.9, 0.5], [0.7, 0.5]])[:, None, None], (2, *measured.shape))
store(Path(sys.argv[1]), "budgets", table({"Sums": runs}))
"""
    done = python("-c", code, tmp_path / "page.md")
    assert done.returncode == 0, done.stderr
    assert (tmp_path / "page.md").read_text("utf-8").count("| 0.80 (0.14) | 0.50 (0.00) | +0.30 ± 0.10 |") == 9


def test_without_pytorch_the_scripts_name_the_extra():
    done = python("-c", "import sys; sys.modules['torch'] = None; import scripts.training.tutorial")
    assert done.returncode == 1 and "[train]" in done.stderr and "Traceback" not in done.stderr
